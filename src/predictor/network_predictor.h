#ifndef LEVNET_PREDICTOR_NETWORK_PREDICTOR_H_
#define LEVNET_PREDICTOR_NETWORK_PREDICTOR_H_

#include "predictor/network.h"
#include "predictor/predictor.h"

namespace levnet {

// A network on the inputs of a fit, a block of rows at a time and on any thread.
class NetworkPredictor final : public Predictor {
 public:
  NetworkPredictor(NetworkShape shape, const MatrixView& inputs, const Context& context)
      : network_(shape, inputs, context), context_(context) {}

  const Network& network() const { return network_; }
  // The cache holds the activations, block after block.
  ConstPanel activations(const Evaluation& at, Range rows) const {
    return {at.cache.data() + rows.first * network_.shape().n_units(), padded(rows.size())};
  }

  Index n_parameters() const override { return network_.shape().n_parameters(); }
  bool is_linear() const override { return network_.shape().n_hidden == 0; }

  Matrix predict(const Vector& theta) const override { return network_.predict(theta); }
  double evaluate(Evaluation& at, const Loss& loss) const override;
  void jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const override;
  bool bend(const Evaluation& at, const Loss& loss, const Box* box, const Vector& direction,
            Vector& out) const override;
  void subtract_curvature(const Evaluation& at, const Loss& loss, const Box* box,
                          Matrix& gram) const override;

 private:
  Network network_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_NETWORK_PREDICTOR_H_
