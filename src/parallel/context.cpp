#include "parallel/context.h"

#include <future>

namespace levnet {

void Context::for_each_slab(Index rows, const std::function<void(Index, Range)>& body) const {
  const Index count = count_slabs(rows);
  const Index blocks = (rows + kBlockRows - 1) / kBlockRows;
  const auto cut = [&](Index index) { return std::min(blocks * index / count * kBlockRows, rows); };
  std::atomic<Index> next{0};
  const auto work = [&] {
    for (Index index = next++; index < count; index = next++) {
      body(index, {cut(index), cut(index + 1)});
    }
  };
  // A future waits for its thread when it is destroyed, so an exception leaves none running.
  std::vector<std::future<void>> helpers;
  for (Index helper = 1; helper < std::min<Index>(row_threads_, count); ++helper) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& helper : helpers) {
    helper.get();
  }
}

}  // namespace levnet
