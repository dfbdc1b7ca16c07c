// Differential equations.

#include "bind_differential.h"

#include "differential/differential_predictor.h"

namespace levnet::bind {
namespace {

// The states and the time follow theta, and no index may name one of them.
Program read_program(const Input& tape, const MatrixView& columns, Index n_parameters,
                     Index n_states) {
  Program program(read_tape(tape, n_parameters + n_states + 1, columns.cols()), columns);
  for (Index i = 0; i < program.tape.size(); ++i) {
    const std::vector<Index>& own = program.parameters[i];
    tape.require(!program.tape[i].by_row || own.empty() || own.back() < n_parameters,
                 "index only its parameters");
  }
  return program;
}

System read_system(const Input& given, Index n_parameters) {
  System system;
  Courses& courses = system.courses;
  courses.starts = given["starts"].vector();
  const Index n = courses.starts.size();
  courses.doses = given["doses"].matrix(n);
  system.n_states = courses.doses.cols();
  given.require(n > 0 && system.n_states > 0 && courses.starts.allFinite(),
                "have a state and a start");
  const auto numbers = given["courses"].vector(n);
  for (Index k = 0; k < n; ++k) {
    if (k == 0 || numbers[k] != numbers[k - 1]) {
      courses.firsts.push_back(k);
    } else {
      given["starts"].require(courses.starts[k] > courses.starts[k - 1], "rise");
    }
  }
  courses.firsts.push_back(n);
  if (given["tape"].is_null()) {
    system.call = [function = given["call"].function(),
                   count = 2 * system.n_states](const Vector& at) -> Vector {
      return call_for_matrix(function, at, count, 1);
    };
    return system;
  }
  courses.columns = given["columns"].matrix(n);
  system.program = read_program(given["tape"], courses.columns, n_parameters, system.n_states);
  given["tape"].require_size(static_cast<Index>(system.program->tape.results().size()),
                             2 * system.n_states, "result");
  return system;
}

void check_courses(const Input& given, const VectorView& courses, const System& system) {
  const auto count = static_cast<double>(system.courses.size());
  given.require(!(courses.array() < 0 || courses.array() >= count).any(), "name known courses");
}

}  // namespace

std::shared_ptr<const Formula> read_differential(const Input& predictor, const MatrixView& columns,
                                                 Index n_parameters, const Context& context) {
  const auto system = std::make_shared<System>(read_system(predictor["system"], n_parameters));
  predictor.require(system->program && columns.cols() >= 3, "have a compiled system, and times");
  check_courses(predictor["columns"], columns.col(columns.cols() - 2), *system);
  const auto output = std::make_shared<Program>(
      read_program(predictor["tape"], columns, n_parameters, system->n_states));
  return std::make_shared<DifferentialPredictor>(system, output, columns, kFullAccuracy, context);
}

}  // namespace levnet::bind

// The states, in columns, at each of the `times` on its one of the `courses`. They are NaN from
// where the integration fails.
// [[Rcpp::export(rng = false)]]
SEXP cpp_integrate(SEXP system, SEXP theta, SEXP courses, SEXP times, SEXP runtime) {
  using levnet::Index;
  using levnet::Matrix;
  using levnet::bind::Input;
  levnet::bind::Runner runner({runtime, "runtime"});
  const levnet::Vector point = Input(theta, "theta").vector();
  const levnet::System equations = levnet::bind::read_system({system, "system"}, point.size());
  const auto numbers = Input(courses, "courses").vector();
  levnet::bind::check_courses({courses, "courses"}, numbers, equations);
  const auto plan = levnet::plan_visits(numbers, Input(times, "times").vector(numbers.size()));
  if (!equations.program) {
    runner.stay_on_this_thread();
  }
  Matrix states = Matrix::Constant(numbers.size(), equations.n_states, levnet::kNotANumber);
  runner.for_each(static_cast<Index>(plan.size()), [&](Index k) {
    levnet::run_course(equations, plan[k].course, point, {}, plan[k].times, levnet::kFullAccuracy,
                       runner.context(),
                       [&](Index stop, const Matrix& y) { states.row(plan[k].rows[stop]) = y; });
  });
  return levnet::bind::to_r(states);
}
