#ifndef LEVNET_PREDICTOR_NETWORK_H_
#define LEVNET_PREDICTOR_NETWORK_H_

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// A network on given inputs, which must outlive it. It has no response, so it serves new data too.
class Network {
 public:
  // `inputs` is read in place, except for its last rows, which need padding.
  Network(NetworkShape shape, const MatrixView& inputs, const Context& context);

  const NetworkShape& shape() const { return shape_; }
  Index n_rows() const { return n_rows_; }

  NetworkBlock block(const Vector& theta, Range rows) const;
  // A column for each output.
  Matrix predict(const Vector& theta) const;

  // These two are of sum_k mix[i, k] f_k at each row i.
  Matrix jacobian(const Vector& theta, const MatrixView& mix) const;
  // z'(root root')z for its gradient z, without holding the Jacobian.
  Vector variance(const Vector& theta, const MatrixView& mix, const MatrixView& root) const;

 private:
  template <typename Visit>
  void for_each_jacobian_block(const Vector& theta, const MatrixView& mix,
                               const Visit& visit) const;

  NetworkShape shape_;
  Index n_rows_;
  ConstPanel inputs_;
  Index last_block_start_;
  Matrix last_block_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_NETWORK_H_
