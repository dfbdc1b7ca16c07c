#include "differential/system.h"

#include <cmath>

#include "tape/forward_sweep.h"

namespace levnet {
namespace {

bool is_comparison(const Node& node) {
  return node.binary != nullptr && node.binary->left == nullptr;
}

class CompiledEquations final : public Equations {
 public:
  CompiledEquations(const System& system, const Vector& theta, const std::vector<Index>& directions)
      : system_(system),
        tape_(system.program->tape),
        theta_(theta),
        directions_(directions),
        width_(1 + static_cast<Index>(directions.size())),
        sweep_(tape_, theta.size(), width_) {}

  void enter(Index segment) override {
    segment_ = segment;
    sweep_.enter(system_.courses.columns, segment, theta_, directions_);
  }

  void start(double time, Matrix& y) override {
    sweep_.run(y.data(), time);
    read(system_.n_states, y.data());
  }

  void evaluate(double time, const double* y, double* f) override {
    sweep_.run(y, time);
    read(0, f);
  }

  Matrix jacobian(double time, const Matrix& y, const Matrix& /*f*/) override {
    const Index n = system_.n_states;
    if (!by_state_) {
      by_state_.emplace(tape_, theta_.size(), 1 + n);
    }
    Matrix numbers(1 + n, n);
    numbers << y.row(0), Matrix::Identity(n, n);
    by_state_->enter(system_.courses.columns, segment_, theta_, {});
    by_state_->run(numbers.data(), time);
    for (Index i = 0; i < n; ++i) {
      std::copy_n(by_state_->number(tape_.results()[i]), 1 + n, numbers.col(i).data());
    }
    return numbers.bottomRows(n).transpose();
  }

  // Whatever the time is compared with.
  std::vector<double> switches() const override {
    std::vector<double> times;
    for (Index i = 0; i < tape_.size(); ++i) {
      for (int k = 0; k < 2 && tape_[i].binary != nullptr; ++k) {
        const Index other = tape_[i].operands[1 - k];
        if (sweep_.is_time(tape_[i].operands[k]) && !sweep_.moves(other)) {
          times.push_back(*sweep_.number(other));
        }
      }
    }
    return times;
  }

 private:
  void read(Index first, double* out) const {
    for (Index i = 0; i < system_.n_states; ++i) {
      const double* number = sweep_.number(tape_.results()[first + i]);
      for (Index d = 0; d < width_; ++d) {
        out[i * width_ + d] = number[d];
      }
    }
  }

  const System& system_;
  const Tape& tape_;
  const Vector& theta_;
  const std::vector<Index>& directions_;
  Index width_;
  ForwardSweep sweep_;
  std::optional<ForwardSweep> by_state_;
  Index segment_ = 0;
};

// They have no sensitivities.
class CalledEquations final : public Equations {
 public:
  explicit CalledEquations(const System& system)
      : system_(system), n_(system.n_states), arguments_(2 + n_) {}

  void enter(Index segment) override { arguments_[0] = static_cast<double>(segment); }

  void start(double time, Matrix& y) override { y = call(time, y.data()).tail(n_).transpose(); }

  void evaluate(double time, const double* y, double* f) override {
    std::copy_n(call(time, y).data(), n_, f);
  }

  Matrix jacobian(double time, const Matrix& y, const Matrix& f) override {
    const double least = 1e-8 * y.cwiseAbs().maxCoeff() + 1e-150;
    Matrix slopes(n_, n_);
    for (Index j = 0; j < n_; ++j) {
      Matrix moved = y;
      moved(j) += 1e-7 * (std::abs(y(j)) + least);
      slopes.col(j) = (call(time, moved.data()).head(n_) - f.transpose()) / (moved(j) - y(j));
    }
    return slopes;
  }

 private:
  Vector call(double time, const double* y) {
    arguments_[1] = time;
    std::copy_n(y, n_, &arguments_[2]);
    return system_.call(arguments_);
  }

  const System& system_;
  Index n_;
  Vector arguments_;
};

double next_stop(double now, double latest, const std::vector<double>& switches) {
  for (const double time : switches) {
    latest = time > now ? std::min(latest, time) : latest;
  }
  return latest;
}

}  // namespace

std::unique_ptr<Equations> System::equations(const Vector& theta,
                                             const std::vector<Index>& directions) const {
  if (program) {
    return std::make_unique<CompiledEquations>(*this, theta, directions);
  }
  return std::make_unique<CalledEquations>(*this);
}

bool System::has_moving_jumps() const {
  const Tape& tape = program->tape;
  std::vector<char> depends(tape.size());
  for (Index i = 0; i < tape.size(); ++i) {
    const bool time = !tape[i].by_row && tape[i].position == tape.n_parameters() - 1;
    depends[i] = static_cast<char>(tape[i].holds_parameters() && !time);
  }
  tape.spread_up(depends);
  for (Index i = 0; i < tape.size(); ++i) {
    const Node& node = tape[i];
    const bool steps = node.unary != nullptr
                           ? node.unary->shape == Shape::kSharp && node.unary->inverse == nullptr
                           : is_comparison(node) || is_remainder(node.binary);
    if (steps && depends[i] != 0) {
      return true;
    }
  }
  return false;
}

void run_course(const System& system, Index course, const Vector& theta,
                const std::vector<Index>& directions, const std::vector<double>& times,
                const Accuracy& accuracy, const Context& context,
                const std::function<void(Index, const Matrix&)>& visit) {
  const Courses& courses = system.courses;
  const Range segments = {courses.firsts[course], courses.firsts[course + 1]};
  const auto n_times = static_cast<Index>(times.size());
  Vector units(directions.size());
  for (Index k = 0; k < units.size(); ++k) {
    units[k] = theta[directions[k]] != 0 ? 1 / std::abs(theta[directions[k]]) : 0;
  }
  const std::unique_ptr<Equations> equations = system.equations(theta, directions);
  Integrator integrator(*equations, system.n_states, units, accuracy.tolerance,
                        accuracy.steps + accuracy.steps_per_stop * (n_times + segments.size()),
                        context);
  Matrix y = Matrix::Zero(1 + units.size(), system.n_states);
  double now = courses.starts[segments.first];
  Index next = std::lower_bound(times.begin(), times.end(), now) - times.begin();
  for (Index segment = segments.first; segment < segments.last && next < n_times; ++segment) {
    equations->enter(segment);
    if (segment == segments.first) {
      equations->start(now, y);
    }
    y.row(0) += courses.doses.row(segment);
    const std::vector<double> switches = equations->switches();
    const double end = segment + 1 < segments.last ? courses.starts[segment + 1] : times.back();
    do {
      const double stop = next_stop(now, std::min(times[next], end), switches);
      if (!integrator.advance(now, stop, y)) {
        return;
      }
      for (now = stop; next < n_times && times[next] == now; ++next) {
        visit(next, y);
      }
    } while (next < n_times && now < end);
  }
}

}  // namespace levnet
