// Formulas: their values, their descents and their searches.

#include "bind_loss.h"
#include "bind_read.h"
#include "formula/fit.h"
#include "formula/twins.h"
#include "loss/gaussian_loss.h"

namespace {

using levnet::Candidate;
using levnet::DescentOptions;
using levnet::Exploring;
using levnet::FormulaFit;
using levnet::FormulaPlan;
using levnet::FormulaProblem;
using levnet::Index;
using levnet::Matrix;
using levnet::Minimum;
using levnet::Objective;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::read_formula;
using levnet::bind::read_objective;
using levnet::bind::Runner;
using levnet::bind::to_r;

DescentOptions read_descent(const Input& options) {
  return {options["max_iterations"].count(), options["tolerance"].number(0),
          options["precision"].number(0), options["near"].flag()};
}

// An `objective` also holds a `squares`: the `y`, the `weights` and any `havens` of least squares.
FormulaProblem read_problem(const Input& objective, Index n_parameters, Runner& runner) {
  const Index n = objective["loss"]["y"].matrix().rows();
  const auto formula = read_formula(objective["predictor"], n, n_parameters, runner);
  const Input squares = objective["squares"];
  const auto box = levnet::bind::read_box(objective["box"], formula->n_parameters());
  const auto loss = levnet::bind::read_loss(objective["loss"], runner.context().kernels());
  objective.require(box && loss->n_outputs() == 1 && formula->n_rows() == n,
                    "be a formula with a box, and one output for each row");
  const Input havens = squares["havens"];
  return {Objective({formula, loss, nullptr, box}, runner.context()),
          {formula, squares["y"].vector(n), squares["weights"].vector(n), box},
          havens.is_null() ? Matrix() : Matrix(havens.matrix(n))};
}

std::vector<Vector> read_points(const Input& points, Index n_parameters) {
  const auto matrix = points.matrix(n_parameters);
  std::vector<Vector> columns(matrix.cols());
  for (Index k = 0; k < matrix.cols(); ++k) {
    columns[k] = matrix.col(k);
  }
  return columns;
}

FormulaPlan read_plan(const Input& plan) {
  FormulaPlan result;
  levnet::Expedition& expedition = result.expedition;
  expedition.given = plan["given"].matrix();
  plan["given"].require(expedition.given.size() > 0, "have a column");
  expedition.seed = plan["seed"].count();
  expedition.persistence = plan["persistence"].number(0);
  expedition.n_descents = plan["n_descents"].count();
  result.starts = read_points(plan["starts"], expedition.given.rows());
  result.descent = read_descent(plan["descent"]);
  const std::string exploring = plan["exploring"].text();
  if (exploring != "never") {
    plan["exploring"].require(exploring == "always" || exploring == "to rescue", "name a way");
    result.exploring = exploring == "always" ? Exploring::kAlways : Exploring::kToRescue;
  }
  plan["starts"].require(!result.starts.empty() || exploring == "always", "have a column");
  return result;
}

// One for each culprit.
Vector culprit_marks(const Minimum& minimum) {
  Vector marks = Vector::Zero(minimum.candidate.theta.size());
  for (const Index j : minimum.culprits) {
    marks[j] = 1;
  }
  return marks;
}

}  // namespace

// The values of a `predictor` on that many rows, under each column of `thetas`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_formula_values(SEXP predictor, SEXP n_rows, SEXP thetas, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto points = Input(thetas, "thetas").matrix();
  const auto formula = read_formula({predictor, "predictor"}, Input(n_rows, "n_rows").count(),
                                    points.rows(), runner);
  Matrix values(formula->n_rows(), points.cols());
  runner.for_each(points.cols(), [&](Index k) { values.col(k) = formula->predict(points.col(k)); });
  return to_r(values);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_formula_jacobian(SEXP predictor, SEXP n_rows, SEXP theta, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const auto formula =
      read_formula({predictor, "predictor"}, Input(n_rows, "n_rows").count(), point.size(), runner);
  return to_r(runner.run([&] { return formula->slopes(point); }));
}

// Where each column of `starts` ends.
// [[Rcpp::export(rng = false)]]
SEXP cpp_solve(SEXP objective, SEXP starts, SEXP options, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto thetas = Input(starts, "starts").matrix();
  const FormulaProblem problem = read_problem({objective, "objective"}, thetas.rows(), runner);
  const DescentOptions descent = read_descent({options, "options"});
  std::vector<Candidate> candidates(thetas.cols());
  runner.for_each(thetas.cols(), [&](Index k) {
    const Vector start = levnet::possible_start(problem, thetas.col(k));
    candidates[k] = levnet::solve_formula(problem.model, start, descent).candidate;
  });
  return to_r(candidates);
}

// The `minima`, the row that is `chosen`, that of its `rival` or 0, its `culprits` and its
// `tangent`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_search_formula(SEXP objective, SEXP plan, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  FormulaPlan search = read_plan({plan, "plan"});
  search.descent.analysed = true;
  const FormulaProblem problem =
      read_problem({objective, "objective"}, search.expedition.given.rows(), runner);
  const FormulaFit fit = runner.run([&] { return levnet::fit_formula(problem, search); });
  std::vector<Candidate> candidates(fit.minima.size());
  std::transform(fit.minima.begin(), fit.minima.end(), candidates.begin(),
                 [](const Minimum& minimum) { return minimum.candidate; });
  return to_r(candidates,
              {{"chosen", Matrix::Constant(1, 1, static_cast<double>(fit.chosen + 1))},
               {"rival", Matrix::Constant(1, 1, static_cast<double>(fit.rival + 1))},
               {"culprits", culprit_marks(fit.best())}},
              fit.best().analysis.get());
}

// The response of the objective is the formula's values at `theta`. The first column of the result
// has each parameter's role: 1 if it is linear or held, 2 for a location, and 3 for any other. The
// twins that the columns of `images` lead to follow.
// [[Rcpp::export(rng = false)]]
SEXP cpp_find_twins(SEXP objective, SEXP theta, SEXP images, SEXP runtime) {
  constexpr Index kRows = 1000;
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const FormulaProblem problem = read_problem({objective, "objective"}, point.size(), runner);
  const std::vector<Vector> starts = read_points({images, "images"}, point.size());
  return to_r(runner.run([&] {
    const levnet::Sample curve = problem.sample.at_most(std::max(kRows, 20 * point.size()));
    const auto guide = levnet::guide_for(curve, *problem.sample.formula, point);
    const std::vector<Vector> twins = levnet::find_twins(curve, *guide, point, starts);
    Matrix result(point.size(), 1 + twins.size());
    for (Index j = 0; j < point.size(); ++j) {
      const bool location = guide->role(j) == levnet::Guide::Role::kLocation;
      result(j, 0) = guide->is_nonlinear(j) ? 3 - static_cast<int>(location) : 1;
    }
    for (Index k = 1; k < result.cols(); ++k) {
      result.col(k) = twins[k - 1];
    }
    return result;
  }));
}

// Where the minimum `theta` moves under each column of `changes`, or NaN where it is lost. A column
// holds how often each row counts or, for least squares `by_response`, a new response.
// [[Rcpp::export(rng = false)]]
SEXP cpp_follow_formula(SEXP objective, SEXP theta, SEXP changes, SEXP by_response, SEXP options,
                        SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Objective model = read_objective({objective, "objective"}, point.size(), runner);
  const Index n = model.n_observations();
  const auto columns = Input(changes, "changes").matrix(n);
  const bool new_response = Input(by_response, "by_response").flag();
  const Vector weights = model.loss().root_weights().head(n).cwiseAbs2();
  const DescentOptions descent = read_descent({options, "options"});
  Matrix moved = Matrix::Constant(point.size(), columns.cols(), levnet::kNotANumber);
  runner.for_each(columns.cols(), [&](Index k) {
    const Objective changed = model.with_loss(
        new_response ? std::make_unique<levnet::GaussianLoss>(columns.col(k), weights, std::nullopt)
                     : model.loss().repeated(columns.col(k)));
    const Minimum end = levnet::solve_formula(changed, point, descent);
    if (end.is_sound()) {
      moved.col(k) = end.candidate.theta;
    }
  });
  return to_r(moved);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_expression_size(SEXP expression) {
  const auto [depth, count] = Input(expression, "expression").depth_and_size();
  Vector size(2);
  size << static_cast<double>(depth), static_cast<double>(count);
  return to_r(size);
}
