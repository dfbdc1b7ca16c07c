// A matrix J with a few entries in each row, and the Cholesky factor of J'J. Dense matrices here
// are transposed, so that each entry of J acts on one whole column.

#ifndef LEVNET_MIXED_SPARSE_ROWS_H_
#define LEVNET_MIXED_SPARSE_ROWS_H_

#include <Eigen/SparseCore>

#include "algebra/matrix.h"

namespace levnet {

using Places = Eigen::MatrixXi;
using SparseMatrix = Eigen::SparseMatrix<double>;

// Row i has values(k, i) at places(k, i). A place may recur if its further values are 0.
struct SparseRows {
  Places places;
  Matrix values;

  // x J'
  Matrix spread(const MatrixView& x) const;
  // y J, where y may stop short of the last rows.
  Matrix gather(const MatrixView& y, Index n_columns) const;
};

// Where J'J can have entries, in an order that keeps its factor sparse.
class SparsePattern {
 public:
  SparsePattern(const Places& places, Index n_columns);

  Index order() const { return upper_.cols(); }
  int position(Index column) const { return positions_[column]; }
  // The upper triangle of J'J.
  SparseMatrix products(const SparseRows& rows) const;

 private:
  Eigen::VectorXi positions_;
  SparseMatrix upper_;
};

// M = J'J = L D L'.
class SparseFactor {
 public:
  SparseFactor(const SparsePattern& pattern, const SparseRows& rows);

  // NaN unless M is positive definite.
  double log_determinant() const { return pivots_.array().log().sum(); }
  // An h for which h h' = x M^-1 x'.
  Matrix whiten(const MatrixView& x) const;
  // x M^-1
  Matrix solve(const MatrixView& x) const;

 private:
  friend class SelectedInverse;

  const SparsePattern* pattern_;
  // Without its diagonal of ones.
  SparseMatrix lower_;
  Vector pivots_;
};

// The entries of M^-1 that lie in its pattern, by Takahashi's recurrence.
class SelectedInverse {
 public:
  explicit SelectedInverse(const SparseFactor& factor);

  // a_i M^-1 b_i' for each row i of two matrices with the same places.
  Vector forms(const SparseRows& a, const SparseRows& b) const;

 private:
  double at(Index i, Index j) const;

  const SparsePattern& pattern_;
  SparseMatrix lower_;
  Vector diagonal_;
};

}  // namespace levnet

#endif  // LEVNET_MIXED_SPARSE_ROWS_H_
