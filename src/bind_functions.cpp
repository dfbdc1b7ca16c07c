// The kernels' functions by themselves, so that tests can compare them with R's.

#include <map>

#include "bind_read.h"
#include "loss/column.h"

using levnet::Kernels;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::Runner;
using levnet::bind::to_r;

// [[Rcpp::export(rng = false)]]
SEXP cpp_kernel_function(SEXP name, SEXP x, SEXP runtime) {
  const Runner runner({runtime, "runtime"});
  const Kernels& kernels = runner.context().kernels();
  const std::map<std::string, Kernels::OfEach> functions = {
      {"exp", kernels.exp},
      {"expm1", kernels.expm1},
      {"log", kernels.log},
      {"log1p", kernels.log1p},
      {"reciprocal_root", kernels.reciprocal_root},
      {"mills_ratio", kernels.mills_ratio},
      {"arccotangent", kernels.arccotangent}};
  const auto found = functions.find(Input(name, "name").text());
  Input(name, "name").require(found != functions.end(), "name a function of the kernels");
  const auto given = Input(x, "x").vector();
  Vector values = levnet::with_padded_rows(given);
  found->second(values.size(), values.data(), values.data());
  return to_r(Vector(values.head(given.size())));
}
