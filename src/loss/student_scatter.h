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
      : Scatter(y),
        root_precisions_(with_padded_rows(precisions.cwiseSqrt())),
        df_(df),
        knee_(df * scale * scale),
        stride_((df + 3) / (df + 1)) {}

  Costs costs(const ColumnMath& math, Range rows, const Means& means) const override {
    const auto root_precision = block_of(root_precisions_, rows);
    const Column gap = responses(rows) - means.value;
    const Column excess = (root_precision * gap * (1 / std::sqrt(knee_))).square();
    const double top_weight = 1 + 1 / df_;
    return {top_weight * knee_ * math.log1p(excess),
            std::sqrt(top_weight / stride_) * root_precision * math.reciprocal_root(1 + excess),
            stride_ * gap};
  }

 private:
  Vector root_precisions_;
  double df_;
  double knee_;
  double stride_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_STUDENT_SCATTER_H_
