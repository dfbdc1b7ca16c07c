#ifndef LEVNET_LOSS_SCATTER_H_
#define LEVNET_LOSS_SCATTER_H_

#include "loss/link.h"

namespace levnet {

// What their means cost at a block of rows of weight 1.
struct Costs {
  // At least 0. It is NaN where the mean is impossible, and the rest may then be anything.
  Column deviance;
  // The root of the information on the mean.
  Column root_information;
  // The step of the mean that Fisher scoring would take for this row alone.
  Column step;
};

// How the responses scatter about their means.
class Scatter {
 public:
  explicit Scatter(const VectorView& y) : y_(with_padded_rows(y)) {}
  virtual ~Scatter() = default;

  virtual Costs costs(const ColumnMath& math, Range rows, const Means& means) const = 0;
  // How near a mean is to an edge of its range on which responses may lie, or 1 if there is none.
  virtual Column room(const Means& means) const { return Column::Ones(means.value.size()); }

 protected:
  Eigen::Map<const Column> responses(Range rows) const { return block_of(y_, rows); }

 private:
  Vector y_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_SCATTER_H_
