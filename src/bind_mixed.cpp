// Objectives whose rows share random effects.

#include "bind_mixed.h"

#include "mixed/posterior.h"
#include "mixed/variances.h"

namespace levnet::bind {
namespace {

// R counts components from 1.
std::shared_ptr<const Effects> read_effects(const Input& effects, const Objective& objective) {
  constexpr Index kMostLevels = 10'000'000;
  std::vector<Term> terms;
  for (const Input& term : effects["terms"].elements()) {
    const bool moves = term["moves_parameters"].flag();
    const int before = terms.empty() ? 0 : static_cast<int>(terms.back().component) + 1;
    terms.push_back({term["n_levels"].count(1, kMostLevels),
                     term["component"].count(std::max(before, 1), before + 1) - 1, moves,
                     term["direction"].vector(moves ? objective.n_parameters()
                                                    : objective.loss().n_outputs())});
  }
  effects["terms"].require(!terms.empty(), "hold a term");
  effects.require(!objective.parts().smoothness, "go without a penalty on curvature");
  Vector gaps;
  if (!effects["gaps"].is_null()) {
    gaps = effects["gaps"].vector(terms.back().n_levels);
    effects["gaps"].require((gaps.array() > 0).all(), "be above 0");
  }
  return std::make_shared<Effects>(std::move(terms), std::move(gaps));
}

// R counts levels from 1.
GroupedRows read_rows(const Input& given, Objective objective,
                      std::shared_ptr<const Effects> effects) {
  const Index n = objective.n_observations();
  const auto levels = given["memberships"].matrix(n, effects->n_terms());
  for (Index t = 0; t < levels.cols(); ++t) {
    const auto most = static_cast<double>(effects->terms()[t].n_levels);
    given["memberships"].require(
        (levels.col(t).array() >= 1 && levels.col(t).array() <= most).all(),
        "be levels of the terms");
  }
  return {std::move(objective), std::move(effects), levels.transpose().cast<int>().array() - 1,
          given["shares"].matrix(n, levels.cols()).transpose()};
}

GroupedRows read_rows(const Input& objective, Index n_parameters, Runner& runner) {
  Objective plain = read_objective(objective, n_parameters, runner);
  auto effects = read_effects(objective["effects"], plain);
  return read_rows(objective["effects"], std::move(plain), std::move(effects));
}

std::unique_ptr<MixedModel> with_components(GroupedRows rows, const Input& effects,
                                            const Places& also = {}) {
  const Vector components = effects["components"].vector(rows.effects().n_components());
  effects["components"].require((components.array() >= 0).all(), "not be negative or missing");
  const std::string by = effects["estimation"].text();
  effects["estimation"].require(by == "REML" || by == "ML" || by == "held", "be REML, ML or held");
  const Estimation tuned = by == "ML" ? Estimation::kPlain : Estimation::kRestricted;
  return std::make_unique<MixedModel>(std::move(rows), components,
                                      by == "held" ? Estimation::kHeld : tuned, also);
}

std::unique_ptr<MixedModel> read_mixed(const Input& objective, Index n_parameters, Runner& runner) {
  return with_components(read_rows(objective, n_parameters, runner), objective["effects"]);
}

}  // namespace

std::unique_ptr<Model> read_model(const Input& objective, Index n_parameters, Runner& runner) {
  if (objective["effects"].is_null()) {
    return std::make_unique<Objective>(read_objective(objective, n_parameters, runner));
  }
  return read_mixed(objective, n_parameters, runner);
}

}  // namespace levnet::bind

namespace {

using levnet::Evaluation;
using levnet::Index;
using levnet::Matrix;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::Runner;
using levnet::bind::to_r;
using Matrices = std::vector<std::pair<const char*, Matrix>>;

}  // namespace

// Where a mixed formula ends from `start`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_settle_variances(SEXP objective, SEXP start, SEXP max_iterations, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(start, "start").vector();
  const auto model = levnet::bind::read_mixed({objective, "objective"}, point.size(), runner);
  const int limit = Input(max_iterations, "max_iterations").count();
  return to_r(std::vector<levnet::Candidate>{
      runner.run([&] { return levnet::settle_variances(*model, point, limit); })});
}

// The `effects` at `theta`, and the `outputs` of the rows of the objective `asked`, which has the
// same terms. Given the tangent's `root`, also the `covariances` of those outputs.
// [[Rcpp::export(rng = false)]]
SEXP cpp_condition(SEXP objective, SEXP asked, SEXP theta, SEXP root, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Input training(objective, "objective");
  const Input other(asked, "asked");
  levnet::GroupedRows own = levnet::bind::read_rows(training, point.size(), runner);
  levnet::Objective plain = levnet::bind::read_objective(other, point.size(), runner);
  other.require_size(plain.loss().n_outputs(), own.objective().loss().n_outputs(), "output");
  const levnet::GroupedRows rows = levnet::bind::read_rows(
      other["effects"], std::move(plain), std::make_shared<levnet::Effects>(own.effects()));
  const auto model =
      levnet::bind::with_components(std::move(own), training["effects"], rows.places());
  const Input given(root, "root");
  const Matrix factor = given.is_null() ? Matrix() : Matrix(given.matrix(point.size()));
  const Matrices results = runner.run([&] {
    const Evaluation at = model->evaluated_at(point);
    const auto outputs = rows.outputs(point, rows.population(point), at.latent.effects);
    Matrices found = {{"effects", at.latent.effects}, {"outputs", outputs.values}};
    if (factor.size() > 0) {
      found.emplace_back("covariances", output_covariances(*model, at, factor, rows, outputs));
    }
    return found;
  });
  return to_r({}, results);
}

// The conditional `leverages` and, if they are `withdrawing`, the `withdrawn` outputs.
// [[Rcpp::export(rng = false)]]
SEXP cpp_mixed_influence(SEXP objective, SEXP theta, SEXP root, SEXP withdrawing, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const auto model = levnet::bind::read_mixed({objective, "objective"}, point.size(), runner);
  const Matrix factor = Input(root, "root").matrix(point.size());
  const bool both = Input(withdrawing, "withdrawing").flag();
  const Matrices results = runner.run([&] {
    const Evaluation at = model->evaluated_at(point);
    Matrices found = {{"leverages", conditional_leverages(*model, at, factor)}};
    if (both) {
      found.emplace_back("withdrawn", withdrawn_outputs(*model, at, factor));
    }
    return found;
  });
  return to_r({}, results);
}

// The `units` of the components. For each sigma point, a column of `components`, its `dispersions`,
// and its `roots` side by side.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sigma_points(SEXP objective, SEXP theta, SEXP decay, SEXP step, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Index order = point.size();
  const auto model = levnet::bind::read_mixed({objective, "objective"}, order, runner);
  const Vector decays = Input(decay, "decay").vector(order);
  const double length = Input(step, "step").number(0);
  const Matrices results = runner.run([&] {
    const Evaluation at = model->evaluated_at(point);
    const levnet::VarianceLikelihood likelihood(*model, at, decays, false);
    const auto points = likelihood.sigma_points(length);
    const auto count = static_cast<Index>(points.size());
    Matrix components(likelihood.units().size(), count);
    Vector dispersions(count);
    Matrix roots = Matrix::Constant(order, order * count, levnet::kNotANumber);
    for (Index k = 0; k < count; ++k) {
      components.col(k) = points[k].components;
      dispersions[k] = points[k].dispersion;
      if (points[k].root.size() > 0) {
        roots.middleCols(k * order, order) = points[k].root;
      }
    }
    return Matrices{{"units", likelihood.units()},
                    {"components", components},
                    {"dispersions", dispersions},
                    {"roots", roots}};
  });
  return to_r({}, results);
}
