#ifndef LEVNET_FORMULA_RANDOM_H_
#define LEVNET_FORMULA_RANDOM_H_

#include <cmath>
#include <cstdint>

#include "kernels/panel.h"

namespace levnet {

// Steele, Lea and Flood's SplitMix64. It spreads one seed over a search, the same on any platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // In [0, 1).
  double uniform() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }
  double between(double from, double to) { return from + (to - from) * uniform(); }
  Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
  bool chance(double probability) { return uniform() < probability; }
  double sign(double positive = 0.5) { return chance(positive) ? 1 : -1; }
  // Bell-shaped, with mean 0 and variance 1.
  double bell() { return 2 * (uniform() + uniform() + uniform() - 1.5); }
  // A factor near 1, with that standard deviation in decades.
  double factor(double decades) { return std::exp(std::log(10.0) * decades * bell()); }

 private:
  std::uint64_t state_;
};

}  // namespace levnet

#endif  // LEVNET_FORMULA_RANDOM_H_
