// Random effects: unknowns with a Gaussian prior, each of which some rows share.

#ifndef LEVNET_MIXED_EFFECTS_H_
#define LEVNET_MIXED_EFFECTS_H_

#include <vector>

#include "mixed/sparse_rows.h"

namespace levnet {

// One effect for each level of a grouping. A row's effect moves its outputs, or else its
// parameters, along `direction`.
struct Term {
  Index n_levels = 0;
  // Which component is its variance, in units of the noise's.
  Index component = 0;
  bool moves_parameters = false;
  Vector direction;
};

// The prior at some values of the components. An effect is the `scale` of its term times b, where
// the `rows` of the prior make b independent and standard.
struct Prior {
  Vector scales;
  SparseRows rows;
  // Of the precision of b.
  double log_determinant = 0;
  // The whole cost is multiplied by this.
  double gain = 1;
};

// Serial noise is one more term, the last, whose levels are times: an Ornstein-Uhlenbeck process
// with white noise on top. Its components are the odds of the correlation at a step of 1, and the
// share that is white. The loss sees only the white part, so `gain` is one over that share.
class Effects {
 public:
  // `gaps` has the time to each of those levels from the one before, and is infinite where a series
  // begins. It is empty without serial noise.
  Effects(std::vector<Term> terms, Vector gaps);

  const std::vector<Term>& terms() const { return terms_; }
  Index n_terms() const { return static_cast<Index>(terms_.size()); }
  Index size() const { return firsts_.back(); }
  // The place of a term's first effect among them all.
  Index first(Index term) const { return firsts_[term]; }
  bool is_serial() const { return gaps_.size() > 0; }
  bool is_serial(Index term) const { return is_serial() && term == n_terms() - 1; }
  Index n_components() const { return terms_.back().component + (is_serial() ? 2 : 1); }

  // Its rows have as many places as there are terms, and two at least.
  Prior prior(const Vector& components) const;
  // From a value for each term to one for each effect.
  Vector by_effect(const Vector& by_term) const;

 private:
  std::vector<Term> terms_;
  Vector gaps_;
  std::vector<Index> firsts_;
};

}  // namespace levnet

#endif  // LEVNET_MIXED_EFFECTS_H_
