#ifndef LEVNET_PREDICTOR_RECURSION_H_
#define LEVNET_PREDICTOR_RECURSION_H_

#include <cmath>
#include <vector>

#include "algebra/matrix.h"
#include "parallel/context.h"

namespace levnet {

// A network of one layer and one output that is fed its own past (a NARX model). The rows of the
// inputs follow each other in time. Column 0 is the constant, and column 1 + k is the response
// lags[k] rows before. Where that is NaN, the network's own output stands in. The inputs must
// outlive it.
class Recursion {
 public:
  // What one theta makes of the inputs.
  struct Run {
    Vector outputs;
    // The lagged responses as they were fed, with a column for each row.
    Matrix fed;
    // Their weights in each unit's sum and, last, in the output; and the units' in the output.
    Matrix feedback;
    Vector outward;
  };

  Recursion(NetworkShape shape, const MatrixView& inputs, std::vector<Index> lags,
            const Context& context);

  const NetworkShape& shape() const { return shape_; }
  const std::vector<Index>& lags() const { return lags_; }
  Index n_rows() const { return inputs_.rows(); }
  Index n_lags() const { return static_cast<Index>(lags_.size()); }
  bool is_own(Index row, Index k) const { return std::isnan(inputs_(row, 1 + k)); }

  // Any `shocks` are added to the outputs before they are fed back.
  Run run(const Vector& theta, const Vector& shocks = {}) const;
  // Column j has each row's output from the responses at least leads[j] rows before it, which
  // rise. A stretch starts where `places` is 0, and its first rows have only what came before it.
  Matrix ahead(const Vector& theta, const std::vector<Index>& leads,
               const std::vector<int>& places) const;
  // Writes the inputs of some rows as they were fed, with zeros in those that pad them.
  void fed_inputs(const Run& run, Range rows, Matrix& block) const;

 private:
  // Sets the weights of `run`, and returns each row's sums without the lagged responses.
  Matrix outer_sums(const Vector& theta, Run& run) const;
  // `sums` is padded, and is destroyed.
  double output(const Run& run, Vector& sums) const;

  NetworkShape shape_;
  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> inputs_;
  std::vector<Index> lags_;
  const Context& context_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_RECURSION_H_
