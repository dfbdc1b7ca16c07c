#include "mixed/grouped_rows.h"

#include <map>
#include <stdexcept>
#include <utility>

namespace levnet {

GroupedRows::GroupedRows(Objective objective, std::shared_ptr<const Effects> effects,
                         const Places& levels, Matrix shares)
    : objective_(std::move(objective)),
      effects_(std::move(effects)),
      places_(std::max<Index>(levels.rows(), 2), levels.cols()),
      shares_(std::move(shares)) {
  const std::vector<Term>& terms = effects_->terms();
  for (Index k = 0; k < places_.rows(); ++k) {
    const Index t = std::min(k, levels.rows() - 1);
    places_.row(k) = levels.row(t).array() + static_cast<int>(effects_->first(t));
  }
  if (std::none_of(terms.begin(), terms.end(), [](const Term& t) { return t.moves_parameters; })) {
    return;
  }
  const auto* formula = dynamic_cast<const Formula*>(&objective_.predictor());
  if (formula == nullptr) {
    throw std::invalid_argument("Only the parameters of a formula can vary by group.");
  }
  std::map<std::vector<int>, std::vector<Index>> alike;
  for (Index i = 0; i < size(); ++i) {
    std::vector<int> key(terms.size());
    for (Index t = 0; t < levels.rows(); ++t) {
      key[t] = terms[t].moves_parameters && shares_(t, i) != 0 ? levels(t, i) : -1;
    }
    alike[key].push_back(i);
  }
  for (const auto& [key, rows] : alike) {
    cells_.push_back({rows, formula->on_rows(rows)});
  }
}

Matrix GroupedRows::population(const Vector& theta) const {
  return is_additive() ? objective_.predictor().predict(theta) : Matrix(size(), 1);
}

Outputs GroupedRows::outputs(const Vector& theta, const Matrix& population,
                             const Vector& effects) const {
  const std::vector<Term>& terms = effects_->terms();
  const auto effect = [&](Index t, Index i) { return shares_(t, i) * effects[places_(t, i)]; };
  Outputs outputs = {population, Matrix(is_additive() ? 0 : size(), theta.size())};
  for (const Cell& cell : cells_) {
    Vector own = theta;
    for (Index t = 0; t < effects_->n_terms(); ++t) {
      if (terms[t].moves_parameters) {
        own += effect(t, cell.rows.front()) * terms[t].direction;
      }
    }
    const Matrix found = cell.formula->slopes_and_values(own);
    for (Index k = 0; k < found.rows(); ++k) {
      outputs.values(cell.rows[k], 0) = found(k, own.size());
      outputs.slopes.row(cell.rows[k]) = found.row(k).head(own.size());
    }
  }
  for (Index t = 0; t < effects_->n_terms(); ++t) {
    for (Index k = 0; !terms[t].moves_parameters && k < outputs.values.cols(); ++k) {
      for (Index i = 0; i < size(); ++i) {
        outputs.values(i, k) += effect(t, i) * terms[t].direction[k];
      }
    }
  }
  return outputs;
}

Matrix GroupedRows::loadings(const Outputs& outputs, const Matrix& mix) const {
  Matrix loadings = Matrix::Zero(places_.rows(), size());
  for (Index t = 0; t < effects_->n_terms(); ++t) {
    const Term& term = effects_->terms()[t];
    const Vector slopes = term.moves_parameters
                              ? Vector((outputs.slopes * term.direction).cwiseProduct(mix.col(0)))
                              : Vector(mix * term.direction);
    loadings.row(t) = slopes.transpose().cwiseProduct(shares_.row(t));
  }
  return loadings;
}

Matrix GroupedRows::gradients(const Vector& theta, const Outputs& outputs,
                              const Matrix& mix) const {
  Matrix gradients(theta.size(), size());
  if (is_additive()) {
    const Evaluation at = objective_.evaluated_at(theta);
    const Matrix padded_mix = with_padding(mix);
    Matrix z = row_block(theta.size(), size());
    objective_.context().in_steps(size(), kBlockRows, [&](Range rows) {
      objective_.predictor().jacobian(at, rows, panel(padded_mix).from(rows.first, 0), panel(z));
      gradients.middleCols(rows.first, rows.size()) =
          z.topLeftCorner(rows.size(), theta.size()).transpose();
    });
  } else {
    gradients = outputs.slopes.transpose() * mix.col(0).asDiagonal();
  }
  for (Index j = 0; objective_.box() != nullptr && j < theta.size(); ++j) {
    if (objective_.box()->holds(j)) {
      gradients.row(j).setZero();
    }
  }
  return gradients;
}

}  // namespace levnet
