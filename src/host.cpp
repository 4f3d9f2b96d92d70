// R as the host of the core: its threads, interrupts and progress.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "convert.h"

namespace svrtrim {
namespace {

// An interrupt or a time limit unwinds the core, and then goes on in R as what it was.
// Rcpp::checkUserInterrupt() would turn both into an interrupt.
void check_interrupt() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

// A missing value becomes zero, which Runtime refuses.
int as_thread_count(SEXP value) {
  const double count = Rcpp::as<double>(value);
  if (std::isnan(count)) return 0;
  return static_cast<int>(std::clamp<double>(count, 0, std::numeric_limits<int>::max()));
}

}  // namespace

Runtime as_runtime(const Rcpp::List& settings) {
  SEXP progress = settings["progress"];
  const double memory_bytes = settings.containsElementNamed("memory_bytes")
                                  ? Rcpp::as<double>(settings["memory_bytes"])
                                  : kInfinity;
  return {as_thread_count(settings["threads"]),
          [progress, left = false](double share_done) mutable {
            // Once R has jumped out of a call, it is not called again while the threads end.
            if (std::exchange(left, true)) return;
            check_interrupt();
            if (Rf_isFunction(progress) != 0) Rcpp::Function{progress}(share_done);
            left = false;
          },
          memory_bytes};
}

}  // namespace svrtrim

// How many threads a job with these settings would take.
// [[Rcpp::export(rng = false)]]
int cpp_thread_count(const Rcpp::List& settings) { return svrtrim::as_runtime(settings).threads(); }
