#' Plot a regression
#'
#' `plot()` draws in base graphics, one panel to a figure, so `par(mfrow = c(2, 2))` puts all four
#' on a page. `autoplot()` returns the same as a ggplot, with facets if there are several.
#'
#' \describe{
#'   \item{1, `"data"`}{With one predictor, the data with the fit and its tube, before and after
#'     removal. With several, or an offset, the response against the final fitted values. With
#'     `time` or `subject`, the series with its events, or the flagged subjects' courses among the
#'     others; no other panel is then drawn unless `which` asks.}
#'   \item{2, `"residuals"`}{Residuals against fitted values, with the rule's cut-off. If the spread
#'     changes along a predictor, the residuals are divided by it. The rule judged each row against
#'     a fit of its own and allowed for leverage, so a borderline row may lie on the other side.}
#'   \item{3, `"map"`}{The score that the rule judged, against the leverage, both as in
#'     [outliers()]. Rows beyond the cut-off and right of the upright line are bad leverage points.
#'     A fit with no one cut-off on its scores, such as a series, shows standardised residuals.}
#'   \item{4, `"qq"`}{Standardised residuals against normal quantiles, with a line through the
#'     quartiles.}
#' }
#' The numbers are not those of [plot.lm()].
#'
#' In every plot a removed row is a filled triangle, a suspect a filled square and an unjudged row a
#' cross. Every such row is drawn. Above 10,000 other rows, those that would be hidden are left out,
#' so the plot shows where rows lie but not how densely. Rows of zero weight are not drawn.
#'
#' @param x,object A fit from [svr()] or [svr_trim()].
#' @param which Numbers or names of the panels to draw. `NULL` is all four, or none with `against`.
#' @param id.n Whole number: how many flagged rows to label, worst first. A label is left out if
#'   there is no room for it near its point.
#' @param labels.id Vector with a label for each row of the data. `NULL` uses the fit's `id`, or
#'   else the row names.
#' @param against Columns to draw the residuals against, a panel for each: a formula such as
#'   `~date`, column names, or a vector with a value for each row. They need not be in the model,
#'   and may be numbers, dates or categories. No other panel is drawn unless `which` asks.
#' @param data The table that was fitted, to find `against` in; by default, the one in the call.
#' @param ... For `plot()`, any of these:
#'   * `main`, `xlab` and `ylab`, recycled over the panels;
#'   * `col`, `pch` and `cex`, for the rows that are not flagged: one value, or one for each row;
#'   * `legend = FALSE`;
#'   * `ask`, whether to wait before each new page;
#'   * other arguments of [plot.default()], such as `xlim`.
#'
#'   For `autoplot()` it must be empty: add [ggplot2::labs()] or a theme to the result.
#' @return `plot()` returns `x`, invisibly. `autoplot()` returns a ggplot.
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- svr_trim(time ~ dist + climb, MASS::hills)
#' old <- par(mfrow = c(2, 2))
#' plot(fit)
#' par(old)
#'
#' plot(svr_trim(dist ~ speed, cars), which = "data", main = "Stopping distances")
#' plot(svr_trim(Ozone ~ Wind + Temp, airquality), against = ~ ISOdate(1973, Month, Day))
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' ggplot2::autoplot(fit, which = "map") + ggplot2::theme_bw()
#' @export
plot.svrtrim_svr <- function(x, which = NULL, id.n = 10, labels.id = NULL, against = NULL,
                             data = NULL, ...) {
  panels <- c(
    if (is.null(against) || !is.null(which)) regression_panels(x, which),
    against_panels(x, against, data, substitute(against), parent.frame())
  )
  draw_panels(label_panels(panels, x, id.n, labels.id), x, ...)
  invisible(x)
}

#' @rdname plot.svrtrim_svr
#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_svr <- function(object, which = NULL, id.n = 10, labels.id = NULL, against = NULL,
                                 data = NULL, ...) {
  check_dots_empty(...)
  panels <- c(
    if (is.null(against) || !is.null(which)) regression_panels(object, which),
    against_panels(object, against, data, substitute(against), parent.frame())
  )
  ggplot_panels(label_panels(panels, object, id.n, labels.id))
}

#' Plot a search over settings
#'
#' Draws the held-out error along one parameter, with a line for each value of a second. Any others
#' are held at their best values. Use `plot(x$fit)` for the best fit itself.
#'
#' @param x,object A result of [svr_tune()].
#' @param which Names of the parameters for the horizontal axis, a panel for each. `NULL` takes the
#'   first that varies.
#' @inheritParams plot.svrtrim_svr
#' @inherit plot.svrtrim_svr return
#' @examples
#' tuned <- svr_tune(dist ~ speed, cars, kernel = "rbf", cost = 10^(0:3), gamma = c(0.1, 1))
#' plot(tuned)
#' @export
plot.svrtrim_tune <- function(x, which = NULL, ...) {
  draw_panels(tuning_panels(x, which), NULL, ...)
  invisible(x)
}

#' @rdname plot.svrtrim_tune
#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_tune <- function(object, which = NULL, ...) {
  check_dots_empty(...)
  ggplot_panels(tuning_panels(object, which))
}

#' Plot a comparison of fits
#'
#' Draws each coefficient's interval in the four fits, a panel for each term, or each fit's mean
#' distance from the kept rows and from all rows. `plot()` puts the terms on one page, unless the
#' page is already divided.
#'
#' @param x,object A result of [compare_fits()].
#' @param which `"intervals"`, `"vertical"`, `"perpendicular"` or several. `NULL` draws the
#'   intervals of a linear fit, and otherwise the vertical distances.
#' @param terms Names or positions of the coefficients to draw. `NULL` leaves out the intercept, and
#'   of more than nine others draws those that removal moves most, with a message.
#' @inheritParams plot.svrtrim_svr
#' @inherit plot.svrtrim_svr return
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' comparison <- compare_fits(svr_trim(time ~ dist + climb, MASS::hills))
#' plot(comparison)
#' plot(comparison, "vertical")
#' @export
plot.svrtrim_comparison <- function(x, which = NULL, terms = NULL, ...) {
  panels <- comparison_panels(x, which, terms)
  if (sum(startsWith(names(panels), "interval")) > 1 && all(graphics::par("mfcol") == 1)) {
    # Setting the layout resets the text size, so the layout must be put back first.
    old <- graphics::par(c("mfrow", "cex", "mex", "mar"))
    on.exit(graphics::par(old))
    columns <- if (length(panels) == 4) 2 else min(length(panels), 3)
    rows <- min(ceiling(length(panels) / columns), 3)
    graphics::par(mfrow = c(rows, columns), mar = c(3, 4, 4, 1))
  }
  draw_panels(panels, NULL, ...)
  invisible(x)
}

#' @rdname plot.svrtrim_comparison
#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_comparison <- function(object, which = NULL, terms = NULL, ...) {
  check_dots_empty(...)
  ggplot_panels(comparison_panels(object, which, terms))
}
