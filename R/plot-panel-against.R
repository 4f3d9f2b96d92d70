# Residuals against any column of the user's table, in the model or not.

against_panels <- function(fit, against, data, written, caller) {
  if (is.null(against)) {
    if (!is.null(data)) abort("argument", "`data` is used only with `against`.")
    return(list())
  }
  fit <- open_fit(fit)
  columns <- against_columns(fit, against, data, written, caller)
  Map(against_panel, columns, names(columns), list(fit))
}

# The columns to plot against, with a value for each row of the model frame
against_columns <- function(fit, against, data, written, caller) {
  if (!inherits(against, "formula") && !(is.character(against) && length(against) < nobs(fit))) {
    columns <- role_columns(against, "against", NULL, written)
    return(lapply(columns, frame_values, fit, "against"))
  }
  if (is.character(against)) against <- sum_formula(NULL, against)
  own <- c(stats::model.frame(fit), fit$roles$id)
  if (is.null(data) && all(all.vars(against) %in% names(own))) {
    return(role_columns(against, "against", own))
  }
  data <- data %||% called_data(fit, caller)
  rows <- fitted_positions(fit, data)
  columns <- role_columns(against, "against", decoded_table(data, all.vars(against)))
  check_role_length(columns, "against", nrow(data))
  role_rows(columns, rows)
}

against_panel <- function(values, name, fit) {
  axis <- column_axis(plain_column(values, name), name)
  unknown <- !is.finite(axis$values)
  hidden <- which(unknown & used_rows(fit))
  if (length(hidden) == sum(used_rows(fit))) abort("data", "`", name, "` has no finite value.")
  if (length(hidden) > 0) {
    warn(
      "ignored", "`", name, "` is missing or infinite in ", count_of(length(hidden), "row"),
      ", which the plot leaves out: ", listing(row_labels(fit, hidden)), "."
    )
  }
  x <- replace(axis$values, unknown, axis$values[!unknown][1])
  points <- regression_points(fit, x, fit$residuals)
  trend <- if (!axis$categories) residual_trend(x, fit$residuals, kept_rows(fit) & !unknown)
  new_panel(
    paste("Residuals against", name), axis$name, "Residual", points[!unknown[points$row], ],
    c(level_lines(0, "Fit"), list(trend)),
    rbind(regression_styles(fit), panel_style("Trend", "green", linetype = "dashed", width = 2)),
    axis$ticks, axis$limits
  )
}

# A horizontal axis for a column of numbers, dates or categories
column_axis <- function(values, name) {
  if (NCOL(values) > 1) abort("argument", "`", name, "` must be one column to plot against.")
  if (is_text(values) || is.logical(values)) {
    return(c(category_axis(factor(values), name), categories = TRUE))
  }
  if (inherits(values, c("difftime", "units"))) {
    name <- paste0(name, " (", as.character(units(values)), ")")
  }
  axis <- list(name = name, values = as.double(values), categories = FALSE)
  if (inherits(values, c("Date", "POSIXct")) && any(is.finite(axis$values))) {
    dates <- pretty(values[is.finite(axis$values)])
    axis$ticks <- with_names(as.double(dates), attr(dates, "labels"))
  }
  axis
}

# A resistant smooth of the kept rows' residuals, in which a drift or a step shows
residual_trend <- function(x, residuals, kept) {
  rows <- which(kept)
  rows <- rows[sample_positions(length(rows), most_plain_points)]
  if (length(unique(x[rows])) < 10) return(NULL)
  curve <- stats::lowess(x[rows], values_at(residuals, rows), f = max(0.2, 20 / length(rows)))
  first <- !duplicated(curve$x)
  panel_line(curve$x[first], curve$y[first], "Trend")
}
