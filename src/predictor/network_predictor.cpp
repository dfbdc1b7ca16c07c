#include "predictor/network_predictor.h"

namespace levnet {

double NetworkPredictor::evaluate(Evaluation& at, const Loss& loss) const {
  const Index n_hidden = network_.shape().n_hidden;
  at.cache.resize(padded(network_.n_rows()) * n_hidden);
  const Panel outputs = loss.room_for_outputs(at);
  double total = 0;
  context_.add_over_slabs(network_.n_rows(), total, [&](Range slab, double& sum) {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      const NetworkBlock block = network_.block(at.theta, rows);
      context_.kernels().network_forward(block,
                                         {at.cache.data() + rows.first * n_hidden, block.rows},
                                         outputs.from(rows.first, 0));
      loss.add_rows(at, rows, sum);
    });
  });
  return total;
}

void NetworkPredictor::jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const {
  context_.kernels().network_jacobian(network_.block(at.theta, rows), activations(at, rows), mix,
                                      z);
}

bool NetworkPredictor::bend(const Evaluation& at, const Loss& loss, const Box* /*box*/,
                            const Vector& direction, Vector& out) const {
  out.setZero();
  context_.add_over_slabs(network_.n_rows(), out, [&](Range slab, Vector& sum) {
    Matrix room;
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      context_.kernels().network_bend(network_.block(at.theta, rows), activations(at, rows),
                                      loss.mix(at, rows, 0, room).data, direction.data(),
                                      sum.data());
    });
  });
  return true;
}

// Units do not interact. Within one, with a = tanh(w'x),
// d2f_k/dw dv_k = (1 - a^2) x and d2f_k/dw dw' = -2 v_k a (1 - a^2) x x'.
void NetworkPredictor::subtract_curvature(const Evaluation& at, const Loss& loss,
                                          const Box* /*box*/, Matrix& gram) const {
  using Column = Eigen::Map<const Eigen::ArrayXd>;
  const NetworkShape& shape = network_.shape();
  const Matrix scores = loss.scores(at);
  const auto dot = context_.kernels().dot;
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
  context_.add_over_slabs(network_.n_rows(), curvature, [&](Range slab, Matrix& sum) {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      for (Index h = 0; h < shape.n_hidden; ++h) {
        add_unit(rows, h, sum);
      }
    });
  });
  gram += curvature;
}

}  // namespace levnet
