# Inference within the levels of coded factors. The dense columns are replaced by what the factors
# leave of them (Frisch and Waugh), and the rest of the inference runs on those.

# Below this mean leverage, the effects change the slopes' curvature by under 2%.
slight_leverage <- 0.02

# Least squares on the coded factors alone
# `leverage`: whether to find each row's `variance` too.
absorb <- function(design, values, leverage = FALSE) {
  # With no references, the levels' effects hold the intercept.
  x <- list(
    blocks = list(), rows = nrow(values), skip = 0, factors = design$factors,
    references = logical(length(design$factors))
  )
  as_core_error(cpp_absorb(x, values, design$weights, leverage, design$runtime))
}

# A design's columns less their fit by its factors
# `leverage`: whether to find the `level_variance`, the factors' part in `unit_variance`.
# Returns the design, with no intercept, and with the factors' `level_rank`.
within_levels <- function(design, leverage) {
  columns <- seq_along(design$centre)
  values <- vapply(columns, function(j) {
    (predictor_column(design$x, j) - design$centre[j]) * (design$spread[j] > 0)
  }, numeric(design$x$rows))
  dim(values) <- c(design$x$rows, length(columns))
  found <- absorb(design, values, leverage)
  squares <- function(values) drop(crossprod(design$weights, values^2))
  left <- found$residuals
  left[, squares(left) <= least_spread_left(design)^2 * squares(values)] <- 0
  design$x <- list(blocks = list(left), rows = nrow(left), skip = 0, names = design$x$names)
  design$centre[] <- 0
  design$intercept <- FALSE
  c(design, list(level_rank = found$rank, level_variance = if (leverage) found$variance))
}

# Whether a design is from `within_levels()` or `within_effects()`
is_within <- function(design) !is.null(design$level_rank)

# How many independent coefficients a design has, levels included
design_rank <- function(design) ncol(design$basis) + (design$level_rank %||% 0)

# The coefficients of a design's columns
design_coefficients <- function(fit, design) fit$coefficients[design$set$slopes %||% TRUE]

# The factors' part in each row's leverage
level_hat <- function(design) pmin(design$weights * design$level_variance, full_leverage)

# A within design's columns, made orthonormal
within_columns <- function(design) design$x$blocks[[1]] %*% (unit_map(design) %*% design$basis)

# Residuals held within three of their local standard deviations
clipped <- function(residuals, parts) {
  pmin(pmax(unname(residuals), -3 * parts$scale), 3 * parts$scale)
}

# What the rows' curvatures must be multiplied by, since the effects follow the slopes
#
# A level with few rows has much of its curvature on a corner of the loss, where no density of
# residuals shows it. So the responses are nudged each way within their levels, the effects are
# fitted again, and the change in the scores is compared with what the curvatures predict.
# `shares`: each row's part in the bread.
curvature_factor <- function(fit, parts, shares) {
  design <- parts$design
  if (fit$loss == "gaussian" || design$level_rank < slight_leverage * fit$nobs) return(1)
  # This direction does not depend on the units, nor on the order of rows or columns.
  direction <- drop(design$x$blocks[[1]] %*% design_coefficients(fit, design))
  moved <- design$weights > 0 & abs(direction) > 1e-6 * mean(abs(direction))
  # The scale is that of the deleted residuals, which in small levels are far wider than the noise.
  sizes <- (less_effects(design, clipped(fit$residuals, parts)) / parts$scale)[design$weights > 0]
  width <- sqrt(sum(sizes^2) / max(fit$df.residual, 1)) * bandwidth_factor * fit$nobs^-0.2
  steps <- ifelse(moved, sign(direction) * parts$scale * width, 0)
  nudge <- less_effects(design, steps)
  slopes <- profile_slopes(fit, design)
  change <- sum(design$loss_weights * nudge * (slopes(nudge) - slopes(-nudge))) / 2
  factor <- change / sum(shares * nudge^2)
  if (isTRUE(factor > 0)) factor else 1
}

# The kept rows that say something of the slopes: those not alone in a level, even in turn
rows_with_company <- function(kept, factors) {
  repeat {
    count <- sum(kept)
    for (groups in factors) kept <- kept & (tabulate(groups[kept], nlevels(groups)) > 1)[groups]
    if (sum(kept) == count) return(kept)
  }
}

# The sandwich's meat for clusters, with fixest's default correction
#
# An effect that is nested in the clusters costs no degrees of freedom, since its rows' scores are
# summed anyway.
# Returns as for `cluster_meat()`, and which coefficients are `lopsided`: one cluster holds most of
# what is known about them.
within_cluster_meat <- function(design, slopes, cluster) {
  kept <- rows_with_company(design$weights > 0, design$factors)
  codes <- as.integer(cluster)
  free <- vapply(design$factors, function(groups) {
    levels <- as.integer(groups)[kept]
    home <- replace(integer(nlevels(groups)), levels, codes[kept])
    if (all(home[levels] == codes[kept])) 0 else sum(home > 0) - 1
  }, 0)
  count <- max(sum(tabulate(codes[kept]) > 0), 2)
  spare <- max(sum(kept) - ncol(design$basis) - 1 - sum(free, design$interaction_rank), 1)
  columns <- within_columns(design)
  sums <- rowsum(design$loss_weights * slopes * columns, codes)
  known <- rowsum(design$weights * tcrossprod(columns, design$basis)^2, codes)
  list(
    meat = count / (count - 1) * (sum(kept) - 1) / spare * crossprod(sums),
    own_directions = matrix(0, ncol(sums), 0), lopsided = apply(known, 2, max) > colSums(known) / 2
  )
}

# What a fit with coded factors must remember to tell which new rows it can predict
#
# Levels that no rows connect leave as many directions undetermined as there are such sets. One
# combination of them all, with arbitrary multiples, is zero at a row only if each of them is.
# `null`: the null directions of its columns within levels.
# Returns a list: the core's `coefficients` of that combination, and its `limit`.
null_probe <- function(fit, dense, null) {
  x <- input_of(fit)$x
  units <- ifelse(dense$spread > 0, dense$spread, pmax(abs(dense$centre), 1))
  slopes <- drop(null %*% (1 + hashed_uniforms(ncol(null)))) / units
  effects <- hashed_uniforms(length(x$places) - length(slopes))
  along <- function(effects) probe_values(fit, c(slopes, effects), x)
  effects <- effects - drop(absorb(dense, as.matrix(along(effects)))$effects)
  limit <- 1e-7 + 10 * max(abs(along(effects)[dense$weights > 0]))
  list(coefficients = c(slopes, effects), limit = limit)
}

probe_values <- function(fit, coefficients, x) {
  x$references[] <- FALSE
  predictor <- list(intercept = 0, coefficients = coefficients, kernel = fit$kernel)
  cpp_predict(x, predictor, quiet_runtime(fit$settings$control))
}
