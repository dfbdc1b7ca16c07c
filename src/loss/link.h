#ifndef LEVNET_LOSS_LINK_H_
#define LEVNET_LOSS_LINK_H_

#include <cstdint>

#include "loss/column.h"

namespace levnet {

// Of a block of rows.
struct Means {
  Column value;
  // 1 - value, with the digits that the subtraction would lose.
  Column rest;
  // Of the value along the link.
  Column slope;
};

// The way from a linear predictor to a mean.
class Link {
 public:
  enum class Kind : std::uint8_t { kLog, kLogit, kProbit, kCauchit, kCloglog, kPower };

  // A power link is mean^power.
  explicit Link(Kind kind, double power = 1) : kind_(kind), power_(power) {}

  // NaN outside the link's domain.
  Means means(const ColumnMath& math, const Column& link) const;

 private:
  Means of_power(const ColumnMath& math, const Column& link) const;

  Kind kind_;
  double power_;
};

}  // namespace levnet

#endif  // LEVNET_LOSS_LINK_H_
