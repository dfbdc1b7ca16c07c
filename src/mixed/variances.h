#ifndef LEVNET_MIXED_VARIANCES_H_
#define LEVNET_MIXED_VARIANCES_H_

#include <vector>

#include "mixed/mixed_model.h"

namespace levnet {

// The likelihood of the components on the tangent model at one evaluation, with the effects
// integrated out and, if it is restricted (REML), theta too. An unknown dispersion is at its best.
// A component v is searched as x = log(1 + v / unit). For balanced groups that is the logarithm of
// the expected mean square, in which the criterion is convex, and 0 is within reach.
class VarianceLikelihood {
 public:
  // A `relative` decay stands for a prior that keeps its share of the whole variance of a row.
  VarianceLikelihood(const MixedModel& model, const Evaluation& at, Vector decay, bool relative);

  // The present ones, unless others lower -2 log likelihood by `least_gain`.
  Vector best_components(double least_gain) const;
  double decay_factor(const Vector& components) const;
  const Vector& units() const { return units_; }

  // The tangent model under some components.
  struct Point {
    Vector components;
    // -2 log likelihood, up to a constant.
    double criterion = kInfinity;
    double dispersion = kNotANumber;
    // root root' = A^-1
    Matrix root;
  };

  // The present point, and then one at `step` standard errors from it along each principal axis of
  // the components' covariance. Differences among them give the variance of any function.
  std::vector<Point> sigma_points(double step) const;

 private:
  struct Slopes {
    Vector gradient;
    Matrix hessian;
  };

  Vector components_at(const Vector& x) const;
  Point point_at(const Vector& x, bool with_root = false) const;
  Slopes slopes_at(const Vector& x) const;
  // Projected Newton steps from x, below `upper`. Returns the criterion where they end.
  double descend(Vector& x, const Vector& upper, double least_gain) const;

  const MixedModel& model_;
  const Evaluation& at_;
  Vector decay_;
  bool relative_;
  // With X = [Z, working residuals]: X'X, and X' times the loadings.
  Matrix gram_;
  Matrix cross_;
  // The mean information in a row on each component that is an offset.
  Vector information_;
  Vector units_;
  Vector lower_;
  Vector upper_;
  Vector present_;
};

}  // namespace levnet

#endif  // LEVNET_MIXED_VARIANCES_H_
