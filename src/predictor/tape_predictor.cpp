#include "predictor/tape_predictor.h"

#include <cmath>
#include <stdexcept>

namespace levnet {
namespace {

std::vector<Index> named_parameters(const VectorView& places, Index n_parameters) {
  std::vector<char> named(n_parameters);
  for (Index i = 0; i < places.size(); ++i) {
    if (places[i] >= 0 && places[i] < static_cast<double>(n_parameters)) {
      named[static_cast<Index>(places[i])] = 1;
    } else if (!std::isnan(places[i])) {
      throw std::invalid_argument("The tape has a position that is no parameter's.");
    }
  }
  std::vector<Index> positions;
  for (Index j = 0; j < n_parameters; ++j) {
    if (named[j] != 0) {
      positions.push_back(j);
    }
  }
  return positions;
}

// The leaves that stand for any of the marked parameters.
std::vector<char> leaves_of(const Program& program, const std::vector<char>& marks) {
  std::vector<char> leaves(program.tape.size());
  for (Index i = 0; i < program.tape.size(); ++i) {
    const std::vector<Index>& own = program.parameters[i];
    leaves[i] = static_cast<char>(
        std::any_of(own.begin(), own.end(), [&](Index j) { return marks[j] != 0; }));
  }
  return leaves;
}

}  // namespace

Program::Program(Tape compiled, const MatrixView& columns)
    : tape(std::move(compiled)),
      parameters(tape.size()),
      linear(tape.n_parameters()),
      active(tape.size()) {
  for (Index i = 0; i < tape.size(); ++i) {
    active[i] = static_cast<char>(tape[i].active);
    if (tape[i].operation == Operation::kParameter) {
      parameters[i] = {tape[i].position};
    } else if (tape[i].operation == Operation::kElement) {
      parameters[i] = named_parameters(columns.col(tape[i].position), tape.n_parameters());
    }
  }
  for (const std::vector<Index>& own : parameters) {
    std::vector<char> more = linear;
    for (const Index j : own) {
      more[j] = 1;
    }
    if (more != linear && tape.is_linear_in(leaves_of(*this, more))) {
      linear = more;
    }
  }
  linearly_active = leaves_of(*this, linear);
  tape.spread_up(linearly_active);
  for (Index i = 0; i < tape.size(); ++i) {
    linearly_active[i] = static_cast<char>(linearly_active[i] != 0 && active[i] != 0);
  }
}

void TapePredictor::values(const Vector& theta, Range rows, double* out) const {
  std::copy_n(sweep(rows).run(theta.data()), rows.size(), out);
}

void TapePredictor::derivatives(const Vector& theta, Range rows, double* out, Panel z) const {
  Sweep block = sweep(rows);
  std::copy_n(block.run(theta.data()), rows.size(), out);
  block.differentiate(program_->active, z);
}

void TapePredictor::basis(const Vector& theta, const std::vector<Index>& linear, Range rows,
                          double* out, Panel z) const {
  Sweep block = sweep(rows);
  std::copy_n(block.run(theta.data()), rows.size(), out);
  if (!linear.empty()) {
    block.differentiate(program_->linearly_active, z);
  }
}

std::shared_ptr<const Formula> TapePredictor::on_rows(const std::vector<Index>& rows) const {
  return std::make_shared<TapePredictor>(program_, columns_on(rows), context());
}

double TapePredictor::cost(Index /*n_columns*/) const {
  return static_cast<double>(3 * (n_rows() + 2 * kPadding) * program_->tape.size());
}

}  // namespace levnet
