#include "model/deviance_model.h"

#include <cmath>

#include "algebra/triangle.h"

namespace levnet {
namespace {

// Keeps the residual of a hopeless row finite. Z'r does not depend on it.
constexpr double kLeastMean = 1e-100;

}  // namespace

DevianceModel::DevianceModel(NetworkShape shape, const MatrixView& inputs,
                             const MatrixView& response, const VectorView& weights,
                             const VectorView& offset, const Context& context)
    : NetworkModel(shape, inputs, response.col(0), weights, context),
      observed_(Matrix::Zero(padded(response.rows()), response.cols())),
      offset_(offset),
      saturated_((response.array() * response.array().max(kLeastMean).log()).rowwise().sum()),
      rounding_error_(8 * kEpsilon * weights.dot((1 + saturated_.array().abs()).matrix())) {
  observed_.topRows(response.rows()) = response;
}

Index DevianceModel::n_rows() const {
  return n_outputs() == 1 ? n_observations() : layer_rows() * observed_.cols();
}

std::unique_ptr<NetworkModel> DevianceModel::without_row(Index row) const {
  auto reduced = std::make_unique<DevianceModel>(*this);
  reduced->withdraw(row);
  return reduced;
}

double DevianceModel::to_means(Index i, Row means) const {
  const double weight = root_weights()[i] * root_weights()[i];
  if (is_count()) {
    const double link = means[0] + offset_[i];
    means[0] = std::max(std::exp(link), kLeastMean);
    return std::max(2 * weight * (saturated_[i] - observed_(i, 0) * (link + 1) + means[0]), 0.0);
  }
  means.tail(n_outputs()).array() += offset_[i];
  means[0] = 0;
  Index likeliest = 0;
  const double highest = means.maxCoeff(&likeliest);
  double fit = 0;
  double others = 0;
  for (Index c = 0; c < means.size(); ++c) {
    fit += observed_(i, c) * (means[c] - highest);
    means[c] = c == likeliest ? 1 : std::max(std::exp(means[c] - highest), kLeastMean);
    others += c == likeliest ? 0 : means[c];
  }
  means /= 1 + others;
  return std::max(2 * weight * (saturated_[i] - fit + std::log1p(others)), 0.0);
}

Vector DevianceModel::scales(const Evaluation& at, Range rows) const {
  const Index count = padded(rows.size());
  return at.means.middleRows(rows.first, count)
      .rowwise()
      .prod()
      .cwiseSqrt()
      .cwiseProduct(root_weights().segment(rows.first, count));
}

Matrix DevianceModel::scores(const Evaluation& at) const {
  return root_weights().cwiseAbs2().asDiagonal() * (observed_ - at.means).rightCols(n_outputs());
}

void DevianceModel::evaluate(Evaluation& at) const {
  const Index n_means = observed_.cols();
  at.residuals.setZero(padded(n_rows()));
  at.cache.resize(observed_.rows() * network().shape().n_hidden);
  at.means.resize(observed_.rows(), n_means);
  const auto set_residuals = [&](Index i) {
    const auto means = at.means.row(i);
    if (n_outputs() == 1) {
      // For two classes, y_1 m_0 - y_0 m_1 is y_1 - m_1 without the cancellation.
      const double gap = is_count() ? observed_(i, 0) - means[0]
                                    : observed_(i, 1) * means[0] - observed_(i, 0) * means[1];
      at.residuals[i] = root_weights()[i] * gap / std::sqrt(means.prod());
      return;
    }
    for (Index c = 0; c < n_means; ++c) {
      at.residuals[c * layer_rows() + i] =
          root_weights()[i] * (observed_(i, c) - means[c]) / std::sqrt(means[c]);
    }
  };
  at.loss = 0;
  context().add_over_slabs(n_observations(), at.loss, [&](Range slab, double& loss) {
    context().in_steps(slab, kBlockRows, [&](Range rows) {
      forward(at, rows, panel(at.means).from(rows.first, n_means - n_outputs()));
      for (Index i = rows.first; i < rows.last; ++i) {
        loss += to_means(i, at.means.row(i));
        set_residuals(i);
      }
    });
  });
  at.means.bottomRows(observed_.rows() - n_observations()).setOnes();
  at.data_loss = at.loss;
}

// dlog(m_c) = sum_k ([k = c] - m_k) df_k
void DevianceModel::jacobian(const Evaluation& at, Range rows, Panel z) const {
  const Range observed = data_rows(rows);
  const Index count = padded(observed.size());
  Matrix mix;
  if (n_outputs() == 1) {
    mix = scales(at, observed);
  } else {
    const Index c = rows.first / layer_rows();
    const auto means = at.means.middleRows(observed.first, count);
    mix = -means.rightCols(n_outputs());
    if (c > 0) {
      mix.col(c - 1).array() += 1;
    }
    mix.array().colwise() *=
        means.col(c).array().sqrt() * root_weights().segment(observed.first, count).array();
  }
  context().kernels().network_jacobian(network().block(at.theta, observed),
                                       activations(at, observed), panel(mix), z);
  for (Index j = 0; j < n_parameters(); ++j) {
    std::fill(z.column(j) + count, z.column(j) + padded(rows.size()), 0.0);
  }
}

bool DevianceModel::bend(const Evaluation& at, const Vector& direction, Vector& out) const {
  if (n_outputs() > 1) {
    return false;
  }
  bend_scaled(at, scales(at, {0, n_observations()}), direction, out);
  return true;
}

bool DevianceModel::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  subtract_scored_curvature(at, scores(at), gram);
  return true;
}

Vector DevianceModel::per_observation(const Vector& by_row) const {
  Vector sums = Vector::Zero(n_observations());
  for (Index first = 0; first < n_rows(); first += layer_rows()) {
    sums += by_row.segment(first, n_observations());
  }
  return sums;
}

// With G the covariance of a row's outputs, W its information and s its score, the outputs move by
// -(G^-1 - W)^-1 s = -G (G - G W G)^-1 G s. With one output that is -h / (1 - h) of s / W.
Matrix DevianceModel::withdrawn_outputs(const Evaluation& at, const Matrix& root,
                                        const Vector& leverages) const {
  const Index n = n_observations();
  const Index count = n_outputs();
  Matrix outputs = network().predict(at.theta);
  if (count == 1) {
    const Vector moves =
        divide_by_remainder(at.residuals.head(n), leverages).cwiseProduct(leverages);
    return outputs - moves.cwiseQuotient(scales(at, {0, n}).head(n));
  }

  const auto variance = [&](Index k, Index l) {
    Matrix mix = Matrix::Zero(n, count);
    mix.col(k).setOnes();
    mix.col(l).setOnes();
    return network().variance(at.theta, mix, root);
  };
  // Column k + count * l holds G_kl, from Var(f_k + f_l) = G_kk + 2 G_kl + G_ll.
  Matrix covariances(n, count * count);
  for (Index k = 0; k < count; ++k) {
    covariances.col(k + count * k) = variance(k, k);
    for (Index l = 0; l < k; ++l) {
      covariances.col(k + count * l) = covariances.col(l + count * k) =
          (variance(k, l) - covariances.col(k + count * k) - covariances.col(l + count * l)) / 2;
    }
  }
  const Matrix all_scores = scores(at);
  Triangle triangle(count, context());
  for (Index i = 0; i < n; ++i) {
    const Vector entries = covariances.row(i);
    const Matrix g = Eigen::Map<const Matrix>(entries.data(), count, count);
    const Vector means = at.means.row(i).tail(count);
    const Matrix information = root_weights()[i] * root_weights()[i] *
                               (Matrix(means.asDiagonal()) - means * means.transpose());
    Vector move = g * all_scores.row(i).transpose();
    if (triangle.factorise(g - g * information * g, g.diagonal() * 1e-12)) {
      triangle.solve(move);
      outputs.row(i) -= (g * move).transpose();
    } else {
      outputs.row(i).setConstant(kNotANumber);
    }
  }
  return outputs;
}

Vector DevianceModel::withdrawn_residuals(const Evaluation& at, const Matrix& root,
                                          const Vector& leverages) const {
  Matrix means(n_observations(), observed_.cols());
  means.rightCols(n_outputs()) = withdrawn_outputs(at, root, leverages);
  Vector residuals(n_observations());
  for (Index i = 0; i < n_observations(); ++i) {
    const bool defined = !means.row(i).tail(n_outputs()).hasNaN();
    residuals[i] = defined ? std::sqrt(to_means(i, means.row(i))) : kNotANumber;
  }
  return residuals;
}

}  // namespace levnet
