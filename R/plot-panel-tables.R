# Panels of the results that are tables: a search over settings, and a comparison of fits.

tuning_panels <- function(tuned, which) {
  open_fit(tuned, "svrtrim_tune")
  parameters <- intersect(tuned_parameters, names(tuned$table))
  varied <- Filter(function(name) length(unique(tuned$table[[name]])) > 1, parameters)
  which <- check_which(which %||% c(varied, parameters)[1], parameters)
  lapply(with_names(which, which), function(name) tuning_panel(tuned, name, setdiff(varied, name)))
}

# The error along one parameter, with a line for each value of a second and the rest at their best
# `along`: the parameter on the x axis.
# `others`: the other parameters that vary.
tuning_panel <- function(tuned, along, others) {
  best <- tuned$best
  by <- utils::head(intersect(c("gamma", "degree", "offset", "epsilon", "cost"), others), 1)
  held <- setdiff(others, by)
  table <- tuned$table
  for (name in held) table <- table[table[[name]] == best[[name]], ]
  key <- if (length(by) == 0) rep("Error", nrow(table)) else setting_labels(by, table[[by]])
  keys <- unique(key)
  curves <- lapply(keys, function(k) panel_line(table[[along]][key == k], table$error[key == k], k))
  chosen <- "Best, with one standard error"
  recycle <- function(values) rep_len(values, length(keys))
  new_panel(
    "Cross-validation",
    paste0(along, if (length(held) > 0) {
      paste0(" (", toString(unlist(Map(setting_labels, held, best[held]))), ")")
    }),
    "Held-out error",
    panel_points(c(table[[along]], best[[along]]), c(table$error, best$error), c(key, chosen)),
    c(curves, list(panel_line(best[[along]], best$error + c(-1, 1) * best$se, chosen))),
    rbind(
      panel_style(
        keys, recycle(c("blue", "orange", "green", "purple", "sky", "red", "grey")),
        recycle(c(1, 2, 0, 5, 6, 3, 4, 8)), "solid"
      ),
      panel_style(chosen, "black", 19, "solid")
    ),
    log = if (along != "degree" && all(table[[along]] > 0)) "x" else ""
  )
}

# Labels such as "gamma 0.1", with enough digits to tell the values apart
setting_labels <- function(name, values) {
  distinct <- function(digits) !anyDuplicated(signif(unique(values), digits))
  paste(name, signif(values, Find(distinct, 3:15) %||% 15))
}

comparison_panels <- function(comparison, which, terms = NULL) {
  has_intervals <- NROW(attr(comparison, "sensitivity")$estimates) > 0
  which <- which %||% if (has_intervals || !is.null(terms)) "intervals" else "vertical"
  which <- check_which(which, c("vertical", "perpendicular", "intervals"))
  if (!is.null(terms) && !"intervals" %in% which) {
    abort("argument", "`terms` needs `which = \"intervals\"`.")
  }
  c(
    if ("intervals" %in% which) interval_panels(sensitivity_of(comparison), terms),
    distance_panels(comparison, setdiff(which, "intervals"))
  )
}

# Three rows of three panels fill a page.
most_interval_panels <- 9

interval_panels <- function(sensitivity, terms) {
  table <- with_limits(sensitivity)
  estimates <- effects_by_method(table, "estimate")
  chosen <- rownames(estimates)[rowSums(!is.na(estimates)) > 0]
  if (!is.null(terms)) {
    chosen <- unique(table$term)[choose_among(terms, "terms", unique(table$term))]
  } else if (length(chosen) > most_interval_panels) {
    moves <- abs(estimates[, 1] - estimates[, 2]) / effects_by_method(table, "std.error")[, 2]
    message(
      "Drawing the ", most_interval_panels, " of ", length(chosen),
      " coefficients that removal moves most. Choose others with `terms`."
    )
    chosen <- intersect(chosen, chosen[order(-moves[chosen])[seq_len(most_interval_panels)]])
  }
  if (length(chosen) == 0) abort("unsupported", "There are no coefficients to plot.")
  panels <- lapply(chosen, function(term) interval_panel(table[table$term == term, ], sensitivity))
  with_names(panels, paste("interval", chosen))
}

interval_panel <- function(rows, sensitivity) {
  keys <- c("All rows", "After removal")
  rows$key <- rep(keys, 2)
  rows$x <- rep(1:2, each = 2) + c(-0.12, 0.12)
  term <- rows$term[1]
  rows <- rows[!is.na(rows$estimate), ]
  if (nrow(rows) == 0) abort("unsupported", "`", term, "` cannot be estimated in any of the fits.")
  bounded <- rows[!is.na(rows$conf.low), ]
  bar <- function(x, low, high, key) panel_line(x, c(low, high), key)
  # A zero far from every interval would squash them, and settles nothing.
  reach <- range(rows[c("estimate", "conf.low", "conf.high")], na.rm = TRUE)
  zero <- if (min(abs(reach)) <= 2 * diff(reach)) level_lines(0, "Zero")
  new_panel(
    term, "", paste0("Estimate, ", format(100 * sensitivity$level), "% interval"),
    panel_points(rows$x, rows$estimate, rows$key),
    c(zero, Map(bar, bounded$x, bounded$conf.low, bounded$conf.high, bounded$key)),
    rbind(
      panel_style(keys, c("orange", "blue"), c(18, 16), "solid"),
      panel_style("Zero", "grey", linetype = "dashed")
    ),
    ticks = c("Least squares" = 1, SVR = 2), xlim = c(0.5, 2.5)
  )
}

distance_panels <- function(comparison, which) {
  lapply(with_names(which, which), function(kind) {
    distances <- c(comparison[[kind]], comparison[[paste0(kind, "_all")]])
    count <- length(comparison$method)
    if (count == 0 || length(distances) != 2 * count || anyNA(distances)) {
      abort("unsupported", "This comparison has no ", kind, " distances to plot.")
    }
    keys <- c("Over the kept rows", "Over all rows")
    key <- rep(keys, each = count)
    x <- seq_len(count) + rep(c(-0.08, 0.08), each = count)
    new_panel(
      "Distance from each fit", "", paste("Mean", kind, "distance"),
      panel_points(x, distances, key),
      Map(function(x, y, key) panel_line(x, c(0, y), key), x, distances, key),
      panel_style(keys, c("blue", "orange"), c(16, 18), c("solid", "dashed")),
      ticks = with_names(seq_len(count), comparison$method), xlim = c(0.5, count + 0.5)
    )
  })
}
