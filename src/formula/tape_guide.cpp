#include "formula/tape_guide.h"

namespace levnet {
namespace {

constexpr double kMostlyPositive = 0.75;
// Deeper operations get no aim, which bounds the stack.
constexpr int kDeepest = 40;

bool is_product(const Node& node) {
  return node.operation == Operation::kMultiply || node.operation == Operation::kDivide;
}

}  // namespace

double TapeGuide::turns(const Vector& theta) {
  double sum = 0;
  sweep_.run(theta.data());
  for (Index i = 0; i <= tape_.result(); ++i) {
    if (is_wave(i)) {
      const double* angles = sweep_.values(tape_[i].operands[0]);
      const auto [least, most] = std::minmax_element(angles, angles + probes_.n_rows());
      sum += (*most - *least) / (2 * kPi);
    }
  }
  return sum;
}

void TapeGuide::complete(Vector& theta, Random& random) {
  theta_ = theta;
  random_ = &random;
  std::fill(known_.begin(), known_.end(), 0);
  settle();
  for (Index i = 0; i < tape_.size() && !is_complete(); ++i) {
    if (is_open(i) && tape_[i].varying) {
      constrain(i);
    }
  }
  if (!is_complete()) {
    const Index first = random.below(probes_.n_rows());
    const Index second = random.below(probes_.n_rows());
    const Index row = std::abs(probes_.y[first]) > std::abs(probes_.y[second]) ? first : second;
    aim(tape_.result(), {row, probes_.y[row], true});
  }
  for (const Index j : nonlinear()) {
    theta[j] = std::isnan(theta_[j]) ? within_bounds(j, any_value(random), random) : theta_[j];
  }
}

bool TapeGuide::is_complete() const {
  return std::none_of(nonlinear().begin(), nonlinear().end(),
                      [&](Index j) { return std::isnan(theta_[j]); });
}

void TapeGuide::settle() {
  for (Index i = 0; i < tape_.size(); ++i) {
    if (!is_open(i)) {
      continue;
    }
    const std::vector<Index>& own = program_.parameters[i];
    const auto& operands = tape_[i].operands;
    if (std::none_of(own.begin(), own.end(), [&](Index j) { return std::isnan(theta_[j]); }) &&
        std::none_of(operands.begin(), operands.end(),
                     [&](Index k) { return k != Node::kNone && is_open(k); })) {
      sweep_.compute(i, theta_.data());
      known_[i] = 1;
    }
  }
}

void TapeGuide::assign(Index leaf, double value) {
  for (const Index j : program_.parameters[leaf]) {
    if (std::isnan(theta_[j])) {
      theta_[j] = within_bounds(j, value, *random_);
    }
  }
  settle();
}

void TapeGuide::release(Index i) {
  std::vector<char> below(tape_.size());
  below[i] = 1;
  tape_.spread_down(below);
  for (Index leaf = 0; leaf <= i; ++leaf) {
    if (below[leaf] != 0 && is_open(leaf) && tape_[leaf].holds_parameters()) {
      const bool as_response = amplitudes_[leaf] != 0 && random_->chance(0.6);
      assign(leaf, as_response ? probes_.y[random_->below(probes_.n_rows())] * random_->factor(0.1)
                               : any_value(*random_));
    }
  }
}

Index TapeGuide::usable_row(Index i) {
  constexpr int kTries = 8;
  Index row = 0;
  for (int tries = 0; tries < kTries; ++tries) {
    row = random_->below(probes_.n_rows());
    if (std::isnormal(value(i, row))) {
      break;
    }
  }
  return row;
}

// The distance of a power of node i from 0 or, if all its values lie on one side, from the nearest
// of them. It is the least of a few, since a feature may be narrow.
double TapeGuide::typical_step(Index i, double exponent) {
  const auto at = [&](Index row) { return exponent > 0 ? value(i, row) : 1 / value(i, row); };
  double least = kInfinity;
  double most = -kInfinity;
  for (Index row = 0; row < probes_.n_rows(); ++row) {
    if (std::isfinite(at(row))) {
      least = std::min(least, at(row));
      most = std::max(most, at(row));
    }
  }
  const double origin = least > 0 ? least : std::min(most, 0.0);
  double step = std::max(most - origin, origin - least);
  for (Index tries = Index{1} << random_->below(4); tries > 0; --tries) {
    const double distance = std::abs(at(random_->below(probes_.n_rows())) - origin);
    step = distance > 0 && distance < step ? distance : step;
  }
  return step > 0 ? step : std::abs(most);
}

// Mostly between two values of node i, and otherwise beyond one end.
double TapeGuide::place_among(Index i) {
  const double first = value(i, usable_row(i));
  if (random_->chance(0.75)) {
    return first + (value(i, usable_row(i)) - first) * std::pow(random_->uniform(), 4);
  }
  double least = first;
  double most = first;
  for (Index row = 0; row < probes_.n_rows(); ++row) {
    if (std::isfinite(value(i, row))) {
      least = std::min(least, value(i, row));
      most = std::max(most, value(i, row));
    }
  }
  const double beyond = (most - least) * 0.2 * random_->factor(0.8);
  return random_->chance(0.6) ? least - beyond : most + beyond;
}

void TapeGuide::constrain(Index i) {
  const Node& node = tape_[i];
  if (is_sum(node) || node.binary != nullptr) {
    balance(i);
  } else if (node.operation == Operation::kPower) {
    constrain_power(i);
  } else if (node.unary != nullptr && node.unary->shape != Shape::kScaleFree &&
             node.unary->shape != Shape::kSharp) {
    constrain_argument(i);
  }
}

// Where one side is known, the other either meets it or is of its size.
void TapeGuide::balance(Index i) {
  const Node& node = tape_[i];
  const bool is_test = node.binary != nullptr && node.binary->left == nullptr;
  if (is_test && is_open(node.operands[0]) && is_open(node.operands[1])) {
    release(node.operands[random_->below(2)]);
  }
  const int side = is_open(node.operands[0]) ? 0 : 1;
  const Index open = node.operands[side];
  const Index other = node.operands[1 - side];
  if (is_open(other) || !is_open(open)) {
    return;
  }
  const bool added = node.operation == Operation::kAdd;
  const double sign = added ? -1 : 1;
  const Index row = usable_row(other);
  const bool is_place = tape_[other].varying && !tape_[open].varying;
  const double meets = is_place ? (added ? 0.4 : 0.9) : (is_sum(node) ? 0.1 : 1);
  if (random_->chance(meets)) {
    aim(open, {row, sign * (is_place ? place_among(other) : value(other, row)), true});
  } else {
    aim(open, {row, value(other, row) * random_->factor(0.7), false});
  }
}

// a^b is exp(b log(a)). An exponent that is the same for all rows is mostly near 1.
void TapeGuide::constrain_power(Index i) {
  const Index base = tape_[i].operands[0];
  const Index exponent = tape_[i].operands[1];
  if (tape_[exponent].varying && !is_open(exponent)) {
    const double rate = random_->sign() * random_->factor(0.5) / typical_step(exponent, 1);
    aim(base, {usable_row(exponent), std::exp(rate), true});
  } else if (tape_[exponent].varying) {
    const double size = is_open(base) ? 1 : std::abs(std::log(value(base, usable_row(base))));
    stretch(exponent, random_->factor(0.5) / size, false);
  } else if (is_open(exponent)) {
    double size = 1.3;
    if (!is_open(base) && random_->chance(0.3)) {
      size = 1 / std::abs(std::log(value(base, usable_row(base)) / value(base, usable_row(base))));
    }
    aim(exponent, {0, size * random_->factor(0.35), false});
  }
}

void TapeGuide::constrain_argument(Index i) {
  const Index argument = tape_[i].operands[0];
  const Shape shape = tape_[i].unary->shape;
  const Index row = random_->below(probes_.n_rows());
  if (shape == Shape::kWave) {
    // Frequencies are as distinct at the top of their range as at the bottom, but less likely.
    const double share = random_->uniform();
    const double turns =
        random_->chance(0.5) ? share * most_turns_ : 0.2 * std::pow(most_turns_ / 0.2, share);
    stretch(argument, 2 * kPi * turns, true);
    aim(argument, {row, random_->between(-kPi, kPi), true});
    return;
  }
  stretch(argument, 1.3 * random_->factor(0.5), false);
  if (shape == Shape::kBend) {
    aim(argument, {row, random_->bell(), true});
  }
}

void TapeGuide::stretch(Index i, double span, bool whole, int depth) {
  const Node& node = tape_[i];
  if (!is_open(i) || !node.varying || depth > kDeepest) {
    return;
  }
  if (is_sum(node)) {
    stretch(node.operands[0], span, whole, depth + 1);
    stretch(node.operands[1], span, whole, depth + 1);
    return;
  }
  if (!is_product(node) || (is_open(node.operands[0]) && is_open(node.operands[1]))) {
    aim(i, {random_->below(probes_.n_rows()), span, false, depth});
    return;
  }
  const int side = is_open(node.operands[0]) ? 0 : 1;
  const Index open = node.operands[side];
  const Index other = node.operands[1 - side];
  const bool divides = node.operation == Operation::kDivide;
  const double exponent = divides && side == 0 ? -1 : 1;
  const Index row = usable_row(other);
  if (!tape_[other].varying && !(divides && side == 1)) {
    stretch(open, span / std::pow(std::abs(value(other, row)), exponent), whole, depth + 1);
  } else if (tape_[open].varying) {
    aim(i, {row, span, false, depth});
  } else {
    const double* values = sweep_.values(other);
    const auto [least, most] = std::minmax_element(values, values + probes_.n_rows());
    const double step = whole ? std::abs(std::pow(*most, exponent) - std::pow(*least, exponent))
                              : typical_step(other, exponent);
    aim(open, {row, divides && side == 1 ? step / span : span / step, false, depth});
  }
}

void TapeGuide::aim(Index i, Aim target) {
  if (!is_open(i)) {
    return;
  }
  const Node& node = tape_[i];
  if (node.holds_parameters()) {
    const double size = std::abs(target.value);
    assign(i, target.is_signed ? target.value : size * random_->sign(kMostlyPositive));
  } else if (target.depth > kDeepest) {
    release(i);
  } else if (is_sum(node)) {
    aim_sum(i, target);
  } else if (is_product(node)) {
    aim_product(i, target);
  } else if (node.operation == Operation::kPower) {
    aim_power(i, target);
  } else if (node.unary != nullptr) {
    const auto inverse = node.unary->inverse;
    aim(node.operands[0],
        target.at(inverse != nullptr ? inverse(target.value) : random_->bell(), true));
  } else {
    // Either branch of a choice may be the one that counts.
    for (const Index operand : node.operands) {
      if (operand != Node::kNone) {
        aim(operand, target.at(target.value * random_->factor(0.1)));
      }
    }
  }
}

// Two open terms share the value.
void TapeGuide::aim_sum(Index i, Aim target) {
  const Node& node = tape_[i];
  const double signs[] = {1, node.operation == Operation::kAdd ? 1.0 : -1.0};
  const double total =
      target.is_signed ? target.value : std::abs(target.value) * random_->sign(kMostlyPositive);
  int last = is_open(node.operands[0]) ? 0 : 1;
  if (is_open(node.operands[1 - last])) {
    last = static_cast<int>(random_->below(2));
    const double share = random_->chance(0.7) ? random_->uniform() : 3 * random_->bell();
    if (total == 0) {
      release(node.operands[1 - last]);
    }
    aim(node.operands[1 - last], target.at(signs[1 - last] * total * share, true));
  }
  const double taken = signs[1 - last] * value(node.operands[1 - last], target.row);
  aim(node.operands[last], target.at(signs[last] * (total - taken), true));
}

// Of two open factors, one is free. It is rather the one that is the same for all rows.
void TapeGuide::aim_product(Index i, Aim target) {
  const Index left = tape_[i].operands[0];
  const Index right = tape_[i].operands[1];
  if (left == right) {
    aim(left, target.at(std::sqrt(std::abs(target.value)), false));
    return;
  }
  if (is_open(left) && is_open(right)) {
    const bool alike = tape_[left].varying == tape_[right].varying || random_->chance(0.2);
    const bool left_is_free = alike ? random_->chance(0.5) : tape_[right].varying;
    release(left_is_free ? left : right);
  }
  const bool divides = tape_[i].operation == Operation::kDivide;
  const Index other = is_open(left) ? right : left;
  if (!std::isnormal(value(other, target.row))) {
    target.row = usable_row(other);
  }
  const double given = value(other, target.row);
  if (is_open(left)) {
    aim(left, target.at(divides ? target.value * given : target.value / given));
  } else {
    aim(right, target.at(divides ? given / target.value : target.value / given));
  }
}

void TapeGuide::aim_power(Index i, Aim target) {
  const Index base = tape_[i].operands[0];
  const Index exponent = tape_[i].operands[1];
  const double size = std::abs(target.value);
  if (is_open(base)) {
    aim(exponent, target.at(1.3 * random_->factor(0.35), false));
    const double degree = value(exponent, target.row);
    aim(base, target.at(std::pow(size, 1 / degree), degree != std::floor(degree)));
  } else {
    aim(exponent, target.at(std::log(size) / std::log(value(base, target.row)), true));
  }
}

}  // namespace levnet
