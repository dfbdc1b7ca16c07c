#ifndef LEVNET_MODEL_NETWORK_MODEL_H_
#define LEVNET_MODEL_NETWORK_MODEL_H_

#include <memory>

#include "model/model.h"
#include "model/network.h"

namespace levnet {

// The weighted least-squares fit of a network to a response.
class NetworkModel : public Model {
 public:
  NetworkModel(NetworkShape shape, const MatrixView& inputs, const VectorView& response,
               const VectorView& weights, const Context& context);

  Index n_observations() const override { return network_.n_rows(); }
  Index n_parameters() const override { return network_.shape().n_parameters(); }
  double rounding_error(const Evaluation& at) const override {
    return squares_rounding_error(at.loss, response_norm_);
  }

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

  virtual std::unique_ptr<NetworkModel> without_row(Index row) const;
  // The weighted products of the direct inputs, the units' activations and, last, the response.
  Matrix output_layer_products(const Vector& theta) const;
  const Network& network() const { return network_; }

 protected:
  const Vector& root_weights() const { return root_weights_; }
  void withdraw(Index row) { root_weights_[row] = 0; }
  // The rows of the data, filled up to whole blocks. A model with more rows has layers of these.
  Index layer_rows() const { return (n_observations() + kBlockRows - 1) / kBlockRows * kBlockRows; }
  // The rows of the data that a block of some layer stands for.
  Range data_rows(Range rows) const;

  // Computes the outputs of one block, and keeps its activations in the cache.
  void forward(Evaluation& at, Range rows, Panel outputs) const;
  ConstPanel activations(const Evaluation& at, Range rows) const;
  // Z'f_vv, with the rows of Z and of f multiplied by `scales`.
  void bend_scaled(const Evaluation& at, const Vector& scales, const Vector& direction,
                   Vector& out) const;
  // Subtracts sum_i sum_k scores[i, k] Hessian(f_k at row i).
  void subtract_scored_curvature(const Evaluation& at, const Matrix& scores, Matrix& gram) const;

 private:
  Network network_;
  Vector response_;
  Vector root_weights_;
  double response_norm_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_NETWORK_MODEL_H_
