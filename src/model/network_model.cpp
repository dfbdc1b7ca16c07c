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
  response_norm_ = response_.cwiseProduct(root_weights_).norm();
}

Range NetworkModel::data_rows(Range rows) const {
  const Index first = rows.first % layer_rows();
  return {first, std::min(first + kBlockRows, n_observations())};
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

void NetworkModel::forward(Evaluation& at, Range rows, Panel outputs) const {
  const NetworkBlock block = network_.block(at.theta, rows);
  context().kernels().network_forward(
      block, {at.cache.data() + rows.first * block.shape.n_hidden, block.rows}, outputs);
}

void NetworkModel::evaluate(Evaluation& at) const {
  at.residuals.resize(padded(n_rows()));
  at.cache.resize(response_.size() * network_.shape().n_hidden);
  at.loss = 0;
  context().add_over_slabs(n_observations(), at.loss, [&](Range slab, double& loss) {
    context().in_steps(slab, kBlockRows, [&](Range rows) {
      const Index count = padded(rows.size());
      auto residuals = at.residuals.segment(rows.first, count);
      forward(at, rows, {residuals.data(), count});
      residuals = (response_.segment(rows.first, count) - residuals)
                      .cwiseProduct(root_weights_.segment(rows.first, count));
      loss += residuals.squaredNorm();
    });
  });
  at.data_loss = at.loss;
}

Matrix NetworkModel::output_layer_products(const Vector& theta) const {
  using Columns = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;
  const NetworkShape& shape = network_.shape();
  const Index order = shape.n_direct + shape.n_hidden + 1;
  Matrix z = row_block(order, n_observations());
  Matrix sum = Matrix::Zero(z.cols(), z.cols());
  context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
    const NetworkBlock block = network_.block(theta, rows);
    context().kernels().network_forward(block, panel(z).from(0, shape.n_direct),
                                        panel(z).from(0, order - 1));
    auto columns = z.topLeftCorner(block.rows, order);
    columns.leftCols(shape.n_direct) = Columns(block.inputs.data, block.rows, shape.n_direct,
                                               Eigen::OuterStride<>(block.inputs.stride));
    columns.col(order - 1) = response_.segment(rows.first, block.rows);
    columns.array().colwise() *= root_weights_.segment(rows.first, block.rows).array();
    context().kernels().add_gram(block.rows, panel(z), order, panel(sum));
  });
  return sum.topLeftCorner(order, order).selfadjointView<Eigen::Lower>();
}

void NetworkModel::jacobian(const Evaluation& at, Range rows, Panel z) const {
  context().kernels().network_jacobian(network_.block(at.theta, rows), activations(at, rows),
                                       {root_weights_.data() + rows.first, 0}, z);
}

bool NetworkModel::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  bend_scaled(at, root_weights_, direction, out);
  return true;
}

void NetworkModel::bend_scaled(const Evaluation& at, const Vector& scales, const Vector& direction,
                               Vector& out) const {
  out.setZero();
  context().add_over_slabs(n_observations(), out, [&](Range slab, Vector& sum) {
    context().in_steps(slab, kBlockRows, [&](Range rows) {
      context().kernels().network_bend(network_.block(at.theta, rows), activations(at, rows),
                                       scales.data() + rows.first, direction.data(), sum.data());
    });
  });
}

bool NetworkModel::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  subtract_scored_curvature(at, at.residuals.head(response_.size()).cwiseProduct(root_weights_),
                            gram);
  return true;
}

// Units do not interact. Within one, with a = tanh(w'x),
// d2f_k/dw dv_k = (1 - a^2) x and d2f_k/dw dw' = -2 v_k a (1 - a^2) x x'.
void NetworkModel::subtract_scored_curvature(const Evaluation& at, const Matrix& scores,
                                             Matrix& gram) const {
  using Column = Eigen::Map<const Eigen::ArrayXd>;
  const NetworkShape& shape = network_.shape();
  const auto dot = context().kernels().dot;
  const auto add_unit = [&](Range rows, Index h, Matrix& sum) {
    const NetworkBlock block = network_.block(at.theta, rows);
    const Index first = shape.input_weights(h);
    const Column activation(activations(at, rows).column(h), block.rows);
    Eigen::ArrayXd bend = Eigen::ArrayXd::Zero(block.rows);
    Eigen::ArrayXd work;
    for (Index k = 0; k < shape.n_outputs; ++k) {
      work = scores.col(k).segment(rows.first, block.rows).array() * (1 - activation.square());
      bend += (2 * at.theta[shape.unit(h) + k]) * work * activation;
      for (Index j = 0; j < shape.n_inputs; ++j) {
        sum(first + j, shape.unit(h) + k) -= dot(block.rows, work.data(), block.inputs.column(j));
      }
    }
    for (Index j = 0; j < shape.n_inputs; ++j) {
      work = bend * Column(block.inputs.column(j), block.rows);
      for (Index l = j; l < shape.n_inputs; ++l) {
        sum(first + l, first + j) += dot(block.rows, work.data(), block.inputs.column(l));
      }
    }
  };
  Matrix curvature = Matrix::Zero(gram.rows(), gram.cols());
  context().add_over_slabs(n_observations(), curvature, [&](Range slab, Matrix& sum) {
    context().in_steps(slab, kBlockRows, [&](Range rows) {
      for (Index h = 0; h < shape.n_hidden; ++h) {
        add_unit(rows, h, sum);
      }
    });
  });
  gram += curvature;
}

}  // namespace levnet
