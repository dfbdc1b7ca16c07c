#include "predictor/recursive_predictor.h"

#include <algorithm>

namespace levnet {

double RecursivePredictor::evaluate(Evaluation& at, const Loss& loss) const {
  const auto state = std::make_shared<State>();
  state->run = recursion_.run(at.theta);
  const std::vector<Index>& lags = recursion_.lags();
  const Index order = lags.empty() ? 0 : *std::max_element(lags.begin(), lags.end());
  state->carried.emplace_back(Matrix::Zero(padded(n_parameters()), order));
  at.workings = state;

  const Index n = recursion_.n_rows();
  Eigen::Map<Vector> outputs(loss.room_for_outputs(at).data, padded(n));
  outputs << state->run.outputs, Vector::Zero(padded(n) - n);
  double total = 0;
  context_.in_steps(n, kBlockRows, [&](Range rows) { loss.add_rows(at, rows, total); });
  return total;
}

Matrix RecursivePredictor::gradients(const Evaluation& at, Index block, const Matrix& carried,
                                     Panel z) const {
  const Recursion::Run& run = static_cast<const State&>(*at.workings).run;
  const NetworkShape& shape = recursion_.shape();
  const Kernels& kernels = context_.kernels();
  const Range rows = {block * kBlockRows, std::min((block + 1) * kBlockRows, recursion_.n_rows())};
  const Index count = rows.size();

  Matrix fed = row_block(shape.n_inputs);
  Matrix activations = row_block(shape.n_hidden);
  Matrix column = row_block(1);
  recursion_.fed_inputs(run, rows, fed);
  const NetworkBlock network = {shape, at.theta.data(), panel(fed), padded(count)};
  kernels.network_forward(network, panel(activations), panel(column));
  column.col(0).setOnes();
  kernels.network_jacobian(network, panel(activations), panel(column), z);

  // The slope along a lag is its direct weight, and v (1 - a^2) times its weight in each unit.
  const Matrix passed = (1 - activations.topLeftCorner(count, shape.n_hidden).array().square());
  Matrix slopes = passed * (run.outward.asDiagonal() * run.feedback.topRows(shape.n_hidden));
  slopes.rowwise() += run.feedback.row(shape.n_hidden);

  const Index order = carried.cols();
  Matrix result = Matrix::Zero(carried.rows(), order + count);
  result.leftCols(order) = carried;
  result.topRightCorner(n_parameters(), count) =
      Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(z.data, count, n_parameters(),
                                                        Eigen::OuterStride<>(z.stride))
          .transpose();
  for (Index t = 0; t < count; ++t) {
    for (Index k = 0; k < recursion_.n_lags(); ++k) {
      if (recursion_.is_own(rows.first + t, k)) {
        kernels.add_scaled(result.rows(), slopes(t, k),
                           result.col(order + t - recursion_.lags()[k]).data(),
                           result.col(order + t).data());
      }
    }
  }
  return result;
}

void RecursivePredictor::jacobian(const Evaluation& at, Range rows, ConstPanel mix, Panel z) const {
  const auto& state = static_cast<const State&>(*at.workings);
  const auto block = static_cast<std::size_t>(rows.first / kBlockRows);
  Matrix found;
  Matrix carried;
  {
    const std::lock_guard<std::mutex> lock(state.mutex);
    while (state.carried.size() <= block + 1) {
      context_.checkpoint();
      const Matrix& last = state.carried.back();
      found = gradients(at, static_cast<Index>(state.carried.size()) - 1, last, z);
      state.carried.emplace_back(Matrix(found.rightCols(last.cols())));
    }
    carried = state.carried[block];
  }
  if (found.size() == 0) {
    found = gradients(at, static_cast<Index>(block), carried, z);
  }
  Eigen::Map<Matrix, 0, Eigen::OuterStride<>> out(z.data, padded(rows.size()), n_parameters(),
                                                  Eigen::OuterStride<>(z.stride));
  out.topRows(rows.size()) = Eigen::Map<const Vector>(mix.data, rows.size()).asDiagonal() *
                             found.topRightCorner(n_parameters(), rows.size()).transpose();
  out.bottomRows(out.rows() - rows.size()).setZero();
}

// The errors of a run follow each other. With a correlation c between neighbours, it takes
// (1 + c) / (1 - c) of them to say as much as an independent one. A row with no weight says
// nothing.
double RecursivePredictor::redundancy(const Evaluation& at, const Loss& loss) const {
  double squares = 0;
  double steps = 0;
  double previous = 0;
  double count = 0;
  for (Index t = 0; t < recursion_.n_rows(); ++t) {
    if (loss.root_weights()[t] > 0) {
      squares += at.residuals[t] * at.residuals[t];
      steps += (at.residuals[t] - previous) * (at.residuals[t] - previous);
      previous = at.residuals[t];
      ++count;
    }
  }
  const double ratio = steps > 0 ? 4 * squares / steps - 1 : 1;
  return std::clamp(ratio, 1.0, std::max(std::sqrt(count), 1.0)) *
         static_cast<double>(recursion_.n_rows()) / std::max(count, 1.0);
}

}  // namespace levnet
