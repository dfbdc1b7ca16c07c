#ifndef LEVNET_PREDICTOR_LAYERS_H_
#define LEVNET_PREDICTOR_LAYERS_H_

#include <vector>

#include "kernels/kernels.h"

namespace levnet {

// Units that each take a weighted sum of the same sources: the first inputs, then the activations
// of the layer below. The outputs are such a layer too.
struct Layer {
  // A hidden layer's place among the activations. The outputs come after them all.
  Range units;
  Index n_inputs;
  Range below;
  // Where the first unit's weights start, and the steps to the next unit and to the next link.
  Index first_input_weight;
  Index input_weights_step;
  Index first_link;
  Index unit_step;
  Index link_step;

  Index n_sources() const { return n_inputs + below.size(); }
  // The weight that unit a gives to unit b of the layer below.
  Index link(Index a, Index b) const { return first_link + a * unit_step + b * link_step; }
  Index parameter(Index a, Index source) const {
    return source < n_inputs ? first_input_weight + a * input_weights_step + source
                             : link(a, source - n_inputs);
  }
};

// From the outputs down.
inline std::vector<Layer> layers_of(const NetworkShape& shape) {
  const Range first = {0, shape.n_hidden};
  const Range second = {shape.n_hidden, shape.n_units()};
  const Range outputs = {shape.n_units(), shape.n_units() + shape.n_outputs};
  const Index step = shape.unit(1) - shape.unit(0);
  std::vector<Layer> layers;
  if (shape.n_second > 0) {
    const Index wide = shape.second_unit(1) - shape.second_unit(0);
    const Index bias = shape.second_weights(0);
    layers = {{outputs, shape.n_direct, second, 0, shape.n_direct, shape.second_unit(0), 1, wide},
              {second, 1, first, bias, wide, bias + 1, wide, 1}};
  } else {
    layers = {{outputs, shape.n_direct, first, 0, shape.n_direct, shape.unit(0), 1, step}};
  }
  if (shape.n_hidden > 0) {
    layers.push_back({first, shape.n_inputs, {0, 0}, shape.input_weights(0), step, 0, 0, 0});
  }
  return layers;
}

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_LAYERS_H_
