#include "formula/projection.h"

#include <cmath>

namespace levnet {

Projection::Projection(const Sample& sample, std::vector<Index> linear,
                       std::vector<Index> nonlinear)
    : Model(sample.formula->context()),
      sample_(sample),
      linear_(std::move(linear)),
      nonlinear_(std::move(nonlinear)),
      box_{Vector(nonlinear_.size()), Vector(nonlinear_.size())},
      response_(Vector::Zero(padded(sample.n_rows()))),
      root_weights_(response_),
      response_size_(sample.weights.dot(sample.y.cwiseAbs2())),
      target_(response_),
      columns_(response_.size(), sample.formula->n_parameters()),
      triangle_(linear_.size(), linear_.size() + 1) {
  response_.head(sample.n_rows()) = sample.y;
  root_weights_.head(sample.n_rows()) = sample.weights.cwiseSqrt();
  for (Index k = 0; k < box_.lower.size(); ++k) {
    box_.lower[k] = sample.box->lower[nonlinear_[k]];
    box_.upper[k] = sample.box->upper[nonlinear_[k]];
  }
  bounded_ = (box_.lower.array() > -kInfinity || box_.upper.array() < kInfinity).any();
}

double Projection::rounding_error(const Evaluation& at) const {
  return (16 * kEpsilon + sample_.formula->value_error()) * std::sqrt(at.loss * response_size_);
}

void Projection::evaluate_from(const Vector& whole, Evaluation& at) const {
  at.theta.resize(n_parameters());
  for (Index k = 0; k < n_parameters(); ++k) {
    at.theta[k] = std::clamp(whole[nonlinear_[k]], box_.lower[k], box_.upper[k]);
  }
  evaluate(at);
}

void Projection::weigh(double* column) const {
  std::fill(column + n_observations(), column + response_.size(), 0.0);
  context().kernels().multiply(response_.size(), column, root_weights_.data(), column);
}

void Projection::remove_span(const Matrix& basis, Index count, double* column,
                             double* shares) const {
  const Kernels& kernels = context().kernels();
  for (Index k = 0; k < count; ++k) {
    const double share = kernels.dot(basis.rows(), basis.col(k).data(), column);
    kernels.add_scaled(basis.rows(), -share, basis.col(k).data(), column);
    if (shares != nullptr) {
      shares[k] += share;
    }
  }
}

// Gram and Schmidt's QR, with the orthonormal columns in `means`. A column that adds nothing is 0
// there, and so is its parameter.
bool Projection::solve_linear(const std::vector<Index>& free, Evaluation& at) const {
  constexpr double kLargestSquare = 1e280;
  constexpr double kLeastNewShare = 1e-20;
  const Kernels& kernels = context().kernels();
  const Index rows = response_.size();
  const auto count = static_cast<Index>(free.size());
  at.means.resize(rows, count);
  triangle_.setZero();
  for (Index k = 0; k < count; ++k) {
    double* column = at.means.col(k).data();
    std::copy_n(columns_.col(free[k]).data(), rows, column);
    const double whole = kernels.dot(rows, column, column);
    if (!(whole < kLargestSquare)) {
      return false;
    }
    remove_span(at.means, k, column, triangle_.col(k).data());
    double left = kernels.dot(rows, column, column);
    if (left < 1e-4 * whole) {
      remove_span(at.means, k, column, triangle_.col(k).data());
      left = kernels.dot(rows, column, column);
    }
    const bool useful = left > kLeastNewShare * whole && whole > 1 / kLargestSquare;
    triangle_(k, k) = useful ? std::sqrt(left) : kInfinity;
    at.means.col(k) *= 1 / triangle_(k, k);
  }
  at.residuals = target_;
  remove_span(at.means, count, at.residuals.data(), triangle_.data() + count * triangle_.rows());
  for (Index k = count - 1; k >= 0; --k) {
    double share = triangle_(k, count);
    for (Index later = k + 1; later < count; ++later) {
      share -= triangle_(k, later) * at.cache[free[later]];
    }
    at.cache[free[k]] = share / triangle_(k, k);
  }
  return true;
}

// A linear parameter that crosses a bound is held there, and the others are solved again.
void Projection::evaluate(Evaluation& at) const {
  const Kernels& kernels = context().kernels();
  const Box& bounds = *sample_.box;
  const Index rows = response_.size();
  work_ += sample_.formula->cost(triangle_.rows()) + static_cast<double>(rows * triangle_.size());
  Vector& whole = at.cache;
  whole = bounds.lower;
  for (const Index j : linear_) {
    whole[j] = 0;
  }
  for (Index k = 0; k < n_parameters(); ++k) {
    whole[nonlinear_[k]] = at.theta[k];
  }
  context().in_steps(n_observations(), kBlockRows, [&](Range block) {
    sample_.formula->basis(whole, linear_, block, &target_[block.first],
                           panel(columns_).from(block.first, 0));
  });
  kernels.subtract(rows, response_.data(), target_.data(), target_.data());
  weigh(target_.data());
  for (const Index j : linear_) {
    weigh(columns_.col(j).data());
  }
  at.loss = at.data_loss = kNotANumber;
  free_ = linear_;
  while (solve_linear(free_, at)) {
    const auto outside = std::find_if(free_.begin(), free_.end(), [&](Index j) {
      return whole[j] < bounds.lower[j] || whole[j] > bounds.upper[j];
    });
    if (outside == free_.end()) {
      at.loss = at.data_loss = kernels.dot(rows, at.residuals.data(), at.residuals.data());
      return;
    }
    const Index j = *outside;
    whole[j] = std::clamp(whole[j], bounds.lower[j], bounds.upper[j]);
    kernels.add_scaled(rows, -whole[j], columns_.col(j).data(), target_.data());
    free_.erase(outside);
  }
}

void Projection::jacobian(const Evaluation& at, Range rows, Panel z) const {
  if (rows.first == 0) {
    work_ += sample_.formula->cost(n_parameters()) +
             static_cast<double>(columns_.size() * columns_.cols());
    context().in_steps(n_observations(), kBlockRows, [&](Range block) {
      sample_.formula->rough_derivatives(at.cache, nonlinear_, block, &target_[block.first],
                                         panel(columns_).from(block.first, 0));
    });
    for (const Index j : nonlinear_) {
      auto column = columns_.col(j);
      weigh(column.data());
      const double whole = column.squaredNorm();
      remove_span(at.means, at.means.cols(), column.data(), nullptr);
      // Rounding alone would send a redundant parameter to any magnitude.
      if (column.squaredNorm() < 1e-24 * whole) {
        column.setZero();
      }
    }
  }
  for (Index k = 0; k < n_parameters(); ++k) {
    std::copy_n(&columns_(rows.first, nonlinear_[k]), padded(rows.size()), z.column(k));
  }
}

}  // namespace levnet
