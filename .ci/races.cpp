// Drives the core's threads under ThreadSanitizer, with more of them than there are processors.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "core/runtime.h"
#include "core/workers.h"

namespace svrtrim {
namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::printf("Broken: %s\n", promise);
  std::exit(1);
}

template <typename Job>
std::string failure_of(Job job) {
  try {
    job();
  } catch (const std::exception& failure) {
    return failure.what();
  }
  return "";
}

void every_task_runs_once() {
  for (int life = 0; life < 40; ++life) {
    Workers workers(1 + life % 4);
    for (int call = 0; call < 200; ++call) {
      // Long enough for the workers to fall asleep.
      if (call % 50 == 49) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      std::vector<int> runs(2 + call % 7);
      const auto task = [&](Index k) {
        if (call % 10 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200 * k));
        ++runs[k];
      };
      workers.run(length(runs), task, [] {});
      require(std::count(runs.begin(), runs.end(), 1) == length(runs), "each task runs once");
    }
  }
}

void tasks_may_nest() {
  const Runtime runtime(2, [](double) {});
  std::vector<int> runs(400);
  runtime.parallel(20,
                   [&](Index i) { runtime.parallel(20, [&](Index j) { ++runs[20 * i + j]; }); });
  require(std::count(runs.begin(), runs.end(), 1) == 400, "each nested task runs once");
}

// The host's own task ends as soon as the worker has begun the other.
std::string failure_in_worker(const Runtime& runtime, const std::function<void()>& task) {
  std::atomic<bool> begun{false};
  return failure_of([&] {
    runtime.parallel(2, [&](Index k) {
      if (k == 0) {
        while (!begun) std::this_thread::yield();
        return;
      }
      begun = true;
      task();
    });
  });
}

void failures_reach_the_host() {
  const Runtime quiet(2, [](double) {});
  if (quiet.threads() < 2) return;
  require(failure_in_worker(quiet, [] { throw std::runtime_error("task"); }) == "task",
          "a worker's exception is rethrown");

  const Runtime interrupted(2, [](double) { throw std::runtime_error("interrupt"); });
  const auto endless = [&] {
    for (;;) interrupted.poll();
  };
  require(failure_in_worker(interrupted, endless) == "interrupt",
          "a host that has no task left still hears an interrupt");
}

}  // namespace
}  // namespace svrtrim

int main() {
  svrtrim::every_task_runs_once();
  svrtrim::tasks_may_nest();
  svrtrim::failures_reach_the_host();
  std::puts("No race found.");
}
