// A network on rows that have no response.

#include "bind_read.h"
#include "predictor/network.h"

namespace {

using levnet::Index;
using levnet::Matrix;
using levnet::Network;
using levnet::Vector;
using levnet::bind::Input;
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
