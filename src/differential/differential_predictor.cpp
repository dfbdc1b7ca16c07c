#include "differential/differential_predictor.h"

#include <cmath>
#include <map>
#include <set>

#include "tape/forward_sweep.h"

namespace levnet {

std::vector<Visits> plan_visits(const VectorView& courses, const VectorView& times) {
  std::map<Index, std::multimap<double, Index>> sorted;
  for (Index row = 0; row < courses.size(); ++row) {
    if (std::isfinite(courses[row] + times[row])) {
      sorted[static_cast<Index>(courses[row])].emplace(times[row], row);
    }
  }
  std::vector<Visits> all;
  for (const auto& [course, stops] : sorted) {
    all.push_back({course, {}, {}});
    for (const auto& [time, row] : stops) {
      all.back().rows.push_back(row);
      all.back().times.push_back(time);
    }
  }
  return all;
}

DifferentialPredictor::DifferentialPredictor(std::shared_ptr<const System> system,
                                             std::shared_ptr<const Program> output,
                                             const MatrixView& columns, const Accuracy& accuracy,
                                             const Context& context)
    : Formula(columns, output->tape.n_parameters() - system->n_states - 1, context),
      system_(std::move(system)),
      output_(std::move(output)),
      accuracy_(accuracy),
      by_differences_(system_->has_moving_jumps()),
      visits_(plan_visits(columns.col(columns.cols() - 2), columns.col(columns.cols() - 3))) {
  for (const Visits& visits : visits_) {
    directions_.push_back(parameters_of(visits));
  }
}

std::vector<Index> DifferentialPredictor::parameters_of(const Visits& visits) const {
  std::set<Index> found;
  const auto add = [&](const Tape& tape, const Matrix& columns, Index row) {
    for (Index i = 0; i < tape.size(); ++i) {
      if (tape[i].holds_parameters()) {
        const Index position = tape[i].position;
        const double j = tape[i].by_row ? columns(row, position) : static_cast<double>(position);
        if (j < static_cast<double>(n_parameters())) {
          found.insert(static_cast<Index>(j));
        }
      }
    }
  };
  const Courses& courses = system_->courses;
  for (Index row = courses.firsts[visits.course]; row < courses.firsts[visits.course + 1]; ++row) {
    add(system_->program->tape, courses.columns, row);
  }
  for (const Index row : visits.rows) {
    add(output_->tape, columns(), row);
  }
  return {found.begin(), found.end()};
}

void DifferentialPredictor::solve(const Vector& theta, const Visits& visits,
                                  const std::vector<Index>& directions, Matrix& numbers) const {
  const auto count = static_cast<Index>(directions.size());
  ForwardSweep sweep(output_->tape, theta.size(), 1 + count);
  for (const Index row : visits.rows) {
    numbers.row(row).setConstant(kNotANumber);
  }
  const auto visit = [&](Index k, const Matrix& y) {
    const Index row = visits.rows[k];
    sweep.enter(columns(), row, theta, directions);
    sweep.run(y.data(), visits.times[k]);
    const double* number = sweep.number(output_->tape.result());
    if (!std::isnan(number[0])) {
      numbers.row(row).setZero();
      numbers(row, 0) = number[0];
      for (Index d = 0; d < count; ++d) {
        numbers(row, 1 + directions[d]) = number[1 + d];
      }
    }
  };
  run_course(*system_, visits.course, theta, directions, visits.times, accuracy_, context(), visit);
}

// Central ones, or one-sided where the model fails on the other side.
void DifferentialPredictor::differences(const Vector& theta, const Visits& visits,
                                        const std::vector<Index>& directions,
                                        Matrix& numbers) const {
  solve(theta, visits, {}, numbers);
  Matrix ends[2] = {Matrix(n_rows(), 1), Matrix(n_rows(), 1)};
  for (const Index j : directions) {
    const double step = std::cbrt(accuracy_.tolerance) / 5 * (theta[j] != 0 ? theta[j] : 1e-2);
    solve(theta + step * Vector::Unit(theta.size(), j), visits, {}, ends[0]);
    solve(theta - step * Vector::Unit(theta.size(), j), visits, {}, ends[1]);
    for (const Index row : visits.rows) {
      const double up = (ends[0](row) - numbers(row, 0)) / step;
      const double down = (numbers(row, 0) - ends[1](row)) / step;
      numbers(row, 1 + j) = std::isnan(up) ? down : std::isnan(down) ? up : (up + down) / 2;
    }
  }
}

// The values of a solution with derivatives differ in their last digits, so it never stands in for
// one without. A result would otherwise depend on what other threads had asked for.
std::shared_ptr<const DifferentialPredictor::Solution> DifferentialPredictor::solution(
    const Vector& theta, bool derived) const {
  constexpr Index kKeptNumbers = Index{1} << 22;
  // A course takes about as long as this many rows of a plain formula.
  constexpr Index kRowsPerCourse = 1024;
  std::shared_ptr<Solution> found;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const std::shared_ptr<Solution>& kept : latest_) {
      found = kept->derived == derived && kept->theta == theta ? kept : found;
    }
    if (!found) {
      found = latest_.emplace_back(std::make_shared<Solution>());
      found->theta = theta;
      found->derived = derived;
      const Index most = std::clamp<Index>(kKeptNumbers / (1 + n_rows() * theta.size()), 4, 32);
      if (static_cast<Index>(latest_.size()) > most) {
        latest_.pop_front();
      }
    }
  }
  const std::lock_guard<std::mutex> lock(found->mutex);
  if (found->numbers.cols() == 0) {
    Matrix numbers = Matrix::Constant(n_rows(), derived ? 1 + theta.size() : 1, kNotANumber);
    const auto n_courses = static_cast<Index>(visits_.size());
    context().for_each_slab(n_courses * kRowsPerCourse, [&](Index /*index*/, Range slab) {
      for (Index k = slab.first / kRowsPerCourse; k < slab.last / kRowsPerCourse; ++k) {
        if (derived && by_differences_) {
          differences(theta, visits_[k], directions_[k], numbers);
        } else {
          solve(theta, visits_[k], derived ? directions_[k] : std::vector<Index>(), numbers);
        }
      }
    });
    found->numbers = std::move(numbers);
  }
  return found;
}

void DifferentialPredictor::values(const Vector& theta, Range rows, double* out) const {
  std::copy_n(&solution(theta, false)->numbers(rows.first, 0), rows.size(), out);
}

void DifferentialPredictor::derivatives(const Vector& theta, Range rows, double* out,
                                        Panel z) const {
  const std::shared_ptr<const Solution> found = solution(theta, true);
  for (Index j = -1; j < n_parameters(); ++j) {
    std::copy_n(&found->numbers(rows.first, 1 + j), rows.size(), j < 0 ? out : z.column(j));
  }
}

std::shared_ptr<const Formula> DifferentialPredictor::on_rows(
    const std::vector<Index>& rows) const {
  return std::make_shared<DifferentialPredictor>(system_, output_, columns_on(rows), accuracy_,
                                                 context());
}

std::shared_ptr<const Formula> DifferentialPredictor::rough() const {
  return std::make_shared<DifferentialPredictor>(system_, output_, columns().topRows(n_rows()),
                                                 kRoughAccuracy, context());
}

double DifferentialPredictor::cost(Index n_columns) const {
  double evaluations = 0;
  for (const Visits& visits : visits_) {
    const Index segments =
        system_->courses.firsts[visits.course + 1] - system_->courses.firsts[visits.course];
    evaluations += static_cast<double>(200 + 20 * (segments + visits.rows.size()));
  }
  const auto own = static_cast<Index>(directions_.empty() ? 0 : directions_[0].size());
  const Index width = 1 + std::min(n_columns, own);
  return evaluations * static_cast<double>((4 + width) * system_->program->tape.size());
}

}  // namespace levnet
