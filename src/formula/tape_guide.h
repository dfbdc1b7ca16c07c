#ifndef LEVNET_FORMULA_TAPE_GUIDE_H_
#define LEVNET_FORMULA_TAPE_GUIDE_H_

#include "formula/guide.h"
#include "predictor/tape_predictor.h"

namespace levnet {

// Guesses that make each operation of a tape do something on the data, in whatever units: the terms
// of a sum are of like size, a difference crosses 0, and the argument of an exponential spans a few
// units. It works outwards from the variables. Where an operation asks for a value at some row, the
// operations below it are undone in turn until a parameter can supply that value.
class TapeGuide final : public Guide {
 public:
  // The formula of `whole`, from which the sample is drawn, tells how dense the rows are.
  TapeGuide(const Sample& sample, const Formula& whole);

  void complete(Vector& theta, Random& random) override;
  double turns(const Vector& theta) override;
  double most_turns() const override { return most_turns_; }
  bool is_rough() const override { return rough_; }

 private:
  // A node is to have that value at that row. Unless `is_signed`, either sign will do.
  struct Aim {
    Index row;
    double value;
    bool is_signed;
    int depth = 0;

    Aim at(double other, bool signed_too) const { return {row, other, signed_too, depth + 1}; }
    Aim at(double other) const { return at(other, is_signed); }
  };

  void find_roles();
  void find_features();
  void find_amplitudes();
  bool is_wave(Index i) const;
  static bool is_sum(const Node& node) {
    return node.operation == Operation::kAdd || node.operation == Operation::kSubtract;
  }

  bool is_open(Index i) const { return known_[i] == 0; }
  double value(Index i, Index row) const { return sweep_.values(i)[row]; }
  // Computes the nodes whose parameters all have values now.
  void settle();
  bool is_complete() const;
  void assign(Index leaf, double value);
  // Gives any parameters below node i a value with no aim.
  void release(Index i);

  // A row at which node i is finite and, if it can be, not 0.
  Index usable_row(Index i);
  double typical_step(Index i, double exponent);
  double place_among(Index i);

  // What each kind of operation asks of its operands.
  void constrain(Index i);
  void balance(Index i);
  void constrain_power(Index i);
  void constrain_argument(Index i);

  // Makes node i vary by about `span` over a typical step between rows or, if `whole`, over all.
  void stretch(Index i, double span, bool whole, int depth = 0);
  void aim(Index i, Aim target);
  void aim_sum(Index i, Aim target);
  void aim_product(Index i, Aim target);
  void aim_power(Index i, Aim target);

  // At most one block of the sample's rows.
  Sample probes_;
  const Program& program_;
  const Tape& tape_;
  Sweep sweep_;
  // The leaves that may be in the response's units.
  std::vector<char> amplitudes_;
  double most_turns_ = 0;
  bool rough_ = false;

  // The guess in the making.
  Vector theta_;
  std::vector<char> known_;
  Random* random_ = nullptr;
};

}  // namespace levnet

#endif  // LEVNET_FORMULA_TAPE_GUIDE_H_
