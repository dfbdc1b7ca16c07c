// The tangent of a network of several classes, one observation at a time. With root root' = A^-1,
// all follows from U = Z_i root, which has a row for each class. It is found by passing the root's
// rows up through the layers, so the zeros and the repeats in Z_i cost nothing.

#ifndef LEVNET_OBJECTIVE_CLASS_TANGENT_H_
#define LEVNET_OBJECTIVE_CLASS_TANGENT_H_

#include "predictor/network_predictor.h"

namespace levnet {

struct ClassTangent {
  const NetworkPredictor& predictor;
  const Loss& loss;
  const Evaluation& at;
  const Matrix& root;
  const Context& context;
};

// The squared norm of each row of Z root, layer after layer.
Vector class_squared_norms(const ClassTangent& tangent);

// How far each observation's outputs fall when it is withdrawn, by one step of Fisher scoring. They
// are NaN where no other observation says anything about them.
Matrix class_withdrawals(const ClassTangent& tangent);

}  // namespace levnet

#endif  // LEVNET_OBJECTIVE_CLASS_TANGENT_H_
