// Z'Z in single precision, at twice the speed. Z'r stays in double precision.

#ifndef LEVNET_KERNELS_SIMD_SINGLE_H_
#define LEVNET_KERNELS_SIMD_SINGLE_H_

#include "kernels/simd_products.h"

namespace levnet {
namespace {

using Singles = float __attribute__((vector_size(2 * kLanes * sizeof(float))));
using HalfSingles = float __attribute__((vector_size(kLanes * sizeof(float))));
using Quad = float __attribute__((vector_size(4 * sizeof(float))));

LEVNET_TARGET inline void narrow(Index rows, ConstPanel z, Index columns, const double* residuals,
                                 PanelOf<float> narrowed, double* descent) {
  constexpr Index kVectors = kPadding / kLanes;
  // Far smaller entries count for nothing, and their products would be slow subnormal numbers.
  constexpr double kFlush = 0x1p10;
  for (Index j = 0; j < columns; ++j) {
    Lanes sums[kVectors] = {};
    for (Index i = 0; i < rows; i += kPadding) {
      LEVNET_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        const Index row = i + v * kLanes;
        const Lanes value = load(z.column(j) + row);
        sums[v] += value * load(residuals + row);
        store(narrowed.column(j) + row,
              __builtin_convertvector((value + kFlush) - kFlush, HalfSingles));
      }
    }
    LEVNET_UNROLL
    for (Index v = 1; v < kVectors; ++v) {
      sums[0] += sums[v];
    }
    descent[j] += total(sums[0]);
  }
}

LEVNET_TARGET inline void narrow_factors(Index rows, ConstPanel factors, Index columns,
                                         PanelOf<float> narrowed) {
  // Rounds to a multiple of 2^-31, so that no product of four is subnormal.
  constexpr double kFlush = 0x1.8p21;
  for (Index j = 0; j < columns; ++j) {
    const double* from = factors.column(j);
    float* to = narrowed.column(j);
    for (Index i = 0; i < rows; i += kPadding) {
      LEVNET_UNROLL
      for (Index lane = 0; lane < kPadding; lane += kLanes) {
        store(to + i + lane,
              __builtin_convertvector((load(from + i + lane) + kFlush) - kFlush, HalfSingles));
      }
    }
  }
}

LEVNET_INLINE Quad fold(Singles value) {
  Quad sum = {value[0], value[1], value[2], value[3]};
  LEVNET_UNROLL
  for (Index lane = 4; lane < 2 * kLanes; lane += 4) {
    sum += Quad{value[lane], value[lane + 1], value[lane + 2], value[lane + 3]};
  }
  return sum;
}

LEVNET_INLINE Quad add_neighbours(Quad a, Quad b) {
  return Quad{a[0], a[2], b[0], b[2]} + Quad{a[1], a[3], b[1], b[3]};
}

template <>
struct Packing<float> {
  using Packed = Singles;

  LEVNET_INLINE static void add_totals(const Singles (&sums)[kTileLong], double* target) {
    const Quad result = add_neighbours(add_neighbours(fold(sums[0]), fold(sums[1])),
                                       add_neighbours(fold(sums[2]), fold(sums[3])));
    store(target, load<Pair>(target) + Pair{result[0], result[1]});
    store(target + 2, load<Pair>(target + 2) + Pair{result[2], result[3]});
  }
};

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_SINGLE_H_
