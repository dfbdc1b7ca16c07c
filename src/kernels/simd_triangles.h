// Triangular factors: Cholesky's, its inverse, and Householder's update.

#ifndef LEVNET_KERNELS_SIMD_TRIANGLES_H_
#define LEVNET_KERNELS_SIMD_TRIANGLES_H_

#include <algorithm>
#include <cmath>

#include "kernels/simd_products.h"

namespace levnet {
namespace {

// m[rows, j] = (m[rows, j] - sum_{first <= k < j} m[rows, k] L[j, k]) / pivot
LEVNET_INLINE void finish_column(Panel m, Range rows, ConstPanel lower, Index first, Index j,
                                 double pivot) {
  const double reciprocal = 1 / pivot;
  for (Index i = rows.first; i < rows.last; i += kLanes) {
    Lanes value = load(m.column(j) + i);
    for (Index k = first; k < j; ++k) {
      value -= lower.column(k)[j] * load(m.column(k) + i);
    }
    store(m.column(j) + i, value * reciprocal);
  }
}

// Left-looking, four columns at a time. Entries just above the diagonal are scratch.
LEVNET_TARGET inline bool cholesky(Panel lower, Index order, Range columns) {
  for (Index first = columns.first; first < columns.last; first += kTileLong) {
    const Range rows = {first / kLanes * kLanes, (order + kLanes - 1) / kLanes * kLanes};
    subtract_product(rows.size(), lower.from(rows.first, 0), first,
                     {lower.data + first, lower.stride, 1}, lower.from(rows.first, first));
    for (Index j = first; j < std::min(first + kTileLong, order); ++j) {
      double pivot = lower.column(j)[j];
      for (Index k = first; k < j; ++k) {
        pivot -= lower.column(k)[j] * lower.column(k)[j];
      }
      if (!(pivot > 0)) {
        return false;
      }
      finish_column(lower, rows, lower, first, j, std::sqrt(pivot));
    }
  }
  return true;
}

// Solves U L' = I by columns. Row i of U is zero before column i, which shortens its sums.
LEVNET_TARGET inline void invert(ConstPanel lower, Range columns, Panel upper) {
  constexpr Index kStrip = kTileShort * kPadding;
  for (Index first = columns.first; first < columns.last; first += kTileLong) {
    const Index last_row = padded(first + 1);
    for (Index i = 0; i < first; i += kStrip) {
      subtract_product(std::min(kStrip, last_row - i), upper.from(i, i), first - i,
                       {lower.column(i) + first, lower.stride, 1}, upper.from(i, first));
    }
    for (Index j = first; j < std::min(first + kTileLong, columns.last); ++j) {
      finish_column(upper, {0, last_row}, lower, first, j, lower.column(j)[j]);
    }
  }
}

// Applies I - u u' / half_norm, with u = (head, tail), to the columns (tops[k], z[, k]).
template <Index kColumns>
LEVNET_INLINE void reflect(Index rows, double head, const double* tail, double inverse_half_norm,
                           double* tops, Panel z) {
  Lanes sums[kColumns] = {};
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes along = load(tail + i);
    LEVNET_UNROLL
    for (Index k = 0; k < kColumns; ++k) {
      sums[k] += along * load(z.column(k) + i);
    }
  }
  LEVNET_UNROLL
  for (Index k = 0; k < kColumns; ++k) {
    const double share = (head * tops[k] + total(sums[k])) * inverse_half_norm;
    tops[k] -= share * head;
    sums[k] = broadcast(share);
  }
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes along = load(tail + i);
    LEVNET_UNROLL
    for (Index k = 0; k < kColumns; ++k) {
      store(z.column(k) + i, load(z.column(k) + i) - sums[k] * along);
    }
  }
}

LEVNET_TARGET inline void absorb(Index rows, Panel z, Panel lower, Index order, Range columns) {
  constexpr double kUnderflow = 1e-290;
  for (Index j = columns.first; j < columns.last; ++j) {
    const double* tail = z.column(j);
    const double tail_squares = dot(rows, tail, tail);
    if (tail_squares < kUnderflow) {
      continue;
    }
    double* tops = lower.column(j);
    const double norm = std::copysign(std::sqrt(tops[j] * tops[j] + tail_squares), tops[j]);
    const double head = tops[j] + norm;
    const double inverse_half_norm = 1 / (norm * head);
    tops[j] = -norm;
    Index k = j + 1;
    for (; k + 2 * kTileLong <= order; k += 2 * kTileLong) {
      reflect<2 * kTileLong>(rows, head, tail, inverse_half_norm, tops + k, z.from(0, k));
    }
    for (; k + kTileShort <= order; k += kTileShort) {
      reflect<kTileShort>(rows, head, tail, inverse_half_norm, tops + k, z.from(0, k));
    }
    for (; k < order; ++k) {
      reflect<1>(rows, head, tail, inverse_half_norm, tops + k, z.from(0, k));
    }
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_TRIANGLES_H_
