# Draw panels as one ggplot, with a facet for each if there are several
ggplot_panels <- function(panels) {
  axes <- unique(lapply(panels, function(panel) {
    lapply(c("xlab", "ylab", "ticks", "yticks"), function(name) panel[[name]])
  }))
  shared <- length(axes) == 1
  titles <- vapply(panels, function(panel) {
    paste(c(panel$title, if (!shared) axes_caption(panel)), collapse = "\n")
  }, "")
  gather <- function(part) {
    do.call(rbind, unname(Map(function(panel, title) {
      rows <- part(panel)
      if (NROW(rows) > 0) cbind(rows, panel = factor(title, unique(titles)))
    }, panels, titles)))
  }
  points <- gather(function(panel) panel$points)
  lines <- gather(function(panel) {
    do.call(rbind, Map(cbind, panel$lines, line = seq_along(panel$lines)))
  })
  styles <- unique(do.call(rbind, unname(lapply(panels, `[[`, "styles"))))
  ggplot2::ggplot(points, map_columns(x = "x", y = "y")) +
    ggplot2::geom_blank(data = gather(function(panel) data.frame(x = panel$xlim, y = panel$ylim))) +
    point_layer(points[!points$flagged, ], 1.6) +
    line_layer(lines) +
    point_layer(worst_on_top(points), 2.2) +
    (if (!all(is.na(points$label))) label_layer(gather(label_scene))) +
    style_scales(styles) +
    (if (shared) shared_axes(panels[[1]]) else inner_axes(gather(tick_table))) +
    (if (length(panels) == 1) ggplot2::labs(title = panels[[1]]$title)) +
    (if (length(panels) > 1) ggplot2::facet_wrap("panel", scales = "free")) +
    (if (log_axis(panels)) ggplot2::scale_x_log10())
}

log_axis <- function(panels) all(vapply(panels, `[[`, "", "log") == "x")

axes_caption <- function(panel) {
  if (nzchar(panel$xlab)) paste0("y: ", panel$ylab, "\nx: ", panel$xlab) else panel$ylab
}

# `aes()` from the names of columns
map_columns <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

point_layer <- function(points, size) {
  if (nrow(points) == 0) return(NULL)
  ggplot2::geom_point(map_columns(colour = "key", shape = "key"), points, size = size, na.rm = TRUE)
}

line_layer <- function(lines) {
  if (is.null(lines)) return(NULL)
  mapping <- map_columns(colour = "key", linetype = "key", linewidth = "key", group = "line")
  ggplot2::geom_path(mapping, lines)
}

# Scales with the same entries, which ggplot2 merges into one legend
style_scales <- function(styles) {
  values <- list(
    colour = styles$colour, shape = styles$shape, linetype = styles$linetype,
    linewidth = 0.45 * styles$width
  )
  guide <- if (nrow(styles) > 1) ggplot2::guide_legend(keywidth = 2) else "none"
  unname(Map(function(aesthetic, values) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      name = NULL, values = with_names(values, styles$key), limits = styles$key, guide = guide
    )
  }, names(values), values))
}

shared_axes <- function(panel) {
  named <- function(scale, ticks) {
    if (is.null(ticks)) return(NULL)
    scale(
      breaks = unname(ticks), labels = names(ticks), minor_breaks = NULL,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    )
  }
  list(
    ggplot2::labs(x = panel$xlab, y = panel$ylab),
    named(ggplot2::scale_x_continuous, panel$ticks),
    named(ggplot2::scale_y_continuous, panel[["yticks"]])
  )
}

# A panel's named ticks, placed along its inner edges
tick_table <- function(panel) {
  within <- function(ticks, limits) ticks[ticks >= limits[1] & ticks <= limits[2]]
  x <- within(panel$ticks, panel$xlim)
  y <- within(panel[["yticks"]], panel$ylim)
  rbind(
    if (length(x) > 0) data.frame(x = unname(x), y = -Inf, label = names(x), hjust = 0.5),
    if (length(y) > 0) data.frame(x = -Inf, y = unname(y), label = names(y), hjust = 0)
  )
}

# Facets share their axis labels, so where they differ a panel's own go inside it
inner_axes <- function(ticks) {
  mapping <- map_columns(label = "label", hjust = "hjust")
  list(
    ggplot2::labs(x = NULL, y = NULL),
    if (!is.null(ticks)) {
      ggplot2::geom_text(mapping, ticks, size = 3, vjust = -0.3, check_overlap = TRUE)
    }
  )
}

# A layer that places the labels when it is drawn, since only then is the panel's size known
label_layer <- function(scene) {
  geom <- ggplot2::ggproto(
    "GeomRowLabel", ggplot2::Geom,
    required_aes = c("x", "y"), optional_aes = c("label", "flagged"),
    draw_panel = function(data, panel_params, coord) {
      points <- coord$transform(data, panel_params)
      grid::gTree(points = points, gp = grid::gpar(fontsize = 8), cl = "svrtrim_labels")
    }
  )
  ggplot2::layer(
    geom, "identity", scene, map_columns(label = "label", flagged = "flagged"), "identity",
    show.legend = FALSE, params = list(na.rm = TRUE)
  )
}

#' @exportS3Method grid::makeContent
makeContent.svrtrim_labels <- function(x) {
  points <- x$points
  labels <- points$label[!is.na(points$label)]
  if (length(labels) == 0) return(x)
  across <- function(length) grid::convertWidth(length, "inches", valueOnly = TRUE)
  up <- function(length) grid::convertHeight(length, "inches", valueOnly = TRUE)
  size <- c(across(grid::unit(1, "npc")), up(grid::unit(1, "npc")))
  points$x <- size[1] * points$x
  points$y <- size[2] * points$y
  widths <- across(grid::stringWidth(labels))
  placed <- place_labels(points, widths, up(grid::stringHeight("M")), size)
  far <- placed[placed$far, ]
  grid::setChildren(x, grid::gList(
    if (nrow(far) > 0) {
      grid::segmentsGrob(
        far$from_x, far$from_y, far$to_x, far$to_y, "inches", gp = grid::gpar(col = "grey60")
      )
    },
    if (nrow(placed) > 0) grid::textGrob(placed$label, placed$x, placed$y, default.units = "inches")
  ))
}
