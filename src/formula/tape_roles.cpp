// What a TapeGuide reads off its tape, before any guess.

#include "formula/tape_guide.h"

namespace levnet {
namespace {

const TapePredictor& compiled(const Sample& sample) {
  return static_cast<const TapePredictor&>(*sample.formula);
}

// The range of some values over the median gap between the distinct ones.
double count_steps(const VectorView& column) {
  std::vector<double> values;
  std::copy_if(column.data(), column.data() + column.size(), std::back_inserter(values),
               [](double value) { return std::isfinite(value); });
  std::sort(values.begin(), values.end());
  std::vector<double> gaps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) {
      gaps.push_back(values[i] - values[i - 1]);
    }
  }
  std::sort(gaps.begin(), gaps.end());
  return gaps.empty() ? 0 : (values.back() - values.front()) / gaps[gaps.size() / 2];
}

}  // namespace

TapeGuide::TapeGuide(const Sample& sample, const Formula& whole)
    : Guide(sample),
      probes_(sample.at_most(kBlockRows)),
      program_(compiled(sample).program()),
      tape_(program_.tape),
      sweep_(compiled(probes_).sweep({0, probes_.n_rows()})),
      known_(tape_.size()) {
  find_roles();
  find_features();
  find_amplitudes();
  std::vector<char> waving(tape_.size());
  for (Index i = 0; i < tape_.size(); ++i) {
    const Node& node = tape_[i];
    waving[i] = static_cast<char>(is_wave(i));
    rough_ =
        rough_ || (node.varying && (node.binary != nullptr ||
                                    (node.unary != nullptr && node.unary->shape == Shape::kSharp)));
  }
  tape_.spread_down(waving);
  // Nyquist's limit. Clusters of rows far apart would put it beyond any search.
  const double most_steps = 20 * static_cast<double>(whole.n_rows());
  for (Index i = 0; i < tape_.size(); ++i) {
    if (waving[i] != 0 && tape_[i].operation == Operation::kColumn) {
      const double steps = count_steps(whole.columns().col(tape_[i].position));
      most_turns_ = std::max(most_turns_, std::min(steps, most_steps) / 2);
    }
  }
}

bool TapeGuide::is_wave(Index i) const {
  const Node& node = tape_[i];
  return node.unary != nullptr && node.unary->shape == Shape::kWave && node.varying && node.active;
}

void TapeGuide::find_roles() {
  std::vector<Role> roles(tape_.n_parameters(), Role::kOther);
  const auto mark_operands = [&](const Node& sum, Role role) {
    for (int k = 0; k < 2; ++k) {
      for (const Index j : program_.parameters[sum.operands[k]]) {
        roles[j] = role;
      }
    }
  };
  for (Index i = 0; i < tape_.size(); ++i) {
    const Node& node = tape_[i];
    if (node.varying && (node.operation == Operation::kSubtract || node.binary != nullptr)) {
      mark_operands(node, Role::kLocation);
    } else if (is_wave(i) && is_sum(tape_[node.operands[0]])) {
      mark_operands(tape_[node.operands[0]], Role::kPhase);
    }
  }
  for (Index j = 0; j < tape_.n_parameters(); ++j) {
    roles[j] = program_.linear[j] != 0 ? Role::kLinear : roles[j];
  }
  set_roles(std::move(roles));
}

void TapeGuide::find_features() {
  for (Index i = 0; i < tape_.size(); ++i) {
    if (!tape_[i].varying || is_sum(tape_[i]) || tape_[i].operation == Operation::kMultiply) {
      continue;
    }
    std::vector<char> below(tape_.size());
    below[i] = 1;
    tape_.spread_down(below);
    std::vector<Index> parameters;
    for (Index leaf = 0; leaf < i; ++leaf) {
      const std::vector<Index>& own = program_.parameters[leaf];
      std::copy_if(own.begin(), own.end(), std::back_inserter(parameters),
                   [&](Index j) { return below[leaf] != 0 && is_nonlinear(j); });
    }
    add_feature(std::move(parameters));
  }
}

// Those that the result reaches through sums, products and choices alone.
void TapeGuide::find_amplitudes() {
  amplitudes_.assign(tape_.size(), 0);
  amplitudes_[tape_.result()] = 1;
  for (Index i = tape_.result(); i >= 0; --i) {
    const Node& node = tape_[i];
    if (amplitudes_[i] == 0 || node.unary != nullptr || node.operation == Operation::kPower) {
      continue;
    }
    for (const Index operand : node.operands) {
      if (operand != Node::kNone) {
        amplitudes_[operand] = 1;
      }
    }
  }
}

}  // namespace levnet
