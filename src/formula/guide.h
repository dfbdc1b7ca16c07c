#ifndef LEVNET_FORMULA_GUIDE_H_
#define LEVNET_FORMULA_GUIDE_H_

#include "formula/random.h"
#include "formula/sample.h"

namespace levnet {

// What a search can tell of a formula's parameters before it fits them, and its guesses of them.
class Guide {
 public:
  enum class Role {
    kHeld,
    kLinear,
    // It is subtracted from a variable.
    kLocation,
    // It is added to the argument of a wave.
    kPhase,
    kOther,
  };

  virtual ~Guide() = default;

  // Replaces each NaN among the nonlinear parameters by a guess within the bounds.
  virtual void complete(Vector& theta, Random& random) = 0;
  // How many turns the formula's waves make across the data, and the most that the rows resolve.
  virtual double turns(const Vector& /*theta*/) { return 0; }
  virtual double most_turns() const { return 0; }
  // Whether the formula may have kinks or jumps, whose place a descent cannot carry past a row.
  virtual bool is_rough() const { return true; }

  // How long a search goes on: its guesses in a round for each parameter, and the rounds that the
  // best must withstand, at least and for each parameter. The most work takes a few seconds.
  struct Effort {
    Index guesses;
    double rounds;
    double further_rounds;
    double most_work;
  };
  virtual Effort effort() const { return {16, 2, 2, 4e9}; }
  // Ever larger parts of the sample, whose minima are fewer and lead towards those of the whole.
  virtual std::vector<Sample> openings() const { return {}; }

  Role role(Index j) const { return roles_[j]; }
  bool is_nonlinear(Index j) const { return role(j) != Role::kHeld && role(j) != Role::kLinear; }
  const std::vector<Index>& linear() const { return linear_; }
  const std::vector<Index>& nonlinear() const { return nonlinear_; }
  // Sets of nonlinear parameters that shape one feature together, such as a peak's place and width.
  const std::vector<std::vector<Index>>& features() const { return features_; }

 protected:
  // The sample must outlive the guide.
  explicit Guide(const Sample& sample) : sample_(sample) {}

  const Sample& sample() const { return sample_; }
  // It marks those that the bounds hold.
  void set_roles(std::vector<Role> roles);
  void add_feature(std::vector<Index> parameters);
  // A value at which parameters often sit: near 1, of any magnitude, the response's size, or a
  // position, a width or a rate on the scale of some variable.
  double any_value(Random& random) const;
  double within_bounds(Index j, double value, Random& random) const;

 private:
  const Sample& sample_;
  std::vector<Role> roles_;
  std::vector<Index> linear_;
  std::vector<Index> nonlinear_;
  std::vector<std::vector<Index>> features_;
};

// For a formula that can only be called. Trials show which parameters are linear. Unless
// `known` is empty, the trials and the guesses stay near that point.
std::unique_ptr<Guide> blind_guide(const Sample& sample, Vector known);

}  // namespace levnet

#endif  // LEVNET_FORMULA_GUIDE_H_
