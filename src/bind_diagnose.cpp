// An objective at a minimum: its rank, its leverages, and its outputs with each row left out.

#include "algebra/independent_columns.h"
#include "bind_mixed.h"
#include "diagnostics/log_scale.h"

namespace {

using levnet::Index;
using levnet::Matrix;
using levnet::Objective;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::read_objective;
using levnet::bind::Runner;
using levnet::bind::to_r;

}  // namespace

// Unless `whole`, only the `root` and the `leverages`, which need no SVD.
// [[Rcpp::export(rng = false)]]
SEXP cpp_tangent(SEXP objective, SEXP theta, SEXP decay, SEXP whole, SEXP equilibrate,
                 SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const auto model = levnet::bind::read_model({objective, "objective"}, point.size(), runner);
  const Vector decays = Input(decay, "decay").vector(point.size());
  const bool unit_columns = Input(equilibrate, "equilibrate").flag();
  const auto analyse = [&](const auto& method) {
    return to_r(runner.run(
        [&] { return method(*model, model->evaluated_at(point), decays, unit_columns); }));
  };
  return Input(whole, "whole").flag() ? analyse(levnet::analyse_rank)
                                      : analyse(levnet::quick_tangent);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_curved_leverages(SEXP objective, SEXP theta, SEXP decay, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const Vector decays = Input(decay, "decay").vector(point.size());
  return to_r(runner.run(
      [&] { return levnet::curved_leverages(model, model.evaluated_at(point), decays); }));
}

// The loss, and then Z'r, which is minus half its gradient.
// [[Rcpp::export(rng = false)]]
SEXP cpp_descent(SEXP objective, SEXP theta, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const auto model = levnet::bind::read_model({objective, "objective"}, point.size(), runner);
  return to_r(runner.run([&] {
    const levnet::Evaluation at = model->evaluated_at(point);
    Matrix z = levnet::row_block(point.size(), model->n_rows());
    Vector descent = Vector::Zero(point.size());
    model->for_each_block(at, {0, model->n_rows()}, z, [&](levnet::Range rows) {
      for (Index j = 0; j < descent.size(); ++j) {
        descent[j] += z.col(j).head(rows.size()).dot(at.residuals.segment(rows.first, rows.size()));
      }
    });
    return Vector((Vector(descent.size() + 1) << at.loss, descent).finished());
  }));
}

// For each row, its outputs at the minimum that the other rows lead to.
// [[Rcpp::export(rng = false)]]
SEXP cpp_refit_outputs(SEXP objective, SEXP theta, SEXP decay, SEXP max_iterations, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const Vector decays = Input(decay, "decay").vector(point.size());
  const int limit = Input(max_iterations, "max_iterations").count();
  Matrix outputs(model.n_observations(), model.loss().n_outputs());
  runner.for_each(outputs.rows(), [&](Index row) {
    const Vector moved = levnet::follow_minimum(model.without_row(row), point, decays, limit);
    outputs.row(row) = model.predictor().predict(moved).row(row);
  });
  return to_r(outputs);
}

// The same by one step, from the `root` and the `leverages` of the tangent.
// [[Rcpp::export(rng = false)]]
SEXP cpp_withdrawn_outputs(SEXP objective, SEXP theta, SEXP root, SEXP leverages, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const Matrix factor = Input(root, "root").matrix(point.size());
  const Vector hat = Input(leverages, "leverages").vector(model.n_observations());
  return to_r(
      runner.run([&] { return model.withdrawn_outputs(model.evaluated_at(point), factor, hat); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_leave_one_out(SEXP residuals, SEXP leverages) {
  const auto fitted = Input(residuals, "residuals").vector();
  const auto hat = Input(leverages, "leverages").vector(fitted.size());
  const Vector withdrawn = levnet::divide_by_remainder(fitted, hat);
  return to_r(levnet::summarise_withdrawals(withdrawn, hat), withdrawn);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_independent_columns(SEXP x, SEXP weights, SEXP tolerance, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto columns = Input(x, "x").matrix();
  const auto row_weights = Input(weights, "weights").vector(columns.rows());
  const double share = Input(tolerance, "tolerance").number();
  return to_r(runner.run(
      [&] { return independent_columns(columns, row_weights, share, runner.context()); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_log_scale(SEXP errors, SEXP basis, SEXP priors, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Input given(errors, "errors");
  const Vector z = given["z"].vector();
  const levnet::ErrorSample sample = {z.cwiseAbs2(), given["counts"].vector(z.size()),
                                      given["df"].number(0)};
  const auto prior = Input(priors, "priors").matrix();
  const auto columns = Input(basis, "basis").matrix(z.size(), prior.rows());
  given.require(z.size() > 0 && prior.size() > 0, "have a row and a term");
  return to_r(runner.run([&] { return fit_log_scales(sample, columns, prior, runner.context()); }));
}
