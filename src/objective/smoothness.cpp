// With u = w'x and t_k the k-th derivative of tanh, a unit adds v w_j^2 t_2(u) to d2f/dx_j^2.

#include "objective/smoothness.h"

#include <cmath>
#include <utility>

namespace levnet {
namespace {

using Array = Eigen::ArrayXd;
using Values = Eigen::Map<const Array>;
using Block = Eigen::Map<const Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;

Array second_derivative(const Values& a) { return -2 * a * (1 - a.square()); }
Array third_derivative(const Values& a) { return -2 * (1 - a.square()) * (1 - 3 * a.square()); }
Array fourth_derivative(const Values& a) { return 8 * a * (1 - a.square()) * (2 - 3 * a.square()); }

}  // namespace

Smoothness::Smoothness(std::shared_ptr<const NetworkPredictor> predictor, const Loss& loss,
                       double weight, std::vector<Index> curved_inputs, const Context& context)
    : predictor_(std::move(predictor)),
      curved_inputs_(std::move(curved_inputs)),
      layer_rows_(loss.layer_rows()),
      scales_(std::sqrt(weight) * loss.root_weights()),
      context_(context) {}

void Smoothness::evaluate(Evaluation& at) const {
  const NetworkShape& shape = network().shape();
  context_.in_steps(network().n_rows(), kBlockRows, [&](Range rows) {
    const Values scales(scales_.data() + rows.first, rows.size());
    for (Index h = 0; h < shape.n_hidden; ++h) {
      const double* unit = &at.theta[shape.unit(h)];
      const Array bend =
          scales * second_derivative({predictor_->activations(at, rows).column(h), rows.size()});
      for (Index layer = 0; layer < n_layers(); ++layer) {
        const double weight = unit[1 + curved_inputs_[layer]];
        at.residuals.segment(layer_start(layer) + rows.first, rows.size()).array() -=
            unit[0] * weight * weight * bend;
      }
    }
  });
}

void Smoothness::jacobian(const Evaluation& at, Range observed, Index layer, Panel z) const {
  const Index count = observed.size();
  for (Index j = 0; j < predictor_->n_parameters(); ++j) {
    std::fill_n(z.column(j), kBlockRows, 0.0);
  }
  const Index input = curved_inputs_[layer];
  const NetworkBlock block = network().block(at.theta, observed);
  const Values scales(scales_.data() + observed.first, count);
  const auto column = [&](Index j) { return Eigen::Map<Array>(z.column(j), count); };
  for (Index h = 0; h < block.shape.n_hidden; ++h) {
    const Index unit = block.shape.unit(h);
    const double output_weight = at.theta[unit];
    const double weight = at.theta[unit + 1 + input];
    const Values activation(predictor_->activations(at, observed).column(h), count);
    const Array bend = scales * second_derivative(activation);
    const Array slope = (output_weight * weight * weight) * scales * third_derivative(activation);
    column(unit) = weight * weight * bend;
    for (Index k = 0; k < block.shape.n_inputs; ++k) {
      column(unit + 1 + k) = slope * Values(block.inputs.column(k), count);
    }
    column(unit + 1 + input) += 2 * output_weight * weight * bend;
  }
}

// With r_j the scaled residuals of input j's layer and rho = sum_j w_j^2 r_j, summed over rows:
//   d2/dw_k dv   = rho t_3 x_k + 2 w_k r_k t_2
//   d2/dw_k dw_l = v (rho t_4 x_k x_l + 2 t_3 (w_k r_k x_l + w_l r_l x_k) + 2 [k = l] r_k t_2)
void Smoothness::subtract_curvature(const Evaluation& at, Matrix& gram) const {
  const NetworkShape& shape = network().shape();
  context_.in_steps(network().n_rows(), kBlockRows, [&](Range rows) {
    const ConstPanel inputs = network().block(at.theta, rows).inputs;
    const Matrix x = Block(inputs.data, rows.size(), shape.n_inputs, {inputs.stride});
    Matrix residuals = Matrix::Zero(rows.size(), shape.n_inputs);
    for (Index layer = 0; layer < n_layers(); ++layer) {
      residuals.col(curved_inputs_[layer]) =
          at.residuals.segment(layer_start(layer) + rows.first, rows.size())
              .cwiseProduct(scales_.segment(rows.first, rows.size()));
    }
    for (Index h = 0; h < shape.n_hidden; ++h) {
      const Index unit = shape.unit(h);
      const Vector weights = at.theta.segment(unit + 1, shape.n_inputs);
      const Values activation(predictor_->activations(at, rows).column(h), rows.size());
      const Vector third = third_derivative(activation);
      const Vector rho = residuals * weights.cwiseAbs2();
      const Vector own = 2 * residuals.transpose() * second_derivative(activation).matrix();
      gram.col(unit).segment(unit + 1, shape.n_inputs) -=
          x.transpose() * rho.cwiseProduct(third) + weights.cwiseProduct(own);

      const Vector half_fourth = rho.array() * fourth_derivative(activation) / 2;
      const Matrix left =
          half_fourth.asDiagonal() * x + 2 * third.asDiagonal() * residuals * weights.asDiagonal();
      const Matrix half = left.transpose() * x;
      auto target = gram.block(unit + 1, unit + 1, shape.n_inputs, shape.n_inputs);
      target -= at.theta[unit] * (half + half.transpose());
      target.diagonal() -= at.theta[unit] * own;
    }
  });
}

}  // namespace levnet
