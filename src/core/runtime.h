// Threads, interrupts and progress: all that the core needs from its host.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "core/types.h"

namespace svrtrim {

class Workers;

// Thrown in place of an allocation that would pass the host's limit.
class OverMemoryLimit : public std::runtime_error {
 public:
  explicit OverMemoryLimit(double bytes);
};

class Runtime {
 public:
  // Receives the share of the current task that is done. Throws to interrupt it.
  using Listener = std::function<void(double)>;

  // Takes at most `threads`: the processors, OMP_NUM_THREADS and OMP_THREAD_LIMIT also limit it.
  Runtime(int threads, Listener listener, double memory_bytes = kInfinity);

  int threads() const { return threads_; }

  // What the current task may allocate. Call require_memory() before anything large.
  double memory_bytes() const { return memory_bytes_; }
  void require_memory(double bytes) const;

  // For work that is itself one of several parallel tasks.
  Runtime nested() const;

  // Safe on any thread. Only the host's thread reaches the listener; the others learn from it.
  void poll() const;
  void report(double share_done) const;

  // Runs task(0), ..., task(count - 1), and rethrows the first exception after all have ended.
  void parallel(Index count, const std::function<void(Index)>& task) const;

 private:
  struct Host {
    Listener listener;
    std::thread::id thread = std::this_thread::get_id();
    std::chrono::steady_clock::time_point last_call = std::chrono::steady_clock::now();
    std::atomic<bool> cancelled{false};
    double share_done = 0;
  };

  int threads_;
  double memory_bytes_;
  bool nested_ = false;
  std::shared_ptr<Host> host_;
  std::shared_ptr<Workers> workers_;
};

}  // namespace svrtrim
