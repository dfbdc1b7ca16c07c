// How far rows lie from the data.

#include "bind_read.h"
#include "diagnostics/neighbours.h"

using levnet::Matrix;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::Runner;
using levnet::bind::to_r;

// [[Rcpp::export(rng = false)]]
SEXP cpp_neighbour_distances(SEXP anchors, SEXP k, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Matrix centres = Input(anchors, "anchors").matrix().transpose();
  const int rank = Input(k, "k").count(0, centres.cols() - 1);
  return to_r(runner.run([&] { return neighbour_distances(centres, rank, runner.context()); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_reach_ratios(SEXP points, SEXP anchors, SEXP reaches, SEXP slack, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto rows = Input(points, "points").matrix();
  const Vector radii = Input(reaches, "reaches").vector();
  const Vector allowed = Input(slack, "slack").vector(rows.cols());
  const Matrix centres = Input(anchors, "anchors").matrix(radii.size(), rows.cols()).transpose();
  return to_r(
      runner.run([&] { return reach_ratios(rows, centres, radii, allowed, runner.context()); }));
}
