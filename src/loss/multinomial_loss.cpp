#include "loss/multinomial_loss.h"

#include <cmath>

namespace levnet {

double MultinomialLoss::to_means(Index i, Row means) const {
  means.tail(n_outputs()).array() += offset(i);
  means[0] = 0;
  Index likeliest = 0;
  const double highest = means.maxCoeff(&likeliest);
  double fit = 0;
  double others = 0;
  for (Index c = 0; c < means.size(); ++c) {
    fit += observed()(i, c) * (means[c] - highest);
    means[c] = c == likeliest ? 1 : std::max(std::exp(means[c] - highest), kLeastMean);
    others += c == likeliest ? 0 : means[c];
  }
  means /= 1 + others;
  return std::max(2 * weight(i) * (saturated(i) - fit + std::log1p(others)), 0.0);
}

void MultinomialLoss::add_rows(Evaluation& at, Range rows, double& sum) const {
  const Matrix& y = observed();
  for (Index i = rows.first; i < rows.last; ++i) {
    sum += to_means(i, at.means.row(i));
    const auto means = at.means.row(i);
    if (is_binomial()) {
      // y_1 - m_1, without the cancellation.
      const double gap = y(i, 1) * means[0] - y(i, 0) * means[1];
      at.residuals[i] = root_weights()[i] * gap / std::sqrt(means[0] * means[1]);
      continue;
    }
    for (Index c = 0; c < y.cols(); ++c) {
      at.residuals[c * layer_rows() + i] =
          root_weights()[i] * (y(i, c) - means[c]) / std::sqrt(means[c]);
    }
  }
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
