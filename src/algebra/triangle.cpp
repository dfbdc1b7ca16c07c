#include "algebra/triangle.h"

#include <cmath>

namespace levnet {
namespace {

constexpr Index kColumnsPerStep = 8 * kPadding;

}  // namespace

Triangle::Triangle(Index order, const Context& context)
    : order_(order),
      context_(context),
      lower_(Matrix::Zero(padded(order), padded(order))),
      work_(Matrix::Zero(padded(order), 2)) {}

bool Triangle::factorise(const Matrix& symmetric, const Vector& diagonal) {
  for (Index j = 0; j < order_; ++j) {
    const Index top = j / kPadding * kPadding;
    std::copy_n(&symmetric(top, j), order_ - top, &lower_(top, j));
    lower_(j, j) += diagonal[j];
  }
  bool positive = true;
  context_.in_steps(order_, kColumnsPerStep, [&](Range columns) {
    positive = positive && context_.kernels().cholesky(panel(lower_), order_, columns);
  });
  if (!positive) {
    lower_.setZero();  // a non-finite A has spoilt the padding too
  }
  return positive;
}

void Triangle::reset(const Vector& diagonal) {
  lower_.setZero();
  lower_.diagonal().head(order_) = diagonal.cwiseSqrt();
}

void Triangle::absorb(Index rows, Matrix& z) {
  context_.in_steps(order_, kColumnsPerStep, [&](Range columns) {
    context_.kernels().absorb(padded(rows), panel(z), panel(lower_), order_, columns);
  });
}

void Triangle::absorb_triangle(const Matrix& lower) {
  if (block_.size() == 0) {
    block_ = row_block(order_, order_);
  }
  block_.rightCols(kPadding).setZero();
  context_.in_steps(order_, kBlockRows, [&](Range rows) {
    const Index count = padded(rows.size());
    block_.topLeftCorner(count, order_) = lower.block(0, rows.first, order_, count).transpose();
    absorb(count, block_);
  });
}

void Triangle::solve(Vector& x) {
  for (Index j = 0; j < order_; ++j) {
    work_(j, 0) = 1 / lower_(j, j);
    work_(j, 1) = x[j];
  }
  // An earlier solution that was not finite has spoilt the padding.
  std::fill(work_.col(1).data() + order_, work_.data() + work_.size(), 0.0);
  context_.kernels().substitute(panel(lower_), order_, work_.data(), work_.col(1).data());
  std::copy_n(work_.col(1).data(), order_, x.data());
}

Matrix Triangle::inverse_root() const {
  Matrix upper = Matrix::Zero(lower_.rows(), lower_.cols());
  upper.diagonal().head(order_).setOnes();
  context_.in_steps(order_, kColumnsPerStep, [&](Range columns) {
    context_.kernels().invert(panel(lower_), columns, panel(upper));
  });
  return upper;
}

Vector Triangle::inverse_diagonal() const {
  const Matrix upper = inverse_root();
  Vector sums = Vector::Zero(order_);
  for (Index j = 0; j < order_; ++j) {
    sums.head(j + 1) += upper.col(j).head(j + 1).cwiseAbs2();
  }
  return sums;
}

Matrix Triangle::lower() const { return lower_.triangularView<Eigen::Lower>(); }

bool Triangle::is_regular() const {
  const auto sizes = lower_.diagonal().head(order_).array().abs();
  return (sizes > 0 && sizes < kInfinity).all();
}

double Triangle::log_determinant() const {
  return 2 * lower_.diagonal().head(order_).array().abs().log().sum();
}

}  // namespace levnet
