#include "predictor/function_predictor.h"

namespace levnet {

void FunctionPredictor::Latest::write(Range rows, double* out, Panel z) const {
  std::copy_n(values.data() + rows.first, rows.size(), out);
  for (Index j = 0; j < columns.cols(); ++j) {
    std::copy_n(columns.col(j).data() + rows.first, rows.size(), z.column(j));
  }
}

const Vector& FunctionPredictor::all_values(const Vector& theta) const {
  if (!values_.is_at(theta)) {
    values_ = {theta, functions_.values(theta), {}};
  }
  return values_.values;
}

void FunctionPredictor::values(const Vector& theta, Range rows, double* out) const {
  std::copy_n(all_values(theta).data() + rows.first, rows.size(), out);
}

void FunctionPredictor::derivatives(const Vector& theta, Range rows, double* out, Panel z) const {
  if (!derivatives_.is_at(theta)) {
    derivatives_ = {theta, all_values(theta), functions_.jacobian(theta)};
  }
  derivatives_.write(rows, out, z);
}

void FunctionPredictor::differences(const Vector& theta, const std::vector<Index>& wanted,
                                    double share, Range rows, double* out, Panel z) const {
  if (rows.first == 0) {
    differences_ = {theta, all_values(theta), Matrix::Zero(n_rows(), n_parameters())};
    for (const Index j : wanted) {
      Vector moved = theta;
      moved[j] += theta[j] == 0 ? share : share * theta[j];
      differences_.columns.col(j) =
          (functions_.values(moved) - differences_.values) / (moved[j] - theta[j]);
    }
  }
  differences_.write(rows, out, z);
}

// A difference is exact in a linear parameter.
void FunctionPredictor::basis(const Vector& theta, const std::vector<Index>& linear, Range rows,
                              double* out, Panel z) const {
  differences(theta, linear, 1, rows, out, z);
}

void FunctionPredictor::rough_derivatives(const Vector& theta, const std::vector<Index>& wanted,
                                          Range rows, double* out, Panel z) const {
  differences(theta, wanted, 1e-8, rows, out, z);
}

std::shared_ptr<const Formula> FunctionPredictor::on_rows(const std::vector<Index>& rows) const {
  const auto pick = [rows](const Matrix& whole) {
    Matrix part(rows.size(), whole.cols());
    for (Index i = 0; i < part.rows(); ++i) {
      part.row(i) = whole.row(rows[i]);
    }
    return part;
  };
  Functions part = functions_;
  part.values = [pick, all = functions_.values](const Vector& theta) -> Vector {
    return pick(all(theta));
  };
  part.jacobian = [pick, all = functions_.jacobian](const Vector& theta) {
    return pick(all(theta));
  };
  return std::make_shared<FunctionPredictor>(part, columns_on(rows), n_parameters(), context());
}

// An interpreted call costs as much as many rows.
double FunctionPredictor::cost(Index n_columns) const {
  return static_cast<double>((1 + n_columns) * (20000 + 50 * functions_.n_rows));
}

}  // namespace levnet
