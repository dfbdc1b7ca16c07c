#include "diagnostics/log_scale.h"

#include <cmath>

#include "algebra/triangle.h"

namespace levnet {

Vector fit_log_scale(const ErrorSample& errors, const MatrixView& basis, const Vector& precisions,
                     const Context& context) {
  constexpr int kMostSteps = 200;
  constexpr double kSettled = 1e-8;
  const auto counts = errors.counts.array();
  const double df = errors.df;
  Triangle hessian(basis.cols(), context);
  Vector theta = Vector::Zero(basis.cols());
  for (int iteration = 0; iteration < kMostSteps; ++iteration) {
    context.checkpoint();
    const Eigen::ArrayXd ratios = errors.squares.array() * (-2 * (basis * theta).array()).exp();
    const Eigen::ArrayXd pulls = (df + 1) * ratios / (df + ratios);
    const Vector curvatures = 2 * df * counts * pulls / (df + ratios);
    Vector step =
        basis.transpose() * (counts * (pulls - 1)).matrix() - precisions.cwiseProduct(theta);
    const Matrix information = basis.transpose() * (curvatures.asDiagonal() * basis);
    if (!hessian.factorise(with_padding(information), precisions)) {
      break;
    }
    hessian.solve(step);
    // The damped step of a self-concordant cost, which always goes downhill.
    const double reach = 2 * (basis * step).lpNorm<Eigen::Infinity>();
    if (!(reach > kSettled)) {
      break;
    }
    theta += step * (std::log1p(reach) / reach);
  }
  return theta;
}

}  // namespace levnet
