#ifndef LEVNET_FORMULA_EXPLORATION_H_
#define LEVNET_FORMULA_EXPLORATION_H_

#include "formula/guide.h"

namespace levnet {

struct Expedition {
  // Each guess completes one of these columns in turn, where NaN leaves a parameter open.
  Matrix given;
  // Points to descend from first.
  std::vector<Vector> hints;
  // Any point whose signs and order are to be preferred.
  Vector natural;
  std::uint64_t seed = 0;
  // Scales how much longer the search goes on where the best fit misses the shape of the data.
  double persistence = 1;
  // Above 0, it makes exactly that many descents, and reports them all.
  Index n_descents = 0;
};

struct Basin {
  Vector theta;
  double loss;
  // Whether it fits as well as the best, to within what the search resolves.
  bool tied = false;
};

// The minima that a search of the sample finds, best first. Among those that tie, the first has the
// lowest frequencies and the most natural signs.
std::vector<Basin> explore(const Sample& sample, Guide& guide, const Expedition& expedition);

// How many of the nonlinear parameters, and of the linear ones, have another sign than in
// `natural`, or are negative if that is empty. A phase has no natural sign.
std::pair<int, int> count_odd_signs(const Vector& theta, const Vector& natural, const Guide& guide);

}  // namespace levnet

#endif  // LEVNET_FORMULA_EXPLORATION_H_
