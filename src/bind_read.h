// From R's lists to the objects of the core.

#ifndef LEVNET_BIND_READ_H_
#define LEVNET_BIND_READ_H_

#include "bind_rcpp.h"
#include "objective/objective.h"
#include "predictor/formula.h"
#include "predictor/recursion.h"
#include "tape/tape.h"

namespace levnet::bind {

// `shape` holds `n_inputs`, `n_direct`, `size` and `n_outputs`.
NetworkShape read_shape(const Input& shape, Index n_columns, Index n_parameters);

// A predictor of the kind "recursion" has a shape, `x` and the response's `lags`.
Recursion read_recursion(const Input& predictor, Index n_parameters, const Context& context);

// A predictor of the kind "function" has its variables in `columns`, and a `tape` of `operations`,
// `operands` and `values`. Without a tape it has the functions `values` and `jacobian`, which keep
// `runner` on R's thread, and perhaps their `inaccuracy`.
std::shared_ptr<const Formula> read_formula(const Input& predictor, Index n_rows,
                                            Index n_parameters, Runner& runner);

Tape read_tape(const Input& tape, Index n_parameters, Index n_columns);

// Null for no box.
std::shared_ptr<const Box> read_box(const Input& box, Index n_parameters);

// An objective holds
//   predictor   kind "network", with `x` and a shape; a recursion; or a formula
//   loss        see read_loss()
//   smoothness  perhaps: `weight`, and the columns of `x` as `inputs`
//   box         perhaps: `lower` and `upper`
Objective read_objective(const Input& objective, Index n_parameters, Runner& runner);

Penalty read_penalty(const Input& penalty, Index n_parameters);
SearchOptions read_search_options(const Input& options);

}  // namespace levnet::bind

#endif  // LEVNET_BIND_READ_H_
