// From one start of a formula to its end, and what kind of place that is.

#ifndef LEVNET_FORMULA_DESCENT_H_
#define LEVNET_FORMULA_DESCENT_H_

#include "objective/objective.h"
#include "search/candidate.h"

namespace levnet {

struct DescentOptions {
  int max_iterations = 0;
  // Above 0, the descent may stop short, and its end is not examined.
  double tolerance = 0;
  // In standard errors.
  double precision = 1e-9;
  // Whether the start is known to lie near the minimum.
  bool near = false;
  // Whether to keep the analysis of the rank, which has a value for each row.
  bool analysed = false;
};

struct Minimum {
  Candidate candidate;
  // Of a scaled residual.
  double variance = kNotANumber;
  // The standard errors.
  Vector errors;
  // The parameters that sit on a corner, or that run away.
  std::vector<Index> culprits;
  std::shared_ptr<const RankAnalysis> analysis;

  bool failed() const { return !std::isfinite(candidate.loss); }
  // Converged, at a point that the data determine.
  bool is_sound() const;
};

Minimum solve_formula(const Objective& model, const Vector& start, const DescentOptions& options);

}  // namespace levnet

#endif  // LEVNET_FORMULA_DESCENT_H_
