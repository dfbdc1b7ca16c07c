#ifndef LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_
#define LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_

#include <functional>
#include <utility>

#include "predictor/predictor.h"

namespace levnet {

// One output, given for all the rows at once by two functions of the parameters. They may throw,
// and need not be thread-safe: this predictor serves one thread only.
class FunctionPredictor final : public Predictor {
 public:
  using Values = std::function<Vector(const Vector&)>;
  using Jacobian = std::function<Matrix(const Vector&)>;

  FunctionPredictor(Values values, Jacobian jacobian, Index n_parameters)
      : values_(std::move(values)), jacobian_(std::move(jacobian)), n_parameters_(n_parameters) {}

  Index n_parameters() const override { return n_parameters_; }

  Matrix predict(const Vector& theta) const override { return values_(theta); }
  double evaluate(Evaluation& at, const Loss& loss) const override;
  void jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const override;
  bool bend(const Evaluation& at, const Loss& loss, const Box* box, const Vector& direction,
            Vector& out) const override;
  void subtract_curvature(const Evaluation& at, const Loss& loss, const Box* box,
                          Matrix& gram) const override;

 private:
  // The latest is kept for the other blocks.
  const Matrix& whole_jacobian(const Vector& theta) const;

  Values values_;
  Jacobian jacobian_;
  Index n_parameters_;
  mutable Vector latest_theta_;
  mutable Matrix latest_jacobian_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_
