#include "formula/descent.h"

#include <cmath>
#include <stdexcept>

namespace levnet {
namespace {

constexpr double kDegenerateCondition = 1e7;
constexpr double kClearlyLower = 1 - 1e-6;
// Each parameter that is tried costs a descent.
constexpr Index kMostTried = 24;

class Descent {
 public:
  Descent(const Objective& model, const DescentOptions& options, const Vector& start)
      : model_(model),
        options_(options),
        none_(Penalty::fixed(Vector::Zero(start.size()))),
        at_(model.started_at(start)) {}

  Minimum run(Metric metric) {
    summary_ = advance(model_, metric, at_);
    // The relative metric all but holds a parameter that is nearly 0.
    if (is_stuck(summary_, at_) && metric != Metric::kColumns) {
      summary_ = advance(model_, Metric::kColumns, at_);
    }
    if (is_stuck(summary_, at_)) {
      go_along_corner();
    }
    summary_.iterations = iterations_;
    return examine();
  }

 private:
  double variance(const Evaluation& at) const {
    const Index df = model_.n_observations() - model_.n_parameters();
    return model_.dispersion().value_or(at.loss / static_cast<double>(std::max<Index>(df, 1)));
  }

  SolverSummary advance(const Objective& model, Metric metric, Evaluation& at, int limit) {
    SolverOptions solver;
    solver.max_iterations = limit;
    solver.tolerance = options_.tolerance;
    solver.precision = options_.precision;
    solver.hessian = Hessian::kOrthogonal;
    solver.initial_damping = options_.near ? 1e-10 : 1e-3;
    solver.metric = metric;
    solver.bend_on_demand = true;
    solver.straight_at_first = options_.near;
    return minimise(model, solver, at, none_);
  }

  SolverSummary advance(const Objective& model, Metric metric, Evaluation& at) {
    const SolverSummary summary = advance(model, metric, at, options_.max_iterations - iterations_);
    iterations_ += summary.iterations;
    return summary;
  }

  // Whether it stopped over a thirtieth of a standard error short, and rounding is not to blame.
  bool is_stuck(const SolverSummary& summary, const Evaluation& at) const {
    if (summary.stop != Stop::kStationary || !(summary.remaining > 1e-3 * variance(at))) {
      return false;
    }
    return std::sqrt(summary.remaining) >
           (1e-11 + 100 * model_.predictor().value_error()) * model_.loss().scaled_size(at);
  }

  // At a kink, or where the model's domain ends, one parameter spoils every step. With that one
  // held the others can still move, and may then free it.
  void go_along_corner() {
    constexpr int kMostRounds = 8;
    constexpr int kIterationsEach = 50;
    for (int round = 0; round < kMostRounds && is_stuck(summary_, at_); ++round) {
      const double before = at_.loss;
      culprits_.clear();
      for (Index j = 0; j < std::min(model_.n_parameters(), kMostTried); ++j) {
        const SolverSummary held =
            advance(model_.holding(j, at_.theta[j]), Metric::kColumns, at_, kIterationsEach);
        if (held.stop == Stop::kStationary && !is_stuck(held, at_)) {
          culprits_.push_back(j);
        }
      }
      if (!(before - at_.loss > 1e-9 * variance(at_))) {
        break;
      }
      summary_ = advance(model_, Metric::kColumns, at_);
    }
    if (is_stuck(summary_, at_)) {
      summary_.stop = culprits_.empty() ? Stop::kStalled : Stop::kCorner;
    } else {
      culprits_.clear();
    }
  }

  // Against which a change in the loss is judged. Exact data would make the least change count, so
  // they are taken to have a noise of a millionth.
  double yardstick() const {
    const double size = model_.loss().scaled_size(at_);
    const double faint = 1e-12 * size * size / static_cast<double>(model_.n_observations());
    return variance(at_) < faint / 100 ? faint : variance(at_);
  }

  // Whether the loss rises as the tangent model says, one standard error away on either side.
  bool is_bowl(const Matrix& root, Index j) const {
    const Vector step =
        root * root.row(j).transpose() * (std::sqrt(yardstick()) / root.row(j).norm());
    const auto rises = [&](double sign) {
      const double rise = (model_.started_at(at_.theta + sign * step).loss - at_.loss);
      return rise > yardstick() / 4 && rise < 4 * yardstick();
    };
    return rises(1) && rises(-1);
  }

  // Whether the fit is as good with parameter j doubled or halved.
  bool runs_away(Index j) {
    constexpr int kIterations = 100;
    for (const double factor : {2.0, 0.5}) {
      Vector theta = at_.theta;
      theta[j] *= factor;
      if (model_.box() != nullptr && !model_.box()->contains(theta)) {
        continue;
      }
      const Objective held = model_.holding(j, theta[j]);
      Evaluation moved = held.started_at(theta);
      advance(held, Metric::kRelative, moved, kIterations);
      if (moved.loss <= at_.loss + (yardstick() > variance(at_) ? 1 : 1e-5) * yardstick()) {
        return true;
      }
    }
    return false;
  }

  // Only a parameter that is lost in its standard error can be on a ridge or a plateau.
  void find_runaways(const Matrix& root) {
    const Vector errors = root.rowwise().norm() * std::sqrt(yardstick());
    std::vector<Index> found;
    for (Index j = 0, tried = 0; j < errors.size() && tried < kMostTried; ++j) {
      if (at_.theta[j] != 0 && errors[j] > 2 * std::abs(at_.theta[j]) && !is_bowl(root, j)) {
        ++tried;
        if (runs_away(j)) {
          found.push_back(j);
        }
      }
    }
    if (!found.empty()) {
      summary_.stop = Stop::kRunaway;
      culprits_ = std::move(found);
    }
  }

  // The solver has not seen the Jacobian at the end of its last step.
  bool take_tangent(RankAnalysis& analysis) const {
    if (!std::isfinite(at_.loss)) {
      return false;
    }
    try {
      if (options_.analysed) {
        analysis = analyse_rank(model_, at_, none_.decay, true);
      } else {
        analysis.tangent = quick_tangent(model_, at_, none_.decay, true);
      }
    } catch (const std::domain_error&) {
      return false;
    }
    return true;
  }

  Minimum examine() {
    constexpr int kLongDescent = 200;
    Minimum end;
    RankAnalysis analysis;
    const Tangent& tangent = analysis.tangent;
    if (summary_.stop == Stop::kNotFinite || !take_tangent(analysis)) {
      summary_.stop = Stop::kNotFinite;
    } else {
      end.variance = variance(at_);
      end.errors = tangent.root.rowwise().norm() * std::sqrt(end.variance);
      const bool cut_short = summary_.stop == Stop::kIterationLimit && iterations_ < kLongDescent;
      if (options_.tolerance == 0 && !cut_short && tangent.rank == model_.n_parameters()) {
        find_runaways(tangent.root);
      }
    }
    end.candidate = score(model_, at_, none_.decay, summary_, tangent);
    end.culprits = culprits_;
    if (options_.analysed && !end.failed()) {
      end.analysis = std::make_shared<RankAnalysis>(std::move(analysis));
    }
    return end;
  }

  const Objective& model_;
  const DescentOptions& options_;
  Penalty none_;
  Evaluation at_;
  SolverSummary summary_{};
  int iterations_ = 0;
  std::vector<Index> culprits_;
};

}  // namespace

bool Minimum::is_sound() const {
  const Stop stop = candidate.summary.stop;
  return (stop == Stop::kStationary || stop == Stop::kSmallProgress || stop == Stop::kExactFit ||
          stop == Stop::kCorner) &&
         candidate.rank == static_cast<double>(candidate.theta.size());
}

// No one metric suits every start. If the first ends in a degenerate place, the other has a try.
Minimum solve_formula(const Objective& model, const Vector& start, const DescentOptions& options) {
  if (options.near) {
    return Descent(model, options, start).run(Metric::kColumns);
  }
  Minimum first = Descent(model, options, start).run(Metric::kRelative);
  const Candidate& end = first.candidate;
  if (options.tolerance > 0 || (first.is_sound() && end.condition < kDegenerateCondition)) {
    return first;
  }
  Minimum second = Descent(model, options, start).run(Metric::kColumns);
  return second.candidate.loss < kClearlyLower * end.loss || first.failed() ? second : first;
}

}  // namespace levnet
