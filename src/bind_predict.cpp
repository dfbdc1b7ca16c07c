// A network on rows that have no response.

#include "bind_read.h"
#include "predictor/network.h"

namespace {

using levnet::Index;
using levnet::Matrix;
using levnet::Network;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::read_recursion;
using levnet::bind::read_shape;
using levnet::bind::Runner;
using levnet::bind::to_r;

Network read_network(SEXP shape, SEXP inputs, Index n_parameters, const Runner& runner) {
  const auto x = Input(inputs, "inputs").matrix();
  return {read_shape({shape, "shape"}, x.cols(), n_parameters), x, runner.context()};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_supported_kernels() { return to_r(levnet::supported_kernels()); }

// The outputs under each column of `thetas`, side by side.
// [[Rcpp::export(rng = false)]]
SEXP cpp_network_predict(SEXP shape, SEXP inputs, SEXP thetas, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto points = Input(thetas, "thetas").matrix();
  const Network network = read_network(shape, inputs, points.rows(), runner);
  const Index width = network.shape().n_outputs;
  Matrix outputs(network.n_rows(), width * points.cols());
  runner.for_each(points.cols(), [&](Index i) {
    outputs.middleCols(i * width, width) = network.predict(points.col(i));
  });
  return to_r(outputs);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_network_jacobian(SEXP shape, SEXP inputs, SEXP theta, SEXP mix, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Network network = read_network(shape, inputs, point.size(), runner);
  const auto shares = Input(mix, "mix").matrix(network.n_rows(), network.shape().n_outputs);
  return to_r(runner.run([&] { return network.jacobian(point, shares); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_network_variance(SEXP shape, SEXP inputs, SEXP theta, SEXP mix, SEXP root, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Vector point = Input(theta, "theta").vector();
  const Network network = read_network(shape, inputs, point.size(), runner);
  const auto shares = Input(mix, "mix").matrix(network.n_rows(), network.shape().n_outputs);
  const auto factor = Input(root, "root").matrix(point.size());
  return to_r(runner.run([&] { return network.variance(point, shares, factor); }));
}

// A recursion's run under each column of `thetas`. Any `shocks` have as many columns.
// [[Rcpp::export(rng = false)]]
SEXP cpp_run(SEXP predictor, SEXP thetas, SEXP shocks, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto points = Input(thetas, "thetas").matrix();
  const auto recursion = read_recursion({predictor, "predictor"}, points.rows(), runner.context());
  const Input given(shocks, "shocks");
  const Matrix added = given.is_null() ? Matrix(0, points.cols())
                                       : Matrix(given.matrix(recursion.n_rows(), points.cols()));
  Matrix outputs(recursion.n_rows(), points.cols());
  runner.for_each(points.cols(), [&](Index i) {
    outputs.col(i) = recursion.run(points.col(i), added.col(i)).outputs;
  });
  return to_r(outputs);
}

// Recursion::ahead() under each column of `thetas`, side by side.
// [[Rcpp::export(rng = false)]]
SEXP cpp_run_ahead(SEXP predictor, SEXP thetas, SEXP leads, SEXP places, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto points = Input(thetas, "thetas").matrix();
  const auto recursion = read_recursion({predictor, "predictor"}, points.rows(), runner.context());
  constexpr Index kLargest = std::numeric_limits<int>::max();
  const std::vector<int> given = Input(leads, "leads").counts(1, kLargest);
  const bool rising =
      std::adjacent_find(given.begin(), given.end(), std::greater_equal<>()) == given.end();
  Input(leads, "leads").require(!given.empty() && rising, "rise");
  const std::vector<int> starts = Input(places, "places").counts(0, kLargest);
  Input(places, "places")
      .require_size(static_cast<Index>(starts.size()), recursion.n_rows(), "value");
  const auto width = static_cast<Index>(given.size());
  Matrix outputs(recursion.n_rows(), width * points.cols());
  runner.for_each(points.cols(), [&](Index i) {
    outputs.middleCols(i * width, width) =
        recursion.ahead(points.col(i), {given.begin(), given.end()}, starts);
  });
  return to_r(outputs);
}
