#ifndef LEVNET_SOLVER_PENALTY_H_
#define LEVNET_SOLVER_PENALTY_H_

#include <vector>

#include "algebra/triangle.h"
#include "model/model.h"

namespace levnet {

// The weight decay sum_j decay_j theta_j^2.
struct Penalty {
  static constexpr int kFixed = -1;

  Vector decay;
  // The parameters of a group share one decay, which the evidence tunes. Groups count from 0.
  std::vector<int> group;
  // The limits of a tuned decay.
  double lowest = 0;
  double highest = kInfinity;

  // In place of a decay of 0, one that fades away within the first iterations, from this multiple
  // of the mean squared residual. It keeps units from saturating before they find their place.
  double fading = 0;

  static Penalty fixed(const Vector& decay) {
    return {decay, std::vector<int>(decay.size(), kFixed)};
  }

  double value(const Vector& theta) const { return decay.dot(theta.cwiseAbs2()); }
  int n_groups() const;

  // Sets a fading decay to its value at that iteration. The first parameter stays free.
  void fade(int iteration, double mean_squared_residual);
  // One step of MacKay's fixed point, given the factor of A = Z'Z + diag(added). That is the
  // decay, or far more for a parameter that cannot move.
  void update_by_evidence(const Triangle& factor, const Vector& added, const Model& model,
                          const Evaluation& at);
};

}  // namespace levnet

#endif  // LEVNET_SOLVER_PENALTY_H_
