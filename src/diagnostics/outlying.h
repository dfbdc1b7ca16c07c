// What one column says by itself: which of its values lie apart from the rest. A NaN never does.

#ifndef LEVNET_DIAGNOSTICS_OUTLYING_H_
#define LEVNET_DIAGNOSTICS_OUTLYING_H_

#include <vector>

namespace levnet {

// A gap is a share of the range of the values before it.
struct GapRules {
  // Of the values, that may be mistakes at one end.
  double most_share;
  double apart_gap;
  double far_gap;
  // Among fewer values, a gap must be wider to be far.
  double few_rows;
  double code_gap;
};

struct Place {
  // Beyond a gap.
  bool apart = false;
  // No long tail explains the gap, or the rest are positive.
  bool far = false;
  bool code = false;
  bool above_centre = false;
};

// The nines that stand for a missing value: 99, -999, 9999, -999.9, 99999 and the like.
bool is_code(double value);

std::vector<Place> place_values(const std::vector<double>& values, const GapRules& rules);

// Where the least and the largest value are, if they are codes or `limit` robust deviations out
// and, given `far` rules, also far. The scales come from at most `most` values, evenly spread.
std::vector<std::size_t> striking_ends(const std::vector<double>& values, double limit,
                                       std::size_t most, const GapRules* far);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_OUTLYING_H_
