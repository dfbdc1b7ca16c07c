#include "loss/link.h"

#include <cmath>

namespace levnet {
namespace {

// Keeps the cost of a hopeless row finite, and its gradient above 0.
constexpr double kLeast = 1e-100;

// From the smaller tail of a symmetric distribution.
Means symmetric(const ColumnMath& math, const Column& link, const Column& tail,
                const Column& density) {
  Means means = {1 - tail, math.at_least(tail, kLeast), math.at_least(density, kLeast)};
  math.swap_where_negative(link, means.value, means.rest);
  return means;
}

}  // namespace

Means Link::means(const ColumnMath& math, const Column& link) const {
  switch (kind_) {
    case Kind::kLog: {
      const Column value = math.at_least(math.exp(link), kLeast);
      return {value, 1 - value, value};
    }
    case Kind::kLogit: {
      const Column odds = math.exp(-link.abs());
      const Column larger = (1 + odds).inverse();
      return symmetric(math, link, odds * larger, odds * larger * larger);
    }
    case Kind::kProbit: {
      const Column density = math.exp(-0.5 * link.square()) * (1 / std::sqrt(2 * kPi));
      return symmetric(math, link, density * math.mills_ratio(link.abs()), density);
    }
    case Kind::kCauchit:
      return symmetric(math, link, math.arccotangent(link.abs()) * (1 / kPi),
                       (kPi * (1 + link.square())).inverse());
    case Kind::kCloglog: {
      constexpr double kHighestHazard = 221.4;  // where the rest nears kLeast
      const Column log_rest =
          math.at_least(-math.at_least(math.exp(link), kLeast), -kHighestHazard);
      const Column rest = math.exp(log_rest);
      return {-math.expm1(log_rest), rest, -log_rest * rest};
    }
    case Kind::kPower:
      break;
  }
  return of_power(math, link);
}

Means Link::of_power(const ColumnMath& math, const Column& link) const {
  if (power_ == 1) {
    return {link, 1 - link, Column::Ones(link.size())};
  }
  if (power_ == -1) {
    const Column value = link.inverse();
    // A plain copy would also read the rows that a short block leaves unset.
    return {value.head(link.size()), 1 - value, -value.square()};
  }
  const Column positive = (link > 0).select(link, kNotANumber);
  if (power_ == 0.5) {
    return {positive.square(), 1 - positive.square(), 2 * positive};
  }
  const Column value =
      power_ == -2 ? math.reciprocal_root(positive) : math.exp(math.log(positive) / power_);
  return {value, 1 - value, value / (power_ * link)};
}

}  // namespace levnet
