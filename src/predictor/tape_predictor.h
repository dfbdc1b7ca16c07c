#ifndef LEVNET_PREDICTOR_TAPE_PREDICTOR_H_
#define LEVNET_PREDICTOR_TAPE_PREDICTOR_H_

#include "predictor/formula.h"
#include "tape/sweep.h"

namespace levnet {

// A tape, with what all its rows share.
struct Program {
  // Throws if a column of positions names no parameter.
  Program(Tape compiled, const MatrixView& columns);

  Tape tape;
  // For each leaf, the parameters that it stands for.
  std::vector<std::vector<Index>> parameters;
  // Parameters in which the formula is linear, all together.
  std::vector<char> linear;
  // The nodes that have a derivative in any parameter, and in those.
  std::vector<char> active;
  std::vector<char> linearly_active;
};

// A compiled formula. It runs on any thread.
class TapePredictor final : public Formula {
 public:
  TapePredictor(std::shared_ptr<const Program> program, const MatrixView& columns,
                const Context& context)
      : Formula(columns, program->tape.n_parameters(), context), program_(std::move(program)) {}

  const Program& program() const { return *program_; }
  Sweep sweep(Range rows) const {
    return {program_->tape, context().kernels(), panel(columns()).from(rows.first, 0),
            padded(rows.size())};
  }

  void values(const Vector& theta, Range rows, double* out) const override;
  void derivatives(const Vector& theta, Range rows, double* out, Panel z) const override;
  void basis(const Vector& theta, const std::vector<Index>& linear, Range rows, double* out,
             Panel z) const override;
  std::shared_ptr<const Formula> on_rows(const std::vector<Index>& rows) const override;
  double cost(Index n_columns) const override;

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace levnet

#endif  // LEVNET_PREDICTOR_TAPE_PREDICTOR_H_
