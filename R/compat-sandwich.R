#' Scores and bread for the sandwich package
#'
#' With these, `sandwich::vcovHC()`, `vcovCL()`, `vcovHAC()` and the rest work on a linear fit.
#' Without clusters, `vcovHC(fit)` is [vcov(fit)][vcov.svrtrim_svr] whenever no row has leverage
#' above 0.2 and no factor counts as a set of effects. `vcovBS()` and `vcovJK()` repeat the whole
#' fit, trimming included, on resamples of all the rows.
#'
#' @param x A linear fit from [svr()] or [svr_trim()].
#' @param cluster As for [vcov()][vcov.svrtrim_svr].
#' @param R Whole number: the bootstrap's size.
#' @param type String: `"xy"` draws rows or clusters, `"fractional"` gives them exponential weights,
#'   and `"jackknife"` leaves out each in turn.
#' @param center String: whether the jackknife's estimates vary about their `"mean"` or about the
#'   fit's `"estimate"`.
#' @param ... For the arguments that sandwich passes to any model.
#' @return `estfun()` gives a matrix with a row for each row of the model frame, which is zero for a
#'   removed row, so a cluster variable needs no trimming. `bread()` gives the inverse of the mean
#'   curvature over those rows, with `NA` on the diagonal for a constant or collinear column.
#'   `vcovBS()` gives a covariance.
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' fit <- svr_trim(weight ~ Time, ChickWeight)
#' sandwich::vcovCL(fit, cluster = ChickWeight$Chick)
#' @name svrtrim_sandwich
#' @exportS3Method sandwich::estfun
estfun.svrtrim_svr <- function(x, ...) {
  check_dots_harmless(...)
  x <- open_linear(x, "estfun()")
  weights <- final_weights(x) * loss_factors(x$settings, x$weights)
  columns <- if (has_absorbed(x)) weighted_columns(x)$x$blocks[[1]] else design_matrix(x, x$model)
  scores <- weights * loss_slopes(x) * columns
  dimnames(scores) <- list(row_names(x$model), names(x$coefficients))
  attr(scores, "assign") <- attr(scores, "contrasts") <- NULL
  stats::naresid(x$na.action, scores)
}

#' @rdname svrtrim_sandwich
#' @exportS3Method sandwich::bread
bread.svrtrim_svr <- function(x, ...) {
  check_dots_harmless(...)
  x <- open_linear(x, "bread()")
  parts <- linear_inference(x)
  caveats <- inference_caveats(x, parts)
  warn_unreliable(caveats)
  map <- unit_map(parts$design)
  bread <- map %*% tcrossprod(parts$bread, map) * nrow(x$model) / parts$design$mean_weight
  if (caveats$withheld) bread[] <- NA
  # In a sandwich, an NA on the diagonal spreads to its own row and column and no further.
  if (!isTRUE(x[["whole_bread"]])) diag(bread)[caveats$aliased] <- NA
  structure(bread, dimnames = rep(list(names(x$coefficients)), 2))
}

# sandwich's default divides the scores by the model matrix, and counts no absorbed effects.

#' @exportS3Method sandwich::vcovHC
vcovHC.svrtrim_svr <- function(x, type = "HC3", ...) { # nolint: object_name_linter.
  if (!has_absorbed(x)) return(NextMethod())
  check_dots_empty(...)
  x <- open_fit(x)
  if (!is.null(x$na.action)) class(x$na.action) <- "omit"
  type <- check_choice(type, "type", c("HC0", "HC1", "HC2", "HC3"))
  left <- function() pmax(1 - stats::hatvalues(x), 1 - full_leverage)
  rows <- sum(rows_with_company(kept_rows(x), absorbed_factors(x$model)))
  factors <- switch(type, HC0 = 1, HC1 = rows / x$df.residual, HC2 = 1 / left(), HC3 = left()^-2)
  scores <- sqrt(factors) * estfun.svrtrim_svr(x)
  sandwich::sandwich(x, meat. = crossprod(scores) / nrow(scores))
}

# sandwich's default draws from the first nobs() rows, which leaves out a trimmed fit's last ones.

#' @rdname svrtrim_sandwich
#' @exportS3Method sandwich::vcovBS
vcovBS.svrtrim_svr <- function(x, cluster = NULL, R = 250, ..., # nolint: object_name_linter.
                               type = c("xy", "fractional", "jackknife"),
                               center = c("mean", "estimate")) {
  check_dots_harmless(...)
  x <- open_linear(x, "vcovBS()")
  type <- check_choice(type, "type", c("xy", "fractional", "jackknife"))
  center <- check_choice(center, "center", c("mean", "estimate"))
  resamples <- check_number(R, "R", "count")
  if (type == "xy") {
    request <- list(method = "bootstrap", resamples = resamples, cluster = cluster)
    return(without_aliased(checked_covariance(x, request)))
  }
  parts <- linear_inference(x, cluster = cluster_of(x, cluster) %||% as_groups(seq_along(x$rows)))
  groups <- as.integer(parts$cluster)
  present <- unique(groups[used_rows(x)])
  input <- input_of(x)
  jackknife <- type == "jackknife"
  draws <- refitted_coefficients(x, function(k) {
    counts <- if (jackknife) as.double(groups != present[k]) else stats::rexp(max(groups))[groups]
    list(input = input, counts = counts)
  }, if (jackknife) length(present) else resamples, rests_on_one_cluster(parts))
  draws[, is_aliased(x)] <- NA
  centre <- if (jackknife && center == "estimate") x$coefficients else colMeans(draws)
  factor <- if (jackknife) 1 - 1 / nrow(draws) else 1 / (nrow(draws) - 1)
  structure(
    factor * crossprod(sweep(draws, 2, centre)), dimnames = rep(list(names(x$coefficients)), 2)
  )
}
