# Dummies of small levels are effects, whichever side of a bar they stand on. The coefficients that
# they leave, the slopes, get the covariance that they would have with those effects absorbed.
#
# In a design's orthonormal coordinates, let Q span what the effects leave of the slopes' columns,
# V be the covariance and W that of the slopes alone, within the effects. Then V becomes T V T',
#   T = I - Q Q' + Q W^(1/2) (Q' V Q)^(-1/2) Q',
# which puts W in place of Q' V Q and keeps the correlations with the effects.

# A factor with fewer levels than this is taken for a treatment, and never for a set of groups.
fewest_effect_levels <- 5

# The sets of effects among a fit's coefficients: the factor with most levels, and then every
# factor with its interactions, so that the other factors' coefficients are within the first
# Returns a list of lists: the effects' `factors`, the absorbed ones included, and which
# coefficients are their `dummies`, and which are `slopes`. The rest are the interactions.
effect_sets <- function(fit) {
  absorbed <- absorbed_factors(fit$model)
  levels <- sum(vapply(absorbed, nlevels, 0))
  least <- slight_leverage * fit$nobs
  count <- length(fit$coefficients)
  if (count < fewest_effect_levels || levels + count < least) return(list())
  found <- factor_terms(fit)
  if (!any(found$involved)) found <- dummy_runs(fit)
  new_set <- function(chosen, effects) {
    dummies <- seq_len(count) %in% c(unlist(found$columns[chosen]), if (has_intercept(fit)) 1)
    slopes <- !dummies & !effects
    list(factors = c(absorbed, found$factors[chosen]), dummies = dummies, slopes = slopes)
  }
  finest <- which.max(lengths(found$columns))
  if (any(vapply(absorbed, nlevels, 0) > max(lengths(found$columns), 0))) finest <- NULL
  sets <- unique(c(
    if (length(finest) > 0) list(new_set(finest, FALSE)),
    if (any(found$involved)) list(new_set(seq_along(found$factors), found$involved))
  ))
  # Among many rows, a few more effects change nothing and would only cost their refits.
  if (fit$nobs > noise_sample_rows) levels <- 0
  Filter(function(set) levels + sum(!set$slopes) >= least, sets)
}

# The factors that a formula has before any bar
# Returns a list: the main effects' `factors` and their coefficients' `columns`, and which
# coefficients are `involved`: of a term that has such a factor, or that such a term contains.
factor_terms <- function(fit) {
  if (is_matrix_frame(fit$model) || has_plain_terms(fit$model)) return(NULL)
  membership <- attr(slope_terms(fit$terms), "factors") > 0
  variables <- .subset(fit$model, seq_len(nrow(membership)))
  many <- vapply(variables, nlevels, 0) >= fewest_effect_levels
  holders <- which(colSums(membership[many, , drop = FALSE]) > 0)
  contained <- which(rowSums(crossprod(membership, !membership[, holders, drop = FALSE]) == 0) > 0)
  main <- holders[colSums(membership)[holders] == 1]
  assign <- coefficient_terms(fit)$assign
  list(
    factors = term_variables(fit$model, names(main)), involved = assign %in% contained,
    columns = lapply(main, function(term) which(assign == term))
  )
}

# The same for dummies that the user made: adjacent columns of 0 and 1 that exclude each other
dummy_runs <- function(fit) {
  if (has_coded(fit) && !has_absorbed(fit)) fit <- with_dummies(fit)
  x <- input_of(fit)$x
  found <- list()
  run <- NULL
  codes <- integer(x$rows)
  for (j in seq_len(length(fit$x_names) + 1)) {
    values <- if (j <= length(x$names)) predictor_column(x, j) else NA
    ones <- if (is_binary(values)) which(values == 1)
    if (!is.null(run) && (is.null(ones) || any(codes[ones] > 0))) {
      if (length(run) + 1 >= fewest_effect_levels) {
        found$factors <- c(found$factors, list(as_groups(codes)))
        found$columns <- c(found$columns, list(run + has_intercept(fit)))
      }
      run <- NULL
      codes[] <- 0L
    }
    if (!is.null(ones)) run <- c(run, j)
    codes[ones] <- j
  }
  c(found, list(involved = seq_along(fit$coefficients) %in% unlist(found$columns)))
}

# The factors whose effects are absorbed, or count as if they were
effect_factors <- function(fit) {
  sets <- if (inherits(fit, "svrtrim_svr") && is_linear(fit)) effect_sets(fit)
  if (length(sets) > 0) sets[[length(sets)]]$factors else absorbed_factors(fit$model)
}

# The design of the slopes alone, as `linear_design()` gives it for absorbed effects
# `set`: one of `effect_sets()`.
# Returns `NULL` if the effects determine every slope. Otherwise it also has the `set`, Q as its
# `rotation`, and the `outer` design.
within_effects <- function(design, set) {
  rotation <- own_span(design, set$slopes)
  if (ncol(rotation) == 0) return(NULL)
  left <- design_times(design, design$basis %*% rotation)
  spread <- design$spread[set$slopes[seq_along(design$spread) + design$intercept]]
  loadings <- crossprod(rotation, basis_columns(design)[, set$slopes, drop = FALSE])
  values <- left %*% sweep(loadings, 2, spread, "*")
  inner <- design
  inner$x <- list(blocks = list(values), rows = nrow(values), skip = 0)
  changed <- list(
    centre = 0 * spread, spread = spread, intercept = FALSE, factors = set$factors,
    basis = (design$basis %*% rotation)[set$slopes, , drop = FALSE],
    level_rank = design_rank(design) - ncol(rotation),
    level_variance = pmax(design$unit_variance - rowSums(left^2), 0),
    interaction_rank = ncol(own_span(design, !set$dummies)) - ncol(rotation),
    set = set, rotation = rotation, outer = design
  )
  replace(inner, names(changed), changed)
}

# An orthonormal basis, in a design's coordinates, of what the other columns leave of some columns
own_span <- function(design, chosen) {
  rows <- t(design$basis[chosen, , drop = FALSE])
  if (any(chosen) && ncol(design$null) > 0) {
    found <- svd(design$null[chosen, , drop = FALSE], nu = sum(chosen), nv = 0)
    estimable <- seq_len(sum(chosen)) > sum(found$d^2 > estimable_tolerance)
    rows <- rows %*% found$u[, estimable, drop = FALSE]
  }
  if (ncol(rows) > 0) qr.Q(qr(rows, tol = 0)) else rows
}

# Give the slopes the covariance and the bread that they have within the effects
# `parts`: from `linear_inference()`.
# `inner`: the same for a design from `within_effects()`.
with_slope_parts <- function(parts, inner) {
  basis <- parts$design$basis
  rotation <- inner$design$rotation
  coordinates <- crossprod(rotation, basis_columns(parts$design))
  own <- coordinates[, inner$design$set$slopes, drop = FALSE]
  transform <- function(old, new) {
    stretch <- matrix_power(new, 0.5) %*% matrix_power(old, -0.5) - diag(ncol(rotation))
    diag(nrow(basis)) + basis %*% rotation %*% stretch %*% coordinates
  }
  parts$root <- transform(
    tcrossprod(coordinates %*% parts$root), tcrossprod(own %*% inner$root)
  ) %*% parts$root
  map <- transform(
    coordinates %*% tcrossprod(parts$bread, coordinates), own %*% tcrossprod(inner$bread, own)
  )
  parts$bread <- map %*% tcrossprod(parts$bread, map)
  if (!is.null(inner$lopsided)) {
    parts$lopsided <- replace(
      parts$lopsided %||% logical(nrow(basis)), inner$design$set$slopes, inner$lopsided
    )
  }
  parts$slope_design <- inner$design
  parts
}

# What the rows' curvatures must be multiplied by, for the effects' own standard errors
#
# Deleted residuals in small levels are spread out, so their density understates the curvature.
# Under normal noise its mean is sum(slope * residual) over least squares' sum of squares (Stein's
# identity), which is compared with the density that such noise would show.
stein_factor <- function(fit, parts) {
  if (fit$loss == "gaussian") return(1)
  design <- parts$design
  residuals <- clipped(fit$residuals, parts)
  explained <- crossprod(design$basis, design_cross(design, design$weights * residuals))
  curvature <- sum(design$loss_weights * parts$slopes * residuals) /
    (sum(design$weights * residuals^2) - sum(explained^2))
  spare <- (design$weights > 0) * (1 - design$hat)
  size <- sqrt(sum(spare * (clipped(parts$deleted, parts) / parts$scale)^2) / sum(spare))
  shown <- spare * design$loss_weights * smoothed_curvature(fit, 0, size * parts$scale)
  factor <- curvature * sum(spare * design$weights) / sum(shown)
  if (isTRUE(factor > 0 && is.finite(factor))) factor else 1
}

# What a within design's effects leave of a value for each row
less_effects <- function(design, values) {
  outer <- design$outer %||% design
  if (is_within(outer)) values <- drop(absorb(outer, as.matrix(values))$residuals)
  if (is.null(design$outer)) return(values)
  coordinates <- crossprod(outer$basis, design_cross(outer, outer$weights * values))
  coordinates <- coordinates - design$rotation %*% crossprod(design$rotation, coordinates)
  values - drop(design_times(outer, outer$basis %*% coordinates))
}

# A function from a change in the response to the loss's slopes, once the effects have followed it
profile_slopes <- function(fit, design) {
  slopes <- design$set$slopes %||% TRUE
  interactions <- which(!slopes & !design$set$dummies %||% TRUE) - has_intercept(fit)
  fit$coefficients[slopes] <- 0
  response <- unname(fit$residuals) + evaluate_fit(fit, input_of(fit)$x)
  x <- if (length(interactions) > 0) input_of(with_dummies(fit))$x
  columns <- lapply(interactions, predictor_column, x = x)
  input <- columns_input(fit, response, columns, design$factors)
  settings <- fixed_settings(fit)
  function(change) {
    shifted <- with_response(input, response + change)
    loss_slopes(refit_with_weights(shifted, final_weights(fit), settings))
  }
}
