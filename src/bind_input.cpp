#include "bind_input.h"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace levnet::bind {

void Input::refuse(const std::string& requirement) const {
  throw std::invalid_argument("`" + name_ + "` must " + requirement + ".");
}

void Input::require(bool holds, const char* requirement) const {
  if (!holds) {
    refuse(requirement);
  }
}

void Input::require_size(Index found, Index expected, const char* unit) const {
  if (found != expected) {
    refuse("have " + std::to_string(expected) + " " + unit + (expected == 1 ? "" : "s") + ", not " +
           std::to_string(found));
  }
}

Input Input::operator[](const char* name) const {
  require(TYPEOF(value_) == VECSXP, "be a list");
  SEXP names = Rf_getAttrib(value_, R_NamesSymbol);
  for (Index i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0) {
      return {VECTOR_ELT(value_, i), name_ + "$" + name};
    }
  }
  return {R_NilValue, name_ + "$" + name};
}

std::vector<Input> Input::elements() const {
  require(TYPEOF(value_) == VECSXP, "be a list");
  std::vector<Input> all;
  for (Index i = 0; i < Rf_xlength(value_); ++i) {
    all.emplace_back(VECTOR_ELT(value_, i), name_ + "[[" + std::to_string(i + 1) + "]]");
  }
  return all;
}

bool Input::flag() const {
  require(TYPEOF(value_) == LGLSXP && Rf_xlength(value_) == 1 && LOGICAL(value_)[0] != NA_LOGICAL,
          "be TRUE or FALSE");
  return LOGICAL(value_)[0] != 0;
}

std::string Input::text() const {
  require(TYPEOF(value_) == STRSXP && Rf_xlength(value_) == 1, "be one string");
  return CHAR(STRING_ELT(value_, 0));
}

std::vector<std::string> Input::texts() const {
  require(TYPEOF(value_) == STRSXP, "be text");
  std::vector<std::string> all(Rf_xlength(value_));
  for (Index i = 0; i < Rf_xlength(value_); ++i) {
    all[i] = CHAR(STRING_ELT(value_, i));
  }
  return all;
}

// With a stack of its own, since R's walks of an expression overflow theirs.
std::pair<Index, Index> Input::depth_and_size() const {
  constexpr Index kMost = 1000000;
  std::pair<Index, Index> found = {0, 0};
  std::vector<std::pair<SEXP, Index>> waiting = {{value_, 1}};
  while (!waiting.empty() && found.second < kMost) {
    const auto [call, depth] = waiting.back();
    waiting.pop_back();
    if (TYPEOF(call) == LANGSXP) {
      found = {std::max(found.first, depth), found.second + 1};
      for (SEXP rest = call; rest != R_NilValue; rest = CDR(rest)) {
        waiting.emplace_back(CAR(rest), depth + 1);
      }
    }
  }
  return found;
}

bool Input::is_numeric() const { return TYPEOF(value_) == REALSXP || TYPEOF(value_) == INTSXP; }

double Input::number_at(Index i) const {
  if (TYPEOF(value_) == REALSXP) {
    return REAL_ELT(value_, i);
  }
  const int whole = INTEGER_ELT(value_, i);
  return whole == NA_INTEGER ? kNotANumber : whole;
}

double Input::number(double lowest) const {
  require(is_numeric() && Rf_xlength(value_) == 1 && !std::isnan(number_at(0)), "be one number");
  if (number_at(0) < lowest) {
    refuse("be at least " + std::to_string(lowest));
  }
  return number_at(0);
}

int Input::count_at(Index i, int lowest, Index highest) const {
  const double value = number_at(i);
  highest = std::min<Index>(highest, std::numeric_limits<int>::max());
  if (!(value >= lowest && value <= static_cast<double>(highest) && value == std::floor(value))) {
    refuse("be whole, and from " + std::to_string(lowest) + " to " + std::to_string(highest));
  }
  return static_cast<int>(value);
}

int Input::count(int lowest, Index highest) const {
  require(is_numeric() && Rf_xlength(value_) == 1, "be one number");
  return count_at(0, lowest, highest);
}

std::vector<int> Input::counts(int lowest, Index highest) const {
  require(is_numeric(), "be numeric");
  std::vector<int> all(Rf_xlength(value_));
  for (Index i = 0; i < Rf_xlength(value_); ++i) {
    all[i] = count_at(i, lowest, highest);
  }
  return all;
}

SEXP Input::function() const {
  require(Rf_isFunction(value_) == TRUE, "be a function");
  return value_;
}

Eigen::Map<const Matrix> Input::matrix() const {
  require(TYPEOF(value_) == REALSXP, "be of type double");
  const Index n_dimensions = Rf_xlength(Rf_getAttrib(value_, R_DimSymbol));
  require(n_dimensions <= 2, "have at most two dimensions");
  if (n_dimensions < 2) {
    return {REAL(value_), Rf_xlength(value_), 1};
  }
  return {REAL(value_), Rf_nrows(value_), Rf_ncols(value_)};
}

Eigen::Map<const Matrix> Input::matrix(Index rows) const {
  auto view = matrix();
  require_size(view.rows(), rows, "row");
  return view;
}

Eigen::Map<const Matrix> Input::matrix(Index rows, Index columns) const {
  auto view = matrix(rows);
  require_size(view.cols(), columns, "column");
  return view;
}

Eigen::Map<const Vector> Input::vector() const {
  const auto view = matrix();
  require_size(view.cols(), 1, "column");
  return {view.data(), view.rows()};
}

Eigen::Map<const Vector> Input::vector(Index length) const {
  auto view = vector();
  require_size(view.size(), length, "value");
  return view;
}

}  // namespace levnet::bind
