# The bootstrap. A resample is a set of weights, so the data are never copied, and a row
# that is drawn twice does not look to the outlier rule like two rows that agree.

#' How many times each row is drawn
#' @param used Logical vector: the rows to draw from.
#' @param factors List of factors, none of whose levels may go missing.
#' @param always Integer vector: rows that the fit cannot do without.
#' @noRd
draw_counts <- function(used, factors, always) {
  rows <- which(used)
  counts <- tabulate(rows[sample.int(length(rows), replace = TRUE)], length(used))
  counts[always] <- 1L
  for (levels in factors) {
    absent <- tabulate(levels[counts > 0], nlevels(levels)) == 0
    counts[used & absent[as.integer(levels)]] <- 1L
  }
  counts
}

#' The coefficients of each bootstrap resample, one to a row
#' @param fit A linear `svrtrim_svr`.
#' @param parts List from `linear_inference()`.
#' @param resamples Integer.
#' @noRd
bootstrap_coefficients <- function(fit, parts, resamples) {
  input <- input_of(fit)
  used <- used_rows(fit)
  factors <- grouping_factors(fit$model)
  alone <- which(parts$design$hat > full_leverage)
  response <- numeric_response(fit$model)
  scale <- rep_len(parts$scale, length(used))[alone]
  refits <- vapply(seq_len(resamples), function(resample) {
    # Resampling cannot show the noise in a row that has a coefficient to itself, so it is drawn.
    noisy <- replace(response, alone, stats::rnorm(length(alone), response[alone], scale))
    weights <- draw_counts(used, factors, alone) * (fit$weights %||% 1)
    refit <- refit_with_weights(with_response(input, noisy), weights, fit$settings, fit$rule)
    c(refit$converged, refit$nobs - refit$df.residual, refit$coefficients)
  }, numeric(2 + length(fit$coefficients)))
  warn_unconverged_refits(refits[1, ] == 1)
  determined <- refits[2, ] >= fit$nobs - fit$df.residual
  check_resamples_left(determined)
  t(refits[-(1:2), determined, drop = FALSE])
}

#' @param determined Logical vector: whether each resample determined every coefficient.
#' @noRd
check_resamples_left <- function(determined) {
  if (all(determined)) return(invisible())
  problem <- paste0(
    sum(!determined), " of ", count_of(length(determined), "resample"),
    " lacked the rows that some coefficient rests on"
  )
  if (mean(determined) < 0.5) abort("unsupported", problem, ". Use `method = \"sandwich\"`.")
  warn("inference", problem, ", and were left out.")
}
