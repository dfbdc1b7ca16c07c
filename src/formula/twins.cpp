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

// Descents towards one curve.
class Matcher {
 public:
  Matcher(const Sample& curve, const Guide& guide)
      : model_(curve, guide.linear(), guide.nonlinear()),
        same_curve_((kSameCurve + std::pow(10 * curve.formula->value_error(), 2)) *
                    model_.response_size()) {}

  // Whether `theta` gives the curve, as it stands or where it is moved to if it `may_descend`.
  bool matches(Vector& theta, bool may_descend) {
    model_.evaluate_from(theta, at_);
    if (may_descend && std::isfinite(at_.loss) && at_.loss > same_curve_ &&
        model_.work() < kMostTwinWork) {
      SolverOptions solver;
      solver.max_iterations = kIterations;
      solver.tolerance = 1e-4;
      solver.negligible_loss = same_curve_ / 1e4;
      solver.hessian = Hessian::kOrthogonal;
      solver.metric = Metric::kColumns;
      Penalty none = Penalty::fixed(Vector::Zero(model_.n_parameters()));
      minimise(model_, solver, at_, none);
    }
    theta = Projection::whole_theta(at_);
    return at_.loss <= same_curve_;
  }

 private:
  const Projection model_;
  double same_curve_;
  Evaluation at_;
};

}  // namespace

// A formula that has a rough form is costly, so that form screens the images. It is a system of
// equations, which a rate of the wrong sign only blows up.
std::vector<Vector> find_twins(const Sample& curve, const Guide& guide, const Vector& theta,
                               const std::vector<Vector>& images) {
  std::vector<Vector> twins;
  if (guide.most_turns() > 0 || guide.nonlinear().empty()) {
    return twins;
  }
  const Sample sketch = curve.rough();
  const bool screened = sketch.formula != curve.formula;
  Matcher screen(sketch, guide);
  Matcher matcher(curve, guide);
  for (Vector image : images) {
    const auto is_new = [&] {
      const auto is_other = [&](const Vector& known) { return differ(image, known); };
      return is_other(theta) && std::all_of(twins.begin(), twins.end(), is_other);
    };
    const bool same_signs = (image.array() * theta.array() >= 0).all();
    if (moves_only_nonlinear(image, theta, guide) &&
        (!screened || (screen.matches(image, same_signs) && is_new())) &&
        matcher.matches(image, true) && is_new()) {
      twins.push_back(image);
    }
  }
  return twins;
}

}  // namespace levnet
