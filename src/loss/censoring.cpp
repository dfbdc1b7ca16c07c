#include "loss/censoring.h"

#include <algorithm>
#include <cmath>

#include "algebra/constants.h"

namespace levnet {
namespace {

// The density over P(Z > z) for a large z, by Laplace's continued fraction.
double far_normal_hazard(double z) {
  double fraction = z;
  for (int k = 8; k > 0; --k) {
    fraction = z + k / fraction;
  }
  return fraction;
}

// I_x(a, b) over x^a (1 - x)^b / (a B(a, b)): the hypergeometric series 2F1(a + b, 1; a + 1; x).
double beta_series(double a, double b, double x) {
  double sum = 1;
  double term = 1;
  for (int k = 0; term > kEpsilon * sum; ++k) {
    term *= x * (a + b + k) / (a + 1 + k);
    sum += term;
  }
  return sum;
}

}  // namespace

StandardNoise::StandardNoise(double df)
    : df_(df),
      log_peak_(is_normal() ? -std::log(2 * kPi) / 2
                            : std::log(std::tgamma((df + 1) / 2) / std::tgamma(df / 2) /
                                       std::sqrt(df * kPi))) {}

bool StandardNoise::is_normal() const { return std::isinf(df_); }

double StandardNoise::log_density(double z) const {
  return log_peak_ - (is_normal() ? z * z : (df_ + 1) * std::log1p(z * z / df_)) / 2;
}

double StandardNoise::weight(double z) const { return is_normal() ? 1 : (df_ + 1) / (df_ + z * z); }

StandardNoise::Tail StandardNoise::tail(double z) const {
  constexpr double kFarNormal = 30;
  constexpr double kFarStudent = 3;
  const double size = std::abs(z);
  const double height = log_density(z);
  double smaller = 0;
  if (size > (is_normal() ? kFarNormal : kFarStudent)) {
    const double hazard = is_normal()
                              ? far_normal_hazard(size)
                              : df_ / (size * beta_series(df_ / 2, 0.5, df_ / (df_ + z * z)));
    if (z > 0) {
      return {height - std::log(hazard), hazard};
    }
    smaller = std::exp(height) / hazard;
  } else if (is_normal()) {
    smaller = std::erfc(size / std::sqrt(2.0)) / 2;
  } else {
    smaller = 0.5 - size * std::exp(height) * beta_series(0.5, df_ / 2, z * z / (df_ + z * z));
  }
  const double log_probability = z > 0 ? std::log(smaller) : std::log1p(-smaller);
  return {log_probability, std::exp(height - log_probability)};
}

// The information is StudentScatter's.
Censored StandardNoise::exactly(double z) const {
  const double height = log_density(z);
  const double score = weight(z) * z;
  const double deviance = is_normal() ? z * z : (df_ + 1) * std::log1p(z * z / df_);
  return {height, deviance, score, score * z - 1, weight(z) * (1 - 2 / (df_ + 3))};
}

Censored StandardNoise::between(double lower, double upper) const {
  // Below this width the midpoint rule is nearer to the truth than a difference of tails.
  constexpr double kNarrow = 1e-4;
  constexpr double kLeastInformation = 1e-100;
  const double width = upper - lower;
  if (!std::isfinite(lower) && !std::isfinite(upper)) {
    return {kNotANumber, kNotANumber, kNotANumber, kNotANumber, kNotANumber};
  }
  if (width < kNarrow) {
    Censored row = exactly(lower + width / 2);
    row.log_probability += width > 0 ? std::log(width) : 0;
    return row;
  }
  // By symmetry, the interval is taken on the upper side.
  const double sign = lower + upper < 0 ? -1 : 1;
  const double from = sign < 0 ? -upper : lower;
  const double to = sign < 0 ? -lower : upper;
  const Tail near = tail(from);
  Censored row = {near.log_probability, -2 * near.log_probability, near.hazard, from * near.hazard,
                  -weight(from) * from * near.hazard};
  if (std::isfinite(to)) {
    const Tail far = tail(to);
    const double log_ratio = far.log_probability - near.log_probability;
    const double share = -std::expm1(log_ratio);
    const double beyond = far.hazard * std::exp(log_ratio);
    const double best = std::log1p(-2 * std::exp(tail(width / 2).log_probability));
    row.log_probability += std::log(share);
    row.deviance = std::max(2 * (best - row.log_probability), 0.0);
    row.score = (row.score - beyond) / share;
    row.scale_score = (row.scale_score - to * beyond) / share;
    row.information = (row.information + weight(to) * to * beyond) / share;
  }
  // The observed information. A normal's is 1 less the variance within the interval, which is below
  // 1 / from^2. Student's turns negative far out, where a row counts about as an outlier does.
  const double squared_score = row.score * row.score;
  const double least = is_normal() && from > 1 ? 1 - 1 / (from * from) : squared_score / (df_ + 3);
  row.information = std::min(row.information + squared_score, weight(0));
  row.information = std::max({row.information, least, kLeastInformation});
  row.score *= sign;
  return row;
}

}  // namespace levnet
