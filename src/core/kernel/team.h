// Splits scans that last a microsecond or two between threads.
#pragma once

#include <atomic>
#include <functional>

#include "core/runtime.h"

namespace svrtrim {

// Starting threads for each scan would cost more than the scan, so helpers wait in a loop for as
// long as a job lasts.
class Team {
 public:
  // Takes a part's number, its first position and the position past its last.
  using Scan = std::function<void(int, Index, Index)>;

  explicit Team(const Runtime& runtime) : runtime_(runtime), seats_(runtime.threads()) {}

  int threads() const { return runtime_.threads(); }

  // Runs `job`, with helpers for its calls of split().
  void run(Index count, const std::function<void()>& job);

  // Scans padded runs that cover [0, count), and returns their number. `scan` must not throw.
  int split(Index count, const Scan& scan);

 private:
  enum class Part { kDone, kOffered, kTaken };

  struct alignas(64) Seat {
    std::atomic<Part> part{Part::kDone};
    const Scan* scan = nullptr;
    Index from = 0;
    Index to = 0;
  };

  void take_if_offered(int part);

  const Runtime& runtime_;
  std::vector<Seat> seats_;
  int parts_ = 1;
  int jobs_alone_ = 0;
};

}  // namespace svrtrim
