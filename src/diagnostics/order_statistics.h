#ifndef LEVNET_DIAGNOSTICS_ORDER_STATISTICS_H_
#define LEVNET_DIAGNOSTICS_ORDER_STATISTICS_H_

#include <array>
#include <vector>

#include "kernels/panel.h"

namespace levnet {

// The values centre + scale * sorted[j], for a scale of at least 0.
struct ShiftedList {
  const double* sorted;
  Index size;
  double centre;
  double scale;
};

// Among the values of all the lists: the one of that rank, counted from 1, and the next. Past the
// last they are infinite. The cost grows only as the logarithm of the rank.
std::array<double, 2> order_statistics(const std::vector<ShiftedList>& lists, Index rank);

}  // namespace levnet

#endif  // LEVNET_DIAGNOSTICS_ORDER_STATISTICS_H_
