#include "objective/objective.h"

#include <utility>

#include "objective/class_tangent.h"
#include "objective/pair_products.h"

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

const NetworkPredictor* Objective::network() const {
  return dynamic_cast<const NetworkPredictor*>(&predictor());
}

std::unique_ptr<NormalEquations> Objective::normal_equations() const {
  if (network() == nullptr || parts_.smoothness || parts_.box) {
    return nullptr;
  }
  return by_pair_products(*network(), loss(), context());
}

Vector Objective::squared_norms(const Evaluation& at, const Matrix& root) const {
  if (loss().n_outputs() == 1 || parts_.box) {
    return {};
  }
  return class_squared_norms({*network(), loss(), at, root, context()});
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

// With one output, information W and score s, the move is -h / (1 - h) of s / W.
Matrix Objective::withdrawn_outputs(const Evaluation& at, const Matrix& root,
                                    const Vector& leverages) const {
  const Matrix outputs = predictor().predict(at.theta);
  if (loss().n_outputs() > 1) {
    return outputs - class_withdrawals({*network(), loss(), at, root, context()});
  }
  const Vector moves =
      divide_by_remainder(at.residuals.head(n_observations()), leverages).cwiseProduct(leverages);
  return outputs - moves.cwiseQuotient(loss().scales(at));
}

}  // namespace levnet
