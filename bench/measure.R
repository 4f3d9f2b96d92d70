# Timing, memory and table rows that the benchmarks share.

# Median seconds of each job. They take turns, so a slow spell of the machine hits them all.
# `times`: runs of each, or a vector with a count for each job.
seconds <- function(..., times = 5) {
  jobs <- eval(substitute(alist(...)))
  caller <- parent.frame()
  times <- rep_len(times, length(jobs))
  runs <- lapply(seq_len(max(times)), function(run) {
    vapply(seq_along(jobs), function(k) {
      if (run > times[k]) return(NA)
      gc()
      started <- Sys.time()
      eval(jobs[[k]], caller)
      as.numeric(Sys.time() - started, units = "secs")
    }, 0)
  })
  as.list(setNames(apply(do.call(cbind, runs), 1, median, na.rm = TRUE), names(jobs)))
}

# Bytes by which this process's resident memory rises during a job. Needs Linux.
peak_bytes <- function(job) {
  status <- function(field) {
    1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- status("^VmRSS")
  force(job)
  status("^VmHWM") - before
}

figure <- function(value) vapply(signif(value, 3), format, "", big.mark = ",", scientific = FALSE)

percent <- function(share) ifelse(is.nan(share), "", sprintf("%.1f", 100 * share))

# One row of a table of ratios
# `at_most`: the target for `ours / theirs`, if any.
# `faster`: the target for `theirs / ours`, or 0 to show that ratio with no target.
versus <- function(work, peer, ours, theirs, at_most = NULL, faster = NULL, unit = "s") {
  ratio <- if (is.null(faster)) ours / theirs else theirs / ours
  target <- c(sprintf("at most %g", at_most), sprintf("at least %g", faster[faster > 0]))
  data.frame(
    Work = work, Against = peer, svrtrim = trimws(paste(figure(ours), unit)),
    Other = trimws(paste(figure(theirs), unit)),
    Ratio = paste0(figure(ratio), if (!is.null(faster)) " x faster"), Target = c(target, "")[1],
    Met = if (length(target) > 0) all(ratio <= at_most, ratio >= faster) else NA
  )
}

public_table <- function(name, package) {
  place <- new.env()
  utils::data(list = name, package = package, envir = place)
  as.data.frame(place[[name]])
}

# Gaussian predictors and unit noise, with 5% of the responses moved up by 25 to 40
plane_data <- function(rows, cols = 20) {
  set.seed(1)
  x <- rnorm(rows * cols)
  dim(x) <- c(rows, cols)
  moved <- runif(rows) < 0.05
  list(x = x, y = drop(x %*% rnorm(cols)) + rnorm(rows) + moved * runif(rows, 25, 40))
}

# Friedman's first function of ten predictors, standardised, with unit noise
friedman_data <- function(rows) {
  u <- matrix(runif(rows * 10), rows)
  truth <- 10 * sin(pi * u[, 1] * u[, 2]) + 20 * (u[, 3] - 0.5)^2 + 10 * u[, 4] + 5 * u[, 5]
  list(x = (u - 0.5) * sqrt(12), y = truth + rnorm(rows), truth = truth, noise = 1)
}

# One row of a table of measures. `values`: ours, and the peer's if there is one.
measured <- function(measure, values, least = NULL, most = NULL) {
  data.frame(
    Measure = measure, svrtrim = figure(values[[1]]),
    Peer = if (length(values) > 1) figure(values[[2]]) else "",
    Target = c(sprintf("at least %g", least), sprintf("at most %g", most), "")[1],
    Met = if (is.null(c(least, most))) NA else all(values[[1]] >= least, values[[1]] <= most)
  )
}

# lapply() on both cores. `uneven`: whether some items take far longer than others.
on_both_cores <- function(items, work, ..., uneven = FALSE) {
  results <- parallel::mclapply(items, work, ..., mc.cores = 2, mc.preschedule = !uneven)
  # mclapply() returns a worker's error in place of its result.
  for (result in results) if (inherits(result, "try-error")) stop(result)
  results
}

# The mean of a simulation's results. Each sample has its own seed, so the cores do not matter.
mean_over <- function(samples, simulate, offset = 0) {
  Reduce(`+`, on_both_cores(offset + seq_len(samples), function(seed) {
    set.seed(seed)
    suppressWarnings(simulate(), classes = "svrtrim_warning")
  })) / samples
}
