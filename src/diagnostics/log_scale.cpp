#include "diagnostics/log_scale.h"

#include <cmath>

#include "algebra/triangle.h"

namespace levnet {
namespace {

// B' diag(weights) B, padded.
Matrix weighted_gram(const MatrixView& basis, const Vector& weights, const Context& context) {
  Matrix rows = Matrix::Zero(padded(basis.rows()), basis.cols() + kPadding);
  rows.topLeftCorner(basis.rows(), basis.cols()) = weights.cwiseSqrt().asDiagonal() * basis;
  Matrix gram = Matrix::Zero(rows.cols(), rows.cols());
  context.kernels().add_gram(rows.rows(), panel(rows), basis.cols(), panel(gram));
  return gram;
}

// Moves `theta` to the posterior mode. The cost is convex, so Newton's steps find it.
void find_mode(const ErrorSample& errors, const MatrixView& basis, const Vector& precisions,
               const Context& context, Vector& theta) {
  constexpr int kMostSteps = 200;
  // The error after a step is about its square.
  constexpr double kSettled = 1e-4;
  const auto counts = errors.counts.array();
  const double df = errors.df;
  Triangle hessian(basis.cols(), context);
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    context.checkpoint();
    const Eigen::ArrayXd ratios = errors.squares.array() * (-2 * (basis * theta).array()).exp();
    const Eigen::ArrayXd pulls = (df + 1) * ratios / (df + ratios);
    const Vector curvatures = 2 * df * counts * pulls / (df + ratios);
    Vector step =
        basis.transpose() * (counts * (pulls - 1)).matrix() - precisions.cwiseProduct(theta);
    if (!hessian.factorise(weighted_gram(basis, curvatures, context), precisions)) {
      break;
    }
    hessian.solve(step);
    // The damped step of a self-concordant cost, which always goes downhill.
    const double reach = 2 * (basis * step).lpNorm<Eigen::Infinity>();
    if (reach > 0) {
      theta += step * (std::log1p(reach) / reach);
    }
    if (!(reach > kSettled)) {
      break;
    }
  }
}

}  // namespace

Matrix fit_log_scales(const ErrorSample& errors, const MatrixView& basis, const MatrixView& priors,
                      const Context& context) {
  const double df = errors.df;
  const Matrix expected = weighted_gram(basis, 2 * df / (df + 3) * errors.counts, context);
  Triangle information(basis.cols(), context);
  Matrix fits(basis.cols() + 1, priors.cols());
  Vector theta = Vector::Zero(basis.cols());
  for (Index k = 0; k < priors.cols(); ++k) {
    const Vector precisions = priors.col(k).array().square().inverse();
    find_mode(errors, basis, precisions, context, theta);
    const Eigen::ArrayXd logs = basis * theta;
    const Eigen::ArrayXd costs =
        logs + (df + 1) / 2 * (1 + errors.squares.array() * (-2 * logs).exp() / df).log();
    const double volume =
        information.factorise(expected, precisions) ? information.log_determinant() : kInfinity;
    const double occam =
        (precisions.dot(theta.cwiseAbs2()) + volume) / 2 + priors.col(k).array().log().sum();
    fits.col(k) << theta, -errors.counts.dot(costs.matrix()) - occam;
  }
  return fits;
}

}  // namespace levnet
