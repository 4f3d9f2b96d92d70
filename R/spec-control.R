#' Accuracy, threads and memory
#'
#' Settings that change how a fit is computed, but not the problem that it solves.
#'
#' @param tolerance Number between 0 and 1: the relative duality gap at which a fit counts as
#'   converged. `NULL` is `1e-8` for linear and low-rank fits, `1e-6` for exact kernel fits, and
#'   `1e-4` for first-order fits to a [sparse matrix][svrtrim_sparse].
#' @param max_iterations Whole number: the most steps that a solver may take. A fit that stops
#'   there warns and has `converged = FALSE`.
#' @param threads Whole number: the most threads to use. Results do not depend on it.
#'   `OMP_NUM_THREADS` and `OMP_THREAD_LIMIT` can lower it. A process forked after svrtrim was
#'   loaded, as in [parallel::mclapply()], uses one.
#' @param cache_mb Number: megabytes for the rows of the kernel matrix.
#' @param memory_gb Number: a fit that would need more gigabytes than this beyond its data is
#'   refused: before it starts or, where ties decide the need, before the step that has it.
#' @param progress Logical: whether work that lasts more than two seconds shows a progress bar.
#' @return A list of class `svrtrim_control`, for the `control` argument of any fitter.
#' @examples
#' svr(dist ~ speed, cars, control = svr_control(threads = 1))
#' @export
svr_control <- function(tolerance = NULL, max_iterations = 1e7, threads = 2, cache_mb = 200,
                        memory_gb = 8, progress = interactive()) {
  control <- list(
    tolerance = check_number(tolerance, "tolerance", "share", optional = TRUE),
    max_iterations = check_number(max_iterations, "max_iterations", "count_limit"),
    threads = check_number(threads, "threads", "count"),
    cache_mb = check_number(cache_mb, "cache_mb"),
    memory_gb = check_number(memory_gb, "memory_gb", "limit"),
    progress = check_flag(progress, "progress")
  )
  `class<-`(control, "svrtrim_control")
}

#' @export
print.svrtrim_control <- function(x, ...) {
  values <- vapply(x, function(value) format(value %||% "automatic"), "")
  writeLines(paste(format(names(x)), values))
  invisible(x)
}

as_control <- function(control) {
  if (inherits(control, "svrtrim_control")) return(control)
  if (!is.list(control)) abort_argument("control", "a result of svr_control()", control)
  if (length(control) > 0 && is.null(names(control))) {
    abort("argument", "The settings in `control` must be named. See ?svr_control.")
  }
  unknown <- setdiff(names(control), names(formals(svr_control)))
  if (length(unknown) > 0) {
    abort("argument", "`control` has no setting ", listing(unknown, "`"), ". See ?svr_control.")
  }
  do.call(svr_control, control)
}
