#include "predictor/network.h"

namespace levnet {

Network::Network(NetworkShape shape, const MatrixView& inputs, const Context& context)
    : shape_(shape),
      n_rows_(inputs.rows()),
      inputs_{inputs.data(), inputs.outerStride()},
      last_block_start_(n_rows_ / kBlockRows * kBlockRows),
      last_block_(with_padding(inputs.bottomRows(n_rows_ - last_block_start_))),
      context_(context) {}

NetworkBlock Network::block(const Vector& theta, Range rows) const {
  const ConstPanel inputs =
      rows.first == last_block_start_ ? panel(last_block_) : inputs_.from(rows.first, 0);
  return {shape_, theta.data(), inputs, padded(rows.size())};
}

Matrix Network::predict(const Vector& theta) const {
  Matrix activations = row_block(shape_.n_units(), n_rows_);
  Matrix outputs(padded(n_rows_), shape_.n_outputs);
  context_.in_steps(n_rows_, kBlockRows, [&](Range rows) {
    context_.kernels().network_forward(block(theta, rows), panel(activations),
                                       panel(outputs).from(rows.first, 0));
  });
  return outputs.topRows(n_rows_);
}

template <typename Visit>
void Network::for_each_jacobian_block(const Vector& theta, const MatrixView& mix,
                                      const Visit& visit) const {
  Matrix outputs = row_block(shape_.n_outputs);
  Matrix mix_block = row_block(shape_.n_outputs);
  Matrix activations = row_block(shape_.n_units());
  Matrix z = row_block(shape_.n_parameters());
  context_.in_steps(n_rows_, kBlockRows, [&](Range rows) {
    const NetworkBlock current = block(theta, rows);
    mix_block.topLeftCorner(rows.size(), mix.cols()) = mix.middleRows(rows.first, rows.size());
    context_.kernels().network_forward(current, panel(activations), panel(outputs));
    context_.kernels().network_jacobian(current, panel(activations), panel(mix_block), panel(z));
    visit(rows, z);
  });
}

Matrix Network::jacobian(const Vector& theta, const MatrixView& mix) const {
  Matrix whole(n_rows_, shape_.n_parameters());
  for_each_jacobian_block(theta, mix, [&](Range rows, const Matrix& z) {
    whole.middleRows(rows.first, rows.size()) = z.topLeftCorner(rows.size(), whole.cols());
  });
  return whole;
}

Vector Network::variance(const Vector& theta, const MatrixView& mix, const MatrixView& root) const {
  const Matrix padded_root = with_padding(root);
  Vector variances = Vector::Zero(padded(n_rows_));
  for_each_jacobian_block(theta, mix, [&](Range rows, const Matrix& z) {
    context_.kernels().add_squared_norms(padded(rows.size()), panel(z), root.rows(),
                                         panel(padded_root), {0, root.cols()}, false,
                                         &variances[rows.first]);
  });
  return variances.head(n_rows_);
}

}  // namespace levnet
