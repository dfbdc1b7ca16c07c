#include "loss/poisson_loss.h"

namespace levnet {

Column PoissonLoss::to_means(Range rows, Matrix& means) const {
  auto mean = block_of(means, rows);
  const Column link = mean + offset(rows);
  mean = math().at_least(math().exp(link), kLeastMean);
  return mean - block_of(observed(), rows) * (link + 1);
}

void PoissonLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  for_each_block(rows, [&](Range part) {
    sum += deviances(part, at.means).sum();
    const auto mean = block_of(at.means, part);
    block_of(at.residuals, part) = block_of(root_weights(), part) *
                                   (block_of(observed(), part) - mean) *
                                   math().reciprocal_root(mean);
  });
  pad_means(at, rows);
}

}  // namespace levnet
