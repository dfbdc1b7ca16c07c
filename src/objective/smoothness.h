#ifndef LEVNET_OBJECTIVE_SMOOTHNESS_H_
#define LEVNET_OBJECTIVE_SMOOTHNESS_H_

#include <memory>
#include <vector>

#include "predictor/network_predictor.h"

namespace levnet {

// Bishop's penalty, weight * sum_i w_i sum_j (d2f/dx_j^2 at row i)^2, over chosen inputs of a
// network with one output. It is a sum of squares, so each input brings a layer of rows after the
// one of the loss.
class Smoothness {
 public:
  Smoothness(std::shared_ptr<const NetworkPredictor> predictor, const Loss& loss, double weight,
             std::vector<Index> curved_inputs, const Context& context);

  Index n_layers() const { return static_cast<Index>(curved_inputs_.size()); }

  // Fills in its layers of the residuals, which must be zero, once the predictor is evaluated.
  void evaluate(Evaluation& at) const;
  // A whole block of Z, for some observations in one of its own layers.
  void jacobian(const Evaluation& at, Range observed, Index layer, Panel z) const;
  void subtract_curvature(const Evaluation& at, Matrix& gram) const;

 private:
  const Network& network() const { return predictor_->network(); }
  Index layer_start(Index layer) const { return layer_rows_ * (layer + 1); }

  std::shared_ptr<const NetworkPredictor> predictor_;
  std::vector<Index> curved_inputs_;
  Index layer_rows_;
  // sqrt(weight w)
  Vector scales_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_OBJECTIVE_SMOOTHNESS_H_
