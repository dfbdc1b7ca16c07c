// Wedderburn's quasi-likelihoods: a variance V(m) gives the deviance 2 int_m^y (y - t) / V(t) dt.

#ifndef LEVNET_LOSS_VARIANCE_SCATTERS_H_
#define LEVNET_LOSS_VARIANCE_SCATTERS_H_

#include <cmath>

#include "loss/scatter.h"

namespace levnet {

// A mean may lie on an edge of its range only where the response does, as at a dose of 0.
constexpr double kLeastVariance = 1e-100;
constexpr RowCost kImpossible = {kNotANumber, kNotANumber, kNotANumber};

// y log(y / m) - (y - m), which is second order in the `gap` y - m and must not cancel there.
inline double divergence(double y, double mean, double gap) {
  constexpr double kNear = 0.1;
  if (y == 0) {
    return mean;
  }
  return y * (std::abs(gap) < kNear * mean ? std::log1p(gap / mean) : std::log(y / mean)) - gap;
}

// V = m^power, for a power of 0, 1, 2 or 3: Gaussian, Poisson, Gamma and inverse Gaussian.
class PowerScatter final : public Scatter {
 public:
  PowerScatter(const VectorView& y, int power) : y_(y), power_(power) {}

  RowCost cost(Index row, const Mean& mean) const override {
    const double y = y_[row];
    const double m = mean.value;
    const double gap = y - m;
    if (power_ == 0) {
      return {gap * gap, 1, gap};
    }
    if (!(m > 0 || (m == 0 && y == 0))) {
      return kImpossible;
    }
    if (power_ == 1) {
      return {2 * divergence(y, m, gap), 1 / std::sqrt(std::max(m, kLeastVariance)), gap};
    }
    if (power_ == 2) {
      return {2 * divergence(m, y, -gap) / m, 1 / m, gap};
    }
    return {gap * gap / (y * m * m), 1 / (m * std::sqrt(m)), gap};
  }
  double room(const Mean& mean) const override { return power_ == 1 ? mean.value : 1; }

 private:
  Vector y_;
  int power_;
};

// V = m (1 - m)
class BinomialScatter final : public Scatter {
 public:
  explicit BinomialScatter(const VectorView& y) : y_(y) {}

  RowCost cost(Index row, const Mean& mean) const override {
    const double y = y_[row];
    if (!(mean.value >= 0 && mean.rest >= 0)) {
      return kImpossible;
    }
    const double gap = y * mean.rest - (1 - y) * mean.value;
    return {2 * (divergence(y, mean.value, gap) + divergence(1 - y, mean.rest, -gap)),
            1 / std::sqrt(std::max(mean.value * mean.rest, kLeastVariance)), gap};
  }
  double room(const Mean& mean) const override { return std::min(mean.value, mean.rest); }

 private:
  Vector y_;
};

// V = m + m^2 / theta
class NegativeBinomialScatter final : public Scatter {
 public:
  NegativeBinomialScatter(const VectorView& y, double theta) : y_(y), theta_(theta) {}

  RowCost cost(Index row, const Mean& mean) const override {
    const double y = y_[row];
    const double m = mean.value;
    if (!(m >= 0)) {
      return kImpossible;
    }
    const double gap = y - m;
    // For a mean far above the rest, the two divergences are huge and nearly equal.
    const double half = m > 2 * (y + theta_)
                            ? (y > 0 ? y * std::log(y / m) : 0) -
                                  (y + theta_) * std::log((y + theta_) / (m + theta_))
                            : divergence(y, m, gap) - divergence(y + theta_, m + theta_, gap);
    return {2 * half, 1 / std::sqrt(std::max(m + m * m / theta_, kLeastVariance)), gap};
  }
  double room(const Mean& mean) const override { return mean.value; }

 private:
  Vector y_;
  double theta_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_VARIANCE_SCATTERS_H_
