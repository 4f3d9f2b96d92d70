# What labels must share a panel with: its points, and more along its lines
label_scene <- function(panel) {
  dots <- lapply(panel$lines, function(line) {
    fill <- function(values, limits) {
      if (any(is.infinite(values))) values <- limits
      stats::approx(values, n = 80)$y
    }
    data.frame(
      x = fill(line$x, panel$xlim), y = fill(line$y, panel$ylim), label = NA, flagged = FALSE
    )
  })
  do.call(rbind, c(list(panel$points[c("x", "y", "label", "flagged")]), dots))
}

# Find room for labels
#
# Each label in turn takes the best of some places around its point: inside the panel, clear of
# the labels before it and of the labelled points, and covering as few other points as it can. A
# label with no such place is left out.
# `widths`: the widths in inches of the labels that are not `NA`.
# `height`: the height of a label in inches.
# `size`: the panel's width and height in inches.
# Returns a data frame: each `label`, its centre `x` and `y`, whether it is `far` enough to need a
# line from its point, and that line's ends.
place_labels <- function(points, widths, height, size) {
  named <- points[!is.na(points$label), ]
  # Half sizes, with a little air.
  wide <- widths / 2 + 0.2 * height
  tall <- 0.7 * height
  air <- 0.4 * height
  x <- y <- gap <- rep(NA_real_, nrow(named))
  visible <- named$x >= 0 & named$x <= size[1] & named$y >= 0 & named$y <= size[2]
  for (i in which(visible & 2 * wide <= size[1] & 2 * tall <= size[2])) {
    places <- label_places(named$x[i], named$y[i], wide[i], tall, height)
    places$x <- pmin(pmax(places$x, wide[i]), size[1] - wide[i])
    places$y <- pmin(pmax(places$y, tall), size[2] - tall)
    clashes <- count_near(places, x, y, wide[i] + wide, 2 * tall) +
      count_near(places, named$x, named$y, wide[i] + air, tall + air)
    places <- places[clashes == 0, ]
    if (nrow(places) == 0) next
    covered <- function(rows) {
      count_near(places, points$x[rows], points$y[rows], wide[i] + air, tall + air)
    }
    # A label close to another labelled point could be taken for that one's.
    rivals <- count_near(places, named$x[-i], named$y[-i], wide[i] + height, tall + height)
    harm <- log1p(covered(!points$flagged)) + 3 * log1p(covered(points$flagged))
    # So could one whose line from its point crosses another.
    crossed <- crosses(places, named[i, ], named[-i, ], air)
    best <- places[which.min(harm + 0.5 * places$gap + 3 * (rivals > 0) + 2 * crossed), ]
    x[i] <- best$x
    y[i] <- best$y
    gap[i] <- best$gap
  }
  data.frame(
    label = named$label, x, y, far = gap > 1, from_x = named$x, from_y = named$y,
    to_x = pmin(pmax(named$x, x - wide), x + wide), to_y = pmin(pmax(named$y, y - tall), y + tall)
  )[!is.na(x), ]
}

# Centres for a label around a point, in order of preference
# `wide`, `tall`: half the label's width and height.
# `height`: the unit of the gap between the two.
label_places <- function(x, y, wide, tall, height) {
  gap <- rep(c(0.5, 2, 3.5, 5), each = 8)
  across <- c(1, -1, 0, 0, 1, -1, 1, -1)
  up <- c(0, 0, 1, -1, 1, 1, -1, -1)
  data.frame(x = x + across * (wide + gap * height), y = y + up * (tall + gap * height), gap)
}

# How many of some points lie within a box around each place
# `across`, `up`: the box's half sizes, for all the points or for each.
count_near <- function(places, x, y, across, up) {
  vapply(seq_len(nrow(places)), function(k) {
    sum(abs(x - places$x[k]) < across & abs(y - places$y[k]) < up, na.rm = TRUE)
  }, 0)
}

# Whether the line from a point to each place passes within `air` of some other point
crosses <- function(places, from, others, air) {
  x <- others$x - from$x
  y <- others$y - from$y
  mapply(function(across, up) {
    along <- (x * across + y * up) / (across^2 + up^2)
    any(along > 0 & along < 1 & (x - along * across)^2 + (y - along * up)^2 < air^2, na.rm = TRUE)
  }, places$x - from$x, places$y - from$y)
}
