#ifndef LEVNET_LOSS_GAUSSIAN_LOSS_H_
#define LEVNET_LOSS_GAUSSIAN_LOSS_H_

#include "loss/loss.h"

namespace levnet {

// sum_i w_i (y_i - f_i)^2
class GaussianLoss final : public Loss {
 public:
  GaussianLoss(const VectorView& response, const VectorView& weights,
               std::optional<double> dispersion);

  // Padded.
  const Vector& response() const { return response_; }

  bool is_least_squares() const override { return true; }
  double rounding_error(const Evaluation& at) const override;

  Panel room_for_outputs(Evaluation& at) const override;
  void add_rows(Evaluation& at, Range rows, double& sum) const override;
  ConstPanel mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const override;
  Matrix scores(const Evaluation& at) const override;
  Vector root_losses(const Matrix& outputs) const override;
  double scaled_size(const Evaluation& at) const override;

 private:
  std::unique_ptr<Loss> clone() const override { return std::make_unique<GaussianLoss>(*this); }

  Vector response_;
  double response_norm_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_GAUSSIAN_LOSS_H_
