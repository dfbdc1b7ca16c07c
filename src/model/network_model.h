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
  double response_squares() const override;

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

  virtual std::unique_ptr<NetworkModel> without_row(Index row) const;

 protected:
  const Network& network() const { return network_; }
  const Vector& root_weights() const { return root_weights_; }
  ConstPanel activations(const Evaluation& at, Range rows) const;
  void withdraw(Index row) { root_weights_[row] = 0; }

 private:
  Network network_;
  Vector response_;
  Vector root_weights_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_NETWORK_MODEL_H_
