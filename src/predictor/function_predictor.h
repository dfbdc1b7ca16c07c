#ifndef LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_
#define LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_

#include <functional>
#include <utility>

#include "predictor/formula.h"

namespace levnet {

// A formula that two functions of the parameters give for all the rows at once. They may throw, and
// need not be thread-safe: this predictor serves one thread only.
class FunctionPredictor final : public Formula {
 public:
  struct Functions {
    std::function<Vector(const Vector&)> values;
    std::function<Matrix(const Vector&)> jacobian;
    // The Jacobian's relative error, if it is more than rounding.
    double inaccuracy;
    // The rows that a call computes.
    Index n_rows;
  };

  FunctionPredictor(Functions functions, const MatrixView& columns, Index n_parameters,
                    const Context& context)
      : Formula(columns, n_parameters, context), functions_(std::move(functions)) {}

  double inaccuracy() const override { return functions_.inaccuracy; }

  void values(const Vector& theta, Range rows, double* out) const override;
  void derivatives(const Vector& theta, Range rows, double* out, Panel z) const override;
  void basis(const Vector& theta, const std::vector<Index>& linear, Range rows, double* out,
             Panel z) const override;
  void rough_derivatives(const Vector& theta, const std::vector<Index>& wanted, Range rows,
                         double* out, Panel z) const override;
  std::shared_ptr<const Formula> on_rows(const std::vector<Index>& rows) const override;
  double cost(Index n_columns) const override;

 private:
  // The latest result of each kind is kept for the other blocks.
  struct Latest {
    Vector theta;
    Vector values;
    Matrix columns;

    bool is_at(const Vector& other) const { return theta.size() > 0 && theta == other; }
    void write(Range rows, double* out, Panel z) const;
  };

  const Vector& all_values(const Vector& theta) const;
  // Forward differences, over that share of each parameter, or that distance from 0.
  void differences(const Vector& theta, const std::vector<Index>& wanted, double share, Range rows,
                   double* out, Panel z) const;

  Functions functions_;
  mutable Latest values_;
  mutable Latest derivatives_;
  mutable Latest differences_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_FUNCTION_PREDICTOR_H_
