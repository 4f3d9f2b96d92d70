# A kernel fit's sampling error.

# Halves of the rows that are balanced: any two groups of rows are together in half of them
# Returns a list: each row's `group`, and a logical matrix of which groups are `inside` each half.
balanced_halves <- function(weights) {
  rows <- sum(weights > 0)
  doublings <- min(floor(log2(rows)), if (rows > 2000) 4 else 5)
  hadamard <- Reduce(kronecker, rep(list(matrix(c(1, 1, 1, -1), 2)), doublings))
  signs <- hadamard[, -1, drop = FALSE]
  # Swapping halves with their complements leaves every group out of a fair share of them.
  bits <- outer(seq_len(ncol(signs)), 2^(0:3), function(k, bit) k %/% bit %% 2)
  swaps <- (-1)^(bits[, 1] * bits[, 2] + bits[, 3] * bits[, 4])
  list(group = cpp_folds(weights, nrow(signs)), inside = sweep(signs, 2, swaps, "*") > 0)
}

# A kernel fit's sampling error, by refitting halves of its kept rows (McCarthy, 1969)
#
# A half, at twice the weight, differs from the whole fit by as much as that does from its mean.
# Returns a list: the standard errors at the fit's `own` rows and at the `new` ones, their `df`, and
# `deleted` residuals, each from the halves that lack its row.
half_sample_errors <- function(fit, x = NULL, cluster = NULL) {
  input <- input_of(fit)
  weights <- final_weights(fit)
  units <- if (is.null(cluster)) weights else tabulate(cluster[weights > 0], nlevels(cluster))
  if (sum(units > 0) < 8) {
    abort(
      "unsupported", "A kernel fit needs at least 8 ", if (is.null(cluster)) "rows" else "clusters",
      " to measure its own error, but this one has ", sum(units > 0), "."
    )
  }
  halves <- balanced_halves(as.double(units))
  if (!is.null(cluster)) halves$group <- halves$group[cluster]
  count <- ncol(halves$inside)
  settings <- fixed_settings(fit)
  # A standard error takes fewer digits than a fit.
  settings$control$tolerance <- max(settings$control$tolerance, 1e-4)
  if (!is.null(fit$kernel$rank)) settings$kernel$rank <- fit$kernel$rank
  whole <- c(fitted_function(fit), if (!is.null(x)) evaluate_fit(fit, x))
  own <- seq_along(weights)
  squares <- shifts <- absences <- 0
  converged <- logical(count)
  bar <- progress_bar(fit$settings$control)
  on.exit(bar$close())
  for (half in seq_len(count)) {
    bar$update((half - 1) / count)
    inside <- c(FALSE, halves$inside[, half])[halves$group + 1]
    refit <- refit_with_weights(input, 2 * weights * inside, settings)
    change <- c(fitted_function(refit), if (!is.null(x)) evaluate_fit(refit, x)) - whole
    squares <- squares + change^2
    shifts <- shifts + change[own] * !inside
    absences <- absences + !inside
    converged[half] <- refit$converged
  }
  warn_unconverged_refits(converged)
  errors <- sqrt(squares / count)
  list(
    own = errors[own], new = errors[-own], df = count,
    deleted = as.vector(fit$residuals) - (weights > 0) * shifts / pmax(absences, 1)
  )
}
