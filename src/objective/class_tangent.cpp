#include "objective/class_tangent.h"

#include <cmath>
#include <vector>

#include "algebra/triangle.h"
#include "predictor/layers.h"

namespace levnet {
namespace {

// With a column for each parameter: unit after unit, from the outputs down. Its sign is reversed,
// since the kernel subtracts.
Matrix transpose_by_units(const Matrix& root, const std::vector<Layer>& layers) {
  Matrix transposed = Matrix::Zero(padded(root.cols()), root.rows());
  Index next = 0;
  for (const Layer& layer : layers) {
    for (Index a = 0; a < layer.units.size(); ++a) {
      for (Index j = 0; j < layer.n_sources(); ++j) {
        transposed.col(next++).head(root.cols()) = -root.row(layer.parameter(a, j));
      }
    }
  }
  return transposed;
}

// root' times the gradient of each unit's sum, for a few observations.
class Gradients {
 public:
  Gradients(const ClassTangent& tangent, const std::vector<Layer>& layers, const Matrix& transposed)
      : tangent_(tangent),
        kernels_(tangent.context.kernels()),
        layers_(layers),
        transposed_(transposed),
        length_(transposed.rows()),
        n_columns_(layers.front().units.last + kProductColumns),
        columns_(length_, kProductColumns * n_columns_),
        sources_(Matrix::Zero(transposed.cols(), kProductColumns)),
        links_(Matrix::Zero(n_columns_, n_columns_)),
        mean_(length_) {}

  // What comes from the units' own weights, for some rows of a block.
  void begin(ConstPanel inputs, ConstPanel activations) {
    std::fill_n(columns_.data(), columns_.size(), 0.0);
    ConstPanel weights = panel(transposed_);
    for (const Layer& layer : layers_) {
      for (Index j = 0; j < layer.n_sources(); ++j) {
        const double* source = j < layer.n_inputs
                                   ? inputs.column(j)
                                   : activations.column(layer.below.first + j - layer.n_inputs);
        sources_.row(j) = Eigen::Map<const Eigen::RowVectorXd>(source, kProductColumns);
      }
      for (Index a = layer.units.first; a < layer.units.last; ++a) {
        kernels_.subtract_product(length_, weights, layer.n_sources(), panel(sources_),
                                  {columns_.col(a).data(), length_ * n_columns_});
        weights = weights.from(0, layer.n_sources());
      }
    }
  }

  // For one of those rows, which is observation i: a column for the log probability of each class.
  ConstPanel finish(Index row, Index i, ConstPanel activations) {
    const Panel by_unit = panel(columns_).from(0, row * n_columns_);
    for (auto layer = layers_.rbegin() + 1; layer != layers_.rend(); ++layer) {
      pass_up(*layer, activations.from(row, 0), by_unit);
    }
    // dlog(m_c) = df_c - sum_k m_k df_k. The first class, whose f is 0, takes the column after the
    // last.
    const Index count = layers_.front().units.size();
    const Panel by_class = by_unit.from(0, layers_.front().units.first);
    kernels_.fill(length_, 0, mean_.data());
    for (Index k = 0; k < count; ++k) {
      kernels_.add_scaled(length_, tangent_.at.means(i, k + 1), by_class.column(k), mean_.data());
    }
    for (Index k = 0; k <= count; ++k) {
      kernels_.subtract(length_, by_class.column(k), mean_.data(), by_class.column(k));
    }
    return by_class;
  }

 private:
  void pass_up(const Layer& layer, ConstPanel activations, Panel by_unit) {
    const Index count = layer.units.size();
    for (Index h = 0; h < layer.below.size(); ++h) {
      const double activation = *activations.column(layer.below.first + h);
      for (Index a = 0; a < count + kProductColumns; ++a) {
        links_(h, a) =
            a < count ? (activation * activation - 1) * tangent_.at.theta[layer.link(a, h)] : 0;
      }
    }
    for (Index a = 0; a < count; a += kProductColumns) {
      kernels_.subtract_product(length_, by_unit.from(0, layer.below.first), layer.below.size(),
                                panel(links_).from(0, a), by_unit.from(0, layer.units.first + a));
    }
  }

  const ClassTangent& tangent_;
  const Kernels& kernels_;
  const std::vector<Layer>& layers_;
  const Matrix& transposed_;
  Index length_;
  Index n_columns_;
  Matrix columns_;
  Matrix sources_;
  Matrix links_;
  Vector mean_;
};

// Each slab of observations makes its own visit(i, gradients), which gets root' dlog(m_c) for each
// class c, in the order of class_in().
template <typename MakeVisit>
void for_each_observation(const ClassTangent& tangent, const MakeVisit& make_visit) {
  const Network& network = tangent.predictor.network();
  const std::vector<Layer> layers = layers_of(network.shape());
  const Matrix transposed = transpose_by_units(tangent.root, layers);
  tangent.context.for_each_slab(network.n_rows(), [&](Index /*index*/, Range slab) {
    Gradients gradients(tangent, layers, transposed);
    auto visit = make_visit();
    tangent.context.in_steps(slab, kBlockRows, [&](Range rows) {
      const ConstPanel inputs = network.block(tangent.at.theta, rows).inputs;
      const ConstPanel activations = tangent.predictor.activations(tangent.at, rows);
      tangent.context.in_steps(rows.size(), kProductColumns, [&](Range few) {
        gradients.begin(inputs.from(few.first, 0), activations.from(few.first, 0));
        for (Index row = 0; row < few.size(); ++row) {
          const Index i = rows.first + few.first + row;
          visit(i, gradients.finish(row, i, activations.from(few.first, 0)));
        }
      });
    });
  });
}

Index class_in(Index column, Index n_classes) { return column + 1 < n_classes ? column + 1 : 0; }

// With S = diag(sqrt(w m)) and G the covariance of the log probabilities, the observation's block
// of the hat matrix is H = S G S. Without it they fall by G S (I - H)^-1 r.
class Withdrawal {
 public:
  Withdrawal(const ClassTangent& tangent, Matrix& falls)
      : tangent_(tangent),
        falls_(falls),
        count_(tangent.loss.n_layers()),
        covariance_(count_ + kPadding, count_ + kPadding),
        minus_hat_(Matrix::Zero(count_, count_)),
        ones_(Vector::Ones(count_)),
        scales_(count_),
        pull_(count_),
        moves_(count_),
        remainder_(count_, tangent.context) {}

  void operator()(Index i, ConstPanel gradients) {
    const Loss& loss = tangent_.loss;
    std::fill_n(covariance_.data(), covariance_.size(), 0.0);
    tangent_.context.kernels().add_gram(gradients.stride, gradients, count_, panel(covariance_));
    for (Index k = 0; k < count_; ++k) {
      const Index c = class_in(k, count_);
      scales_[k] = loss.root_weights()[i] * std::sqrt(tangent_.at.means(i, c));
      pull_[k] = tangent_.at.residuals[c * loss.layer_rows() + i];
    }
    for (Index l = 0; l < count_; ++l) {
      for (Index k = l; k < count_; ++k) {
        minus_hat_(k, l) = -scales_[k] * covariance_(k, l) * scales_[l];
      }
    }
    if (!remainder_.factorise(minus_hat_, ones_) ||
        remainder_.pivots().minCoeff() < kLeastRemainder) {
      falls_.row(i).setConstant(kNotANumber);
      return;
    }
    remainder_.solve(pull_);
    pull_.array() *= scales_.array();
    moves_.setZero();
    for (Index l = 0; l < count_; ++l) {
      const auto below = covariance_.col(l).segment(l + 1, count_ - l - 1);
      moves_[l] += covariance_(l, l) * pull_[l] + below.dot(pull_.tail(below.size()));
      moves_.tail(below.size()) += pull_[l] * below;
    }
    falls_.row(i) = moves_.head(count_ - 1).array() - moves_[count_ - 1];
  }

 private:
  const ClassTangent& tangent_;
  Matrix& falls_;
  Index count_;
  Matrix covariance_;
  Matrix minus_hat_;
  Vector ones_;
  Vector scales_;
  Vector pull_;
  Vector moves_;
  Triangle remainder_;
};

}  // namespace

Vector class_squared_norms(const ClassTangent& tangent) {
  const Loss& loss = tangent.loss;
  const Index count = loss.n_layers();
  Vector norms = Vector::Zero(count * loss.layer_rows());
  for_each_observation(tangent, [&] {
    return [&](Index i, ConstPanel gradients) {
      const double weight = loss.root_weights()[i] * loss.root_weights()[i];
      for (Index k = 0; k < count; ++k) {
        const Index c = class_in(k, count);
        const double* gradient = gradients.column(k);
        norms[c * loss.layer_rows() + i] =
            weight * tangent.at.means(i, c) *
            tangent.context.kernels().dot(gradients.stride, gradient, gradient);
      }
    };
  });
  return norms;
}

Matrix class_withdrawals(const ClassTangent& tangent) {
  Matrix falls(tangent.loss.n_observations(), tangent.loss.n_outputs());
  for_each_observation(tangent, [&] { return Withdrawal(tangent, falls); });
  return falls;
}

}  // namespace levnet
