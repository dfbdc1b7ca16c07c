#include "solver/penalty.h"

#include <algorithm>

namespace levnet {

int Penalty::n_groups() const { return *std::max_element(group.begin(), group.end()) + 1; }

void Penalty::fade(int iteration, double mean_squared_residual) {
  constexpr double kRate = 0.7;
  constexpr int kLastIteration = 40;
  if (fading > 0) {
    fading *= iteration >= kLastIteration ? 0 : iteration > 0 ? kRate : 1;
    decay.tail(decay.size() - 1).setConstant(fading * mean_squared_residual);
  }
}

// The data determine gamma_j = 1 - decay_j (A^-1)_jj of parameter j. The evidence is stationary
// where each group's decay is s^2 sum(gamma_j) / sum(theta_j^2), with s^2 = RSS / (N - edf).
void Penalty::update_by_evidence(const Triangle& factor, const Vector& added, const Model& model,
                                 const Evaluation& at) {
  const Index order = factor.order();
  const Vector inverse_diagonal = factor.inverse_diagonal();
  const Vector determined = (1 - added.array() * inverse_diagonal.array()).max(0.0);
  const double residual_df = static_cast<double>(model.n_observations()) - determined.sum();
  const double variance =
      model.redundancy(at) * model.dispersion().value_or(at.data_loss / std::max(residual_df, 1.0));

  Vector group_determined = Vector::Zero(n_groups());
  Vector group_squares = Vector::Zero(n_groups());
  for (Index j = 0; j < order; ++j) {
    if (group[j] != kFixed) {
      group_determined[group[j]] += determined[j];
      group_squares[group[j]] += at.theta[j] * at.theta[j];
    }
  }
  for (Index j = 0; j < order; ++j) {
    if (group[j] != kFixed) {
      const bool vanished = group_squares[group[j]] == 0 || group_determined[group[j]] == 0;
      const double proposal =
          vanished ? highest : variance * group_determined[group[j]] / group_squares[group[j]];
      decay[j] = std::clamp(proposal, lowest, highest);
    }
  }
}

}  // namespace levnet
