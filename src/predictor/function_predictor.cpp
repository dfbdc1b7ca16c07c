#include "predictor/function_predictor.h"

#include <cmath>

namespace levnet {

// The cache holds the outputs.
double FunctionPredictor::evaluate(Evaluation& at, const Loss& loss) const {
  at.cache = values_(at.theta);
  const Index n = at.cache.size();
  double* outputs = loss.room_for_outputs(at).data;
  std::copy_n(at.cache.data(), n, outputs);
  std::fill(outputs + n, outputs + padded(n), 0.0);
  double sum = 0;
  loss.add_rows(at, {0, n}, sum);
  return sum;
}

const Matrix& FunctionPredictor::whole_jacobian(const Vector& theta) const {
  if (latest_theta_.size() == 0 || latest_theta_ != theta) {
    latest_jacobian_ = jacobian_(theta);
    latest_theta_ = theta;
  }
  return latest_jacobian_;
}

void FunctionPredictor::jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const {
  const Matrix& whole = whole_jacobian(at.theta);
  const Eigen::Map<const Vector> scales(mix.data, rows.size());
  for (Index j = 0; j < n_parameters_; ++j) {
    Eigen::Map<Vector>(z.column(j), rows.size()) =
        scales.cwiseProduct(whole.col(j).segment(rows.first, rows.size()));
    std::fill(z.column(j) + rows.size(), z.column(j) + padded(rows.size()), 0.0);
  }
}

// f(theta + h v) = f + h Z v + h^2 f_vv / 2
bool FunctionPredictor::bend(const Evaluation& at, const Loss& loss, const Box* box,
                             const Vector& direction, Vector& out) const {
  constexpr double kStep = 0.1;
  constexpr double kAboveRounding = 1e6 * kEpsilon;
  const Vector probe = at.theta + kStep * direction;
  if (box != nullptr && !box->contains(probe)) {
    return false;
  }
  const Matrix z = loss.scales(at).asDiagonal() * whole_jacobian(at.theta);
  const Vector linear_change = kStep * (z * direction);
  if (linear_change.norm() < kAboveRounding * loss.scaled_size(at)) {
    return false;
  }
  const Vector change = loss.scaled_move(at, at.cache, values_(probe));
  out = z.transpose() * (change - linear_change) * (2 / (kStep * kStep));
  return true;
}

// By differences of Z'r, with r and the scales held. Each step moves the fit by a small share of
// the residuals.
void FunctionPredictor::subtract_curvature(const Evaluation& at, const Loss& loss, const Box* box,
                                           Matrix& gram) const {
  constexpr double kShare = 1e-3;
  const Index order = n_parameters_;
  const Vector scales = loss.scales(at);
  const auto z = [&](const Vector& theta) -> Matrix {
    return scales.asDiagonal() * whole_jacobian(theta);
  };
  const auto clamp = [&](const Vector& theta) {
    return box != nullptr ? box->clamp(theta) : theta;
  };
  const Vector residuals = at.residuals.head(scales.size());
  const Vector lengths = z(at.theta).colwise().norm();
  const double noise = std::sqrt(at.loss / static_cast<double>(scales.size()));
  Matrix curvature = Matrix::Zero(order, order);
  for (Index j = 0; j < order; ++j) {
    const Vector step = Vector::Unit(order, j) * (kShare * noise / lengths[j]);
    const Vector above = clamp(at.theta + step);
    const Vector below = clamp(at.theta - step);
    if (lengths[j] > 0 && above[j] > below[j]) {
      curvature.col(j) = z(above).transpose() * residuals;
      curvature.col(j) -= z(below).transpose() * residuals;
      curvature.col(j) /= above[j] - below[j];
    }
  }
  gram.topLeftCorner(order, order) -= (curvature + curvature.transpose()) / 2;
}

}  // namespace levnet
