#include "solver/linearisation.h"

#include <cmath>

namespace levnet {
namespace {

constexpr Index kSingleRows = 3 * kBlockRows;

}  // namespace

Linearisation::Linearisation(const Model& model, Hessian hessian)
    : model_(model),
      hessian_(hessian),
      order_(model.n_parameters()),
      parts_(Context::count_slabs(model.n_rows())),
      column_squares_(Vector::Constant(order_, kInfinity)),
      factor_(order_, model.context()) {
  for (Part& part : parts_) {
    part.block = row_block(order_ + 1, model.n_rows());
    part.descent.resize(order_);
  }
}

bool Linearisation::update(const Evaluation& at, double added) {
  if (hessian_ == Hessian::kOrthogonal) {
    form_triangle(at);
    return std::isfinite(column_squares_.sum());
  }

  // For fewer parameters, narrowing costs more than it saves.
  constexpr Index kFewestForSingle = 24;
  // Each group of rows is rounded by itself and summed in double precision, so errors average out.
  const double groups = std::ceil(static_cast<double>(model_.n_rows()) / kSingleRows);
  const double rounding = 2e-7 / std::sqrt(groups);
  const double largest = column_squares_.maxCoeff();
  const bool single = hessian_ == Hessian::kNormalEquations && order_ >= kFewestForSingle &&
                      added > rounding * largest && largest > 1 && largest < 1e20;
  const auto form = [&](Index index, Range slab) {
    Part& part = parts_[index];
    part.matrix.setZero(part.block.cols(), part.block.cols());
    if (single) {
      form_in_single_precision(at, slab, part);
    } else {
      form_normal_equations(at, slab, part);
    }
  };
  if (parts_.size() == 1) {
    form(0, {0, model_.n_rows()});
  } else {
    model_.context().for_each_slab(model_.n_rows(), form);
  }

  Part& total = parts_.front();
  for (std::size_t index = 1; index < parts_.size(); ++index) {
    total.matrix += parts_[index].matrix;
    total.descent += parts_[index].descent;
  }
  column_squares_ = total.matrix.diagonal().head(order_);
  if (hessian_ == Hessian::kExact) {
    model_.subtract_curvature(at, total.matrix);
  }
  return std::isfinite(column_squares_.sum());
}

// With r as a last column, one product gives Z'Z and Z'r.
void Linearisation::form_normal_equations(const Evaluation& at, Range slab, Part& part) const {
  model_.for_each_block(at, slab, part.block, [&](Range rows) {
    const Index count = padded(rows.size());
    part.block.col(order_).head(count) = at.residuals.segment(rows.first, count);
    model_.context().kernels().add_gram(count, panel(part.block), order_ + 1, panel(part.matrix));
  });
  part.descent = part.matrix.row(order_).head(order_);
}

// Several blocks are narrowed before each product, to spread the cost of summing across lanes.
void Linearisation::form_in_single_precision(const Evaluation& at, Range slab, Part& part) const {
  constexpr Index kSinglePadding = 2 * kPadding;
  const Kernels& kernels = model_.context().kernels();
  if (part.single_blocks.size() == 0) {
    part.single_blocks.setZero(kSingleRows + kSinglePadding, part.block.cols());
  }
  const PanelOf<float> narrowed = {part.single_blocks.data(), part.single_blocks.rows()};
  part.descent.setZero();
  model_.for_each_block(at, slab, part.block, [&](Range rows) {
    const Index offset = (rows.first - slab.first) % kSingleRows;
    const Index filled = offset + padded(rows.size());
    kernels.narrow(padded(rows.size()), panel(part.block), order_, at.residuals.data() + rows.first,
                   narrowed.from(offset, 0), part.descent.data());
    if (filled == kSingleRows || rows.last == slab.last) {
      const Index spare = filled % kSinglePadding;
      part.single_blocks.middleRows(filled, spare).setZero();
      kernels.add_single_gram(filled + spare, narrowed, order_, panel(part.matrix));
    }
  });
}

void Linearisation::absorb_slab(const Evaluation& at, Range slab, Part& part,
                                Triangle& triangle) const {
  part.descent.setZero();
  triangle.clear();
  model_.for_each_block(at, slab, part.block, [&](Range rows) {
    for (Index j = 0; j < order_; ++j) {
      part.descent[j] += model_.context().kernels().dot(
          padded(rows.size()), part.block.col(j).data(), at.residuals.data() + rows.first);
    }
    triangle.absorb(rows.size(), part.block);
  });
  triangle.copy_to(part.matrix);
}

void Linearisation::form_triangle(const Evaluation& at) {
  Part& total = parts_.front();
  if (parts_.size() == 1) {
    absorb_slab(at, {0, model_.n_rows()}, total, factor_);
  } else {
    model_.context().for_each_slab(model_.n_rows(), [&](Index index, Range slab) {
      Triangle own(order_, model_.context());
      absorb_slab(at, slab, parts_[index], index == 0 ? factor_ : own);
    });
    for (std::size_t index = 1; index < parts_.size(); ++index) {
      factor_.absorb_triangle(parts_[index].matrix);
      total.descent += parts_[index].descent;
    }
    factor_.copy_to(total.matrix);
  }
  column_squares_ = total.matrix.topRows(order_).rowwise().squaredNorm();
}

bool Linearisation::factorise(const Vector& diagonal) {
  if (hessian_ != Hessian::kOrthogonal) {
    return factor_.factorise(parts_.front().matrix, diagonal);
  }
  factor_.reset(diagonal);
  factor_.absorb_triangle(parts_.front().matrix);
  return factor_.is_regular();
}

}  // namespace levnet
