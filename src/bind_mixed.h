#ifndef LEVNET_BIND_MIXED_H_
#define LEVNET_BIND_MIXED_H_

#include "bind_read.h"

namespace levnet::bind {

// As read_objective(), with any `effects` that the objective holds:
//   terms        each with `n_levels`, its `component`, its `direction` and `moves_parameters`
//   gaps         as in Effects, or NULL
//   components   their values, and their `estimation`: REML, ML or held
//   memberships  each row's level of each term, and the `shares` of those effects that it gets
std::unique_ptr<Model> read_model(const Input& objective, Index n_parameters, Runner& runner);

}  // namespace levnet::bind

#endif  // LEVNET_BIND_MIXED_H_
