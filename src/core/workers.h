// The threads that share a Runtime's tasks with its host.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "core/types.h"

namespace svrtrim {

// The threads start with the first tasks and end with this object, within one call from the host.
// So a fork inherits no record of threads that it lacks, which is what hangs OpenMP in a child.
class Workers {
 public:
  using Task = std::function<void(Index)>;

  explicit Workers(int count) : count_(count) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // True inside a task, which must not call run().
  bool busy() const { return unfinished_ > 0; }

  // Runs task(0) on this thread and the others on any. Calls `waiting` now and then while only
  // other threads have work. Neither may throw.
  void run(Index tasks, const Task& task, const std::function<void()>& waiting);

 private:
  void serve();
  void take_tasks();
  void finish_task();

  int count_;
  std::vector<std::thread> threads_;
  const Task* task_ = nullptr;
  Index tasks_ = 0;
  std::atomic<Index> unclaimed_{0};
  std::atomic<Index> unfinished_{0};
  std::atomic<bool> stopping_{false};
  std::mutex sleep_lock_;
  std::condition_variable offered_;
  std::condition_variable finished_;
};

}  // namespace svrtrim
