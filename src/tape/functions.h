// The functions that a tape knows beside arithmetic, under the names that R's lowering leaves.
// Their values are R's, at the edges of their domains too.

#ifndef LEVNET_TAPE_FUNCTIONS_H_
#define LEVNET_TAPE_FUNCTIONS_H_

#include <string_view>

#include "kernels/kernels.h"

namespace levnet {

// Over which arguments a function does something, which tells a search where to put them.
enum class Shape {
  // At any scale, as a logarithm does.
  kScaleFree,
  // At a kink or a jump.
  kSharp,
  // Over any span of about 1: a shift of the argument only scales the value.
  kGrowth,
  // Within about 1 of 0.
  kBend,
  // Periodic.
  kWave,
};

struct Unary {
  const char* name;
  Shape shape;
  double (*value)(double x);
  double (*slope)(double x, double value);
  // These two may be null.
  double (*inverse)(double value) = nullptr;
  Kernels::OfEach Kernels::*kernel = nullptr;
};

struct Binary {
  const char* name;
  double (*value)(double a, double b);
  // The derivatives in a and in b. Both are null for a test, whose value is 0 or 1.
  double (*left)(double a, double b) = nullptr;
  double (*right)(double a, double b) = nullptr;
};

// Null for an unknown name.
const Unary* find_unary(std::string_view name);
const Binary* find_binary(std::string_view name);

// Whether it is %% or %/%, which jump.
bool is_remainder(const Binary* function);

// a^b
double power(double a, double b);

}  // namespace levnet

#endif  // LEVNET_TAPE_FUNCTIONS_H_
