#include "search/candidate.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "diagnostics/leave_one_out.h"

namespace levnet {
namespace {

// Null unless the model has its own way to Z'Z, and A has a Cholesky factor.
std::unique_ptr<Linearisation> factorise_by_shortcut(const Model& model, const Evaluation& at,
                                                     const Vector& decay) {
  auto local = std::make_unique<Linearisation>(model, Hessian::kNormalEquations);
  const bool factorised = local->has_shortcut() && local->update(at, Vector::Zero(decay.size())) &&
                          local->factorise(decay);
  return factorised ? std::move(local) : nullptr;
}

Tangent scoring_tangent(const Model& model, const Evaluation& at, const Vector& decay,
                        bool equilibrate) {
  const auto local = factorise_by_shortcut(model, at, decay);
  Tangent rough = local ? rough_tangent(model, at, local->factor(), equilibrate) : Tangent{};
  if (rough.is_empty()) {
    return quick_tangent(model, at, decay, equilibrate);
  }
  return rough;
}

// With many classes a QR is dear, and it is needed only for inputs that are nearly dependent.
Hessian linear_hessian(const Model& model, const Evaluation& at, const Vector& decay) {
  constexpr double kLeastShare = 1e-8;
  const auto local = factorise_by_shortcut(model, at, decay);
  const bool independent =
      local &&
      (local->factor().pivots().array() > kLeastShare * local->column_squares().array()).all();
  return independent ? Hessian::kExact : Hessian::kOrthogonal;
}

// The share of the search's tolerance at which Newton's method takes over. Under a fixed decay
// there is no endless valley and nothing to settle, so it starts sooner: when the gains are a
// fraction of the noise variance, which is about 1 / n of the cost. Before that the Hessian is
// often indefinite.
double handover(const Model& model, const Penalty& penalty) {
  constexpr double kLatest = 3e-4;
  constexpr double kSoonest = 10;
  constexpr double kRowsAtPar = 500;
  const bool fixed_decay = penalty.n_groups() == 0 && penalty.decay.maxCoeff() > 0;
  const double by_rows = kRowsAtPar / static_cast<double>(model.n_observations());
  return fixed_decay ? std::clamp(by_rows, kLatest, kSoonest) : kLatest;
}

}  // namespace

Candidate score(const Model& model, const Evaluation& at, const Vector& decay,
                SolverSummary summary, const SearchOptions& options) {
  const bool failed = summary.stop == Stop::kNotFinite;
  Tangent tangent = failed ? Tangent{} : scoring_tangent(model, at, decay, options.equilibrate);
  Candidate candidate = score(model, at, decay, summary, tangent);
  if (options.keep_root) {
    candidate.root = std::move(tangent.root);
  }
  return candidate;
}

Candidate score(const Model& model, const Evaluation& at, const Vector& decay,
                SolverSummary summary, const Tangent& tangent) {
  Candidate candidate;
  candidate.theta = at.theta;
  candidate.decay = decay;
  candidate.components = at.latent.components;
  candidate.log_volume = at.latent.log_volume;
  candidate.summary = summary;
  if (summary.stop == Stop::kNotFinite) {
    return candidate;
  }
  const LeaveOneOut loo = summarise_withdrawals(
      model.withdrawn_residuals(at, tangent.root, tangent.leverages), tangent.leverages);
  candidate.loss = at.data_loss;
  candidate.edf = tangent.leverages.sum();
  candidate.rank = static_cast<double>(tangent.rank);
  candidate.condition = tangent.condition;
  candidate.log_determinant = tangent.log_determinant;
  candidate.max_leverage = tangent.leverages.maxCoeff();
  candidate.n_undefined = static_cast<double>(loo.n_undefined);
  candidate.loo_rmse = loo.rmse;
  candidate.mu = loo.mu;
  candidate.least_mean = model.least_mean(at);
  return candidate;
}

SolverOptions solver_options(const SearchOptions& search) {
  SolverOptions options;
  options.max_iterations = search.max_iterations;
  options.tolerance = search.tolerance;
  options.negligible_loss = search.negligible_loss;
  options.tune_decay = true;
  return options;
}

Candidate descend(const Model& model, const Vector& start, Penalty penalty,
                  const SearchOptions& options) {
  SolverOptions solver = solver_options(options);
  solver.initial_damping = options.resumed ? 1e-4 : 1e-2;
  solver.loss_to_beat = options.loss_to_beat;
  solver.warm_up = options.resumed ? 0 : kEvidenceWarmUp;
  const bool fading = penalty.fading > 0;
  Evaluation at = model.started_at(start);
  const SolverSummary summary = minimise(model, solver, at, penalty);
  if (fading) {
    penalty.decay.setZero();
  }
  return score(model, at, penalty.decay, summary, options);
}

// Gauss-Newton follows a long valley best and lets the decay settle, but it converges only
// linearly. Newton's method finishes, with the decay held.
Candidate polish(const Model& model, const Vector& start, Penalty penalty,
                 const SearchOptions& options) {
  SolverOptions solver = solver_options(options);
  solver.initial_damping = 1e-6;
  Evaluation at = model.started_at(start);
  if (options.least_gain > 0) {
    const double share = options.least_gain / static_cast<double>(model.n_observations());
    solver.tolerance = std::min(solver.tolerance, share);
    const SolverSummary summary = minimise(model, solver, at, penalty);
    return score(model, at, penalty.decay, summary, options);
  }
  solver.tolerance *= handover(model, penalty);
  solver.max_iterations /= 2;
  const int settling = minimise(model, solver, at, penalty).iterations;

  solver.hessian = Hessian::kExact;
  solver.tune_decay = false;
  solver.tolerance = 0;
  solver.negligible_loss = 0;
  solver.max_iterations = options.max_iterations - settling;
  SolverSummary summary = minimise(model, solver, at, penalty);
  summary.iterations += settling;
  if (at.loss <= options.negligible_loss) {
    summary.stop = Stop::kExactFit;
  }
  // These scores are the fit's own, so they get all their digits.
  const bool failed = summary.stop == Stop::kNotFinite;
  return score(model, at, penalty.decay, summary,
               failed ? Tangent{} : quick_tangent(model, at, penalty.decay, options.equilibrate));
}

// Undamped steps after the first refine it, and follow the decay.
Candidate solve_linear(const Model& model, const Vector& start, Penalty penalty,
                       const SearchOptions& options) {
  SolverOptions solver = solver_options(options);
  solver.tolerance = 0;
  solver.negligible_loss = 0;
  solver.warm_up = 1;
  Evaluation at = model.started_at(start);
  solver.hessian = linear_hessian(model, at, penalty.decay);
  const SolverSummary summary = minimise(model, solver, at, penalty);
  return score(model, at, penalty.decay, summary, options);
}

// The two steps serve different criteria, and can take turns for ever. So the variances need settle
// less finely with each round, up to a small part of a standard error.
Candidate settle_variances(const Model& model, const Vector& start, int max_iterations) {
  constexpr int kExactRounds = 12;
  constexpr double kLoosestGain = 0.5;
  Penalty none = Penalty::fixed(Vector::Zero(start.size()));
  SolverOptions solver;
  solver.hessian = Hessian::kOrthogonal;
  solver.metric = Metric::kColumns;
  solver.initial_damping = 1e-6;
  solver.precision = 1e-5;
  Evaluation at = model.started_at(start);
  SolverSummary summary = {std::isfinite(at.loss) ? Stop::kStationary : Stop::kNotFinite, 0};
  double least_gain = kExactGain;
  for (int round = 0; summary.stop == Stop::kStationary; ++round) {
    least_gain = round < kExactRounds ? least_gain : std::min(2 * least_gain, kLoosestGain);
    solver.max_iterations = max_iterations - summary.iterations;
    if (solver.max_iterations > 0 && !model.tune_variances(at, none.decay, {least_gain, false}) &&
        round > 0) {
      break;
    }
    const SolverSummary latest = minimise(model, solver, at, none);
    summary = {latest.stop, summary.iterations + latest.iterations};
  }
  const bool failed = summary.stop == Stop::kNotFinite;
  return score(model, at, none.decay, summary,
               failed ? Tangent{} : quick_tangent(model, at, none.decay, true));
}

Vector follow_minimum(const Model& model, const Vector& start, const Vector& decay,
                      int max_iterations) {
  Penalty penalty = Penalty::fixed(decay);
  SolverOptions solver;
  solver.max_iterations = max_iterations;
  solver.initial_damping = 1e-8;
  solver.hessian = Hessian::kExact;
  Evaluation at = model.started_at(start);
  minimise(model, solver, at, penalty);
  return at.theta;
}

}  // namespace levnet
