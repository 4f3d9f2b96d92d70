#' Tables in a database
#'
#' [svr()] and [svr_trim()] take a dbplyr table as `data`, in DuckDB, PostgreSQL, SQLite or Spark.
#' The result is the optimum for all rows, with its duality gap. Whatever the database cannot
#' compute as R does is refused. The database is only read. `vignette("databases")` shows it in use.
#'
#' @section What can be fitted:
#' The linear kernel with any loss and either rule; factors, interactions and offsets, up to 200
#' columns. `weights`, `subset` and `keep` are expressions of the columns, and `id` names columns.
#' Kernels, absorbed effects, `cluster`, `time`, `subject` and `decisions` are refused.
#'
#' A table of up to 100,000 usable rows is fetched whole and fitted as a data frame is, with the
#' same coefficients, standard errors, statuses and scores. `options(svrtrim.fetch_rows = )` changes
#' that limit. Of a larger table, a sample that holds every rare level and far row gives the rule's
#' fit, noise model and cut-offs, the default `cost` and `epsilon`, and the sums behind the standard
#' errors. The database scores every row against those cut-offs, so a row near one may get another
#' status than in memory. A lost connection, or a table that changes between passes, is an error of
#' class `svrtrim_error_database`.
#'
#' @section Columns:
#' A column's type comes from the schema. SQLite has none to rely on, so the model's columns are
#' read once more, beyond the `passes` that are counted.
#'
#' | Column | How it is read |
#' |---|---|
#' | Numbers | As doubles. NULL and NaN are missing. Text among them is an error. |
#' | Integers beyond 2^53 | Rounded, as a quantity. As levels or in a condition, refused. |
#' | Text | Byte by byte, whatever its collation. An `ENUM` keeps the order of its levels. |
#' | Logical | As such. SQLite's 0 and 1 serve as a condition, or for a fit's logical column. |
#' | Dates, times | As days and as seconds since 1970. |
#'
#' @section Functions:
#' | Kind | Functions |
#' |---|---|
#' | Arithmetic | `+`, `-`, `*`, `/`, `^`, and R's remainder and whole division |
#' | Curves | `exp`, `log`, `log2`, `log10`, `log1p`, `sqrt`, `tanh`, `sin`, `cos`, `tan` |
#' | Angles | `asin`, `acos`, `atan` |
#' | Steps | `abs`, `sign`, `floor`, `ceiling`, `trunc`, `round`, `pmin`, `pmax`, `cut` |
#' | Conditions | Comparisons, logical operators, `xor`, `between`, and membership of a set |
#' | Missing values | `is.na`, `is.finite`, `coalesce`, `na_if` |
#' | Choices | `ifelse`, `if_else`, `case_when` |
#' | Types | `as.numeric`, `as.double`, `as.integer`, `as.logical`, `I`, `offset` |
#' | Categories | `factor`, `as.factor`, `ordered`, `as.ordered`, `relevel`, `C` |
#' | Labels, in R | `as.character`, `paste`, `paste0`, `sprintf`, `interaction` |
#' | Text, in R | `tolower`, `toupper`, `trimws`, `nchar`, `nzchar`, `substr`, `substring` |
#' | Patterns, in R | `startsWith`, `endsWith`, `grepl`, `sub`, `gsub` |
#' | stringr, in R | `str_detect`, `str_sub`, `str_to_lower`, `str_to_upper` |
#' | Dates, in R | `as.Date`, `format`, `weekdays`, `months`, `quarters` |
#' | lubridate, in R | `year`, `quarter`, `month`, `day`, `mday`, `wday`, `yday` |
#'
#' Those marked "in R" are computed there for each distinct value, up to 10,000, and looked up in
#' the database. That takes a pass, as does `factor()` with `levels`. `cut()` needs its breaks, and
#' a divisor must be a whole number or a half or a quarter of one. Text has no order, except against
#' a date such as `"2020-06-01"`. For anything else, such as `poly()`, `x - mean(x)` or a level for
#' missing values, compute a column first with `dplyr::mutate()`.
#'
#' R also computes each term for the rows that are fetched, and stops if the database differs.
#'
#' @section The fit:
#' It holds no connection, and of the rows only about 1,000 for plots. Of a table that was fetched
#' whole it holds each row's status and score. It has the fields `passes` and `fetched_bytes`.
#' `print()`, `summary()`, `vcov()`, `confint()`, `tidy()`, `glance()`, `coeftest()`,
#' `linearHypothesis()` and `plot()` work. With a data frame as `newdata`, so do `outliers()` and
#' `predict()`, with `se.fit` and confidence intervals. Whatever needs each of the fit's rows in R,
#' such as a prediction interval, is refused.
#'
#' @section Lazy results:
#' `outliers()`, `predict()` and `cleaned()` give queries, which judge the table as it is when they
#' run: a row that has been added or changed is judged by the fit's cut-offs. Their rows have no
#' order. The first two start with the `id` columns, or without an `id` with all of the table's.
#' `outliers()` has no `row`, `name`, `leverage` or `type`.
#'
#' A linear fit with such terms, made in memory or not, takes a database table as `newdata`. Its
#' rows are judged as new rows, which takes one pass for the cut-off. A row with a missing value or
#' an unseen level has a NULL prediction, is listed as unjudged by `suspects = TRUE`, and is not
#' dropped. A batch that has moved as a whole is refused.
#'
#' A fit made in memory also takes a table as the `data` of `cleaned()`. Its `subset`, `keep` and
#' zero weights apply, and the rows that it was fitted to keep their status.
#'
#' @param fit,object A fit to a database table.
#' @param all,suspects,level As for [outliers()].
#' @param newdata A database table or a data frame of new rows; `NULL` for the fit's own.
#' @param weights The weights of new rows in a database: a one-sided formula or a number.
#' @param data The database table that was fitted. By default it is the fit's own while that is
#'   connected, or else the one that the fit's call names, if that is the same query.
#' @param action String: only `"drop"`.
#' @param decisions Must be `NULL`.
#' @param ... Passed to the method for a fit in memory.
#' @return A lazy table, or for a data frame as `newdata` what a fit in memory gives.
#' @examplesIf all(vapply(c("dbplyr", "RSQLite"), requireNamespace, NA, quietly = TRUE))
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' air <- airquality
#' air$Ozone[20] <- 999
#' DBI::dbWriteTable(con, "days", air)
#' days <- dplyr::tbl(con, "days")
#'
#' fit <- svr_trim(Ozone ~ Wind + Temp, days, id = ~Month + Day)
#' summary(fit)
#' outliers(fit)
#' dplyr::count(cleaned(fit))
#' DBI::dbDisconnect(con)
#' @name svrtrim_database
NULL

# A fit to a database table, for the shared code that reads only its model
model_only <- function(fit) open_fit(`class<-`(fit, setdiff(class(fit), "svrtrim_database")))

abort_without_rows <- function(what = "This") {
  abort(
    "unsupported", what, " cannot be had for rows in a database. outliers(), predict() and ",
    "cleaned() give lazy tables; see ?svrtrim_database."
  )
}

# The in-memory fit of the rows that a fit keeps for plots, and of any others
plotted_fit <- function(fit, worst = NULL) {
  fit <- model_only(fit)
  layout <- fit$database$layout
  record <- fit$database$record
  rows <- fit$database$sample
  if (!is.null(worst)) {
    text <- function(rows) {
      do.call(paste, unname(rows[names(numbered("v", seq_along(layout$names)))]))
    }
    rows <- rbind(worst[names(rows)], rows[!text(rows) %in% text(worst), , drop = FALSE])
  }
  input <- layout_input(layout, rows, fit$call)
  fit$database <- NULL
  own <- c("rows", "weights", "offset", "roles")
  fit[c("model", own)] <- input[c("frame", own)]
  if (length(layout$id) > 0 && !is.null(worst)) {
    fit$roles$id <- role_rows(attr(worst, "ids"), seq_len(nrow(rows)))
  }
  with_sample_verdict(with_own_residuals(fit, input), layout, record, rows)
}

# A model that can judge new rows. One from svr() learns a rule from the rows that it keeps.
with_sample_rule <- function(fit) {
  model <- model_only(fit)
  if (!is.null(fit$rule)) return(model)
  replace(model, c("rule", "detector"), with_detector(plotted_fit(fit))[c("rule", "detector")])
}

# The rows with the largest scores, or for a fit with no rule the largest residuals
worst_rows <- function(fit, table) {
  if (is.null(table)) return(NULL)
  view <- c(judged_view(model_only(fit), table, "own", "findings"), filter = quote(usable))
  ids <- raw_columns(view, view$layout$id)
  ruled <- length(fit$database$record$detector) > 0
  view <- define(view, badness = if (ruled) quote(abs(score)) else quote(abs(v1 - fitted)))
  select <- c(sapply(c(names(fit$database$sample), "badness"), as.name), ids)
  rows <- fetch_rows(
    view, "finding the worst rows", select, where = if (ruled) quote(removed), limit = 100,
    descending = "badness"
  )
  if (nrow(rows) > 0) structure(rows, ids = with_names(rows[names(ids)], view$layout$id))
}

#' @export
plot.svrtrim_database <- function(x, ..., data = NULL) {
  plot(plotted_fit(x, worst_rows(x, table_of(x, data, parent.frame(), FALSE))), ...)
  invisible(x)
}

#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_database <- function(object, ..., data = NULL) {
  worst <- worst_rows(object, table_of(object, data, parent.frame(), FALSE))
  autoplot.svrtrim_svr(plotted_fit(object, worst), ...)
}

#' @rdname svrtrim_database
#' @export
outliers.svrtrim_database <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE,
                                      level = NULL, weights = NULL, ..., data = NULL) {
  check_dots_empty(...)
  if (!is.null(newdata)) {
    return(outliers(with_sample_rule(fit), all, newdata, suspects, level, weights))
  }
  if (!is.null(weights) || !is.null(level) && !identical(level, fit$rule$level)) {
    abort("argument", "`level` and `weights` apply to `newdata`, which is missing.")
  }
  if (is.null(fit$rule) && !isTRUE(all)) {
    message("svr() keeps every row. Use svr_trim() to look for outliers.")
  }
  lazy_outliers(model_only(fit), table_of(fit, data, parent.frame()), TRUE, all, suspects)
}

#' @rdname svrtrim_database
#' @export
predict.svrtrim_database <- function(object, newdata = NULL, ..., data = NULL) {
  asked <- match.call(predict.svrtrim_svr, as.call(c(quote(predict), NA, NA, list(...))))
  if (!identical(asked$type %||% "response", "response")) abort_without_rows("`type = \"terms\"`")
  if (!is.null(newdata)) return(stats::predict(model_only(object), newdata, ...))
  plain <- !isTRUE(asked$se.fit) && identical(asked$interval %||% "none", "none")
  others <- setdiff(names(asked)[-(1:3)], c("se.fit", "interval", "type"))
  if (plain && length(others) > 0) {
    abort("argument", "Without `newdata`, predict() does not take ", listing(others, "`"), ".")
  }
  lazy_predictions(model_only(object), table_of(object, data, parent.frame()), TRUE, plain)
}

#' @rdname svrtrim_database
#' @export
cleaned.svrtrim_database <- function(fit, data = NULL, action = "drop", decisions = NULL,
                                     newdata = NULL, ...) {
  check_dots_empty(...)
  action <- check_choice(action, "action", cleaning_actions)
  if (!is.null(decisions) || !is.null(newdata) && !is_lazy_table(newdata)) {
    abort("unsupported", "A fit to a database table cleans only such a table, with no `decisions`.")
  }
  if (!is.null(newdata)) return(lazy_cleaned(with_sample_rule(fit), newdata, FALSE, action, FALSE))
  lazy_cleaned(model_only(fit), table_of(fit, data, parent.frame()), TRUE, action)
}

#' @export
vcov.svrtrim_database <- function(object, ...) stats::vcov(model_only(object), ...)

#' @export
confint.svrtrim_database <- function(object, ...) stats::confint(model_only(object), ...)

#' @exportS3Method lmtest::coeftest
coeftest.svrtrim_database <- function(x, ...) coeftest.svrtrim_svr(model_only(x), ...)

#' @exportS3Method car::linearHypothesis
linearHypothesis.svrtrim_database <- function(model, ...) {
  linearHypothesis.svrtrim_svr(model_only(model), ...)
}

#' @exportS3Method generics::tidy
tidy.svrtrim_database <- function(x, ...) tidy.svrtrim_fit(model_only(x), ...)

#' @exportS3Method generics::glance
glance.svrtrim_database <- function(x, ...) {
  check_dots_harmless(...)
  found <- summary(x)
  test <- as.vector(found$fstatistic %||% rep(NA_real_, 3))
  as_tidy_table(data.frame(
    found[c("r.squared", "adj.r.squared", "sigma")], statistic = test[1],
    p.value = stats::pf(test[1], test[2], test[3], lower.tail = FALSE), df = test[2],
    cost = x$cost, epsilon = x$epsilon, df.residual = x$df.residual,
    support.vectors = x$database$support, outliers = x$database$removed, nobs = x$nobs
  ))
}

#' @export
sigma.svrtrim_database <- function(object, ...) object$database$goodness$sigma

#' @export
deviance.svrtrim_database <- function(object, ...) abort_without_rows("The deviance")

#' @export
case.names.svrtrim_database <- function(object, ...) abort_without_rows("A vector of names")

#' @export
fitted.svrtrim_database <- function(object, ...) abort_without_rows("A vector of fitted values")

#' @export
residuals.svrtrim_database <- function(object, ...) abort_without_rows("A vector of residuals")

#' @export
weights.svrtrim_database <- function(object, ...) abort_without_rows("A vector of weights")

#' @export
model.frame.svrtrim_database <- function(formula, ...) abort_without_rows("A model frame")

#' @export
model.matrix.svrtrim_database <- function(object, ...) abort_without_rows("A model matrix")
