#include "tape/forward_sweep.h"

#include <cmath>

namespace levnet {
namespace {

// On a cusp, where the slope is infinite, it is taken as 0.
double finite_slope(double slope) { return std::isfinite(slope) ? slope : 0; }

}  // namespace

ForwardSweep::ForwardSweep(const Tape& tape, Index n_parameters, Index width)
    : tape_(tape),
      n_parameters_(n_parameters),
      width_(width),
      numbers_(tape.size() * width),
      moving_(tape.size()) {
  for (Index i = 0; i < tape.size(); ++i) {
    moving_[i] = static_cast<char>(tape[i].operation == Operation::kParameter &&
                                   tape[i].position >= n_parameters);
  }
  tape.spread_up(moving_);
  for (Index i = 0; i < tape.size(); ++i) {
    Step step = {&tape[i], &numbers_[i * width], {}};
    for (int k = 0; k < 3; ++k) {
      step.in[k] = number(std::max<Index>(tape[i].operands[k], 0));
    }
    (!moves(i) ? still_ : tape[i].holds_parameters() ? leaves_ : operations_).push_back(step);
  }
}

template <bool kDerivatives>
inline void ForwardSweep::compute(const Step& step) const {
  const Node& node = *step.node;
  const double* a = step.in[0];
  const double* b = step.in[1];
  double* out = step.out;
  const auto chain = [&](double value, const auto& left, const auto& right) {
    out[0] = value;
    if (kDerivatives) {
      const double by_a = left();
      const double by_b = right();
      for (Index d = 1; d < width_; ++d) {
        out[d] = by_a * a[d] + by_b * b[d];
      }
    }
  };
  const auto one = [] { return 1.0; };
  switch (node.operation) {
    case Operation::kAdd:
      return chain(a[0] + b[0], one, one);
    case Operation::kSubtract:
      return chain(a[0] - b[0], one, [] { return -1.0; });
    case Operation::kMultiply:
      return chain(
          a[0] * b[0], [&] { return b[0]; }, [&] { return a[0]; });
    case Operation::kDivide:
      return chain(
          a[0] / b[0], [&] { return finite_slope(1 / b[0]); },
          [&] { return finite_slope(-out[0] / b[0]); });
    case Operation::kPower:
      return chain(
          b[0] == 2 ? a[0] * a[0] : power(a[0], b[0]),
          [&] { return finite_slope(b[0] * (a[0] != 0 ? out[0] / a[0] : power(0, b[0] - 1))); },
          [&] {
            return tape_[node.operands[1]].active ? finite_slope(out[0] * std::log(a[0])) : 0;
          });
    case Operation::kChoose:
      std::copy_n(a[0] != 0 ? b : step.in[2], width_, out);
      out[0] = std::isnan(a[0]) ? kNotANumber : out[0];
      return;
    case Operation::kUnary:
      b = a;
      return chain(
          node.unary->value(a[0]), [&] { return finite_slope(node.unary->slope(a[0], out[0])); },
          [] { return 0.0; });
    default:
      const auto slope = [&](auto of) { return of != nullptr ? finite_slope(of(a[0], b[0])) : 0; };
      return chain(
          node.binary->value(a[0], b[0]), [&] { return slope(node.binary->left); },
          [&] { return slope(node.binary->right); });
  }
}

void ForwardSweep::enter(const Matrix& columns, Index row, const Vector& theta,
                         const std::vector<Index>& directions) {
  for (const Step& step : still_) {
    const Node& node = *step.node;
    if (node.operands[0] != Node::kNone) {
      compute<true>(step);
      continue;
    }
    std::fill_n(step.out, width_, 0.0);
    const double given = node.by_row ? columns(row, node.position) : node.constant;
    if (!node.holds_parameters() || std::isnan(given)) {
      step.out[0] = given;
      continue;
    }
    const Index j = node.by_row ? static_cast<Index>(given) : node.position;
    const auto place = std::find(directions.begin(), directions.end(), j);
    step.out[0] = theta[j];
    if (place != directions.end()) {
      step.out[1 + (place - directions.begin())] = 1;
    }
  }
}

void ForwardSweep::run(const double* states, double time) {
  const Index n_states = tape_.n_parameters() - n_parameters_ - 1;
  for (const Step& leaf : leaves_) {
    const Index state = leaf.node->position - n_parameters_;
    if (state == n_states) {
      leaf.out[0] = time;
      continue;
    }
    for (Index d = 0; d < width_; ++d) {
      leaf.out[d] = states[state * width_ + d];
    }
  }
  if (width_ == 1) {
    for (const Step& step : operations_) {
      compute<false>(step);
    }
  } else {
    for (const Step& step : operations_) {
      compute<true>(step);
    }
  }
}

}  // namespace levnet
