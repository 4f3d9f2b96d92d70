# Panels for any number of classes.

# How far each row's score for one class leads its best score for another
score_lead <- function(scores, codes) {
  rows <- seq_len(nrow(scores))
  others <- replace(scores, cbind(rows, codes), -Inf)
  (scores[cbind(rows, codes)] - others[cbind(rows, max.col(others, "first"))]) / 2
}

# Points that show each row's status
status_points <- function(fit, x, y) {
  shown <- plotted_rows(fit) & !is.na(y)
  panel_points(x, y, unname(status_keys[row_status(fit)]), flagged_labels(fit), shown)
}

status_styles <- function() {
  rbind(status_style(), panel_style("Boundary", "black", NA, "solid", 2))
}

# Each row's given label against its suggested one, with the rows of a cell scattered over it
labels_panel <- function(fit) {
  observed <- class_response(fit$model)
  rows <- seq_along(observed)
  count <- nlevels(observed)
  scatter <- matrix(0.7 * (hashed_uniforms(2 * length(rows)) - 0.5), ncol = 2)
  points <- status_points(
    fit, as.integer(observed) + scatter[, 1], own_label_checks(fit, rows)$suggested + scatter[, 2]
  )
  ticks <- with_names(seq_len(count), fit$levels)
  limits <- c(0.5, count + 0.5)
  panel <- new_panel(
    "Given and suggested labels", "Given label", "Suggested label", points, list(),
    status_styles(), ticks, limits, limits
  )
  c(panel, list(yticks = ticks))
}

lead_panel <- function(fit) {
  observed <- class_response(fit$model)
  axis <- category_axis(observed, names(fit$model)[1])
  new_panel(
    "Decision values", axis$name, "Lead over the best other class",
    status_points(fit, axis$values, score_lead(fit$decision, as.integer(observed))),
    level_lines(0, "Boundary"), status_styles(), axis$ticks, axis$limits
  )
}

regions_panel <- function(fit) {
  grid <- decision_grid(fit)
  lines <- lapply(seq_along(fit$levels), function(class) {
    grid$contours(score_lead(grid$decision, class), 0, "Boundary")
  })
  keys <- paste("Class", fit$levels)
  status <- row_status(fit)
  key <- ifelse(status == "kept", keys[class_response(fit$model)], status_keys[status])
  recycle <- function(values) rep_len(values, length(keys))
  styles <- panel_style(
    keys, recycle(c("sky", "orange", "green", "blue", "grey")),
    recycle(c(1, 5, 6, 3, 8, 2))
  )
  new_panel(
    "Boundaries", fit$x_names[1], fit$x_names[2],
    panel_points(grid$columns[[1]], grid$columns[[2]], key, flagged_labels(fit), plotted_rows(fit)),
    unlist(lines, recursive = FALSE), rbind(styles, status_styles())
  )
}
