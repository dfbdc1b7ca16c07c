#include "parallel/parallel_for.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace levnet {

void parallel_for(Index count, const Schedule& schedule, Context& context,
                  const std::function<void(Index)>& task) {
  if (schedule.threads == 0) {
    for (Index i = 0; i < count; ++i) {
      task(i);
    }
    return;
  }
  constexpr std::chrono::milliseconds kPollInterval(50);
  const Index n_workers = std::min<Index>(schedule.threads, count);
  context.set_row_threads(static_cast<int>(schedule.threads / std::max<Index>(n_workers, 1)));
  std::atomic<Index> next_task{0};
  std::atomic<Index> finished_tasks{0};
  std::mutex mutex;
  std::condition_variable worker_left;
  Index workers_left = 0;
  std::exception_ptr failure;

  const auto record_failure = [&] {
    const std::lock_guard<std::mutex> lock(mutex);
    if (!failure) {
      failure = std::current_exception();
    }
    context.cancel();
  };
  const auto work = [&] {
    try {
      for (Index i = next_task++; i < count; i = next_task++) {
        context.checkpoint();
        task(i);
        ++finished_tasks;
      }
    } catch (...) {
      record_failure();
    }
    const std::lock_guard<std::mutex> lock(mutex);
    ++workers_left;
    worker_left.notify_one();
  };
  const auto wait_for_workers = [&] {
    std::unique_lock<std::mutex> lock(mutex);
    return worker_left.wait_for(lock, kPollInterval, [&] { return workers_left == n_workers; });
  };

  std::vector<std::thread> workers;
  try {
    for (Index i = 0; i < n_workers; ++i) {
      workers.emplace_back(work);
    }
    while (!wait_for_workers()) {
      schedule.poll(finished_tasks);
    }
  } catch (...) {
    record_failure();
  }
  for (std::thread& worker : workers) {
    worker.join();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace levnet
