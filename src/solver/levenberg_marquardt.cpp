#include "solver/levenberg_marquardt.h"

#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "solver/damping.h"

namespace levnet {
namespace {

constexpr double kTiny = 1e-200;
constexpr double kImmovable = 1e100;
constexpr int kEvidencePeriod = 3;
// Spans two updates of the decay, so that little progress also means a settled decay.
constexpr int kProgressWindow = 2 * kEvidencePeriod;

class Minimiser {
 public:
  Minimiser(const Model& model, const SolverOptions& options, Evaluation& at, Penalty& penalty)
      : model_(model),
        options_(options),
        at_(at),
        penalty_(penalty),
        tuning_(options.tune_decay && (penalty.n_groups() > 0 || model.has_variances())),
        local_(model, options.hessian),
        damping_(options.initial_damping, options.fastest_damping_decrease),
        metric_(Vector::Zero(model.n_parameters())),
        acceleration_(model.n_parameters()),
        straight_(options.straight_at_first) {
    recent_decreases_.fill(kInfinity);
  }

  SolverSummary run() {
    for (int iteration = 0;; ++iteration) {
      if (const std::optional<Stop> stop = stop_before(iteration)) {
        return {*stop, iteration};
      }
      penalty_.fade(iteration, at_.loss / static_cast<double>(model_.n_observations()));
      const int since_warm_up = iteration - options_.warm_up;
      const bool weighing = tuning_ && since_warm_up >= 0 && since_warm_up % kEvidencePeriod == 0;
      if (weighing) {
        tune_variances();
      }
      if (!std::isfinite(cost(at_)) || !local_.update(at_, least_added(weighing))) {
        return give_up(iteration);
      }
      if (weighing && penalty_.n_groups() > 0) {
        tune_decay();
      }
      recent_decreases_[iteration % kProgressWindow] = advance();
      if (options_.watch && !options_.watch(latest_damping_)) {
        return {Stop::kEarlyStop, iteration + 1};
      }
      if (is_precise_enough()) {
        return {Stop::kStationary, iteration + 1};
      }
      if (tuning_ && since_warm_up < kProgressWindow) {
        blind_steps_ = 0;
      } else if (blind_steps_ >= kMaxBlindSteps) {
        return {Stop::kStationary, iteration + 1, options_.precision > 0 ? remaining() : 0};
      } else if (recent_progress() < tolerance() * cost(at_)) {
        return {Stop::kSmallProgress, iteration + 1};
      }
    }
  }

 private:
  // Steps too small for the cost to judge still shrink the gradient, so a few are taken.
  static constexpr int kMaxBlindSteps = 6;

  double cost(const Evaluation& at) const { return at.loss + penalty_.value(at.theta); }

  std::optional<Stop> stop_before(int iteration) const {
    if (at_.loss <= options_.negligible_loss) {
      return Stop::kExactFit;
    }
    if (iteration >= options_.max_iterations) {
      return Stop::kIterationLimit;
    }
    return model_.context().is_hurried() ? std::optional(Stop::kTimeLimit) : std::nullopt;
  }

  double tolerance() const {
    constexpr double kLoosening = 50;
    return options_.tolerance * (at_.data_loss > options_.loss_to_beat ? kLoosening : 1);
  }

  // A measured descent goes back to the last point whose Jacobian did not overflow.
  SolverSummary give_up(int iteration) {
    if (options_.precision == 0 || iteration == 0) {
      return {Stop::kNotFinite, iteration};
    }
    std::swap(at_, trial_);
    return {Stop::kStalled, iteration};
  }

  // A descent that stops short of its minimum needs them to a fraction of a standard error.
  void tune_variances() {
    constexpr double kRoughGain = 0.05;
    const double least_gain = options_.tolerance > 0 ? kRoughGain : kExactGain;
    model_.tune_variances(at_, penalty_.decay, {least_gain, penalty_.n_groups() > 0});
  }

  void tune_decay() {
    // The data determine nothing of a parameter that a bound pins.
    diagonal_ = penalty_.decay;
    for (Index j = 0; model_.box() != nullptr && j < diagonal_.size(); ++j) {
      diagonal_[j] = model_.box()->pins(at_.theta, j) ? kImmovable : diagonal_[j];
    }
    if (local_.factorise(diagonal_)) {
      penalty_.update_by_evidence(local_.factor(), diagonal_, model_, at_);
    }
  }

  // The least that will stand on the diagonal beside H. The evidence has no damping there. Where
  // others decay, the free parameters are the outputs' biases, which need nothing.
  const Vector& least_added(bool weighing) {
    diagonal_ = penalty_.decay + (weighing ? 0 : damping_.value()) * metric_;
    if (penalty_.decay.maxCoeff() > 0) {
      diagonal_ = (penalty_.decay.array() > 0).select(diagonal_, kImmovable);
    }
    return diagonal_;
  }

  // A damped step may promise little far from the minimum, so an undamped one has to confirm it.
  bool is_precise_enough() {
    const double variance = at_.loss / static_cast<double>(model_.n_observations());
    const double negligible = options_.precision * options_.precision * variance;
    return latest_promise_ < negligible && remaining() < negligible;
  }

  // At the point of the latest linearisation.
  double remaining() {
    constexpr double kFaint = 1e-20;
    diagonal_ = penalty_.decay + (kFaint * local_.column_squares()).cwiseMax(kTiny);
    return solve_within_bounds() ? velocity_.dot(descent_) : kInfinity;
  }

  double recent_progress() const {
    double sum = 0;
    for (const double decrease : recent_decreases_) {
      sum += decrease;
    }
    return sum;
  }

  // Raises the damping until a step is accepted, and returns the decrease of the cost.
  double advance() {
    const double current = cost(at_);
    const double rounding = 4 * kEpsilon * current + model_.rounding_error(at_);
    descent_ = local_.descent() - penalty_.decay.cwiseProduct(at_.theta);
    update_metric();

    for (; !damping_.exhausted(); damping_.reject()) {
      const std::optional<double> predicted = propose();
      if (!predicted) {
        continue;
      }
      const double decrease = try_step(current, *predicted <= rounding ? rounding : 0);
      constexpr double kKeptPromise = 0.75;
      latest_promise_ = *predicted;
      straight_ = options_.bend_on_demand && (straight_ || slight_bend_) &&
                  (decrease > kKeptPromise * *predicted || *predicted <= rounding);
      if (*predicted <= rounding) {
        // A step a million times smaller still leaves nothing for more of them to gain.
        constexpr double kNothingLeft = 1e-6;
        blind_steps_ += *predicted <= kNothingLeft * rounding ? kMaxBlindSteps / 2 : 1;
        if (decrease > -rounding) {
          damping_.accept(1);
        }
        return 0;
      }
      if (decrease > 0) {
        constexpr double kClearProgress = 1e3;
        blind_steps_ = decrease > kClearProgress * rounding ? 0 : blind_steps_;
        damping_.accept(decrease / *predicted);
        return decrease;
      }
    }
    blind_steps_ = kMaxBlindSteps;
    return 0;
  }

  // Returns the decrease from the `current` cost, and moves to the trial point unless that loses
  // the `slack` or more. A huge cache is lent to the trial, and filled again if the step fails.
  // A measured descent keeps both, since it may have to go back.
  double try_step(double current, double slack) {
    constexpr Index kHugeCache = Index{1} << 22;
    const bool lending = at_.cache.size() >= kHugeCache && options_.precision == 0;
    if (lending) {
      trial_.cache.swap(at_.cache);
    }
    trial_.latent = at_.latent;
    model_.evaluate(trial_);
    const double decrease = current - cost(trial_);
    if (decrease > -slack) {
      std::swap(at_, trial_);
    } else if (lending) {
      at_.cache.swap(trial_.cache);
      model_.evaluate(at_);
    }
    return decrease;
  }

  void update_metric() {
    const Vector& squares = local_.column_squares();
    if (options_.metric == Metric::kUniform) {
      metric_.setConstant(squares.maxCoeff());
      return;
    }
    metric_ = metric_.cwiseMax(squares);
    if (options_.metric == Metric::kRelative) {
      const auto sizes = at_.theta.array().square();
      const double largest_effect = (squares.array() * sizes).maxCoeff();
      metric_ = (sizes > 0).select(largest_effect / sizes, metric_);
    }
    // A parameter with no effect yet must not leave the system singular.
    metric_ = metric_.cwiseMax(kTiny);
  }

  // Holds the parameters that `direction` would push through their bounds, by a damping that
  // outweighs all else. False if there were none.
  bool hold_blocked(const Vector& direction) {
    bool held = false;
    for (Index j = 0; model_.box() != nullptr && j < direction.size(); ++j) {
      if (diagonal_[j] < kImmovable * metric_[j] &&
          model_.box()->blocks(at_.theta, j, direction[j])) {
        diagonal_[j] = kImmovable * metric_[j];
        held = true;
      }
    }
    return held;
  }

  // (H + diagonal) velocity = descent, for the parameters that are free to move.
  bool solve_within_bounds() {
    hold_blocked(descent_);
    do {
      if (!local_.factorise(diagonal_)) {
        return false;
      }
      velocity_ = descent_;
      local_.factor().solve(velocity_);
    } while (hold_blocked(velocity_));
    return true;
  }

  // Sets the trial point under the present damping, and returns the decrease that the quadratic
  // model predicts. Nothing means that the damping is too weak.
  std::optional<double> propose() {
    latest_damping_ = damping_.value() * metric_[0];
    diagonal_ = penalty_.decay + damping_.value() * metric_;
    if (!solve_within_bounds()) {
      return std::nullopt;
    }
    trial_.theta = at_.theta + velocity_;

    // Geodesic acceleration (Transtrum and Sethna) bends the step along a curved valley.
    const double squared_length = metric_.dot(velocity_.cwiseAbs2());
    slight_bend_ = true;
    if (!straight_ && model_.bend(at_, velocity_, acceleration_)) {
      constexpr double kLargestBend = 0.75;
      constexpr double kSlightBend = 0.05;
      local_.factor().solve(acceleration_);
      const double squared_bend = metric_.dot(acceleration_.cwiseAbs2());
      if (!(squared_bend <= kLargestBend * kLargestBend * squared_length)) {
        return std::nullopt;
      }
      slight_bend_ = squared_bend <= kSlightBend * kSlightBend * squared_length;
      trial_.theta -= acceleration_ / 2;
    }
    if (!trial_.theta.allFinite()) {
      return std::nullopt;
    }
    if (model_.box() != nullptr) {
      trial_.theta = model_.box()->clamp(trial_.theta);
    }
    return velocity_.dot(descent_) + damping_.value() * squared_length;
  }

  const Model& model_;
  const SolverOptions& options_;
  Evaluation& at_;
  Penalty& penalty_;
  bool tuning_;
  Linearisation local_;
  Damping damping_;
  double latest_damping_ = kInfinity;
  int blind_steps_ = 0;
  std::array<double, kProgressWindow> recent_decreases_{};
  Evaluation trial_;
  Vector descent_;
  Vector metric_;
  Vector diagonal_;
  Vector velocity_;
  Vector acceleration_;
  bool straight_;
  bool slight_bend_ = false;
  double latest_promise_ = kInfinity;
};

}  // namespace

SolverSummary minimise(const Model& model, const SolverOptions& options, Evaluation& at,
                       Penalty& penalty) {
  return Minimiser(model, options, at, penalty).run();
}

}  // namespace levnet
