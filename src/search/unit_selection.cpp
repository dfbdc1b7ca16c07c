#include "search/unit_selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace levnet {
namespace {

// A share of the total weight. It keeps near twins from looking useful, and the weights moderate.
constexpr double kRidge = 0.015;

// The weighted products of the direct inputs, the units' activations and, last, the response.
Matrix output_layer_products(const Network& network, const GaussianLoss& loss, const Vector& theta,
                             const Context& context) {
  using Columns = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;
  const NetworkShape& shape = network.shape();
  const Index order = shape.n_direct + shape.n_hidden + 1;
  Matrix z = row_block(order, network.n_rows());
  Matrix sum = Matrix::Zero(z.cols(), z.cols());
  context.in_steps(network.n_rows(), kBlockRows, [&](Range rows) {
    const NetworkBlock block = network.block(theta, rows);
    context.kernels().network_forward(block, panel(z).from(0, shape.n_direct),
                                      panel(z).from(0, order - 1));
    auto columns = z.topLeftCorner(block.rows, order);
    columns.leftCols(shape.n_direct) = Columns(block.inputs.data, block.rows, shape.n_direct,
                                               Eigen::OuterStride<>(block.inputs.stride));
    columns.col(order - 1) = loss.response().segment(rows.first, block.rows);
    columns.array().colwise() *= loss.root_weights().segment(rows.first, block.rows).array();
    context.kernels().add_gram(block.rows, panel(z), order, panel(sum));
  });
  return sum.topLeftCorner(order, order).selfadjointView<Eigen::Lower>();
}

struct Regression {
  // The chosen ones come first.
  std::vector<Index> columns;
  Vector weights;
};

// The first `n_forced` columns, then `n_free` more by forward selection: a Cholesky factorisation
// that pivots on the decrease of the residual. The response is the last column.
Regression select_forward(const Matrix& products, Index n_forced, Index n_free,
                          const Context& context) {
  const Index response = products.rows() - 1;
  const Index count = n_forced + n_free;
  Vector squares = products.diagonal().head(response).array() + kRidge * products(0, 0);
  Vector covariances = products.col(response).head(response);
  const auto gains_less = [&](Index a, Index b) {
    return covariances[a] * covariances[a] / squares[a] <
           covariances[b] * covariances[b] / squares[b];
  };
  std::vector<Index> columns(response);
  std::iota(columns.begin(), columns.end(), 0);
  Matrix factor(response, count);
  Vector weights(count);
  for (Index step = 0; step < count; ++step) {
    context.checkpoint();
    if (step >= n_forced) {
      std::swap(columns[step],
                *std::max_element(columns.begin() + step, columns.end(), gains_less));
    }
    const Index best = columns[step];
    const double pivot = std::sqrt(squares[best]);
    auto column = factor.col(step);
    column = products.col(best).head(response);
    for (Index earlier = 0; earlier < step; ++earlier) {
      column -= factor(best, earlier) * factor.col(earlier);
    }
    column /= pivot;
    column[best] = pivot;
    weights[step] = covariances[best] / pivot;
    covariances -= weights[step] * column;
    squares -= column.cwiseAbs2();
  }
  for (Index step = count - 1; step >= 0; --step) {
    for (Index later = step + 1; later < count; ++later) {
      weights[step] -= factor(columns[later], step) * weights[later];
    }
    weights[step] /= factor(columns[step], step);
  }
  return {std::move(columns), std::move(weights)};
}

}  // namespace

Vector select_units(const Network& wide, const GaussianLoss& loss, const Vector& offered,
                    Index size, const Context& context) {
  const NetworkShape& shape = wide.shape();
  const auto [columns, weights] = select_forward(
      output_layer_products(wide, loss, offered, context), shape.n_direct, size, context);
  Vector start(shape.unit(size));
  start.head(shape.n_direct) = weights.head(shape.n_direct);
  for (Index h = 0; h < size; ++h) {
    const Index source = columns[shape.n_direct + h] - shape.n_direct;
    start[shape.unit(h)] = weights[shape.n_direct + h];
    start.segment(shape.input_weights(h), shape.n_inputs) =
        offered.segment(shape.input_weights(source), shape.n_inputs);
  }
  return start;
}

}  // namespace levnet
