#ifndef LEVNET_PREDICTOR_RECURSIVE_PREDICTOR_H_
#define LEVNET_PREDICTOR_RECURSIVE_PREDICTOR_H_

#include <mutex>
#include <utility>

#include "predictor/predictor.h"
#include "predictor/recursion.h"

namespace levnet {

// A recursion on the rows of a fit. Its Jacobian follows the run:
//   df(t) = (the network's own gradient) + sum_k (the slope along lag k) df(t - k),
// over the lags at which the network's own output was fed.
class RecursivePredictor final : public Predictor {
 public:
  RecursivePredictor(Recursion recursion, const Context& context)
      : recursion_(std::move(recursion)), context_(context) {}

  Index n_parameters() const override { return recursion_.shape().n_parameters(); }

  Matrix predict(const Vector& theta) const override { return recursion_.run(theta).outputs; }
  double evaluate(Evaluation& at, const Loss& loss) const override;
  void jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const override;
  double redundancy(const Evaluation& at, const Loss& loss) const override;

 private:
  // A block needs the last gradients of the one before. Those are kept as they are found, so the
  // whole Jacobian is never held, and any thread can start anywhere.
  struct State final : Workings {
    Recursion::Run run;
    mutable std::vector<Matrix> carried;
    mutable std::mutex mutex;
  };

  // The gradients of a block, one to a column, after those `carried` into it. `z` is scratch.
  Matrix gradients(const Evaluation& at, Index block, const Matrix& carried, Panel z) const;

  Recursion recursion_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_RECURSIVE_PREDICTOR_H_
