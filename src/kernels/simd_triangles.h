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

// Solves LL'x = b in place, four unknowns at a time. `reciprocals` of the diagonal are 0 in the
// padding.
LEVNET_TARGET inline void substitute(ConstPanel lower, Index order, const double* reciprocals,
                                     double* x) {
  using Four = double __attribute__((vector_size(kTileLong * sizeof(double))));
  const Index end = (order + kTileLong - 1) / kTileLong * kTileLong;
  Four part;
  Four column;
  for (Index first = 0; first < end; first += kTileLong) {
    double solved[kTileLong];
    LEVNET_UNROLL
    for (Index j = 0; j < kTileLong; ++j) {
      double value = x[first + j];
      LEVNET_UNROLL
      for (Index k = 0; k < j; ++k) {
        value -= lower.column(first + k)[first + j] * solved[k];
      }
      x[first + j] = solved[j] = value * reciprocals[first + j];
    }
    for (Index i = first + kTileLong; i < end; i += kTileLong) {
      std::memcpy(&part, x + i, sizeof(Four));
      LEVNET_UNROLL
      for (Index j = 0; j < kTileLong; ++j) {
        std::memcpy(&column, lower.column(first + j) + i, sizeof(Four));
        part -= solved[j] * column;
      }
      std::memcpy(x + i, &part, sizeof(Four));
    }
  }
  for (Index first = end - kTileLong; first >= 0; first -= kTileLong) {
    Four sums[kTileLong] = {};
    for (Index i = end - kTileLong; i > first; i -= kTileLong) {
      std::memcpy(&part, x + i, sizeof(Four));
      LEVNET_UNROLL
      for (Index j = 0; j < kTileLong; ++j) {
        std::memcpy(&column, lower.column(first + j) + i, sizeof(Four));
        sums[j] += part * column;
      }
    }
    double solved[kTileLong];
    LEVNET_UNROLL
    for (Index j = kTileLong - 1; j >= 0; --j) {
      double value = x[first + j] - ((sums[j][0] + sums[j][2]) + (sums[j][1] + sums[j][3]));
      LEVNET_UNROLL
      for (Index k = kTileLong - 1; k > j; --k) {
        value -= lower.column(first + j)[first + k] * solved[k];
      }
      solved[j] = value * reciprocals[first + j];
    }
    part = Four{solved[0], solved[1], solved[2], solved[3]};
    std::memcpy(x + first, &part, sizeof(Four));
  }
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

// Four Householder reflections, I - u u' / half_norm each. Reflection p has u = (head, z[, p]), and
// its head meets only row p of the triangle.
struct Reflections {
  double heads[kTileLong];
  double inverse_half_norms[kTileLong];
};

// Clears z[, 0:count] into the corner of the triangle, one column at a time.
LEVNET_INLINE Reflections reflect_panel(Index rows, Panel z, Panel lower, Index count) {
  constexpr double kUnderflow = 1e-290;
  Reflections reflections{};
  for (Index p = 0; p < count; ++p) {
    const double* tail = z.column(p);
    const double tail_squares = dot(rows, tail, tail);
    if (tail_squares < kUnderflow) {
      continue;
    }
    double* tops = lower.column(p);
    const double norm = std::copysign(std::sqrt(tops[p] * tops[p] + tail_squares), tops[p]);
    const double head = reflections.heads[p] = tops[p] + norm;
    const double inverse = reflections.inverse_half_norms[p] = 1 / (norm * head);
    tops[p] = -norm;
    for (Index k = p + 1; k < count; ++k) {
      const double share = (head * tops[k] + dot(rows, tail, z.column(k))) * inverse;
      tops[k] -= share * head;
      add_multiple(rows, -share, tail, z.column(k));
    }
  }
  return reflections;
}

// Applies the four reflections at once to the columns after them, as two matrix products. Each
// share allows for what the earlier reflections have taken, through the products of their tails.
LEVNET_INLINE void reflect_rest(Index rows, Panel z, Panel lower, Index columns,
                                const Reflections& reflections) {
  constexpr Index kGroup = kTileLong * kTileShort;
  double overlaps[kTileLong * kTileShort] = {};
  add_cross_tile<double>(rows, z, z, {overlaps, kTileLong});
  for (Index first = kTileLong; first < columns; first += kGroup) {
    const Index count = std::min(kGroup, columns - first);
    double shares[kTileLong * kGroup] = {};
    for (Index k = 0; k < count; k += kTileShort) {
      add_cross_tile<double>(rows, z, z.from(0, first + k), {shares + kTileLong * k, kTileLong});
    }
    for (Index k = 0; k < count; ++k) {
      double* share = shares + kTileLong * k;
      LEVNET_UNROLL
      for (Index p = 0; p < kTileLong; ++p) {
        double& top = lower.column(p)[first + k];
        double along = share[p] + reflections.heads[p] * top;
        LEVNET_UNROLL
        for (Index earlier = 0; earlier < p; ++earlier) {
          along -= overlaps[p + kTileLong * earlier] * share[earlier];
        }
        share[p] = along * reflections.inverse_half_norms[p];
        top -= share[p] * reflections.heads[p];
      }
    }
    std::fill(shares + kTileLong * count, shares + kTileLong * kGroup, 0.0);
    for (Index k = 0; k < count; k += kTileLong) {
      subtract_product(rows, z, kTileLong, {shares + kTileLong * k, 1, kTileLong},
                       z.from(0, first + k));
    }
  }
}

LEVNET_TARGET inline void absorb(Index rows, Panel z, Panel lower, Index order, Range columns) {
  for (Index j = columns.first; j < columns.last; j += kTileLong) {
    const Reflections reflections =
        reflect_panel(rows, z.from(0, j), lower.from(j, j), std::min(kTileLong, order - j));
    if (j + kTileLong < order) {
      reflect_rest(rows, z.from(0, j), lower.from(j, j), order - j, reflections);
    }
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_TRIANGLES_H_
