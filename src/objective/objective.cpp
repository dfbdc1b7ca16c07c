#include "objective/objective.h"

#include <utility>

#include "algebra/triangle.h"

namespace levnet {

Objective::Objective(Parts parts, const Context& context)
    : Model(context), parts_(std::move(parts)) {
  const Index n_layers =
      loss().n_layers() + (parts_.smoothness ? parts_.smoothness->n_layers() : 0);
  n_rows_ =
      n_layers > 1 || parts_.smoothness ? n_layers * loss().layer_rows() : loss().n_observations();
}

Objective Objective::without_row(Index row) const { return with_loss(loss().without_row(row)); }

Objective Objective::with_loss(std::shared_ptr<const Loss> other) const {
  Parts changed = parts_;
  changed.loss = std::move(other);
  return {std::move(changed), context()};
}

Objective Objective::holding(Index j, double value) const {
  const Vector unbounded = Vector::Constant(n_parameters(), kInfinity);
  Box bounds = box() != nullptr ? *box() : Box{-unbounded, unbounded};
  bounds.lower[j] = bounds.upper[j] = value;
  Parts changed = parts_;
  changed.box = std::make_shared<Box>(std::move(bounds));
  return {std::move(changed), context()};
}

void Objective::evaluate(Evaluation& at) const {
  at.residuals.resize(padded(n_rows_));
  auto beyond_data = at.residuals.tail(padded(n_rows_) - n_observations());
  beyond_data.setZero();
  at.loss = at.data_loss = predictor().evaluate(at, loss());
  if (parts_.smoothness) {
    parts_.smoothness->evaluate(at);
    at.loss = loss().is_least_squares() ? at.residuals.squaredNorm()
                                        : at.data_loss + beyond_data.squaredNorm();
  }
}

void Objective::jacobian(const Evaluation& at, Range rows, Panel z) const {
  const Index layer = rows.first / loss().layer_rows();
  const Index first = rows.first % loss().layer_rows();
  const Range observed = {first, std::min(first + kBlockRows, n_observations())};
  if (layer >= loss().n_layers()) {
    parts_.smoothness->jacobian(at, observed, layer - loss().n_layers(), z);
    return;
  }
  Matrix room;
  predictor().jacobian(at, observed, loss().mix(at, observed, layer, room), z);
  for (Index j = 0; box() != nullptr && j < box()->lower.size(); ++j) {
    if (box()->holds(j)) {
      std::fill_n(z.column(j), padded(observed.size()), 0.0);
    }
  }
  // The last block of a layer is filled up.
  if (observed.size() < rows.size()) {
    const Index order = n_parameters();
    for (Index j = 0; j < order; ++j) {
      std::fill(z.column(j) + padded(observed.size()), z.column(j) + padded(rows.size()), 0.0);
    }
  }
}

bool Objective::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  if (loss().n_outputs() > 1 || parts_.smoothness ||
      !predictor().bend(at, loss(), box(), direction, out)) {
    return false;
  }
  for (Index j = 0; box() != nullptr && j < out.size(); ++j) {
    out[j] = box()->holds(j) ? 0 : out[j];
  }
  return true;
}

bool Objective::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  predictor().subtract_curvature(at, loss(), box(), gram);
  const Vector excess = loss().excess_information(at);
  if (excess.size() > 0) {
    add_information(at, excess, gram);
  }
  if (parts_.smoothness) {
    parts_.smoothness->subtract_curvature(at, gram);
  }
  return true;
}

// The kernels add only squares, so the two signs go in turn.
void Objective::add_information(const Evaluation& at, const Vector& excess, Matrix& gram) const {
  const Index order = n_parameters();
  Matrix z = row_block(order, n_observations());
  for (const double sign : {1.0, -1.0}) {
    const Matrix mix = (sign * excess).cwiseMax(0.0).cwiseSqrt();
    Matrix sum = Matrix::Zero(z.cols(), z.cols());
    context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
      predictor().jacobian(at, rows, panel(mix).from(rows.first, 0), panel(z));
      context().kernels().add_gram(padded(rows.size()), panel(z), order, panel(sum));
    });
    gram.topLeftCorner(order, order) += sign * sum.topLeftCorner(order, order);
  }
}

Vector Objective::per_observation(const Vector& by_row) const {
  Vector sums = by_row.head(n_observations());
  for (Index layer = 1; layer < loss().n_layers(); ++layer) {
    sums += by_row.segment(layer * loss().layer_rows(), n_observations());
  }
  return sums;
}

Vector Objective::withdrawn_residuals(const Evaluation& at, const Matrix& root,
                                      const Vector& leverages) const {
  if (loss().is_least_squares()) {
    return Model::withdrawn_residuals(at, root, leverages);
  }
  Vector roots = loss().root_losses(withdrawn_outputs(at, root, leverages));
  if (loss().n_outputs() > 1 || !roots.hasNaN()) {
    return roots;
  }
  // Where the step overshoots to an impossible mean, Pearson's residual stands in.
  return roots.array().isNaN().select(Model::withdrawn_residuals(at, root, leverages), roots);
}

// From Var(f_k + f_l) = G_kk + 2 G_kl + G_ll.
Matrix Objective::output_covariances(const Evaluation& at, const Matrix& root) const {
  const Index n = n_observations();
  const Index count = loss().n_outputs();
  const Matrix padded_root = with_padding(root);
  Matrix z = row_block(n_parameters());
  const auto variance = [&](Index k, Index l) -> Vector {
    Matrix mix = Matrix::Zero(padded(n), count);
    mix.col(k).head(n).setOnes();
    mix.col(l).head(n).setOnes();
    Vector variances = Vector::Zero(padded(n));
    context().in_steps(n, kBlockRows, [&](Range rows) {
      predictor().jacobian(at, rows, panel(mix).from(rows.first, 0), panel(z));
      context().kernels().add_squared_norms(padded(rows.size()), panel(z), root.rows(),
                                            panel(padded_root), {0, root.cols()}, false,
                                            &variances[rows.first]);
    });
    return variances.head(n);
  };
  Matrix covariances(n, count * count);
  for (Index k = 0; k < count; ++k) {
    covariances.col(k + count * k) = variance(k, k);
    for (Index l = 0; l < k; ++l) {
      covariances.col(k + count * l) = covariances.col(l + count * k) =
          (variance(k, l) - covariances.col(k + count * k) - covariances.col(l + count * l)) / 2;
    }
  }
  return covariances;
}

// With G the covariance of a row's outputs, W its information and s its score, the outputs move by
// -(G^-1 - W)^-1 s = -G (G - G W G)^-1 G s. With one output that is -h / (1 - h) of s / W.
Matrix Objective::withdrawn_outputs(const Evaluation& at, const Matrix& root,
                                    const Vector& leverages) const {
  const Index n = n_observations();
  const Index count = loss().n_outputs();
  Matrix outputs = predictor().predict(at.theta);
  if (count == 1) {
    const Vector moves =
        divide_by_remainder(at.residuals.head(n), leverages).cwiseProduct(leverages);
    return outputs - moves.cwiseQuotient(loss().scales(at));
  }

  const Matrix covariances = output_covariances(at, root);
  const Matrix scores = loss().scores(at);
  Triangle triangle(count, context());
  for (Index i = 0; i < n; ++i) {
    const Vector entries = covariances.row(i);
    const Matrix g = Eigen::Map<const Matrix>(entries.data(), count, count);
    const Matrix information = loss().information(at, i);
    Vector move = g * scores.row(i).transpose();
    if (triangle.factorise(g - g * information * g, g.diagonal() * 1e-12)) {
      triangle.solve(move);
      outputs.row(i) -= (g * move).transpose();
    } else {
      outputs.row(i).setConstant(kNotANumber);
    }
  }
  return outputs;
}

}  // namespace levnet
