#include "core/runtime.h"

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#ifndef _WIN32
#include <sched.h>
#include <unistd.h>
#endif

#include "core/workers.h"

namespace svrtrim {
namespace {

constexpr std::chrono::milliseconds kPollInterval(20);

struct Cancelled : std::exception {};

#ifndef _WIN32
const pid_t kLoadingProcess = getpid();
#endif

long processor_count() {
#ifdef __linux__
  // A job scheduler may have granted only some of the machine's.
  cpu_set_t granted;
  if (sched_getaffinity(0, sizeof(granted), &granted) == 0) return CPU_COUNT(&granted);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

int usable_threads(int requested) {
  if (requested < 1) throw std::invalid_argument("The number of threads must be at least 1.");
  if (requested == 1) return 1;
#ifndef _WIN32
  // A forked worker's siblings have the other processors.
  if (getpid() != kLoadingProcess) return 1;
#endif
  long usable = std::min<long>(requested, processor_count());
  // These are how clusters and CRAN limit every library's threads, whether or not it uses OpenMP.
  for (const char* name : {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"}) {
    const char* text = std::getenv(name);
    const long limit = text == nullptr ? 0 : std::strtol(text, nullptr, 10);
    if (limit >= 1) usable = std::min(usable, limit);
  }
  return static_cast<int>(usable);
}

}  // namespace

OverMemoryLimit::OverMemoryLimit(double bytes) : std::runtime_error(std::to_string(bytes)) {}

Runtime::Runtime(int threads, Listener listener, double memory_bytes)
    : threads_(usable_threads(threads)),
      memory_bytes_(memory_bytes),
      host_(std::make_shared<Host>()),
      workers_(std::make_shared<Workers>(threads_ - 1)) {
  host_->listener = std::move(listener);
}

void Runtime::require_memory(double bytes) const {
  if (bytes > memory_bytes_) throw OverMemoryLimit(bytes);
}

Runtime Runtime::nested() const {
  Runtime inner = *this;
  inner.threads_ = 1;
  inner.nested_ = true;
  return inner;
}

void Runtime::poll() const {
  if (host_->cancelled) throw Cancelled();
  if (std::this_thread::get_id() != host_->thread) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - host_->last_call < kPollInterval) return;
  host_->last_call = now;
  host_->listener(host_->share_done);
}

void Runtime::report(double share_done) const {
  if (!nested_ && std::this_thread::get_id() == host_->thread) {
    host_->share_done = std::clamp(share_done, 0.0, 1.0);
  }
  poll();
}

void Runtime::parallel(Index count, const std::function<void(Index)>& task) const {
  if (threads_ == 1 || count <= 1 || workers_->busy()) {
    for (Index k = 0; k < count; ++k) task(k);
    return;
  }
  std::exception_ptr failure;
  std::mutex failure_lock;
  const auto attempt = [&](const auto& action) {
    try {
      if (!host_->cancelled) action();
    } catch (...) {
      const std::lock_guard<std::mutex> guard(failure_lock);
      if (!failure) failure = std::current_exception();
      host_->cancelled = true;
    }
  };
  // The last task may be long, and the host must still hear of an interrupt while it waits.
  workers_->run(
      count, [&](Index k) { attempt([&] { task(k); }); }, [&] { attempt([&] { poll(); }); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace svrtrim
