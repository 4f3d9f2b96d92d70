#' Plot an audit
#'
#' Draws a map of rows by columns. Each wrong cell is coloured by its cause and shows its value.
#' Only rows with a finding are drawn, in the table's order, and only the columns that were checked.
#'
#' @param x,object A result of [audit_table()].
#' @param n Whole number or `Inf`: the most rows to draw. The surest findings are taken first.
#' @param suspects Logical: whether the suspects are drawn too, in the colour of their squares in
#'   other plots.
#' @param main String: the title, or `NULL` for the usual one.
#' @param ... Must be empty.
#' @return `plot()` returns `x`, invisibly. `autoplot()` returns a ggplot.
#' @examples
#' flowers <- iris
#' flowers$Sepal.Length[10] <- 49
#' flowers$Petal.Width[c(60, 70)] <- -999
#' plot(audit_table(flowers))
#' @export
plot.svrtrim_audit <- function(x, n = 30, suspects = FALSE, main = NULL, ...) {
  check_dots_empty(...)
  map <- cell_map(x, n, suspects)
  old <- graphics::par(mai = map_margins(map))
  on.exit(graphics::par(old))
  graphics::plot.new()
  height <- max(length(map$rows), 1)
  width <- length(map$columns)
  graphics::plot.window(c(0.5, width + 0.5), c(height + 0.5, 0.5), xaxs = "i", yaxs = "i")
  tiles <- map$tiles
  graphics::rect(
    tiles$x - 0.5, tiles$y - 0.5, tiles$x + 0.5, tiles$y + 0.5,
    col = map$colours[tiles$key], border = if (height <= most_written_rows) "white" else NA
  )
  draw_cell_values(tiles[!is.na(tiles$text), ])
  sides <- list(list(1, seq_len(width), map$columns), list(2, seq_along(map$rows), map$rows))
  for (side in Filter(function(side) length(side[[2]]) > 0, sides)) {
    look <- list(las = 2, tick = FALSE, line = -0.6, cex.axis = small_text, gap.axis = 0)
    do.call(graphics::axis, c(side, look))
  }
  if (nrow(tiles) > 0) {
    graphics::legend(
      width + 0.5, 0.5, names(map$colours),
      fill = map$colours, border = "grey70", bty = "n", xpd = NA, cex = small_text
    )
  }
  graphics::title(main %||% map$title)
  invisible(x)
}

#' @rdname plot.svrtrim_audit
#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_audit <- function(object, n = 30, suspects = FALSE, ...) {
  check_dots_empty(...)
  map <- cell_map(object, n, suspects)
  blank <- ggplot2::element_blank()
  roomy <- length(map$rows) <= most_written_rows
  ggplot2::ggplot(map$tiles, map_columns(x = "x", y = "y")) +
    ggplot2::geom_tile(map_columns(fill = "key"), colour = if (roomy) "white" else NA) +
    ggplot2::geom_text(map_columns(label = "text"), size = 2.6, na.rm = TRUE) +
    ggplot2::scale_fill_manual(NULL, values = map$colours, limits = names(map$colours)) +
    ggplot2::scale_x_continuous(
      NULL, seq_along(map$columns), labels = map$columns, expand = c(0, 0),
      limits = c(0.5, length(map$columns) + 0.5), guide = ggplot2::guide_axis(angle = 45)
    ) +
    ggplot2::scale_y_reverse(
      NULL, breaks = seq_along(map$rows), labels = map$rows, expand = c(0, 0),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::labs(title = map$title) +
    ggplot2::theme(panel.background = blank, panel.grid = blank)
}

# With more rows than this, the cells are too low for their values.
most_written_rows <- 60

# Each cause's colour, light enough to write on
cause_colours <- function() {
  c(
    "decimal shift" = plot_colours[["orange"]], swap = plot_colours[["sky"]],
    "transposed digits" = "#F0E442", sign = "#B39DDB", "change of unit" = "#A6D854",
    "missing-value code" = "#4DBB9D", "wrong label" = "#8DA0CB", spelling = "#F4CAE4",
    typo = "#FCCDE5", format = "#CCEBC5", "not a number" = "#80CDC1", contradiction = "#D9B44A",
    "broken rule" = "#FFB3AB", "wrong year" = "#B3CDE3", "day and month" = "#DECBE4",
    duplicate = "grey70", "total row" = "#BF9B7A", unknown = "#F0825A", undecided = "#E5C494",
    suspect = plot_colours[["purple"]],
    missing = "white", fits = "grey92"
  )
}

# What the map shows
cell_map <- function(audit, n, suspects) {
  n <- check_number(n, "n", "count_limit")
  audit <- open_audit(audit)
  cells <- audit$cells
  if (!check_flag(suspects, "suspects")) cells <- cells[cells$status != "suspect", ]
  found <- unique(cells$row)
  rows <- sort(found[seq_len(min(n, length(found)))])
  cells <- cells[cells$row %in% rows, ]
  report <- audit$columns
  columns <- report$column[!is.na(report$checked) | report$column %in% cells$column]
  # A finding on a whole row is drawn across it.
  whole <- cells[is.na(cells$column), ]
  whole <- whole[rep(seq_len(nrow(whole)), length(columns)), ]
  whole$column <- rep(columns, each = sum(is.na(cells$column)))
  whole$label <- rep("", nrow(whole))
  cells <- rbind(whole, cells[!is.na(cells$column), ])
  tiles <- expand.grid(y = seq_along(rows), x = seq_along(columns))
  absent <- lapply(plain_table(audit$data)[columns], function(values) is.na(values[rows]))
  tiles$key <- c("fits", "missing")[unlist(absent, use.names = FALSE) + 1]
  tiles$text <- rep(NA_character_, nrow(tiles))
  at <- match(cells$row, rows) + length(rows) * (match(cells$column, columns) - 1)
  tiles$key[at] <- ifelse(cells$status == "suspect", "suspect", cells$cause)
  if (length(rows) <= most_written_rows) {
    numbers <- vapply(cells$value, shown_number, "", 4)
    tiles$text[at] <- ifelse(is.na(cells$label), numbers, cells$label)
  }
  colours <- cause_colours()
  tiles$key[!tiles$key %in% names(colours)] <- "unknown"
  title <- if (length(rows) < length(found)) {
    paste(count_of(length(rows)), "of the", count_of(length(found)), "rows with a finding")
  } else {
    paste(if (length(rows) == 0) "No row" else count_of(length(rows), "row"), "with a finding")
  }
  list(
    tiles = tiles, columns = columns, title = title,
    colours = colours[names(colours) %in% tiles$key],
    rows = audit_labels(audit, rows)
  )
}

# Room for the names and the legend, in inches, which leaves some for the map
map_margins <- function(map) {
  widest <- function(text) max(graphics::strwidth(c("", text), "inches", small_text))
  text <- c(widest(map$columns), widest(map$rows), 0, widest(names(map$colours)))
  wanted <- text + c(0.25, 0.25, 0.6, 0.5)
  pmin(wanted, 0.35 * graphics::par("fin")[c(2, 1, 2, 1)])
}

# Write each value as large as its cell allows, if that can be read
draw_cell_values <- function(tiles) {
  if (nrow(tiles) == 0) return(invisible())
  room <- pmin(0.92 / graphics::strwidth(tiles$text), 0.8 / abs(graphics::strheight("M")))
  legible <- room >= 0.35
  if (!any(legible)) return(invisible())
  tiles <- tiles[legible, ]
  graphics::text(tiles$x, tiles$y, tiles$text, cex = pmin(room[legible], small_text))
}
