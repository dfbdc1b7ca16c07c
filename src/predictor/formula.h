#ifndef LEVNET_PREDICTOR_FORMULA_H_
#define LEVNET_PREDICTOR_FORMULA_H_

#include <memory>
#include <vector>

#include "predictor/predictor.h"

namespace levnet {

// One output, as any function of parameters in any units. A kind of formula gives values and first
// derivatives, a block of rows at a time. Second derivatives are their differences.
class Formula : public Predictor {
 public:
  Formula(const MatrixView& columns, Index n_parameters, const Context& context);

  Index n_parameters() const override { return n_parameters_; }
  Index n_rows() const { return n_rows_; }
  // The variables. Copies of the last row pad them.
  const Matrix& columns() const { return columns_; }
  const Context& context() const { return context_; }

  // These two write a padded block, and leave anything in the padding.
  virtual void values(const Vector& theta, Range rows, double* out) const = 0;
  virtual void derivatives(const Vector& theta, Range rows, double* out, Panel z) const = 0;
  // The same, where only the columns of the `linear` parameters are wanted, and those are 0.
  // The blocks must come in their order.
  virtual void basis(const Vector& theta, const std::vector<Index>& linear, Range rows, double* out,
                     Panel z) const = 0;
  // The same for the `wanted` parameters, to a few digits at least.
  virtual void rough_derivatives(const Vector& theta, const std::vector<Index>& /*wanted*/,
                                 Range rows, double* out, Panel z) const {
    derivatives(theta, rows, out, z);
  }
  virtual std::shared_ptr<const Formula> on_rows(const std::vector<Index>& rows) const = 0;
  // A cheaper form with a few digits, to explore by, if it has one.
  virtual std::shared_ptr<const Formula> rough() const { return nullptr; }
  // Roughly the operations that all the values take, with that many of those columns.
  virtual double cost(Index n_columns) const = 0;

  Matrix predict(const Vector& theta) const override;
  // The whole Jacobian, and then the values in one more column.
  Matrix slopes_and_values(const Vector& theta) const;
  Matrix slopes(const Vector& theta) const {
    return slopes_and_values(theta).leftCols(n_parameters_);
  }
  double evaluate(Evaluation& at, const Loss& loss) const override;
  void jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const override;
  bool bend(const Evaluation& at, const Loss& loss, const Box* box, const Vector& direction,
            Vector& out) const override;
  void subtract_curvature(const Evaluation& at, const Loss& loss, const Box* box,
                          Matrix& gram) const override;

 protected:
  Matrix columns_on(const std::vector<Index>& rows) const;

 private:
  // Calls visit(rows, z) with each block of the Jacobian, and of the values after it.
  template <typename Visit>
  void for_each_block(const Vector& theta, const Visit& visit) const;

  Matrix columns_;
  Index n_rows_;
  Index n_parameters_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_FORMULA_H_
