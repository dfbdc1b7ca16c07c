// Where rows lie among the data, and values among others.

#include "bind_read.h"
#include "diagnostics/neighbours.h"
#include "diagnostics/order_statistics.h"
#include "diagnostics/outlying.h"

using levnet::Index;
using levnet::Matrix;
using levnet::Vector;
using levnet::bind::Input;
using levnet::bind::Runner;
using levnet::bind::to_r;

namespace {

std::vector<double> read_values(const Input& values) {
  const auto view = values.vector();
  return {view.data(), view.data() + view.size()};
}

levnet::GapRules read_rules(const Input& rules) {
  return {rules["most_share"].number(0), rules["apart_gap"].number(0), rules["far_gap"].number(0),
          rules["few_rows"].number(0), rules["code_gap"].number(0)};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_neighbour_distances(SEXP anchors, SEXP k, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const Matrix centres = Input(anchors, "anchors").matrix().transpose();
  const int rank = Input(k, "k").count(0, centres.cols() - 1);
  return to_r(runner.run([&] { return neighbour_distances(centres, rank, runner.context()); }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_spanning_order(SEXP points, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto rows = Input(points, "points").matrix();
  return to_r(runner.run([&] { return spanning_order(rows, runner.context()); }));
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

// For each row i, the value of that rank and the next among centres[i, k] + scales[i, k] *
// lists[[k]] for all k. Each list is sorted.
// [[Rcpp::export(rng = false)]]
SEXP cpp_order_statistics(SEXP lists, SEXP centres, SEXP scales, SEXP rank, SEXP runtime) {
  Runner runner({runtime, "runtime"});
  const auto shifts = Input(centres, "centres").matrix();
  const auto factors = Input(scales, "scales").matrix(shifts.rows(), shifts.cols());
  const Index wanted = Input(rank, "rank").count(1);
  std::vector<levnet::ShiftedList> shifted;
  for (const Input& list : Input(lists, "lists").elements()) {
    shifted.push_back({list.vector().data(), list.vector().size(), 0, 1});
  }
  Input(lists, "lists").require_size(static_cast<Index>(shifted.size()), shifts.cols(), "element");
  return to_r(runner.run([&] {
    Matrix values(shifts.rows(), 2);
    for (Index i = 0; i < shifts.rows(); ++i) {
      runner.context().checkpoint();
      for (Index k = 0; k < shifts.cols(); ++k) {
        shifted[k].centre = shifts(i, k);
        shifted[k].scale = factors(i, k);
      }
      const auto [value, next] = order_statistics(shifted, wanted);
      values.row(i) << value, next;
    }
    return values;
  }));
}

// For each value, 1 or 0 in the columns apart, far, code and above the centre.
// [[Rcpp::export(rng = false)]]
SEXP cpp_place_values(SEXP values, SEXP rules) {
  const std::vector<levnet::Place> places =
      levnet::place_values(read_values({values, "values"}), read_rules({rules, "rules"}));
  Matrix marks(places.size(), 4);
  for (levnet::Index i = 0; i < marks.rows(); ++i) {
    const levnet::Place& place = places[i];
    marks.row(i) << (place.apart ? 1 : 0), (place.far ? 1 : 0), (place.code ? 1 : 0),
        (place.above_centre ? 1 : 0);
  }
  return to_r(marks);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_are_codes(SEXP values) {
  return to_r(Vector(Input(values, "values").vector().unaryExpr([](double value) {
    return levnet::is_code(value) ? 1.0 : 0.0;
  })));
}

// The rows, from 1, of the ends that strike the eye in each of the `columns`, which must also be
// far, and in the `errors`. The `limits` are in robust deviations, for those two.
// [[Rcpp::export(rng = false)]]
SEXP cpp_striking_rows(SEXP columns, SEXP errors, SEXP limits, SEXP rules) {
  const Input given(rules, "rules");
  const levnet::GapRules gaps = read_rules(given);
  const auto most = static_cast<std::size_t>(given["most_rows"].count(2));
  const auto deviations = Input(limits, "limits").vector(2);
  std::vector<double> rows;
  const auto add = [&](const Input& values, double limit, const levnet::GapRules* far) {
    for (const std::size_t row : levnet::striking_ends(read_values(values), limit, most, far)) {
      rows.push_back(static_cast<double>(row + 1));
    }
  };
  for (const Input& column : Input(columns, "columns").elements()) {
    add(column, deviations[0], &gaps);
  }
  add({errors, "errors"}, deviations[1], nullptr);
  return to_r(
      Vector(Eigen::Map<const Vector>(rows.data(), static_cast<levnet::Index>(rows.size()))));
}
