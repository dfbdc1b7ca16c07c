#ifndef LEVNET_PARALLEL_CONTEXT_H_
#define LEVNET_PARALLEL_CONTEXT_H_

#include <algorithm>
#include <atomic>
#include <exception>

#include "kernels/kernels.h"

namespace levnet {

struct Cancelled : std::exception {};

// What one call's work shares: its kernels, and the signal to give up.
class Context {
 public:
  explicit Context(const Kernels& kernels) : kernels_(kernels) {}

  const Kernels& kernels() const { return kernels_; }

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

  // Long loops call this every few milliseconds.
  void checkpoint() const {
    if (cancelled_.load(std::memory_order_relaxed)) {
      throw Cancelled();
    }
  }

  // Calls body(range) on [0, count) in steps, with a checkpoint before each.
  template <typename Body>
  void in_steps(Index count, Index step, const Body& body) const {
    for (Index first = 0; first < count; first += step) {
      checkpoint();
      body(Range{first, std::min(first + step, count)});
    }
  }

 private:
  const Kernels& kernels_;
  std::atomic<bool> cancelled_{false};
};

}  // namespace levnet

#endif  // LEVNET_PARALLEL_CONTEXT_H_
