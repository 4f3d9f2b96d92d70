# The size of labels and legends, relative to other text.
small_text <- 0.8

# Draw panels in base graphics, one to a figure
draw_panels <- function(panels, fit, ask = NULL, main = NULL, xlab = NULL, ylab = NULL,
                        legend = TRUE, col = NULL, pch = NULL, cex = NULL, ...) {
  check_flag(legend, "legend")
  ask <- ask %||% (prod(graphics::par("mfcol")) < length(panels) && grDevices::dev.interactive())
  if (check_flag(ask, "ask")) {
    asked <- grDevices::devAskNewPage(TRUE)
    on.exit(grDevices::devAskNewPage(asked))
  }
  texts <- Filter(length, list(title = main, xlab = xlab, ylab = ylab))
  looks <- Filter(length, list(colour = col, shape = pch, size = cex))
  for (k in seq_along(panels)) {
    panel <- style_points(panels[[k]], looks, fit)
    panel[names(texts)] <- lapply(texts, function(text) {
      if (is.call(text) || is.name(text)) text else text[[(k - 1) %% length(text) + 1]]
    })
    draw_panel(panel, legend, ...)
  }
}

# Give each point its colour, shape and size
style_points <- function(panel, looks, fit) {
  points <- panel$points
  style <- match(points$key, panel$styles$key)
  points$colour <- panel$styles$colour[style]
  points$shape <- panel$styles$shape[style]
  points$size <- 1
  plain <- !points$flagged
  entries <- unique(style[plain])
  arguments <- c(colour = "col", shape = "pch", size = "cex")
  for (name in names(looks)) {
    values <- looks[[name]]
    if (is.factor(values)) values <- as.integer(values)
    if (name == "shape" && is.character(values)) values <- -vapply(values, first_code_point, 0)
    if (is.null(fit) || length(values) <= length(entries)) {
      values <- rep_len(values, length(entries))
      points[[name]][plain] <- values[match(style[plain], sort(entries))]
      if (name != "size") panel$styles[[name]][sort(entries)] <- values
    } else {
      points[[name]][plain] <- frame_values(values, fit, arguments[[name]])[points$row[plain]]
    }
  }
  panel$points <- points
  panel
}

# A symbol given as text is its negated code point, which lets it share a vector with numbers
first_code_point <- function(text) utf8ToInt(enc2utf8(text))[1]

draw_panel <- function(panel, legend, xlim = panel$xlim, ylim = panel$ylim, log = panel$log,
                       xaxt = graphics::par("xaxt"), yaxt = graphics::par("yaxt"), axes = TRUE,
                       ...) {
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  yticks <- panel[["yticks"]]
  if (!is.null(yticks)) {
    side <- side_for_names(names(yticks))
    old <- graphics::par(mar = replace(graphics::par("mar"), 2, side$lines + 2))
    on.exit(graphics::par(old), add = TRUE)
  }
  graphics::plot.default(
    panel$xlim, panel$ylim,
    type = "n", xlim = xlim, ylim = ylim, log = log, xlab = panel$xlab,
    ylab = if (is.null(yticks)) panel$ylab else "", xaxt = if (is.null(panel$ticks)) xaxt else "n",
    yaxt = if (is.null(yticks)) yaxt else "n", axes = axes, ...
  )
  if (!is.null(yticks)) {
    if (axes) graphics::axis(2, yticks, names(yticks), las = 1, cex.axis = side$size, yaxt = yaxt)
    graphics::title(ylab = as_plot_text(panel$ylab), line = side$lines + 0.6)
  }
  own <- function(names) list(...)[intersect(names, ...names())]
  if (!is.null(panel$ticks) && axes) {
    do.call(draw_ticks, c(list(panel$ticks, xaxt = xaxt), own(c("las", "cex.axis", "col.axis"))))
  }
  draw_points(panel$points[!panel$points$flagged, ])
  for (line in panel$lines) draw_line(line, panel$styles[panel$styles$key == line$key[1], ])
  draw_points(worst_on_top(panel$points))
  if (!all(is.na(panel$points$label))) draw_labels(label_scene(panel))
  height <- if (legend) draw_legend(panel$styles) else 0
  line <- min(0.9 + height, max(graphics::par("mar")[3] - 1.2, 0))
  heading <- list(main = as_plot_text(panel$title), line = line)
  do.call(graphics::title, c(heading, own(c("cex.main", "col.main", "font.main"))))
}

# The text size and the lines of margin that level names need beside the y axis
side_for_names <- function(names) {
  width <- max(graphics::strwidth(names, "inches"))
  size <- max(min(0.2 * graphics::par("fin")[1] / width, graphics::par("cex.axis")), 0.6)
  inches <- min(size * width, 0.35 * graphics::par("fin")[1])
  list(size = size, lines = 1 + inches / (graphics::par("csi") * graphics::par("mex")))
}

# Draw named ticks, shrinking the names a little if that lets them all show
draw_ticks <- function(ticks, ...) {
  room <- min(abs(diff(ticks)), Inf) / max(abs(graphics::strwidth(paste0(names(ticks), " "))))
  fitting <- list(cex.axis = max(min(room, graphics::par("cex.axis")), 0.6), gap.axis = 0.1)
  do.call(graphics::axis, c(list(1, ticks, names(ticks)), utils::modifyList(fitting, list(...))))
}

as_plot_text <- function(text) if (is.language(text)) as.expression(text) else text

# The flagged points in the order of drawing, so that no suspect hides a removed row
worst_on_top <- function(points) points[rev(which(points$flagged)), ]

draw_points <- function(points) {
  graphics::points(points$x, points$y, col = points$colour, pch = points$shape, cex = points$size)
}

draw_line <- function(line, style) {
  if (any(is.infinite(line$x))) line$x <- graphics::grconvertX(0:1, "npc")
  if (any(is.infinite(line$y))) line$y <- graphics::grconvertY(0:1, "npc")
  graphics::lines(line$x, line$y, col = style$colour, lty = style$linetype, lwd = style$width)
}

draw_labels <- function(points) {
  size <- graphics::par("pin")
  points$x <- size[1] * graphics::grconvertX(points$x, "user", "npc")
  points$y <- size[2] * graphics::grconvertY(points$y, "user", "npc")
  widths <- graphics::strwidth(points$label[!is.na(points$label)], "inches", small_text)
  placed <- place_labels(points, widths, graphics::strheight("M", "inches", small_text), size)
  if (nrow(placed) == 0) return(invisible())
  to_x <- function(inches) graphics::grconvertX(inches / size[1], "npc")
  to_y <- function(inches) graphics::grconvertY(inches / size[2], "npc")
  far <- placed[placed$far, ]
  graphics::segments(to_x(far$from_x), to_y(far$from_y), to_x(far$to_x), to_y(far$to_y), "grey60")
  graphics::text(to_x(placed$x), to_y(placed$y), placed$label, cex = small_text)
}

# Draw the legend above the panel, where it hides no data
# Returns its height in lines.
draw_legend <- function(styles) {
  count <- nrow(styles)
  if (count < 2) return(0)
  draw <- function(rows, cex, plot) {
    columns <- ceiling(count / rows)
    widths <- abs(graphics::strwidth(paste0(styles$key, "  "), cex = cex))
    by_column <- tapply(widths, (seq_len(count) - 1) %/% ceiling(count / columns), max)
    graphics::legend(
      graphics::grconvertX(0.5, "npc"), graphics::grconvertY(1, "npc"), styles$key,
      col = styles$colour, pch = styles$shape, lty = styles$linetype, lwd = styles$width,
      ncol = length(by_column), cex = cex, xjust = 0.5, yjust = 0.03, bty = "n", xpd = NA,
      x.intersp = 0.5, plot = plot,
      # Older versions of R give every column the same width.
      text.width = if (getRversion() >= "4.2.0") as.vector(by_column)
    )
  }
  room <- abs(diff(graphics::par("usr")[1:2])) * (1 + 1.5 * min(graphics::par("mai")[c(2, 4)]) /
    graphics::par("pin")[1])
  # The fewest rows that give the largest text. Three must be smaller, to leave room for the title.
  share <- function(rows) abs(draw(rows, small_text, FALSE)$rect$w) / room
  sizes <- pmin(small_text / vapply(1:3, share, 0), small_text, 2 / 1:3)
  rows <- which.max(sizes)
  draw(rows, sizes[rows], TRUE)
  rows * sizes[rows]
}
