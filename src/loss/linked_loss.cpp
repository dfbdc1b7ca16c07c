#include "loss/linked_loss.h"

#include <cmath>

namespace levnet {

LinkedLoss::Row LinkedLoss::row_at(Index i, double output) const {
  const double root_weight = root_weights()[i];
  if (root_weight == 0) {
    return {0, 0, 0, 0};
  }
  const double link = link_at(i, output);
  const Mean mean = parts_.link.mean(link);
  const RowCost cost = parts_.scatter->cost(i, mean);
  const double unit = root_weight / parts_.scale;
  const double root = unit * cost.root_information;
  const double mix = root * parts_.scale * mean.slope;
  const double size =
      std::min(std::abs(mean.value), std::abs(mean.rest)) + std::abs(link * mean.slope);
  // std::max keeps a NaN that comes first.
  return {std::max(unit * unit * cost.deviance, 0.0), root * cost.step, mix, root * size};
}

Panel LinkedLoss::room_for_outputs(Evaluation& at) const {
  at.means.resize(root_weights().size(), 3);
  return panel(at.means).from(0, kOutput);
}

void LinkedLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  for (Index i = rows.first; i < rows.last; ++i) {
    const Row row = row_at(i, at.means(i, kOutput));
    sum += row.loss;
    at.residuals[i] = row.residual;
    at.means(i, kMix) = row.mix;
    at.means(i, kRounding) = row.rounding;
  }
  at.means.middleRows(rows.last, padded(rows.size()) - rows.size()).setZero();
}

ConstPanel LinkedLoss::mix(const Evaluation& at, Range rows, Index /*layer*/,
                           Matrix& /*room*/) const {
  return panel(at.means).from(rows.first, kMix);
}

Matrix LinkedLoss::scores(const Evaluation& at) const {
  return at.residuals.head(at.means.rows()).cwiseProduct(at.means.col(kMix));
}

double LinkedLoss::rounding_error(const Evaluation& at) const {
  const double first_order =
      at.residuals.head(at.means.rows()).cwiseAbs().dot(at.means.col(kRounding));
  return 8 * kEpsilon * (at.data_loss + first_order);
}

double LinkedLoss::scaled_size(const Evaluation& at) const {
  return at.means.col(kRounding).norm() + std::sqrt(at.loss);
}

double LinkedLoss::least_mean(const Evaluation& at) const {
  double least = 1;
  for (Index i = 0; i < n_observations(); ++i) {
    const Mean mean = parts_.link.mean(link_at(i, at.means(i, kOutput)));
    least = std::min(least, parts_.scatter->room(mean));
  }
  return least;
}

Vector LinkedLoss::root_losses(const Matrix& outputs) const {
  Vector roots(n_observations());
  for (Index i = 0; i < n_observations(); ++i) {
    roots[i] = std::isnan(outputs(i, 0)) ? kNotANumber : std::sqrt(row_at(i, outputs(i, 0)).loss);
  }
  return roots;
}

// By differences of the score, over a small share of the row's standard error or of its output.
Vector LinkedLoss::excess_information(const Evaluation& at) const {
  constexpr double kShare = 1e-5;
  const double noise = std::sqrt(at.data_loss / static_cast<double>(n_observations()));
  Vector excess = Vector::Zero(root_weights().size());
  for (Index i = 0; i < n_observations(); ++i) {
    const double output = at.means(i, kOutput);
    const double mix = at.means(i, kMix);
    const double step = kShare * std::min(noise / std::abs(mix), 1 + std::abs(output));
    const Row above = row_at(i, output + step);
    const Row below = row_at(i, output - step);
    const double observed = (below.residual * below.mix - above.residual * above.mix) / (2 * step);
    const bool resolved = step * std::abs(mix) > 1e3 * kEpsilon * at.means(i, kRounding);
    excess[i] = resolved && std::isfinite(observed) ? observed - mix * mix : 0;
  }
  return excess;
}

}  // namespace levnet
