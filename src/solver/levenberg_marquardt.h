#ifndef LEVNET_SOLVER_LEVENBERG_MARQUARDT_H_
#define LEVNET_SOLVER_LEVENBERG_MARQUARDT_H_

#include <functional>

#include "model/model.h"
#include "solver/linearisation.h"
#include "solver/penalty.h"

namespace levnet {

enum class Stop {
  // No step changes the cost by more than its rounding error.
  kStationary,
  // Recent iterations together lowered the cost by less than the tolerance.
  kSmallProgress,
  // The loss fell below `negligible_loss`.
  kExactFit,
  kIterationLimit,
  // The context was hurried.
  kTimeLimit,
  // `watch` asked to stop.
  kEarlyStop,
  // The model or its Jacobian is not finite where the solver stands.
  kNotFinite,
  // A closer look at a formula's end finds these. The minimum is where the model has a kink, or
  // where its domain ends.
  kCorner,
  // No step gains, though the slope is not 0 and there is no corner.
  kStalled,
  // The fit gets no worse as a parameter goes on towards 0 or infinity.
  kRunaway,
  // It has gone so far that the Jacobian has lost a rank which it has elsewhere.
  kDegenerate,
};

// How the damping measures the length of a step.
enum class Metric {
  // All parameters alike: for standardised ones.
  kUniform,
  // By the longest that each column of Z has been (More): free of units.
  kColumns,
  // By the relative change of each parameter: also free of units, and slow to send one to
  // where the model no longer depends on it.
  kRelative,
};

struct SolverOptions {
  int max_iterations = 0;
  // Relative to the cost. Zero runs on to a stationary point.
  double tolerance = 0;
  // While the data's loss is above this, the tolerance is far looser.
  double loss_to_beat = kInfinity;
  double negligible_loss = 0;
  double initial_damping = 0;
  double fastest_damping_decrease = 0.2;
  Hessian hessian = Hessian::kNormalEquations;
  Metric metric = Metric::kUniform;
  // Above 0, the solver measures how far it is from a stationary point, and ends within this many
  // standard errors of one.
  double precision = 0;
  // Whether to do without the bend of a step while straight ones gain what they promise, and
  // whether to expect that of the first.
  bool bend_on_demand = false;
  bool straight_at_first = false;
  bool tune_decay = false;
  // Iterations before the first update of the decay: an untrained model has no evidence for
  // its weights, and an early update would shrink them all to zero.
  int warm_up = 0;
  // Called after each step with its uniform damping. False stops the solver.
  std::function<bool(double)> watch;
};

struct SolverSummary {
  Stop stop;
  int iterations;
  // Given a `precision`: the decrease that an undamped step still promises.
  double remaining = 0;
};

// Minimises loss + penalty from `at`, an evaluated point, which it moves to the minimum.
SolverSummary minimise(const Model& model, const SolverOptions& options, Evaluation& at,
                       Penalty& penalty);

}  // namespace levnet

#endif  // LEVNET_SOLVER_LEVENBERG_MARQUARDT_H_
