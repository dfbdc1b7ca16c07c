#ifndef LEVNET_TAPE_SWEEP_H_
#define LEVNET_TAPE_SWEEP_H_

#include <memory>

#include "tape/tape.h"

namespace levnet {

// A tape on one block of rows: the value of each node, and the derivatives by a pass backwards.
class Sweep {
 public:
  // `columns` has `rows` rows, a multiple of kPadding. A column of positions counts from 0, and is
  // NaN where it names no parameter.
  Sweep(const Tape& tape, const Kernels& kernels, ConstPanel columns, Index rows);

  // One node, once its operands are computed.
  void compute(Index i, const double* theta);
  // All of them. It returns the result.
  const double* run(const double* theta);
  const double* values(Index i) const {
    const Node& node = tape_[i];
    return node.operation == Operation::kColumn ? columns_.column(node.position) : room(i);
  }

  // After run(), writes the result's derivative in each parameter. Only the nodes that are `wanted`
  // pass it on. A factor of 0 annuls any other, so that a branch which is not taken, or a term
  // which has died out, spoils nothing. On a cusp, where the slope is infinite, it is taken as 0.
  void differentiate(const std::vector<char>& wanted, Panel z);

 private:
  double* room(Index i) const { return first_ + i * stride_; }
  double* adjoint(Index i) const { return room(tape_.size() + i); }
  double* spare() const { return room(2 * tape_.size()); }

  template <typename Entry>
  void for_rows(const Node& node, double* out, const Entry& entry) const;
  void raise(const Node& node, double* out) const;
  // The derivative of node i in its operand k.
  const double* partial(Index i, int k) const;
  const double* partial_of_power(Index i, int k) const;
  void pass_back(Index i, int k) const;
  void collect(Index i, Panel z) const;
  void mend(Panel z) const;

  const Tape& tape_;
  const Kernels& kernels_;
  ConstPanel columns_;
  Index rows_;
  Index stride_;
  std::unique_ptr<double[]> storage_;
  double* first_;
};

}  // namespace levnet

#endif  // LEVNET_TAPE_SWEEP_H_
