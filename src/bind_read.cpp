#include "bind_read.h"

#include <stdexcept>

#include "bind_differential.h"
#include "bind_loss.h"
#include "predictor/function_predictor.h"
#include "predictor/recursive_predictor.h"
#include "predictor/tape_predictor.h"

namespace levnet::bind {
namespace {

std::shared_ptr<const Predictor> read_predictor(const Input& predictor, const Loss& loss,
                                                Index n_parameters, Runner& runner) {
  const std::string kind = predictor["kind"].text();
  const Index n = loss.n_observations();
  predictor.require(n_parameters > 0, "have a parameter");
  if (kind == "network") {
    const auto x = predictor["x"].matrix();
    predictor["x"].require(x.rows() == n, "have as many rows as the response");
    const NetworkShape shape = read_shape(predictor, x.cols(), n_parameters);
    predictor.require_size(shape.n_outputs, loss.n_outputs(), "output");
    return std::make_shared<NetworkPredictor>(shape, x, runner.context());
  }
  predictor.require_size(1, loss.n_outputs(), "output");
  if (kind == "recursion") {
    Recursion recursion = read_recursion(predictor, n_parameters, runner.context());
    predictor["x"].require(recursion.n_rows() == n, "have as many rows as the response");
    return std::make_shared<RecursivePredictor>(std::move(recursion), runner.context());
  }
  return read_formula(predictor, n, n_parameters, runner);
}

// Null where it would add nothing.
std::shared_ptr<const Smoothness> read_smoothness(const Input& smoothness,
                                                  const Objective::Parts& parts,
                                                  const Context& context) {
  const double weight = smoothness.is_null() ? 0 : smoothness["weight"].number(0);
  if (weight == 0 || parts.predictor->is_linear()) {
    return nullptr;
  }
  const auto network = std::dynamic_pointer_cast<const NetworkPredictor>(parts.predictor);
  smoothness.require(
      network && parts.loss->n_outputs() == 1 && network->network().shape().n_second == 0,
      "go with a network of one layer and one output");
  std::vector<Index> inputs;
  for (const int column : smoothness["inputs"].counts(1, network->network().shape().n_inputs)) {
    inputs.push_back(column - 1);
  }
  return std::make_shared<Smoothness>(network, *parts.loss, weight, std::move(inputs), context);
}

}  // namespace

// R counts instructions, parameters and columns from 1, and marks no operand with 0.
Tape read_tape(const Input& tape, Index n_parameters, Index n_columns) {
  const std::vector<std::string> names = tape["operations"].texts();
  const auto count = static_cast<Index>(names.size());
  const std::vector<int> operands = tape["operands"].counts(0, count);
  tape["operands"].require_size(static_cast<Index>(operands.size()), 3 * count, "value");
  const auto values = tape["values"].vector(count);
  std::vector<Instruction> instructions(count);
  for (Index i = 0; i < count; ++i) {
    instructions[i] = {names[i], {}, names[i] == "constant" ? values[i] : values[i] - 1};
    for (Index k = 3 * i; k < 3 * i + 3 && operands[k] > 0; ++k) {
      instructions[i].operands.push_back(operands[k] - 1);
    }
  }
  const Input n_results = tape["n_results"];
  return {instructions, n_parameters, n_columns, n_results.is_null() ? 1 : n_results.count(1)};
}

std::shared_ptr<const Box> read_box(const Input& box, Index n_parameters) {
  if (box.is_null()) {
    return nullptr;
  }
  Box bounds = {box["lower"].vector(n_parameters), box["upper"].vector(n_parameters)};
  bounds.binding = !box["binding"].is_null() && box["binding"].flag();
  box.require((bounds.lower.array() <= bounds.upper.array()).all(),
              "have each lower bound at or below its upper bound");
  return std::make_shared<Box>(std::move(bounds));
}

std::shared_ptr<const Formula> read_formula(const Input& predictor, Index n_rows,
                                            Index n_parameters, Runner& runner) {
  predictor["kind"].require(predictor["kind"].text() == "function", "be network or function");
  predictor.require(n_parameters > 0, "have a parameter");
  const Input given = predictor["columns"];
  const Matrix none(n_rows, 0);
  const MatrixView columns = given.is_null() ? MatrixView(none) : MatrixView(given.matrix(n_rows));
  if (!predictor["system"].is_null()) {
    return read_differential(predictor, columns, n_parameters, runner.context());
  }
  if (!predictor["tape"].is_null()) {
    const auto program = std::make_shared<Program>(
        read_tape(predictor["tape"], n_parameters, columns.cols()), columns);
    return std::make_shared<TapePredictor>(program, columns, runner.context());
  }
  SEXP values = predictor["values"].function();
  SEXP jacobian = predictor["jacobian"].function();
  const Input inaccuracy = predictor["inaccuracy"];
  runner.stay_on_this_thread();
  const FunctionPredictor::Functions functions = {
      [=](const Vector& theta) -> Vector { return call_for_matrix(values, theta, n_rows, 1); },
      [=](const Vector& theta) { return call_for_matrix(jacobian, theta, n_rows, n_parameters); },
      inaccuracy.is_null() ? 0 : inaccuracy.number(0), n_rows};
  return std::make_shared<FunctionPredictor>(functions, columns, n_parameters, runner.context());
}

NetworkShape read_shape(const Input& shape, Index n_columns, Index n_parameters) {
  const Input second = shape["second"];
  const NetworkShape result = {shape["n_inputs"].count(), shape["n_direct"].count(),
                               shape["size"].count(), shape["n_outputs"].count(1),
                               second.is_null() ? 0 : second.count()};
  // The size is bounded first, so that counting the parameters cannot overflow.
  if (result.n_columns() != n_columns || result.n_units() > n_parameters ||
      (result.n_units() > 0 && (result.n_hidden == 0 || result.n_inputs == 0)) ||
      result.n_parameters() != n_parameters) {
    throw std::invalid_argument("The inputs or the coefficients do not match the network.");
  }
  return result;
}

Recursion read_recursion(const Input& predictor, Index n_parameters, const Context& context) {
  constexpr Index kLongestLag = 100000;
  const auto x = predictor["x"].matrix();
  const std::vector<int> lags = predictor["lags"].counts(1, kLongestLag);
  return {read_shape(predictor, x.cols(), n_parameters),
          x,
          {lags.begin(), lags.end()},

          context};
}

Objective read_objective(const Input& objective, Index n_parameters, Runner& runner) {
  Objective::Parts parts;
  parts.loss = read_loss(objective["loss"], runner.context().kernels());
  parts.predictor = read_predictor(objective["predictor"], *parts.loss, n_parameters, runner);
  parts.smoothness = read_smoothness(objective["smoothness"], parts, runner.context());
  parts.box = read_box(objective["box"], n_parameters);
  return {std::move(parts), runner.context()};
}

// R counts groups from 1, and marks a fixed decay with 0.
Penalty read_penalty(const Input& penalty, Index n_parameters) {
  Penalty result;
  result.decay = penalty["decay"].vector(n_parameters);
  // A group may be empty, so there can be a few more groups than parameters.
  constexpr Index kSpareGroups = 8;
  result.group = penalty["group"].counts(0, n_parameters + kSpareGroups);
  penalty["group"].require_size(static_cast<Index>(result.group.size()), n_parameters, "value");
  for (int& group : result.group) {
    --group;
  }
  result.fading = penalty["fading"].number(0);
  result.lowest = penalty["lowest"].number(0);
  result.highest = penalty["highest"].number(0);
  return result;
}

SearchOptions read_search_options(const Input& options) {
  SearchOptions result;
  result.max_iterations = options["max_iterations"].count();
  result.tolerance = options["tolerance"].number(0);
  result.negligible_loss = options["negligible_loss"].number(0);
  result.equilibrate = options["equilibrate"].flag();
  result.racing = !options["racing"].is_null() && options["racing"].flag();
  result.resumed = !options["resumed"].is_null() && options["resumed"].flag();
  result.least_gain = options["least_gain"].is_null() ? 0 : options["least_gain"].number(0);
  return result;
}

}  // namespace levnet::bind
