#include "diagnostics/tangent.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace levnet {
namespace {

std::vector<Index> pinned_parameters(const Model& model, const Evaluation& at) {
  std::vector<Index> pinned;
  for (Index j = 0; model.box() != nullptr && j < at.theta.size(); ++j) {
    if (model.box()->pins(at.theta, j)) {
      pinned.push_back(j);
    }
  }
  return pinned;
}

void clear_pinned(const Model& model, const Evaluation& at, Matrix& root) {
  for (const Index j : pinned_parameters(model, at)) {
    root.row(j).setZero();
  }
}

// A QR of Z stacked on the square root of the decay. Z'Z would square the condition number.
// A pinned parameter loses its column. A decay stands in for that, so that it lowers no rank, and
// its row of the root is then cleared.
Triangle factorise(const Model& model, const Evaluation& at, Vector decay) {
  const std::vector<Index> pinned = pinned_parameters(model, at);
  for (const Index j : pinned) {
    decay[j] = decay[j] > 0 ? decay[j] : 1;
  }
  std::vector<Triangle> triangles;
  for (Index slab = 0; slab < Context::count_slabs(model.n_rows()); ++slab) {
    triangles.emplace_back(model.n_parameters(), model.context());
  }
  triangles.front().reset(decay);
  model.context().for_each_slab(model.n_rows(), [&](Index index, Range slab) {
    Matrix z = row_block(model.n_parameters(), model.n_rows());
    model.for_each_block(at, slab, z, [&](Range rows) {
      for (const Index j : pinned) {
        z.col(j).setZero();
      }
      triangles[index].absorb(rows.size(), z);
    });
  });
  for (std::size_t index = 1; index < triangles.size(); ++index) {
    triangles.front().absorb_triangle(triangles[index].lower());
  }
  return std::move(triangles.front());
}

// A few columns at a time, so that a large product can be interrupted.
Matrix multiply(const Matrix& left, const Matrix& right, const Context& context) {
  constexpr Index kColumnsPerStep = 64;
  Matrix product(left.rows(), right.cols());
  context.in_steps(right.cols(), kColumnsPerStep, [&](Range columns) {
    product.middleCols(columns.first, columns.size()).noalias() =
        left * right.middleCols(columns.first, columns.size());
  });
  return product;
}

// Row j of L is as long as column j of the stacked Z. Padded, with ones.
Vector column_scales(const Matrix& lower, bool equilibrate) {
  if (!equilibrate) {
    return Vector::Ones(lower.rows());
  }
  const Vector lengths = lower.rowwise().norm();
  return (lengths.array() > 0).select(lengths, 1.0);
}

// Singular values below this share of the largest are rounding errors.
double rank_tolerance(const Model& model) {
  const Index size = std::max(model.n_observations(), model.n_parameters());
  return std::max(kEpsilon * static_cast<double>(size), model.inaccuracy());
}

// Of Z root, for all the rows, a penalty's included.
Vector all_squared_norms(const Model& model, const Evaluation& at, const Matrix& root, bool upper) {
  Vector norms = model.squared_norms(at, root);
  if (norms.size() > 0) {
    return norms;
  }
  const Matrix padded_root = with_padding(root);
  norms.setZero(padded(model.n_rows()));
  model.context().for_each_slab(model.n_rows(), [&](Index /*index*/, Range slab) {
    Matrix z = row_block(model.n_parameters(), model.n_rows());
    model.for_each_block(at, slab, z, [&](Range rows) {
      model.context().kernels().add_squared_norms(padded(rows.size()), panel(z), root.rows(),
                                                  panel(padded_root), {0, root.cols()}, upper,
                                                  &norms[rows.first]);
    });
  });
  return norms;
}

Vector squared_row_norms(const Model& model, const Evaluation& at, const Matrix& root, bool upper) {
  return model.per_observation(all_squared_norms(model, at, root, upper));
}

RankAnalysis analyse(const Model& model, const Evaluation& at, const Vector& decay,
                     const Triangle& triangle, bool equilibrate) {
  const Index order = triangle.order();
  const Matrix lower = triangle.lower();
  if (!lower.allFinite()) {
    throw std::domain_error("The Jacobian is not finite.");
  }
  const Vector inverse_scales = column_scales(lower, equilibrate).cwiseInverse();
  const Svd svd = decompose(inverse_scales.asDiagonal() * lower, order, model.context());
  // With D the scales, A^-1 = (D^-1 V W^-1)(D^-1 V W^-1)'.
  const Matrix whole_root = inverse_scales.head(order).asDiagonal() * svd.vectors *
                            svd.values.cwiseInverse().asDiagonal();

  RankAnalysis analysis;
  Tangent& tangent = analysis.tangent;
  tangent.rank = (svd.values.array() > rank_tolerance(model) * svd.values[0]).count();
  tangent.condition = svd.values[order - 1] > 0 ? svd.values[0] / svd.values[order - 1] : kInfinity;
  tangent.log_determinant = triangle.log_determinant();
  tangent.root = whole_root.leftCols(tangent.rank);
  clear_pinned(model, at, tangent.root);
  const Vector all_leverages = all_squared_norms(model, at, tangent.root, false);
  tangent.leverages = model.per_observation(all_leverages);
  analysis.naive_leverages =
      tangent.rank == order ? tangent.leverages : squared_row_norms(model, at, whole_root, false);
  tangent.leverages = tangent.leverages.cwiseMin(model.largest_leverage());
  analysis.singular_values = svd.values;
  analysis.undetermined_share =
      1 - svd.vectors.leftCols(tangent.rank).rowwise().squaredNorm().array();
  analysis.expected_trace = static_cast<double>(order) -
                            static_cast<double>(pinned_parameters(model, at).size()) -
                            decay.dot(tangent.root.rowwise().squaredNorm()) -
                            (all_leverages.sum() - tangent.leverages.sum());
  return analysis;
}

// Empty unless the condition number is below `most`.
Tangent regular_tangent(const Model& model, const Evaluation& at, const Triangle& triangle,
                        bool equilibrate, double most) {
  const Index order = triangle.order();
  const Matrix lower = triangle.lower();
  const Matrix upper = triangle.inverse_root();
  const Vector scales = column_scales(lower, equilibrate);
  const double condition =
      largest_singular_value(scales.cwiseInverse().asDiagonal() * lower, model.context()) *
      largest_singular_value(scales.asDiagonal() * upper, model.context());
  if (!(condition < most)) {
    return {};
  }
  Tangent tangent{
      order, condition, triangle.log_determinant(), upper.topLeftCorner(order, order), {}};
  clear_pinned(model, at, tangent.root);
  tangent.leverages =
      squared_row_norms(model, at, tangent.root, true).cwiseMin(model.largest_leverage());
  return tangent;
}

}  // namespace

RankAnalysis analyse_rank(const Model& model, const Evaluation& at, const Vector& decay,
                          bool equilibrate) {
  return analyse(model, at, decay, factorise(model, at, decay), equilibrate);
}

Tangent quick_tangent(const Model& model, const Evaluation& at, const Vector& decay,
                      bool equilibrate) {
  constexpr double kMargin = 10;  // power iteration underestimates the condition number
  const Triangle triangle = factorise(model, at, decay);
  Tangent tangent =
      regular_tangent(model, at, triangle, equilibrate, 1 / (kMargin * rank_tolerance(model)));
  if (tangent.is_empty()) {
    return analyse(model, at, decay, triangle, equilibrate).tangent;
  }
  return tangent;
}

Tangent rough_tangent(const Model& model, const Evaluation& at, const Triangle& cholesky,
                      bool equilibrate) {
  constexpr double kMostCondition = 1e5;
  constexpr double kFourDigits = 1e4;
  Tangent tangent = regular_tangent(model, at, cholesky, equilibrate, kMostCondition);
  const double error = kEpsilon * tangent.condition * tangent.condition;
  if (tangent.is_empty() || tangent.leverages.maxCoeff() >
                                model.largest_leverage() - kFourDigits * error - kLeastRemainder) {
    return {};
  }
  return tangent;
}

// With UU' = A^-1 and the Hessian A - S, its inverse is U (I - U'SU)^-1 U'. Z'Z is never formed.
Vector curved_leverages(const Model& model, const Evaluation& at, const Vector& decay) {
  const Index order = model.n_parameters();
  Matrix upper = factorise(model, at, decay).inverse_root();
  clear_pinned(model, at, upper);
  Matrix curvature = Matrix::Zero(upper.rows(), upper.cols());
  model.subtract_curvature(at, curvature);
  const Matrix symmetric = curvature.selfadjointView<Eigen::Lower>();
  const Matrix half = multiply(symmetric, upper, model.context());
  Triangle correction(order, model.context());
  if (!correction.factorise(multiply(upper.transpose(), half, model.context()),
                            Vector::Ones(order))) {
    return Vector::Constant(model.n_observations(), kNotANumber);
  }
  const Matrix root = multiply(upper, correction.inverse_root(), model.context());
  return squared_row_norms(model, at, root.topLeftCorner(order, order), true);
}

}  // namespace levnet
