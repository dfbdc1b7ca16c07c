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

// The errors have the scales exp(basis theta), and each element of theta has a Gaussian prior. For
// each column of `priors`, which are its standard deviations, the result has a column with the
// posterior mode and then Laplace's log evidence, less the constant of Student's density.
Matrix fit_log_scales(const ErrorSample& errors, const MatrixView& basis, const MatrixView& priors,
                      const Context& context);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_LOG_SCALE_H_
