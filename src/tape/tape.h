// A formula as a list of operations on columns, each after its operands.

#ifndef LEVNET_TAPE_TAPE_H_
#define LEVNET_TAPE_TAPE_H_

#include <array>
#include <string>
#include <vector>

#include "tape/functions.h"

namespace levnet {

enum class Operation {
  kConstant,
  kParameter,
  kColumn,
  // The parameter whose position a column gives for each row, as a[g] does.
  kElement,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kPower,
  // The second operand where the first is true, and the third where it is false.
  kChoose,
  kUnary,
  kBinary,
};

struct Node {
  static constexpr Index kNone = -1;

  Operation operation = Operation::kConstant;
  std::array<Index, 3> operands = {kNone, kNone, kNone};
  double constant = 0;
  // Of a parameter or a column.
  Index position = 0;
  const Unary* unary = nullptr;
  const Binary* binary = nullptr;
  // Whether the value can differ between rows, and whether it does so with a column of numbers.
  bool by_row = false;
  bool varying = false;
  // Whether it has a derivative in some parameter.
  bool active = false;

  bool holds_parameters() const {
    return operation == Operation::kParameter || operation == Operation::kElement;
  }
};

// An instruction names a leaf (constant, parameter, column or element) with its `value`, or an
// operation with the numbers of earlier instructions.
struct Instruction {
  std::string name;
  std::vector<Index> operands;
  double value = 0;
};

// Instructions that compute the same thing share a node. The last instructions are the results.
class Tape {
 public:
  // Throws if an instruction is unknown or out of range.
  Tape(const std::vector<Instruction>& instructions, Index n_parameters, Index n_columns,
       Index n_results);

  Index size() const { return static_cast<Index>(nodes_.size()); }
  const Node& operator[](Index i) const { return nodes_[i]; }
  Index result() const { return results_.back(); }
  const std::vector<Index>& results() const { return results_; }
  Index n_parameters() const { return n_parameters_; }

  // Whether the result is linear in those leaves, all together.
  bool is_linear_in(const std::vector<char>& leaves) const;
  // Marks the nodes that depend on the marked ones.
  void spread_up(std::vector<char>& marks) const;
  // Marks the nodes on which the marked ones depend.
  void spread_down(std::vector<char>& marks) const;

 private:
  std::vector<Node> nodes_;
  std::vector<Index> results_;
  Index n_parameters_;
};

}  // namespace levnet

#endif  // LEVNET_TAPE_TAPE_H_
