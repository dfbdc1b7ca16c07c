#include "diagnostics/neighbours.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace levnet {

Vector neighbour_distances(const Matrix& anchors, Index k, const Context& context) {
  Vector distances(anchors.cols());
  std::vector<double> squares(anchors.cols());
  for (Index i = 0; i < anchors.cols(); ++i) {
    context.checkpoint();
    for (Index j = 0; j < anchors.cols(); ++j) {
      squares[j] = (anchors.col(j) - anchors.col(i)).squaredNorm();
    }
    std::nth_element(squares.begin(), squares.begin() + k, squares.end());
    distances[i] = std::sqrt(squares[k]);
  }
  return distances;
}

Matrix spanning_order(Matrix points, const Context& context) {
  const Index n = points.rows();
  Matrix joined = Matrix::Zero(n, 2);
  Vector squares = Vector::Constant(n, std::numeric_limits<double>::infinity());
  Vector own(n);
  std::vector<Index> names(n);
  std::iota(names.begin(), names.end(), 0);
  // The first `left` rows are those outside the tree.
  for (Index left = n - 1, next = 0; left >= 0; --left) {
    context.checkpoint();
    joined(names[next], 0) = static_cast<double>(n - left);
    joined(names[next], 1) = std::sqrt(squares[next]);
    points.row(next).swap(points.row(left));
    std::swap(names[next], names[left]);
    squares[next] = squares[left];
    if (left > 0) {
      own.setZero();
      for (Index j = 0; j < points.cols(); ++j) {
        own.head(left).array() += (points.col(j).head(left).array() - points(left, j)).square();
      }
      squares.head(left) = squares.head(left).cwiseMin(own.head(left));
      squares.head(left).minCoeff(&next);
    }
  }
  return joined;
}

Vector reach_ratios(const Eigen::Map<const Matrix>& points, const Matrix& anchors,
                    const Vector& reaches, const Vector& slack, const Context& context) {
  const Vector weights = reaches.array().square().inverse();
  Vector ratios(points.rows());
  Vector point(points.cols());
  for (Index i = 0; i < points.rows(); ++i) {
    context.checkpoint();
    point = points.row(i);
    // Most points are within reach of one of the first few anchors.
    double least = std::numeric_limits<double>::infinity();
    for (Index j = 0; j < anchors.cols() && least > 1; ++j) {
      const double square = ((anchors.col(j) - point).cwiseAbs() - slack).cwiseMax(0).squaredNorm();
      least = std::min(least, square * weights[j]);
    }
    ratios[i] = std::sqrt(std::max(least, 1.0));
  }
  return ratios;
}

}  // namespace levnet
