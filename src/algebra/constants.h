#ifndef LEVNET_ALGEBRA_CONSTANTS_H_
#define LEVNET_ALGEBRA_CONSTANTS_H_

#include <limits>

namespace levnet {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr double kPi = 3.14159265358979323846;

}  // namespace levnet

#endif  // LEVNET_ALGEBRA_CONSTANTS_H_
