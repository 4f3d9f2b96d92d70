classifier_panels <- function(fit, which) {
  fit <- open_fit(fit)
  flat <- length(fit$x_names) == 2 && length(grouping_factors(fit$model)) == 0 &&
    is.null(lone_predictor(fit))
  makers <- if (has_two_classes(fit)) {
    list(boundary = boundary_panel, decision = decision_panel)
  } else {
    list(boundary = regions_panel, decision = lead_panel)
  }
  makers$labels <- labels_panel
  best <- if (flat) "boundary" else if (has_two_classes(fit)) "decision" else "labels"
  which <- check_which(which %||% best, names(makers))
  if ("boundary" %in% which && !flat) {
    abort(
      "unsupported", "A boundary can be drawn only for two numeric predictors. ",
      "Use `which = \"decision\"` or `\"labels\"`."
    )
  }
  lapply(makers[which], function(make) make(fit))
}

# The removed rows and then the suspects, each worst first
flagged_labels <- function(fit) flagged_rows(fit, doubted_statuses)

# The rows that belong in a plot of the predictors, which one far value would squash
plotted_rows <- function(fit) replace(used_rows(fit), fit$verdict$findings$far_value, FALSE)

class_keys <- function(fit) paste("Class", fit$levels)

classifier_styles <- function(fit) {
  recycle <- function(values) rep_len(values, length(fit$levels))
  colours <- recycle(c("sky", "orange", "green", "blue", "grey"))
  rbind(
    panel_style(class_keys(fit), colours, recycle(c(1, 5, 6, 3, 8, 2))), status_style(),
    panel_style(c("Boundary", "Margin"), "black", NA, c("solid", "dashed"), c(2, 1))
  )
}

# Points that show a kept row's class, and any other row's status
classifier_points <- function(fit, x, y) {
  status <- row_status(fit)
  key <- ifelse(status == "kept", class_keys(fit)[class_response(fit$model)], status_keys[status])
  panel_points(x, y, key, flagged_labels(fit), plotted_rows(fit))
}

# The decision values at the two thresholds, which the boundary lies midway between
margin_levels <- function(fit) unname(fit$thresholds) - mean(fit$thresholds)

# The two predictors' `columns`, the `decision` values on a grid over them, and a function that
# traces the `contours` of values on that grid
decision_grid <- function(fit) {
  columns <- lapply(1:2, predictor_column, x = input_of(fit)$x)
  sides <- lapply(columns, function(values) {
    ends <- range(values[plotted_rows(fit)])
    if (ends[1] == ends[2]) ends <- ends + c(-1, 1) * max(abs(ends), 1)
    seq(ends[1], ends[2], length.out = 120)
  })
  contours <- function(values, levels, key) {
    found <- grDevices::contourLines(sides[[1]], sides[[2]], matrix(values, 120), levels = levels)
    lapply(found, function(curve) panel_line(curve$x, curve$y, key))
  }
  decision <- class_decisions(fit, grid_columns(as.list(expand.grid(sides))))
  list(columns = columns, decision = decision, contours = contours)
}

boundary_panel <- function(fit) {
  grid <- decision_grid(fit)
  lines <- c(
    grid$contours(grid$decision, margin_levels(fit), "Margin"),
    grid$contours(grid$decision, 0, "Boundary")
  )
  new_panel(
    "Boundary and margin", fit$x_names[1], fit$x_names[2],
    classifier_points(fit, grid$columns[[1]], grid$columns[[2]]), lines, classifier_styles(fit)
  )
}

decision_panel <- function(fit) {
  axis <- lone_predictor(fit) %||% category_axis(class_response(fit$model), names(fit$model)[1])
  new_panel(
    "Decision values", axis$name, "Decision value",
    classifier_points(fit, axis$values, fit$decision),
    c(level_lines(margin_levels(fit), "Margin"), level_lines(0, "Boundary")),
    classifier_styles(fit), axis$ticks, axis$limits
  )
}
