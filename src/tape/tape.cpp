#include "tape/tape.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <stdexcept>
#include <tuple>

namespace levnet {
namespace {

struct Signature {
  const char* name;
  std::size_t n_operands;
  Operation operation;
};

constexpr Signature kSignatures[] = {{"constant", 0, Operation::kConstant},
                                     {"parameter", 0, Operation::kParameter},
                                     {"column", 0, Operation::kColumn},
                                     {"element", 0, Operation::kElement},
                                     {"+", 2, Operation::kAdd},
                                     {"-", 2, Operation::kSubtract},
                                     {"*", 2, Operation::kMultiply},
                                     {"/", 2, Operation::kDivide},
                                     {"^", 2, Operation::kPower},
                                     {".choose", 3, Operation::kChoose}};

void require(bool holds, const Instruction& instruction) {
  if (!holds) {
    throw std::invalid_argument("The tape has a faulty instruction: " + instruction.name + ".");
  }
}

Node named_node(const Instruction& instruction) {
  Node node;
  const std::size_t count = instruction.operands.size();
  for (const Signature& signature : kSignatures) {
    if (instruction.name == signature.name && count == signature.n_operands) {
      node.operation = signature.operation;
      return node;
    }
  }
  node.operation = count == 1 ? Operation::kUnary : Operation::kBinary;
  node.unary = count == 1 ? find_unary(instruction.name) : nullptr;
  node.binary = count == 2 ? find_binary(instruction.name) : nullptr;
  require(node.unary != nullptr || node.binary != nullptr, instruction);
  return node;
}

Node leaf_or_operation(const Instruction& instruction, Index n_parameters, Index n_columns) {
  Node node = named_node(instruction);
  if (node.operation == Operation::kConstant) {
    node.constant = instruction.value;
  } else if (instruction.operands.empty()) {
    const Index count = node.operation == Operation::kParameter ? n_parameters : n_columns;
    require(instruction.value >= 0 && instruction.value < static_cast<double>(count), instruction);
    node.position = static_cast<Index>(instruction.value);
    node.by_row = node.operation != Operation::kParameter;
    node.varying = node.operation == Operation::kColumn;
    node.active = !node.varying;
  }
  return node;
}

}  // namespace

Tape::Tape(const std::vector<Instruction>& instructions, Index n_parameters, Index n_columns,
           Index n_results)
    : n_parameters_(n_parameters) {
  if (n_results < 1 || static_cast<Index>(instructions.size()) < n_results) {
    throw std::invalid_argument("The tape is empty.");
  }
  std::map<std::tuple<std::array<Index, 3>, std::uint64_t, std::string_view>, Index> seen;
  std::vector<Index> places;
  for (const Instruction& instruction : instructions) {
    Node node = leaf_or_operation(instruction, n_parameters, n_columns);
    const bool is_test = node.binary != nullptr && node.binary->left == nullptr;
    for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
      const Index operand = instruction.operands[k];
      require(operand >= 0 && operand < static_cast<Index>(places.size()), instruction);
      node.operands[k] = places[operand];
      const Node& below = nodes_[places[operand]];
      node.by_row = node.by_row || below.by_row;
      node.varying = node.varying || below.varying;
      node.active = node.active || (below.active && !is_test);
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, &instruction.value, sizeof(bits));
    const auto [place, is_new] = seen.try_emplace({node.operands, bits, instruction.name}, size());
    if (is_new) {
      nodes_.push_back(node);
    }
    places.push_back(place->second);
  }
  results_.assign(places.end() - n_results, places.end());
}

// By the degree of each node in those leaves, where 2 stands for anything but a straight line.
bool Tape::is_linear_in(const std::vector<char>& leaves) const {
  std::vector<int> degrees(leaves.begin(), leaves.end());
  for (Index i = 0; i < size(); ++i) {
    const Node& node = nodes_[i];
    const auto of = [&](int k) {
      return node.operands[k] == Node::kNone ? 0 : degrees[node.operands[k]];
    };
    int degree = 2 * std::max(of(0), of(1));
    if (node.operation == Operation::kAdd || node.operation == Operation::kSubtract) {
      degree = std::max(of(0), of(1));
    } else if (node.operation == Operation::kMultiply) {
      degree = of(0) + of(1);
    } else if (node.operation == Operation::kDivide) {
      degree = of(0) + 2 * of(1);
    } else if (node.operation == Operation::kChoose) {
      degree = std::max({2 * of(0), of(1), of(2)});
    }
    degrees[i] = std::min(degrees[i] + degree, 2);
  }
  return degrees[result()] < 2;
}

void Tape::spread_up(std::vector<char>& marks) const {
  for (Index i = 0; i < size(); ++i) {
    for (const Index operand : nodes_[i].operands) {
      if (operand != Node::kNone && marks[operand] != 0) {
        marks[i] = 1;
      }
    }
  }
}

void Tape::spread_down(std::vector<char>& marks) const {
  for (Index i = size() - 1; i >= 0; --i) {
    for (const Index operand : nodes_[i].operands) {
      if (operand != Node::kNone && marks[i] != 0) {
        marks[operand] = 1;
      }
    }
  }
}

}  // namespace levnet
