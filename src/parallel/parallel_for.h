#ifndef LEVNET_PARALLEL_PARALLEL_FOR_H_
#define LEVNET_PARALLEL_PARALLEL_FOR_H_

#include <functional>

#include "parallel/context.h"

namespace levnet {

struct Schedule {
  // With 0, the tasks run on the calling thread, and nothing polls.
  int threads = 1;
  // Runs on the calling thread while it waits, and gets the number of finished tasks.
  // It interrupts the work by throwing.
  std::function<void(Index)> poll;
};

// Runs task(0), ..., task(count - 1) on worker threads. The first exception cancels the context,
// and is rethrown once every worker has been joined.
void parallel_for(Index count, const Schedule& schedule, Context& context,
                  const std::function<void(Index)>& task);

}  // namespace levnet

#endif  // LEVNET_PARALLEL_PARALLEL_FOR_H_
