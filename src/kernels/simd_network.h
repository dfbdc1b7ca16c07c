// A tanh network's output, and its derivatives if it has one layer, vectorised across rows.

#ifndef LEVNET_KERNELS_SIMD_NETWORK_H_
#define LEVNET_KERNELS_SIMD_NETWORK_H_

#include "kernels/kernels.h"
#include "kernels/simd_vector.h"

namespace levnet {
namespace {

// The rows go a strip at a time: a few vectors, which stay in registers.
constexpr Index kWideStrip = 4;
constexpr Index kNarrowStrip = kPadding / kLanes;

// sums += x[, 0:columns] weights, which lie `step` apart.
template <Index kVectors>
LEVNET_INLINE void add_combination(ConstPanel x, Index columns, const double* weights, Index step,
                                   Lanes (&sums)[kVectors]) {
  for (Index j = 0; j < columns; ++j) {
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      sums[v] += weights[j * step] * load(x.column(j) + v * kLanes);
    }
  }
}

// sums = bias + x[, 0:columns] weights
template <Index kVectors>
LEVNET_INLINE void combine(ConstPanel x, Index columns, const double* weights,
                           Lanes (&sums)[kVectors], double bias = 0) {
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    sums[v] = broadcast(bias);
  }
  add_combination(x, columns, weights, 1, sums);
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
  for (Index g = 0; g < shape.n_second; ++g) {
    const double* weights = theta + shape.second_weights(g);
    combine(activations, shape.n_hidden, weights + 1, sums, weights[0]);
    apply_tanh(sums);
    store_strip(activations.column(shape.n_hidden + g), sums);
  }
  const bool deep = shape.n_second > 0;
  const ConstPanel last = activations.from(0, deep ? shape.n_hidden : 0);
  const Index first = deep ? shape.second_unit(0) : shape.unit(0);
  const Index step = (deep ? shape.second_unit(1) : shape.unit(1)) - first;
  for (Index k = 0; k < shape.n_outputs; ++k) {
    combine(inputs, shape.n_direct, theta + k * shape.n_direct, sums);
    add_combination(last, deep ? shape.n_second : shape.n_hidden, theta + first + k, step, sums);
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

template <Index kVectors>
LEVNET_INLINE void pass_back_strip(ConstPanel x, Index columns, const double* weights, Index step,
                                   const double* activation, double* out) {
  Lanes sums[kVectors] = {};
  add_combination(x, columns, weights, step, sums);
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    const Lanes a = load(activation + v * kLanes);
    store(out + v * kLanes, sums[v] * (1.0 - a * a));
  }
}

// out = (x[, 0:columns] weights) (1 - a^2): what a unit with activation a passes back.
LEVNET_TARGET inline void pass_back(Index rows, ConstPanel x, Index columns, const double* weights,
                                    Index step, const double* activation, double* out) {
  constexpr Index kVectors = 2 * kWideStrip;
  Index i = 0;
  for (; i + kVectors * kLanes <= rows; i += kVectors * kLanes) {
    pass_back_strip<kVectors>(x.from(i, 0), columns, weights, step, activation + i, out + i);
  }
  for (; i < rows; i += kPadding) {
    pass_back_strip<kNarrowStrip>(x.from(i, 0), columns, weights, step, activation + i, out + i);
  }
}

// With a = tanh(w'x): df/dv = a and df/dw = v (1 - a^2) x.
LEVNET_TARGET inline void one_layer_jacobian(const NetworkBlock& block, ConstPanel activations,
                                             ConstPanel mix, Panel jacobian) {
  const auto [shape, theta, inputs, rows] = block;
  alignas(Lanes) double slope[kBlockRows];
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const double* unit = activations.column(h);
    for (Index k = 0; k < shape.n_outputs; ++k) {
      multiply_rows(rows, mix.column(k), unit, jacobian.column(shape.unit(h) + k));
    }
    pass_back(rows, mix, shape.n_outputs, theta + shape.unit(h), 1, unit, slope);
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

LEVNET_TARGET inline void one_layer_bend(const NetworkBlock& block, ConstPanel activations,
                                         const double* scale, const double* direction,
                                         double* sum) {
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
