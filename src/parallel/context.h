#ifndef LEVNET_PARALLEL_CONTEXT_H_
#define LEVNET_PARALLEL_CONTEXT_H_

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <utility>
#include <vector>

#include "kernels/kernels.h"

namespace levnet {

struct Cancelled : std::exception {};

// What one call's work shares: its kernels, and the signals to give up or to hurry.
class Context {
 public:
  explicit Context(const Kernels& kernels) : kernels_(kernels) {}

  const Kernels& kernels() const { return kernels_; }

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

  // Time is up: a descent ends where it is, and keeps what it has reached.
  void hurry() { hurried_.store(true, std::memory_order_relaxed); }
  bool is_hurried() const { return hurried_.load(std::memory_order_relaxed); }

  // Long loops call this every few milliseconds.
  void checkpoint() const {
    if (cancelled_.load(std::memory_order_relaxed)) {
      throw Cancelled();
    }
  }

  // Calls body(range) on a range in steps, with a checkpoint before each.
  template <typename Body>
  void in_steps(Range whole, Index step, const Body& body) const {
    for (Index first = whole.first; first < whole.last; first += step) {
      checkpoint();
      body(Range{first, std::min(first + step, whole.last)});
    }
  }

  template <typename Body>
  void in_steps(Index count, Index step, const Body& body) const {
    in_steps(Range{0, count}, step, body);
  }

  // Threads that one task may use for its own rows, when there are fewer tasks than threads.
  void set_row_threads(int threads) { row_threads_ = threads; }

  // Many rows are cut into slabs, which may run on several threads. The cuts depend on the rows
  // alone, so the thread count changes no rounding.
  static Index count_slabs(Index rows) {
    Index count = 1;
    while (count < kMostSlabs && rows >= 2 * count * kSlabRows) {
      count *= 2;
    }
    return count;
  }

  // Calls body(index, slab) for each slab.
  void for_each_slab(Index rows, const std::function<void(Index, Range)>& body) const;

  // Calls add(slab, part) for each slab, and adds the parts to `sum` in order. It must be zero.
  template <typename Sum, typename Add>
  void add_over_slabs(Index rows, Sum& sum, const Add& add) const {
    if (count_slabs(rows) == 1) {
      add(Range{0, rows}, sum);
      return;
    }
    std::vector<Sum> parts(count_slabs(rows), sum);
    for_each_slab(rows, [&](Index index, Range slab) {
      // A local, so that neighbouring parts do not share a cache line while they are written.
      Sum part = std::move(parts[index]);
      add(slab, part);
      parts[index] = std::move(part);
    });
    for (const Sum& part : parts) {
      sum += part;
    }
  }

 private:
  static constexpr Index kSlabRows = 32 * kBlockRows;
  static constexpr Index kMostSlabs = 8;

  const Kernels& kernels_;
  int row_threads_ = 1;
  std::atomic<bool> cancelled_{false};
  std::atomic<bool> hurried_{false};
};

}  // namespace levnet

#endif  // LEVNET_PARALLEL_CONTEXT_H_
