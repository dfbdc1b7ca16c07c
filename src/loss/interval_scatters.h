// Responses that are known only to lie in an interval. The information is the observed one.

#ifndef LEVNET_LOSS_INTERVAL_SCATTERS_H_
#define LEVNET_LOSS_INTERVAL_SCATTERS_H_

#include <cmath>

#include "loss/censoring.h"
#include "loss/scatter.h"

namespace levnet {

// A lower and an upper limit for each row, whose noise has the scale s / sqrt(p) at a precision p.
// The deviance is in the units of a sum of squares, which it is where the limits are equal.
class CensoredScatter final : public Scatter {
 public:
  CensoredScatter(const MatrixView& limits, const VectorView& precisions, double df, double scale)
      : Scatter(limits.col(0)),
        upper_(with_padded_rows(limits.col(1))),
        root_precisions_(with_padded_rows(precisions.cwiseSqrt())),
        noise_(df),
        scale_(scale) {}

  Costs costs(const ColumnMath& /*math*/, Range rows, const Means& means) const override {
    const auto root_precision = block_of(root_precisions_, rows);
    const Column lower = (responses(rows) - means.value) * root_precision / scale_;
    const Column upper = (block_of(upper_, rows) - means.value) * root_precision / scale_;
    const Column zeros = Column::Zero(lower.size());
    Costs costs = {zeros, zeros, zeros};
    for (Index i = 0; i < lower.size(); ++i) {
      if (root_precision[i] > 0) {
        const Censored row = noise_.between(lower[i], upper[i]);
        costs.deviance[i] = scale_ * scale_ * row.deviance;
        costs.root_information[i] = root_precision[i] * std::sqrt(row.information);
        costs.step[i] = scale_ * row.score / (root_precision[i] * row.information);
      }
    }
    return costs;
  }

 private:
  Vector upper_;
  Vector root_precisions_;
  StandardNoise noise_;
  double scale_;
};

// Cumulative logits: a grade up to j has the probability F_j = logistic(threshold_j - mean), and a
// row has its `shares` of the grades. As F_j - F_(j-1) = F_j (1 - F_(j-1)) (1 - exp(-gap)), each
// threshold costs what a binomial does, between the grades on its two sides.
class OrdinalScatter final : public Scatter {
 public:
  OrdinalScatter(const MatrixView& shares, const VectorView& thresholds)
      : Scatter(fixed_costs(shares, thresholds)),
        shares_(Matrix::Zero(padded(shares.rows()), shares.cols())),
        thresholds_(thresholds) {
    shares_.topRows(shares.rows()) = shares;
  }

  Costs costs(const ColumnMath& math, Range rows, const Means& means) const override {
    Column half = responses(rows);
    Column score = Column::Zero(half.size());
    Column information = score;
    for (Index j = 0; j < thresholds_.size(); ++j) {
      const auto under = block_of(shares_.col(j), rows);
      const auto over = block_of(shares_.col(j + 1), rows);
      const Column excess = means.value - thresholds_[j];
      const Column odds = math.exp(-excess.abs());
      Column above = (1 + odds).inverse();
      Column below = odds * above;
      math.swap_where_negative(excess, above, below);
      half += (under + over) * math.log1p(odds) + under * math.at_least(excess, 0) +
              over * math.at_least(-excess, 0);
      score += over * below - under * above;
      information += (under + over) * above * below;
    }
    information = math.at_least(information, kLeastInformation);
    return {math.at_least(2 * half, 0), information.sqrt(), score / information};
  }

  // The odds against the likeliest grade, which separation drives to 0.
  Column room(const Means& means) const override {
    Column nearest = Column::Constant(means.value.size(), kInfinity);
    for (Index j = 0; j < thresholds_.size(); ++j) {
      nearest = nearest.min((means.value - thresholds_[j]).abs());
    }
    return (-nearest).exp();
  }

 private:
  static constexpr double kLeastInformation = 1e-100;

  // What no mean changes of half the deviance.
  static Vector fixed_costs(const MatrixView& shares, const VectorView& thresholds) {
    Vector costs = (shares.array() * shares.array().max(kLeastInformation).log()).rowwise().sum();
    for (Index j = 1; j < thresholds.size(); ++j) {
      costs -= shares.col(j) * std::log(-std::expm1(thresholds[j - 1] - thresholds[j]));
    }
    return costs;
  }

  Matrix shares_;
  Vector thresholds_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_INTERVAL_SCATTERS_H_
