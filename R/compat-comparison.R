#' The sensitivity table of a comparison
#'
#' `tidy()` gives every coefficient of the four fits in [compare_fits()]. `compared_models()` gives
#' the same in the form that `modelsummary::modelsummary()` sets side by side, in four columns.
#'
#' @param x,comparison A result of [compare_fits()] for a linear fit.
#' @param conf.int Logical: whether to give `conf.low` and `conf.high`.
#' @param conf.level Number between 0 and 1, or `NULL` for the comparison's own level. The intervals
#'   of `compared_models()` are fixed here, so modelsummary's `conf_level` and `vcov` do not apply.
#' @param exponentiate Logical: whether to exponentiate the estimates and their limits.
#' @param ... Other packages' arguments. `cluster` and `vcov` are refused: give `cluster` to
#'   [compare_fits()].
#' @return `tidy()` gives a table with `method`, `term`, `estimate`, `std.error`, `statistic`,
#'   `p.value`, the limits and `nobs`. `compared_models()` gives a named list.
#' @examplesIf all(vapply(c("generics", "MASS"), requireNamespace, NA, quietly = TRUE))
#' comparison <- compare_fits(svr_trim(time ~ dist + climb, MASS::hills))
#' generics::tidy(comparison)
#' if (interactive() && requireNamespace("modelsummary", quietly = TRUE)) {
#'   modelsummary::modelsummary(compared_models(comparison), statistic = "conf.int")
#' }
#' @export
compared_models <- function(comparison, conf.level = NULL) {
  if (!inherits(comparison, "svrtrim_comparison")) {
    abort_argument("comparison", "a result of compare_fits()", comparison)
  }
  table <- as.data.frame(tidy.svrtrim_comparison(comparison, conf.level = conf.level))
  lapply(split(table[-1], factor(table$method, compared_methods)), function(part) {
    parts <- list(tidy = part[names(part) != "nobs"], glance = data.frame(nobs = part$nobs[1]))
    structure(parts, class = "modelsummary_list")
  })
}

#' @rdname compared_models
#' @exportS3Method generics::tidy
tidy.svrtrim_comparison <- function(x, conf.int = TRUE, conf.level = NULL, exponentiate = FALSE,
                                    ...) {
  given <- list(...)
  if (!is.null(given[["vcov"]]) || !is.null(given[["cluster"]])) {
    abort("argument", "A comparison's errors are fixed. Give `cluster` to compare_fits().")
  }
  check_dots_harmless(...)
  sensitivity <- sensitivity_of(x)
  level <- check_number(conf.level, "conf.level", "share", optional = TRUE) %||% sensitivity$level
  if (length(sensitivity$caveats) > 0) warn("inference", paste(sensitivity$caveats, collapse = " "))
  table <- with_limits(sensitivity, level)
  limits <- if (check_flag(conf.int, "conf.int")) c("conf.low", "conf.high")
  if (check_flag(exponentiate, "exponentiate")) {
    table[c("estimate", limits)] <- exp(table[c("estimate", limits)])
  }
  tests <- c("estimate", "std.error", "statistic", "p.value")
  as_tidy_table(table[c("method", "term", tests, limits, "nobs")])
}

#' @exportS3Method generics::glance
glance.svrtrim_comparison <- function(x, ...) {
  as_tidy_table(data.frame(nobs = max(x$rows), outliers = diff(range(x$rows))))
}

# parameters would take any other data frame for draws from a posterior, and modelsummary asks it
# first. As modelsummary sees one model here, each term is named with its fit.
#' @exportS3Method parameters::model_parameters
model_parameters.svrtrim_comparison <- function(model, ci = NULL, vcov = NULL, ...) {
  table <- as.data.frame(tidy.svrtrim_comparison(model, conf.level = ci, vcov = vcov))
  table <- table[order(match(table$term, table$term)), ]
  data.frame(
    Parameter = paste0(table$term, ", ", table$method), Coefficient = table$estimate,
    SE = table$std.error, CI_low = table$conf.low, CI_high = table$conf.high, t = table$statistic,
    p = table$p.value
  )
}
