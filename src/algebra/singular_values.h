#ifndef LEVNET_ALGEBRA_SINGULAR_VALUES_H_
#define LEVNET_ALGEBRA_SINGULAR_VALUES_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// The W and V of Z = U W V', by decreasing singular value. A zero value has a zero vector.
struct Svd {
  Vector values;
  Matrix vectors;
};

// From a padded square root L of Z'Z = LL'.
Svd decompose(Matrix root, Index order, const Context& context);

// By power iteration, to about four digits, for a padded square matrix.
double largest_singular_value(const Matrix& matrix, const Context& context);

}  // namespace levnet

#endif  // LEVNET_ALGEBRA_SINGULAR_VALUES_H_
