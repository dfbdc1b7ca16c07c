#include "loss/linked_loss.h"

#include <cmath>

namespace levnet {

LinkedLoss::LinkedLoss(Parts parts, const VectorView& weights, std::optional<double> dispersion,
                       const Kernels& kernels)
    : Loss(weights, dispersion), parts_(std::move(parts)), math_(kernels) {
  parts_.offset = with_padded_rows(parts_.offset);
}

LinkedLoss::Block LinkedLoss::block_at(Range rows, const ColumnView& outputs) const {
  const Column link = link_at(rows, outputs);
  const Means means = parts_.link.means(math_, link);
  const Costs costs = parts_.scatter->costs(math_, rows, means);
  const auto root_weight = block_of(root_weights(), rows);
  const auto unit = root_weight * (1 / parts_.scale);
  const Column root = unit * costs.root_information;
  Block block = {unit.square() * costs.deviance, root * costs.step,
                 root * parts_.scale * means.slope,
                 root * (means.value.abs().min(means.rest.abs()) + (link * means.slope).abs())};
  if (root_weight.minCoeff() > 0 && !std::isnan(block.loss.sum())) {
    return block;
  }
  // A row of weight 0 counts for nothing whatever its mean, and an impossible mean has no slope.
  for (Index i = 0; i < link.size(); ++i) {
    if (root_weight[i] == 0 || std::isnan(block.loss[i])) {
      block.loss[i] = block.residual[i] = block.mix[i] = block.rounding[i] =
          root_weight[i] == 0 ? 0 : kNotANumber;
    }
  }
  return block;
}

Panel LinkedLoss::room_for_outputs(Evaluation& at) const {
  at.means.resize(root_weights().size(), 3);
  return panel(at.means).from(0, kOutput);
}

void LinkedLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  for_each_block(rows, [&](Range part) {
    const Block block = block_at(part, block_of(at.means.col(kOutput), part));
    sum += block.loss.sum();
    block_of(at.residuals, part) = block.residual;
    block_of(at.means.col(kMix), part) = block.mix;
    block_of(at.means.col(kRounding), part) = block.rounding;
  });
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
  for_each_block({0, n_observations()}, [&](Range rows) {
    const Column link = link_at(rows, block_of(at.means.col(kOutput), rows));
    const Column room = parts_.scatter->room(parts_.link.means(math_, link));
    for (Index i = 0; i < rows.size(); ++i) {
      least = std::min(least, room[i]);
    }
  });
  return least;
}

Vector LinkedLoss::root_losses(const Matrix& outputs) const {
  Vector roots = with_padded_rows(outputs.col(0));
  for_each_block({0, n_observations()}, [&](Range rows) {
    block_of(roots, rows) = block_at(rows, block_of(roots, rows)).loss.sqrt();
  });
  return outputs.col(0).array().isNaN().select(kNotANumber, roots.head(n_observations()));
}

// By differences of the score, over a small share of the row's standard error or of its output.
Vector LinkedLoss::excess_information(const Evaluation& at) const {
  constexpr double kShare = 1e-5;
  const double noise = std::sqrt(at.data_loss / static_cast<double>(n_observations()));
  Vector excess(root_weights().size());
  for_each_block({0, n_observations()}, [&](Range rows) {
    const auto output = block_of(at.means.col(kOutput), rows);
    const auto mix = block_of(at.means.col(kMix), rows);
    const Column step = kShare * (noise / mix.abs()).min(1 + output.abs());
    const Block above = block_at(rows, output + step);
    const Block below = block_at(rows, output - step);
    const Column observed = (below.residual * below.mix - above.residual * above.mix) / (2 * step);
    const auto resolved =
        step * mix.abs() > 1e3 * kEpsilon * block_of(at.means.col(kRounding), rows);
    block_of(excess, rows) = (resolved && observed.isFinite()).select(observed - mix.square(), 0.0);
  });
  return excess;
}

}  // namespace levnet
