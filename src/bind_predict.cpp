// A network on rows that have no response.

#include <stdexcept>

#include "bind.h"
#include "model/network.h"

namespace {

using levnet::Network;
using levnet::Vector;
using levnet::bind::Runner;
using levnet::bind::to_r;
using levnet::bind::view_matrix;
using levnet::bind::view_vector;

Network read_network(const Rcpp::List& shape, SEXP inputs, levnet::Index n_parameters,
                     const Runner& runner) {
  const auto x = view_matrix(inputs);
  return {levnet::bind::read_shape(shape, x.cols(), n_parameters), x, runner.context()};
}

Eigen::Map<const levnet::Matrix> read_mix(SEXP mix, const Network& network) {
  auto shares = view_matrix(mix);
  if (shares.rows() != network.n_rows() || shares.cols() != network.shape().n_outputs) {
    throw std::invalid_argument("The mix of outputs does not match the network.");
  }
  return shares;
}

}  // namespace

// The outputs under each column of `thetas`, side by side.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_network_predict(const Rcpp::List& shape, SEXP inputs, SEXP thetas,
                                        const Rcpp::List& runtime) {
  Runner runner(runtime);
  const auto points = view_matrix(thetas);
  const Network network = read_network(shape, inputs, points.rows(), runner);
  const levnet::Index width = network.shape().n_outputs;
  levnet::Matrix outputs(network.n_rows(), width * points.cols());
  runner.for_each(points.cols(), [&](levnet::Index i) {
    outputs.middleCols(i * width, width) = network.predict(points.col(i));
  });
  return to_r(outputs);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_network_jacobian(const Rcpp::List& shape, SEXP inputs, SEXP theta, SEXP mix,
                                         const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const Network network = read_network(shape, inputs, point.size(), runner);
  const auto shares = read_mix(mix, network);
  return to_r(runner.run([&] { return network.jacobian(point, shares); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_network_variance(const Rcpp::List& shape, SEXP inputs, SEXP theta, SEXP mix,
                                         SEXP root, const Rcpp::List& runtime) {
  Runner runner(runtime);
  const Vector point = view_vector(theta);
  const auto factor = view_matrix(root);
  if (factor.rows() != point.size()) {
    throw std::invalid_argument("The covariance does not match the coefficients.");
  }
  const Network network = read_network(shape, inputs, point.size(), runner);
  const auto shares = read_mix(mix, network);
  return to_r(runner.run([&] { return network.variance(point, shares, factor); }));
}
