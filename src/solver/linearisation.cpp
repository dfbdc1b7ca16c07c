#include "solver/linearisation.h"

#include <cmath>
#include <utility>

namespace levnet {

Linearisation::Linearisation(const Model& model, Hessian hessian)
    : model_(model),
      hessian_(hessian),
      order_(model.n_parameters()),
      column_squares_(Vector::Constant(order_, kInfinity)),
      factor_(order_, model.context()) {
  auto shortcut = hessian == Hessian::kOrthogonal ? nullptr : model.normal_equations();
  const bool by_blocks = shortcut == nullptr;
  n_rows_ = by_blocks ? model.n_rows() : model.n_observations();
  parts_.resize(Context::count_slabs(n_rows_));
  parts_.front().shortcut = std::move(shortcut);
  for (Part& part : parts_) {
    part.descent.resize(order_);
    if (by_blocks) {
      part.block = row_block(order_ + 1, n_rows_);
    } else {
      part.matrix.setZero(order_, order_);
      if (!part.shortcut) {
        part.shortcut = model.normal_equations();
      }
    }
  }
}

bool Linearisation::update(const Evaluation& at, const Vector& added) {
  if (hessian_ == Hessian::kOrthogonal) {
    form_triangle(at);
    return std::isfinite(column_squares_.sum());
  }
  const bool single = allows_single_precision(added);
  form_gram(at, single);
  if (single && !std::isfinite(column_squares_.sum())) {
    form_gram(at, false);
  }
  if (hessian_ == Hessian::kExact) {
    model_.subtract_curvature(at, parts_.front().matrix);
  }
  return std::isfinite(column_squares_.sum());
}

// The error of an entry goes with the lengths of its two columns, which are known from the latest
// point, and with 1 at least, since small entries are flushed.
bool Linearisation::allows_single_precision(const Vector& added) const {
  // For fewer parameters, narrowing costs more than it saves.
  constexpr Index kFewestForSingle = 24;
  if (hessian_ != Hessian::kNormalEquations || order_ < kFewestForSingle) {
    return false;
  }
  // Each group of rows is rounded by itself and summed in double precision, so errors average out.
  const double groups = std::ceil(static_cast<double>(n_rows_) / kGroupRows);
  const double rounding = 2e-7 / std::sqrt(groups);
  return column_squares_.maxCoeff() > 1 &&
         (added.array() > rounding * column_squares_.array().max(1.0)).all();
}

void Linearisation::form_gram(const Evaluation& at, bool single) {
  const auto form = [&](Index index, Range slab) {
    Part& part = parts_[index];
    if (part.shortcut) {
      part.shortcut->form(at, slab, single, part.matrix, part.descent);
      return;
    }
    part.matrix.setZero(part.block.cols(), part.block.cols());
    if (single) {
      form_in_single_precision(at, slab, part);
    } else {
      form_normal_equations(at, slab, part);
    }
  };
  if (parts_.size() == 1) {
    form(0, {0, n_rows_});
  } else {
    model_.context().for_each_slab(n_rows_, form);
  }

  Part& total = parts_.front();
  for (std::size_t index = 1; index < parts_.size(); ++index) {
    total.matrix += parts_[index].matrix;
    total.descent += parts_[index].descent;
  }
  column_squares_ = total.matrix.diagonal().head(order_);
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

void Linearisation::form_in_single_precision(const Evaluation& at, Range slab, Part& part) const {
  const Kernels& kernels = model_.context().kernels();
  if (part.single_blocks.size() == 0) {
    part.single_blocks.setZero(kGroupRows + kSinglePadding, part.block.cols());
  }
  const PanelOf<float> narrowed = {part.single_blocks.data(), part.single_blocks.rows()};
  part.descent.setZero();
  model_.for_each_block(at, slab, part.block, [&](Range rows) {
    const Index offset = (rows.first - slab.first) % kGroupRows;
    const Index filled = offset + padded(rows.size());
    kernels.narrow(padded(rows.size()), panel(part.block), order_, at.residuals.data() + rows.first,
                   narrowed.from(offset, 0), part.descent.data());
    if (filled == kGroupRows || rows.last == slab.last) {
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
