# Wald tests, in coordinates that make the fit's columns orthonormal. A smaller model is a subspace
# there, so collinear columns and the coding of factors make no difference.

# A linear fit and its covariance, `found` by `coefficient_covariance()`, in those coordinates
# Returns the standardised `columns` and those in the data's units, `raw`; the `estimate` and its
# `covariance`; the columns whose variance is `unknown`; whether tests are `valid`; and the `most`
# constraints that the covariance can test at once.
wald_space <- function(fit, found) {
  columns <- basis_columns(found$parts$design)
  raw <- columns %*% standard_map(found$parts$design)
  list(
    columns = columns, raw = raw, estimate = raw %*% fit$coefficients,
    covariance = tcrossprod(columns %*% found$root), unknown = raw[, found$unknown, drop = FALSE],
    valid = !found$caveats$withheld && !any(found$caveats$shrunk),
    most = min(if (!is.null(found$cluster)) found$df, nrow(found$draws) - 1, Inf)
  )
}

# How far the estimate lies from the `span` of a smaller model's columns: a chi-squared and its `df`
wald_distance <- function(space, span) {
  size <- nrow(span)
  # A column that is only rounding error spans nothing.
  span <- span[, colSums(span^2) > 1e-20, drop = FALSE]
  # The solver has already decided the rank, so this passes over exact dependence only.
  smaller <- qr(span, tol = 1e-8)
  df <- size - smaller$rank
  if (df == 0) return(c(df = 0, chisq = 0))
  rest <- qr.Q(smaller, complete = TRUE)[, smaller$rank + seq_len(df), drop = FALSE]
  unknown <- colSums(crossprod(rest, space$unknown)^2) > 1e-16 * colSums(space$unknown^2)
  if (!space$valid || df > space$most || any(unknown)) return(c(df = df, chisq = NA))
  effects <- crossprod(rest, space$estimate)
  precision <- matrix_power(crossprod(rest, space$covariance %*% rest), -1)
  c(df = df, chisq = drop(crossprod(effects, precision %*% effects)))
}

# The F test of the `tested` coefficients, in the model that lacks the `ignored` ones
# `columns`: centred ones serve unless the intercept is tested.
wald_test <- function(space, tested, ignored = integer(), columns = space$columns) {
  without <- function(positions) wald_distance(space, columns[, -positions, drop = FALSE])
  as_f_test(without(c(tested, ignored)) - if (length(ignored) > 0) without(ignored) else 0)
}

as_f_test <- function(distance) {
  df <- distance[["df"]]
  c(df = df, F = if (df > 0) max(distance[["chisq"]], 0) / df else NA)
}
