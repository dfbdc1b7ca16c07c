// A tanh network's output and derivatives, vectorised across rows.

#ifndef LEVNET_KERNELS_SIMD_NETWORK_H_
#define LEVNET_KERNELS_SIMD_NETWORK_H_

#include "kernels/kernels.h"
#include "kernels/simd_vector.h"

namespace levnet {
namespace {

template <Index kVectors>
LEVNET_INLINE void combine_rows(ConstPanel x, Index columns, const double* weights, double* out) {
  Lanes sums[kVectors] = {};
  for (Index j = 0; j < columns; ++j) {
    LEVNET_UNROLL
    for (Index v = 0; v < kVectors; ++v) {
      sums[v] += weights[j] * load(x.column(j) + v * kLanes);
    }
  }
  LEVNET_UNROLL
  for (Index v = 0; v < kVectors; ++v) {
    store(out + v * kLanes, sums[v]);
  }
}

// out = x[, 0:columns] weights
LEVNET_INLINE void combine(Index rows, ConstPanel x, Index columns, const double* weights,
                           double* out) {
  constexpr Index kVectors = 8;
  Index i = 0;
  for (; i + kVectors * kLanes <= rows; i += kVectors * kLanes) {
    combine_rows<kVectors>(x.from(i, 0), columns, weights, out + i);
  }
  for (; i < rows; i += kPadding) {
    combine_rows<kPadding / kLanes>(x.from(i, 0), columns, weights, out + i);
  }
}

LEVNET_TARGET inline void network_forward(const NetworkBlock& block, Panel activations,
                                          Panel outputs) {
  const auto [shape, theta, inputs, rows] = block;
  for (Index k = 0; k < shape.n_outputs; ++k) {
    combine(rows, inputs, shape.n_direct, theta + k * shape.n_direct, outputs.column(k));
  }
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const double* output_weights = theta + shape.unit(h);
    const double first_weight = output_weights[0];
    double* unit = activations.column(h);
    combine(rows, inputs, shape.n_inputs, theta + shape.input_weights(h), unit);
    for (Index i = 0; i < rows; i += kLanes) {
      const Lanes activation = tanh_lanes(load(unit + i));
      store(unit + i, activation);
      store(outputs.data + i, load(outputs.data + i) + first_weight * activation);
    }
    for (Index k = 1; k < shape.n_outputs; ++k) {
      add_multiple(rows, output_weights[k], unit, outputs.column(k));
    }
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
    combine(rows, mix, shape.n_outputs, theta + shape.unit(h), slope);
    for (Index i = 0; i < rows; i += kLanes) {
      store(slope + i, load(slope + i) * (1.0 - load(unit + i) * load(unit + i)));
    }
    for (Index j = 0; j < shape.n_inputs; ++j) {
      multiply_rows(rows, slope, inputs.column(j), jacobian.column(shape.input_weights(h) + j));
    }
  }
}

// Along (dv, dw), with u = dw'x, each unit adds 2 (1 - a^2) u (dv - v a u) to f_vv.
LEVNET_TARGET inline void network_bend(const NetworkBlock& block, ConstPanel activations,
                                       const double* scale, const double* direction, double* sum) {
  const auto [shape, theta, inputs, rows] = block;
  alignas(Lanes) double bend[kBlockRows] = {};
  alignas(Lanes) double work[kBlockRows];
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const double weight = theta[shape.unit(h)];
    const double weight_change = direction[shape.unit(h)];
    combine(rows, inputs, shape.n_inputs, direction + shape.unit(h) + 1, work);
    for (Index i = 0; i < rows; i += kLanes) {
      const Lanes a = load(activations.column(h) + i);
      const Lanes u = load(work + i);
      store(bend + i, load(bend + i) + (1.0 - a * a) * u * (weight_change - weight * a * u));
    }
  }
  for (Index i = 0; i < rows; i += kLanes) {
    store(bend + i, 2.0 * load(bend + i) * load(scale + i) * load(scale + i));
  }

  for (Index j = 0; j < shape.n_direct; ++j) {
    sum[j] += dot(rows, bend, inputs.column(j));
  }
  for (Index h = 0; h < shape.n_hidden; ++h) {
    const Index unit = shape.unit(h);
    sum[unit] += dot(rows, bend, activations.column(h));
    for (Index i = 0; i < rows; i += kLanes) {
      const Lanes a = load(activations.column(h) + i);
      store(work + i, load(bend + i) * (1.0 - a * a));
    }
    for (Index j = 0; j < shape.n_inputs; ++j) {
      sum[unit + 1 + j] += theta[unit] * dot(rows, work, inputs.column(j));
    }
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_NETWORK_H_
