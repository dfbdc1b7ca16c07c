#include "algebra/independent_columns.h"

#include <cmath>

#include "algebra/triangle.h"

namespace levnet {
namespace {

// The R of a QR. Each column is first brought to order 1, so that no square leaves the range.
Matrix upper_triangle(const MatrixView& x, const VectorView& weights, const Context& context) {
  const Vector roots = weights.cwiseSqrt();
  Vector units(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    const double largest = x.col(j).cwiseProduct(roots).lpNorm<Eigen::Infinity>();
    units[j] = std::isnormal(largest) ? std::exp2(-std::ilogb(largest)) : 0;
  }
  Triangle triangle(x.cols(), context);
  Matrix block = row_block(x.cols(), x.rows());
  context.in_steps(x.rows(), kBlockRows, [&](Range rows) {
    block.setZero();
    block.topLeftCorner(rows.size(), x.cols()) =
        roots.segment(rows.first, rows.size()).asDiagonal() *
        x.middleRows(rows.first, rows.size()) * units.asDiagonal();
    triangle.absorb(rows.size(), block);
  });
  return triangle.lower().topLeftCorner(x.cols(), x.cols()).transpose();
}

}  // namespace

// A dependent column takes up a row of R that later columns may share. So what is left of column j
// lies in the rows from the rank so far to j, and a reflection gathers it into the first of them.
Vector independent_columns(const MatrixView& x, const VectorView& weights, double tolerance,
                           const Context& context) {
  Matrix upper = upper_triangle(x, weights, context);
  Vector kept = Vector::Zero(x.cols());
  Index rank = 0;
  for (Index j = 0; j < x.cols() && rank < x.rows(); ++j) {
    context.checkpoint();
    Vector rest = upper.col(j).segment(rank, j + 1 - rank);
    if (!(rest.norm() > tolerance * upper.col(j).norm())) {
      continue;
    }
    rest[0] += std::copysign(rest.norm(), rest[0]);
    rest.normalize();
    for (Index k = j + 1; k < x.cols(); ++k) {
      auto column = upper.col(k).segment(rank, rest.size());
      column -= 2 * rest.dot(column) * rest;
    }
    kept[j] = 1;
    ++rank;
  }
  return kept;
}

}  // namespace levnet
