#ifndef LEVNET_ALGEBRA_TRIANGLE_H_
#define LEVNET_ALGEBRA_TRIANGLE_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// The lower triangular L of a positive matrix A = LL'. Unlike Eigen's and LAPACK's
// factorisations, these use the wide kernels, run on any thread and can be interrupted.
class Triangle {
 public:
  Triangle(Index order, const Context& context);

  // A = symmetric + diag(diagonal), from its lower triangle. False unless A is positive definite.
  bool factorise(const Matrix& symmetric, const Vector& diagonal);
  // A = 0.
  void clear() { lower_.setZero(); }
  // A = diag(diagonal).
  void reset(const Vector& diagonal);
  // A += z'z for the first `rows` rows of z, which are destroyed. z'z is never formed.
  void absorb(Index rows, Matrix& z);
  // A += LL' for a padded lower triangle L.
  void absorb_triangle(const Matrix& lower);

  // x becomes A^-1 x.
  void solve(Vector& x);
  // The upper triangular U with UU' = A^-1, padded.
  Matrix inverse_root() const;
  // The diagonal of A^-1.
  Vector inverse_diagonal() const;
  // L itself, padded.
  Matrix lower() const;
  void copy_to(Matrix& lower) const { lower = lower_.triangularView<Eigen::Lower>(); }
  // The squares of L's diagonal: what is left of A's after the earlier columns.
  auto pivots() const { return lower_.diagonal().head(order_).cwiseAbs2(); }
  double log_determinant() const;
  // Whether A is finite and has an inverse.
  bool is_regular() const;

  Index order() const { return order_; }

 private:
  Index order_;
  const Context& context_;
  Matrix lower_;
  Matrix work_;
  Matrix block_;
};

}  // namespace levnet

#endif  // LEVNET_ALGEBRA_TRIANGLE_H_
