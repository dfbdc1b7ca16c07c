#include "formula/groups.h"

namespace levnet {
namespace {

constexpr Index kPilots = 4;
constexpr Index kMostLenders = 12;
// Of a search with no hints.
constexpr double kHintedPatience = 0.15;
constexpr double kSecondPatience = 0.5;

// Up to `count` of the groups, evenly spread.
std::vector<Index> spread_over(const std::vector<Index>& groups, Index count) {
  const auto total = static_cast<Index>(groups.size());
  std::vector<Index> chosen(std::min(count, total));
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    chosen[k] = groups[static_cast<Index>(k) * total / static_cast<Index>(chosen.size())];
  }
  return chosen;
}

class Groups {
 public:
  Groups(const std::vector<FormulaProblem>& problems, const ForEach& for_each)
      : problems_(problems), for_each_(for_each), fits_(problems.size()) {}

  std::vector<FormulaFit> run(const FormulaPlan& plan) {
    const auto unfitted = [](const FormulaFit& fit) { return fit.minima.empty(); };
    FormulaPlan first = plan;
    if (plan.exploring == Exploring::kToRescue) {
      first.exploring = Exploring::kNever;
    } else if (plan.exploring == Exploring::kAlways) {
      fit(spread_over(where(unfitted), kPilots), plan);
      first = hinted(plan, kPilots, kHintedPatience);
    }
    fit(where(unfitted), first);
    if (plan.exploring != Exploring::kNever) {
      fit(where([](const FormulaFit& fit) { return fit.doubtful; }),
          hinted(plan, kMostLenders, kSecondPatience));
    }
    return std::move(fits_);
  }

 private:
  template <typename Test>
  std::vector<Index> where(const Test& test) const {
    std::vector<Index> groups;
    for (Index group = 0; group < static_cast<Index>(fits_.size()); ++group) {
      if (test(fits_[group])) {
        groups.push_back(group);
      }
    }
    return groups;
  }

  // With no lender, the search keeps its whole length.
  FormulaPlan hinted(FormulaPlan plan, Index count, double patience) const {
    const auto lends = [](const FormulaFit& fit) { return !fit.minima.empty() && !fit.doubtful; };
    for (const Index group : spread_over(where(lends), count)) {
      plan.expedition.hints.push_back(fits_[group].best().candidate.theta);
      plan.expedition.patience = patience;
      plan.expedition.persistence = 0;
    }
    ++plan.expedition.seed;
    return plan;
  }

  // A second try sets out from the end of the first too, so it is never worse.
  void fit(const std::vector<Index>& groups, const FormulaPlan& plan) {
    for_each_(static_cast<Index>(groups.size()), [&](Index k) {
      FormulaFit& result = fits_[groups[k]];
      FormulaPlan own = plan;
      own.expedition.seed += static_cast<std::uint64_t>(groups[k]) << 32;
      if (!result.minima.empty() && !result.best().failed()) {
        own.expedition.hints.push_back(result.best().candidate.theta);
      }
      result = fit_formula(problems_[groups[k]], own);
    });
  }

  const std::vector<FormulaProblem>& problems_;
  const ForEach& for_each_;
  std::vector<FormulaFit> fits_;
};

}  // namespace

std::vector<FormulaFit> fit_groups(const std::vector<FormulaProblem>& problems,
                                   const FormulaPlan& plan, const ForEach& for_each) {
  return Groups(problems, for_each).run(plan);
}

}  // namespace levnet
