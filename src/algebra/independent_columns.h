#ifndef LEVNET_ALGEBRA_INDEPENDENT_COLUMNS_H_
#define LEVNET_ALGEBRA_INDEPENDENT_COLUMNS_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// 1 for each column of the weighted rows that keeps more than `tolerance` of its length once the
// earlier such columns are projected out, and 0 for the others.
Vector independent_columns(const MatrixView& x, const VectorView& weights, double tolerance,
                           const Context& context);

}  // namespace levnet

#endif  // LEVNET_ALGEBRA_INDEPENDENT_COLUMNS_H_
