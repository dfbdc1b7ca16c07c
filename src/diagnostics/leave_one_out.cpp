#include "diagnostics/leave_one_out.h"

#include <cmath>

namespace levnet {

LeaveOneOut summarise_withdrawals(const VectorView& withdrawn_residuals,
                                  const VectorView& leverages) {
  const Index n_rows = leverages.size();
  const auto undefined = withdrawn_residuals.array().isNaN();
  LeaveOneOut loo;
  loo.n_undefined = undefined.count();
  loo.press = undefined.select(0.0, withdrawn_residuals.array().square()).sum();
  loo.rmse = std::sqrt(loo.press / static_cast<double>(n_rows - loo.n_undefined));
  loo.mu = leverages.cwiseSqrt().sum() / std::sqrt(static_cast<double>(n_rows) * leverages.sum());
  return loo;
}

}  // namespace levnet
