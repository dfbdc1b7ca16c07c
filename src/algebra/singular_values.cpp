#include "algebra/singular_values.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace levnet {
namespace {

// Makes each pair of columns orthogonal in turn. False if all of them already were.
bool jacobi_sweep(Matrix& root, Index order, const Context& context) {
  constexpr double kUnderflow = 1e-130;
  const Kernels& kernels = context.kernels();
  const Index rows = root.rows();
  const double tolerance = kEpsilon * std::sqrt(static_cast<double>(rows));
  Vector squares = root.leftCols(order).colwise().squaredNorm();
  bool rotated = false;
  for (Index j = 0; j + 1 < order; ++j) {
    context.checkpoint();
    // Taking the longest column first saves sweeps (de Rijk's pivoting).
    Index longest = 0;
    squares.tail(order - j).maxCoeff(&longest);
    root.col(j).swap(root.col(j + longest));
    std::swap(squares[j], squares[j + longest]);

    for (Index k = j + 1; k < order; ++k) {
      double* left = root.col(j).data();
      double* right = root.col(k).data();
      const double cross = kernels.dot(rows, left, right);
      if (squares[k] < kUnderflow ||
          cross * cross <= tolerance * tolerance * squares[j] * squares[k]) {
        continue;
      }
      const double gap = (squares[k] - squares[j]) / 2;
      const double radius = std::sqrt(gap * gap + cross * cross);
      const double tangent = cross / (gap + std::copysign(radius, gap));
      const double cosine = std::sqrt((radius + std::abs(gap)) / (2 * radius));
      kernels.rotate(rows, cosine, cosine * tangent, left, right);
      squares[j] -= tangent * cross;
      squares[k] += tangent * cross;
      rotated = true;
    }
  }
  return rotated;
}

}  // namespace

// One-sided Jacobi: rotations turn L into V W. It resolves small singular values better than a
// bidiagonal method, and it can be interrupted.
Svd decompose(Matrix root, Index order, const Context& context) {
  constexpr int kMaxSweeps = 60;
  // With entries of order 1, their fourth powers stay in range.
  const double largest = root.cwiseAbs().maxCoeff();
  const double unit = largest > 0 ? std::exp2(std::ilogb(largest)) : 1;
  root /= unit;
  int sweeps = 0;
  while (sweeps < kMaxSweeps && jacobi_sweep(root, order, context)) {
    ++sweeps;
  }

  const Vector norms = root.leftCols(order).colwise().norm();
  std::vector<Index> ranking(order);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](Index a, Index b) { return norms[a] > norms[b]; });
  Svd svd{Vector::Zero(order), Matrix::Zero(order, order)};
  for (Index j = 0; j < order && norms[ranking[j]] > 0; ++j) {
    svd.values[j] = unit * norms[ranking[j]];
    svd.vectors.col(j) = root.col(ranking[j]).head(order) / norms[ranking[j]];
  }
  return svd;
}

double largest_singular_value(const Matrix& matrix, const Context& context) {
  constexpr int kMaxIterations = 50;
  constexpr double kTolerance = 1e-4;
  Index longest = 0;
  double estimate = std::sqrt(matrix.colwise().squaredNorm().maxCoeff(&longest));
  Vector left = matrix.col(longest) / estimate;
  Vector right(matrix.cols());
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    context.checkpoint();
    right.noalias() = matrix.transpose() * left;
    left.noalias() = matrix * (right / right.norm());
    const double previous = estimate;
    estimate = left.norm();
    left /= estimate;
    if (!(estimate - previous > kTolerance * estimate)) {
      break;
    }
  }
  return estimate;
}

}  // namespace levnet
