#include "formula/sample.h"

#include <cmath>
#include <numeric>

#include "formula/random.h"

namespace levnet {
namespace {

// Von Neumann's ratio, halved: near 1 for noise, with a standard deviation of 1 / sqrt(N).
double roughness(const Vector& residuals, const double* along) {
  std::vector<Index> order(residuals.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return along[a] < along[b] || (std::isnan(along[b]) && !std::isnan(along[a]));
  });
  double sum = 0;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const double step = residuals[order[i]] - residuals[order[i - 1]];
    sum += step * step;
  }
  return sum / (2 * residuals.squaredNorm());
}

}  // namespace

Sample Sample::on_rows(const std::vector<Index>& rows) const {
  Sample part = {formula->on_rows(rows), Vector(rows.size()), Vector(rows.size()), box};
  for (Index i = 0; i < part.n_rows(); ++i) {
    part.y[i] = y[rows[i]];
    part.weights[i] = weights[rows[i]];
  }
  return part;
}

Sample Sample::at_most(Index count) const {
  if (n_rows() <= count) {
    return *this;
  }
  Random random(0);
  std::vector<Index> rows(count);
  for (Index i = 0; i < count; ++i) {
    const Index first = i * n_rows() / count;
    rows[i] = first + random.below((i + 1) * n_rows() / count - first);
  }
  return on_rows(rows);
}

Misfit measure_misfit(const Sample& sample, const Vector& theta) {
  constexpr Index kMostVariables = 4;
  // An integration is costly, and its real data seldom fit so well that no pattern is left.
  const double slight = sample.formula->value_error() > 0 ? 0.02 : 1e-20;
  const Vector residuals =
      (sample.y - sample.formula->predict(theta)).cwiseProduct(sample.weights.cwiseSqrt());
  const double mean = sample.weights.dot(sample.y) / sample.weights.sum();
  const double total = sample.weights.dot((sample.y.array() - mean).square().matrix());
  Misfit misfit = {residuals.squaredNorm() / total, false};
  const double limit =
      std::clamp(1 - 3 / std::sqrt(static_cast<double>(sample.n_rows())), 0.45, 0.9);
  const Matrix& columns = sample.formula->columns();
  for (Index j = 0; j < std::min(columns.cols(), kMostVariables) && !misfit.patterned; ++j) {
    misfit.patterned =
        misfit.unexplained > slight && roughness(residuals, columns.col(j).data()) < limit;
  }
  return misfit;
}

}  // namespace levnet
