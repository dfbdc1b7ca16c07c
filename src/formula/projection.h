#ifndef LEVNET_FORMULA_PROJECTION_H_
#define LEVNET_FORMULA_PROJECTION_H_

#include "formula/sample.h"

namespace levnet {

// Golub and Pereyra's variable projection: a sample's sum of squares as a function of the nonlinear
// parameters alone, with the linear ones solved at each point. It holds the whole Jacobian, and
// serves one thread.
class Projection final : public Model {
 public:
  // The parameters in neither list are held by the sample's box.
  Projection(const Sample& sample, std::vector<Index> linear, std::vector<Index> nonlinear);

  // From all the parameters, of which the linear ones are ignored.
  void evaluate_from(const Vector& whole, Evaluation& at) const;
  static const Vector& whole_theta(const Evaluation& at) { return at.cache; }
  // The squared length of the weighted response.
  double response_size() const { return response_size_; }
  // Roughly the operations spent so far.
  double work() const { return work_; }

  Index n_observations() const override { return sample_.n_rows(); }
  Index n_parameters() const override { return static_cast<Index>(nonlinear_.size()); }
  double rounding_error(const Evaluation& at) const override;
  std::optional<double> dispersion() const override { return std::nullopt; }
  double least_mean(const Evaluation& /*at*/) const override { return 1; }
  const Box* box() const override { return bounded_ ? &box_ : nullptr; }

  void evaluate(Evaluation& at) const override;
  // Kaufman's: the columns of the whole Jacobian, less what the linear columns explain.
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;

 private:
  void weigh(double* column) const;
  // Takes the first `count` columns of `basis` out of `column`, and adds what it took to `shares`.
  void remove_span(const Matrix& basis, Index count, double* column, double* shares) const;
  // For the `free` parameters. False if a column is not finite, or too large to square.
  bool solve_linear(const std::vector<Index>& free, Evaluation& at) const;

  const Sample& sample_;
  std::vector<Index> linear_;
  std::vector<Index> nonlinear_;
  Box box_;
  bool bounded_;
  Vector response_;
  Vector root_weights_;
  double response_size_;
  mutable double work_ = 0;
  mutable Vector target_;
  mutable Matrix columns_;
  mutable Matrix triangle_;
  mutable std::vector<Index> free_;
};

}  // namespace levnet

#endif  // LEVNET_FORMULA_PROJECTION_H_
