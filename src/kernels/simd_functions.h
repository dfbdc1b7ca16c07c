// Functions of each entry of a column, with no branch. A choice rests on one comparison at a time,
// since GCC takes a combination of comparisons apart lane by lane.

#ifndef LEVNET_KERNELS_SIMD_FUNCTIONS_H_
#define LEVNET_KERNELS_SIMD_FUNCTIONS_H_

#include <array>
#include <limits>

#include "kernels/simd_vector.h"

namespace levnet {
namespace {

using Limits = std::numeric_limits<double>;

// log(2) in two parts. The first is short, so that its product with an exponent is exact.
constexpr double kLog2High = 0x1.62e42feep-1;
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

LEVNET_INLINE Bits bits_of(Lanes x) { return reinterpret_cast<Bits>(x); }
LEVNET_INLINE Lanes from_bits(Bits bits) { return reinterpret_cast<Lanes>(bits); }
LEVNET_INLINE Lanes not_a_number() { return broadcast(Limits::quiet_NaN()); }
LEVNET_INLINE Lanes nearest_integer(Lanes x) { return (x + kRounder) - kRounder; }

// It keeps a NaN.
LEVNET_INLINE Lanes clamp(Lanes x, double lowest, double highest) {
  x = x < lowest ? broadcast(lowest) : x;
  return x > highest ? broadcast(highest) : x;
}

LEVNET_INLINE Lanes power_of_two(Lanes k) {
  return from_bits(bits_of(k + (kRounder + kExponentBias)) << kMantissaBits);
}

template <std::size_t kCount, typename Term>
constexpr std::array<double, kCount> series(Term term) {
  std::array<double, kCount> terms{};
  for (std::size_t j = 0; j < kCount; ++j) {
    terms[j] = term(static_cast<int>(j));
  }
  return terms;
}

// sum_j terms[j] x^j. The even and the odd terms make two chains, which run side by side.
template <std::size_t kCount>
LEVNET_INLINE Lanes polynomial(const std::array<double, kCount>& terms, Lanes x) {
  static_assert(kCount % 2 == 0);
  const Lanes square = x * x;
  Lanes even = broadcast(terms[kCount - 2]);
  Lanes odd = broadcast(terms[kCount - 1]);
#pragma GCC unroll 16
  for (std::size_t j = kCount - 2; j > 0; j -= 2) {
    even = even * square + terms[j - 2];
    odd = odd * square + terms[j - 1];
  }
  return even + x * odd;
}

// exp(x - k log(2)) - 1, where k is the nearest integer to x / log(2).
LEVNET_INLINE Lanes reduced_expm1(Lanes x, Lanes& k) {
  static constexpr auto kTerms = series<12>([](int j) {
    double factorial = 1;
    for (int factor = 2; factor <= j + 2; ++factor) {
      factorial *= factor;
    }
    return 1 / factorial;
  });
  k = nearest_integer(x * (1 / (kLog2High + kLog2Low)));
  const Lanes r = (x - k * kLog2High) - k * kLog2Low;
  return r + r * r * polynomial(kTerms, r);
}

// 2^k comes in two factors, so that the result overflows and underflows as it should.
LEVNET_INLINE Lanes exp_of(Lanes x) {
  Lanes k;
  const Lanes reduced = 1.0 + reduced_expm1(clamp(x, -746, 710), k);
  const Lanes half = nearest_integer(k * 0.5);
  return reduced * power_of_two(half) * power_of_two(k - half);
}

LEVNET_INLINE Lanes expm1_of(Lanes x) {
  Lanes k;
  const Lanes reduced = reduced_expm1(clamp(x, -40, 710), k);
  const Lanes half = power_of_two(k - 1.0);
  return k == 0.0 ? reduced : 2.0 * (half * reduced + (half - 0.5));
}

// A positive number as 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
struct Split {
  Lanes k;
  Lanes f;
};

LEVNET_INLINE Split split(Lanes x) {
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  const Lanes shift = x < Limits::min() ? broadcast(54) : Lanes{};
  const Bits normal = bits_of(x < Limits::min() ? x * 0x1p54 : x);
  const Bits exponent = (normal + (kOne - kRootHalf)) >> kMantissaBits;
  return {from_bits(exponent + bits_of(broadcast(kRounder))) - (kRounder + kExponentBias) - shift,
          from_bits(normal + kOne - (exponent << kMantissaBits)) - 1.0};
}

// With s = f / (2 + f), log(1 + f) = 2 atanh(s) = s (2 + this) = f - s (f - this).
LEVNET_INLINE Lanes log_remainder(Lanes s) {
  static constexpr auto kTerms = series<10>([](int j) { return 2.0 / (2 * j + 3); });
  return s * s * polynomial(kTerms, s * s);
}

// log(x), given its parts and a `correction` far below 1.
LEVNET_INLINE Lanes join_log(Lanes x, const Split& parts, Lanes s, Lanes correction) {
  const Lanes small = s * (parts.f - log_remainder(s)) - (parts.k * kLog2Low + correction);
  const Lanes value = parts.k * kLog2High + (parts.f - small);
  const Lanes outside = x == 0.0 ? broadcast(-Limits::infinity()) : not_a_number();
  const Lanes inside = x > Limits::max() ? x : value;
  return x > 0.0 ? inside : outside;
}

LEVNET_INLINE Lanes log_of(Lanes x) {
  const Split parts = split(x);
  return join_log(x, parts, parts.f / (2.0 + parts.f), Lanes{});
}

// The correction restores what the rounding of 1 + x has lost.
LEVNET_INLINE Lanes log1p_of(Lanes x) {
  const Lanes sum = 1.0 + x;
  const Split parts = split(sum);
  return join_log(sum, parts, parts.f / (2.0 + parts.f), (x - (sum - 1.0)) / sum);
}

// Halving the bits halves the exponent, which is right to 4%. Newton's steps do the rest.
LEVNET_INLINE Lanes reciprocal_root_of(Lanes x) {
  constexpr std::uint64_t kGuess = 0x5fe6eb50c7b537a9;
  const Lanes normal = x < Limits::min() ? x * 0x1p54 : x;
  Lanes root = from_bits(kGuess - (bits_of(normal) >> 1));
  LEVNET_UNROLL
  for (int step = 0; step < 4; ++step) {
    root += (0.5 * root) * (1.0 - normal * root * root);
  }
  root = x < Limits::min() ? root * 0x1p27 : root;
  root = x > Limits::max() ? Lanes{} : root;
  const Lanes outside = x == 0.0 ? broadcast(Limits::infinity()) : not_a_number();
  return x > 0.0 ? root : outside;
}

// The terms are those of the polynomial that interpolates (x + 4) times the ratio, as a function of
// (x - 4) / (x + 4), at Chebyshev's nodes.
LEVNET_INLINE Lanes mills_ratio_of(Lanes x) {
  static constexpr std::array kTerms = {
      1.8932190633084853,      -1.523770910819983,      0.9704095548675884,
      -0.46754096299838227,    0.15139176231244417,     -0.018900450860177838,
      -0.008722295274272426,   0.004087855659304865,    0.00033424461634679655,
      -0.0005792691295615175,  -4.78326488484487e-06,   8.809486565615379e-05,
      1.796399305199001e-06,   -1.4840482207251022e-05, -1.5787716000960715e-06,
      2.562686953998108e-06,   6.829711462727005e-07,   -3.9157226211802494e-07,
      -2.1774987446650273e-07, 3.596756959715938e-08,   5.3716177374040514e-08,
      4.034685395942614e-09,   -9.353258847618453e-09,  -2.3028806675727577e-09,
      8.53397642991103e-10,    3.2028412405861333e-10};
  const Lanes reciprocal = 1.0 / (x + 4.0);
  const Lanes t = x > Limits::max() ? Lanes{} : (x - 4.0) * reciprocal;
  return x >= 0.0 ? reciprocal * polynomial(kTerms, t) : not_a_number();
}

// The nearest multiple of pi / 4, plus the arctangent of what is left.
LEVNET_INLINE Lanes arccotangent_of(Lanes x) {
  static constexpr auto kTerms =
      series<20>([](int j) { return (j % 2 == 0 ? -1.0 : 1.0) / (2 * j + 3); });
  constexpr double kEighthTurn = 0.78539816339744830962;
  constexpr double kLow = 0.41421356237309503;  // tan(pi / 8)
  const Lanes one = broadcast(1);
  const Lanes above = x < kLow ? -x : (x > 1 / kLow ? one : 1.0 - x);
  const Lanes below = x < kLow ? one : (x > 1 / kLow ? x : 1.0 + x);
  const Lanes eighths = x < kLow ? 2.0 * one : (x > 1 / kLow ? Lanes{} : one);
  const Lanes z = above / below;
  const Lanes angle = eighths * kEighthTurn + (z + z * z * z * polynomial(kTerms, z * z));
  return x >= 0.0 ? angle : not_a_number();
}

template <Lanes (*kFunction)(Lanes)>
LEVNET_TARGET void of_each(Index rows, const double* x, double* out) {
  for (Index i = 0; i < rows; i += kLanes) {
    store(out + i, kFunction(load(x + i)));
  }
}

// Where y / m is near 1, s is gap / (y + m), and the first order cancels on paper:
// y s (2 + remainder) - gap = s (gap + y remainder).
LEVNET_TARGET inline void divergence(Index rows, const double* ys, const double* means,
                                     const double* gaps, double* out) {
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes y = load(ys + i);
    const Lanes mean = load(means + i);
    const Lanes gap = load(gaps + i);
    const Lanes quotient = y / mean;
    const Lanes ratio = quotient == 0.0 ? broadcast(Limits::min()) : quotient;
    const Split parts = split(ratio);
    const Lanes s = (parts.k == 0.0 ? gap : parts.f) / (parts.k == 0.0 ? y + mean : 2.0 + parts.f);
    const Lanes value = parts.k == 0.0 ? s * (gap + y * log_remainder(s))
                                       : y * join_log(ratio, parts, s, Lanes{}) - gap;
    const Lanes at_zero = mean >= 0.0 ? mean : not_a_number();
    const Lanes elsewhere = mean > 0.0 ? value : not_a_number();
    store(out + i, y == 0.0 ? at_zero : elsewhere);
  }
}

LEVNET_TARGET inline void at_least(Index rows, const double* x, double least, double* out) {
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes value = load(x + i);
    store(out + i, value < least ? broadcast(least) : value);
  }
}

LEVNET_TARGET inline void swap_where_negative(Index rows, const double* test, double* a,
                                              double* b) {
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes sign = load(test + i);
    const Lanes left = load(a + i);
    const Lanes right = load(b + i);
    store(a + i, sign < 0.0 ? right : left);
    store(b + i, sign < 0.0 ? left : right);
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_FUNCTIONS_H_
