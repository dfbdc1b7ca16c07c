// Matrix products in register tiles: twelve sums and four operands fill sixteen registers.

#ifndef LEVNET_KERNELS_SIMD_PRODUCTS_H_
#define LEVNET_KERNELS_SIMD_PRODUCTS_H_

#include <algorithm>

#include "kernels/simd_vector.h"

namespace levnet {
namespace {

constexpr Index kTileLong = 4;
constexpr Index kTileShort = 3;

// The vector of a scalar type, and how four of them add up into four doubles.
template <typename Scalar>
struct Packing {
  using Packed = Lanes;

  LEVNET_INLINE static void add_totals(const Lanes (&sums)[kTileLong], double* target) {
    store(target, load<Pair>(target) + totals(sums[0], sums[1]));
    store(target + 2, load<Pair>(target + 2) + totals(sums[2], sums[3]));
  }
};

// sum[0:4, 0:3] += a[, 0:4]' b[, 0:3]
template <typename Scalar>
LEVNET_INLINE void add_cross_tile(Index rows, PanelOf<const Scalar> a, PanelOf<const Scalar> b,
                                  Panel sum) {
  using Packed = typename Packing<Scalar>::Packed;
  constexpr auto kStep = static_cast<Index>(kLanes * sizeof(double) / sizeof(Scalar));
  Packed sums[kTileShort][kTileLong] = {};
  for (Index row = 0; row < rows; row += kStep) {
    Packed right[kTileShort];
    LEVNET_UNROLL
    for (Index j = 0; j < kTileShort; ++j) {
      right[j] = load<Packed>(b.column(j) + row);
    }
    LEVNET_UNROLL
    for (Index i = 0; i < kTileLong; ++i) {
      const auto left = load<Packed>(a.column(i) + row);
      LEVNET_UNROLL
      for (Index j = 0; j < kTileShort; ++j) {
        sums[j][i] += left * right[j];
      }
    }
  }
  LEVNET_UNROLL
  for (Index j = 0; j < kTileShort; ++j) {
    Packing<Scalar>::add_totals(sums[j], sum.column(j));
  }
}

template <typename Scalar>
LEVNET_TARGET void add_gram(Index rows, PanelOf<const Scalar> z, Index columns, Panel sum) {
  for (Index i = 0; i < columns; i += kTileLong) {
    for (Index j = 0; j < std::min(i + kTileLong, columns); j += kTileShort) {
      add_cross_tile(rows, z.from(0, i), z.from(0, j), sum.from(i, j));
    }
  }
}

// Four columns of a matrix, or four rows read as columns.
struct Multipliers {
  const double* data;
  Index depth_step;
  Index column_step;
};

template <Index kVectors>
LEVNET_INLINE void subtract_product_tile(ConstPanel a, Index depth, Multipliers b, Panel out) {
  Lanes sums[kTileLong][kVectors] = {};
  for (Index k = 0; k < depth; ++k) {
    Lanes left[kVectors];
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      left[v] = load(a.column(k) + v * kLanes);
    }
    LEVNET_UNROLL
    for (Index j = 0; j < kTileLong; ++j) {
      const Lanes right = broadcast(b.data[k * b.depth_step + j * b.column_step]);
      LEVNET_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        sums[j][v] += left[v] * right;
      }
    }
  }
  LEVNET_UNROLL
  for (Index j = 0; j < kTileLong; ++j) {
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      double* target = out.column(j) + v * kLanes;
      store(target, load(target) - sums[j][v]);
    }
  }
}

// out[, 0:4] -= a[, 0:depth] b
LEVNET_TARGET inline void subtract_product(Index rows, ConstPanel a, Index depth, Multipliers b,
                                           Panel out) {
  Index i = 0;
  for (; i + kTileShort * kLanes <= rows; i += kTileShort * kLanes) {
    subtract_product_tile<kTileShort>(a.from(i, 0), depth, b, out.from(i, 0));
  }
  if (rows - i == 2 * kLanes) {
    subtract_product_tile<2>(a.from(i, 0), depth, b, out.from(i, 0));
  } else if (i < rows) {
    subtract_product_tile<1>(a.from(i, 0), depth, b, out.from(i, 0));
  }
}

LEVNET_TARGET inline void add_squared_norms(Index rows, ConstPanel z, Index depth, ConstPanel b,
                                            Range columns, bool upper, double* sum) {
  for (Index j = columns.first; j < columns.last; j += kTileLong) {
    alignas(Lanes) double tile[kTileLong * kBlockRows];
    std::fill_n(tile, kTileLong * rows, 0.0);
    const Index used_depth = upper ? std::min(depth, j + kTileLong) : depth;
    subtract_product(rows, z, used_depth, {b.column(j), 1, b.stride}, {tile, rows});
    for (Index i = 0; i < rows; i += kLanes) {
      Lanes squares = load(sum + i);
      LEVNET_UNROLL
      for (Index k = 0; k < kTileLong; ++k) {
        const Lanes value = load(tile + k * rows + i);
        squares += value * value;
      }
      store(sum + i, squares);
    }
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_PRODUCTS_H_
