// The simd_*.h headers are compiled once per instruction set, by a file that first defines
// LEVNET_LANES and LEVNET_TARGET. The unnamed namespace keeps the versions apart.

#ifndef LEVNET_KERNELS_SIMD_VECTOR_H_
#define LEVNET_KERNELS_SIMD_VECTOR_H_

#include <cstdint>
#include <cstring>

#include "kernels/panel.h"

#define LEVNET_INLINE LEVNET_TARGET inline __attribute__((always_inline))
#define LEVNET_UNROLL _Pragma("GCC unroll 8")

namespace levnet {
namespace {

constexpr Index kLanes = LEVNET_LANES;

constexpr double kRounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
constexpr int kMantissaBits = 52;
constexpr double kExponentBias = 1023;

using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
using Bits = std::uint64_t __attribute__((vector_size(kLanes * sizeof(double))));
using Pair = double __attribute__((vector_size(2 * sizeof(double))));

template <typename Packed = Lanes>
LEVNET_INLINE Packed load(const void* from) {
  Packed value;
  std::memcpy(&value, from, sizeof(value));
  return value;
}

template <typename Packed>
LEVNET_INLINE void store(void* to, Packed value) {
  std::memcpy(to, &value, sizeof(value));
}

LEVNET_INLINE Lanes broadcast(double value) { return value - Lanes{}; }

LEVNET_INLINE Pair fold(Lanes value) {
  Pair sum = {value[0], value[1]};
  LEVNET_UNROLL
  for (Index lane = 2; lane < kLanes; lane += 2) {
    sum += Pair{value[lane], value[lane + 1]};
  }
  return sum;
}

LEVNET_INLINE double total(Lanes value) {
  const Pair sum = fold(value);
  return sum[0] + sum[1];
}

// {total(a), total(b)}, for fewer shuffles.
LEVNET_INLINE Pair totals(Lanes a, Lanes b) {
  const Pair left = fold(a);
  const Pair right = fold(b);
  return Pair{left[0], right[0]} + Pair{left[1], right[1]};
}

// With 2x = k log(2) + r and the Pade form exp(r) = (even + odd) / (even - odd) of order 6,
// tanh(x) = ((2^k - 1) even + (2^k + 1) odd) / ((2^k + 1) even + (2^k - 1) odd):
// one division, and no cancellation near 0.
template <Index kVectors>
LEVNET_INLINE void apply_tanh(Lanes (&x)[kVectors]) {
  constexpr double kSaturated = 20;  // beyond it, tanh is 1 in double precision
  constexpr double kLog2 = 0.6931471805599453;

  Lanes power[kVectors];
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    x[v] = x[v] > kSaturated ? broadcast(kSaturated) : x[v];
    x[v] = x[v] < -kSaturated ? broadcast(-kSaturated) : x[v];
    power[v] = x[v] * (2 / kLog2) + (kRounder + kExponentBias);
  }
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    x[v] -= (power[v] - (kRounder + kExponentBias)) * (kLog2 / 2);
    power[v] = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(power[v]) << kMantissaBits);
  }
  // x is now r / 2, and the coefficients allow for that.
  Lanes even[kVectors];
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    const Lanes square = x[v] * x[v];
    even[v] = ((square + 210.0) * square + 4725.0) * square + 10395.0;
    x[v] *= (square * 21.0 + 1260.0) * square + 10395.0;
  }
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    const Lanes below = power[v] - 1.0;
    const Lanes above = power[v] + 1.0;
    x[v] = (below * even[v] + above * x[v]) / (above * even[v] + below * x[v]);
  }
}

template <Index kColumns>
LEVNET_INLINE void add_some_dots(Index rows, const double* a, ConstPanel b, double* sum) {
  constexpr Index kVectors = kPadding / kLanes;
  Lanes sums[kColumns][kVectors] = {};
  for (Index i = 0; i < rows; i += kPadding) {
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      const Lanes left = load(a + i + v * kLanes);
      LEVNET_UNROLL
      for (Index j = 0; j < kColumns; ++j) {
        sums[j][v] += left * load(b.column(j) + i + v * kLanes);
      }
    }
  }
  LEVNET_UNROLL
  for (Index j = 0; j < kColumns; ++j) {
    LEVNET_UNROLL
    for (Index v = 1; v < kVectors; ++v) {
      sums[j][0] += sums[j][v];
    }
    sum[j] += total(sums[j][0]);
  }
}

// sum += b[, 0:columns]' a
LEVNET_TARGET inline void add_dots(Index rows, const double* a, ConstPanel b, Index columns,
                                   double* sum) {
  Index j = 0;
  for (; j + 4 <= columns; j += 4) {
    add_some_dots<4>(rows, a, b.from(0, j), sum + j);
  }
  if (columns - j == 3) {
    add_some_dots<3>(rows, a, b.from(0, j), sum + j);
  } else if (columns - j == 2) {
    add_some_dots<2>(rows, a, b.from(0, j), sum + j);
  } else if (columns - j == 1) {
    add_some_dots<1>(rows, a, b.from(0, j), sum + j);
  }
}

LEVNET_TARGET inline double dot(Index rows, const double* a, const double* b) {
  double sum = 0;
  add_some_dots<1>(rows, a, {b, 0}, &sum);
  return sum;
}

LEVNET_INLINE void add_multiple(Index rows, double factor, const double* from, double* to) {
  for (Index i = 0; i < rows; i += kPadding) {
    LEVNET_UNROLL
    for (Index lane = 0; lane < kPadding; lane += kLanes) {
      store(to + i + lane, load(to + i + lane) + factor * load(from + i + lane));
    }
  }
}

LEVNET_TARGET inline void rotate(Index rows, double cosine, double sine, double* a, double* b) {
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes left = load(a + i);
    const Lanes right = load(b + i);
    store(a + i, cosine * left - sine * right);
    store(b + i, sine * left + cosine * right);
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_VECTOR_H_
