# What constant and collinear columns leave undetermined. The fit still has a number for each such
# coefficient, which only the penalty chose, so every route to a test or a prediction checks here.

# A combination of coefficients is estimable if less than this share of its squared length lies
# along the null directions.
estimable_tolerance <- 1e-10

# Whether a linear fit has more coefficients than its rows determine
is_rank_deficient <- function(fit) {
  # Absorbed effects that the rows do not determine may leave every slope determined.
  lacks_rank(fit) && !identical(ncol(fit[["null_space"]]$null), 0L)
}

# The same, counting the absorbed effects
lacks_rank <- function(fit) {
  is_linear(fit) && fit$rank < length(fit$coefficients) + length(fit[["absorbed"]])
}

# Whether a fit has a coefficient for every row or more. It then predicts by its penalty, as a
# kernel fit does, and has no standard errors.
is_wide <- function(fit) fit$rank >= fit$nobs

# What the model must remember to tell which new rows it can predict
# Returns as much of the list from `with_directions()` as the functions here read.
null_space <- function(fit) {
  fit[["null_space"]] %||%
    with_directions(weighted_columns(fit))[c("centre", "spread", "intercept", "null")]
}

# Which coefficients belong to constant columns, and which to collinear ones
undetermined <- function(design) {
  constant <- c(if (design$intercept) FALSE, design$spread == 0)
  list(constant = constant, collinear = !constant & along_null(design, unit_map(design)))
}

# Which of a fit's coefficients the data do not determine
is_aliased <- function(fit) {
  if (!is_rank_deficient(fit)) return(logical(length(fit$coefficients)))
  Reduce(`|`, undetermined(null_space(fit)))
}

# Whether each combination of standardised coefficients has a part that the data do not determine
along_null <- function(design, combinations) {
  rowSums((combinations %*% design$null)^2) > estimable_tolerance * rowSums(combinations^2)
}

# Whether the data determine each combination of the coefficients
is_estimable <- function(design, combinations) {
  # A constant column must be at its one value for each unit of the intercept.
  constant <- which(design$spread == 0)
  expected <- outer(combinations[, 1] * design$intercept, design$centre[constant])
  moved <- abs(combinations[, constant + design$intercept] - expected) > 1e-12 * abs(expected)
  rowSums(moved) == 0 & !along_null(design, combinations %*% unit_map(design))
}

# Rows that break a dependence among the fit's columns, so that the data say nothing about them
outside_span <- function(design, x) {
  if (ncol(design$null) == 0) return(integer())
  lengths <- row_squares(design, diag(nrow(design$null)), x)
  outside <- row_squares(design, design$null, x) > estimable_tolerance * lengths
  for (j in which(design$spread == 0)) {
    constant <- design$centre[j]
    outside <- outside | abs(predictor_column(x, j) - constant) > 1e-12 * abs(constant)
  }
  which(outside)
}

# The rows whose predictions the data do not determine
inestimable_rows <- function(fit, x) {
  probe <- fit[["null_probe"]]
  if (!is.null(probe)) return(which(abs(probe_values(fit, probe$coefficients, x)) > probe$limit))
  if (!is_rank_deficient(fit) || lacks_null_space(fit)) return(integer())
  outside_span(c(null_space(fit), list(runtime = quiet_runtime(fit$settings$control))), x)
}

# Keep a new fit's null space, once the columns that are only nearly collinear are told apart
#
# Exact dependence loses nothing. But where the solver had to treat columns as collinear that are
# not, the fit lacks a direction that the model asked for.
with_null_space <- function(fit) {
  if (!lacks_rank(fit) || lacks_null_space(fit)) return(fit)
  dense <- dense_design(fit)
  design <- with_directions(dense)
  within <- if (has_coded(fit)) with_directions(within_levels(dense, leverage = FALSE))
  refit <- if (may_have_more_rank(fit, design, within)) orthonormal_refit(fit)
  if (!is.null(refit)) {
    if (!is.null(fit[["rule"]])) warn_judged_collinear()
    return(with_null_space(refit))
  }
  if (is_nearly_collinear(design, fit)) warn_nearly_collinear(design)
  if (has_coded(fit)) with_level_null_space(fit, dense, design, within) else keep_null(fit, design)
}

keep_null <- function(fit, design) {
  replace(fit, "null_space", list(design[c("centre", "spread", "intercept", "null")]))
}

# The same for a fit with coded factors
# `dense`, `design`, `within`: its dense design, then with its directions, then within the levels.
with_level_null_space <- function(fit, dense, design, within) {
  fit$null_probe <- null_probe(fit, dense, within$null)
  if (has_absorbed(fit) && ncol(within$null) > ncol(design$null)) warn_absorbed_columns(within)
  # An ordinary factor's null space needs its dummies, so it waits until it is asked for.
  if (!all(attr(fit$terms, "coded") %in% attr(fit$terms, "absorbed"))) return(fit)
  keep_null(fit, within)
}

# The effects are not printed, so nothing else would show that they share a column's coefficient
warn_absorbed_columns <- function(design) {
  warn(
    "data", "The absorbed effects determine ",
    listing(design$x$names[undetermined(design)$collinear], "`"), ", or a combination of them, so ",
    "such a coefficient is arbitrary and has no standard error. Leave it out."
  )
}
