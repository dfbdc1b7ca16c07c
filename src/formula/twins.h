// Twins are sets of a formula's parameters that give the same values.

#ifndef LEVNET_FORMULA_TWINS_H_
#define LEVNET_FORMULA_TWINS_H_

#include "formula/guide.h"

namespace levnet {

// The twins of `theta` that descents reach from the `images`, which are guesses of them. The
// response of the `curve` is the formula's values at `theta`. A formula with waves has twins
// without end, among which an exploration chooses, so none is given for it.
std::vector<Vector> find_twins(const Sample& curve, const Guide& guide, const Vector& theta,
                               const std::vector<Vector>& images);

}  // namespace levnet

#endif  // LEVNET_FORMULA_TWINS_H_
