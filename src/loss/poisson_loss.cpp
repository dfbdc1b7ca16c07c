#include "loss/poisson_loss.h"

#include <cmath>

namespace levnet {

double PoissonLoss::to_means(Index i, Row means) const {
  const double link = means[0] + offset(i);
  means[0] = std::max(std::exp(link), kLeastMean);
  return std::max(2 * weight(i) * (saturated(i) - observed()(i, 0) * (link + 1) + means[0]), 0.0);
}

void PoissonLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  for (Index i = rows.first; i < rows.last; ++i) {
    sum += to_means(i, at.means.row(i));
    const double mean = at.means(i, 0);
    at.residuals[i] = root_weights()[i] * (observed()(i, 0) - mean) / std::sqrt(mean);
  }
  pad_means(at, rows);
}

}  // namespace levnet
