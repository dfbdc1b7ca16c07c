#include "model/function_model.h"

#include <cmath>
#include <utility>

namespace levnet {

FunctionModel::FunctionModel(Values values, Jacobian jacobian, Box box, const VectorView& response,
                             const VectorView& weights, const Context& context)
    : Model(context),
      values_(std::move(values)),
      jacobian_(std::move(jacobian)),
      box_(std::move(box)),
      response_(response),
      root_weights_(weights.cwiseSqrt()),
      response_norm_(response_.cwiseProduct(root_weights_).norm()) {}

void FunctionModel::evaluate(Evaluation& at) const {
  at.residuals.setZero(padded(n_rows()));
  at.residuals.head(n_rows()) = (response_ - values_(at.theta)).cwiseProduct(root_weights_);
  at.loss = at.data_loss = at.residuals.squaredNorm();
}

const Matrix& FunctionModel::whole_jacobian(const Vector& theta) const {
  if (latest_theta_.size() == 0 || latest_theta_ != theta) {
    latest_jacobian_ = root_weights_.asDiagonal() * jacobian_(theta);
    latest_theta_ = theta;
  }
  return latest_jacobian_;
}

void FunctionModel::jacobian(const Evaluation& at, Range rows, Panel z) const {
  const Matrix& whole = whole_jacobian(at.theta);
  for (Index j = 0; j < n_parameters(); ++j) {
    std::copy_n(whole.col(j).data() + rows.first, rows.size(), z.column(j));
    std::fill(z.column(j) + rows.size(), z.column(j) + padded(rows.size()), 0.0);
  }
}

// f(theta + h v) = f + h Z v + h^2 f_vv / 2
bool FunctionModel::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  constexpr double kStep = 0.1;
  constexpr double kAboveRounding = 1e6 * kEpsilon;
  const Vector probe = at.theta + kStep * direction;
  const Matrix& z = whole_jacobian(at.theta);
  const Vector linear_change = kStep * (z * direction);
  if (!box_.contains(probe) ||
      linear_change.norm() < kAboveRounding * (response_norm_ + std::sqrt(at.loss))) {
    return false;
  }
  const Vector change = (at.residuals - evaluated_at(probe).residuals).head(n_rows());
  out = z.transpose() * (change - linear_change) * (2 / (kStep * kStep));
  return true;
}

// By differences of Z'r with r held. Each step moves the fit by a small share of the residuals.
bool FunctionModel::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  constexpr double kShare = 1e-3;
  const Index order = n_parameters();
  const Vector residuals = at.residuals.head(n_rows());
  const Vector lengths = whole_jacobian(at.theta).colwise().norm();
  const double noise = std::sqrt(at.loss / static_cast<double>(n_rows()));
  Matrix curvature = Matrix::Zero(order, order);
  for (Index j = 0; j < order; ++j) {
    const Vector step = Vector::Unit(order, j) * (kShare * noise / lengths[j]);
    const Vector above = box_.clamp(at.theta + step);
    const Vector below = box_.clamp(at.theta - step);
    if (lengths[j] > 0 && above[j] > below[j]) {
      curvature.col(j) = whole_jacobian(above).transpose() * residuals;
      curvature.col(j) -= whole_jacobian(below).transpose() * residuals;
      curvature.col(j) /= above[j] - below[j];
    }
  }
  gram.topLeftCorner(order, order) -= (curvature + curvature.transpose()) / 2;
  return true;
}

}  // namespace levnet
