# Panels of the results that are tables: a search over settings, and a comparison of fits.

#' @param tuned An `svrtrim_tune`.
#' @param which Any object: the parameters for the x axis, or `NULL` for the first that varies.
#' @noRd
tuning_panels <- function(tuned, which) {
  open_fit(tuned, "svrtrim_tune")
  parameters <- intersect(tuned_parameters, names(tuned$table))
  varied <- Filter(function(name) length(unique(tuned$table[[name]])) > 1, parameters)
  which <- check_which(which %||% c(varied, parameters)[1], parameters)
  lapply(with_names(which, which), function(name) tuning_panel(tuned, name, setdiff(varied, name)))
}

#' The error along one parameter, with a line for each value of a second and the rest at their best
#' @param tuned An `svrtrim_tune`.
#' @param along String: the parameter on the x axis.
#' @param others Character vector: the other parameters that vary.
#' @noRd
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

#' Labels such as "gamma 0.1", with enough digits to tell the values apart
#' @param name String.
#' @param values Numeric vector.
#' @noRd
setting_labels <- function(name, values) {
  distinct <- function(digits) !anyDuplicated(signif(unique(values), digits))
  paste(name, signif(values, Find(distinct, 3:15) %||% 15))
}

#' @param comparison An `svrtrim_comparison`.
#' @param which Any object: the user's choice of distances.
#' @noRd
comparison_panels <- function(comparison, which) {
  which <- check_which(which, c("vertical", "perpendicular"))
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
      panel_style(keys, c("blue", "orange"), c(16, 15), c("solid", "dashed")),
      ticks = with_names(seq_len(count), comparison$method), xlim = c(0.5, count + 0.5)
    )
  })
}
