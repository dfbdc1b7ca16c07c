#ifndef LEVNET_KERNELS_PANEL_H_
#define LEVNET_KERNELS_PANEL_H_

#include <cstddef>

namespace levnet {

using Index = std::ptrdiff_t;

// Kernels read whole vectors and whole tiles, so rows and columns are padded with zeros to a
// multiple of the widest vector.
constexpr Index kPadding = 8;

constexpr Index padded(Index count) { return (count + kPadding - 1) / kPadding * kPadding; }

// The rows of the Jacobian that exist at one time: few enough to stay in cache.
constexpr Index kBlockRows = 128;
// Several blocks are gathered for one product, to spread the cost of summing across lanes.
constexpr Index kGroupRows = 3 * kBlockRows;
// The rows of a product in single precision are a multiple of this.
constexpr Index kSinglePadding = 2 * kPadding;

// A view of a column-major matrix.
template <typename Scalar>
struct PanelOf {
  Scalar* data;
  Index stride;

  Scalar* column(Index j) const { return data + j * stride; }
  PanelOf from(Index i, Index j) const { return {column(j) + i, stride}; }
  operator PanelOf<const Scalar>() const { return {data, stride}; }
};

using Panel = PanelOf<double>;
using ConstPanel = PanelOf<const double>;

// The half-open range [first, last).
struct Range {
  Index first;
  Index last;

  Index size() const { return last - first; }
};

}  // namespace levnet

#endif  // LEVNET_KERNELS_PANEL_H_
