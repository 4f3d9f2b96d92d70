# A kernel fit to more rows than this is too slow to repeat for a plot, so a sample stands in.
most_refitted_rows <- 10000

regression_panels <- function(fit, which) {
  fit <- open_fit(fit)
  which <- which %||% if (is_sequence(fit)) 1 else 1:4
  makers <- list(data = data_panel, residuals = residual_panel, map = map_panel, qq = qq_panel)
  lapply(makers[check_which(which, names(makers))], function(make) make(fit))
}

regression_styles <- function(fit) {
  keys <- line_keys(fit)
  rbind(
    status_style(),
    panel_style(keys[c("fit", "tube")], "blue", linetype = c("solid", "dashed"), width = c(2, 1)),
    panel_style(
      keys[c("before", "tube_before")], "orange", linetype = c("dotdash", "dotted"), width = c(2, 1)
    ),
    panel_style(c("Cut-off", "High leverage"), c("red", "green"), NA, c("longdash", "dotdash")),
    panel_style("Normal", "black", linetype = "solid")
  )
}

line_keys <- function(fit) {
  sampled <- if (refits_a_sample(fit)) " (sample)"
  c(
    fit = "Fit", tube = "Tube", before = paste0("Fit before removal", sampled),
    tube_before = "Tube before"
  )
}

regression_points <- function(fit, x, y) {
  panel_points(x, y, unname(status_keys[row_status(fit)]), flagged_rows(fit), used_rows(fit))
}

data_panel <- function(fit) {
  if (is_sequence(fit)) return(sequence_panel(fit))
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

tube_lines <- function(fit, axis, centre, edge) {
  shifts <- c(tube_edges(fit), 0)
  do.call(c, lapply(axis$trace(fit), function(curve) {
    lapply(shifts, function(by) panel_line(curve$x, curve$y + by, if (by == 0) centre else edge))
  }))
}

tube_edges <- function(fit) if (has_tube(fit$loss) && fit$epsilon > 0) c(-1, 1) * fit$epsilon

refits_a_sample <- function(fit) {
  !is_linear(fit) && nrow(fit$model) > most_refitted_rows &&
    length(grouping_factors(fit$model)) == 0
}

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

# The log of a scale as a smooth function of the fitted value, or `NULL` if it is not one
smooth_scale <- function(fitted, scales) {
  knots <- unique(stats::quantile(fitted, seq(0, 1, 0.05), names = FALSE))
  if (length(knots) < 2) return(NULL)
  logs <- stats::approx(fitted, log(scales), knots, ties = mean)$y
  smooth <- stats::splinefun(knots, logs, method = "monoH.FC")
  if (stats::quantile(abs(smooth(fitted) - log(scales)), 0.98) < 0.15) smooth
}

# The rule's cut-off on the residuals
# Returns a list: the `lines`, and the `relative` spread that each residual must be divided by if
# the cut-off is no function of the fitted value.
residual_cutoffs <- function(fit) {
  detector <- fit$detector
  if (is.null(detector$cutoffs) || !is.null(detector$residual_cutoffs)) {
    return(list(lines = level_lines(detector$residual_cutoffs, "Cut-off")))
  }
  input <- input_of(fit)
  model <- detector
  if (is.null(model$tails)) model <- noise_of(fit, input$x, fit$residuals, final_weights(fit))$model
  scales <- noise_scales(fit, model, input, fitted_function(fit))
  half_step <- model$step * model$response[2] / 2
  height <- function(cutoff, scale) cutoff * scale + sign(cutoff) * half_step
  rows <- thin_rows(which(kept_rows(fit)))
  smooth <- if (length(scales) > 1) smooth_scale(values_at(fit$fitted.values, rows), scales[rows])
  if (is.null(smooth)) {
    typical <- stats::median(scales)
    lines <- level_lines(height(detector$cutoffs, typical), "Cut-off")
    return(list(lines = lines, relative = if (length(scales) > 1) scales / typical))
  }
  at <- seq(min(fit$fitted.values[rows]), max(fit$fitted.values[rows]), length.out = 300)
  list(lines = lapply(detector$cutoffs, function(cutoff) {
    panel_line(at, height(cutoff, exp(smooth(at))), "Cut-off")
  }))
}

residual_panel <- function(fit) {
  cutoffs <- residual_cutoffs(fit)
  tube <- if (length(cutoffs$lines) == 0) level_lines(tube_edges(fit), "Tube")
  new_panel(
    "Residuals against fitted", "Fitted value",
    if (is.null(cutoffs$relative)) "Residual" else "Residual / relative spread",
    regression_points(fit, fit$fitted.values, fit$residuals / (cutoffs$relative %||% 1)),
    c(level_lines(0, "Fit"), tube, cutoffs$lines), regression_styles(fit)
  )
}

# Standardised residuals, or plain ones if the fit has too few rows to have a scale
comparable_residuals <- function(fit) {
  scores <- standardised_residuals(fit)$scores
  if (!any(is.finite(scores[used_rows(fit)]))) {
    return(list(values = as.vector(fit$residuals), name = "Residual"))
  }
  # A row with a coefficient to itself has no standardised residual, and lies on the fit.
  list(values = replace(scores, is.na(scores), 0), name = "Standardised residual")
}

map_panel <- function(fit) {
  cutoffs <- fit$detector$cutoffs
  scores <- list(values = replace(fit$verdict$scores, is.na(fit$verdict$scores), 0), name = "Score")
  if (length(cutoffs) == 0) scores <- comparable_residuals(fit)
  leverage <- robust_leverage(fit, input_of(fit)$x)
  # With no continuous predictor every row has the same leverage.
  spread_out <- any(leverage$distance > 0, na.rm = TRUE)
  by_row <- paste("Position", if (anyNA(leverage$distance)) "in the data" else "(equal leverage)")
  new_panel(
    "Outlier map", if (spread_out) "Leverage (robust distance)" else by_row,
    scores$name,
    regression_points(fit, if (spread_out) leverage$distance else fit$rows, scores$values),
    c(
      level_lines(cutoffs, "Cut-off"),
      if (spread_out) list(panel_line(leverage$cutoff, c(-Inf, Inf), "High leverage"))
    ),
    regression_styles(fit)
  )
}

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
