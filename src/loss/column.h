// A loss works on a block of rows at a time. Eigen does the arithmetic, and the kernels do what it
// would do slowly: the functions and the choices.

#ifndef LEVNET_LOSS_COLUMN_H_
#define LEVNET_LOSS_COLUMN_H_

#include <type_traits>

#include "algebra/matrix.h"
#include "kernels/kernels.h"

namespace levnet {

// A value for each row of one block, padded. It takes 1 KiB of the stack.
using Column = Eigen::Array<double, Eigen::Dynamic, 1, Eigen::ColMajor, kBlockRows, 1>;
using ColumnView = Eigen::Ref<const Column>;

inline Vector with_padded_rows(const VectorView& values) {
  Vector copy = Vector::Zero(padded(values.size()));
  copy.head(values.size()) = values;
  return copy;
}

// Some rows of a padded vector, with their padding.
template <typename Values>
auto block_of(Values&& values, Range rows) {
  using Array = std::conditional_t<std::is_const_v<std::remove_pointer_t<decltype(values.data())>>,
                                   const Column, Column>;
  return Eigen::Map<Array>(values.data() + rows.first, padded(rows.size()));
}

template <typename Body>
void for_each_block(Range whole, const Body& body) {
  for (Index first = whole.first; first < whole.last; first += kBlockRows) {
    body(Range{first, std::min(first + kBlockRows, whole.last)});
  }
}

// The kernels of the same names, on columns.
class ColumnMath {
 public:
  explicit ColumnMath(const Kernels& kernels) : kernels_(kernels) {}

  Column exp(const ColumnView& x) const { return apply(kernels_.exp, x); }
  Column expm1(const ColumnView& x) const { return apply(kernels_.expm1, x); }
  Column log(const ColumnView& x) const { return apply(kernels_.log, x); }
  Column log1p(const ColumnView& x) const { return apply(kernels_.log1p, x); }
  Column reciprocal_root(const ColumnView& x) const { return apply(kernels_.reciprocal_root, x); }
  Column mills_ratio(const ColumnView& x) const { return apply(kernels_.mills_ratio, x); }
  Column arccotangent(const ColumnView& x) const { return apply(kernels_.arccotangent, x); }
  Column at_least(const ColumnView& x, double least) const {
    return apply(kernels_.at_least, x, least);
  }
  Column divergence(const ColumnView& y, const ColumnView& mean, const ColumnView& gap) const {
    return apply(kernels_.divergence, y, mean.data(), gap.data());
  }
  void swap_where_negative(const ColumnView& test, Column& a, Column& b) const {
    kernels_.swap_where_negative(test.size(), test.data(), a.data(), b.data());
  }

 private:
  template <typename Kernel, typename... Others>
  static Column apply(Kernel kernel, const ColumnView& x, Others... others) {
    Column out(x.size());
    kernel(x.size(), x.data(), others..., out.data());
    return out;
  }

  const Kernels& kernels_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_COLUMN_H_
