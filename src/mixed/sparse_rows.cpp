#include "mixed/sparse_rows.h"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <cmath>
#include <utility>
#include <vector>

namespace levnet {
namespace {

// Calls visit(i, a, b) with each ordered pair of the entries of each row i.
template <typename Visit>
void for_each_pair(const Places& places, const Visit& visit) {
  for (Index i = 0; i < places.cols(); ++i) {
    for (Index a = 0; a < places.rows(); ++a) {
      for (Index b = 0; b < places.rows(); ++b) {
        visit(i, a, b);
      }
    }
  }
}

}  // namespace

Matrix SparseRows::spread(const MatrixView& x) const {
  Matrix y = Matrix::Zero(x.rows(), places.cols());
  for (Index i = 0; i < places.cols(); ++i) {
    for (Index k = 0; k < places.rows(); ++k) {
      if (values(k, i) != 0) {
        y.col(i) += values(k, i) * x.col(places(k, i));
      }
    }
  }
  return y;
}

Matrix SparseRows::gather(const MatrixView& y, Index n_columns) const {
  Matrix x = Matrix::Zero(y.rows(), n_columns);
  for (Index i = 0; i < y.cols(); ++i) {
    for (Index k = 0; k < places.rows(); ++k) {
      if (values(k, i) != 0) {
        x.col(places(k, i)) += values(k, i) * y.col(i);
      }
    }
  }
  return x;
}

SparsePattern::SparsePattern(const Places& places, Index n_columns) : upper_(n_columns, n_columns) {
  // Rows that begin at one place mostly repeat each other.
  std::vector<Index> latest(n_columns, -1);
  std::vector<Eigen::Triplet<double>> entries;
  for (Index i = 0; i < places.cols(); ++i) {
    const Index before = std::exchange(latest[places(0, i)], i);
    if (before < 0 || places.col(before) != places.col(i)) {
      for_each_pair(places.col(i), [&](Index /*row*/, Index a, Index b) {
        entries.emplace_back(places(a, i), places(b, i), 0.0);
      });
    }
  }
  SparseMatrix whole(n_columns, n_columns);
  whole.setFromTriplets(entries.begin(), entries.end());
  Eigen::AMDOrdering<int>::PermutationType elimination;
  Eigen::AMDOrdering<int>()(whole, elimination);
  positions_ = elimination.inverse().eval().indices();
  for (auto& entry : entries) {
    const auto [first, last] = std::minmax(positions_[entry.row()], positions_[entry.col()]);
    entry = {first, last, 0.0};
  }
  upper_.setFromTriplets(entries.begin(), entries.end());
}

SparseMatrix SparsePattern::products(const SparseRows& rows) const {
  SparseMatrix sums = upper_;
  for_each_pair(rows.places, [&](Index i, Index a, Index b) {
    const double product = rows.values(a, i) * rows.values(b, i);
    const int first = positions_[rows.places(a, i)];
    const int last = positions_[rows.places(b, i)];
    if (first <= last && product != 0) {
      sums.coeffRef(first, last) += product;
    }
  });
  return sums;
}

SparseFactor::SparseFactor(const SparsePattern& pattern, const SparseRows& rows)
    : pattern_(&pattern) {
  const Eigen::SimplicialLDLT<SparseMatrix, Eigen::Upper, Eigen::NaturalOrdering<int>> factor(
      pattern.products(rows));
  if (factor.info() == Eigen::Success) {
    lower_ = factor.matrixL().nestedExpression();
    pivots_ = factor.vectorD();
  } else {
    lower_.resize(pattern.order(), pattern.order());
    pivots_.setConstant(pattern.order(), kNotANumber);
  }
}

Matrix SparseFactor::whiten(const MatrixView& x) const {
  Matrix h(x.rows(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    h.col(pattern_->position(j)) = x.col(j);
  }
  for (Index j = 0; j < h.cols(); ++j) {
    for (SparseMatrix::InnerIterator entry(lower_, j); entry; ++entry) {
      h.col(entry.row()) -= entry.value() * h.col(j);
    }
    h.col(j) *= 1 / std::sqrt(pivots_[j]);
  }
  return h;
}

Matrix SparseFactor::solve(const MatrixView& x) const {
  Matrix h = whiten(x);
  for (Index j = h.cols() - 1; j >= 0; --j) {
    h.col(j) *= 1 / std::sqrt(pivots_[j]);
    for (SparseMatrix::InnerIterator entry(lower_, j); entry; ++entry) {
      h.col(j) -= entry.value() * h.col(entry.row());
    }
  }
  Matrix solution(x.rows(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    solution.col(j) = h.col(pattern_->position(j));
  }
  return solution;
}

// M^-1 = D^-1 L^-1 + (I - L') M^-1, from the last column back.
SelectedInverse::SelectedInverse(const SparseFactor& factor)
    : pattern_(*factor.pattern_), lower_(factor.lower_), diagonal_(factor.pivots_.cwiseInverse()) {
  for (Index j = diagonal_.size() - 1; j >= 0; --j) {
    SparseMatrix::InnerIterator own(factor.lower_, j);
    for (SparseMatrix::InnerIterator entry(lower_, j); entry; ++entry, ++own) {
      double sum = 0;
      for (SparseMatrix::InnerIterator other(factor.lower_, j); other; ++other) {
        sum += other.value() * at(entry.row(), other.row());
      }
      entry.valueRef() = -sum;
      diagonal_[j] += own.value() * sum;
    }
  }
}

double SelectedInverse::at(Index i, Index j) const {
  return i == j ? diagonal_[i] : lower_.coeff(std::max(i, j), std::min(i, j));
}

Vector SelectedInverse::forms(const SparseRows& a, const SparseRows& b) const {
  Vector sums = Vector::Zero(a.places.cols());
  for_each_pair(a.places, [&](Index i, Index k, Index l) {
    const double product = a.values(k, i) * b.values(l, i);
    if (product != 0) {
      sums[i] += product * at(pattern_.position(a.places(k, i)), pattern_.position(a.places(l, i)));
    }
  });
  return sums;
}

}  // namespace levnet
