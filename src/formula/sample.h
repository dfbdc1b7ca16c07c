#ifndef LEVNET_FORMULA_SAMPLE_H_
#define LEVNET_FORMULA_SAMPLE_H_

#include "predictor/formula.h"

namespace levnet {

// The least-squares problem on which a formula's minima are sought. Under another loss it is a
// stand-in, whose minima lie near the true ones.
struct Sample {
  std::shared_ptr<const Formula> formula;
  Vector y;
  Vector weights;
  std::shared_ptr<const Box> box;

  Index n_rows() const { return y.size(); }
  Sample on_rows(const std::vector<Index>& rows) const;
  // A row from each of that many equal runs of rows. An even stride would alias a wave.
  Sample at_most(Index count) const;
  // With the rough form of its formula, if that has one.
  Sample rough() const {
    const auto form = formula->rough();
    return {form ? form : formula, y, weights, box};
  }
};

// How the residuals at `theta` show that a fit has missed the shape of the data.
struct Misfit {
  // The residuals' share of the response's sum of squares about its mean.
  double unexplained;
  // Whether neighbours along some variable have like residuals.
  bool patterned;
};

Misfit measure_misfit(const Sample& sample, const Vector& theta);

}  // namespace levnet

#endif  // LEVNET_FORMULA_SAMPLE_H_
