// R as the host of the core: its threads, interrupts and progress.
#include "convert.h"

namespace svrtrim {

Runtime as_runtime(const Rcpp::List& settings) {
  SEXP progress = settings["progress"];
  return {Rcpp::as<int>(settings["threads"]), [progress](double share_done) {
            Rcpp::checkUserInterrupt();
            if (Rf_isFunction(progress) == 0) return;
            const Rcpp::Function show(progress);
            show(share_done);
          }};
}

}  // namespace svrtrim
