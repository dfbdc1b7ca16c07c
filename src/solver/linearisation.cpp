#include "solver/linearisation.h"

#include <cmath>

namespace levnet {

Linearisation::Linearisation(const Model& model, Hessian hessian)
    : model_(model),
      hessian_(hessian),
      order_(model.n_parameters()),
      block_(row_block(order_ + 1)),
      descent_(order_),
      column_squares_(Vector::Constant(order_, kInfinity)),
      factor_(order_, model.context()) {}

bool Linearisation::update(const Evaluation& at, double added) {
  // For fewer parameters, narrowing costs more than it saves.
  constexpr Index kFewestForSingle = 24;
  constexpr double kSingleRounding = 2e-7;
  const double largest = column_squares_.maxCoeff();
  if (hessian_ == Hessian::kOrthogonal) {
    form_triangle(at);
  } else if (hessian_ == Hessian::kNormalEquations && order_ >= kFewestForSingle &&
             added > kSingleRounding * largest && largest > 1 && largest < 1e20) {
    form_in_single_precision(at);
  } else {
    form_normal_equations(at);
  }
  if (hessian_ == Hessian::kExact) {
    model_.subtract_curvature(at, matrix_);
  }
  return std::isfinite(column_squares_.sum());
}

// With r as a last column, one product gives Z'Z and Z'r.
void Linearisation::form_normal_equations(const Evaluation& at) {
  matrix_.setZero(block_.cols(), block_.cols());
  model_.for_each_block(at, block_, [&](Range rows) {
    const Index count = padded(rows.size());
    block_.col(order_).head(count) = at.residuals.segment(rows.first, count);
    model_.context().kernels().add_gram(count, panel(block_), order_ + 1, panel(matrix_));
  });
  descent_ = matrix_.row(order_).head(order_);
  column_squares_ = matrix_.diagonal().head(order_);
}

// Several blocks are narrowed before each product, to spread the cost of summing across lanes.
void Linearisation::form_in_single_precision(const Evaluation& at) {
  constexpr Index kRows = 3 * kBlockRows;
  constexpr Index kSinglePadding = 2 * kPadding;
  const Kernels& kernels = model_.context().kernels();
  if (single_blocks_.size() == 0) {
    single_blocks_.setZero(kRows + kSinglePadding, block_.cols());
  }
  const PanelOf<float> narrowed = {single_blocks_.data(), single_blocks_.rows()};
  matrix_.setZero(block_.cols(), block_.cols());
  descent_.setZero();
  model_.for_each_block(at, block_, [&](Range rows) {
    const Index offset = rows.first % kRows;
    const Index filled = offset + padded(rows.size());
    kernels.narrow(padded(rows.size()), panel(block_), order_, at.residuals.data() + rows.first,
                   narrowed.from(offset, 0), descent_.data());
    if (filled == kRows || rows.last == model_.n_rows()) {
      const Index spare = filled % kSinglePadding;
      single_blocks_.middleRows(filled, spare).setZero();
      kernels.add_single_gram(filled + spare, narrowed, order_, panel(matrix_));
    }
  });
  column_squares_ = matrix_.diagonal().head(order_);
}

void Linearisation::form_triangle(const Evaluation& at) {
  descent_.setZero();
  factor_.reset(Vector::Zero(order_));
  model_.for_each_block(at, block_, [&](Range rows) {
    for (Index j = 0; j < order_; ++j) {
      descent_[j] += model_.context().kernels().dot(padded(rows.size()), block_.col(j).data(),
                                                    at.residuals.data() + rows.first);
    }
    factor_.absorb(rows.size(), block_);
  });
  matrix_ = factor_.lower();
  column_squares_ = matrix_.topRows(order_).rowwise().squaredNorm();
}

bool Linearisation::factorise(const Vector& diagonal) {
  if (hessian_ != Hessian::kOrthogonal) {
    return factor_.factorise(matrix_, diagonal);
  }
  factor_.reset(diagonal);
  model_.context().in_steps(order_, kBlockRows, [&](Range rows) {
    const Index count = padded(rows.size());
    block_.topLeftCorner(count, order_) = matrix_.block(0, rows.first, order_, count).transpose();
    factor_.absorb(count, block_);
  });
  return std::isfinite(factor_.log_determinant());
}

}  // namespace levnet
