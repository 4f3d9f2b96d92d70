#' @param fit An `svrtrim_svc`.
#' @param which Any object: the user's choice of panels, or `NULL` for the best that the fit allows.
#' @noRd
classifier_panels <- function(fit, which) {
  fit <- open_fit(fit)
  flat <- length(fit$x_names) == 2 && length(grouping_factors(fit$model)) == 0 &&
    is.null(lone_predictor(fit))
  makers <- list(boundary = boundary_panel, decision = decision_panel)
  which <- check_which(which %||% if (flat) "boundary" else "decision", names(makers))
  if ("boundary" %in% which && !flat) {
    abort(
      "unsupported", "A boundary can be drawn only for two numeric predictors. ",
      "Use `which = \"decision\"`."
    )
  }
  lapply(makers[which], function(make) make(fit))
}

#' Legend entries for the two classes' rows: plain, removed, and flagged but kept
#' @param fit An `svrtrim_svc`.
#' @noRd
class_keys <- function(fit) {
  paste0("Class ", fit$levels, rep(c("", ", removed", ", flagged but kept"), each = 2))
}

#' @param fit An `svrtrim_svc`.
#' @noRd
classifier_styles <- function(fit) {
  colours <- c("sky", "orange", "blue", "red", "blue", "red")
  rbind(
    panel_style(class_keys(fit), colours, c(1, 2, 16, 17, 10, 14)),
    panel_style(c("Boundary", "Margin"), "black", NA, c("solid", "dashed"), c(2, 1))
  )
}

#' @param fit An `svrtrim_svc`.
#' @param x,y Numeric vectors, with a value for each row of the model frame.
#' @noRd
classifier_points <- function(fit, x, y) {
  entry <- as.integer(class_response(fit$model))
  entry[fit$removed] <- entry[fit$removed] + 2L
  entry[fit$verdict$spared] <- entry[fit$verdict$spared] + 4L
  panel_points(x, y, class_keys(fit)[entry], flagged_rows(fit), used_rows(fit))
}

#' The decision values at the two thresholds, which the boundary lies midway between
#' @param fit An `svrtrim_svc`.
#' @noRd
margin_levels <- function(fit) unname(fit$thresholds) - mean(fit$thresholds)

#' @param fit An `svrtrim_svc` with two predictor columns.
#' @noRd
boundary_panel <- function(fit) {
  columns <- lapply(1:2, predictor_column, x = input_of(fit)$x)
  sides <- lapply(columns, function(values) {
    ends <- range(values[used_rows(fit)])
    if (ends[1] == ends[2]) ends <- ends + c(-1, 1) * max(abs(ends), 1)
    seq(ends[1], ends[2], length.out = 120)
  })
  decision <- matrix(evaluate_fit(fit, grid_columns(as.list(expand.grid(sides)))), 120)
  contours <- function(levels, key) {
    found <- grDevices::contourLines(sides[[1]], sides[[2]], decision, levels = levels)
    lapply(found, function(curve) panel_line(curve$x, curve$y, key))
  }
  new_panel(
    "Boundary and margin", fit$x_names[1], fit$x_names[2],
    classifier_points(fit, columns[[1]], columns[[2]]),
    c(contours(margin_levels(fit), "Margin"), contours(0, "Boundary")), classifier_styles(fit)
  )
}

#' @param fit An `svrtrim_svc`.
#' @noRd
decision_panel <- function(fit) {
  axis <- lone_predictor(fit) %||% category_axis(class_response(fit$model), names(fit$model)[1])
  new_panel(
    "Decision values", axis$name, "Decision value",
    classifier_points(fit, axis$values, fit$decision),
    c(level_lines(margin_levels(fit), "Margin"), level_lines(0, "Boundary")),
    classifier_styles(fit), axis$ticks, axis$limits
  )
}
