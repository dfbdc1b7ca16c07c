#ifndef LEVNET_LOSS_SCATTER_H_
#define LEVNET_LOSS_SCATTER_H_

#include "algebra/matrix.h"
#include "loss/link.h"

namespace levnet {

// What a mean costs at one row of weight 1.
struct RowCost {
  // NaN where the mean is impossible.
  double deviance;
  // The root of the information on the mean.
  double root_information;
  // The step of the mean that Fisher scoring would take for this row alone.
  double step;
};

// How the responses scatter about their means.
class Scatter {
 public:
  virtual ~Scatter() = default;

  virtual RowCost cost(Index row, const Mean& mean) const = 0;
  // How near a mean is to an edge of its range on which responses may lie, or 1 if there is none.
  virtual double room(const Mean& /*mean*/) const { return 1; }
};

}  // namespace levnet

#endif  // LEVNET_LOSS_SCATTER_H_
