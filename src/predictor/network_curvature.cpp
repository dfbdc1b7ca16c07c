// The second derivatives of F = sum_k score_k f_k, in the terms of NetworkShape.
// For a = tanh(.), the slope is a' = 1 - a^2 and the bend is a'' = -2 a a'.

#include "predictor/network_curvature.h"

namespace levnet {
namespace {

using Array = Eigen::ArrayXd;
using Column = Eigen::Map<const Array>;

// Some parameters that lie together, and the columns that they weigh.
struct Weights {
  Index first;
  Index count;
  ConstPanel columns;
};

class Curvature {
 public:
  Curvature(const NetworkBlock& block, ConstPanel activations, ConstPanel scores,
            const Context& context, Matrix& sum)
      : block_(block),
        shape_(block.shape),
        activations_(activations),
        scores_(scores),
        context_(context),
        sum_(sum),
        work_(block.rows) {}

  // Units do not interact: d2F/dw dv_k = score_k a' x, and d2F/dw dw = (dF/da) a'' x x'.
  void add_one_layer() {
    for (Index h = 0; h < shape_.n_hidden; ++h) {
      const Array slope = 1 - activation(h).square();
      for (Index k = 0; k < shape_.n_outputs; ++k) {
        add(inward(h), alone(shape_.unit(h) + k), score(k) * slope);
      }
      add(inward(h), inward(h), -2 * pull(shape_.unit(h)) * activation(h) * slope);
    }
  }

  // With s_g the sum inside b_g, Hessian(F) sums three terms over g: (dF/db) b'' grad(s) grad(s)',
  // the cross terms of v with s, and (dF/db) b' Hessian(s).
  void add_two_layers() {
    const Index n_first = shape_.n_hidden;
    Eigen::ArrayXXd slopes(block_.rows, n_first);
    Matrix sources = Matrix::Ones(block_.rows, 1 + n_first);
    for (Index h = 0; h < n_first; ++h) {
      sources.col(1 + h) = activation(h);
      slopes.col(h) = 1 - activation(h).square();
    }
    Matrix links(shape_.n_second, n_first);
    Matrix pulls(block_.rows, shape_.n_second);
    Matrix bends(block_.rows, shape_.n_second);
    for (Index g = 0; g < shape_.n_second; ++g) {
      const Weights own = {shape_.second_weights(g), 1 + n_first, panel(sources)};
      const Array slope = 1 - activation(n_first + g).square();
      links.row(g) = Column(block_.theta + own.first + 1, n_first);
      pulls.col(g) = pull(shape_.second_unit(g)) * slope;
      bends.col(g) = -2 * pulls.col(g).array() * activation(n_first + g);
      add(own, own, bends.col(g));
      for (Index k = 0; k < shape_.n_outputs; ++k) {
        add(own, alone(shape_.second_unit(g) + k), score(k) * slope);
      }
      for (Index h = 0; h < n_first; ++h) {
        const Array through = links(g, h) * slopes.col(h);
        add(own, inward(h), bends.col(g).array() * through);
        add(alone(own.first + 1 + h), inward(h), pulls.col(g).array() * slopes.col(h));
        for (Index k = 0; k < shape_.n_outputs; ++k) {
          add(alone(shape_.second_unit(g) + k), inward(h), score(k) * slope * through);
        }
      }
    }
    for (Index h = 0; h < n_first; ++h) {
      add(inward(h), inward(h), -2 * blend(pulls, links.col(h)) * activation(h) * slopes.col(h));
      for (Index l = 0; l <= h; ++l) {
        add(inward(h), inward(l),
            blend(bends, links.col(h).cwiseProduct(links.col(l))) * slopes.col(h) * slopes.col(l));
      }
    }
  }

 private:
  Column activation(Index unit) const { return {activations_.column(unit), block_.rows}; }
  Column score(Index k) const { return {scores_.column(k), block_.rows}; }
  Weights inward(Index h) const {
    return {shape_.input_weights(h), shape_.n_inputs, block_.inputs};
  }
  // One parameter, as the weight of the first input, which is the constant.
  Weights alone(Index parameter) const { return {parameter, 1, block_.inputs}; }

  // dF by the activation of the unit whose output weights start there.
  Array pull(Index first) const {
    Array total = Array::Zero(block_.rows);
    for (Index k = 0; k < shape_.n_outputs; ++k) {
      total += block_.theta[first + k] * score(k);
    }
    return total;
  }

  Array blend(const Matrix& columns, const Vector& weights) const {
    Array total = Array::Zero(block_.rows);
    for (Index j = 0; j < weights.size(); ++j) {
      context_.kernels().add_scaled(block_.rows, weights[j], columns.col(j).data(), total.data());
    }
    return total;
  }

  // Adds the part of left' diag(factor) right that lies in the lower triangle.
  void add(const Weights& left, const Weights& right, const Array& factor) {
    const Kernels& kernels = context_.kernels();
    context_.checkpoint();
    for (Index j = 0; j < right.count; ++j) {
      kernels.multiply(block_.rows, factor.data(), right.columns.column(j), work_.data());
      const Index skipped = left.first == right.first ? j : 0;
      kernels.add_dots(block_.rows, work_.data(), left.columns.from(0, skipped),
                       left.count - skipped, &sum_(left.first + skipped, right.first + j));
    }
  }

  const NetworkBlock& block_;
  const NetworkShape& shape_;
  ConstPanel activations_;
  ConstPanel scores_;
  const Context& context_;
  Matrix& sum_;
  Array work_;
};

}  // namespace

void add_network_curvature(const NetworkBlock& block, ConstPanel activations, ConstPanel scores,
                           const Context& context, Matrix& sum) {
  Curvature curvature(block, activations, scores, context, sum);
  if (block.shape.n_second > 0) {
    curvature.add_two_layers();
  } else {
    curvature.add_one_layer();
  }
}

}  // namespace levnet
