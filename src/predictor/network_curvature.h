#ifndef LEVNET_PREDICTOR_NETWORK_CURVATURE_H_
#define LEVNET_PREDICTOR_NETWORK_CURVATURE_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// Adds sum_i sum_k scores[i, k] Hessian(f_k at row i), over one block, to the lower triangle of
// `sum`. The scores are 0 in the padding.
void add_network_curvature(const NetworkBlock& block, ConstPanel activations, ConstPanel scores,
                           const Context& context, Matrix& sum);

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_NETWORK_CURVATURE_H_
