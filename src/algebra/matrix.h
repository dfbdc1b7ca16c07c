#ifndef LEVNET_ALGEBRA_MATRIX_H_
#define LEVNET_ALGEBRA_MATRIX_H_

#include <Eigen/Core>
#include <algorithm>

#include "algebra/constants.h"
#include "kernels/panel.h"

namespace levnet {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixView = Eigen::Ref<const Matrix>;
using VectorView = Eigen::Ref<const Vector>;

inline Panel panel(Matrix& matrix) { return {matrix.data(), matrix.rows()}; }
inline ConstPanel panel(const Matrix& matrix) { return {matrix.data(), matrix.rows()}; }

// A copy with the zero rows and columns that the kernels need.
inline Matrix with_padding(const MatrixView& matrix) {
  Matrix copy = Matrix::Zero(padded(matrix.rows()), padded(matrix.cols()));
  copy.topLeftCorner(matrix.rows(), matrix.cols()) = matrix;
  return copy;
}

// Room for one block of rows, with the spare columns that the kernels need. Spare rows keep
// its stride off a power of two, or all the columns would compete for the same cache sets.
inline Matrix row_block(Index columns, Index rows = kBlockRows) {
  return Matrix::Zero(std::min(padded(rows), kBlockRows) + kPadding, columns + kPadding);
}

}  // namespace levnet

#endif  // LEVNET_ALGEBRA_MATRIX_H_
