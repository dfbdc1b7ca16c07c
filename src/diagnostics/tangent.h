// The tangent model at a minimum: all that follows from A = Z'Z + diag(decay).

#ifndef LEVNET_DIAGNOSTICS_TANGENT_H_
#define LEVNET_DIAGNOSTICS_TANGENT_H_

#include "algebra/singular_values.h"
#include "algebra/triangle.h"
#include "model/model.h"

namespace levnet {

struct Tangent {
  Index rank = 0;
  double condition = kInfinity;
  double log_determinant = kNotANumber;
  // root root' is the inverse of A or, below full rank, its pseudo-inverse. A parameter that is
  // pinned counts in the rank, and has a row of zeros.
  Matrix root;
  // z_i' A^-1 z_i
  Vector leverages;

  bool is_empty() const { return leverages.size() == 0; }
};

struct RankAnalysis {
  Tangent tangent;
  Vector singular_values;
  // How much of each parameter's axis lies in the null space of A, from 0 to 1.
  Vector undetermined_share;
  // sum_i (sum_j Z_kj V_ji / W_ii)^2 over all singular values, however small. Below full rank
  // rounding drives these out of their bounds, which is Monari's test of the rank.
  Vector naive_leverages;
  // What their sum must be: q, less what the penalties take.
  double expected_trace = kNotANumber;
};

// `equilibrate` gives each column unit length before the rank is judged: for parameters whose
// units are arbitrary.
RankAnalysis analyse_rank(const Model& model, const Evaluation& at, const Vector& decay,
                          bool equilibrate);

// The tangent of analyse_rank(), without an SVD where the rank is clearly full.
Tangent quick_tangent(const Model& model, const Evaluation& at, const Vector& decay,
                      bool equilibrate);

// The same from the Cholesky factor of A, which has lost twice as many digits as a QR's. It is
// empty unless about six are left in the leverages, and four in their distance from 1.
Tangent rough_tangent(const Model& model, const Evaluation& at, const Triangle& cholesky,
                      bool equilibrate);

// St Laurent and Cook's leverages, with the full Hessian in place of A. They may exceed 1. All are
// NaN unless that Hessian is positive definite.
Vector curved_leverages(const Model& model, const Evaluation& at, const Vector& decay);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_TANGENT_H_
