#ifndef LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_
#define LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_

#include "algebra/matrix.h"

namespace levnet {

// Monari and Dreyfus's virtual leave-one-out, which is exact for a linear model.
struct LeaveOneOut {
  // r_i / (1 - h_i). It is NaN where the leverage is 1: no other row says anything about that one.
  Vector residuals;
  Index n_undefined = 0;
  // The sum of their squares, and Ep, their quadratic mean, both over the defined rows.
  double press = 0;
  double rmse = kNotANumber;
  // sum(sqrt(h_i)) / sqrt(N edf): 1 when all rows have the same influence, and less otherwise.
  double mu = kNotANumber;
};

LeaveOneOut virtual_leave_one_out(const VectorView& residuals, const VectorView& leverages);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_LEAVE_ONE_OUT_H_
