#ifndef LEVNET_MODEL_FUNCTION_MODEL_H_
#define LEVNET_MODEL_FUNCTION_MODEL_H_

#include <functional>

#include "model/model.h"

namespace levnet {

// A model given by two functions of its parameters. They may throw, and need not be thread-safe:
// this model serves one thread only.
class FunctionModel final : public Model {
 public:
  using Values = std::function<Vector(const Vector&)>;
  using Jacobian = std::function<Matrix(const Vector&)>;

  FunctionModel(Values values, Jacobian jacobian, Box box, const VectorView& response,
                const VectorView& weights, const Context& context);

  Index n_observations() const override { return response_.size(); }
  Index n_parameters() const override { return box_.lower.size(); }
  double rounding_error(const Evaluation& at) const override {
    return squares_rounding_error(at.loss, response_norm_);
  }
  const Box* box() const override { return &box_; }

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

 private:
  // The function gives all the rows at once, so the latest result is kept for the other blocks.
  const Matrix& whole_jacobian(const Vector& theta) const;

  Values values_;
  Jacobian jacobian_;
  Box box_;
  Vector response_;
  Vector root_weights_;
  double response_norm_;
  mutable Vector latest_theta_;
  mutable Matrix latest_jacobian_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_FUNCTION_MODEL_H_
