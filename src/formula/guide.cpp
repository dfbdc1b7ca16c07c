#include "formula/guide.h"

namespace levnet {
namespace {

constexpr double kPositiveShare = 0.8;

class BlindGuide final : public Guide {
 public:
  BlindGuide(const Sample& sample, Vector known) : Guide(sample), known_(std::move(known)) {
    const Index count = sample.formula->n_parameters();
    std::vector<Role> roles(count, Role::kOther);
    set_roles(roles);
    const std::vector<Vector> points = trial_points();
    Vector chosen = Vector::Zero(count);
    for (const Index j : nonlinear()) {
      chosen[j] = 1;
      const bool straight = is_linear_in(chosen, j, points);
      chosen[j] = straight ? 1 : 0;
      roles[j] = straight ? Role::kLinear : Role::kOther;
    }
    set_roles(roles);
    for (std::size_t k = 1; k < nonlinear().size(); ++k) {
      add_feature({nonlinear()[k - 1], nonlinear()[k]});
    }
  }

  void complete(Vector& theta, Random& random) override {
    for (const Index j : nonlinear()) {
      if (std::isnan(theta[j])) {
        theta[j] = guess(j, random);
      }
    }
  }

 private:
  double guess(Index j, Random& random) const {
    const bool near = known_.size() > 0 && known_[j] != 0;
    return within_bounds(j, near ? known_[j] * random.factor(0.1) : any_value(random), random);
  }

  // A few points at which the formula is finite and not flat.
  std::vector<Vector> trial_points() {
    constexpr std::size_t kPoints = 4;
    constexpr int kMostTries = 100;
    Random random(0);
    std::vector<Vector> points;
    for (int tries = 0; tries < kMostTries && points.size() < kPoints; ++tries) {
      Vector theta = sample().box->lower;
      for (const Index j : nonlinear()) {
        theta[j] = guess(j, random);
      }
      const Vector values = sample().formula->predict(theta);
      if (values.allFinite() && values.maxCoeff() - values.minCoeff() > 1e-6 * values.norm()) {
        points.push_back(theta);
      }
    }
    return points;
  }

  // Whether the values lie on a line as the `chosen` parameters go to 0 and on to their opposites
  // or, near a known point, only a part of that way. Parameter j must have an effect somewhere.
  bool is_linear_in(const Vector& chosen, Index j, const std::vector<Vector>& points) const {
    const Formula& formula = *sample().formula;
    const double step = known_.size() > 0 ? 0.2 : 1;
    bool matters = false;
    for (Vector theta : points) {
      const Vector here = formula.predict(theta);
      const Vector middle = formula.predict(theta - step * theta.cwiseProduct(chosen));
      const Vector beyond = formula.predict(theta - 3 * step * theta.cwiseProduct(chosen));
      if (!((2 * here - 3 * middle + beyond).norm() < 1e-10 * (here.norm() + middle.norm()))) {
        return false;
      }
      theta[j] *= 1 - step;
      matters = matters || (formula.predict(theta) - here).norm() > 1e-6 * here.norm();
    }
    return matters;
  }

  Vector known_;
};

}  // namespace

void Guide::set_roles(std::vector<Role> roles) {
  roles_ = std::move(roles);
  linear_.clear();
  nonlinear_.clear();
  for (Index j = 0; j < static_cast<Index>(roles_.size()); ++j) {
    if (sample_.box->holds(j)) {
      roles_[j] = Role::kHeld;
    } else {
      (roles_[j] == Role::kLinear ? linear_ : nonlinear_).push_back(j);
    }
  }
}

void Guide::add_feature(std::vector<Index> parameters) {
  if (parameters.size() > 1 && parameters.size() < nonlinear_.size() &&
      std::find(features_.begin(), features_.end(), parameters) == features_.end()) {
    features_.push_back(std::move(parameters));
  }
}

double Guide::any_value(Random& random) const {
  const Matrix& columns = sample_.formula->columns();
  const Index row = random.below(sample_.n_rows());
  const Index kind = random.below(columns.cols() > 0 ? 9 : 4);
  const double sign = random.sign(kPositiveShare);
  if (kind < 2) {
    return sign * random.factor(0.4);
  }
  if (kind < 4) {
    return kind == 2 ? sign * random.factor(2.5) : sample_.y[row] * random.factor(0.3);
  }
  const auto x = columns.col(random.below(columns.cols()));
  const double width = std::abs(x[row] - x[random.below(sample_.n_rows())]) * random.factor(0.6);
  if (kind == 4 || !(width > 0 && width < kInfinity)) {
    return std::isfinite(x[row]) ? x[row] : sign;
  }
  const double powers[] = {1, -1, -1, random.chance(0.5) ? 2.0 : -2.0};
  return sign * std::pow(width, powers[kind - 5]);
}

// A range of many decades is drawn on a logarithmic scale.
double Guide::within_bounds(Index j, double value, Random& random) const {
  const double lower = sample_.box->lower[j];
  const double upper = sample_.box->upper[j];
  if (!std::isfinite(value)) {
    value = random.factor(1);
  }
  if (value >= lower && value <= upper) {
    return value;
  }
  if (-value >= lower && -value <= upper) {
    return -value;
  }
  if (std::isfinite(lower) && std::isfinite(upper)) {
    return lower > 0 && upper > 100 * lower ? lower * std::pow(upper / lower, random.uniform())
                                            : random.between(lower, upper);
  }
  return value < lower ? lower + (lower - value) * random.factor(1)
                       : upper - (value - upper) * random.factor(1);
}

std::unique_ptr<Guide> blind_guide(const Sample& sample, Vector known) {
  return std::make_unique<BlindGuide>(sample, std::move(known));
}

}  // namespace levnet
