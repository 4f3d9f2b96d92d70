# The geometry of a linear fit. The core reads the predictors where they lie, so nothing here builds
# the model matrix. Sums are taken over standardised columns, which keeps them well conditioned.

# A direction with less than this share of the largest sum of squares is an exact dependence.
collinear_tolerance <- 1e-11

# A row with more leverage than this has a coefficient to itself.
full_leverage <- 1 - 1e-7

#' The final fit's rows and columns
#' @param fit A linear `svrtrim_svr`.
#' @return A list: the columns `x` and their standardisation; the final `weights`, with mean 1 over
#'   the kept rows, and the `mean_weight` that they had; and a `sample` of the kept rows.
#' @noRd
weighted_columns <- function(fit) {
  weights <- final_weights(fit)
  mean_weight <- sum(weights) / fit$nobs
  if (mean_weight != 1) weights <- weights / mean_weight
  list(
    x = input_of(fit)$x, centre = fit$predictor$centre, spread = fit$predictor$spread,
    intercept = has_intercept(fit), runtime = quiet_runtime(fit$settings$control),
    weights = weights, mean_weight = mean_weight, sample = sample_of_kept(fit)
  )
}

#' @param fit A linear `svrtrim_svr`.
#' @return The list from `weighted_columns()`, with a `basis` that makes them orthonormal and the
#'   `null` directions that it leaves out; each row's `reach`, the variance of a least-squares fit
#'   there in units of the noise's; and its leverage `hat`.
#' @noRd
linear_design <- function(fit) {
  design <- weighted_columns(fit)
  design <- c(design, split_directions(weighted_gram(design, design$weights)))
  design$reach <- row_squares(design, design$basis)
  design$hat <- design$weights * design$reach
  design
}

#' A design that takes every leverage to be zero, which saves two passes over a large table
#' @param fit A linear `svrtrim_svr`.
#' @return As for `linear_design()`, with the `basis` from the sample, its columns `sample_x`
#'   and a single `hat`; or `NULL` if the table is small or the sample shows that leverage matters.
#' @noRd
flat_design <- function(fit) {
  if (fit$nobs < 10 * noise_sample_rows) return(NULL)
  design <- weighted_columns(fit)
  some <- design
  some$x <- predictor_rows(design$x, design$sample)
  weights <- design$weights[design$sample] * fit$nobs / length(design$sample)
  directions <- split_directions(weighted_gram(some, weights))
  if (ncol(directions$null) > 0 || max(weights * row_squares(some, directions$basis)) > 0.05) {
    return(NULL)
  }
  c(design, directions, list(hat = 0, sample_x = some$x))
}

#' @param design List from `linear_design()` or `flat_design()`.
#' @noRd
is_flat <- function(design) is.null(design$reach)

#' @param design List from `linear_design()`.
#' @param weights Numeric vector, zero or more.
#' @noRd
weighted_gram <- function(design, weights) {
  if (length(design$centre) + design$intercept == 0) return(matrix(0, 0, 0))
  cpp_gram(design$x, design$centre, design$spread, design$intercept, weights, design$runtime)
}

#' @param design List from `linear_design()`.
#' @param transform Matrix with a row for each coefficient.
#' @param x List from `predictor_columns()`.
#' @noRd
row_squares <- function(design, transform, x = design$x) {
  if (ncol(transform) == 0 || x$rows == 0) return(numeric(x$rows))
  cpp_row_squares(x, design$centre, design$spread, design$intercept, transform, design$runtime)
}

#' Split the coefficients' space into what the data determine and what they do not
#' @param gram Symmetric matrix.
#' @noRd
split_directions <- function(gram) {
  if (nrow(gram) == 0) return(list(basis = gram, null = gram))
  lengths <- sqrt(diag(gram))
  lengths[lengths == 0] <- 1
  parts <- eigen(gram / tcrossprod(lengths), symmetric = TRUE)
  seen <- parts$values > collinear_tolerance * parts$values[1]
  vectors <- parts$vectors / lengths
  null <- vectors[, !seen, drop = FALSE]
  if (any(!seen)) null <- qr.Q(qr(null))
  basis <- sweep(vectors[, seen, drop = FALSE], 2, sqrt(parts$values[seen]), "/")
  # The penalty shares an effect among collinear columns, which leaves nothing along `null`.
  list(basis = basis - null %*% crossprod(null, basis), null = null)
}

#' The matrix that turns standardised coefficients into those in the data's units
#' @param design List from `linear_design()`.
#' @noRd
unit_map <- function(design) {
  factors <- ifelse(design$spread > 0, 1 / design$spread, 0)
  map <- diag(c(if (design$intercept) 1, factors), length(factors) + design$intercept)
  if (design$intercept) map[1, -1] <- -design$centre * factors
  map
}

#' Which coefficients belong to constant columns, and which to collinear ones
#' @param design List from `linear_design()`.
#' @noRd
undetermined <- function(design) {
  constant <- c(if (design$intercept) FALSE, design$spread == 0)
  map <- unit_map(design)
  along_null <- rowSums((map %*% design$null)^2)
  list(constant = constant, collinear = !constant & along_null > 1e-10 * rowSums(map^2))
}

#' Each coefficient's term, with 0 for the intercept
#' @param fit A linear `svrtrim_svr`.
#' @return A list: `assign`, an integer vector, and the terms' `labels`.
#' @noRd
coefficient_terms <- function(fit) {
  if (is_matrix_frame(fit$model)) {
    return(list(assign = c(0L, seq_along(fit$x_names)), labels = fit$x_names))
  }
  assign <- attr(design_matrix(fit, take_rows(fit$model, 1)), "assign")
  list(assign = assign, labels = attr(fit$terms, "term.labels"))
}
