#ifndef LEVNET_MODEL_NETWORK_MODEL_H_
#define LEVNET_MODEL_NETWORK_MODEL_H_

#include "model/model.h"
#include "model/network.h"

namespace levnet {

// The weighted least-squares fit of a network to a response.
class NetworkModel final : public Model {
 public:
  NetworkModel(NetworkShape shape, const MatrixView& inputs, const VectorView& response,
               const VectorView& weights, const Context& context);

  Index n_rows() const override { return network_.n_rows(); }
  Index n_parameters() const override { return network_.shape().n_parameters(); }
  double response_squares() const override;

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

  NetworkModel without_row(Index row) const;

 private:
  ConstPanel activations(const Evaluation& at, Range rows) const;

  Network network_;
  Vector response_;
  Vector root_weights_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_NETWORK_MODEL_H_
