// What a mixed model at a minimum says of rows, given the effects that its data show.

#ifndef LEVNET_MIXED_POSTERIOR_H_
#define LEVNET_MIXED_POSTERIOR_H_

#include "mixed/mixed_model.h"

namespace levnet {

// For each of `rows`, the covariance of its K outputs in units of the noise's, as K^2 columns. It
// holds the errors of theta, where root root' = A^-1, and of the effects that the row shares.
Matrix output_covariances(const MixedModel& model, const Evaluation& at, const Matrix& root,
                          const GroupedRows& rows, const Outputs& outputs);

// How far each fitted value follows its own observation, through theta and through its groups'
// effects. Under serial noise it is the observation's share of their degrees of freedom.
Vector conditional_leverages(const MixedModel& model, const Evaluation& at, const Matrix& root);

// Each observation's outputs after one step of Fisher scoring without it.
Matrix withdrawn_outputs(const MixedModel& model, const Evaluation& at, const Matrix& root);

}  // namespace levnet

#endif  // LEVNET_MIXED_POSTERIOR_H_
