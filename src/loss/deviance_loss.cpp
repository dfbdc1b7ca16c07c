#include "loss/deviance_loss.h"

#include <cmath>

namespace levnet {

DevianceLoss::DevianceLoss(const MatrixView& response, const VectorView& weights,
                           const VectorView& offset)
    : Loss(weights, 1.0),
      observed_(Matrix::Zero(padded(response.rows()), response.cols())),
      offset_(offset),
      saturated_((response.array() * response.array().max(kLeastMean).log()).rowwise().sum()),
      rounding_error_(8 * kEpsilon * weights.dot((1 + saturated_.array().abs()).matrix())) {
  observed_.topRows(response.rows()) = response;
}

Panel DevianceLoss::room_for_outputs(Evaluation& at) const {
  at.means.resize(observed_.rows(), observed_.cols());
  return panel(at.means).from(0, observed_.cols() - n_outputs());
}

void DevianceLoss::pad_means(Evaluation& at, Range rows) {
  at.means.middleRows(rows.last, padded(rows.size()) - rows.size()).setOnes();
}

ConstPanel DevianceLoss::mix(const Evaluation& at, Range rows, Index /*layer*/,
                             Matrix& room) const {
  const Index count = padded(rows.size());
  room = at.means.middleRows(rows.first, count)
             .rowwise()
             .prod()
             .cwiseSqrt()
             .cwiseProduct(root_weights().segment(rows.first, count));
  return panel(room);
}

Matrix DevianceLoss::scores(const Evaluation& at) const {
  return root_weights().cwiseAbs2().asDiagonal() * (observed_ - at.means).rightCols(n_outputs());
}

Vector DevianceLoss::root_losses(const Matrix& outputs) const {
  Matrix means(n_observations(), observed_.cols());
  means.rightCols(outputs.cols()) = outputs;
  Vector roots(n_observations());
  for (Index i = 0; i < n_observations(); ++i) {
    roots[i] = outputs.row(i).hasNaN() ? kNotANumber : std::sqrt(to_means(i, means.row(i)));
  }
  return roots;
}

}  // namespace levnet
