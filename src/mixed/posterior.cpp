#include "mixed/posterior.h"

#include <Eigen/LU>
#include <vector>

namespace levnet {

// With B = M^-1 J'Z, an output whose gradients are z and j has the variance
// (z - j B) A^-1 (z - j B)' + j M^-1 j'.
Matrix output_covariances(const MixedModel& model, const Evaluation& at, const Matrix& root,
                          const GroupedRows& rows, const Outputs& outputs) {
  const MixedModel::State& state = MixedModel::state(at);
  const Index n_outputs = outputs.values.cols();
  const Matrix followed =
      state.factor->solve(state.design.gather(model.gradients(at), model.effects().size()));
  std::vector<SparseRows> loadings;
  std::vector<Matrix> whitened;
  for (Index k = 0; k < n_outputs; ++k) {
    const Matrix mix = Vector::Unit(n_outputs, k).transpose().replicate(rows.size(), 1);
    SparseRows own = {rows.places(), rows.loadings(outputs, mix)};
    own.values.topRows(state.prior.scales.size()).array().colwise() *= state.prior.scales.array();
    whitened.emplace_back(root.transpose() *
                          (rows.gradients(at.theta, outputs, mix) - own.spread(followed)));
    loadings.push_back(std::move(own));
  }
  const SelectedInverse inverse(*state.factor);
  Matrix covariances(rows.size(), n_outputs * n_outputs);
  for (Index k = 0; k < n_outputs; ++k) {
    for (Index l = 0; l < n_outputs; ++l) {
      model.context().checkpoint();
      covariances.col(k * n_outputs + l) =
          whitened[k].cwiseProduct(whitened[l]).colwise().sum().transpose() +
          inverse.forms(loadings[k], loadings[l]) / state.prior.gain;
    }
  }
  return covariances;
}

// An effect has as many degrees of freedom as its row of the prior lacks of a leverage of 1.
Vector conditional_leverages(const MixedModel& model, const Evaluation& at, const Matrix& root) {
  const Effects& effects = model.effects();
  const Matrix parts = model.row_leverages(at, root);
  Vector shares = Vector::Zero(model.n_rows());
  if (effects.is_serial()) {
    const Index n_grouped = effects.first(effects.n_terms() - 1);
    shares = parts.col(1);
    shares.segment(model.n_data_rows(), n_grouped) =
        1 - parts.col(0).segment(model.n_data_rows(), n_grouped).array();
  } else {
    shares.head(model.n_data_rows()) = parts.topRows(model.n_data_rows()).rowwise().sum();
  }
  return model.per_observation(shares).cwiseMin(model.largest_leverage());
}

// With the covariance C of its outputs, its information W and its score s, they move by
// -C (I - W C)^-1 s.
Matrix withdrawn_outputs(const MixedModel& model, const Evaluation& at, const Matrix& root) {
  const MixedModel::State& state = MixedModel::state(at);
  const Index n_outputs = model.loss().n_outputs();
  const Matrix covariances = output_covariances(model, at, root, model.rows(), state.outputs);
  const Matrix scores = model.loss().scores(state.data);
  std::vector<Matrix> mixes(model.loss().n_layers());
  for (Index layer = 0; layer < model.loss().n_layers(); ++layer) {
    mixes[layer] = model.mix(state.data, layer);
  }
  Matrix outputs = state.outputs.values;
  for (Index i = 0; i < outputs.rows(); ++i) {
    Matrix covariance = covariances.row(i);
    covariance.resize(n_outputs, n_outputs);
    Matrix remainder = Matrix::Identity(n_outputs, n_outputs);
    for (const Matrix& mix : mixes) {
      remainder -= mix.row(i).transpose() * (mix.row(i) * covariance);
    }
    const Eigen::PartialPivLU<Matrix> factor(remainder);
    if (factor.matrixLU().diagonal().cwiseAbs().minCoeff() < kLeastRemainder) {
      outputs.row(i).setConstant(kNotANumber);
    } else {
      outputs.row(i) -= (covariance * factor.solve(scores.row(i).transpose())).transpose();
    }
  }
  return outputs;
}

}  // namespace levnet
