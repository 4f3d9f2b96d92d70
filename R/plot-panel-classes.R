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
    classifier_styles(fit), ticks, limits, limits
  )
  c(panel, list(yticks = ticks))
}

lead_panel <- function(fit) {
  observed <- class_response(fit$model)
  axis <- category_axis(observed, names(fit$model)[1])
  new_panel(
    "Decision values", axis$name, "Lead over the best other class",
    status_points(fit, axis$values, score_lead(fit$decision, as.integer(observed))),
    level_lines(0, "Boundary"), classifier_styles(fit), axis$ticks, axis$limits
  )
}

regions_panel <- function(fit) {
  grid <- decision_grid(fit)
  lines <- lapply(seq_along(fit$levels), function(class) {
    grid$contours(score_lead(grid$decision, class), 0, "Boundary")
  })
  new_panel(
    "Boundaries", fit$x_names[1], fit$x_names[2],
    classifier_points(fit, grid$columns[[1]], grid$columns[[2]]), unlist(lines, recursive = FALSE),
    classifier_styles(fit)
  )
}
