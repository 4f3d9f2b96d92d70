# The bar of a job in R, which its caller must close
progress_bar <- function(control) delayed_progress_bar(if (control$progress) 2 else Inf)

# A progress bar that appears only once the work has proved long
# Returns a list of two functions: `update(share_done)` and `close()`.
delayed_progress_bar <- function(delay = 2) {
  started <- proc.time()[["elapsed"]]
  bar <- NULL
  list(
    update = function(share_done) {
      if (proc.time()[["elapsed"]] - started < delay || is.na(share_done)) return(invisible())
      if (is.null(bar)) bar <<- utils::txtProgressBar(style = 3, file = stderr())
      # A job has several stages, and the bar should not run backwards between them.
      utils::setTxtProgressBar(bar, max(share_done, utils::getTxtProgressBar(bar)))
    },
    close = function() {
      if (is.null(bar)) return(invisible())
      utils::setTxtProgressBar(bar, 1)
      close(bar)
    }
  )
}
