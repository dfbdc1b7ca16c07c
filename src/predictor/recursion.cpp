#include "predictor/recursion.h"

#include <stdexcept>
#include <utility>

namespace levnet {

Recursion::Recursion(NetworkShape shape, const MatrixView& inputs, std::vector<Index> lags,
                     const Context& context)
    : shape_(shape),
      inputs_(inputs.data(), inputs.rows(), inputs.cols(),
              Eigen::OuterStride<>(inputs.outerStride())),
      lags_(std::move(lags)),
      context_(context) {
  if (shape.n_second > 0 || shape.n_outputs != 1 || shape.n_direct != inputs.cols() ||
      shape.n_inputs != inputs.cols() || n_lags() >= inputs.cols()) {
    throw std::invalid_argument("A recursion needs one layer, one output and direct terms.");
  }
  for (Index k = 0; k < n_lags(); ++k) {
    if (inputs.col(1 + k).head(std::min(lags_[k], n_rows())).hasNaN()) {
      throw std::invalid_argument("A recursion cannot start from a response that is missing.");
    }
  }
}

Matrix Recursion::outer_sums(const Vector& theta, Run& run) const {
  const Index n_units = shape_.n_hidden;
  const Index width = inputs_.cols();
  Matrix weights = Matrix::Zero(width, padded(n_units + 1));
  run.outward.resize(n_units);
  for (Index h = 0; h < n_units; ++h) {
    weights.col(h) = theta.segment(shape_.input_weights(h), width);
    run.outward[h] = theta[shape_.unit(h)];
  }
  weights.col(n_units) = theta.head(width);
  run.feedback = weights.middleRows(1, n_lags()).transpose();
  const Index n_outer = width - 1 - n_lags();
  Matrix sums = weights.bottomRows(n_outer).transpose() * inputs_.rightCols(n_outer).transpose();
  sums.colwise() += weights.row(0).transpose();
  return sums;
}

// tanh(s) = e / (e + 2), where e = exp(2 s) - 1.
double Recursion::output(const Run& run, Vector& sums) const {
  constexpr double kSaturated = 40;
  const Index n_units = shape_.n_hidden;
  double total = sums[n_units];
  for (Index h = 0; h < sums.size(); ++h) {
    sums[h] = std::clamp(2 * sums[h], -kSaturated, kSaturated);
  }
  context_.kernels().expm1(padded(n_units), sums.data(), sums.data());
  for (Index h = 0; h < n_units; ++h) {
    total += run.outward[h] * sums[h] / (sums[h] + 2);
  }
  return total;
}

Recursion::Run Recursion::run(const Vector& theta, const Vector& shocks) const {
  Run run;
  const Matrix outer = outer_sums(theta, run);
  run.outputs.resize(n_rows());
  run.fed.resize(n_lags(), n_rows());
  Vector sums(outer.rows());
  context_.in_steps(n_rows(), kBlockRows, [&](Range rows) {
    for (Index t = rows.first; t < rows.last; ++t) {
      sums = outer.col(t);
      // The latest output comes last, so that the others need not wait for it.
      for (Index k = n_lags() - 1; k >= 0; --k) {
        run.fed(k, t) = is_own(t, k) ? run.outputs[t - lags_[k]] : inputs_(t, 1 + k);
        sums += run.fed(k, t) * run.feedback.col(k);
      }
      run.outputs[t] = output(run, sums) + (shocks.size() > 0 ? shocks[t] : 0);
    }
  });
  return run;
}

Matrix Recursion::ahead(const Vector& theta, const std::vector<Index>& leads,
                        const std::vector<int>& places) const {
  Run next = run(theta);
  const Matrix outer = outer_sums(theta, next);
  const auto n_leads = static_cast<Index>(leads.size());
  Matrix outputs = Matrix::Constant(n_rows(), n_leads, kNotANumber);
  Vector path(std::min(leads.back(), n_rows()));
  Vector sums(outer.rows());
  for (Index first = 0; first < n_rows(); ++first) {
    context_.checkpoint();
    // The first lead that step j + 1 has not passed.
    Index lead = 0;
    for (Index j = 0; j < path.size() && first + j < n_rows(); ++j) {
      const Index t = first + j;
      if (j > 0 && places[t] == 0) {
        break;
      }
      sums = outer.col(t);
      for (Index k = n_lags() - 1; k >= 0; --k) {
        sums += (lags_[k] <= j ? path[j - lags_[k]] : next.fed(k, t)) * next.feedback.col(k);
      }
      path[j] = output(next, sums);
      if (places[first] == 0) {
        outputs.row(t).tail(n_leads - lead).setConstant(path[j]);
      }
      if (j + 1 == leads[lead]) {
        outputs(t, lead++) = path[j];
      }
    }
  }
  return outputs;
}

void Recursion::fed_inputs(const Run& run, Range rows, Matrix& block) const {
  auto fed = block.topLeftCorner(rows.size(), inputs_.cols());
  fed = inputs_.middleRows(rows.first, rows.size());
  fed.middleCols(1, n_lags()) = run.fed.middleCols(rows.first, rows.size()).transpose();
  block.bottomRows(block.rows() - rows.size()).setZero();
}

}  // namespace levnet
