#ifndef LEVNET_LOSS_DEVIANCE_LOSS_H_
#define LEVNET_LOSS_DEVIANCE_LOSS_H_

#include "loss/column.h"
#include "loss/loss.h"

namespace levnet {

// What the deviances of counts and of classes share. Each column of the response has a mean m_c,
// and the outputs, with an offset, are the canonical link of the last of them.
class DevianceLoss : public Loss {
 public:
  DevianceLoss(const MatrixView& response, const VectorView& weights, const VectorView& offset,
               const Kernels& kernels);

  double rounding_error(const Evaluation& /*at*/) const override { return rounding_error_; }
  double least_mean(const Evaluation& at) const override { return at.means.minCoeff(); }

  Panel room_for_outputs(Evaluation& at) const override;
  // For one output: sqrt(w Var(y)), where the variance is the product of the means.
  ConstPanel mix(const Evaluation& at, Range rows, Index layer, Matrix& room) const override;
  // w (y - m)
  Matrix scores(const Evaluation& at) const override;
  Vector root_losses(const Matrix& outputs) const override;

 protected:
  // Keeps the residual of a hopeless row finite. Z'r does not depend on it.
  static constexpr double kLeastMean = 1e-100;

  // Turns a block's outputs, in the last columns of `means`, into its means. Returns half the
  // deviance of each row at a weight of 1, less `saturated_`.
  virtual Column to_means(Range rows, Matrix& means) const = 0;
  // The same, but it returns each row's deviance.
  Column deviances(Range rows, Matrix& means) const;
  // Gives the rows that pad these a mean whose root is finite.
  static void pad_means(Evaluation& at, Range rows);

  const Matrix& observed() const { return observed_; }
  Eigen::Map<const Column> offset(Range rows) const { return block_of(offset_, rows); }
  const ColumnMath& math() const { return math_; }

 private:
  ColumnMath math_;
  Matrix observed_;
  Vector offset_;
  // sum_c y_c log(y_c): the log likelihood of a perfect fit.
  Vector saturated_;
  double rounding_error_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_DEVIANCE_LOSS_H_
