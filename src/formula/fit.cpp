#include "formula/fit.h"

#include "formula/dimension_guide.h"
#include "formula/tape_guide.h"
#include "loss/gaussian_loss.h"
#include "predictor/function_predictor.h"

namespace levnet {
namespace {

// The rows that an exploration sees at first, and if its best then misses the shape of the data.
constexpr Index kFewRows = 1000;
constexpr Index kMoreRows = 16000;
constexpr Index kRowsPerParameter = 20;
// With more rows than this, a descent runs on a share of them first.
constexpr Index kManyRows = 20000;
// In variances of the noise, a loss this much higher is about as good, as AIC counts.
constexpr double kAboutAsGood = 2;
// A start that leaves more of the response unexplained may have missed a wave or a peak.
constexpr double kMostUnexplained = 0.3;

Objective least_squares(const Sample& sample, const VectorView& y) {
  const auto loss = std::make_shared<GaussianLoss>(y, sample.weights, std::nullopt);
  return {{sample.formula, loss, nullptr, sample.box}, sample.formula->context()};
}

bool is_compiled(const Formula& formula) {
  return dynamic_cast<const FunctionPredictor*>(&formula) == nullptr;
}

class Search {
 public:
  Search(const FormulaProblem& problem, const FormulaPlan& plan)
      : problem_(problem), model_(problem.model), plan_(plan) {}

  FormulaFit run() {
    for (const Vector& start : plan_.starts) {
      add(solve(start, plan_.descent.near));
    }
    if (plan_.exploring == Exploring::kAlways ||
        (plan_.exploring == Exploring::kToRescue && is_doubtful(kMostUnexplained, 4 * kFewRows))) {
      const Index rows = std::max(kFewRows, kRowsPerParameter * model_.n_parameters());
      explore_rows(rows);
      if (rows < std::min(model_.n_observations(), kMoreRows) && plan_.starts.empty() &&
          plan_.expedition.n_descents == 0 && is_doubtful(0.5, kMoreRows)) {
        explore_rows(kMoreRows);
      }
    } else if (fit_.minima.size() > 1) {
      find_rival(*guide_of(problem_.sample), fit_.best().candidate.theta);
    }
    Candidate& end = fit_.minima[fit_.chosen].candidate;
    if (end.summary.stop != Stop::kIterationLimit &&
        end.rank < static_cast<double>(end.theta.size()) && has_full_rank_elsewhere()) {
      end.summary.stop = Stop::kDegenerate;
    }
    return std::move(fit_);
  }

 private:
  // A function that can only be called, such as a solver of equations, may not bear wild values. So
  // where it has a start, it is kept near that unless the fit plainly fails.
  bool stays_near_start() const {
    return !plan_.starts.empty() && !is_compiled(*problem_.sample.formula);
  }

  std::unique_ptr<Guide> guide_of(const Sample& sample) const {
    return guide_for(sample, *problem_.sample.formula,
                     stays_near_start() && !explored_ ? plan_.starts.front() : Vector());
  }

  bool is_doubtful(double most_unexplained, Index rows) const {
    if (!fit_.best().is_sound()) {
      return true;
    }
    const Misfit misfit =
        measure_misfit(problem_.sample.at_most(rows), fit_.best().candidate.theta);
    return (misfit.patterned && !stays_near_start()) || misfit.unexplained > most_unexplained;
  }

  // Otherwise the model has more parameters than any data of this design could determine.
  bool has_full_rank_elsewhere() const {
    constexpr int kTries = 4;
    const Sample sample = problem_.sample.at_most(kMoreRows);
    const std::unique_ptr<Guide> guide = guide_of(sample);
    const Objective squares = least_squares(sample, sample.y);
    Random random(0);
    for (int tries = 0; tries < kTries; ++tries) {
      Vector theta = sample.box->lower;
      for (const Index j : guide->nonlinear()) {
        theta[j] = kNotANumber;
      }
      for (const Index j : guide->linear()) {
        theta[j] = random.between(1, 2) * sample.y.cwiseAbs().maxCoeff();
      }
      guide->complete(theta, random);
      const Minimum there = solve_formula(squares, theta, {0, 1});
      if (there.candidate.rank == static_cast<double>(theta.size())) {
        return true;
      }
    }
    return false;
  }

  Minimum solve(const Vector& start, bool near) const {
    DescentOptions options = plan_.descent;
    options.near = near;
    if (model_.n_observations() <= kManyRows || !model_.loss().is_least_squares()) {
      return solve_formula(model_, possible_start(problem_, start), options);
    }
    // The last step takes it far closer than this.
    options.precision = std::max(options.precision, 0.02);
    const Sample few = problem_.sample.at_most(kManyRows / 4);
    const Minimum rough = solve_formula(least_squares(few, few.y), start, options);
    options.near = near || rough.is_sound();
    return solve_formula(model_, rough.is_sound() ? rough.candidate.theta : start, options);
  }

  // An earlier minimum keeps the lead unless this one is clearly lower, or as low and sounder. One
  // that a start led to keeps it against any that is about as good.
  void add(Minimum minimum) {
    const auto row = static_cast<Index>(fit_.minima.size());
    const auto n_starts = static_cast<Index>(plan_.starts.size());
    if (row > 0 && !minimum.failed()) {
      const Minimum& best = fit_.best();
      const double size = problem_.sample.weights.dot(problem_.sample.y.cwiseAbs2());
      const double level = 1e-4 * minimum.variance + 1e-24 * size;
      double margin = minimum.is_sound() && !best.is_sound() ? -level : level;
      if (best.is_sound() && fit_.chosen < n_starts && row >= n_starts) {
        margin += kAboutAsGood * minimum.variance;
      }
      if (best.failed() || minimum.candidate.loss < best.candidate.loss - margin) {
        fit_.chosen = row;
      }
    }
    fit_.minima.push_back(std::move(minimum));
  }

  void explore_rows(Index rows) {
    explored_ = true;
    const Sample sample = problem_.sample.at_most(rows).rough();
    const std::unique_ptr<Guide> guide = guide_of(sample);
    Expedition expedition = plan_.expedition;
    expedition.hints = plan_.starts;
    if (!fit_.minima.empty() && !fit_.best().failed()) {
      expedition.hints.push_back(fit_.best().candidate.theta);
    }
    if (!plan_.starts.empty()) {
      expedition.natural = plan_.starts.front();
    }
    const std::vector<Basin> basins = explore(sample, *guide, expedition);
    finish(basins, sample, *guide, expedition.natural);
    if (fit_.minima.empty()) {
      Vector guess = expedition.given.col(0);
      guess = guess.array().isNaN().select(1.0, guess);
      add(solve_formula(model_, guess, plan_.descent));
    }
    find_rival(*guide, expedition.natural);
  }

  // Takes the leading basins to the minima of the true loss on all the rows. Where the sample is
  // only a stand-in, more of them may turn out best.
  void finish(const std::vector<Basin>& basins, const Sample& sample, const Guide& guide,
              const Vector& natural) {
    constexpr std::size_t kMostFinished = 5;
    const bool exact = model_.loss().is_least_squares() && sample.n_rows() == model_.n_rows();
    const Index df = std::max<Index>(sample.n_rows() - model_.n_parameters(), 1);
    std::vector<const Basin*> finished;
    for (const Basin& basin : basins) {
      const double variance = basins.front().loss / static_cast<double>(df);
      const auto repeats = [&](const Basin* other) {
        return basin.tied && other->tied
                   ? is_relabelling(basin.theta, other->theta, Vector(), guide, natural)
                   : std::abs(basin.loss - other->loss) < 0.05 * variance;
      };
      const bool contends = basin.tied || finished.empty() || fit_.best().failed() ||
                            basin.loss < basins.front().loss + (exact ? 3 : 15) * variance;
      if (contends && finished.size() < kMostFinished &&
          std::none_of(finished.begin(), finished.end(), repeats)) {
        finished.push_back(&basin);
        add(solve(basin.theta, model_.loss().is_least_squares()));
      } else if (plan_.expedition.n_descents > 0) {
        const DescentOptions brief = {std::min(plan_.descent.max_iterations, 20), 1e-3};
        fit_.minima.push_back(solve_formula(model_, basin.theta, brief));
      }
    }
  }

  // Whether `other` is `theta` in disguise: with less natural signs, at an alias of its frequency,
  // or with its terms in another order. Without `errors`, the two are only rough.
  static bool is_relabelling(const Vector& other, const Vector& theta, const Vector& errors,
                             const Guide& guide, const Vector& natural) {
    if (guide.most_turns() > 0 ||
        count_odd_signs(other, natural, guide) > count_odd_signs(theta, natural, guide)) {
      return true;
    }
    const Vector sizes = theta.cwiseAbs();
    const Vector margins = errors.size() > 0 ? Vector(1e-4 * sizes + 0.1 * errors) : 0.01 * sizes;
    const auto is_among = [&](Index j) {
      return ((sizes.array() - std::abs(other[j])).abs() <= margins.array()).any();
    };
    const auto is_kept = [&](Index j) {
      return std::abs(sizes[j] - std::abs(other[j])) <= margins[j];
    };
    const std::vector<Index>& nonlinear = guide.nonlinear();
    return std::all_of(nonlinear.begin(), nonlinear.end(), is_kept) ||
           (std::all_of(nonlinear.begin(), nonlinear.end(), is_among) &&
            std::all_of(guide.linear().begin(), guide.linear().end(), is_among));
  }

  // Within one basin the squared gap between two fits is their difference in loss, so a much larger
  // gap shows another basin. With no gap at all, the parameters must tell.
  void find_rival(const Guide& guide, const Vector& natural) {
    const Minimum& best = fit_.best();
    fit_.rival = FormulaFit::kNone;
    if (fit_.minima.size() < 2 || !best.is_sound()) {
      return;
    }
    const Evaluation here = model_.evaluated_at(best.candidate.theta);
    const double rounding = std::pow(1e-10 * model_.loss().scaled_size(here), 2);
    for (Index row = 0; row < static_cast<Index>(fit_.minima.size()); ++row) {
      const Candidate& other = fit_.minima[row].candidate;
      if (row == fit_.chosen || !fit_.minima[row].is_sound() ||
          other.summary.stop == Stop::kSmallProgress ||
          other.loss > best.candidate.loss + kAboutAsGood * best.variance + rounding) {
        continue;
      }
      const double gap =
          (model_.evaluated_at(other.theta).residuals - here.residuals).squaredNorm();
      const bool same_curve = gap <= 1e-4 * best.variance + rounding;
      if (same_curve
              ? !is_relabelling(other.theta, best.candidate.theta, best.errors, guide, natural)
              : gap > 3 * kAboutAsGood * best.variance) {
        fit_.rival = row;
        return;
      }
    }
  }

  const FormulaProblem& problem_;
  const Objective& model_;
  const FormulaPlan& plan_;
  FormulaFit fit_;
  bool explored_ = false;
};

}  // namespace

std::unique_ptr<Guide> guide_for(const Sample& sample, const Formula& whole, const Vector& known) {
  if (const auto* system = dynamic_cast<const DifferentialPredictor*>(sample.formula.get())) {
    return dimension_guide(sample, *system);
  }
  if (is_compiled(whole)) {
    return std::make_unique<TapeGuide>(sample, whole);
  }
  return blind_guide(sample, known);
}

Vector possible_start(const FormulaProblem& problem, const Vector& start) {
  const auto is_possible = [&](const Vector& theta) {
    return std::isfinite(problem.model.started_at(theta).loss);
  };
  if (problem.havens.cols() == 0 || is_possible(start)) {
    return start;
  }
  for (Index k = 0; k < problem.havens.cols(); ++k) {
    const Objective squares = least_squares(problem.sample, problem.havens.col(k));
    Vector theta = solve_formula(squares, start, {100, 3e-4}).candidate.theta;
    if (is_possible(theta)) {
      return theta;
    }
  }
  return start;
}

FormulaFit fit_formula(const FormulaProblem& problem, const FormulaPlan& plan) {
  return Search(problem, plan).run();
}

}  // namespace levnet
