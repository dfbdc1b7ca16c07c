#include "formula/twins.h"

#include "formula/projection.h"
#include "solver/levenberg_marquardt.h"

namespace levnet {
namespace {

// Towards a loss of 0 the steps converge quadratically, so a longer descent is going elsewhere.
constexpr int kIterations = 30;
// A tenth of a second. After it, an image counts only if it is a twin as it stands.
constexpr double kMostTwinWork = 2e8;
// Of the response's squared length: the curves agree to ten digits.
constexpr double kSameCurve = 1e-20;

bool differ(const Vector& a, const Vector& b) {
  return ((a - b).array().abs() > 0.01 * (a.array().abs() + b.array().abs())).any();
}

// The linear parameters are solved, and the held ones stay.
bool moves_only_nonlinear(const Vector& image, const Vector& theta, const Guide& guide) {
  for (Index j = 0; j < theta.size(); ++j) {
    if (image[j] != theta[j] && !guide.is_nonlinear(j)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Vector> find_twins(const Sample& curve, const Guide& guide, const Vector& theta,
                               const std::vector<Vector>& images) {
  std::vector<Vector> twins;
  if (guide.most_turns() > 0 || guide.nonlinear().empty()) {
    return twins;
  }
  const Projection model(curve, guide.linear(), guide.nonlinear());
  const double same_curve = kSameCurve * model.response_size();
  SolverOptions solver;
  solver.max_iterations = kIterations;
  solver.tolerance = 1e-4;
  solver.negligible_loss = same_curve / 1e4;
  solver.hessian = Hessian::kOrthogonal;
  solver.metric = Metric::kColumns;
  Penalty none = Penalty::fixed(Vector::Zero(model.n_parameters()));
  Evaluation at;
  for (const Vector& image : images) {
    if (!moves_only_nonlinear(image, theta, guide)) {
      continue;
    }
    model.evaluate_from(image, at);
    if (std::isfinite(at.loss) && at.loss > same_curve && model.work() < kMostTwinWork) {
      minimise(model, solver, at, none);
    }
    if (!(at.loss <= same_curve)) {
      continue;
    }
    const Vector& end = Projection::whole_theta(at);
    const auto is_other = [&](const Vector& known) { return differ(end, known); };
    if (is_other(theta) && std::all_of(twins.begin(), twins.end(), is_other)) {
      twins.push_back(end);
    }
  }
  return twins;
}

}  // namespace levnet
