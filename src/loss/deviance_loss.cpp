#include "loss/deviance_loss.h"

namespace levnet {

DevianceLoss::DevianceLoss(const MatrixView& response, const VectorView& weights,
                           const VectorView& offset, const Kernels& kernels)
    : Loss(weights, 1.0),
      math_(kernels),
      observed_(Matrix::Zero(padded(response.rows()), response.cols())),
      offset_(with_padded_rows(offset)),
      saturated_(with_padded_rows(
          (response.array() * response.array().max(kLeastMean).log()).rowwise().sum().matrix())),
      rounding_error_(8 * kEpsilon *
                      weights.dot((1 + saturated_.head(weights.size()).array().abs()).matrix())) {
  observed_.topRows(response.rows()) = response;
}

Column DevianceLoss::deviances(Range rows, Matrix& means) const {
  const Column halves = block_of(saturated_, rows) + to_means(rows, means);
  return math_.at_least(2 * block_of(root_weights(), rows).square() * halves, 0);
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
  room = at.means.col(0).segment(rows.first, count);
  for (Index c = 1; c < at.means.cols(); ++c) {
    room.array() *= at.means.col(c).segment(rows.first, count).array();
  }
  room.col(0) = room.col(0).cwiseSqrt().cwiseProduct(root_weights().segment(rows.first, count));
  return panel(room);
}

Matrix DevianceLoss::scores(const Evaluation& at) const {
  return root_weights().cwiseAbs2().asDiagonal() * (observed_ - at.means).rightCols(n_outputs());
}

Vector DevianceLoss::root_losses(const Matrix& outputs) const {
  Matrix means = Matrix::Zero(observed_.rows(), observed_.cols());
  means.topRightCorner(n_observations(), outputs.cols()) = outputs;
  Vector roots(means.rows());
  for_each_block({0, n_observations()},
                 [&](Range rows) { block_of(roots, rows) = deviances(rows, means).sqrt(); });
  return roots.head(n_observations());
}

}  // namespace levnet
