#include "loss/gaussian_loss.h"

#include <cmath>

namespace levnet {

GaussianLoss::GaussianLoss(const VectorView& response, const VectorView& weights,
                           std::optional<double> dispersion)
    : Loss(weights, dispersion), response_(Vector::Zero(padded(response.size()))) {
  response_.head(response.size()) = response;
  response_norm_ = response_.cwiseProduct(root_weights()).norm();
}

// Each residual carries the rounding error of its fitted value.
double GaussianLoss::rounding_error(const Evaluation& at) const {
  return 4 * kEpsilon * std::sqrt(at.loss) * response_norm_;
}

// The outputs become residuals in place, while they are in cache.
Panel GaussianLoss::room_for_outputs(Evaluation& at) const {
  return {at.residuals.data(), response_.size()};
}

void GaussianLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  const Index count = padded(rows.size());
  auto residuals = at.residuals.segment(rows.first, count);
  residuals = (response_.segment(rows.first, count) - residuals)
                  .cwiseProduct(root_weights().segment(rows.first, count));
  sum += residuals.squaredNorm();
}

ConstPanel GaussianLoss::mix(const Evaluation& /*at*/, Range rows, Index /*layer*/,
                             Matrix& /*room*/) const {
  return {root_weights().data() + rows.first, 0};
}

Matrix GaussianLoss::scores(const Evaluation& at) const {
  return at.residuals.head(response_.size()).cwiseProduct(root_weights());
}

Vector GaussianLoss::root_losses(const Matrix& outputs) const {
  const Index n = n_observations();
  return (response_.head(n) - outputs.col(0)).cwiseProduct(root_weights().head(n)).cwiseAbs();
}

double GaussianLoss::scaled_size(const Evaluation& at) const {
  return response_norm_ + std::sqrt(at.loss);
}

}  // namespace levnet
