// From R's list to a loss of the core.

#ifndef LEVNET_BIND_LOSS_H_
#define LEVNET_BIND_LOSS_H_

#include "bind_input.h"
#include "kernels/kernels.h"
#include "loss/loss.h"

namespace levnet::bind {

// A loss holds `kind`, `y` and `weights`. The kinds are
//   gaussian                         perhaps with a known `dispersion`
//   poisson, binomial, multinomial   on the canonical link, perhaps with an `offset`
//   linked                           with a `link`, a `scatter`, a `scale`, and perhaps those two
std::shared_ptr<const Loss> read_loss(const Input& loss, const Kernels& kernels);

}  // namespace levnet::bind

#endif  // LEVNET_BIND_LOSS_H_
