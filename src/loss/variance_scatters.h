// Wedderburn's quasi-likelihoods: a variance V(m) gives the deviance 2 int_m^y (y - t) / V(t) dt.

#ifndef LEVNET_LOSS_VARIANCE_SCATTERS_H_
#define LEVNET_LOSS_VARIANCE_SCATTERS_H_

#include "loss/scatter.h"

namespace levnet {

// A mean may lie on an edge of its range only where the response does, as at a dose of 0.
inline Column root_information(const ColumnMath& math, const ColumnView& variance) {
  constexpr double kLeastVariance = 1e-100;
  return math.reciprocal_root(math.at_least(variance, kLeastVariance));
}

// V = m^power, for a power of 0, 1, 2 or 3: Gaussian, Poisson, Gamma and inverse Gaussian.
class PowerScatter final : public Scatter {
 public:
  PowerScatter(const VectorView& y, int power) : Scatter(y), power_(power) {}

  Costs costs(const ColumnMath& math, Range rows, const Means& means) const override {
    const auto y = responses(rows);
    const Column& m = means.value;
    const Column gap = y - m;
    if (power_ == 0) {
      return {gap.square(), Column::Ones(m.size()), gap};
    }
    if (power_ == 1) {
      return {2 * math.divergence(y, m, gap), root_information(math, m), gap};
    }
    const Column positive = (m > 0).select(m, kNotANumber);
    if (power_ == 2) {
      const Column inverse = positive.inverse();
      return {2 * math.divergence(m, y, -gap) * inverse, inverse, gap};
    }
    const Column root = math.reciprocal_root(positive);
    return {(gap * root.square()).square() / y, root.cube(), gap};
  }
  Column room(const Means& means) const override {
    return power_ == 1 ? means.value : Scatter::room(means);
  }

 private:
  int power_;
};

// V = m (1 - m)
class BinomialScatter final : public Scatter {
 public:
  using Scatter::Scatter;

  Costs costs(const ColumnMath& math, Range rows, const Means& means) const override {
    const auto y = responses(rows);
    const Column gap = y * means.rest - (1 - y) * means.value;
    return {2 * (math.divergence(y, means.value, gap) + math.divergence(1 - y, means.rest, -gap)),
            root_information(math, means.value * means.rest), gap};
  }
  Column room(const Means& means) const override { return means.value.min(means.rest); }
};

// V = m + m^2 / theta
class NegativeBinomialScatter final : public Scatter {
 public:
  NegativeBinomialScatter(const VectorView& y, double theta) : Scatter(y), theta_(theta) {}

  // The deviance is that of y successes and theta failures at the odds m / theta. Its two terms
  // are positive, so nothing cancels.
  Costs costs(const ColumnMath& math, Range rows, const Means& means) const override {
    const auto y = responses(rows);
    const Column& m = means.value;
    const Column inverse = (m + theta_).inverse();
    const Column ratio = (y + theta_) * inverse;
    const Column surplus = (y - m) * (theta_ * inverse);
    return {2 * (math.divergence(y, m * ratio, surplus) +
                 math.divergence(Column::Constant(m.size(), theta_), theta_ * ratio, -surplus)),
            root_information(math, m + m.square() * (1 / theta_)), y - m};
  }
  Column room(const Means& means) const override { return means.value; }

 private:
  double theta_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_VARIANCE_SCATTERS_H_
