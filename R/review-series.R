# A finding in a series is shown among the readings before and after it.

# The rows in `order` of subject and time, each row's `place` in that order, and for each place the
# `first` and `last` of its subject
time_line <- function(reviewed) {
  time <- reviewed$columns[[reviewed$time]]
  subject <- logical(length(time))
  if (!is.null(reviewed$subject)) subject <- reviewed$columns[[reviewed$subject]]
  subject <- match(subject, subject)
  order <- order(subject, stored_numbers(time))
  sizes <- rle(subject[order])$lengths
  last <- rep(cumsum(sizes), sizes)
  first <- last - rep(sizes, sizes) + 1
  list(time = time, order = order, place = order(order), first = first, last = last)
}

# `cells`: the first lines of some findings on one column.
# `runs`: the rows of each, in order of time.
series_exhibits <- function(reviewed, cells, runs, weights, line) {
  values <- reviewed$columns[[cells$column[1]]]
  view <- view_of(c(reviewed$time, cells$column[1], reviewed$subject), weights)
  tables <- lapply(runs, run_table, line)
  plots <- lapply(runs, run_plot, line)
  joined <- function(parts, name) unlist(lapply(parts, `[[`, name), use.names = FALSE)
  numbers <- function(parts) rep(cells$finding, lengths(lapply(parts, `[[`, "at")))
  end <- function(pick) shown_cells(line$time[vapply(plots, function(plot) pick(plot$at, 1), 0L)])
  drawn <- column_kind(values) != "label"
  list(
    view = view,
    rows = shown_rows(
      reviewed, view, numbers(tables), joined(tables, "at"), joined(tables, "role"),
      joined(tables, "gap")
    ),
    plots = data.frame(
      finding = cells$finding, plot = if (drawn) "series" else "none", among = NA,
      since = end(utils::head), until = end(utils::tail)
    ),
    marks = if (drawn) {
      readings <- stored_numbers(values[joined(plots, "at")])
      plot_marks(numbers(plots), joined(plots, "time"), readings, joined(plots, "inside"))
    }
  )
}

# The rows of a run's subject, up to `reach` before it and after it
rows_around <- function(run, line, reach) {
  ends <- range(line$place[run])
  before <- ends[1] - rev(seq_len(min(reach, ends[1] - line$first[ends[1]])))
  after <- ends[2] + seq_len(min(reach, line$last[ends[2]] - ends[2]))
  list(before = line$order[before], after = line$order[after])
}

run_table <- function(run, line) {
  around <- rows_around(run, line, 2)
  hidden <- length(run) - 3
  own <- if (hidden > 1) c(run[1:2], NA, run[length(run)]) else run
  at <- c(around$before, own, around$after)
  role <- ifelse(is.na(at), "gap", ifelse(at %in% own, "own", "peer"))
  list(at = at, role = role, gap = if (hidden > 1) count_of(hidden, "more row"))
}

# A long run is drawn with as long a stretch on each side, and thinned.
run_plot <- function(run, line) {
  around <- rows_around(run, line, max(length(run), 12))
  parts <- lapply(list(around$before, run, around$after), function(rows) {
    if (length(rows) > 50) rows[round(seq(1, length(rows), length.out = 50))] else rows
  })
  at <- unlist(parts)
  time <- stored_numbers(line$time[at])
  span <- max(time) - min(time)
  share <- if (isTRUE(span > 0)) (time - min(time)) / span else rep(0.5, length(at))
  list(at = at, time = round(1000 * share), inside = rep(c(0, 1, 0), lengths(parts)))
}
