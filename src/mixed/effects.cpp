#include "mixed/effects.h"

#include <cmath>
#include <utility>

namespace levnet {

Effects::Effects(std::vector<Term> terms, Vector gaps)
    : terms_(std::move(terms)), gaps_(std::move(gaps)), firsts_{0} {
  for (const Term& term : terms_) {
    firsts_.push_back(firsts_.back() + term.n_levels);
  }
}

// The innovation of a series at a step of correlation phi is (b_j - phi b_j-1) / sqrt(1 - phi^2).
Prior Effects::prior(const Vector& components) const {
  const Index width = std::max<Index>(n_terms(), 2);
  Prior prior;
  prior.gain = is_serial() ? 1 / components[n_components() - 1] : 1;
  prior.scales.resize(n_terms());
  for (Index t = 0; t < n_terms(); ++t) {
    const double variance = components[terms_[t].component];
    prior.scales[t] = std::sqrt(is_serial(t) ? prior.gain - 1 : prior.gain * variance);
  }
  prior.rows.places.resize(width, size());
  prior.rows.values.setZero(width, size());
  prior.rows.values.row(0).setOnes();
  for (Index j = 0; j < size(); ++j) {
    prior.rows.places.col(j).setConstant(static_cast<int>(j));
  }
  const double rate = is_serial() ? std::log1p(1 / components[terms_.back().component]) : 0;
  for (Index level = 1; level < gaps_.size(); ++level) {
    if (std::isfinite(gaps_[level])) {
      const Index j = first(n_terms() - 1) + level;
      const double remainder = -std::expm1(-2 * rate * gaps_[level]);
      prior.rows.places(1, j) -= 1;
      prior.rows.values(0, j) = 1 / std::sqrt(remainder);
      prior.rows.values(1, j) = -std::sqrt((1 - remainder) / remainder);
      prior.log_determinant -= std::log(remainder);
    }
  }
  return prior;
}

Vector Effects::by_effect(const Vector& by_term) const {
  Vector values(size());
  for (Index t = 0; t < n_terms(); ++t) {
    values.segment(first(t), terms_[t].n_levels).setConstant(by_term[t]);
  }
  return values;
}

}  // namespace levnet
