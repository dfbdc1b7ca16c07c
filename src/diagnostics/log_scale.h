#ifndef LEVNET_DIAGNOSTICS_LOG_SCALE_H_
#define LEVNET_DIAGNOSTICS_LOG_SCALE_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// Errors that are Student's t on `df` degrees of freedom, each counted that many times.
struct ErrorSample {
  Vector squares;
  Vector counts;
  double df;
};

// The posterior mode of theta, where the errors have the scales exp(basis theta) and each element
// of theta has a Gaussian prior of that precision. The cost is convex, so Newton's steps find it.
Vector fit_log_scale(const ErrorSample& errors, const MatrixView& basis, const Vector& precisions,
                     const Context& context);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_LOG_SCALE_H_
