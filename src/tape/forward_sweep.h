#ifndef LEVNET_TAPE_FORWARD_SWEEP_H_
#define LEVNET_TAPE_FORWARD_SWEEP_H_

#include "algebra/matrix.h"
#include "tape/tape.h"

namespace levnet {

// A tape on one row, in forward mode. A number is `width` doubles: its value, and its derivatives
// along some directions. The tape's parameters after those of theta are *moving*: they stand for
// the states and then the time, and change far more often than the rest.
class ForwardSweep {
 public:
  ForwardSweep(const Tape& tape, Index n_parameters, Index width);
  // Its steps point into its own storage.
  ForwardSweep(const ForwardSweep&) = delete;
  ForwardSweep& operator=(const ForwardSweep&) = delete;

  // Computes the nodes that do not move. The k-th of the `directions` is a parameter, whose
  // derivative comes at 1 + k.
  void enter(const Matrix& columns, Index row, const Vector& theta,
             const std::vector<Index>& directions);
  // Computes the others, from a number for each state.
  void run(const double* states, double time);

  const double* number(Index i) const { return &numbers_[i * width_]; }
  bool moves(Index i) const { return moving_[i] != 0; }
  bool is_time(Index i) const {
    return tape_[i].operation == Operation::kParameter &&
           tape_[i].position == tape_.n_parameters() - 1;
  }

 private:
  struct Step {
    const Node* node;
    double* out;
    std::array<const double*, 3> in;
  };

  template <bool kDerivatives>
  void compute(const Step& step) const;

  const Tape& tape_;
  Index n_parameters_;
  Index width_;
  std::vector<double> numbers_;
  std::vector<char> moving_;
  std::vector<Step> still_;
  std::vector<Step> leaves_;
  std::vector<Step> operations_;
};

}  // namespace levnet

#endif  // LEVNET_TAPE_FORWARD_SWEEP_H_
