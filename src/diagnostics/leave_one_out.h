#ifndef LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_
#define LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_

#include "algebra/matrix.h"

namespace levnet {

// Monari and Dreyfus's virtual leave-one-out, which is exact for a linear model.
struct LeaveOneOut {
  // The rows whose withdrawn residual is NaN.
  Index n_undefined = 0;
  // The sum of squares of the others, and Ep, their quadratic mean.
  double press = 0;
  double rmse = kNotANumber;
  // sum(sqrt(h_i)) / sqrt(N edf): 1 when all rows have the same influence, and less otherwise.
  double mu = kNotANumber;
};

LeaveOneOut summarise_withdrawals(const VectorView& withdrawn_residuals,
                                  const VectorView& leverages);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_
