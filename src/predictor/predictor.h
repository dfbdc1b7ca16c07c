#ifndef LEVNET_PREDICTOR_PREDICTOR_H_
#define LEVNET_PREDICTOR_PREDICTOR_H_

#include "loss/loss.h"

namespace levnet {

// The outputs f of each observation as functions of the parameters, with their derivatives.
// It hands its outputs to a loss, in whatever ranges of rows suit it, and knows no response.
class Predictor {
 public:
  virtual ~Predictor() = default;

  virtual Index n_parameters() const = 0;
  virtual bool is_linear() const { return false; }
  // The relative error of the derivatives, if it is more than rounding.
  virtual double inaccuracy() const { return 0; }
  // The same of the outputs.
  virtual double value_error() const { return 0; }

  // A column for each output.
  virtual Matrix predict(const Vector& theta) const = 0;
  // Returns the loss at the theta of `at`, and fills in what the derivatives need.
  virtual double evaluate(Evaluation& at, const Loss& loss) const = 0;
  // For one block, row i is the gradient of sum_k mix[i, k] f_k. The mix is 0 in the padding.
  virtual void jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const = 0;

  // Z'f_vv for one output, scaled by the loss. False if it cannot be had within `box`, if any.
  virtual bool bend(const Evaluation& /*at*/, const Loss& /*loss*/, const Box* /*box*/,
                    const Vector& /*direction*/, Vector& /*out*/) const {
    return false;
  }
  // Subtracts sum_i sum_k scores[i, k] Hessian(f_k at row i) from the lower triangle of `gram`, if
  // it can be had.
  virtual void subtract_curvature(const Evaluation& /*at*/, const Loss& /*loss*/,
                                  const Box* /*box*/, Matrix& /*gram*/) const {}

  // See Model::redundancy().
  virtual double redundancy(const Evaluation& /*at*/, const Loss& /*loss*/) const { return 1; }
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_PREDICTOR_H_
