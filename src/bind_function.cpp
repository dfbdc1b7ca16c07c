// A model written in R runs on R's own thread, where R sees an interrupt by itself.

#include <stdexcept>

#include "bind.h"
#include "model/function_model.h"

namespace {

using levnet::Candidate;
using levnet::FunctionModel;
using levnet::Index;
using levnet::Matrix;
using levnet::Vector;
using levnet::bind::Runner;
using levnet::bind::to_r;
using levnet::bind::view_vector;

Matrix call_for_matrix(const Rcpp::Function& function, const Vector& theta, Index rows,
                       Index columns) {
  const Rcpp::NumericVector result = function(to_r(theta));
  if (result.size() != rows * columns) {
    throw std::invalid_argument("The model did not give one value for each row.");
  }
  return Eigen::Map<const Matrix>(result.begin(), rows, columns);
}

// `model` holds the functions `values` and `jacobian`, and `y`, `weights`, `lower` and `upper`.
FunctionModel read_model(const Rcpp::List& model, Index order, const Runner& runner) {
  const Rcpp::Function values = model["values"];
  const Rcpp::Function jacobian = model["jacobian"];
  const auto response = view_vector(model["y"]);
  const auto weights = view_vector(model["weights"]);
  const Index rows = response.size();
  const levnet::Box box = {view_vector(model["lower"]), view_vector(model["upper"])};
  if (weights.size() != rows || box.lower.size() != order || box.upper.size() != order) {
    throw std::invalid_argument("The weights or the bounds do not match the model.");
  }
  return {[=](const Vector& theta) -> Vector { return call_for_matrix(values, theta, rows, 1); },
          [=](const Vector& theta) { return call_for_matrix(jacobian, theta, rows, order); },
          box,
          response,
          weights,
          runner.context()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_function_solve(const Rcpp::List& model, SEXP theta, const Rcpp::List& options,
                              const Rcpp::List& runtime) {
  const Runner runner(runtime);
  const Vector start = view_vector(theta);
  return to_r(std::vector<Candidate>{levnet::solve_unscaled(
      read_model(model, start.size(), runner), start, levnet::bind::read_search_options(options))});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_function_tangent(const Rcpp::List& model, SEXP theta, const Rcpp::List& runtime) {
  const Runner runner(runtime);
  const Vector point = view_vector(theta);
  const FunctionModel problem = read_model(model, point.size(), runner);
  return to_r(
      levnet::analyse_rank(problem, problem.evaluated_at(point), Vector::Zero(point.size()), true));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_function_curved_leverages(const Rcpp::List& model, SEXP theta,
                                                  const Rcpp::List& runtime) {
  const Runner runner(runtime);
  const Vector point = view_vector(theta);
  const FunctionModel problem = read_model(model, point.size(), runner);
  return to_r(
      levnet::curved_leverages(problem, problem.evaluated_at(point), Vector::Zero(point.size())));
}
