#ifndef LEVNET_MODEL_SMOOTHED_NETWORK_MODEL_H_
#define LEVNET_MODEL_SMOOTHED_NETWORK_MODEL_H_

#include <vector>

#include "model/network_model.h"

namespace levnet {

// Adds Bishop's penalty, smoothness * sum_i w_i sum_j (d2f/dx_j^2 at row i)^2, over chosen inputs.
// It is a sum of squares too, so each input brings a layer of rows after those of the data.
class SmoothedNetworkModel final : public NetworkModel {
 public:
  SmoothedNetworkModel(NetworkModel network, double smoothness, std::vector<Index> curved_inputs);

  Index n_rows() const override;
  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& /*at*/, const Vector& /*direction*/, Vector& /*out*/) const override {
    return false;
  }
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;
  std::unique_ptr<NetworkModel> without_row(Index row) const override;

 private:
  Index layer_start(std::size_t layer) const;

  std::vector<Index> curved_inputs_;
  // sqrt(smoothness w)
  Vector scales_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_SMOOTHED_NETWORK_MODEL_H_
