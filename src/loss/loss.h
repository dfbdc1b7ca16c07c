#ifndef LEVNET_LOSS_LOSS_H_
#define LEVNET_LOSS_LOSS_H_

#include <memory>

#include "model/model.h"

namespace levnet {

// What a predictor's outputs f cost, given the response.
//
// Near a point every loss is a sum of squares, so one solver serves. An observation has a row in
// each layer: a residual r, and a row of Z, the gradient of a mix of its outputs. Then Z'r is the
// score and Z'Z is Fisher's information. With one output there is one layer, and the mix is a
// scale.
class Loss {
 public:
  Loss(const VectorView& weights, std::optional<double> dispersion)
      : n_observations_(weights.size()),
        root_weights_(Vector::Zero(padded(weights.size()))),
        dispersion_(dispersion) {
    root_weights_.head(weights.size()) = weights.cwiseSqrt();
  }
  virtual ~Loss() = default;

  Index n_observations() const { return n_observations_; }
  virtual Index n_outputs() const { return 1; }
  virtual Index n_layers() const { return 1; }
  // The rows from one layer to the next: the observations, filled up to whole blocks.
  Index layer_rows() const { return (n_observations_ + kBlockRows - 1) / kBlockRows * kBlockRows; }
  // sqrt(w), padded.
  const Vector& root_weights() const { return root_weights_; }

  // Whether the loss is the residuals' sum of squares everywhere, and not only near a point.
  virtual bool is_least_squares() const { return false; }
  std::optional<double> dispersion() const { return dispersion_; }
  virtual double rounding_error(const Evaluation& at) const = 0;
  virtual double least_mean(const Evaluation& /*at*/) const { return 1; }

  // Where in `at` the predictor is to write its outputs, with their padding.
  virtual Panel room_for_outputs(Evaluation& at) const = 0;
  // Turns the outputs of some observations into their residuals, and adds their loss to `sum`.
  virtual void add_rows(Evaluation& at, Range rows, double& sum) const = 0;

  // A column for each output, for some observations in one layer, padded. It may be kept in `room`.
  virtual ConstPanel mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const = 0;
  // -dloss/df / 2, with a column for each output, padded.
  virtual Matrix scores(const Evaluation& at) const = 0;
  // Several outputs are the log odds of classes, with their probabilities in the `means`. For a
  // block, this writes their scores and their information diag(u sqrt(w)) - uu', as u and its
  // diagonal.
  virtual void inform(const Evaluation& /*at*/, Range /*rows*/, Panel /*scores*/, Panel /*u*/,
                      Panel /*diagonal*/) const {}
  // The square root of each observation's loss at other outputs. It is NaN where they are.
  virtual Vector root_losses(const Matrix& outputs) const = 0;

  // The rest of the derivatives are for one output. Its mix, for all the observations.
  Vector scales(const Evaluation& at) const {
    Matrix room;
    return Eigen::Map<const Vector>(mix(at, {0, n_observations_}, 0, room).data, n_observations_);
  }
  // Each observation's observed information less Fisher's, padded. Empty where they are equal.
  virtual Vector excess_information(const Evaluation& /*at*/) const { return {}; }
  // The size of the scaled outputs, to which their rounding error is proportional.
  virtual double scaled_size(const Evaluation& at) const { return scales(at).norm(); }

  std::unique_ptr<Loss> without_row(Index row) const {
    std::unique_ptr<Loss> reduced = clone();
    reduced->root_weights_[row] = 0;
    return reduced;
  }

  // Each observation counts that many times.
  std::unique_ptr<Loss> repeated(const VectorView& counts) const {
    std::unique_ptr<Loss> resampled = clone();
    resampled->root_weights_.head(n_observations_).array() *= counts.array().sqrt();
    return resampled;
  }

 private:
  virtual std::unique_ptr<Loss> clone() const = 0;

  Index n_observations_;
  Vector root_weights_;
  std::optional<double> dispersion_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_LOSS_H_
