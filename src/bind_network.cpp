#include <stdexcept>

#include "bind.h"
#include "model/linear_refinement.h"
#include "model/network_model.h"

namespace {

using levnet::Candidate;
using levnet::Index;
using levnet::Network;
using levnet::NetworkModel;
using levnet::Vector;
using levnet::bind::Runner;
using levnet::bind::to_r;
using levnet::bind::view_matrix;
using levnet::bind::view_vector;

// The kernels trust these sizes, and users can edit a fit.
levnet::NetworkShape read_shape(const Rcpp::List& shape, Index n_inputs, Index n_parameters) {
  const levnet::NetworkShape result = {Rcpp::as<int>(shape["n_inputs"]),
                                       Rcpp::as<int>(shape["n_direct"]),
                                       Rcpp::as<int>(shape["size"])};
  if (result.n_inputs != n_inputs || result.n_parameters() != n_parameters ||
      result.n_direct > n_inputs) {
    throw std::invalid_argument("The inputs or the coefficients do not match the network.");
  }
  return result;
}

Network read_network(const Rcpp::List& shape, SEXP inputs, const Vector& theta,
                     const Runner& runner) {
  const auto x = view_matrix(inputs);
  return {read_shape(shape, x.cols(), theta.size()), x, runner.context()};
}

NetworkModel read_model(const Rcpp::List& shape, const Rcpp::List& sample, Index n_parameters,
                        const Runner& runner) {
  const auto x = view_matrix(sample["x"]);
  return {read_shape(shape, x.cols(), n_parameters), x, view_vector(sample["y"]),
          view_vector(sample["weights"]), runner.context()};
}

}  // namespace

// Each column of `starts` is a start.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_descend(const Rcpp::List& shape, const Rcpp::List& sample, SEXP starts,
                               const Rcpp::List& penalty, const Rcpp::List& options,
                               const Rcpp::List& runtime) {
  Runner runner(runtime);
  const auto thetas = view_matrix(starts);
  const NetworkModel model = read_model(shape, sample, thetas.rows(), runner);
  const levnet::Penalty initial = levnet::bind::read_penalty(penalty);
  const levnet::SearchOptions search = levnet::bind::read_search_options(options);
  std::vector<Candidate> candidates(thetas.cols());
  runner.for_each(thetas.cols(), [&](Index i) {
    candidates[i] = levnet::descend(model, thetas.col(i), initial, search);
  });
  return to_r(candidates);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_polish(const Rcpp::List& shape, const Rcpp::List& sample, SEXP theta,
                              const Rcpp::List& penalty, const Rcpp::List& options,
                              const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector start = view_vector(theta);
  const NetworkModel model = read_model(shape, sample, start.size(), runner);
  const levnet::Penalty initial = levnet::bind::read_penalty(penalty);
  const levnet::SearchOptions search = levnet::bind::read_search_options(options);
  const bool linear = Rcpp::as<int>(shape["size"]) == 0;
  return to_r(std::vector<Candidate>{runner.run([&] {
    return linear ? levnet::solve_linear(model, initial, search)
                  : levnet::polish(model, start, initial, search);
  })});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_network_tangent(const Rcpp::List& shape, const Rcpp::List& sample, SEXP theta,
                               SEXP decay, bool equilibrate, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const NetworkModel model = read_model(shape, sample, point.size(), runner);
  return to_r(runner.run(
      [&] { return levnet::analyse_rank(model, model.evaluated_at(point), decays, equilibrate); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_predict(const Rcpp::List& shape, SEXP inputs, SEXP theta,
                                        const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Network network = read_network(shape, inputs, point, runner);
  return to_r(runner.run([&] { return network.predict(point); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_network_jacobian(const Rcpp::List& shape, SEXP inputs, SEXP theta,
                                         const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Network network = read_network(shape, inputs, point, runner);
  return to_r(runner.run([&] { return network.jacobian(point); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_variance(const Rcpp::List& shape, SEXP inputs, SEXP theta,
                                         SEXP root, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const auto factor = view_matrix(root);
  if (factor.rows() != point.size()) {
    throw std::invalid_argument("The covariance does not match the coefficients.");
  }
  const Network network = read_network(shape, inputs, point, runner);
  return to_r(runner.run([&] { return network.variance(point, factor); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_curved_leverages(const Rcpp::List& shape, const Rcpp::List& sample,
                                                 SEXP theta, SEXP decay,
                                                 const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const NetworkModel model = read_model(shape, sample, point.size(), runner);
  return to_r(runner.run(
      [&] { return levnet::curved_leverages(model, model.evaluated_at(point), decays); }));
}

// For each row, its weighted residual from the minimum that the other rows lead to.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_refit_residuals(const Rcpp::List& shape, const Rcpp::List& sample,
                                                SEXP theta, SEXP decay, int max_iterations,
                                                const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Vector decays = view_vector(decay);
  const NetworkModel model = read_model(shape, sample, point.size(), runner);
  Vector residuals(model.n_rows());
  runner.for_each(model.n_rows(), [&](Index row) {
    const Vector moved =
        levnet::follow_minimum(model.without_row(row), point, decays, max_iterations);
    residuals[row] = model.evaluated_at(moved).residuals[row];
  });
  return to_r(residuals);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_refine_linear(const Rcpp::List& sample, SEXP root, SEXP coefficients) {
  return to_r(levnet::refine_linear(view_matrix(sample["x"]), view_vector(sample["y"]),
                                    view_vector(sample["weights"]), view_matrix(root),
                                    view_vector(coefficients)));
}
