#ifndef LEVNET_MIXED_GROUPED_ROWS_H_
#define LEVNET_MIXED_GROUPED_ROWS_H_

#include <memory>
#include <vector>

#include "mixed/effects.h"
#include "objective/objective.h"
#include "predictor/formula.h"

namespace levnet {

// The outputs of some rows, given the parameters and the effects.
struct Outputs {
  // A column for each output.
  Matrix values;
  // The Jacobian, where the effects move parameters.
  Matrix slopes;
};

// The rows of an objective, each with a level of each term, and the share of that effect which it
// gets. Only a formula's parameters can be moved.
class GroupedRows {
 public:
  // `levels` and `shares` have a row for each term.
  GroupedRows(Objective objective, std::shared_ptr<const Effects> effects, const Places& levels,
              Matrix shares);

  const Objective& objective() const { return objective_; }
  const Effects& effects() const { return *effects_; }
  Index size() const { return objective_.n_observations(); }
  // As wide as the prior's.
  const Places& places() const { return places_; }
  // Whether the outputs are linear in the effects.
  bool is_additive() const { return cells_.empty(); }

  // What outputs() needs of theta, whatever the effects.
  Matrix population(const Vector& theta) const;
  Outputs outputs(const Vector& theta, const Matrix& population, const Vector& effects) const;
  // The gradients of sum_k mix[i, k] f_k, with a column for each row i: by its effects, and by
  // theta.
  Matrix loadings(const Outputs& outputs, const Matrix& mix) const;
  Matrix gradients(const Vector& theta, const Outputs& outputs, const Matrix& mix) const;

 private:
  // Rows whose parameters move alike.
  struct Cell {
    std::vector<Index> rows;
    std::shared_ptr<const Formula> formula;
  };

  Objective objective_;
  std::shared_ptr<const Effects> effects_;
  Places places_;
  Matrix shares_;
  std::vector<Cell> cells_;
};

}  // namespace levnet

#endif  // LEVNET_MIXED_GROUPED_ROWS_H_
