// The core trusts its sizes, and users can edit a fit. So every value from R comes through here.

#ifndef LEVNET_BIND_INPUT_H_
#define LEVNET_BIND_INPUT_H_

#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "algebra/matrix.h"

// Without this, R defines macros such as length and error.
#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#include <Rinternals.h>

namespace levnet::bind {

// An argument of a call from R, or a part of one. Reading it as what it is not throws an error that
// names it. Vectors and matrices are views of R's memory, which last until the call returns.
class Input {
 public:
  Input(SEXP value, std::string name) : value_(value), name_(std::move(name)) {}

  bool is_null() const { return value_ == R_NilValue; }
  // An element of a list, by its exact name. It is null if there is none.
  Input operator[](const char* name) const;
  std::vector<Input> elements() const;

  bool flag() const;
  std::string text() const;
  std::vector<std::string> texts() const;
  // Not NA.
  double number(double lowest = -kInfinity) const;
  int count(int lowest = 0, Index highest = std::numeric_limits<int>::max()) const;
  std::vector<int> counts(int lowest, Index highest) const;
  SEXP function() const;
  // How deep the calls of an expression nest, and how many there are, up to a million.
  std::pair<Index, Index> depth_and_size() const;

  // Of type double. A vector and a matrix of one column stand for each other.
  Eigen::Map<const Vector> vector() const;
  Eigen::Map<const Vector> vector(Index length) const;
  Eigen::Map<const Matrix> matrix() const;
  Eigen::Map<const Matrix> matrix(Index rows) const;
  Eigen::Map<const Matrix> matrix(Index rows, Index columns) const;

  // The error reads "`name` must <requirement>."
  void require(bool holds, const char* requirement) const;
  void require_size(Index found, Index expected, const char* unit) const;
  [[noreturn]] void refuse(const std::string& requirement) const;

 private:
  bool is_numeric() const;
  // NaN for an NA.
  double number_at(Index i) const;
  int count_at(Index i, int lowest, Index highest) const;

  SEXP value_;
  std::string name_;
};

}  // namespace levnet::bind

#endif  // LEVNET_BIND_INPUT_H_
