// Matrix products in register tiles: twelve sums and four operands fill sixteen registers.

#ifndef LEVNET_KERNELS_SIMD_PRODUCTS_H_
#define LEVNET_KERNELS_SIMD_PRODUCTS_H_

#include <algorithm>

#include "kernels/kernels.h"
#include "kernels/simd_vector.h"

namespace levnet {
namespace {

constexpr Index kTileLong = 4;
constexpr Index kTileShort = 3;
static_assert(kProductColumns == kTileLong && kSparePairs == kTileShort - 1);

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

template <typename Scalar>
LEVNET_INLINE void multiply_pairs(Index rows, PanelOf<const Scalar> factors, FactorPairs pairs,
                                  PanelOf<Scalar> products) {
  using Packed = typename Packing<Scalar>::Packed;
  constexpr auto kStep = static_cast<Index>(kLanes * sizeof(double) / sizeof(Scalar));
  constexpr Index kVectors = kPadding / kLanes;
  for (Index j = 0; j < pairs.count; ++j) {
    const Scalar* first = factors.column(pairs.data[j].first);
    const Scalar* second = factors.column(pairs.data[j].second);
    Scalar* product = products.column(j);
    for (Index i = 0; i < rows; i += kVectors * kStep) {
      LEVNET_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        const Index row = i + v * kStep;
        store(product + row, load<Packed>(first + row) * load<Packed>(second + row));
      }
    }
  }
}

// The panel of `many` exists only a tile at a time.
template <typename Scalar>
LEVNET_TARGET void add_pair_products(Index rows, PanelOf<const Scalar> factors, FactorPairs many,
                                     FactorPairs few, PanelOf<Scalar> room, Panel sum) {
  const PanelOf<Scalar> right = room.from(0, kPadding);
  multiply_pairs(rows, factors, few, right);
  for (Index i = 0; i < many.count; i += kTileLong) {
    multiply_pairs(rows, factors, {many.data + i, std::min(kTileLong, many.count - i)}, room);
    for (Index j = 0; j < few.count; j += kTileShort) {
      add_cross_tile<Scalar>(rows, room, right.from(0, j), sum.from(i, j));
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

LEVNET_TARGET inline void subtract_panel_product(Index rows, ConstPanel a, Index depth,
                                                 ConstPanel b, Panel out) {
  subtract_product(rows, a, depth, {b.data, 1, b.stride}, out);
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
