# Wald tests, in coordinates that make the fit's columns orthonormal. A smaller model is a subspace
# there, so collinear columns and the coding of factors make no difference.

#' @param fit A linear `svrtrim_svr`.
#' @param found List from `coefficient_covariance()`.
#' @return A list, in those coordinates: the standardised `columns`, the `estimate` and its
#'   `covariance`; and whether tests are `valid`.
#' @noRd
wald_space <- function(fit, found) {
  design <- found$parts$design
  basis <- design$basis
  columns <- if (ncol(basis) > 0) qr.coef(qr(basis, tol = 0), diag(nrow(basis))) else t(basis)
  standardise <- diag(c(if (design$intercept) 1, design$spread), ncol(columns))
  if (design$intercept) standardise[1, -1] <- design$centre
  map <- columns %*% standardise
  covariance <- if (is.null(found$draws)) {
    tcrossprod(columns %*% found$parts$root)
  } else {
    stats::cov(tcrossprod(found$draws, map))
  }
  list(
    columns = columns, estimate = map %*% fit$coefficients, covariance = covariance,
    valid = !found$trust$withheld && !any(found$trust$shrunk)
  )
}

#' How far the estimate lies from a smaller model, as a chi-squared statistic and its `df`
#' @param space List from `wald_space()`.
#' @param span Matrix: the smaller model's columns.
#' @noRd
wald_distance <- function(space, span) {
  size <- nrow(span)
  # A column that is only rounding error spans nothing.
  span <- span[, colSums(span^2) > 1e-20, drop = FALSE]
  smaller <- qr(span, tol = 1e-6)
  df <- size - smaller$rank
  if (df == 0) return(c(df = 0, chisq = 0))
  if (!space$valid) return(c(df = df, chisq = NA))
  rest <- qr.Q(smaller, complete = TRUE)[, smaller$rank + seq_len(df), drop = FALSE]
  effects <- crossprod(rest, space$estimate)
  precision <- matrix_power(crossprod(rest, space$covariance %*% rest), -1)
  c(df = df, chisq = drop(crossprod(effects, precision %*% effects)))
}

#' The F test of some coefficients, in the model that lacks some others
#' @param space List from `wald_space()`.
#' @param tested,ignored Integer vectors: the coefficients' positions.
#' @noRd
wald_test <- function(space, tested, ignored = integer()) {
  without <- function(positions) wald_distance(space, space$columns[, -positions, drop = FALSE])
  as_f_test(without(c(tested, ignored)) - if (length(ignored) > 0) without(ignored) else 0)
}

#' @param distance Numeric vector from `wald_distance()`.
#' @noRd
as_f_test <- function(distance) {
  df <- distance[["df"]]
  c(df = df, F = if (df > 0) max(distance[["chisq"]], 0) / df else NA)
}
