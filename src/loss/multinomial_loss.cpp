#include "loss/multinomial_loss.h"

namespace levnet {

Column MultinomialLoss::to_means(Range rows, Matrix& means) const {
  const auto of_class = [&](Index c) { return block_of(means.col(c), rows); };
  const Column zeros = Column::Zero(padded(rows.size()));
  of_class(0) = zeros;
  Column highest = zeros;
  for (Index c = 1; c < means.cols(); ++c) {
    of_class(c) += offset(rows);
    highest = highest.max(of_class(c));
  }
  // The odds against the likeliest class are summed without its own 1, which would round them away.
  Column fit = zeros;
  Column largest = zeros;
  Column others = zeros;
  for (Index c = 0; c < means.cols(); ++c) {
    const Column log_odds = of_class(c) - highest;
    fit += block_of(observed().col(c), rows) * log_odds;
    of_class(c) = math().at_least(math().exp(log_odds), kLeastMean);
    others += of_class(c).min(largest);
    largest = largest.max(of_class(c));
  }
  const Column share = (1 + others).inverse();
  for (Index c = 0; c < means.cols(); ++c) {
    of_class(c) *= share;
  }
  return math().log1p(others) - fit;
}

void MultinomialLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  for_each_block(rows, [&](Range part) {
    sum += deviances(part, at.means).sum();
    const auto root_weight = block_of(root_weights(), part);
    const auto y = [&](Index c) { return block_of(observed().col(c), part); };
    const auto m = [&](Index c) { return block_of(at.means.col(c), part); };
    if (is_binomial()) {
      // y_1 - m_1, without the cancellation.
      block_of(at.residuals, part) =
          root_weight * (y(1) * m(0) - y(0) * m(1)) * math().reciprocal_root(m(0) * m(1));
      return;
    }
    for (Index c = 0; c < observed().cols(); ++c) {
      block_of(at.residuals.segment(c * layer_rows(), layer_rows()), part) =
          root_weight * (y(c) - m(c)) * math().reciprocal_root(m(c));
    }
  });
  pad_means(at, rows);
}

// dlog(m_c) = sum_k ([k = c] - m_k) df_k
ConstPanel MultinomialLoss::mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const {
  if (is_binomial()) {
    return DevianceLoss::mix(at, rows, layer, room);
  }
  const Index count = padded(rows.size());
  const auto means = at.means.middleRows(rows.first, count);
  room = -means.rightCols(n_outputs());
  if (layer > 0) {
    room.col(layer - 1).array() += 1;
  }
  room.array().colwise() *=
      means.col(layer).array().sqrt() * root_weights().segment(rows.first, count).array();
  return panel(room);
}

Matrix MultinomialLoss::information(const Evaluation& at, Index i) const {
  const Vector means = at.means.row(i).tail(n_outputs());
  return weight(i) * (Matrix(means.asDiagonal()) - means * means.transpose());
}

}  // namespace levnet
