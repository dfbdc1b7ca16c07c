#ifndef LEVNET_MODEL_DEVIANCE_MODEL_H_
#define LEVNET_MODEL_DEVIANCE_MODEL_H_

#include "model/network_model.h"

namespace levnet {

// A network whose outputs are the log of a Poisson mean, or the log odds of each class against the
// first. The loss is the deviance.
//
// Near a point the deviance is a sum of squares, so the same solver serves. Each mean m_c brings
// a layer of rows, with residuals sqrt(w / m_c) (y_c - m_c) and Z = sqrt(w m_c) dlog(m_c)/dtheta.
// Then Z'r is the score and Z'Z is Fisher's information. For two classes, one layer is enough.
class DevianceModel final : public NetworkModel {
 public:
  // `response` has one column of counts, or a column of proportions for each class.
  DevianceModel(NetworkShape shape, const MatrixView& inputs, const MatrixView& response,
                const VectorView& weights, const VectorView& offset, const Context& context);

  Index n_rows() const override;
  double rounding_error(const Evaluation& /*at*/) const override { return rounding_error_; }
  bool has_dispersion() const override { return false; }

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;
  std::unique_ptr<NetworkModel> without_row(Index row) const override;

  double largest_leverage() const override { return static_cast<double>(n_outputs()); }
  Vector per_observation(const Vector& by_row) const override;
  // The square roots of the deviances at withdrawn_outputs().
  Vector withdrawn_residuals(const Evaluation& at, const Matrix& root,
                             const Vector& leverages) const override;
  // Each row's outputs, offset apart, after one step of Fisher scoring on the other rows.
  Matrix withdrawn_outputs(const Evaluation& at, const Matrix& root, const Vector& leverages) const;

 private:
  using Row = Eigen::Ref<Eigen::RowVectorXd, 0, Eigen::InnerStride<>>;

  bool is_count() const { return observed_.cols() == 1; }
  Index n_outputs() const { return network().shape().n_outputs; }
  // Turns row i's outputs, in the last columns of `means`, into its means. Returns its deviance.
  double to_means(Index i, Row means) const;
  // With one output: sqrt(w Var(y)) for some rows.
  Vector scales(const Evaluation& at, Range rows) const;
  // w (y - m), for each output.
  Matrix scores(const Evaluation& at) const;

  Matrix observed_;
  Vector offset_;
  // sum_c y_c log(y_c): the log likelihood of a perfect fit.
  Vector saturated_;
  double rounding_error_;
};

}  // namespace levnet

#endif  // LEVNET_MODEL_DEVIANCE_MODEL_H_
