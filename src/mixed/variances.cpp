#include "mixed/variances.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <utility>

#include "algebra/triangle.h"

namespace levnet {
namespace {

constexpr double kDifference = 1e-3;

// The lower triangle of x x', padded.
Matrix outer_products(const Matrix& x, const Context& context) {
  Matrix block = row_block(x.rows(), x.cols());
  Matrix sum = Matrix::Zero(block.cols(), block.cols());
  context.in_steps(x.cols(), kBlockRows, [&](Range rows) {
    block.topLeftCorner(rows.size(), x.rows()) = x.middleCols(rows.first, rows.size()).transpose();
    block.middleRows(rows.size(), padded(rows.size()) - rows.size()).setZero();
    context.kernels().add_gram(padded(rows.size()), panel(block), x.rows(), panel(sum));
  });
  return sum;
}

// R R' inverts the Hessian among the `free` coordinates, with its curvatures made positive.
Matrix inverse_root(const Matrix& hessian, const Vector& free) {
  constexpr double kFlattest = 1e-2;
  const Eigen::SelfAdjointEigenSolver<Matrix> spectrum(free.asDiagonal() * hessian *
                                                       free.asDiagonal());
  const Vector curvatures = spectrum.eigenvalues().cwiseAbs().cwiseMax(kFlattest);
  return free.asDiagonal() * spectrum.eigenvectors() *
         curvatures.cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace

VarianceLikelihood::VarianceLikelihood(const MixedModel& model, const Evaluation& at, Vector decay,
                                       bool relative)
    : model_(model), at_(at), decay_(std::move(decay)), relative_(relative) {
  // Beyond these, the subtraction in point_at() leaves too few digits.
  constexpr double kLargestRatio = 1e8;
  constexpr double kLeastWhite = 1e-6;
  constexpr double kWhiteUnit = 0.01;
  const Effects& effects = model.effects();
  const MixedModel::State& state = MixedModel::state(at);
  Matrix x(model.n_parameters() + 1, model.n_data_rows());
  x << model.gradients(at), model.data_residuals(state.data).transpose() +
                                state.loadings.spread(at.latent.effects.transpose());
  gram_ = outer_products(x, model.context());
  cross_ = state.loadings.gather(x, effects.size());

  const Index count = effects.n_components();
  information_.setZero(count);
  units_.setOnes(count);
  Vector lowest = Vector::Zero(count);
  for (Index t = 0; t < effects.n_terms() && !effects.is_serial(t); ++t) {
    const Term& term = effects.terms()[t];
    const double total = state.loadings.values.row(t).squaredNorm();
    information_[term.component] = term.moves_parameters ? 0 : total / model.n_weighted();
    units_[term.component] = total > 0 ? static_cast<double>(term.n_levels) / total : 1;
  }
  Vector highest = kLargestRatio * units_;
  if (effects.is_serial()) {
    // A memory longer than all the series together cannot be told from their mean.
    highest.tail(2) << static_cast<double>(effects.terms().back().n_levels), 1 - kWhiteUnit;
    lowest[count - 1] = kLeastWhite;
    units_[count - 1] = kWhiteUnit;
  }
  const auto searched = [&](const Vector& values) -> Vector {
    return values.cwiseQuotient(units_).array().log1p();
  };
  lower_ = searched(lowest);
  upper_ = searched(highest);
  present_ = searched(at.latent.components);
}

Vector VarianceLikelihood::components_at(const Vector& x) const {
  return x.unaryExpr([](double value) { return std::expm1(value); }).cwiseProduct(units_);
}

double VarianceLikelihood::decay_factor(const Vector& components) const {
  return relative_ && !model_.dispersion()
             ? (1 + information_.dot(at_.latent.components)) / (1 + information_.dot(components))
             : 1;
}

// X'V^-1 X = X'X - X'J M^-1 J'X, and log |V| = log |M| less that of the prior's precision.
VarianceLikelihood::Point VarianceLikelihood::point_at(const Vector& x, bool with_root) const {
  constexpr double kRidge = 1e-13;
  constexpr double kImmovable = 1e100;
  const Context& context = model_.context();
  const Index order = model_.n_parameters();
  Point point;
  point.components = components_at(x);
  const Prior prior = model_.effects().prior(point.components);
  const SparseFactor factor(model_.pattern(),
                            MixedModel::design(MixedModel::state(at_).loadings, prior));
  const Vector scales = model_.effects().by_effect(prior.scales);
  const Matrix gram =
      prior.gain * (gram_ - outer_products(factor.whiten(cross_ * scales.asDiagonal()), context));

  const Vector decay = decay_factor(point.components) * decay_;
  Vector diagonal = decay + kRidge * gram.diagonal().head(order);
  double n_free = 0;
  for (Index j = 0; j < order; ++j) {
    const bool pinned = model_.box() != nullptr && model_.box()->pins(at_.theta, j);
    diagonal[j] = pinned || diagonal[j] == 0 ? kImmovable : diagonal[j];
    n_free += decay[j] == 0 && diagonal[j] < kImmovable ? 1 : 0;
  }
  const Vector descent = gram.row(order).head(order).transpose() - decay.cwiseProduct(at_.theta);
  double cost = gram(order, order) + decay.dot(at_.theta.cwiseAbs2());
  Triangle triangle(order, context);
  if (!triangle.factorise(gram, diagonal)) {
    return point;
  }
  Vector step = descent;
  triangle.solve(step);
  cost -= step.dot(descent);

  const double df = model_.n_weighted() - (model_.is_restricted() ? n_free : 0);
  point.dispersion = model_.dispersion().value_or(cost / df);
  double criterion = model_.dispersion() ? cost / point.dispersion : df * std::log(cost);
  criterion +=
      factor.log_determinant() - prior.log_determinant - model_.n_weighted() * std::log(prior.gain);
  if (model_.is_restricted()) {
    const Vector precisions = (decay.array() > 0 && diagonal.array() < kImmovable).select(decay, 1);
    criterion += triangle.log_determinant() - precisions.array().log().sum();
  }
  if (std::isfinite(criterion)) {
    point.criterion = criterion;
  }
  if (with_root) {
    point.root = triangle.inverse_root().topLeftCorner(order, order);
  }
  return point;
}

// By central differences, about the nearest point that leaves them room.
VarianceLikelihood::Slopes VarianceLikelihood::slopes_at(const Vector& x) const {
  const Index count = x.size();
  const Vector centre = x.array().max(lower_.array() + kDifference);
  const Matrix steps = kDifference * Matrix::Identity(count, count);
  const double middle = point_at(centre).criterion;
  Slopes slopes = {Vector(count), Matrix(count, count)};
  Vector above(count);
  for (Index j = 0; j < count; ++j) {
    above[j] = point_at(centre + steps.col(j)).criterion - middle;
    const double below = point_at((centre - steps.col(j)).cwiseMax(lower_)).criterion - middle;
    slopes.gradient[j] = (above[j] - below) / (2 * kDifference);
    slopes.hessian(j, j) = above[j] + below;
    for (Index k = 0; k < j; ++k) {
      const double both = point_at(centre + steps.col(j) + steps.col(k)).criterion - middle;
      slopes.hessian(j, k) = slopes.hessian(k, j) = both - above[j] - above[k];
    }
  }
  slopes.hessian /= kDifference * kDifference;
  slopes.gradient += slopes.hessian * (x - centre);
  return slopes;
}

double VarianceLikelihood::descend(Vector& x, const Vector& upper, double least_gain) const {
  constexpr int kMostSteps = 50;
  constexpr double kLongestStep = 2;
  double criterion = point_at(x).criterion;
  for (int count = 0; count < kMostSteps && std::isfinite(criterion); ++count) {
    const Slopes slopes = slopes_at(x);
    if (!slopes.hessian.allFinite()) {
      break;
    }
    const auto slope = slopes.gradient.array();
    const Vector free = (!((x.array() <= lower_.array() + kEpsilon && slope >= 0) ||
                           (x.array() >= upper.array() - kEpsilon && slope <= 0)))
                            .cast<double>();
    const Matrix root = inverse_root(slopes.hessian, free);
    Vector step = -root * (root.transpose() * slopes.gradient);
    step /= std::max(step.cwiseAbs().maxCoeff() / kLongestStep, 1.0);
    const double before = criterion;
    for (; criterion == before && -step.dot(slopes.gradient) > least_gain; step /= 2) {
      const Vector trial = (x + step).cwiseMax(lower_).cwiseMin(upper);
      if (const double reached = point_at(trial).criterion; reached < criterion) {
        x = trial;
        criterion = reached;
      }
    }
    if (before - criterion <= least_gain) {
      break;
    }
  }
  return criterion;
}

// An exact search keeps the white part of serial noise only if a test at the 5% level asks for it.
Vector VarianceLikelihood::best_components(double least_gain) const {
  constexpr double kChiSquared = 3.84;
  const Vector start = present_.cwiseMax(lower_).cwiseMin(upper_);
  Vector x = start;
  const double criterion = descend(x, upper_, least_gain);
  if (const Index last = x.size() - 1; model_.effects().is_serial() && least_gain <= kExactGain) {
    Vector pure = start;
    Vector upper = upper_;
    pure[last] = upper[last] = lower_[last];
    x = descend(pure, upper, least_gain) < criterion + kChiSquared ? pure : x;
  }
  return (x - present_).cwiseAbs().maxCoeff() < least_gain ? at_.latent.components
                                                           : components_at(x);
}

// At a variance of 0, the slope and the curvature add up to the expected information. Serial
// components that rest on a bound count as known.
std::vector<VarianceLikelihood::Point> VarianceLikelihood::sigma_points(double step) const {
  const Index count = present_.size();
  std::vector<Point> points = {point_at(present_, true)};
  Slopes slopes = slopes_at(present_);
  Vector free = Vector::Ones(count);
  for (Index j = 0; j < count; ++j) {
    if (present_[j] < lower_[j] + kDifference) {
      slopes.hessian(j, j) += std::max(slopes.gradient[j], 0.0);
      free[j] = model_.effects().is_serial() && j >= count - 2 ? 0 : 1;
    }
  }
  if (!slopes.hessian.allFinite()) {
    return points;
  }
  const Matrix axes = std::sqrt(2.0) * step * inverse_root(slopes.hessian, free);
  const Vector centre = present_.cwiseMax(lower_ + axes.cwiseAbs().rowwise().maxCoeff());
  points = {point_at(centre, true)};
  for (Index j = 0; j < count; ++j) {
    points.push_back(point_at(centre + axes.col(j), true));
  }
  return points;
}

}  // namespace levnet
