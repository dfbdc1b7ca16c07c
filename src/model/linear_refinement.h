#ifndef LEVNET_MODEL_LINEAR_REFINEMENT_H_
#define LEVNET_MODEL_LINEAR_REFINEMENT_H_

#include "algebra/matrix.h"

namespace levnet {

// Recovers the digits that standardising costs a linear least-squares solution, from residuals of
// the original data in twice the working precision. root root' is the inverse of X'WX.
Vector refine_linear(const MatrixView& x, const VectorView& response, const VectorView& weights,
                     const MatrixView& root, Vector coefficients);

}  // namespace levnet

#endif  // LEVNET_MODEL_LINEAR_REFINEMENT_H_
