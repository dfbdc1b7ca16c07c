// Fitting and diagnosing a network. A `sample` holds `x`, `y` and `weights` and, if it is fitted
// by its deviance, `offset`.

#include <memory>

#include "bind.h"
#include "model/deviance_model.h"
#include "model/linear_refinement.h"
#include "model/smoothed_network_model.h"
#include "search/regularisers.h"
#include "search/unit_selection.h"

namespace {

using levnet::Candidate;
using levnet::Index;
using levnet::NetworkModel;
using levnet::Vector;
using levnet::bind::Runner;
using levnet::bind::to_r;
using levnet::bind::view_matrix;
using levnet::bind::view_vector;

std::unique_ptr<NetworkModel> read_plain_model(const Rcpp::List& shape, const Rcpp::List& sample,
                                               Index n_parameters, const Runner& runner) {
  const auto x = view_matrix(sample["x"]);
  const auto weights = view_vector(sample["weights"]);
  const levnet::NetworkShape network = levnet::bind::read_shape(shape, x.cols(), n_parameters);
  if (sample.containsElementNamed("offset")) {
    return std::make_unique<levnet::DevianceModel>(network, x, view_matrix(sample["y"]), weights,
                                                   view_vector(sample["offset"]), runner.context());
  }
  return std::make_unique<NetworkModel>(network, x, view_vector(sample["y"]), weights,
                                        runner.context());
}

std::unique_ptr<NetworkModel> read_model(const Rcpp::List& shape, const Rcpp::List& problem,
                                         Index n_parameters, const Runner& runner) {
  auto plain = read_plain_model(shape, problem["sample"], n_parameters, runner);
  const double smoothness = problem["smoothness"];
  if (smoothness == 0 || Rcpp::as<int>(shape["size"]) == 0) {
    return plain;
  }
  std::vector<Index> curved_inputs;
  for (const int column : Rcpp::IntegerVector(problem["curved_inputs"])) {
    curved_inputs.push_back(column - 1);
  }
  return std::make_unique<levnet::SmoothedNetworkModel>(*plain, smoothness, curved_inputs);
}

}  // namespace

// From each column of `offered`, a network of that `shape`, a start with `size` of its units.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_select_units(const Rcpp::List& shape, const Rcpp::List& sample,
                                     SEXP offered, int size, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const auto thetas = view_matrix(offered);
  const auto wide = read_plain_model(shape, sample, thetas.rows(), runner);
  levnet::Matrix starts(wide->network().shape().unit(size), thetas.cols());
  runner.for_each(thetas.cols(), [&](Index i) {
    starts.col(i) = levnet::select_units(*wide, thetas.col(i), size);
  });
  return to_r(starts);
}

// Each column of `starts` is a start. The starts take the `penalties` in turn.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_descend(const Rcpp::List& shape, const Rcpp::List& problem, SEXP starts,
                               const Rcpp::List& penalties, bool by_leave_one_out,
                               const Rcpp::List& runtime) {
  Runner runner(runtime);
  const auto thetas = view_matrix(starts);
  const auto model = read_model(shape, problem, thetas.rows(), runner);
  const levnet::SearchOptions options = levnet::bind::read_search_options(problem["solver"]);
  std::vector<levnet::Penalty> initial;
  for (const Rcpp::List penalty : penalties) {
    initial.push_back(levnet::bind::read_penalty(penalty));
  }
  std::unique_ptr<NetworkModel> validation;
  if (problem.containsElementNamed("validation")) {
    validation = read_plain_model(shape, problem["validation"], thetas.rows(), runner);
  }
  const bool linear = Rcpp::as<int>(shape["size"]) == 0;

  std::vector<Candidate> candidates(thetas.cols());
  runner.for_each(thetas.cols(), [&](Index i) {
    const levnet::Penalty& penalty = initial[i % initial.size()];
    Candidate& candidate = candidates[i];
    if (linear) {
      candidate = levnet::solve_linear(*model, penalty, options);
    } else if (validation) {
      candidate = levnet::stop_early(*model, *validation, thetas.col(i), penalty, options);
    } else {
      candidate = levnet::descend(*model, thetas.col(i), penalty, options);
    }
    if (by_leave_one_out) {
      candidate = levnet::tune_by_leave_one_out(*model, candidate, penalty, options);
    }
    if (validation) {
      candidate.validation_loss = validation->evaluated_at(candidate.theta).loss;
    }
  });
  return to_r(candidates);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_polish(const Rcpp::List& shape, const Rcpp::List& problem, SEXP theta,
                              const Rcpp::List& penalty, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector start = view_vector(theta);
  const auto model = read_model(shape, problem, start.size(), runner);
  const levnet::Penalty initial = levnet::bind::read_penalty(penalty);
  const levnet::SearchOptions options = levnet::bind::read_search_options(problem["solver"]);
  return to_r(std::vector<Candidate>{
      runner.run([&] { return levnet::polish(*model, start, initial, options); })});
}

// Unless `whole`, only the `root` and the `leverages`, which need no SVD.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_tangent(const Rcpp::List& shape, const Rcpp::List& problem, SEXP theta,
                               SEXP decay, bool whole, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const auto model = read_model(shape, problem, point.size(), runner);
  const bool equilibrate = levnet::bind::read_search_options(problem["solver"]).equilibrate;
  const auto analyse = [&](const auto& method) {
    return runner.run(
        [&] { return method(*model, model->evaluated_at(point), decays, equilibrate); });
  };
  if (whole) {
    return to_r(analyse(levnet::analyse_rank));
  }
  const levnet::Tangent tangent = analyse(levnet::quick_tangent);
  return Rcpp::List::create(Rcpp::Named("root") = to_r(tangent.root),
                            Rcpp::Named("leverages") = to_r(tangent.leverages));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_curved_leverages(const Rcpp::List& shape, const Rcpp::List& problem,
                                                 SEXP theta, SEXP decay,
                                                 const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const auto model = read_model(shape, problem, point.size(), runner);
  return to_r(runner.run(
      [&] { return levnet::curved_leverages(*model, model->evaluated_at(point), decays); }));
}

// For each row, its outputs at the minimum that the other rows lead to.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_network_refit_outputs(const Rcpp::List& shape, const Rcpp::List& problem,
                                              SEXP theta, SEXP decay, int max_iterations,
                                              const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const auto model = read_model(shape, problem, point.size(), runner);
  levnet::Matrix outputs(model->n_observations(), model->network().shape().n_outputs);
  runner.for_each(outputs.rows(), [&](Index row) {
    const Vector moved =
        levnet::follow_minimum(*model->without_row(row), point, decays, max_iterations);
    outputs.row(row) = model->network().predict(moved).row(row);
  });
  return to_r(outputs);
}

// The same by one step, for a fit by deviance with that `tangent`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_network_withdrawn_outputs(const Rcpp::List& shape,
                                                  const Rcpp::List& problem, SEXP theta,
                                                  const Rcpp::List& tangent,
                                                  const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const levnet::Matrix root = view_matrix(tangent["root"]);
  const Vector leverages = view_vector(tangent["leverages"]);
  const auto model = read_model(shape, problem, point.size(), runner);
  const auto& by_deviance = dynamic_cast<const levnet::DevianceModel&>(*model);
  return to_r(runner.run(
      [&] { return by_deviance.withdrawn_outputs(model->evaluated_at(point), root, leverages); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_refine_linear(const Rcpp::List& sample, SEXP root, SEXP coefficients) {
  return to_r(levnet::refine_linear(view_matrix(sample["x"]), view_vector(sample["y"]),
                                    view_vector(sample["weights"]), view_matrix(root),
                                    view_vector(coefficients)));
}
