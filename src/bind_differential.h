#ifndef LEVNET_BIND_DIFFERENTIAL_H_
#define LEVNET_BIND_DIFFERENTIAL_H_

#include "bind_read.h"

namespace levnet::bind {

// A formula with a `system`, which holds
//   courses, starts, doses   for each segment: its course from 0, its first time and its doses
//   tape, columns            as for a formula, with a row for each segment; or else
//   call                     a function, as in System
// Its own tape and `columns` are as DifferentialPredictor takes them.
std::shared_ptr<const Formula> read_differential(const Input& predictor, const MatrixView& columns,
                                                 Index n_parameters, const Context& context);

}  // namespace levnet::bind

#endif  // LEVNET_BIND_DIFFERENTIAL_H_
