#include "tape/functions.h"

#include <cmath>

#include "algebra/constants.h"

namespace levnet {
namespace {

constexpr double kLogRootTwoPi = 0.91893853320467274178;

double flat(double /*x*/, double /*value*/) { return 0; }

bool is_pole(double x) { return x <= 0 && x == std::floor(x); }

// Exact at multiples of a half.
double sin_pi(double x) {
  const double turn = std::remainder(x, 2.0);
  return std::sin(kPi * (std::abs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn));
}

double cos_pi(double x) { return sin_pi(0.5 - std::abs(std::remainder(x, 2.0))); }

// std::lgamma writes to a global variable. Where gamma overflows, Stirling's series is exact.
double log_gamma(double x) {
  constexpr double kLarge = 150;
  if (is_pole(x) || std::isinf(x)) {
    return kInfinity;
  }
  if (!(std::abs(x) >= kLarge)) {
    return std::abs(x) < 1e-300 ? -std::log(std::abs(x)) : std::log(std::abs(std::tgamma(x)));
  }
  const double z = x > 0 ? x : 1 - x;
  const double r = 1 / (z * z);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r / 1260)) / z;
  const double value = (z - 0.5) * std::log(z) - z + kLogRootTwoPi + series;
  return x > 0 ? value : std::log(kPi / std::abs(sin_pi(x))) - value;
}

// By reflection, the recurrence, and the asymptotic series.
double digamma(double x) {
  double sum = x > 0 ? 0 : -kPi * cos_pi(x) / sin_pi(x);
  double z = x > 0 ? x : 1 - x;
  while (z < 20) {
    sum -= 1 / z;
    z += 1;
  }
  const double r = 1 / (z * z);
  return sum + std::log(z) - 0.5 / z -
         r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r / 132))));
}

// Far in the lower tail erfc underflows, and Laplace's continued fraction takes over.
double log_pnorm(double z) {
  const double tail = std::erfc(std::abs(z) / std::sqrt(2.0)) / 2;
  if (!(z < -30)) {
    return z > 0 ? std::log1p(-tail) : std::log(tail);
  }
  double fraction = -z;
  for (int k = 8; k > 0; --k) {
    fraction = -z + k / fraction;
  }
  return -z * z / 2 - kLogRootTwoPi - std::log(fraction);
}

double modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double whole_quotient(double a, double b) {
  if (std::isinf(b) && std::isfinite(a)) {
    return a != 0 && (a < 0) != (b < 0) ? -1 : 0;
  }
  return b == 0 || !std::isfinite(a) ? a / b : std::nearbyint((a - modulo(a, b)) / b);
}

double test(double a, double b, bool holds) {
  return std::isnan(a) || std::isnan(b) ? kNotANumber : static_cast<double>(holds);
}

bool is_true(double x) { return x < 0 || x > 0; }

const Unary kUnaries[] = {
    {"exp", Shape::kGrowth, [](double x) { return std::exp(x); },
     [](double, double y) { return y; }, [](double y) { return std::log(std::abs(y)); },
     &Kernels::exp},
    {"expm1", Shape::kGrowth, [](double x) { return std::expm1(x); },
     [](double x, double y) { return x > -1 ? y + 1 : std::exp(x); },
     [](double y) { return std::log1p(y > -1 ? y : -y); }, &Kernels::expm1},
    {"log", Shape::kScaleFree, [](double x) { return std::log(x); },
     [](double x, double) { return 1 / x; }, [](double y) { return std::exp(y); }, &Kernels::log},
    {"log2", Shape::kScaleFree, [](double x) { return std::log2(x); },
     [](double x, double) { return 1 / (x * std::log(2.0)); },
     [](double y) { return std::exp2(y); }},
    {"log10", Shape::kScaleFree, [](double x) { return std::log10(x); },
     [](double x, double) { return 1 / (x * std::log(10.0)); },
     [](double y) { return std::pow(10.0, y); }},
    {"log1p", Shape::kBend, [](double x) { return std::log1p(x); },
     [](double x, double) { return 1 / (1 + x); }, nullptr, &Kernels::log1p},
    {"sqrt", Shape::kScaleFree, [](double x) { return std::sqrt(x); },
     [](double, double y) { return 0.5 / y; }, [](double y) { return y * y; }},
    {"abs", Shape::kSharp, [](double x) { return std::abs(x); },
     [](double x, double y) { return y == 0 ? 0 : std::copysign(1.0, x); },
     [](double y) { return std::abs(y); }},
    {".positive", Shape::kScaleFree, [](double x) { return x > 0 ? x : kNotANumber; },
     [](double, double) { return 1.0; }, [](double y) { return std::abs(y); }},
    {"sign", Shape::kSharp, [](double x) { return is_true(x) ? std::copysign(1.0, x) : x * x; },
     flat},
    {"floor", Shape::kSharp, [](double x) { return std::floor(x); }, flat},
    {"ceiling", Shape::kSharp, [](double x) { return std::ceil(x); }, flat},
    {"trunc", Shape::kSharp, [](double x) { return std::trunc(x); }, flat},
    {"round", Shape::kSharp, [](double x) { return std::nearbyint(x); }, flat},
    {"!", Shape::kScaleFree, [](double x) { return test(x, x, x == 0); }, flat},
    {"is.na", Shape::kScaleFree, [](double x) { return std::isnan(x) ? 1.0 : 0.0; }, flat},
    {"sin", Shape::kWave, [](double x) { return std::sin(x); },
     [](double x, double) { return std::cos(x); }},
    {"cos", Shape::kWave, [](double x) { return std::cos(x); },
     [](double x, double) { return -std::sin(x); }},
    {"tan", Shape::kWave, [](double x) { return std::tan(x); },
     [](double, double y) { return 1 + y * y; }},
    {"sinpi", Shape::kWave, sin_pi, [](double x, double) { return kPi * cos_pi(x); }},
    {"cospi", Shape::kWave, cos_pi, [](double x, double) { return -kPi * sin_pi(x); }},
    {"asin", Shape::kBend, [](double x) { return std::asin(x); },
     [](double x, double) { return 1 / std::sqrt((1 - x) * (1 + x)); }},
    {"acos", Shape::kBend, [](double x) { return std::acos(x); },
     [](double x, double) { return -1 / std::sqrt((1 - x) * (1 + x)); }},
    {"atan", Shape::kBend, [](double x) { return std::atan(x); },
     [](double x, double) { return 1 / (1 + x * x); }},
    {"sinh", Shape::kBend, [](double x) { return std::sinh(x); },
     [](double x, double) { return std::cosh(x); }},
    {"cosh", Shape::kBend, [](double x) { return std::cosh(x); },
     [](double x, double) { return std::sinh(x); }},
    {"tanh", Shape::kBend, [](double x) { return std::tanh(x); },
     [](double x, double y) { return std::abs(x) < 1 ? 1 - y * y : std::pow(std::cosh(x), -2); }},
    {"asinh", Shape::kBend, [](double x) { return std::asinh(x); },
     [](double x, double) { return 1 / std::hypot(1.0, x); }},
    {"acosh", Shape::kBend, [](double x) { return std::acosh(x); },
     [](double x, double) { return 1 / (std::sqrt(x - 1) * std::sqrt(x + 1)); }},
    {"atanh", Shape::kBend, [](double x) { return std::atanh(x); },
     [](double x, double) { return 1 / ((1 - x) * (1 + x)); }},
    {"gamma", Shape::kBend, [](double x) { return is_pole(x) ? kNotANumber : std::tgamma(x); },
     [](double x, double y) { return y * digamma(x); }},
    {"lgamma", Shape::kBend, log_gamma, [](double x, double) { return digamma(x); }},
    {".erfc", Shape::kBend, [](double x) { return std::erfc(x); },
     [](double x, double) { return -2 / std::sqrt(kPi) * std::exp(-x * x); }},
    {".log1pexp", Shape::kBend,
     [](double x) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); },
     [](double x, double) { return 1 / (1 + std::exp(-x)); }},
    {".log_pnorm", Shape::kBend, log_pnorm,
     [](double z, double y) { return std::exp(-z * z / 2 - kLogRootTwoPi - y); }},
};

// At a tie the smaller and the larger follow their second argument, which is mostly the constant.
const Binary kBinaries[] = {
    {".min", [](double a, double b) { return std::isnan(a) || a < b ? a : b; },
     [](double a, double b) { return a < b ? 1.0 : 0.0; },
     [](double a, double b) { return a < b ? 0.0 : 1.0; }},
    {".max", [](double a, double b) { return std::isnan(a) || a > b ? a : b; },
     [](double a, double b) { return a > b ? 1.0 : 0.0; },
     [](double a, double b) { return a > b ? 0.0 : 1.0; }},
    {".atan2", [](double a, double b) { return std::atan2(a, b); },
     [](double a, double b) { return b / (a * a + b * b); },
     [](double a, double b) { return -a / (a * a + b * b); }},
    {".mod", modulo, [](double, double) { return 1.0; },
     [](double a, double b) { return -whole_quotient(a, b); }},
    {".div", whole_quotient, flat, flat},
    {"<", [](double a, double b) { return test(a, b, a < b); }},
    {"<=", [](double a, double b) { return test(a, b, a <= b); }},
    {">", [](double a, double b) { return test(a, b, a > b); }},
    {">=", [](double a, double b) { return test(a, b, a >= b); }},
    {"==", [](double a, double b) { return test(a, b, a == b); }},
    {"!=", [](double a, double b) { return test(a, b, a != b); }},
    {"&", [](double a, double b) { return a == 0 || b == 0 ? 0 : test(a, b, true); }},
    {"|", [](double a, double b) { return is_true(a) || is_true(b) ? 1 : test(a, b, false); }},
};

template <typename Function, std::size_t kCount>
const Function* find(const Function (&table)[kCount], std::string_view name) {
  for (const Function& function : table) {
    if (name == function.name) {
      return &function;
    }
  }
  return nullptr;
}

}  // namespace

const Unary* find_unary(std::string_view name) { return find(kUnaries, name); }

const Binary* find_binary(std::string_view name) { return find(kBinaries, name); }

bool is_remainder(const Binary* function) {
  return function != nullptr && (function->value == modulo || function->value == whole_quotient);
}

// Unlike C, R ignores the sign of a zero, and takes no other power of a negative number than a
// whole one.
double power(double a, double b) {
  if (a == 1 || b == 0) {
    return 1;
  }
  if (a < 0 && (std::isinf(b) || b != std::floor(b))) {
    return kNotANumber;
  }
  return std::pow(a == 0 ? 0.0 : a, b);
}

}  // namespace levnet
