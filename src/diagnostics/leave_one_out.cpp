#include "diagnostics/leave_one_out.h"

#include <cmath>

namespace levnet {

LeaveOneOut virtual_leave_one_out(const VectorView& residuals, const VectorView& leverages) {
  // The error of a leverage at a condition number of 1e6.
  constexpr double kIndistinguishableFromOne = 1e-10;
  const Index n_rows = leverages.size();
  LeaveOneOut loo;
  loo.residuals.resize(n_rows);
  for (Index i = 0; i < n_rows; ++i) {
    const double remainder = 1 - leverages[i];
    if (std::abs(remainder) < kIndistinguishableFromOne) {
      loo.residuals[i] = kNotANumber;
      ++loo.n_undefined;
    } else {
      loo.residuals[i] = residuals[i] / remainder;
      loo.press += loo.residuals[i] * loo.residuals[i];
    }
  }
  loo.rmse = std::sqrt(loo.press / static_cast<double>(n_rows - loo.n_undefined));
  loo.mu = leverages.cwiseSqrt().sum() / std::sqrt(static_cast<double>(n_rows) * leverages.sum());
  return loo;
}

}  // namespace levnet
