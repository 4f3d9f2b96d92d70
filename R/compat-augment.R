#' Add a fit's results to its data
#'
#' A method for the generic that the broom package exports.
#'
#' @param x A fit from [svr()], [svr_trim()], [svc()], [svc_trim()] or [svr_tune()].
#' @param data Data frame: the fit's model frame, or the data that it was given. Rows that it left
#'   out for missing values or by `subset` get `NA`. Any other table is an error.
#' @param newdata Data frame or matrix of new rows, or `NULL` for the fit's own.
#' @param se_fit Logical: whether to add `.se.fit`.
#' @param interval String: `"confidence"` or `"prediction"` adds `.lower` and `.upper`.
#' @param conf.level Number between 0 and 1.
#' @param ... For a regression, passed to [predict.svrtrim_svr()].
#' @return A tibble if that package is installed, and otherwise a data frame, with a row for each of
#'   `data` or `newdata`. Row names go in `.rownames`, and the fit's `id` is added if `data` lacks
#'   it.
#'
#'   A regression adds `.fitted`. Its own rows also get `.resid`, `.std.resid`, `.outlier` and, in a
#'   linear fit, `.hat` and `.cooksd`. New rows get `.resid` if they hold the response, and then
#'   `.outlier` too if the fit was trimmed.
#' @seealso [tidiers], and [outliers()] for the scores.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- svr_trim(Ozone ~ Wind + Temp, airquality)
#' generics::augment(fit, data = airquality)
#' @exportS3Method generics::augment
augment.svrtrim_svr <- function(x, data = stats::model.frame(x), newdata = NULL, se_fit = FALSE,
                                interval = c("none", "confidence", "prediction"),
                                conf.level = 0.95, ...) {
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  x <- open_fit(x)
  # The columns are matched to the rows here, so no method may pad them.
  if (!is.null(x$na.action)) class(x$na.action) <- "omit"
  if (isTRUE(pmatch(list(...)[["type"]], "terms") == 1)) {
    abort("unsupported", "augment() has no `type = \"terms\"`. Use predict().")
  }
  predicted <- stats::predict(
    x, newdata, se.fit = check_flag(se_fit, "se_fit"), interval = interval,
    level = check_number(conf.level, "conf.level", "share"), ...
  )
  values <- as.matrix(if (se_fit) predicted$fit else predicted)
  columns <- with_names(asplit(values, 2), c(".fitted", ".lower", ".upper")[seq_len(ncol(values))])
  columns <- lapply(columns, as.vector)
  if (se_fit) columns$.se.fit <- predicted$se.fit
  if (!is.null(newdata)) {
    newdata <- augmented_table(newdata, x)
    return(add_columns(newdata, c(columns, new_row_columns(x, newdata, columns$.fitted))))
  }
  # Leverage needs the same sums of products as standard errors do.
  affordable <- !lacks_covariance(x) || !too_many_columns(x)
  linear <- is_linear(x) && affordable
  own <- list(
    .resid = x$residuals, .hat = if (linear) stats::hatvalues(x),
    .cooksd = if (linear) stats::cooks.distance(x),
    .std.resid = if (affordable) stats::rstandard(x), .outlier = is_removed(x)
  )
  add_own_columns(data, x, c(columns, own))
}

#' @exportS3Method generics::augment
augment.svrtrim_tune <- function(x, ...) augment.svrtrim_svr(x$fit, ...)

# New rows as a data frame whose columns `predict()` will find
augmented_table <- function(newdata, fit) {
  table <- as_new_table(newdata, fit$x_names)
  if (is.data.frame(table)) table else with_names(as.data.frame(table), column_names(table))
}

new_row_columns <- function(fit, newdata, fitted) {
  if (!all(all.vars(fit$terms[[2]]) %in% names(newdata))) return(list())
  frame <- read_newdata(fit, newdata, response = TRUE, lenient = TRUE)$frame
  observed <- if (all(is.na(frame[[1]]))) NA_real_ else numeric_response(frame)
  screened <- if (!is.null(fit$rule)) outliers(fit, all = TRUE, newdata = newdata)
  flags <- screened$outlier[match(seq_along(fitted), screened$row)]
  list(.resid = observed - fitted, .outlier = flags)
}

# Add results for the fit's own rows to its model frame, or to the data that it was given
add_own_columns <- function(data, fit, columns) {
  rows <- fitted_positions(fit, data, "Pass other rows as `newdata`.")
  id <- fit$roles$id
  # Whatever its name, an id that `data` already has was checked against it.
  ids <- as.list(id)[setdiff(names(id), colnames(data))]
  add_columns(data, c(ids, columns), match(seq_len(nrow(data)), rows))
}

add_columns <- function(data, columns, positions = seq_len(nrow(data))) {
  table <- as.data.frame(data)
  if (!identical(rownames(table), as.character(seq_len(nrow(table))))) {
    table$.rownames <- rownames(table)
    table <- table[order(names(table) != ".rownames")]
  }
  columns <- Filter(Negate(is.null), columns)
  table[names(columns)] <- lapply(columns, function(values) unname(values)[positions])
  attributes(table)[c("roles", "measures", "fingerprint", "data_rows")] <- NULL
  as_tidy_table(table)
}
