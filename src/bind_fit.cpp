// Minimising an objective.

#include <algorithm>
#include <cmath>

#include "bind_mixed.h"
#include "model/linear_refinement.h"
#include "search/regularisers.h"
#include "search/unit_selection.h"

namespace {

using levnet::Candidate;
using levnet::Index;
using levnet::Matrix;
using levnet::Model;
using levnet::Network;
using levnet::Objective;
using levnet::Penalty;
using levnet::SearchOptions;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::read_model;
using levnet::bind::read_objective;
using levnet::bind::read_penalty;
using levnet::bind::read_search_options;
using levnet::bind::Runner;
using levnet::bind::to_r;

// Null for no objective.
std::unique_ptr<Objective> read_validation(const Input& validation, Index n_parameters,
                                           Runner& runner) {
  return validation.is_null()
             ? nullptr
             : std::make_unique<Objective>(read_objective(validation, n_parameters, runner));
}

Candidate run_start(const Model& model, const Objective* validation, const Vector& start,
                    const Penalty& penalty, const SearchOptions& options) {
  if (model.is_linear()) {
    return levnet::solve_linear(model, start, penalty, options);
  }
  return validation != nullptr ? levnet::stop_early(model, *validation, start, penalty, options)
                               : levnet::descend(model, start, penalty, options);
}

// One start on the training rows of a fold, and the network on its test rows.
struct Refit {
  std::unique_ptr<Model> model;
  std::unique_ptr<Objective> validation;
  Vector start;
  Penalty penalty;
  Network tested;
};

Refit read_refit(const Input& refit, Runner& runner) {
  const Vector start = refit["start"].vector();
  const auto x = refit["x"].matrix();
  const auto shape =
      levnet::bind::read_shape(refit["objective"]["predictor"], x.cols(), start.size());
  Refit result = {read_model(refit["objective"], start.size(), runner), nullptr, start,
                  read_penalty(refit["penalty"], start.size()),
                  Network(shape, x, runner.context())};
  result.validation = read_validation(refit["validation"], start.size(), runner);
  return result;
}

Matrix run_refit(const Refit& refit, const SearchOptions& options) {
  const Index n_rows = refit.tested.n_rows();
  const Index n_outputs = refit.tested.shape().n_outputs;
  Matrix result = Matrix::Constant(n_rows, n_outputs + 2, levnet::kNotANumber);
  if (refit.model->context().is_hurried()) {
    return result;
  }
  const Candidate end =
      run_start(*refit.model, refit.validation.get(), refit.start, refit.penalty, options);
  if (end.summary.stop != levnet::Stop::kNotFinite) {
    if (end.rank == static_cast<double>(end.theta.size())) {
      result.col(0).setConstant(end.loo_rmse);
    }
    result.col(1) = refit.tested.variance(end.theta, Matrix::Ones(n_rows, n_outputs), end.root);
    result.rightCols(n_outputs) = refit.tested.predict(end.theta);
  }
  return result;
}

}  // namespace

// From each column of `offered`, the parameters of the objective's network, a start with `size` of
// its units.
// [[Rcpp::export(rng = false)]]
SEXP cpp_select_units(SEXP objective, SEXP offered, SEXP size, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto thetas = Input(offered, "offered").matrix();
  const Objective model = read_objective({objective, "objective"}, thetas.rows(), runner);
  const auto* wide = dynamic_cast<const levnet::NetworkPredictor*>(&model.predictor());
  const auto* loss = dynamic_cast<const levnet::GaussianLoss*>(&model.loss());
  if (wide == nullptr || loss == nullptr || wide->network().shape().n_second > 0) {
    Input(objective, "objective").refuse("be a network of one layer with a Gaussian loss");
  }
  const Network& network = wide->network();
  const Index n_kept = Input(size, "size").count(0, network.shape().n_hidden);
  Matrix starts(network.shape().unit(n_kept), thetas.cols());
  runner.for_each(thetas.cols(), [&](Index i) {
    starts.col(i) = levnet::select_units(network, *loss, thetas.col(i), n_kept, runner.context());
  });
  return to_r(starts);
}

// Each column of `starts` is a start. The starts take the `penalties` in turn. With an objective
// for `validation`, they stop early.
// [[Rcpp::export(rng = false)]]
SEXP cpp_descend(SEXP objective, SEXP starts, SEXP penalties, SEXP options, SEXP validation,
                 SEXP by_leave_one_out, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto thetas = Input(starts, "starts").matrix();
  const auto model = read_model({objective, "objective"}, thetas.rows(), runner);
  SearchOptions search = read_search_options({options, "options"});
  const bool tuning = Input(by_leave_one_out, "by_leave_one_out").flag();
  std::vector<Penalty> initial;
  for (const Input& penalty : Input(penalties, "penalties").elements()) {
    initial.push_back(read_penalty(penalty, thetas.rows()));
  }
  Input(penalties, "penalties").require(!initial.empty(), "hold a penalty");
  const auto held_out = read_validation({validation, "validation"}, thetas.rows(), runner);

  std::vector<Candidate> candidates(thetas.cols());
  const auto run = [&](Index i) {
    const Penalty& penalty = initial[i % initial.size()];
    Candidate& candidate = candidates[i];
    // Once time is up, no further start is begun.
    if (i > 0 && runner.context().is_hurried()) {
      candidate.theta = thetas.col(i);
      candidate.decay = penalty.decay;
      candidate.summary = {levnet::Stop::kTimeLimit, 0};
      return;
    }
    candidate = run_start(*model, held_out.get(), thetas.col(i), penalty, search);
    if (tuning) {
      candidate = levnet::tune_by_leave_one_out(*model, candidate, penalty, search);
    }
    if (held_out) {
      candidate.validation_loss = held_out->evaluated_at(candidate.theta).data_loss;
    }
  };
  // A race goes in heats that double in size. Each has to beat the earlier ones, whatever the
  // threads.
  constexpr Index kFirstHeat = 8;
  const Index count = thetas.cols();
  levnet::Range heat = {0, search.racing ? std::min(kFirstHeat, count) : count};
  for (; heat.size() > 0; heat = {heat.last, std::min(2 * heat.last, count)}) {
    runner.for_each(heat, run);
    for (Index i = heat.first; i < heat.last; ++i) {
      search.loss_to_beat = std::fmin(search.loss_to_beat, candidates[i].loss);
    }
  }
  return to_r(candidates);
}

// Each of `descents` holds an `objective`, a `start` and a `penalty`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_descend_each(SEXP descents, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const SearchOptions search = read_search_options({options, "options"});
  std::vector<std::unique_ptr<Model>> models;
  std::vector<Vector> starts;
  std::vector<Penalty> penalties;
  for (const Input& descent : Input(descents, "descents").elements()) {
    starts.emplace_back(descent["start"].vector());
    models.push_back(read_model(descent["objective"], starts.back().size(), runner));
    penalties.push_back(read_penalty(descent["penalty"], starts.back().size()));
  }
  std::vector<Candidate> candidates(models.size());
  runner.for_each(static_cast<Index>(models.size()), [&](Index i) {
    candidates[i] = run_start(*models[i], nullptr, starts[i], penalties[i], search);
  });
  return to_r(candidates);
}

// Each of `refits` holds an `objective`, perhaps a `validation`, a `start`, a `penalty`, and the
// inputs `x` of some test rows. The result has those rows, refit after refit. Its columns are the
// refit's virtual leave-one-out error, z'A^-1 z, and the outputs. A refit that failed gives NaN,
// and one that its rows do not determine has no leave-one-out error.
// [[Rcpp::export(rng = false)]]
SEXP cpp_refit_folds(SEXP refits, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  SearchOptions search = read_search_options({options, "options"});
  search.keep_root = true;
  std::vector<Refit> tasks;
  std::vector<Index> first_rows = {0};
  for (const Input& refit : Input(refits, "refits").elements()) {
    tasks.push_back(read_refit(refit, runner));
    const Network& tested = tasks.back().tested;
    refit.require_size(tested.shape().n_outputs, tasks.front().tested.shape().n_outputs, "output");
    first_rows.push_back(first_rows.back() + tested.n_rows());
  }
  Input(refits, "refits").require(!tasks.empty(), "hold a refit");
  Matrix results(first_rows.back(), tasks.front().tested.shape().n_outputs + 2);
  runner.for_each(static_cast<Index>(tasks.size()), [&](Index i) {
    results.middleRows(first_rows[i], tasks[i].tested.n_rows()) = run_refit(tasks[i], search);
  });
  return to_r(results);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_polish(SEXP objective, SEXP theta, SEXP penalty, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const auto model = read_model({objective, "objective"}, point.size(), runner);
  const Penalty initial = read_penalty({penalty, "penalty"}, point.size());
  const SearchOptions search = read_search_options({options, "options"});
  return to_r(std::vector<Candidate>{
      runner.run([&] { return levnet::polish(*model, point, initial, search); })});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_refine_linear(SEXP x, SEXP y, SEXP weights, SEXP root, SEXP coefficients) {
  const auto inputs = Input(x, "x").matrix();
  return to_r(levnet::refine_linear(inputs, Input(y, "y").vector(inputs.rows()),
                                    Input(weights, "weights").vector(inputs.rows()),
                                    Input(root, "root").matrix(inputs.cols()),
                                    Input(coefficients, "coefficients").vector(inputs.cols())));
}
