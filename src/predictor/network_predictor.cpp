#include "predictor/network_predictor.h"

#include "predictor/network_curvature.h"

namespace levnet {

double NetworkPredictor::evaluate(Evaluation& at, const Loss& loss) const {
  const Index n_units = network_.shape().n_units();
  at.cache.resize(padded(network_.n_rows()) * n_units);
  const Panel outputs = loss.room_for_outputs(at);
  double total = 0;
  context_.add_over_slabs(network_.n_rows(), total, [&](Range slab, double& sum) {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      const NetworkBlock block = network_.block(at.theta, rows);
      context_.kernels().network_forward(
          block, {at.cache.data() + rows.first * n_units, block.rows}, outputs.from(rows.first, 0));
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
  const NetworkShape& shape = network_.shape();
  out.setZero();
  context_.add_over_slabs(network_.n_rows(), out, [&](Range slab, Vector& sum) {
    Matrix room;
    Matrix work(kBlockRows, shape.n_second > 0 ? 2 * shape.n_units() : 0);
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      context_.kernels().network_bend(network_.block(at.theta, rows), activations(at, rows),
                                      loss.mix(at, rows, 0, room).data, direction.data(),
                                      panel(work), sum.data());
    });
  });
  return true;
}

void NetworkPredictor::subtract_curvature(const Evaluation& at, const Loss& loss,
                                          const Box* /*box*/, Matrix& gram) const {
  const Matrix scores = loss.scores(at);
  Matrix curvature = Matrix::Zero(gram.rows(), gram.cols());
  context_.add_over_slabs(network_.n_rows(), curvature, [&](Range slab, Matrix& sum) {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      add_network_curvature(network_.block(at.theta, rows), activations(at, rows),
                            panel(scores).from(rows.first, 0), context_, sum);
    });
  });
  gram -= curvature;
}

}  // namespace levnet
