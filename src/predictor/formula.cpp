#include "predictor/formula.h"

#include <cmath>

namespace levnet {
namespace {

void clear_padding(Range rows, double* column) {
  std::fill(column + rows.size(), column + padded(rows.size()), 0.0);
}

}  // namespace

Formula::Formula(const MatrixView& columns, Index n_parameters, const Context& context)
    : columns_(padded(columns.rows()), columns.cols()),
      n_rows_(columns.rows()),
      n_parameters_(n_parameters),
      context_(context) {
  columns_.topRows(n_rows_) = columns;
  for (Index i = n_rows_; i < columns_.rows(); ++i) {
    columns_.row(i) = columns.row(n_rows_ - 1);
  }
}

Matrix Formula::columns_on(const std::vector<Index>& rows) const {
  Matrix picked(rows.size(), columns_.cols());
  for (Index i = 0; i < picked.rows(); ++i) {
    picked.row(i) = columns_.row(rows[i]);
  }
  return picked;
}

template <typename Visit>
void Formula::for_each_block(const Vector& theta, const Visit& visit) const {
  Matrix z(kBlockRows, n_parameters_ + 1);
  context_.in_steps(n_rows_, kBlockRows, [&](Range rows) {
    derivatives(theta, rows, z.col(n_parameters_).data(), panel(z));
    visit(rows, z.topRows(rows.size()));
  });
}

Matrix Formula::predict(const Vector& theta) const {
  Vector outputs(padded(n_rows_));
  context_.in_steps(n_rows_, kBlockRows,
                    [&](Range rows) { values(theta, rows, &outputs[rows.first]); });
  return outputs.head(n_rows_);
}

Matrix Formula::slopes_and_values(const Vector& theta) const {
  Matrix whole(n_rows_, n_parameters_ + 1);
  for_each_block(theta,
                 [&](Range rows, const auto& z) { whole.middleRows(rows.first, rows.size()) = z; });
  return whole;
}

double Formula::evaluate(Evaluation& at, const Loss& loss) const {
  double* outputs = loss.room_for_outputs(at).data;
  double total = 0;
  context_.add_over_slabs(n_rows_, total, [&](Range slab, double& sum) {
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      values(at.theta, rows, outputs + rows.first);
      clear_padding(rows, outputs + rows.first);
      loss.add_rows(at, rows, sum);
    });
  });
  return total;
}

void Formula::jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const {
  double outputs[kBlockRows];
  derivatives(at.theta, rows, outputs, z);
  for (Index j = 0; j < n_parameters_; ++j) {
    clear_padding(rows, z.column(j));
    context_.kernels().multiply(padded(rows.size()), z.column(j), mix.data, z.column(j));
  }
}

// f(theta + h v) = f + h Z v + h^2 f_vv / 2. The last sum is the squared length of h Z v.
bool Formula::bend(const Evaluation& at, const Loss& loss, const Box* box, const Vector& direction,
                   Vector& out) const {
  constexpr double kStep = 0.1;
  const double above_rounding = 1e6 * kEpsilon + 1e5 * value_error();
  const Vector probe = at.theta + kStep * direction;
  if (box != nullptr && !box->contains(probe)) {
    return false;
  }
  const Kernels& kernels = context_.kernels();
  const Index order = n_parameters_;
  Vector sums = Vector::Zero(order + 1);
  context_.add_over_slabs(n_rows_, sums, [&](Range slab, Vector& sum) {
    Matrix z(std::min(kBlockRows, padded(n_rows_)), order + 3);
    double* here = z.col(order).data();
    double* linear = z.col(order + 1).data();
    double* rest = z.col(order + 2).data();
    Matrix room;
    context_.in_steps(slab, kBlockRows, [&](Range rows) {
      const Index count = padded(rows.size());
      const double* scales = loss.mix(at, rows, 0, room).data;
      derivatives(at.theta, rows, here, panel(z));
      values(probe, rows, rest);
      kernels.fill(count, 0, linear);
      for (Index j = 0; j < order; ++j) {
        clear_padding(rows, z.col(j).data());
        kernels.add_scaled(count, kStep * direction[j], z.col(j).data(), linear);
      }
      for (Index i = 0; i < rows.size(); ++i) {
        rest[i] = scales[i] * scales[i] * (rest[i] - here[i] - linear[i]);
        linear[i] *= scales[i];
      }
      clear_padding(rows, rest);
      for (Index j = 0; j < order; ++j) {
        sum[j] += kernels.dot(count, z.col(j).data(), rest);
      }
      sum[order] += kernels.dot(count, linear, linear);
    });
  });
  out = sums.head(order) * (2 / (kStep * kStep));
  return std::sqrt(sums[order]) >= above_rounding * loss.scaled_size(at);
}

// By differences of Z'r, with r and the scales held. Each step moves the fit by a small share of
// the residuals.
void Formula::subtract_curvature(const Evaluation& at, const Loss& loss, const Box* box,
                                 Matrix& gram) const {
  constexpr double kShare = 1e-3;
  const Index order = n_parameters_;
  const Vector scales = loss.scales(at);
  const Vector scores = scales.cwiseProduct(at.residuals.head(n_rows_));
  const auto descent = [&](const Vector& theta) {
    Vector sum = Vector::Zero(order);
    for_each_block(theta, [&](Range rows, const auto& z) {
      for (Index j = 0; j < order; ++j) {
        sum[j] += z.col(j).dot(scores.segment(rows.first, rows.size()));
      }
    });
    return sum;
  };
  const auto clamp = [&](const Vector& theta) {
    return box != nullptr ? box->clamp(theta) : theta;
  };
  Vector squares = Vector::Zero(order);
  for_each_block(at.theta, [&](Range rows, const auto& z) {
    for (Index j = 0; j < order; ++j) {
      squares[j] += z.col(j).cwiseProduct(scales.segment(rows.first, rows.size())).squaredNorm();
    }
  });
  const double noise = std::sqrt(at.loss / static_cast<double>(n_rows_));
  Matrix curvature = Matrix::Zero(order, order);
  Vector movable = Vector::Ones(order);
  for (Index j = 0; j < order; ++j) {
    const Vector step = Vector::Unit(order, j) * (kShare * noise / std::sqrt(squares[j]));
    const Vector above = clamp(at.theta + step);
    const Vector below = clamp(at.theta - step);
    if (squares[j] > 0 && above[j] > below[j]) {
      curvature.col(j) = (descent(above) - descent(below)) / (above[j] - below[j]);
    }
    movable[j] = box != nullptr && box->holds(j) ? 0 : 1;
  }
  curvature = movable.asDiagonal() * curvature;
  gram.topLeftCorner(order, order) -= (curvature + curvature.transpose()) / 2;
}

}  // namespace levnet
