# What each finding shows: a small table of rows, and the data of its plot.

shown_columns <- 8
shown_peers <- 4
# A label is compared with those of so many rows like it.
tallied_peers <- 20

# `first`: the first line of each finding.
# `runs`: the rows of each finding.
# Returns a list: the `views`, each a set of columns; for the `findings`, their view and their kind
# of plot; the tables `rows`, `marks` and `tallies`; and the `pool` of sound rows.
finding_exhibits <- function(reviewed, first, runs) {
  found <- reviewed$found
  pool <- sound_rows(nrow(reviewed$frame), found$at[found$status %in% c("removed", "suspect")])
  in_series <- !is.na(first[["event"]] %||% rep(NA, nrow(first))) & !is.na(first$column) &
    !is.null(reviewed$time)
  subjects <- paste(first$column, first$other, first$cause %in% c("swap", "undecided"), in_series)
  view <- match(subjects, unique(subjects))
  bins <- lapply(compared_columns(reviewed$columns, first), function(values) binned(values[pool]))
  line <- if (any(in_series)) time_line(reviewed)
  parts <- lapply(split(seq_along(view), view), function(some) {
    cells <- first[some, ]
    weights <- column_weights(reviewed, bins, cells[1, ])
    if (in_series[some[1]]) {
      series_exhibits(reviewed, cells, runs[some], weights, line)
    } else {
      peer_exhibits(reviewed, cells, weights, pool)
    }
  })
  gathered <- function(name) do.call(rbind, lapply(unname(parts), `[[`, name)) %||% list()
  plots <- gathered("plots")
  plots <- if (length(plots) > 0) cbind(view, plots[order(plots$finding), -1], row.names = NULL)
  list(
    views = unname(lapply(parts, `[[`, "view")), pool = pool,
    findings = plots %||% list2DF(),
    rows = gathered("rows"), marks = gathered("marks"), tallies = gathered("tallies")
  )
}

# The columns that must show, even on a phone; then those that bear most on the finding's, of
# which a few may hardly bear on it at all
view_of <- function(first, weights) {
  telling <- names(weights)[weights > 0.03 | seq_along(weights) <= 4]
  utils::head(union(first[!is.na(first)], telling), shown_columns)
}

# `cells`: findings on one column.
peer_exhibits <- function(reviewed, cells, weights, pool) {
  column <- cells$column[1]
  values <- if (!is.na(column)) reviewed$columns[[column]]
  view <- view_of(c(column, intersect(cells$other[1], names(weights))), weights)
  peers <- rows_like(reviewed, cells, weights, pool, tallied_peers)
  near <- lapply(peers, utils::head, shown_peers)
  finding <- rep(cells$finding, lengths(near))
  at <- unlist(near)
  role <- rep(c("own", "peer"), c(nrow(cells), length(at)))
  rows <- shown_rows(reviewed, view, c(cells$finding, finding), c(cells$at, at), role)
  part <- list(view = view, rows = rows)
  tallied <- !column %in% names(reviewed$typed) && is_tallied(values, cells)
  plot <- if (is.null(values)) "none" else if (tallied) "tally" else "spread"
  # Whether a label is right depends on the row. How it is spelt does not.
  local <- plot == "tally" & cells$status != "kept"
  among <- ifelse(local, lengths(peers), NA)
  part$plots <- data.frame(finding = cells$finding, plot, among, since = NA, until = NA)
  if (plot == "spread") part$marks <- plot_marks(finding, 0, stored_numbers(values[at]), 0)
  peers[!local] <- list(NULL)
  if (plot == "tally") part$tallies <- label_tallies(values, cells, peers)
  part
}

is_tallied <- function(values, cells) {
  column_kind(values) == "label" || column_kind(values) == "number" && !anyNA(cells$label)
}

plot_marks <- function(finding, time, value, inside) {
  marks <- unname(cbind(finding, time, signif(value, 10), inside))
  marks[is.finite(value), , drop = FALSE]
}

# How many rows have each finding's label, its suggestion, and the commonest other labels
# `peers`: for each finding the rows to count, or `NULL` for all.
label_tallies <- function(values, cells, peers) {
  distinct <- unique(values)
  labels <- cell_text(distinct)
  codes <- match(values, distinct)
  everyone <- tabulate(codes, length(labels))
  commonest <- utils::head(order(-everyone), 5)
  named <- cbind(match(cells$label, labels), match(cells$suggested_label, labels))
  parts <- lapply(seq_along(peers), function(k) {
    near <- codes[peers[[k]]]
    count <- function(some) {
      if (length(near) > 0) colSums(outer(near, some, `==`)) else everyone[some]
    }
    others <- if (length(near) > 0) unique(near)[order(-count(unique(near)))] else commonest
    # A label of a single row is that row's, which the page does not show.
    some <- unique(c(named[k, ], others[everyone[others] > 1]))
    some <- utils::head(some[!is.na(labels[some])], 5)
    some <- some[order(-count(some))]
    cbind(rep(cells$finding[k], length(some)), some, count(some))
  })
  parts <- do.call(rbind, parts)
  text_matrix(list(as.integer(parts[, 1]), labels[parts[, 2]], as.integer(parts[, 3])))
}

# Lines of the small tables: the finding, the row's role, which cells are findings, its id and cells
# `at`: the rows, with `NA` for a gap, whose words are in `gaps`.
shown_rows <- function(reviewed, view, finding, at, role, gaps = character()) {
  found <- reviewed$found[!reviewed$found$decision %in% "right", c("at", "column")]
  flagged <- lapply(view, function(name) as.integer(at %in% found$at[found$column %in% name]))
  columns <- c(reviewed$typed, reviewed$columns)[view]
  cells <- lapply(columns, function(values) shortened(shown_cells(values[at]), 60))
  labels <- replace(shortened(context_labels(reviewed, at), 60), is.na(at), gaps)
  padding <- rep(list(character(length(at))), shown_columns - length(view))
  text_matrix(c(list(finding, role, do.call(paste0, c(flagged, "")), labels), cells, padding))
}
