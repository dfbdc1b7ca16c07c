// The whole search for the minimum of a formula.

#ifndef LEVNET_FORMULA_FIT_H_
#define LEVNET_FORMULA_FIT_H_

#include "formula/descent.h"
#include "formula/exploration.h"

namespace levnet {

// An objective whose predictor is a Formula, with the least squares that lead towards its minimum.
struct FormulaProblem {
  Objective model;
  Sample sample;
  // Responses ever farther inside the range of the means. A start whose means are impossible is
  // fitted to each in turn.
  Matrix havens;
};

enum class Exploring {
  kNever,
  // If the best of the starts is unsound, or misses the shape of the data.
  kToRescue,
  kAlways,
};

struct FormulaPlan {
  std::vector<Vector> starts;
  DescentOptions descent;
  Exploring exploring = Exploring::kNever;
  Expedition expedition;
};

struct FormulaFit {
  static constexpr Index kNone = -1;

  // Where each of the plan's starts ended, and then what an exploration found.
  std::vector<Minimum> minima;
  Index chosen = 0;
  // Another minimum that fits about as well, and is no mere relabelling of the chosen one.
  Index rival = kNone;

  const Minimum& best() const { return minima[chosen]; }
};

// The `sample` is drawn from the formula `whole`. For `known`, see blind_guide().
std::unique_ptr<Guide> guide_for(const Sample& sample, const Formula& whole, const Vector& known);

Vector possible_start(const FormulaProblem& problem, const Vector& start);

FormulaFit fit_formula(const FormulaProblem& problem, const FormulaPlan& plan);

}  // namespace levnet

#endif  // LEVNET_FORMULA_FIT_H_
