# Columns that are nearly collinear, as the powers of a calendar year are. The core works on sums of
# products, which lose half the digits, and takes such columns for collinear. A QR decomposition
# tells them apart, and the fit is then solved again on orthonormal columns.

# A column is its own if the others leave more than this share of its length. For a column that was
# given, that is lm()'s limit. One that the formula computed is right to its last digits.
least_length_left <- c(given = 1e-7, computed = 1e-13)

# The same about the column's mean, where the limit is the error of a QR decomposition, or that of
# the iterations which take out several coded factors.
least_spread_left <- function(design) if (length(design$factors) > 1) 1e-7 else 1e-9

# The least length that the others must leave of each standardised column of a dense design
column_floors <- function(design) {
  computed <- grepl("[:^*]|poly[(]", design$x$names)
  limits <- ifelse(computed, least_length_left[["computed"]], least_length_left[["given"]])
  share <- least_spread_left(design)
  vapply(seq_along(design$spread), function(j) {
    if (design$spread[j] == 0) return(Inf)
    values <- predictor_column(design$x, j)
    size <- function(values) sqrt(sum(design$weights * values^2)) / design$spread[j]
    max(limits[j] * size(values), share * size(values - design$centre[j]))
  }, 0)
}

# The `basis` and the `null` directions of a design that has `floors`, as `cpp_whiten()` gives them
qr_directions <- function(design) {
  columns <- vapply(seq_along(design$spread), function(j) {
    (predictor_column(design$x, j) - design$centre[j]) / max(design$spread[j], 1e-300)
  }, numeric(design$x$rows))
  columns[, design$spread == 0] <- 0
  weights <- times_copies(design, design$weights)
  columns <- sqrt(weights) * cbind(if (design$intercept) 1, columns)
  found <- qr(columns, tol = least_length_left[["computed"]])
  own <- found$pivot[seq_len(found$rank)]
  floors <- c(if (design$intercept) 0, design$floors)
  own <- own[abs(diag(found$qr))[seq_along(own)] > floors[own]]
  others <- setdiff(seq_len(ncol(columns)), own)
  basis <- matrix(0, ncol(columns), length(own))
  null <- diag(ncol(columns))[, others, drop = FALSE]
  if (length(own) > 0) {
    found <- qr(columns[, own, drop = FALSE], tol = 0)
    basis[own, ] <- backsolve(qr.R(found), diag(length(own)))
    null[own, ] <- -qr.coef(found, columns[, others, drop = FALSE])
  }
  list(basis = basis, null = null)
}

# The fit solved again, or `NULL` if no more of its columns can be told apart, or if its penalty is
# too large to be the same on orthonormal columns
orthonormal_refit <- function(fit) {
  if (32 * nrow(fit$model) * length(fit$predictor$spread) > 2^30 * fit$settings$control$memory_gb) {
    return(NULL)
  }
  fit$nearly_collinear <- TRUE
  design <- with_directions(weighted_columns(fit, dummies = FALSE))
  if (design_rank(design) <= fit$rank) return(NULL)
  basis <- design$basis[, seq_len(ncol(design$basis)) > design$intercept, drop = FALSE]
  columns <- asplit(design_times(design, basis * sqrt(fit$nobs)), 2)
  input <- columns_input(fit, regression_target(input_of(fit)), columns, design$factors)
  settings <- replace(fit$settings, c("cost", "scale"), list(NULL, TRUE))
  inner <- refit_with_weights(input, final_weights(fit), settings)
  # The default cost grows with what the penalty asks for each unit of the fit.
  penalties <- penalty_curvatures(fit, design) * fit$cost * design$mean_weight
  default <- inner$cost * max(fit$nobs * sum(penalties * basis^2) / ncol(basis), 1)
  fit$cost <- fit$settings$cost %||% default
  if (fit$cost < default / 1000) return(NULL)
  copied <- c("epsilon", "converged", "duality_gap", "iterations", "rank", "df.residual")
  fit[copied] <- inner[copied]
  fit[c("dual", "objective")] <- lapply(inner[c("dual", "objective")], `*`, fit$cost / inner$cost)
  fit$support <- fit$rows[inner$support]
  fit$residuals[] <- inner$residuals
  fit$fitted.values[] <- inner$fitted.values + (fit$offset %||% 0)
  slopes <- inner$coefficients[has_constant(fit) + seq_len(ncol(basis))] * sqrt(fit$nobs)
  slopes <- utils::tail(drop(unit_map(design) %*% (basis %*% slopes)), length(design$spread))
  with_slopes(fit, slopes, design)
}

# A fit with new coefficients for its dense columns, and the intercept and effects that then give
# its fitted values
with_slopes <- function(fit, slopes, design) {
  x <- input_of(fit)$x
  sizes <- vapply(x$factors, nlevels, 0)
  rest <- fitted_function(fit) - probe_values(fit, c(slopes, numeric(sum(sizes))), x)
  intercept <- stats::weighted.mean(rest, design$weights)
  effects <- NULL
  if (has_coded(fit)) {
    effects <- drop(absorb(design, as.matrix(rest))$effects)
    references <- effects[cumsum(sizes) - sizes + 1] * x$references
    effects <- effects - rep(references, sizes)
    intercept <- sum(references)
  }
  fit$norm <- sqrt(sum((slopes * if (fit$settings$scale) design$spread else 1)^2, effects^2 / 4))
  values <- c(if (has_constant(fit)) intercept, in_matrix_order(c(slopes, effects), x))
  fit$coefficients <- with_names(values, c(if (has_constant(fit)) "(Intercept)", fit$x_names))
  set_absorbed_apart(fit)
}

# An exact dependence leaves only rounding error along the null directions
is_nearly_collinear <- function(design, fit) {
  rounding <- if (is.null(design$floors)) 1e-20 else 1e-28
  sum(design$weights * row_squares(design, design$null)) / fit$nobs > rounding * ncol(design$null)
}

# Whether a QR decomposition might find columns that the solver lost
# `design`, `within`: its dense columns with their directions, and the same within any levels.
may_have_more_rank <- function(fit, design, within) {
  if (!is.null(design$floors)) return(FALSE)
  is_nearly_collinear(design, fit) ||
    !is.null(within) && (design_rank(within) > fit$rank || is_nearly_collinear(within, fit))
}

warn_nearly_collinear <- function(design) {
  names <- design$x$names[utils::tail(undetermined(design)$collinear, length(design$x$names))]
  warn(
    "data", "The columns ", listing(names, "`"), " are so nearly collinear that they were ",
    "fitted as if they were, which leaves out part of the model. Centre their variables, or ",
    "use poly() for powers."
  )
}

warn_judged_collinear <- function() {
  warn(
    "data", "Some columns are so nearly collinear that the rule judged the rows without part of ",
    "the model, though the final fit has all of it. Centre their variables, or use poly() for ",
    "powers."
  )
}
