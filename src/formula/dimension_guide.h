#ifndef LEVNET_FORMULA_DIMENSION_GUIDE_H_
#define LEVNET_FORMULA_DIMENSION_GUIDE_H_

#include "differential/differential_predictor.h"
#include "formula/guide.h"

namespace levnet {

// Guesses for differential equations, by dimensional analysis. The logarithm of a product's size is
// a sum of those of the parameters and the states. The terms of a sum are of like size, a rate
// changes its state within the time of the data, and an output is as large as its response. Each of
// those is a linear equation. With random errors on their right sides, least squares gives a guess
// in whatever units, also where a state is not measured.
std::unique_ptr<Guide> dimension_guide(const Sample& sample, const DifferentialPredictor& formula);

}  // namespace levnet

#endif  // LEVNET_FORMULA_DIMENSION_GUIDE_H_
