#include "search/unit_selection.h"

#include <vector>

#include "algebra/triangle.h"

namespace levnet {
namespace {

// Both are shares of the total weight. The first keeps near twins from looking useful, and the
// second keeps the start's output weights moderate.
constexpr double kSelectionRidge = 1e-3;
constexpr double kStartRidge = 3e-2;

// The first `n_forced` columns, then `n_free` more by forward selection: a Cholesky factorisation
// that pivots on the decrease of the residual. The response is the last column.
std::vector<Index> forward_selection(const Matrix& products, Index n_forced, Index n_free) {
  const Index response = products.rows() - 1;
  Vector squares = products.diagonal().head(response).array() + kSelectionRidge * products(0, 0);
  Vector covariances = products.col(response).head(response);
  Matrix factor(response, n_forced + n_free);
  std::vector<Index> chosen;
  for (Index step = 0; step < factor.cols(); ++step) {
    Index best = step;
    if (step >= n_forced) {
      double best_gain = -1;
      for (Index j = n_forced; j < response; ++j) {
        const double gain = covariances[j] * covariances[j] / squares[j];
        if (gain > best_gain && std::find(chosen.begin(), chosen.end(), j) == chosen.end()) {
          best = j;
          best_gain = gain;
        }
      }
    }
    chosen.push_back(best);
    const double pivot = std::sqrt(squares[best]);
    auto column = factor.col(step);
    column = products.col(best).head(response);
    for (Index earlier = 0; earlier < step; ++earlier) {
      column -= factor(best, earlier) * factor.col(earlier);
    }
    column /= pivot;
    covariances -= column * (covariances[best] / pivot);
    squares -= column.cwiseAbs2();
  }
  return chosen;
}

}  // namespace

Vector select_units(const NetworkModel& wide, const Vector& offered, Index size) {
  NetworkShape shape = wide.network().shape();
  const Matrix products = wide.output_layer_products(offered);
  const std::vector<Index> chosen = forward_selection(products, shape.n_direct, size);

  const Index count = shape.n_direct + size;
  Matrix gram(count, count);
  Vector weights(count);
  for (Index j = 0; j < count; ++j) {
    weights[j] = products(chosen[j], products.cols() - 1);
    for (Index i = 0; i < count; ++i) {
      gram(i, j) = products(chosen[i], chosen[j]);
    }
  }
  Triangle triangle(count, wide.context());
  triangle.factorise(gram, Vector::Constant(count, kStartRidge * products(0, 0)));
  triangle.solve(weights);

  shape.n_hidden = size;
  Vector start(shape.n_parameters());
  start.head(shape.n_direct) = weights.head(shape.n_direct);
  for (Index h = 0; h < size; ++h) {
    const Index source = chosen[shape.n_direct + h] - shape.n_direct;
    start[shape.unit(h)] = weights[shape.n_direct + h];
    start.segment(shape.input_weights(h), shape.n_inputs) =
        offered.segment(shape.input_weights(source), shape.n_inputs);
  }
  return start;
}

}  // namespace levnet
