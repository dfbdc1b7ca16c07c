#ifndef LEVNET_LOSS_STUDENT_SCATTER_H_
#define LEVNET_LOSS_STUDENT_SCATTER_H_

#include <cmath>

#include "loss/scatter.h"

namespace levnet {

// Student's t, with the scale s / sqrt(p) at a row of precision p. The deviance is in the units of
// a sum of squares, to which it tends as the degrees of freedom grow.
//
// A row's information is its weight in the EM algorithm, times (df + 1) / (df + 3). That has
// Fisher's information for its mean, and an outlier adds nothing to it.
class StudentScatter final : public Scatter {
 public:
  StudentScatter(const VectorView& y, const VectorView& precisions, double df, double scale)
      : y_(y),
        precisions_(precisions),
        df_(df),
        knee_(df * scale * scale),
        stride_((df + 3) / (df + 1)) {}

  RowCost cost(Index row, const Mean& mean) const override {
    const double gap = y_[row] - mean.value;
    const double excess = precisions_[row] * gap * gap / knee_;
    const double top_weight = 1 + 1 / df_;
    return {top_weight * knee_ * std::log1p(excess),
            std::sqrt(precisions_[row] * top_weight / (stride_ * (1 + excess))), stride_ * gap};
  }

 private:
  Vector y_;
  Vector precisions_;
  double df_;
  double knee_;
  double stride_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_STUDENT_SCATTER_H_
