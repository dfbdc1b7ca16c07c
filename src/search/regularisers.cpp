#include "search/regularisers.h"

#include <cmath>
#include <utility>

namespace levnet {
namespace {

Vector scaled_decay(const Penalty& penalty, Vector decay, double factor) {
  for (Index j = 0; j < decay.size(); ++j) {
    if (penalty.group[j] != Penalty::kFixed) {
      decay[j] = std::clamp(decay[j] * factor, penalty.lowest, penalty.highest);
    }
  }
  return decay;
}

}  // namespace

// A compass search on the decay's logarithm. Each trial follows the minimum from the best so far.
Candidate tune_by_leave_one_out(const Model& model, Candidate best, const Penalty& penalty,
                                const SearchOptions& options) {
  constexpr double kFinestFactor = 1.1;
  constexpr double kClearlyLower = 1 - 1e-6;
  SolverOptions solver;
  solver.max_iterations = options.max_iterations;
  solver.tolerance = options.tolerance / 100;
  solver.initial_damping = 1e-6;
  solver.hessian = Hessian::kExact;
  const auto improves = [&](double factor) {
    Penalty trial = Penalty::fixed(scaled_decay(penalty, best.decay, factor));
    Evaluation at = model.evaluated_at(best.theta);
    const Stop stop = minimise(model, solver, at, trial).stop;
    Candidate moved = score(model, at, trial.decay, {stop, best.summary.iterations}, options);
    if (!(moved.loo_rmse < kClearlyLower * best.loo_rmse) || trial.decay == best.decay) {
      return false;
    }
    best = std::move(moved);
    return true;
  };

  if (best.summary.stop == Stop::kNotFinite) {
    return best;
  }
  for (double factor = 4; factor > kFinestFactor;) {
    if (!improves(factor) && !improves(1 / factor)) {
      factor = std::sqrt(factor);
    }
  }
  return best;
}

// Steps damped by mu_1, mu_2, ... leave the directions whose curvature is below 1 / sum(1 / mu)
// nearly untouched, as a decay of that size would (Sjoberg and Ljung). The diagnostics use it.
Candidate stop_early(const Model& model, const Model& validation, const Vector& start,
                     Penalty penalty, const SearchOptions& options) {
  constexpr int kPatience = 40;
  Evaluation at = model.started_at(start);
  std::vector<double> training_curve = {at.data_loss};
  std::vector<double> validation_curve = {validation.evaluated_at(at.theta).data_loss};
  Evaluation best = at;
  Vector best_decay = penalty.decay;
  int best_iteration = 0;
  double training_time = 0;
  double best_time = kEpsilon;

  SolverOptions solver = solver_options(options);
  solver.initial_damping = 1;
  solver.fastest_damping_decrease = 0.7;
  solver.warm_up = kEvidenceWarmUp;
  solver.watch = [&](double damping) {
    const int iteration = static_cast<int>(training_curve.size());
    training_time += 1 / damping;
    training_curve.push_back(at.data_loss);
    validation_curve.push_back(validation.evaluated_at(at.theta).data_loss);
    if (validation_curve.back() < validation_curve[best_iteration]) {
      best = at;
      best_decay = penalty.decay;
      best_iteration = iteration;
      best_time = training_time;
    }
    return iteration - best_iteration < kPatience;
  };
  Stop stop = minimise(model, solver, at, penalty).stop;
  const bool cut_short = stop == Stop::kIterationLimit &&
                         best_iteration + 1 == static_cast<int>(training_curve.size());
  if (stop != Stop::kNotFinite && !cut_short) {
    stop = Stop::kEarlyStop;
  }

  const double implicit_decay = 1 / best_time;
  Candidate candidate =
      score(model, best, best_decay.array() + implicit_decay, {stop, best_iteration}, options);
  candidate.implicit_decay = implicit_decay;
  candidate.training_curve = std::move(training_curve);
  candidate.validation_curve = std::move(validation_curve);
  return candidate;
}

}  // namespace levnet
