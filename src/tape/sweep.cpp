#include "tape/sweep.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "algebra/constants.h"

namespace levnet {
namespace {

bool is_square(const Tape& tape, const Node& node) {
  const Node& exponent = tape[node.operands[1]];
  return exponent.operation == Operation::kConstant && exponent.constant == 2;
}

}  // namespace

// Spare rows keep the stride off a power of two, and the first column starts a cache line.
Sweep::Sweep(const Tape& tape, const Kernels& kernels, ConstPanel columns, Index rows)
    : tape_(tape),
      kernels_(kernels),
      columns_(columns),
      rows_(rows),
      stride_(rows + kPadding),
      storage_(new double[stride_ * (2 * tape.size() + 1) + kPadding]),
      first_(storage_.get() + kPadding -
             reinterpret_cast<std::uintptr_t>(storage_.get()) / sizeof(double) % kPadding) {}

template <typename Entry>
void Sweep::for_rows(const Node& node, double* out, const Entry& entry) const {
  if (!node.by_row) {
    kernels_.fill(rows_, entry(0), out);
    return;
  }
  for (Index row = 0; row < rows_; ++row) {
    out[row] = entry(row);
  }
}

// exp(b log(a)), and the slow way wherever that logarithm is not finite.
void Sweep::raise(const Node& node, double* out) const {
  const double* a = values(node.operands[0]);
  const double* b = values(node.operands[1]);
  if (is_square(tape_, node)) {
    kernels_.multiply(rows_, a, a, out);
    return;
  }
  if (!node.by_row) {
    kernels_.fill(rows_, power(a[0], b[0]), out);
    return;
  }
  double* exponents = spare();
  kernels_.log(rows_, a, exponents);
  kernels_.multiply(rows_, exponents, b, exponents);
  kernels_.exp(rows_, exponents, out);
  if (!std::isfinite(kernels_.dot(rows_, exponents, exponents))) {
    for_rows(node, out,
             [&](Index i) { return std::isfinite(exponents[i]) ? out[i] : power(a[i], b[i]); });
  }
}

void Sweep::compute(Index i, const double* theta) {
  const Node& node = tape_[i];
  double* out = room(i);
  const auto operand = [&](int k) { return values(node.operands[k]); };
  switch (node.operation) {
    case Operation::kConstant:
      return kernels_.fill(rows_, node.constant, out);
    case Operation::kParameter:
      return kernels_.fill(rows_, theta[node.position], out);
    case Operation::kColumn:
      return;
    case Operation::kElement:
      return for_rows(node, out, [&, places = columns_.column(node.position)](Index row) {
        return std::isnan(places[row]) ? kNotANumber : theta[static_cast<Index>(places[row])];
      });
    case Operation::kAdd:
      return kernels_.add(rows_, operand(0), operand(1), out);
    case Operation::kSubtract:
      return kernels_.subtract(rows_, operand(0), operand(1), out);
    case Operation::kMultiply:
      return kernels_.multiply(rows_, operand(0), operand(1), out);
    case Operation::kDivide:
      return kernels_.divide(rows_, operand(0), operand(1), out);
    case Operation::kPower:
      return raise(node, out);
    case Operation::kChoose:
      return for_rows(node, out, [test = operand(0), yes = operand(1), no = operand(2)](Index row) {
        const double chosen = test[row] != 0 ? yes[row] : no[row];
        return std::isnan(test[row]) ? kNotANumber : chosen;
      });
    case Operation::kUnary:
      if (node.by_row && node.unary->kernel != nullptr) {
        return (kernels_.*node.unary->kernel)(rows_, operand(0), out);
      }
      return for_rows(node, out,
                      [&, x = operand(0)](Index row) { return node.unary->value(x[row]); });
    case Operation::kBinary:
      return for_rows(node, out, [&, a = operand(0), b = operand(1)](Index row) {
        return node.binary->value(a[row], b[row]);
      });
  }
}

const double* Sweep::run(const double* theta) {
  for (Index i = 0; i <= tape_.result(); ++i) {
    compute(i, theta);
  }
  return values(tape_.result());
}

const double* Sweep::partial_of_power(Index i, int k) const {
  const Node& node = tape_[i];
  const double* a = values(node.operands[0]);
  const double* b = values(node.operands[1]);
  double* out = spare();
  if (k == 1) {
    kernels_.log(rows_, a, out);
    kernels_.chain(rows_, out, values(i), out);
  } else if (is_square(tape_, node)) {
    kernels_.add(rows_, a, a, out);
  } else {
    kernels_.divide(rows_, values(i), a, out);
    if (!std::isfinite(kernels_.dot(rows_, out, out))) {
      for_rows(node, out, [&](Index row) {
        return std::isfinite(out[row]) ? out[row] : power(a[row], b[row] - 1);
      });
    }
    kernels_.chain(rows_, out, b, out);
  }
  return out;
}

const double* Sweep::partial(Index i, int k) const {
  const Node& node = tape_[i];
  const double* a = values(node.operands[0]);
  const double* value = values(i);
  double* out = spare();
  switch (node.operation) {
    case Operation::kMultiply:
      return values(node.operands[1 - k]);
    case Operation::kDivide:
      kernels_.fill(rows_, k == 0 ? 1 : -1, out);
      kernels_.divide(rows_, out, values(node.operands[1]), out);
      if (k == 1) {
        kernels_.chain(rows_, out, value, out);
      }
      return out;
    case Operation::kPower:
      return partial_of_power(i, k);
    case Operation::kChoose:
      for_rows(node, out, [&](Index row) { return k == (a[row] != 0 ? 1 : 2) ? 1.0 : 0.0; });
      return out;
    case Operation::kUnary:
      if (node.unary->kernel == &Kernels::exp) {
        return value;
      }
      for_rows(node, out, [&](Index row) { return node.unary->slope(a[row], value[row]); });
      return out;
    default:
      const auto slope = k == 0 ? node.binary->left : node.binary->right;
      const double* b = values(node.operands[1]);
      for_rows(node, out, [&](Index row) { return slope(a[row], b[row]); });
      return out;
  }
}

void Sweep::pass_back(Index i, int k) const {
  const Node& node = tape_[i];
  double* below = adjoint(node.operands[k]);
  if (node.operation == Operation::kAdd || node.operation == Operation::kSubtract) {
    const bool negated = node.operation == Operation::kSubtract && k == 1;
    (negated ? kernels_.subtract : kernels_.add)(rows_, below, adjoint(i), below);
  } else {
    kernels_.add_chained(rows_, adjoint(i), partial(i, k), below);
  }
}

void Sweep::collect(Index i, Panel z) const {
  const Node& node = tape_[i];
  if (node.operation == Operation::kParameter) {
    kernels_.add(rows_, z.column(node.position), adjoint(i), z.column(node.position));
    return;
  }
  const double* places = columns_.column(node.position);
  for (Index row = 0; row < rows_; ++row) {
    if (!std::isnan(places[row])) {
      z.column(static_cast<Index>(places[row]))[row] += adjoint(i)[row];
    }
  }
}

// A row has derivatives exactly where it has a value.
void Sweep::mend(Panel z) const {
  const double* result = values(tape_.result());
  const bool all_defined = std::isfinite(kernels_.dot(rows_, result, result));
  for (Index j = 0; j < tape_.n_parameters(); ++j) {
    double* slopes = z.column(j);
    if (all_defined && std::isfinite(kernels_.dot(rows_, slopes, slopes))) {
      continue;
    }
    for (Index row = 0; row < rows_; ++row) {
      const double slope = std::isfinite(slopes[row]) ? slopes[row] : 0;
      slopes[row] = std::isfinite(result[row]) ? slope : kNotANumber;
    }
  }
}

void Sweep::differentiate(const std::vector<char>& wanted, Panel z) {
  for (Index j = 0; j < tape_.n_parameters(); ++j) {
    kernels_.fill(rows_, 0, z.column(j));
  }
  for (Index i = 0; i <= tape_.result(); ++i) {
    if (wanted[i] != 0) {
      kernels_.fill(rows_, i == tape_.result() ? 1 : 0, adjoint(i));
    }
  }
  for (Index i = tape_.result(); i >= 0; --i) {
    const Node& node = tape_[i];
    if (wanted[i] == 0) {
      continue;
    }
    if (node.holds_parameters()) {
      collect(i, z);
    }
    for (int k = 0; k < 3 && node.operands[k] != Node::kNone; ++k) {
      if (wanted[node.operands[k]] != 0) {
        pass_back(i, k);
      }
    }
  }
  mend(z);
}

}  // namespace levnet
