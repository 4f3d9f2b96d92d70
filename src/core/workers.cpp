#include "core/workers.h"

#include <chrono>

namespace svrtrim {
namespace {

// Passes over the rows follow each other sooner than a sleeping thread wakes.
constexpr std::chrono::microseconds kSpinTime(500);
constexpr std::chrono::milliseconds kWaitingInterval(10);

// Whether `test` came true within the time that is worth spinning for.
template <typename Test>
bool spin_until(Test test) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!test()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

Workers::~Workers() {
  {
    const std::lock_guard<std::mutex> guard(sleep_lock_);
    stopping_ = true;
  }
  offered_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::run(Index tasks, const Task& task, const std::function<void()>& waiting) {
  while (static_cast<int>(threads_.size()) < count_) threads_.emplace_back([this] { serve(); });
  task_ = &task;
  tasks_ = tasks;
  unfinished_ = tasks;
  {
    const std::lock_guard<std::mutex> guard(sleep_lock_);
    unclaimed_ = tasks - 1;
  }
  offered_.notify_all();
  task(0);
  --unfinished_;
  take_tasks();

  // Only tasks are waited for, never a thread that has yet to wake.
  const auto all_finished = [this] { return unfinished_ == 0; };
  if (spin_until(all_finished)) return;
  while (!all_finished()) {
    waiting();
    std::unique_lock<std::mutex> lock(sleep_lock_);
    finished_.wait_for(lock, kWaitingInterval, all_finished);
  }
}

void Workers::serve() {
  const auto called = [this] { return unclaimed_ > 0 || stopping_; };
  while (!stopping_) {
    take_tasks();
    if (spin_until(called)) continue;
    std::unique_lock<std::mutex> lock(sleep_lock_);
    offered_.wait(lock, called);
  }
}

void Workers::take_tasks() {
  for (Index left = unclaimed_; left > 0; left = unclaimed_) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
    // A claimed task keeps run() from returning, so task_ and tasks_ are those of its call.
    (*task_)(tasks_ - left);
    finish_task();
  }
}

void Workers::finish_task() {
  if (--unfinished_ > 0) return;
  const std::lock_guard<std::mutex> guard(sleep_lock_);
  finished_.notify_one();
}

}  // namespace svrtrim
