#include "loss/link.h"

#include <cmath>

#include "algebra/matrix.h"

namespace levnet {
namespace {

// Keeps the cost of a hopeless row finite, and its gradient above 0.
constexpr double kLeast = 1e-100;
constexpr double kPi = 3.14159265358979323846;

// From the smaller tail of a symmetric distribution.
Mean symmetric(double link, double tail, double density) {
  tail = std::max(tail, kLeast);
  density = std::max(density, kLeast);
  return link < 0 ? Mean{tail, 1 - tail, density} : Mean{1 - tail, tail, density};
}

}  // namespace

Mean Link::mean(double link) const {
  switch (kind_) {
    case Kind::kLog: {
      const double value = std::max(std::exp(link), kLeast);
      return {value, 1 - value, value};
    }
    case Kind::kLogit: {
      const double odds = std::exp(-std::abs(link));
      const double larger = 1 / (1 + odds);
      return symmetric(link, odds * larger, odds * larger * larger);
    }
    case Kind::kProbit:
      return symmetric(link, std::erfc(std::abs(link) / std::sqrt(2.0)) / 2,
                       std::exp(-link * link / 2) / std::sqrt(2 * kPi));
    case Kind::kCauchit:
      return symmetric(link, std::atan2(1, std::abs(link)) / kPi, 1 / (kPi * (1 + link * link)));
    case Kind::kCloglog: {
      constexpr double kHighestLink = 5.4;  // where the rest reaches kLeast
      constexpr double kSeriesBelow = 1e-5;
      const double hazard = std::max(std::exp(std::min(link, kHighestLink)), kLeast);
      const double rest = std::exp(-hazard);
      return {hazard < kSeriesBelow ? -std::expm1(-hazard) : 1 - rest, rest, hazard * rest};
    }
    case Kind::kPower:
      break;
  }
  return of_power(link);
}

Mean Link::of_power(double link) const {
  if (power_ == 1) {
    return {link, 1 - link, 1};
  }
  double value = kNotANumber;
  if (power_ == -1) {
    value = 1 / link;
  } else if (link > 0) {
    value = power_ == 0.5  ? link * link
            : power_ == -2 ? 1 / std::sqrt(link)
                           : std::pow(link, 1 / power_);
  }
  return {value, 1 - value, value / (power_ * link)};
}

}  // namespace levnet
