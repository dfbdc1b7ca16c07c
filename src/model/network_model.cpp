#include "model/network_model.h"

namespace levnet {

NetworkModel::NetworkModel(NetworkShape shape, const MatrixView& inputs, const VectorView& response,
                           const VectorView& weights, const Context& context)
    : Model(context),
      network_(shape, inputs, context),
      response_(Vector::Zero(padded(inputs.rows()))),
      root_weights_(Vector::Zero(padded(inputs.rows()))) {
  response_.head(response.size()) = response;
  root_weights_.head(weights.size()) = weights.cwiseSqrt();
}

double NetworkModel::response_squares() const {
  return response_.cwiseProduct(root_weights_).squaredNorm();
}

std::unique_ptr<NetworkModel> NetworkModel::without_row(Index row) const {
  auto reduced = std::make_unique<NetworkModel>(*this);
  reduced->withdraw(row);
  return reduced;
}

// The cache holds the activations, block after block.
ConstPanel NetworkModel::activations(const Evaluation& at, Range rows) const {
  return {at.cache.data() + rows.first * network_.shape().n_hidden, padded(rows.size())};
}

void NetworkModel::evaluate(Evaluation& at) const {
  const Index n_hidden = network_.shape().n_hidden;
  at.residuals.resize(padded(n_rows()));
  at.cache.resize(response_.size() * n_hidden);
  at.loss = 0;
  context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
    const NetworkBlock block = network_.block(at.theta, rows);
    auto residuals = at.residuals.segment(rows.first, block.rows);
    context().kernels().network_forward(
        block, {at.cache.data() + rows.first * n_hidden, block.rows}, residuals.data());
    residuals = (response_.segment(rows.first, block.rows) - residuals)
                    .cwiseProduct(root_weights_.segment(rows.first, block.rows));
    at.loss += residuals.squaredNorm();
  });
}

void NetworkModel::jacobian(const Evaluation& at, Range rows, Panel z) const {
  context().kernels().network_jacobian(network_.block(at.theta, rows), activations(at, rows),
                                       root_weights_.data() + rows.first, z);
}

bool NetworkModel::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  out.setZero();
  context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
    context().kernels().network_bend(network_.block(at.theta, rows), activations(at, rows),
                                     root_weights_.data() + rows.first, direction.data(),
                                     out.data());
  });
  return true;
}

// Units do not interact. Within one, with a = tanh(w'x),
// d2f/dw dv = (1 - a^2) x and d2f/dw dw' = -2 v a (1 - a^2) x x'.
bool NetworkModel::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  using Column = Eigen::Map<const Eigen::ArrayXd>;
  const NetworkShape& shape = network_.shape();
  const auto dot = context().kernels().dot;
  Eigen::ArrayXd slope;
  Eigen::ArrayXd bent_input;
  context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
    const NetworkBlock block = network_.block(at.theta, rows);
    const Column residuals(at.residuals.data() + rows.first, block.rows);
    const Column root_weights(root_weights_.data() + rows.first, block.rows);
    for (Index h = 0; h < shape.n_hidden; ++h) {
      const Index unit = shape.unit(h);
      const Column activation(activations(at, rows).column(h), block.rows);
      slope = residuals * root_weights * (1 - activation.square());
      for (Index j = 0; j < shape.n_inputs; ++j) {
        const Column input(block.inputs.column(j), block.rows);
        gram(unit + 1 + j, unit) -= dot(block.rows, slope.data(), input.data());
        bent_input = (2 * at.theta[unit]) * slope * activation * input;
        for (Index k = j; k < shape.n_inputs; ++k) {
          gram(unit + 1 + k, unit + 1 + j) +=
              dot(block.rows, bent_input.data(), block.inputs.column(k));
        }
      }
    }
  });
  return true;
}

}  // namespace levnet
