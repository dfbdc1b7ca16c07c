#ifndef LEVNET_OBJECTIVE_OBJECTIVE_H_
#define LEVNET_OBJECTIVE_OBJECTIVE_H_

#include <memory>

#include "loss/loss.h"
#include "objective/smoothness.h"
#include "predictor/predictor.h"

namespace levnet {

// A loss of a predictor's outputs, perhaps with a penalty on their curvature and bounds on the
// parameters. The predictor and the loss must have the same observations and outputs.
class Objective final : public Model {
 public:
  struct Parts {
    std::shared_ptr<const Predictor> predictor;
    std::shared_ptr<const Loss> loss;
    // These two are null for none.
    std::shared_ptr<const Smoothness> smoothness;
    std::shared_ptr<const Box> box;
  };

  Objective(Parts parts, const Context& context);

  const Parts& parts() const { return parts_; }
  const Predictor& predictor() const { return *parts_.predictor; }
  const Loss& loss() const { return *parts_.loss; }
  // The row leaves the loss, but not the penalty.
  Objective without_row(Index row) const;
  Objective with_loss(std::shared_ptr<const Loss> other) const;
  // With parameter j held at that value.
  Objective holding(Index j, double value) const;

  Index n_observations() const override { return loss().n_observations(); }
  Index n_rows() const override { return n_rows_; }
  Index n_parameters() const override { return predictor().n_parameters(); }
  bool is_linear() const override { return predictor().is_linear(); }
  double rounding_error(const Evaluation& at) const override {
    return loss().rounding_error(at) * (1 + predictor().value_error() / (4 * kEpsilon));
  }
  std::optional<double> dispersion() const override { return loss().dispersion(); }
  double redundancy(const Evaluation& at) const override {
    return predictor().redundancy(at, loss());
  }
  double least_mean(const Evaluation& at) const override { return loss().least_mean(at); }
  const Box* box() const override { return parts_.box.get(); }
  double inaccuracy() const override { return predictor().inaccuracy(); }

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  std::unique_ptr<NormalEquations> normal_equations() const override;
  Vector squared_norms(const Evaluation& at, const Matrix& root) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

  double largest_leverage() const override { return static_cast<double>(loss().n_outputs()); }
  Vector per_observation(const Vector& by_row) const override;
  // For a deviance, its square roots at withdrawn_outputs().
  Vector withdrawn_residuals(const Evaluation& at, const Matrix& root,
                             const Vector& leverages) const override;
  // Each row's outputs, offset apart, after one step of Fisher scoring on the other rows.
  Matrix withdrawn_outputs(const Evaluation& at, const Matrix& root, const Vector& leverages) const;

 private:
  // Adds sum_i excess[i] g_i g_i' to the lower triangle, where g is the gradient of the one output.
  void add_information(const Evaluation& at, const Vector& excess, Matrix& gram) const;
  // Null unless the predictor is one.
  const NetworkPredictor* network() const;

  Parts parts_;
  Index n_rows_;
};

}  // namespace levnet

#endif  // LEVNET_OBJECTIVE_OBJECTIVE_H_
