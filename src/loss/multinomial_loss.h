#ifndef LEVNET_LOSS_MULTINOMIAL_LOSS_H_
#define LEVNET_LOSS_MULTINOMIAL_LOSS_H_

#include "loss/deviance_loss.h"

namespace levnet {

// The deviance of a column of proportions for each class. The outputs are the log odds of each
// class against the first.
//
// Each class brings a layer, with residuals sqrt(w / m_c) (y_c - m_c) and
// Z = sqrt(w m_c) dlog(m_c)/dtheta. For two classes, the binomial, one layer is enough.
class MultinomialLoss final : public DevianceLoss {
 public:
  using DevianceLoss::DevianceLoss;

  Index n_outputs() const override { return observed().cols() - 1; }
  Index n_layers() const override { return is_binomial() ? 1 : observed().cols(); }

  void add_rows(Evaluation& at, Range rows, double& sum) const override;
  ConstPanel mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const override;
  void inform(const Evaluation& at, Range rows, Panel scores, Panel u,
              Panel diagonal) const override;

 private:
  std::unique_ptr<Loss> clone() const override { return std::make_unique<MultinomialLoss>(*this); }
  Column to_means(Range rows, Matrix& means) const override;
  bool is_binomial() const { return observed().cols() == 2; }
};

}  // namespace levnet

#endif  // LEVNET_LOSS_MULTINOMIAL_LOSS_H_
