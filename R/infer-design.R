# The geometry of a linear fit. The core reads the predictors where they lie, so nothing here builds
# the model matrix. Sums are taken over standardised columns, which keeps them well conditioned.

# A row with more leverage than this has a coefficient to itself.
full_leverage <- 1 - 1e-7

# Beyond this variance inflation, sums of products lose too many digits unless the columns are
# made orthonormal first.
high_inflation <- 1e6

# The final fit's rows and the columns of its coefficients, within any absorbed levels
# `dummies`: `FALSE` takes an ordinary coded factor as absorbed, which serves wherever rows are
# described and not coefficients.
# Returns the list from `dense_design()` or `within_levels()`.
weighted_columns <- function(fit, dummies = TRUE, leverage = FALSE) {
  if (dummies) fit <- with_dummies(fit)
  design <- dense_design(fit)
  if (has_coded(fit)) within_levels(design, leverage) else design
}

# The final fit's rows and dense columns
# Returns a list: the columns `x` and their standardisation; the final `weights`, with mean 1 over
# the kept rows, and the `mean_weight` that they had; the `loss_weights`, which are those times the
# `loss_factors`; a `sample` of the kept rows; any coded `factors`; and if the columns are
# nearly collinear, their `floors`.
dense_design <- function(fit) {
  weights <- final_weights(fit)
  mean_weight <- sum(weights) / fit$nobs
  if (mean_weight != 1) weights <- weights / mean_weight
  factors <- loss_factors(fit$settings, fit$weights)
  x <- input_of(fit)$x
  design <- list(
    loss_factors = factors, loss_weights = if (length(factors) > 1) weights * factors else weights,
    x = x[names(x) != "factors"], factors = x$factors,
    centre = fit$predictor$centre, spread = fit$predictor$spread,
    intercept = has_constant(fit), runtime = quiet_runtime(fit$settings$control),
    weights = weights, mean_weight = mean_weight, sample = sample_of_kept(fit)
  )
  if (isTRUE(fit[["nearly_collinear"]])) design$floors <- column_floors(design)
  design
}

# The final fit's columns, with the directions that they determine and each row's leverage
# `copies`: for a sample of a table, how many of the table's rows each stands for.
# Returns the list from `with_directions()`, with each row's `unit_variance`, the variance of a
# least-squares fit there in units of the noise's, and its leverage `hat`.
linear_design <- function(fit, dummies = TRUE, copies = NULL) {
  design <- weighted_columns(fit, dummies, leverage = TRUE)
  if (any(copies != 1)) design$copies <- copies
  design <- with_directions(design)
  design$unit_variance <- row_squares(design, design$basis)
  if (is_within(design)) design$unit_variance <- design$unit_variance + design$level_variance
  design$hat <- design$weights * design$unit_variance
  # Among many levels the leverage is approximate.
  if (is_within(design)) design$hat <- pmin(design$hat, 1)
  design
}

# A design that takes every leverage to be zero, which saves two passes over a large table
# Returns as for `linear_design()`, with the `basis` from the sample, its columns `sample_x` and a
# single `hat`; or `NULL` if the table is small or the sample shows that leverage matters.
sampled_design <- function(fit) {
  if (fit$nobs < 10 * noise_sample_rows || has_absorbed(fit)) return(NULL)
  design <- weighted_columns(fit)
  some <- design
  some$x <- predictor_rows(design$x, design$sample)
  some$weights <- design$weights[design$sample] * fit$nobs / length(design$sample)
  some <- with_directions(some)
  hat <- max(some$weights * row_squares(some, some$basis))
  # Among all the rows, that row's leverage is smaller by the sample's share of them.
  if (ncol(some$null) > 0 || hat > min(0.005 * fit$nobs / noise_sample_rows, 0.25)) return(NULL)
  c(design, some[c("basis", "null", "ill_conditioned")], list(hat = 0, sample_x = some$x))
}

# Whether a design is from `sampled_design()`
is_sampled <- function(design) is.null(design$unit_variance)

# Whether a design has the leverage of each of a table's rows
has_every_row <- function(design) !is_sampled(design) && is.null(design$copies)

# Split the coefficients' space, as the solver does, into what the data determine and the rest
# Returns the design, with a `basis` that makes its columns orthonormal, the orthonormal `null`
# directions that the basis leaves out, and whether the columns are `ill_conditioned`.
with_directions <- function(design) {
  gram <- weighted_gram(design, design$weights)
  if (nrow(gram) == 0) return(c(design, list(basis = gram, null = gram, ill_conditioned = FALSE)))
  found <- if (is.null(design$floors)) cpp_whiten(gram, design$runtime) else qr_directions(design)
  design$null <- if (ncol(found$null) > 0) qr.Q(qr(found$null, tol = 0)) else found$null
  # The penalty shares an effect among collinear columns, which leaves nothing along `null`.
  design$basis <- found$basis - design$null %*% crossprod(design$null, found$basis)
  design$ill_conditioned <- max(diag(gram) * rowSums(found$basis^2)) > high_inflation
  if (design$ill_conditioned && ncol(design$basis) > 0) {
    design$basis <- design$basis %*% matrix_power(basis_gram(design, design$weights), -0.5)
  }
  design
}

# The weighted sums of products of the standardised columns
weighted_gram <- function(design, weights) {
  if (length(design$centre) + design$intercept == 0) return(matrix(0, 0, 0))
  as_core_error(cpp_gram(design, times_copies(design, weights), NULL))
}

times_copies <- function(design, weights) {
  if (is.null(design$copies)) weights else design$copies * weights
}

# The same sums, in the coordinates of the design's basis
basis_gram <- function(design, weights) {
  if (design$ill_conditioned) return(cpp_gram(design, times_copies(design, weights), design$basis))
  crossprod(design$basis, weighted_gram(design, weights) %*% design$basis)
}

# The squared length of each standardised row, after a transform
row_squares <- function(design, transform, x = design$x) {
  if (ncol(transform) == 0 || x$rows == 0) return(numeric(x$rows))
  design$x <- x
  cpp_row_squares(design, transform)
}

# The standardised columns times a matrix, and their products with a value for each row
design_times <- function(design, coefficients) {
  raw <- unit_map(design) %*% coefficients
  columns <- column_matrix(design$x)
  slopes <- raw[seq_along(design$spread) + design$intercept, , drop = FALSE]
  product <- as.matrix(columns %*% rbind(matrix(0, design$x$skip, ncol(raw)), slopes))
  if (design$intercept) sweep(product, 2, raw[1, ], "+") else product
}

design_cross <- function(design, values) {
  sums <- utils::tail(as.vector(values %*% column_matrix(design$x)), length(design$spread))
  crossprod(unit_map(design), c(if (design$intercept) sum(values), sums))
}

column_matrix <- function(x) {
  if (length(x$blocks) == 0) return(matrix(0, x$rows, 0))
  if (is_grid(x$blocks[[1]])) x$blocks[[1]] else do.call(cbind, x$blocks)
}

# The matrix that turns standardised coefficients into those in the data's units
unit_map <- function(design) {
  factors <- ifelse(design$spread > 0, 1 / design$spread, 0)
  map <- diag(c(if (design$intercept) 1, factors), length(factors) + design$intercept)
  if (design$intercept) map[1, -1] <- -design$centre * factors
  map
}

# The matrix that turns coefficients in the data's units into standardised ones
standard_map <- function(design) {
  map <- diag(c(if (design$intercept) 1, design$spread), length(design$spread) + design$intercept)
  if (design$intercept) map[1, -1] <- design$centre
  map
}

# The standardised columns, in the coordinates of the design's basis
basis_columns <- function(design) {
  basis <- design$basis
  if (ncol(basis) > 0) qr.coef(qr(basis, tol = 0), diag(nrow(basis))) else t(basis)
}

# Each coefficient's term, with 0 for the intercept
# Returns a list: `assign`, an integer vector, and the terms' `labels`.
coefficient_terms <- function(fit) {
  if (is_matrix_frame(fit$model)) {
    return(list(assign = c(0L, seq_along(fit$x_names)), labels = fit$x_names))
  }
  assign <- attr(design_matrix(fit, take_rows(fit$model, 1)), "assign")
  list(assign = assign, labels = attr(slope_terms(fit$terms), "term.labels"))
}
