#ifndef LEVNET_LOSS_LINKED_LOSS_H_
#define LEVNET_LOSS_LINKED_LOSS_H_

#include "loss/loss.h"
#include "loss/scatter.h"

namespace levnet {

// The deviance of any scatter about the mean that a link gives of offset + scale * output. It is
// divided by scale^2, as a sum of squares is by standardising the response.
//
// The loss of an impossible mean is NaN, so the solver shortens a step that leads there.
class LinkedLoss final : public Loss {
 public:
  struct Parts {
    Link link;
    std::shared_ptr<const Scatter> scatter;
    Vector offset;
    double scale;
  };

  LinkedLoss(Parts parts, const VectorView& weights, std::optional<double> dispersion,
             const Kernels& kernels);

  double rounding_error(const Evaluation& at) const override;
  double least_mean(const Evaluation& at) const override;

  Panel room_for_outputs(Evaluation& at) const override;
  void add_rows(Evaluation& at, Range rows, double& sum) const override;
  ConstPanel mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const override;
  Matrix scores(const Evaluation& at) const override;
  Vector root_losses(const Matrix& outputs) const override;
  Vector excess_information(const Evaluation& at) const override;
  double scaled_size(const Evaluation& at) const override;

 private:
  // The columns of an evaluation's `means`. The rounding is that of the residual, over epsilon.
  static constexpr Index kOutput = 0;
  static constexpr Index kMix = 1;
  static constexpr Index kRounding = 2;

  struct Block {
    Column loss;
    Column residual;
    Column mix;
    Column rounding;
  };

  std::unique_ptr<Loss> clone() const override { return std::make_unique<LinkedLoss>(*this); }
  Column link_at(Range rows, const ColumnView& outputs) const {
    return block_of(parts_.offset, rows) + parts_.scale * outputs;
  }
  Block block_at(Range rows, const ColumnView& outputs) const;

  Parts parts_;
  ColumnMath math_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_LINKED_LOSS_H_
