// Minimising an objective.

#include "bind_read.h"
#include "model/linear_refinement.h"
#include "search/regularisers.h"
#include "search/unit_selection.h"

namespace {

using levnet::Candidate;
using levnet::Index;
using levnet::Matrix;
using levnet::Network;
using levnet::Objective;
using levnet::Penalty;
using levnet::SearchOptions;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::read_objective;
using levnet::bind::read_penalty;
using levnet::bind::read_search_options;
using levnet::bind::Runner;
using levnet::bind::to_r;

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
  if (wide == nullptr || loss == nullptr) {
    Input(objective, "objective").refuse("be a network with a Gaussian loss");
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
  const Objective model = read_objective({objective, "objective"}, thetas.rows(), runner);
  const SearchOptions search = read_search_options({options, "options"});
  const bool tuning = Input(by_leave_one_out, "by_leave_one_out").flag();
  std::vector<Penalty> initial;
  for (const Input& penalty : Input(penalties, "penalties").elements()) {
    initial.push_back(read_penalty(penalty, thetas.rows()));
  }
  Input(penalties, "penalties").require(!initial.empty(), "hold a penalty");
  std::unique_ptr<Objective> held_out;
  if (validation != R_NilValue) {
    held_out = std::make_unique<Objective>(
        read_objective({validation, "validation"}, thetas.rows(), runner));
  }

  std::vector<Candidate> candidates(thetas.cols());
  runner.for_each(thetas.cols(), [&](Index i) {
    const Penalty& penalty = initial[i % initial.size()];
    Candidate& candidate = candidates[i];
    if (model.predictor().is_linear()) {
      candidate = levnet::solve_linear(model, penalty, search);
    } else if (held_out) {
      candidate = levnet::stop_early(model, *held_out, thetas.col(i), penalty, search);
    } else {
      candidate = levnet::descend(model, thetas.col(i), penalty, search);
    }
    if (tuning) {
      candidate = levnet::tune_by_leave_one_out(model, candidate, penalty, search);
    }
    if (held_out) {
      candidate.validation_loss = held_out->evaluated_at(candidate.theta).data_loss;
    }
  });
  return to_r(candidates);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_polish(SEXP objective, SEXP theta, SEXP penalty, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const Penalty initial = read_penalty({penalty, "penalty"}, point.size());
  const SearchOptions search = read_search_options({options, "options"});
  return to_r(std::vector<Candidate>{
      runner.run([&] { return levnet::polish(model, point, initial, search); })});
}

// With no decay, for parameters in any units.
// [[Rcpp::export(rng = false)]]
SEXP cpp_solve(SEXP objective, SEXP theta, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const SearchOptions search = read_search_options({options, "options"});
  return to_r(std::vector<Candidate>{
      runner.run([&] { return levnet::solve_unscaled(model, point, search); })});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_refine_linear(SEXP x, SEXP y, SEXP weights, SEXP root, SEXP coefficients) {
  const auto inputs = Input(x, "x").matrix();
  return to_r(levnet::refine_linear(inputs, Input(y, "y").vector(inputs.rows()),
                                    Input(weights, "weights").vector(inputs.rows()),
                                    Input(root, "root").matrix(inputs.cols()),
                                    Input(coefficients, "coefficients").vector(inputs.cols())));
}
