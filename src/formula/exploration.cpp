#include "formula/exploration.h"

#include <deque>

#include "formula/projection.h"
#include "solver/levenberg_marquardt.h"

namespace levnet {
namespace {

constexpr Index kGuessesPerTurn = 3;
// Enough to rank a descent. One that takes the lead goes on to the end.
constexpr int kTrialIterations = 25;
constexpr int kLeaderIterations = 300;
// Further parameters add to the rounds no more: there the work runs out first.
constexpr Index kMostCounted = 12;

class Explorer {
 public:
  Explorer(const Sample& sample, Guide& guide, const Expedition& expedition)
      : sample_(sample),
        guide_(guide),
        expedition_(expedition),
        model_(sample, guide.linear(), guide.nonlinear()),
        random_(expedition.seed),
        order_(std::min(model_.n_parameters(), kMostCounted)),
        natural_(expedition.natural),
        openings_(guide.openings()) {}

  std::vector<Basin> run() {
    for (const Vector& hint : expedition_.hints) {
      descend(hint, false);
    }
    if (order_ == 0 && basins_.empty()) {
      descend(sample_.box->lower, true);
    }
    for (int round = 0; goes_on(); ++round) {
      ++stale_rounds_;
      run_round(round % 2 == 1 && (order_ > 1 || guide_.is_rough()) && !basins_.empty());
    }
    if (expedition_.n_descents == 0 && !basins_.empty()) {
      add_mirror_images();
    }
    rank();
    return std::move(basins_);
  }

 private:
  double variance(double loss) const {
    const Index df = sample_.n_rows() - sample_.formula->n_parameters();
    return loss / static_cast<double>(std::max<Index>(df, 1));
  }

  double lowest_loss() const {
    if (basins_.empty()) {
      return kInfinity;
    }
    return basins_[best_].loss;
  }

  double exact_loss() const {
    return (1e-22 + std::pow(sample_.formula->value_error(), 2)) * model_.response_size();
  }

  bool is_level(double a, double b) const {
    return std::abs(a - b) <= 1e-3 * variance(std::min(a, b)) + exact_loss();
  }

  // The best must have been found afresh several times, and have withstood some rounds.
  bool goes_on() {
    if (expedition_.n_descents > 0) {
      return static_cast<Index>(basins_.size()) < expedition_.n_descents;
    }
    if (order_ == 0 || model_.work() > guide_.effort().most_work) {
      return false;
    }
    const Guide::Effort effort = guide_.effort();
    const double rounds = effort.rounds + effort.further_rounds * static_cast<double>(order_);
    if (stale_rounds_ < rounds) {
      return true;
    }
    if (basins_.empty()) {
      return stale_rounds_ < 4 * expedition_.persistence * rounds;
    }
    const Misfit misfit = measure_misfit(sample_, basins_[best_].theta);
    const bool missed = misfit.patterned || misfit.unexplained > 0.5;
    const double longer = missed ? 4 : (n_findings_ < 3 ? 2 : 0);
    return stale_rounds_ < longer * expedition_.persistence * rounds;
  }

  // A `partial` round keeps the best point but for one parameter or one feature at a time. Where
  // the formula is rough, half of its guesses go only a part of the way.
  Vector guess(bool partial) {
    Vector theta = expedition_.given.col(n_guesses_++ % expedition_.given.cols());
    if (partial) {
      const Vector open = theta;
      theta = basins_[best_].theta;
      for (const Index j : guide_.linear()) {
        theta[j] = kNotANumber;
      }
      const auto& features = guide_.features();
      if (!features.empty() && random_.chance(0.6)) {
        for (const Index j : features[random_.below(static_cast<Index>(features.size()))]) {
          theta[j] = open[j];
        }
      } else {
        const Index j = guide_.nonlinear()[random_.below(model_.n_parameters())];
        theta[j] = open[j];
      }
    }
    guide_.complete(theta, random_);
    if (partial && guide_.is_rough() && random_.chance(0.5)) {
      const Vector& best = basins_[best_].theta;
      theta = best + (theta - best) *
                         std::pow(2 * static_cast<double>(sample_.n_rows()), -random_.uniform());
    }
    return theta;
  }

  // The very best guesses share a basin, so the descents spread down the ranking. A partial guess
  // near the best point would only find that again. Fresh rounds set out from the whole sample and
  // from each opening in turn, the largest first.
  void run_round(bool partial) {
    const std::size_t n_opened = partial ? 0 : n_fresh_rounds_++ % (openings_.size() + 1);
    std::deque<Projection> stages;
    for (std::size_t k = openings_.size() - n_opened; k < openings_.size(); ++k) {
      stages.emplace_back(openings_[k], guide_.linear(), guide_.nonlinear());
    }
    const auto waves = static_cast<Index>(guide_.most_turns()) * kGuessesPerTurn;
    std::vector<Basin> guesses;
    Vector last;
    const Index shares = std::max<Index>(order_, 1) + (guide_.is_rough() ? 2 : 0);
    for (Index k = guide_.effort().guesses * shares + waves; k > 0; --k) {
      last = guess(partial);
      (stages.empty() ? model_ : stages.front()).evaluate_from(last, at_);
      if (std::isfinite(at_.loss)) {
        guesses.push_back({Projection::whole_theta(at_), at_.loss});
      }
      if (model_.work() > guide_.effort().most_work && k < waves) {
        break;
      }
    }
    std::stable_sort(guesses.begin(), guesses.end(),
                     [](const Basin& a, const Basin& b) { return a.loss < b.loss; });
    if (guesses.empty()) {
      descend(last, false);
    }
    const auto count = static_cast<Index>(guesses.size());
    for (Index k = 0, rank = 0; k < 3 + order_ / 2 && rank < count; ++k, rank += k) {
      if (expedition_.n_descents == 0 || goes_on()) {
        descend(carried_through(stages, guesses[rank].theta), !partial);
      }
    }
  }

  Vector carried_through(const std::deque<Projection>& stages, Vector theta) {
    for (const Projection& stage : stages) {
      stage.evaluate_from(theta, at_);
      if (std::isfinite(at_.loss)) {
        minimise_from_here(stage, kTrialIterations, false);
        theta = Projection::whole_theta(at_);
      }
    }
    return theta;
  }

  void minimise_from_here(const Projection& model, int max_iterations, bool thorough) {
    if (order_ == 0) {
      return;
    }
    SolverOptions solver;
    solver.max_iterations = max_iterations;
    solver.tolerance = thorough ? 1e-9 : 1e-4;
    solver.precision = thorough ? 1e-3 : 1e-2;
    solver.negligible_loss = exact_loss() / 100;
    solver.initial_damping = thorough ? 1e-6 : 1e-2;
    solver.hessian = thorough ? Hessian::kOrthogonal : Hessian::kNormalEquations;
    solver.metric = Metric::kColumns;
    Penalty none = Penalty::fixed(Vector::Zero(model_.n_parameters()));
    minimise(model, solver, at_, none);
  }

  void descend(const Vector& start, bool fresh) {
    model_.evaluate_from(start, at_);
    if (!std::isfinite(at_.loss)) {
      if (expedition_.n_descents > 0) {
        basins_.push_back({Projection::whole_theta(at_), kInfinity});
      }
      return;
    }
    minimise_from_here(model_, kTrialIterations, false);
    const double lead = lowest_loss();
    if (at_.loss < lead && !is_level(at_.loss, lead)) {
      minimise_from_here(model_, kLeaderIterations, true);
    }
    record(fresh);
  }

  // A gain of a small share of the noise's variance is no reason to search on.
  void record(bool fresh) {
    const double lead = lowest_loss();
    const bool level = is_level(at_.loss, lead);
    if (at_.loss < lead && !level) {
      stale_rounds_ = lead - at_.loss > 0.05 * variance(at_.loss) ? 0 : stale_rounds_;
      n_findings_ = 0;
    }
    n_findings_ += fresh && (level || at_.loss < lead) ? 1 : 0;
    best_ = at_.loss < lead ? basins_.size() : best_;
    basins_.push_back({Projection::whole_theta(at_), at_.loss});
  }

  // Adds the point if it ties with the best.
  bool add_if_tied(const Vector& theta) {
    model_.evaluate_from(theta, at_);
    const bool tied = is_level(at_.loss, basins_[best_].loss);
    if (tied) {
      basins_.push_back({Projection::whole_theta(at_), at_.loss});
    }
    return tied;
  }

  // Symmetries that the descents may have missed: other signs, other turns of a phase, and two
  // parameters in each other's place.
  void add_mirror_images() {
    constexpr Index kMostSwapped = 4;
    const std::vector<Index>& nonlinear = guide_.nonlinear();
    rank();
    Vector theta = basins_.front().theta;
    const auto adopt = [&](const Vector& image) {
      if (add_if_tied(image) && precedes(basins_.back().theta, theta)) {
        theta = basins_.back().theta;
      }
    };
    adopt(-theta);
    for (const Index j : nonlinear) {
      for (const std::vector<Index>& feature : guide_.features()) {
        if (feature.front() == j) {
          adopt(negated(theta, feature));
        }
      }
      adopt(negated(theta, {j}));
    }
    for (const Index j : nonlinear) {
      for (int half = 0; half < 2 && guide_.role(j) == Guide::Role::kPhase; ++half) {
        Vector image = theta;
        image[j] = std::remainder(theta[j] + half * kPi, 2 * kPi);
        adopt(image);
      }
    }
    for (Index k = 0; order_ <= kMostSwapped && k < order_ * order_; ++k) {
      if (k / order_ < k % order_) {
        Vector image = theta;
        std::swap(image[nonlinear[k / order_]], image[nonlinear[k % order_]]);
        adopt(image);
      }
    }
  }

  static Vector negated(Vector theta, const std::vector<Index>& parameters) {
    for (const Index j : parameters) {
      theta[j] = -theta[j];
    }
    return theta;
  }

  // Between two points that fit alike. At the last, places come in rising order, phases near 0, and
  // rates in falling order.
  bool precedes(const Vector& a, const Vector& b) {
    const auto differ = [](double x, double y) {
      return std::abs(x - y) > 0.02 * (std::abs(x) + std::abs(y));
    };
    const double turns[] = {guide_.turns(a), guide_.turns(b)};
    if (differ(turns[0], turns[1])) {
      return turns[0] < turns[1];
    }
    const auto signs =
        std::pair(count_odd_signs(a, natural_, guide_), count_odd_signs(b, natural_, guide_));
    if (signs.first != signs.second) {
      return signs.first < signs.second;
    }
    for (const Index j : guide_.nonlinear()) {
      if (!differ(a[j], b[j])) {
        continue;
      }
      if (natural_.size() > 0) {
        return std::abs(a[j] - natural_[j]) < std::abs(b[j] - natural_[j]);
      }
      const Guide::Role role = guide_.role(j);
      return role == Guide::Role::kPhase ? std::abs(a[j]) < std::abs(b[j])
                                         : (a[j] < b[j]) == (role == Guide::Role::kLocation);
    }
    return false;
  }

  void rank() {
    std::stable_sort(basins_.begin(), basins_.end(),
                     [](const Basin& a, const Basin& b) { return a.loss < b.loss; });
    best_ = 0;
    std::size_t first = 0;
    for (std::size_t k = 0; k < basins_.size(); ++k) {
      basins_[k].tied = is_level(basins_[k].loss, basins_.front().loss);
      if (basins_[k].tied && k > 0 && precedes(basins_[k].theta, basins_[first].theta)) {
        first = k;
      }
    }
    if (first > 0) {
      std::swap(basins_[0], basins_[first]);
    }
  }

  const Sample& sample_;
  Guide& guide_;
  const Expedition& expedition_;
  Projection model_;
  Random random_;
  Index order_;
  const Vector& natural_;
  std::vector<Sample> openings_;
  std::size_t n_fresh_rounds_ = 0;
  Evaluation at_;
  std::vector<Basin> basins_;
  std::size_t best_ = 0;
  Index n_guesses_ = 0;
  int n_findings_ = 0;
  int stale_rounds_ = 0;
};

}  // namespace

std::pair<int, int> count_odd_signs(const Vector& theta, const Vector& natural,
                                    const Guide& guide) {
  std::pair<int, int> counts = {0, 0};
  for (Index j = 0; j < theta.size(); ++j) {
    const bool odd = (theta[j] < 0) != (natural.size() > 0 && natural[j] < 0);
    if (odd && guide.role(j) != Guide::Role::kPhase) {
      ++(guide.is_nonlinear(j) ? counts.first : counts.second);
    }
  }
  return counts;
}

std::vector<Basin> explore(const Sample& sample, Guide& guide, const Expedition& expedition) {
  return Explorer(sample, guide, expedition).run();
}

}  // namespace levnet
