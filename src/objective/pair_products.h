#ifndef LEVNET_OBJECTIVE_PAIR_PRODUCTS_H_
#define LEVNET_OBJECTIVE_PAIR_PRODUCTS_H_

#include <memory>

#include "predictor/network_predictor.h"

namespace levnet {

// A network's Z'Z without Z. With W a row's information on the outputs, and d_a their derivative by
// the sum of unit a, the entry for a's weight on source x_j and b's weight on x_k is
//   sum_i (d_a' W d_b) (x_j x_k).
// So two layers make a block, which is the product of a panel of pairs of units and a panel of
// pairs of sources. Within one layer both pairs are unordered, which halves the work. A row costs
// at most q^2 / 2 operations, however many outputs there are.
//
// Null for a network of one output that is too small to gain by it.
std::unique_ptr<NormalEquations> by_pair_products(const NetworkPredictor& predictor,
                                                  const Loss& loss, const Context& context);

}  // namespace levnet

#endif  // LEVNET_OBJECTIVE_PAIR_PRODUCTS_H_
