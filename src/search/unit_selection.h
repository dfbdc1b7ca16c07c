#ifndef LEVNET_SEARCH_UNIT_SELECTION_H_
#define LEVNET_SEARCH_UNIT_SELECTION_H_

#include "loss/gaussian_loss.h"
#include "predictor/network.h"

namespace levnet {

// A start with `size` of the units that `offered` holds, as the parameters of the network `wide`.
// They are taken one by one, each the best addition to those before it by ridge regression, which
// also gives their output weights.
Vector select_units(const Network& wide, const GaussianLoss& loss, const Vector& offered,
                    Index size, const Context& context);

}  // namespace levnet

#endif  // LEVNET_SEARCH_UNIT_SELECTION_H_
