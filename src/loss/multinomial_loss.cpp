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

void MultinomialLoss::inform(const Evaluation& at, Range rows, Panel scores, Panel u,
                             Panel diagonal) const {
  const Index count = n_outputs();
  const auto root_weight = block_of(root_weights(), rows);
  const auto m = [&](Index c) { return block_of(at.means.col(c), rows); };
  const auto out = [&](Panel to, Index c) {
    return Eigen::Map<Column>(to.column(c - 1), root_weight.size());
  };
  // 1 - m_c is summed over the other classes, where nothing cancels.
  Column earlier = m(0);
  for (Index c = 1; c <= count; ++c) {
    out(diagonal, c) = earlier;
    earlier += m(c);
  }
  const Column weight = root_weight.square();
  Column later = Column::Zero(weight.size());
  Column rest(weight.size());
  for (Index c = count; c >= 1; --c) {
    const auto y = block_of(observed().col(c), rows);
    rest = weight * (out(diagonal, c) + later);
    out(scores, c) = y * rest - weight * (1 - y) * m(c);
    out(diagonal, c) = rest * m(c);
    out(u, c) = root_weight * m(c);
    later += m(c);
  }
}

}  // namespace levnet
