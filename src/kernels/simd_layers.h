// The derivatives of a network with two layers, and the choice between one layer and two.
// In the terms of NetworkShape, s_g is the sum whose tanh is b_g.

#ifndef LEVNET_KERNELS_SIMD_LAYERS_H_
#define LEVNET_KERNELS_SIMD_LAYERS_H_

#include "kernels/simd_network.h"

namespace levnet {
namespace {

// df/du_gh = (df/ds_g) a_h, and df/dw_h = sum_g (df/ds_g) u_gh (1 - a_h^2) x.
LEVNET_TARGET inline void two_layer_jacobian(const NetworkBlock& block, ConstPanel activations,
                                             ConstPanel mix, Panel jacobian) {
  const auto [shape, theta, inputs, rows] = block;
  for (Index g = 0; g < shape.n_second; ++g) {
    const double* unit = activations.column(shape.n_hidden + g);
    for (Index k = 0; k < shape.n_outputs; ++k) {
      multiply_rows(rows, mix.column(k), unit, jacobian.column(shape.second_unit(g) + k));
    }
    const Panel own = jacobian.from(0, shape.second_weights(g));
    pass_back(rows, mix, shape.n_outputs, theta + shape.second_unit(g), 1, unit, own.data);
    for (Index h = 0; h < shape.n_hidden; ++h) {
      multiply_rows(rows, own.data, activations.column(h), own.column(1 + h));
    }
  }
  // The columns of the second layer's biases hold df/ds.
  const Index first = shape.second_weights(0);
  const Index step = shape.second_weights(1) - first;
  const ConstPanel slopes = {jacobian.column(first), step * jacobian.stride};
  alignas(Lanes) double slope[kBlockRows];
  for (Index h = 0; h < shape.n_hidden; ++h) {
    pass_back(rows, slopes, shape.n_second, theta + first + 1 + h, step, activations.column(h),
              slope);
    for (Index j = 0; j < shape.n_inputs; ++j) {
      multiply_rows(rows, slope, inputs.column(j), jacobian.column(shape.input_weights(h) + j));
    }
  }
}

// With ' the derivative along the direction, p = sum(w' x) and t = 1 - tanh^2:
//   a' = t p, and a'' / 2 = -a a' p
//   s' = u_0' + sum(u' a + u a'), and s'' / 2 = sum(u' a' + u a'' / 2)
//   f'' / 2 = sum t (v' s' + v (s'' / 2 - b s'^2))
template <Index kVectors>
LEVNET_INLINE void two_layer_bend_strip(const NetworkBlock& block, Index first,
                                        ConstPanel activations, const double* scale,
                                        const double* direction, Panel room, double* bend) {
  const NetworkShape& shape = block.shape;
  const ConstPanel units = activations.from(first, 0);
  const Panel speeds = room.from(first, 0);
  const Panel turns = room.from(first, shape.n_hidden);
  Lanes speed[kVectors];
  Lanes turn[kVectors];
  for (Index h = 0; h < shape.n_hidden; ++h) {
    combine(block.inputs.from(first, 0), shape.n_inputs, direction + shape.unit(h), turn);
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      const Lanes a = load(units.column(h) + v * kLanes);
      speed[v] = (1.0 - a * a) * turn[v];
      turn[v] *= -a * speed[v];
    }
    store_strip(speeds.column(h), speed);
    store_strip(turns.column(h), turn);
  }
  Lanes sums[kVectors] = {};
  for (Index g = 0; g < shape.n_second; ++g) {
    const double* weights = block.theta + shape.second_unit(g);
    const double* moves = direction + shape.second_unit(g);
    combine(units, shape.n_hidden, moves + 2, speed, moves[1]);
    add_combination(speeds, shape.n_hidden, weights + 2, 1, speed);
    combine(speeds, shape.n_hidden, moves + 2, turn);
    add_combination(turns, shape.n_hidden, weights + 2, 1, turn);
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      const Lanes b = load(units.column(shape.n_hidden + g) + v * kLanes);
      sums[v] +=
          (1.0 - b * b) * (moves[0] * speed[v] + weights[0] * (turn[v] - b * speed[v] * speed[v]));
    }
  }
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    const Lanes factor = load(scale + first + v * kLanes);
    store(bend + first + v * kLanes, 2.0 * sums[v] * factor * factor);
  }
}

LEVNET_TARGET inline void two_layer_bend(const NetworkBlock& block, ConstPanel activations,
                                         const double* scale, const double* direction, Panel room,
                                         double* sum) {
  const auto [shape, theta, inputs, rows] = block;
  alignas(Lanes) double bend[kBlockRows];
  Index first = 0;
  for (; first + kWideStrip * kLanes <= rows; first += kWideStrip * kLanes) {
    two_layer_bend_strip<kWideStrip>(block, first, activations, scale, direction, room, bend);
  }
  for (; first < rows; first += kPadding) {
    two_layer_bend_strip<kNarrowStrip>(block, first, activations, scale, direction, room, bend);
  }

  add_dots(rows, bend, inputs, shape.n_direct, sum);
  alignas(Lanes) double work[kBlockRows];
  for (Index g = 0; g < shape.n_second; ++g) {
    const Index unit = shape.second_unit(g);
    const double* activation = activations.column(shape.n_hidden + g);
    sum[unit] += dot(rows, bend, activation);
    pass_back(rows, {bend, 0}, 1, theta + unit, 1, activation, room.column(g));
    // The first input is the constant.
    add_dots(rows, room.column(g), inputs, 1, sum + unit + 1);
    add_dots(rows, room.column(g), activations, shape.n_hidden, sum + unit + 2);
  }
  const Index step = shape.second_unit(1) - shape.second_unit(0);
  for (Index h = 0; h < shape.n_hidden; ++h) {
    pass_back(rows, room, shape.n_second, theta + shape.second_weights(0) + 1 + h, step,
              activations.column(h), work);
    add_dots(rows, work, inputs, shape.n_inputs, sum + shape.unit(h));
  }
}

LEVNET_TARGET inline void network_jacobian(const NetworkBlock& block, ConstPanel activations,
                                           ConstPanel mix, Panel jacobian) {
  const NetworkShape& shape = block.shape;
  for (Index k = 0; k < shape.n_outputs; ++k) {
    for (Index j = 0; j < shape.n_direct; ++j) {
      multiply_rows(block.rows, mix.column(k), block.inputs.column(j),
                    jacobian.column(k * shape.n_direct + j));
    }
  }
  if (shape.n_second > 0) {
    two_layer_jacobian(block, activations, mix, jacobian);
  } else {
    one_layer_jacobian(block, activations, mix, jacobian);
  }
}

LEVNET_TARGET inline void network_bend(const NetworkBlock& block, ConstPanel activations,
                                       const double* scale, const double* direction, Panel room,
                                       double* sum) {
  if (block.shape.n_second > 0) {
    two_layer_bend(block, activations, scale, direction, room, sum);
  } else {
    one_layer_bend(block, activations, scale, direction, sum);
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_LAYERS_H_
