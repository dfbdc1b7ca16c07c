#ifndef LEVNET_SOLVER_DAMPING_H_
#define LEVNET_SOLVER_DAMPING_H_

#include <algorithm>

namespace levnet {

// Levenberg's damping, relative to the curvature, with Nielsen's updates.
class Damping {
 public:
  Damping(double initial, double fastest_decrease)
      : value_(initial), fastest_decrease_(fastest_decrease) {}

  double value() const { return value_; }
  bool exhausted() const { return value_ > kLargest; }

  // `gain` is the actual decrease over the predicted one.
  void accept(double gain) {
    const double excess = 2 * gain - 1;
    value_ *= std::max(fastest_decrease_, 1 - excess * excess * excess);
    growth_ = 2;
  }

  void reject() {
    value_ = std::max(value_ * growth_, kSmallest);
    growth_ *= 2;
  }

 private:
  static constexpr double kSmallest = 1e-30;
  static constexpr double kLargest = 1e30;

  double value_;
  double fastest_decrease_;
  double growth_ = 2;
};

}  // namespace levnet

#endif  // LEVNET_SOLVER_DAMPING_H_
