// A tanh network's output and derivatives, vectorised across rows.

#ifndef LEVNET_KERNELS_SIMD_NETWORK_H_
#define LEVNET_KERNELS_SIMD_NETWORK_H_

#include "kernels/kernels.h"
#include "kernels/simd_vector.h"

namespace levnet {
namespace {

// The rows go a strip at a time: a few vectors, which stay in registers.
constexpr Index kWideStrip = 4;
constexpr Index kNarrowStrip = kPadding / kLanes;

// sums = x[, 0:columns] weights
template <Index kVectors>
LEVNET_INLINE void combine(ConstPanel x, Index columns, const double* weights,
                           Lanes (&sums)[kVectors]) {
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    sums[v] = Lanes{};
  }
  for (Index j = 0; j < columns; ++j) {
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      sums[v] += weights[j] * load(x.column(j) + v * kLanes);
    }
  }
}

template <Index kVectors>
LEVNET_INLINE void store_strip(double* to, const Lanes (&values)[kVectors]) {
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    store(to + v * kLanes, values[v]);
  }
}

template <Index kVectors>
LEVNET_INLINE void forward_strip(const NetworkShape& shape, const double* theta, ConstPanel inputs,
                                 Panel activations, Panel outputs) {
  Lanes sums[kVectors];
  for (Index h = 0; h < shape.n_hidden; ++h) {
    combine(inputs, shape.n_inputs, theta + shape.input_weights(h), sums);
    apply_tanh(sums);
    store_strip(activations.column(h), sums);
  }
  for (Index k = 0; k < shape.n_outputs; ++k) {
    combine(inputs, shape.n_direct, theta + k * shape.n_direct, sums);
    for (Index h = 0; h < shape.n_hidden; ++h) {
      LEVNET_UNROLL
      for (Index v = 0; v < kVectors; ++v) {
        sums[v] += theta[shape.unit(h) + k] * load(activations.column(h) + v * kLanes);
      }
    }
    store_strip(outputs.column(k), sums);
  }
}

LEVNET_TARGET inline void network_forward(const NetworkBlock& block, Panel activations,
                                          Panel outputs) {
  const auto [shape, theta, inputs, rows] = block;
  Index i = 0;
  for (; i + kWideStrip * kLanes <= rows; i += kWideStrip * kLanes) {
    forward_strip<kWideStrip>(shape, theta, inputs.from(i, 0), activations.from(i, 0),
                              outputs.from(i, 0));
  }
  for (; i < rows; i += kPadding) {
    forward_strip<kNarrowStrip>(shape, theta, inputs.from(i, 0), activations.from(i, 0),
                                outputs.from(i, 0));
  }
}

LEVNET_INLINE void multiply_rows(Index rows, const double* a, const double* b, double* out) {
  for (Index i = 0; i < rows; i += kPadding) {
    LEVNET_UNROLL
    for (Index lane = 0; lane < kPadding; lane += kLanes) {
      store(out + i + lane, load(a + i + lane) * load(b + i + lane));
    }
  }
}

// With a = tanh(w'x): df/dv = a and df/dw = v (1 - a^2) x.
LEVNET_TARGET inline void network_jacobian(const NetworkBlock& block, ConstPanel activations,
                                           ConstPanel mix, Panel jacobian) {
  const auto [shape, theta, inputs, rows] = block;
  alignas(Lanes) double slope[kBlockRows];
  for (Index k = 0; k < shape.n_outputs; ++k) {
    for (Index j = 0; j < shape.n_direct; ++j) {
      multiply_rows(rows, mix.column(k), inputs.column(j), jacobian.column(k * shape.n_direct + j));
    }
  }
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const double* unit = activations.column(h);
    for (Index k = 0; k < shape.n_outputs; ++k) {
      multiply_rows(rows, mix.column(k), unit, jacobian.column(shape.unit(h) + k));
    }
    for (Index i = 0; i < rows; i += kPadding) {
      Lanes sums[kNarrowStrip];
      combine(mix.from(i, 0), shape.n_outputs, theta + shape.unit(h), sums);
      LEVNET_UNROLL
      for (Index v = 0; v < kNarrowStrip; ++v) {
        const Lanes a = load(unit + i + v * kLanes);
        store(slope + i + v * kLanes, sums[v] * (1.0 - a * a));
      }
    }
    for (Index j = 0; j < shape.n_inputs; ++j) {
      multiply_rows(rows, slope, inputs.column(j), jacobian.column(shape.input_weights(h) + j));
    }
  }
}

// Along (dv, dw), with u = dw'x, each unit adds 2 (1 - a^2) u (dv - v a u) to f_vv.
template <Index kVectors>
LEVNET_INLINE void bend_strip(const NetworkBlock& block, Index first, ConstPanel activations,
                              const double* scale, const double* direction, double* bend) {
  const NetworkShape& shape = block.shape;
  Lanes sums[kVectors] = {};
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const Index unit = shape.unit(h);
    Lanes u[kVectors];
    combine(block.inputs.from(first, 0), shape.n_inputs, direction + unit + 1, u);
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      const Lanes a = load(activations.column(h) + first + v * kLanes);
      const Lanes au = a * u[v];
      sums[v] += (u[v] - a * au) * (direction[unit] - block.theta[unit] * au);
    }
  }
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    const Lanes factor = load(scale + first + v * kLanes);
    store(bend + first + v * kLanes, 2.0 * sums[v] * factor * factor);
  }
}

LEVNET_TARGET inline void network_bend(const NetworkBlock& block, ConstPanel activations,
                                       const double* scale, const double* direction, double* sum) {
  const auto [shape, theta, inputs, rows] = block;
  alignas(Lanes) double bend[kBlockRows];
  alignas(Lanes) double work[kBlockRows];
  Index first = 0;
  for (; first + kWideStrip * kLanes <= rows; first += kWideStrip * kLanes) {
    bend_strip<kWideStrip>(block, first, activations, scale, direction, bend);
  }
  for (; first < rows; first += kPadding) {
    bend_strip<kNarrowStrip>(block, first, activations, scale, direction, bend);
  }

  add_dots(rows, bend, inputs, shape.n_direct, sum);
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const Index unit = shape.unit(h);
    const double weight = theta[unit];
    Lanes sums[kNarrowStrip] = {};
    for (Index i = 0; i < rows; i += kPadding) {
      LEVNET_UNROLL
      for (Index v = 0; v < kNarrowStrip; ++v) {
        const Lanes a = load(activations.column(h) + i + v * kLanes);
        const Lanes b = load(bend + i + v * kLanes);
        sums[v] += a * b;
        store(work + i + v * kLanes, weight * (b - a * (a * b)));
      }
    }
    LEVNET_UNROLL
    for (Index v = 1; v < kNarrowStrip; ++v) {
      sums[0] += sums[v];
    }
    sum[unit] += total(sums[0]);
    add_dots(rows, work, inputs, shape.n_inputs, sum + unit + 1);
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_NETWORK_H_
