# A series with its events, or the flagged subjects' courses among the others.

# So many subjects are drawn in front, worst first, and so many others behind them.
most_flagged_courses <- 12
most_plain_courses <- 100
# With more rows than this, only lines are drawn for those that are kept.
most_course_points <- 300
# A line with more points than this keeps only the highest and the lowest of each stretch.
most_line_points <- 4000

sequence_panel <- function(fit) {
  y <- numeric_response(fit$model)
  subjects <- fit$roles$subject
  axis <- sequence_axis(fit)
  flagged <- flagged_rows(fit)
  ends <- shown_range(y, kept_rows(fit))
  status <- row_status(fit)
  # A code would flatten the rest, so it is drawn at the edge.
  beyond <- y < ends[1] | y > ends[2]
  key <- unname(status_keys[status])
  key[beyond & status == "removed"] <- "Removed, off the scale"
  lines <- if (!is.null(fit$roles$time)) course_lines(fit, y, flagged)
  shown <- if (is.null(lines) || sum(used_rows(fit)) <= most_course_points) TRUE else lone_rows(fit)
  points <- panel_points(
    axis$values, pmin(pmax(y, ends[1]), ends[2]), key, flagged, used_rows(fit) & shown
  )
  styles <- rbind(
    status_style(), panel_style("Removed, off the scale", "red", 2),
    panel_style(c("Series", "Other subjects", "Flagged subjects"), c("blue", "grey", "blue"),
                linetype = "solid", width = c(1, 0.5, 1.5))
  )
  title <- if (nlevels(subjects) > 1) "Subjects" else "Series and events"
  panel <- new_panel(
    title, axis$name, names(fit$model)[1], points, lines, styles, axis$ticks, c(axis$limits)
  )
  # One name is enough for an event.
  panel$points$nameless <- duplicated(fit$verdict$event[points$row])
  panel
}

# The time, or else the subjects in order of their medians
sequence_axis <- function(fit) {
  time <- order_role(fit, "time")
  if (!is.null(time)) {
    return(column_axis(`attributes<-`(fit$roles$time, attributes(time[[1]])), names(time)))
  }
  subjects <- fit$roles$subject
  middles <- tapply(numeric_response(fit$model), subjects, stats::median)
  list(
    name = paste0(attr(subjects, "label"), ", in order of the median"),
    values = rank(middles, ties.method = "first")[subjects]
  )
}

# The rows that are drawn as points beside the lines: a subject's only visit
lone_rows <- function(fit) {
  subjects <- fit$roles$subject
  if (is.null(subjects)) FALSE else tabulate(subjects)[subjects] == 1
}

shown_range <- function(y, kept) {
  ends <- range(y[kept])
  reach <- if (diff(ends) > 0) diff(ends) / 2 else Inf
  c(max(ends[1] - reach, min(y)), min(ends[2] + reach, max(y)))
}

# The lines through the kept rows
course_lines <- function(fit, y, flagged) {
  time <- fit$roles$time
  rows <- which(kept_rows(fit))
  rows <- rows[order(time[rows], y[rows])]
  line <- function(rows, key) {
    rows <- outline_rows(rows, y)
    if (length(rows) > 1) panel_line(time[rows], y[rows], key)
  }
  subjects <- fit$roles$subject
  if (nlevels(subjects) < 2) return(list(line(rows, "Series")))
  front <- utils::head(unique(as.integer(subjects)[flagged]), most_flagged_courses)
  others <- setdiff(seq_len(nlevels(subjects)), front)
  others <- others[sample_positions(length(others), most_plain_courses)]
  courses <- split(rows, subjects[rows])
  unname(c(
    lapply(courses[others], line, "Other subjects"),
    lapply(courses[front], line, "Flagged subjects")
  ))
}

outline_rows <- function(rows, y) {
  if (length(rows) <= most_line_points) return(rows)
  stretch <- ceiling(seq_along(rows) * (most_line_points / 2 / length(rows)))
  order <- order(stretch, y[rows])
  rows[sort(order[!duplicated(stretch) | !duplicated(stretch, fromLast = TRUE)])]
}
