// Arithmetic on whole columns, for formulas.

#ifndef LEVNET_KERNELS_SIMD_ARITHMETIC_H_
#define LEVNET_KERNELS_SIMD_ARITHMETIC_H_

#include "kernels/simd_vector.h"

namespace levnet {
namespace {

LEVNET_INLINE Lanes sum_of(Lanes a, Lanes b) { return a + b; }
LEVNET_INLINE Lanes difference_of(Lanes a, Lanes b) { return a - b; }
LEVNET_INLINE Lanes product_of(Lanes a, Lanes b) { return a * b; }
LEVNET_INLINE Lanes quotient_of(Lanes a, Lanes b) { return a / b; }

LEVNET_INLINE Lanes chained_of(Lanes a, Lanes b) {
  const Lanes product = a == 0.0 ? Lanes{} : a * b;
  return b == 0.0 ? Lanes{} : product;
}

template <Lanes (*kFunction)(Lanes, Lanes)>
LEVNET_TARGET void of_pairs(Index rows, const double* a, const double* b, double* out) {
  for (Index i = 0; i < rows; i += kLanes) {
    store(out + i, kFunction(load(a + i), load(b + i)));
  }
}

LEVNET_TARGET inline void add_chained(Index rows, const double* a, const double* b, double* sum) {
  for (Index i = 0; i < rows; i += kLanes) {
    store(sum + i, load(sum + i) + chained_of(load(a + i), load(b + i)));
  }
}

LEVNET_TARGET inline void add_scaled(Index rows, double factor, const double* x, double* sum) {
  add_multiple(rows, factor, x, sum);
}

LEVNET_TARGET inline void fill(Index rows, double value, double* out) {
  for (Index i = 0; i < rows; i += kLanes) {
    store(out + i, broadcast(value));
  }
}

}  // namespace
}  // namespace levnet

#endif  // LEVNET_KERNELS_SIMD_ARITHMETIC_H_
