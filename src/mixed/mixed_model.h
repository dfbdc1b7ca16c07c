#ifndef LEVNET_MIXED_MIXED_MODEL_H_
#define LEVNET_MIXED_MIXED_MODEL_H_

#include <mutex>
#include <optional>

#include "mixed/grouped_rows.h"

namespace levnet {

// What the components maximise: the restricted likelihood, the plain one, or nothing.
enum class Estimation { kRestricted, kPlain, kHeld };

// An objective whose rows share random effects, as a model of theta alone (Henderson's equations,
// with the effects eliminated). Each evaluation finds the likeliest effects, and adds their prior
// to the loss as further rows. Z is projected off the effects' own Jacobian J, so that Z'Z is
// Z'V^-1 Z, where the noise has the covariance s^2 V.
class MixedModel final : public Model {
 public:
  // What an evaluation has found.
  struct State final : Workings {
    Prior prior;
    Outputs outputs;
    // The objective's own residuals and means at those outputs.
    Evaluation data;
    // For the rows of each layer in turn: the gradients by the effects, before any scale.
    SparseRows loadings;
    // Those rows, scaled, and then the prior's.
    SparseRows design;
    std::optional<SparseFactor> factor;

   private:
    friend class MixedModel;
    // Z', once it has been asked for.
    mutable Matrix projected_;
    mutable std::mutex mutex_;
  };

  // An evaluation that has no components takes these. The covariances of the effects at `also`,
  // which are the places of other rows, can be asked for too.
  MixedModel(GroupedRows rows, Vector components, Estimation estimation, const Places& also = {});

  const GroupedRows& rows() const { return rows_; }
  const Effects& effects() const { return rows_.effects(); }
  const SparsePattern& pattern() const { return pattern_; }
  const Loss& loss() const { return rows_.objective().loss(); }
  bool is_restricted() const { return estimation_ != Estimation::kPlain; }
  // The observations that carry weight.
  double n_weighted() const { return static_cast<double>(loss().root_weights().count()); }
  static const State& state(const Evaluation& at) {
    return static_cast<const State&>(*at.workings);
  }

  Index n_observations() const override { return rows_.size(); }
  Index n_rows() const override { return n_data_rows() + effects().size(); }
  Index n_data_rows() const { return loss().n_layers() * n_observations(); }
  Index n_parameters() const override { return rows_.objective().n_parameters(); }
  bool is_linear() const override { return rows_.objective().is_linear(); }
  double rounding_error(const Evaluation& at) const override;
  std::optional<double> dispersion() const override { return loss().dispersion(); }
  double least_mean(const Evaluation& at) const override;
  const Box* box() const override { return rows_.objective().box(); }
  double inaccuracy() const override { return rows_.objective().inaccuracy(); }

  void evaluate(Evaluation& at) const override;
  void jacobian(const Evaluation& at, Range rows, Panel z) const override;
  bool bend(const Evaluation& at, const Vector& direction, Vector& out) const override;
  bool subtract_curvature(const Evaluation& at, Matrix& gram) const override;

  bool has_variances() const override { return estimation_ != Estimation::kHeld; }
  bool tune_variances(Evaluation& at, Vector& decay, const Tuning& tuning) const override;

  double largest_leverage() const override { return rows_.objective().largest_leverage(); }
  // The observations of a level share its row of the prior.
  Vector per_observation(const Vector& by_row) const override;
  Vector withdrawn_residuals(const Evaluation& at, const Matrix& root,
                             const Vector& leverages) const override;

  // The loss's mix of the outputs in one layer.
  Matrix mix(const Evaluation& data, Index layer) const;
  // For the data's rows: their residuals, and Z' before the projection.
  Vector data_residuals(const Evaluation& data) const;
  Matrix gradients(const Evaluation& at) const;
  static SparseRows design(const SparseRows& loadings, const Prior& prior);
  // Each row's leverage from the effects alone, and what theta adds to it.
  Matrix row_leverages(const Evaluation& at, const Matrix& root) const;

 private:
  // Sets the outputs and the data of `state`, and returns all the residuals and their cost.
  double move_to(const Vector& theta, const Matrix& population, const Vector& standard,
                 State& state, Vector& residuals) const;
  void linearise(State& state) const;
  const Matrix& projected(const Evaluation& at) const;

  GroupedRows rows_;
  Vector components_;
  Estimation estimation_;
  SparsePattern pattern_;
};

}  // namespace levnet

#endif  // LEVNET_MIXED_MIXED_MODEL_H_
