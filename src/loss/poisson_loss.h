#ifndef LEVNET_LOSS_POISSON_LOSS_H_
#define LEVNET_LOSS_POISSON_LOSS_H_

#include "loss/deviance_loss.h"

namespace levnet {

// The deviance of one column of counts, whose mean has the output for its log.
class PoissonLoss final : public DevianceLoss {
 public:
  using DevianceLoss::DevianceLoss;

  void add_rows(Evaluation& at, Range rows, double& sum) const override;

 private:
  std::unique_ptr<Loss> clone() const override { return std::make_unique<PoissonLoss>(*this); }
  Column to_means(Range rows, Matrix& means) const override;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_POISSON_LOSS_H_
