# A panel says what a plot shows. plot() and autoplot() each draw it in their own way.

# Okabe and Ito's colours, which colour-blind readers can tell apart.
plot_colours <- c(
  grey = "grey58", blue = "#0072B2", red = "#D55E00", green = "#009E73", orange = "#E69F00",
  purple = "#CC79A7", sky = "#56B4E9", black = "black"
)

# Beyond this many, rows that were not flagged are thinned.
most_plain_points <- 10000
# Cells along each side of the grid that thins them.
thinning_cells <- 150

# A panel. One whose y axis has named ticks is given `yticks` afterwards.
# `log`: `"x"` for a logarithmic x axis.
new_panel <- function(title, xlab, ylab, points, lines, styles, ticks = NULL, xlim = NULL,
                      ylim = NULL, log = "") {
  lines <- Filter(function(line) NROW(line) > 1, lines)
  keys <- c(unique(points$key), vapply(lines, function(line) line$key[1], ""))
  reach <- function(axis, more) {
    range(points[[axis]], unlist(lapply(lines, `[[`, axis)), more, finite = TRUE)
  }
  list(
    title = title, xlab = xlab, ylab = ylab, points = points, lines = lines,
    styles = styles[styles$key %in% keys, ], ticks = ticks,
    xlim = reach("x", xlim), ylim = reach("y", ylim), log = log
  )
}

# How the points and lines of each legend entry look
# `colour`: names in `plot_colours`.
panel_style <- function(key, colour, shape = NA_integer_, linetype = "blank", width = 1) {
  data.frame(key, colour = unname(plot_colours[colour]), shape, linetype, width)
}

status_keys <- c(kept = "Kept", removed = "Removed", suspect = "Suspect", unjudged = "Unjudged")

# A status has the same symbol in every plot. Only a plot that colours by class changes its colour.
status_style <- function(status = names(status_keys)) {
  styles <- panel_style(unname(status_keys), c("grey", "red", "purple", "black"), c(1, 17, 15, 4))
  styles[match(status, names(status_keys)), ]
}

panel_line <- function(x, y, key) data.frame(x, y, key, row.names = NULL)

# Level lines across a panel
level_lines <- function(heights, key) {
  lapply(unname(heights[is.finite(heights)]), function(y) panel_line(c(-Inf, Inf), y, key))
}

# The points to draw: every flagged one, last and worst first, and enough of the others
# `key`: each point's legend entry.
# `shown`: the positions that belong in the plot.
panel_points <- function(x, y, key, flagged = integer(), shown = rep(TRUE, length(x))) {
  x <- as.vector(x)
  y <- as.vector(y)
  plain <- which(replace(shown, flagged, FALSE))
  if (length(plain) > most_plain_points) {
    plain <- plain[thin_points(x[plain], y[plain], key[plain])]
  }
  row <- c(plain, flagged)
  data.frame(x = x[row], y = y[row], key = key[row], row, flagged = seq_along(row) > length(plain))
}

# Positions of the points worth drawing
#
# One point from each occupied cell of a grid keeps the outline and the stragglers. An even sample
# keeps the detail when a few far points make the cells coarse.
thin_points <- function(x, y, key) {
  cell <- function(values) {
    findInterval(values, seq(min(values), max(values), length.out = thinning_cells))
  }
  cells <- cell(x) + thinning_cells * (cell(y) + thinning_cells * match(key, unique(key)))
  sort(union(which(!duplicated(cells)), sample_positions(length(x), most_plain_points / 2)))
}

# A horizontal axis for categories, with each one's rows spread sideways
category_axis <- function(groups, name) {
  list(
    name = name, values = as.integer(groups) + 0.5 * (hashed_uniforms(length(groups)) - 0.5),
    ticks = with_names(seq_len(nlevels(groups)), levels(groups)),
    limits = c(0.5, nlevels(groups) + 0.5)
  )
}

# The panels' names that `which` asks for
check_which <- function(which, choices) {
  found <- if (is.numeric(which)) match(which, seq_along(choices))
  if (is.character(which)) found <- pmatch(which, choices, duplicates.ok = TRUE)
  if (length(found) == 0 || anyNA(found)) {
    wanted <- listing(sprintf("%d (\"%s\")", seq_along(choices), choices), last = "or")
    abort_argument("which", wanted, if (length(found) > 0) which[is.na(found)][1] else which)
  }
  choices[unique(found)]
}

# Name the worst flagged rows in each panel
# `count`, `labels`: the user's `id.n` and `labels.id`.
label_panels <- function(panels, fit, count, labels) {
  whole <- is.numeric(count) && length(count) == 1 && isTRUE(count >= 0 & count == round(count))
  if (!whole) abort_argument("id.n", "zero, a positive whole number or Inf", count)
  if (!is.null(labels)) labels <- frame_values(labels, fit, "labels.id")
  lapply(panels, function(panel) {
    named <- which(panel$points$flagged & !(panel$points$nameless %||% FALSE))
    named <- utils::head(named, min(count, nrow(panel$points)))
    panel$points$nameless <- NULL
    rows <- panel$points$row[named]
    panel$points$label <- NA_character_
    panel$points$label[named] <- as.character(labels[rows] %||% row_labels(fit, rows))
    panel
  })
}

# One value for each row of the model frame, from a vector for that or for the user's data
frame_values <- function(values, fit, name) {
  count <- data_rows(fit)
  whole <- if (is.na(count)) length(values) >= max(fit$rows) else length(values) == count
  if (is.atomic(values) && whole) return(values[fit$rows])
  if (is.atomic(values) && length(values) == nrow(fit$model)) return(values)
  abort_argument(name, "a vector with a value for each row of the data", values)
}
