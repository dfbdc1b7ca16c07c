#include "diagnostics/order_statistics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace levnet {
namespace {

// Merges the lists from their lowest values up, some values at a time.
class Merge {
 public:
  explicit Merge(const std::vector<ShiftedList>& lists) : lists_(lists), taken_(lists.size()) {}

  void set_step(Index step) {
    step_ = step;
    heads_.clear();
    for (std::size_t k = 0; k < lists_.size(); ++k) {
      offer(k);
    }
  }

  // Takes a step in the list where that step ends lowest, and returns the value at its end.
  double take() {
    if (heads_.empty()) {
      return std::numeric_limits<double>::infinity();
    }
    std::pop_heap(heads_.begin(), heads_.end(), std::greater<>());
    const auto [value, k] = heads_.back();
    heads_.pop_back();
    taken_[k] += step_;
    offer(k);
    return value;
  }

 private:
  void offer(std::size_t k) {
    const ShiftedList& list = lists_[k];
    if (taken_[k] + step_ <= list.size) {
      const double value = list.sorted[taken_[k] + step_ - 1];
      heads_.emplace_back(list.centre + (value == 0 ? 0 : list.scale * value), k);
      std::push_heap(heads_.begin(), heads_.end(), std::greater<>());
    }
  }

  const std::vector<ShiftedList>& lists_;
  std::vector<Index> taken_;
  std::vector<std::pair<double, std::size_t>> heads_;
  Index step_ = 1;
};

}  // namespace

// With K lists, the lowest end of a step of s is among the K s lowest values. So while at least so
// many lie below the rank, that whole step can go.
std::array<double, 2> order_statistics(const std::vector<ShiftedList>& lists, Index rank) {
  const auto is_undefined = [](const ShiftedList& list) {
    return !std::isfinite(list.centre) || !(list.scale >= 0);
  };
  if (lists.empty() || std::any_of(lists.begin(), lists.end(), is_undefined)) {
    return {std::nan(""), std::nan("")};
  }
  const auto count = static_cast<Index>(lists.size());
  Merge merge(lists);
  Index below = rank - 1;
  for (Index step = below / (2 * count); step > 1; step = below / (2 * count)) {
    merge.set_step(step);
    for (; below >= step * count; below -= step) {
      merge.take();
    }
  }
  merge.set_step(1);
  for (; below > 0; --below) {
    merge.take();
  }
  const double value = merge.take();
  return {value, merge.take()};
}

}  // namespace levnet
