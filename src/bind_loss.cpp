#include "bind_loss.h"

#include <array>
#include <cmath>

#include "bind_rcpp.h"
#include "loss/gaussian_loss.h"
#include "loss/interval_scatters.h"
#include "loss/linked_loss.h"
#include "loss/multinomial_loss.h"
#include "loss/poisson_loss.h"
#include "loss/student_scatter.h"
#include "loss/variance_scatters.h"

namespace levnet::bind {
namespace {

double read_positive(const Input& value) {
  const double number = value.number(0);
  value.require(number > 0, "be above 0");
  return number;
}

Link read_link(const Input& link) {
  constexpr std::array<std::pair<const char*, Link::Kind>, 5> kKinds = {
      {{"log", Link::Kind::kLog},
       {"logit", Link::Kind::kLogit},
       {"probit", Link::Kind::kProbit},
       {"cauchit", Link::Kind::kCauchit},
       {"cloglog", Link::Kind::kCloglog}}};
  const std::string kind = link["kind"].text();
  for (const auto& [name, value] : kKinds) {
    if (kind == name) {
      return Link(value);
    }
  }
  link["kind"].require(kind == "power", "name a link");
  const double power = link["power"].number();
  link["power"].require(power != 0, "not be 0");
  return Link(Link::Kind::kPower, power);
}

// The gamma function of a larger finite one would overflow.
double read_df(const Input& value) {
  constexpr double kMostDf = 200;
  const double df = value.vector(1)[0];
  value.require(df > 0 && (df <= kMostDf || std::isinf(df)), "be above 0, and up to 200 or Inf");
  return df;
}

Vector read_precisions(const Input& precisions, Index n) {
  Vector values = precisions.vector(n);
  precisions.require((values.array() >= 0).all(), "not be negative or missing");
  return values;
}

std::shared_ptr<const Scatter> read_scatter(const Input& loss) {
  const Input scatter = loss["scatter"];
  const std::string kind = scatter["kind"].text();
  const auto y = loss["y"].vector();
  if (kind == "power") {
    return std::make_shared<PowerScatter>(y, scatter["power"].count(0, 3));
  }
  if (kind == "binomial") {
    return std::make_shared<BinomialScatter>(y);
  }
  if (kind == "negbin") {
    return std::make_shared<NegativeBinomialScatter>(y, read_positive(scatter["theta"]));
  }
  if (kind == "student") {
    return std::make_shared<StudentScatter>(y, read_precisions(loss["precisions"], y.size()),
                                            read_positive(scatter["df"]),
                                            read_positive(scatter["scale"]));
  }
  if (kind == "censored") {
    return std::make_shared<CensoredScatter>(
        loss["limits"].matrix(y.size(), 2), read_precisions(loss["precisions"], y.size()),
        read_df(scatter["df"]), read_positive(scatter["scale"]));
  }
  if (kind == "ordinal") {
    const auto thresholds = scatter["thresholds"].vector();
    return std::make_shared<OrdinalScatter>(loss["grades"].matrix(y.size(), thresholds.size() + 1),
                                            thresholds);
  }
  scatter["kind"].refuse("be power, binomial, negbin, student, censored or ordinal");
}

}  // namespace

std::shared_ptr<const Loss> read_loss(const Input& loss, const Kernels& kernels) {
  const std::string kind = loss["kind"].text();
  const Input y = loss["y"];
  const Index n = y.matrix().rows();
  y.require(n > 0, "have a row");
  const Vector weights = loss["weights"].vector(n);
  loss["weights"].require((weights.array() >= 0).all(), "not be negative or missing");
  const Input known = loss["dispersion"];
  const auto dispersion = known.is_null() ? std::nullopt : std::optional(read_positive(known));
  const Input offset = loss["offset"];
  if (kind == "gaussian") {
    offset.require(offset.is_null(), "be NULL for a Gaussian loss");
    return std::make_shared<GaussianLoss>(y.vector(), weights, dispersion);
  }
  const Vector offsets = offset.is_null() ? Vector(Vector::Zero(n)) : Vector(offset.vector(n));
  if (kind == "linked") {
    LinkedLoss::Parts parts = {read_link(loss["link"]), read_scatter(loss), offsets,
                               read_positive(loss["scale"])};
    return std::make_shared<LinkedLoss>(std::move(parts), weights, dispersion, kernels);
  }
  if (kind == "poisson") {
    return std::make_shared<PoissonLoss>(y.matrix(n, 1), weights, offsets, kernels);
  }
  if (kind == "binomial") {
    return std::make_shared<MultinomialLoss>(y.matrix(n, 2), weights, offsets, kernels);
  }
  if (kind == "multinomial") {
    y.require(y.matrix().cols() >= 2, "have a column for each of two or more classes");
    return std::make_shared<MultinomialLoss>(y.matrix(), weights, offsets, kernels);
  }
  loss["kind"].refuse("be gaussian, linked, poisson, binomial or multinomial");
}

}  // namespace levnet::bind

// A row for each row of standardised `limits`, with the fields of Censored.
// [[Rcpp::export(rng = false)]]
SEXP cpp_censored_rows(SEXP limits, SEXP df) {
  const levnet::bind::Input given(limits, "limits");
  const auto ends = given.matrix(given.matrix().rows(), 2);
  const levnet::StandardNoise noise(levnet::bind::read_df({df, "df"}));
  levnet::Matrix rows(ends.rows(), 5);
  for (levnet::Index i = 0; i < ends.rows(); ++i) {
    const levnet::Censored row = noise.between(ends(i, 0), ends(i, 1));
    rows.row(i) << row.log_probability, row.deviance, row.score, row.scale_score, row.information;
  }
  return levnet::bind::to_r(rows);
}
