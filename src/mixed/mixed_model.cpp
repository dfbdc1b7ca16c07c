#include "mixed/mixed_model.h"

#include <cmath>
#include <utility>

#include "mixed/variances.h"

namespace levnet {
namespace {

// The effects are taken as found when a step promises less than this share of the cost.
constexpr double kFound = 1e-11;

Places all_places(const GroupedRows& rows, const Vector& components, const Places& also) {
  const Places prior = rows.effects().prior(components).rows.places;
  Places places(prior.rows(), rows.size() + prior.cols() + also.cols());
  places.leftCols(rows.size()) = rows.places();
  places.middleCols(rows.size(), prior.cols()) = prior;
  if (also.size() > 0) {
    places.rightCols(also.cols()) = also;
  }
  return places;
}

}  // namespace

MixedModel::MixedModel(GroupedRows rows, Vector components, Estimation estimation,
                       const Places& also)
    : Model(rows.objective().context()),
      rows_(std::move(rows)),
      components_(std::move(components)),
      estimation_(estimation),
      pattern_(all_places(rows_, components_, also), effects().size()) {}

double MixedModel::rounding_error(const Evaluation& at) const {
  return state(at).prior.gain * rows_.objective().rounding_error(state(at).data) + kFound * at.loss;
}

double MixedModel::least_mean(const Evaluation& at) const {
  return loss().least_mean(state(at).data);
}

Matrix MixedModel::mix(const Evaluation& data, Index layer) const {
  Matrix room;
  Matrix mix(n_observations(), loss().n_outputs());
  context().in_steps(n_observations(), kBlockRows, [&](Range rows) {
    const ConstPanel block = loss().mix(data, rows, layer, room);
    for (Index k = 0; k < mix.cols(); ++k) {
      std::copy_n(block.column(k), rows.size(), &mix(rows.first, k));
    }
  });
  return mix;
}

Vector MixedModel::data_residuals(const Evaluation& data) const {
  const Index n = n_observations();
  Vector residuals(n_data_rows());
  for (Index layer = 0; layer < loss().n_layers(); ++layer) {
    residuals.segment(layer * n, n) = data.residuals.segment(layer * loss().layer_rows(), n);
  }
  return residuals;
}

Matrix MixedModel::gradients(const Evaluation& at) const {
  const Index n = n_observations();
  Matrix gradients(n_parameters(), n_data_rows());
  for (Index layer = 0; layer < loss().n_layers(); ++layer) {
    gradients.middleCols(layer * n, n) =
        rows_.gradients(at.theta, state(at).outputs, mix(state(at).data, layer));
  }
  return gradients;
}

SparseRows MixedModel::design(const SparseRows& loadings, const Prior& prior) {
  const Index count = loadings.places.cols() + prior.rows.places.cols();
  SparseRows design = {Places(loadings.places.rows(), count),
                       Matrix(loadings.places.rows(), count)};
  design.places << loadings.places, prior.rows.places;
  design.values << loadings.values, prior.rows.values;
  design.values.topLeftCorner(prior.scales.size(), loadings.values.cols()).array().colwise() *=
      prior.scales.array();
  return design;
}

double MixedModel::move_to(const Vector& theta, const Matrix& population, const Vector& standard,
                           State& state, Vector& residuals) const {
  const Vector scales = effects().by_effect(state.prior.scales);
  state.outputs = rows_.outputs(theta, population, scales.cwiseProduct(standard));
  Evaluation& data = state.data;
  data.residuals.setZero(padded(rows_.objective().n_rows()));
  const Panel room = loss().room_for_outputs(data);
  for (Index k = 0; k < loss().n_outputs(); ++k) {
    std::fill_n(room.column(k), padded(n_observations()), 0.0);
    std::copy_n(state.outputs.values.col(k).data(), n_observations(), room.column(k));
  }
  data.loss = 0;
  context().in_steps(n_observations(), kBlockRows,
                     [&](Range rows) { loss().add_rows(data, rows, data.loss); });
  data.data_loss = data.loss;
  residuals << data_residuals(data), -state.prior.rows.spread(standard.transpose()).transpose();
  return data.loss + residuals.tail(effects().size()).squaredNorm();
}

void MixedModel::linearise(State& state) const {
  const Index n = n_observations();
  state.loadings.places = rows_.places().replicate(1, loss().n_layers());
  state.loadings.values.resize(rows_.places().rows(), n_data_rows());
  for (Index layer = 0; layer < loss().n_layers(); ++layer) {
    state.loadings.values.middleCols(layer * n, n) =
        rows_.loadings(state.outputs, mix(state.data, layer));
  }
  state.design = design(state.loadings, state.prior);
  state.factor.emplace(pattern_, state.design);
}

// Gauss-Newton steps in the effects, halved until they gain. They set out from the latest effects.
void MixedModel::evaluate(Evaluation& at) const {
  constexpr int kMostSteps = 30;
  constexpr double kShortestStep = 1e-3;
  Latent& latent = at.latent;
  if (latent.components.size() == 0) {
    latent = {components_, Vector::Zero(effects().size())};
  }
  const auto found = std::make_shared<State>();
  State& state = *found;
  state.prior = effects().prior(latent.components);
  const Vector scales = effects().by_effect(state.prior.scales);
  const Matrix population = rows_.population(at.theta);
  Vector standard = (scales.array() > 0).select(latent.effects.cwiseQuotient(scales), 0.0);
  Vector residuals(n_rows());
  const auto cost_at = [&](const Vector& point) {
    return move_to(at.theta, population, point, state, residuals);
  };
  double cost = cost_at(standard);
  if (!std::isfinite(cost)) {
    cost = cost_at(standard.setZero());
  }
  linearise(state);
  for (int count = 0; count < kMostSteps; ++count) {
    const Matrix descent = state.design.gather(residuals.transpose(), effects().size());
    const Vector step = state.factor->solve(descent).transpose();
    if (!(descent.row(0).dot(step) >
          kFound * cost + rows_.objective().rounding_error(state.data))) {
      break;
    }
    double length = 1;
    double lower = cost_at(standard + step);
    while (!(lower < cost) && length > 0) {
      length = length > kShortestStep ? length / 2 : 0;
      lower = cost_at(standard + length * step);
    }
    standard += length * step;
    cost = lower;
    if (length == 0 || (rows_.is_additive() && loss().is_least_squares())) {
      break;
    }
    linearise(state);
  }
  latent.effects = scales.cwiseProduct(standard);
  latent.log_volume = state.factor->log_determinant() - state.prior.log_determinant -
                      n_weighted() * std::log(state.prior.gain);
  at.loss = at.data_loss = std::isfinite(latent.log_volume) ? state.prior.gain * cost : kNotANumber;
  at.residuals.setZero(padded(n_rows()));
  at.residuals.head(n_rows()) = std::sqrt(state.prior.gain) * residuals;
  at.workings = found;
}

const Matrix& MixedModel::projected(const Evaluation& at) const {
  const State& own = state(at);
  const std::scoped_lock lock(own.mutex_);
  if (own.projected_.size() == 0) {
    const Matrix z = gradients(at);
    Matrix rest = own.design.spread(own.factor->solve(own.design.gather(z, effects().size())));
    rest.leftCols(z.cols()) -= z;
    rest *= -std::sqrt(own.prior.gain);
    own.projected_ = std::move(rest);
  }
  return own.projected_;
}

void MixedModel::jacobian(const Evaluation& at, Range rows, Panel z) const {
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> block(z.data, padded(rows.size()), n_parameters(),
                                                    Eigen::OuterStride<>(z.stride));
  block.topRows(rows.size()) = projected(at).middleCols(rows.first, rows.size()).transpose();
  block.bottomRows(block.rows() - rows.size()).setZero();
}

// By differences: r(theta + h v) = r - h Z v - h^2 f_vv / 2.
bool MixedModel::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  constexpr double kStep = 0.1;
  constexpr double kAboveRounding = 1e-6;
  if (!rows_.is_additive() || !loss().is_least_squares() || is_linear()) {
    return false;
  }
  const Vector linear = projected(at).transpose() * (kStep * direction);
  if (linear.squaredNorm() < kAboveRounding * kAboveRounding * at.loss) {
    return false;
  }
  Evaluation probe;
  probe.theta = at.theta + kStep * direction;
  probe.latent = at.latent;
  evaluate(probe);
  out = projected(at) * ((at.residuals - probe.residuals).head(n_rows()) - linear) *
        (2 / (kStep * kStep));
  return out.allFinite();
}

bool MixedModel::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  if (!rows_.is_additive()) {
    return false;
  }
  Evaluation data = state(at).data;
  data.theta = at.theta;
  data.cache = rows_.objective().evaluated_at(at.theta).cache;
  Matrix curvature = Matrix::Zero(gram.rows(), gram.cols());
  rows_.objective().predictor().subtract_curvature(data, loss(), box(), curvature);
  gram += state(at).prior.gain * curvature;
  return true;
}

bool MixedModel::tune_variances(Evaluation& at, Vector& decay, const Tuning& tuning) const {
  if (!has_variances()) {
    return false;
  }
  const VarianceLikelihood likelihood(*this, at, decay, tuning.relative_decay);
  const Vector components = likelihood.best_components(tuning.least_gain);
  if (components == at.latent.components) {
    return false;
  }
  Evaluation moved;
  moved.theta = at.theta;
  moved.latent = {components, at.latent.effects};
  evaluate(moved);
  if (!std::isfinite(moved.loss)) {
    return false;
  }
  decay *= likelihood.decay_factor(components);
  at = std::move(moved);
  return true;
}

Vector MixedModel::per_observation(const Vector& by_row) const {
  const Index n = n_observations();
  const Places& places = rows_.places();
  const auto of_prior = by_row.segment(n_data_rows(), effects().size());
  Vector sums = Eigen::Map<const Matrix>(by_row.data(), n, loss().n_layers()).rowwise().sum();
  Vector counts = Vector::Zero(effects().size());
  for (Index t = 0; t < effects().n_terms(); ++t) {
    for (Index i = 0; i < n; ++i) {
      counts[places(t, i)] += 1;
    }
    for (Index i = 0; i < n; ++i) {
      sums[i] += of_prior[places(t, i)] / counts[places(t, i)];
    }
  }
  return sums.array() + (counts.array() == 0).select(of_prior, 0.0).sum() / static_cast<double>(n);
}

Matrix MixedModel::row_leverages(const Evaluation& at, const Matrix& root) const {
  Matrix leverages(n_rows(), 2);
  leverages << SelectedInverse(*state(at).factor).forms(state(at).design, state(at).design),
      (root.transpose() * projected(at)).colwise().squaredNorm().transpose();
  return leverages;
}

// Each row is withdrawn from theta's estimate, the prior's rows too: without that row an effect is
// free, so its group says nothing of the level. The leverage is then theta's part of what the
// effects leave (Christensen, Pearson and Johnson).
Vector MixedModel::withdrawn_residuals(const Evaluation& at, const Matrix& root,
                                       const Vector& /*leverages*/) const {
  const Matrix parts = row_leverages(at, root);
  const Vector left = 1 - parts.col(0).array();
  const Vector residuals = at.residuals.head(n_rows());
  const Vector leverages =
      (left.array() > kLeastRemainder).select(parts.col(1).cwiseQuotient(left), 0.0);
  Vector squares = divide_by_remainder(residuals, leverages).cwiseAbs2();
  auto of_prior = squares.tail(effects().size());
  of_prior = of_prior.array().isNaN().select(0.0, of_prior);
  // The residuals of a deviance are Pearson's.
  const double pearson = residuals.squaredNorm();
  return (per_observation(squares) * (pearson > 0 ? at.loss / pearson : 1)).cwiseSqrt();
}

}  // namespace levnet
