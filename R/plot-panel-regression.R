# A kernel fit to more rows than this is too slow to repeat for a plot, so a sample stands in.
most_refitted_rows <- 10000

#' @param fit An `svrtrim_svr`.
#' @param which Any object: the user's choice of panels.
#' @noRd
regression_panels <- function(fit, which) {
  fit <- open_fit(fit)
  makers <- list(data = data_panel, residuals = residual_panel, map = map_panel, qq = qq_panel)
  lapply(makers[check_which(which, names(makers))], function(make) make(fit))
}

#' @param fit An `svrtrim_svr`.
#' @noRd
regression_styles <- function(fit) {
  keys <- line_keys(fit)
  rbind(
    panel_style(c("Kept", "Removed", "Flagged but kept"), c("grey", "red", "purple"), c(1, 17, 15)),
    panel_style(keys[c("fit", "tube")], "blue", linetype = c("solid", "dashed"), width = c(2, 1)),
    panel_style(
      keys[c("before", "tube_before")], "orange", linetype = c("dotdash", "dotted"), width = c(2, 1)
    ),
    panel_style(c("Cut-off", "High leverage"), c("red", "green"), NA, c("longdash", "dotdash")),
    panel_style("Normal", "black", linetype = "solid")
  )
}

#' @param fit An `svrtrim_svr`.
#' @noRd
line_keys <- function(fit) {
  sampled <- if (refits_a_sample(fit)) " (sample)"
  c(
    fit = "Fit", tube = "Tube", before = paste0("Fit before removal", sampled),
    tube_before = "Tube before removal"
  )
}

#' The rows that the rule flagged, removed or not, worst first
#' @param fit An `svrtrim_fit`.
#' @noRd
flagged_rows <- function(fit) {
  rows <- c(fit$removed, fit$verdict$spared)
  if (length(rows) == 0) rows else rows[order(-abs(fit$verdict$scores[rows]))]
}

#' @param fit An `svrtrim_svr`.
#' @param x,y Numeric vectors, with a value for each row of the model frame.
#' @noRd
regression_points <- function(fit, x, y) {
  key <- rep("Kept", length(x))
  key[fit$removed] <- "Removed"
  key[fit$verdict$spared] <- "Flagged but kept"
  panel_points(x, y, key, flagged_rows(fit), used_rows(fit))
}

#' @param fit An `svrtrim_svr`.
#' @noRd
data_panel <- function(fit) {
  axis <- lone_predictor(fit)
  keys <- line_keys(fit)
  title <- if (is.null(axis)) "Observed against fitted" else "Data and fit"
  before <- if (!is.null(axis) && length(fit$removed) > 0) {
    tube_lines(fit_before_removal(fit), axis, keys[["before"]], keys[["tube_before"]])
  }
  if (is.null(axis)) {
    ends <- range(fit$fitted.values[used_rows(fit)])
    diagonal <- function(fit) list(list(x = ends, y = ends))
    axis <- list(name = "Fitted value", values = fit$fitted.values, trace = diagonal)
  }
  new_panel(
    title, axis$name, names(fit$model)[1],
    regression_points(fit, axis$values, numeric_response(fit$model)),
    c(before, tube_lines(fit, axis, keys[["fit"]], keys[["tube"]])),
    regression_styles(fit), axis$ticks, axis$limits
  )
}

#' @param fit An `svrtrim_svr`.
#' @param axis List from `lone_predictor()`.
#' @param centre,edge Strings: the legend entries.
#' @noRd
tube_lines <- function(fit, axis, centre, edge) {
  shifts <- c(tube_edges(fit), 0)
  do.call(c, lapply(axis$trace(fit), function(curve) {
    lapply(shifts, function(by) panel_line(curve$x, curve$y + by, if (by == 0) centre else edge))
  }))
}

#' @param fit An `svrtrim_svr`.
#' @noRd
tube_edges <- function(fit) if (has_tube(fit$loss) && fit$epsilon > 0) c(-1, 1) * fit$epsilon

#' @param fit An `svrtrim_svr`.
#' @noRd
refits_a_sample <- function(fit) {
  !is_linear(fit) && nrow(fit$model) > most_refitted_rows &&
    length(grouping_factors(fit$model)) == 0
}

#' @param fit An `svrtrim_svr_trim`.
#' @noRd
fit_before_removal <- function(fit) {
  if (!refits_a_sample(fit)) return(fit_regression(input_of(fit), fit$settings))
  used <- which(used_rows(fit))
  rows <- used[sample_positions(length(used), most_refitted_rows)]
  settings <- fixed_settings(fit)
  # The cost multiplies a sum over the rows. One predictor needs few landmarks.
  settings$cost <- settings$cost * length(used) / length(rows)
  settings$kernel$rank <- min(settings$kernel$rank, 100)
  fit_regression(input_of(fit, rows), settings)
}

#' The rule's cut-offs on the score, below and above the fit, or `NULL` if no row was judged
#' @param fit An `svrtrim_svr`.
#' @noRd
score_cutoffs <- function(fit) {
  verdict <- fit$verdict
  if (!is.null(verdict) && !verdict$too_few_rows && verdict$noise$scale > 0) verdict$cutoffs
}

#' The same as residuals, where the relative spread is 1
#' @param fit An `svrtrim_svr`.
#' @noRd
residual_cutoffs <- function(fit) {
  cutoffs <- score_cutoffs(fit) * fit$verdict$noise$scale
  if (length(cutoffs) == 0 || fit$rule$name == "robust") return(cutoffs)
  size <- abs(cutoffs)
  c(-1, 1) * if (fit$rule$measure == "slack") size + fit$epsilon else pmax(size, fit$epsilon)
}

#' @param fit An `svrtrim_svr`.
#' @noRd
residual_panel <- function(fit) {
  noise <- fit$verdict$noise
  cutoffs <- residual_cutoffs(fit)
  residuals <- fit$residuals
  ylab <- "Residual"
  ends <- range(fit$fitted.values[used_rows(fit)])
  varies <- length(noise$knots) > 0 && (noise$along > 0 || ends[1] < ends[2])
  if (varies && noise$along == 0 && is.null(fit$offset)) {
    at <- seq(ends[1], ends[2], length.out = 300)
    spread <- local_scale(noise, NULL, at) / noise$scale
    lines <- lapply(cutoffs, function(y) panel_line(at, y * spread, "Cut-off"))
  } else {
    lines <- level_lines(cutoffs, "Cut-off")
    # Here the cut-off is no function of the fitted value, so the residuals are levelled instead.
    if (varies) {
      spread <- local_scale(noise, input_of(fit)$x, fitted_function(fit)) / noise$scale
      residuals <- residuals / spread
      ylab <- "Residual / relative spread"
    }
  }
  tube <- if (length(cutoffs) == 0) level_lines(tube_edges(fit), "Tube")
  new_panel(
    "Residuals against fitted", "Fitted value", ylab,
    regression_points(fit, fit$fitted.values, residuals),
    c(level_lines(0, "Fit"), tube, lines), regression_styles(fit)
  )
}

#' Standardised residuals, or plain ones if the fit has too few rows to have a scale
#' @param fit An `svrtrim_svr`.
#' @noRd
comparable_residuals <- function(fit) {
  scores <- standardised_residuals(fit)$scores
  if (!any(is.finite(scores[used_rows(fit)]))) {
    return(list(values = as.vector(fit$residuals), name = "Residual"))
  }
  # A row with a coefficient to itself has no standardised residual, and lies on the fit.
  list(values = replace(scores, is.na(scores), 0), name = "Standardised residual")
}

#' @param fit An `svrtrim_svr`.
#' @noRd
map_panel <- function(fit) {
  cutoffs <- score_cutoffs(fit)
  scores <- list(values = fit$verdict$scores, name = "Score")
  if (length(cutoffs) == 0) scores <- comparable_residuals(fit)
  leverage <- robust_leverage(fit, input_of(fit)$x)
  # With no continuous predictor every row has the same leverage.
  spread_out <- any(leverage$distance > 0)
  new_panel(
    "Outlier map", if (spread_out) "Leverage (robust distance)" else "Row (leverage is equal)",
    scores$name,
    regression_points(fit, if (spread_out) leverage$distance else fit$rows, scores$values),
    c(
      level_lines(cutoffs, "Cut-off"),
      if (spread_out) list(panel_line(leverage$cutoff, c(-Inf, Inf), "High leverage"))
    ),
    regression_styles(fit)
  )
}

#' @param fit An `svrtrim_svr`.
#' @noRd
qq_panel <- function(fit) {
  comparable <- comparable_residuals(fit)
  residuals <- comparable$values
  used <- which(used_rows(fit))
  normal <- numeric(length(residuals))
  normal[used[order(residuals[used])]] <- stats::qnorm(stats::ppoints(length(used)))
  quartiles <- stats::quantile(residuals[used], c(0.25, 0.75), names = FALSE)
  ends <- range(normal)
  line <- mean(quartiles) + ends * diff(quartiles) / (2 * stats::qnorm(0.75))
  new_panel(
    "Normal Q-Q", "Normal quantile", comparable$name,
    regression_points(fit, normal, residuals), list(panel_line(ends, line, "Normal")),
    regression_styles(fit)
  )
}
