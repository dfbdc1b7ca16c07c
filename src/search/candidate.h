#ifndef LEVNET_SEARCH_CANDIDATE_H_
#define LEVNET_SEARCH_CANDIDATE_H_

#include <vector>

#include "diagnostics/tangent.h"
#include "model/model.h"
#include "solver/levenberg_marquardt.h"

namespace levnet {

// Where one start ended, and the scores that a selection needs. Its size does not grow with the
// rows. The scores of a start that failed are NaN.
struct Candidate {
  Vector theta;
  Vector decay;
  Vector components;
  SolverSummary summary{};
  // Over the rows of the data.
  double loss = kNotANumber;
  double edf = kNotANumber;
  double rank = kNotANumber;
  double condition = kNotANumber;
  double log_determinant = kNotANumber;
  double log_volume = 0;
  double max_leverage = kNotANumber;
  double n_undefined = kNotANumber;
  double loo_rmse = kNotANumber;
  double mu = kNotANumber;
  double least_mean = kNotANumber;

  // The tangent's, if the options ask for it.
  Matrix root;

  // Only after early stopping: the share of `decay` that stands for it, and the losses by step.
  double implicit_decay = 0;
  double validation_loss = kNotANumber;
  std::vector<double> training_curve;
  std::vector<double> validation_curve;
};

struct SearchOptions {
  int max_iterations = 0;
  double tolerance = 0;
  double negligible_loss = 0;
  bool equilibrate = false;
  bool keep_root = false;
  // Whether only the lowest loss matters, so that a start which is behind it may end sooner.
  bool racing = false;
  double loss_to_beat = kInfinity;
  // Whether the starts are minima of a like problem, whose weights the evidence can judge at once.
  bool resumed = false;
  // Above 0, a polish ends once its recent gains are below this many variances of the noise.
  double least_gain = 0;
};

constexpr int kEvidenceWarmUp = 10;

SolverOptions solver_options(const SearchOptions& search);

// Good enough to choose by: see rough_tangent().
Candidate score(const Model& model, const Evaluation& at, const Vector& decay,
                SolverSummary summary, const SearchOptions& options);

// The same, where the tangent is at hand.
Candidate score(const Model& model, const Evaluation& at, const Vector& decay,
                SolverSummary summary, const Tangent& tangent);

// From a start to a minimum, within the tolerance.
Candidate descend(const Model& model, const Vector& start, Penalty penalty,
                  const SearchOptions& options);

// From near a minimum to a stationary point, which the leave-one-out formulas assume.
Candidate polish(const Model& model, const Vector& start, Penalty penalty,
                 const SearchOptions& options);

// The minimum of a model that is linear in its parameters.
Candidate solve_linear(const Model& model, const Vector& start, Penalty penalty,
                       const SearchOptions& options);

// The minimum of a mixed formula near `start`, by Lindstrom and Bates's alternation of theta and
// the effects with their variances.
Candidate settle_variances(const Model& model, const Vector& start, int max_iterations);

// The stationary point next to `start`, under a fixed decay, without its scores.
Vector follow_minimum(const Model& model, const Vector& start, const Vector& decay,
                      int max_iterations);

}  // namespace levnet

#endif  // LEVNET_SEARCH_CANDIDATE_H_
