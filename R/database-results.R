# Results for each row, as lazy tables that stay in the database.

# A fit holds no connection. This session remembers each fit's table, until its connection closes.
fitted_tables <- new.env(parent = emptyenv())

table_key <- function(fit) {
  paste(sprintf("%a", c(fit$objective, fit$nobs, fit$norm, fit$fetched_bytes)), collapse = " ")
}

is_connected <- function(table) {
  # Not every driver can say.
  inherits(table, "tbl_sql") &&
    !isFALSE(try(DBI::dbIsValid(dbplyr::remote_con(table)), silent = TRUE))
}

remember_table <- function(fit, table) {
  connected <- vapply(as.list(fitted_tables), is_connected, NA)
  rm(list = names(which(!connected)), envir = fitted_tables)
  fitted_tables[[table_key(fit)]] <- table
}

# The table that a fit was made from: the one given, the one remembered, or the one its call names
# `needed`: whether to fail if there is none.
table_of <- function(fit, data, caller, needed = TRUE) {
  if (!is.null(data)) {
    if (!is_lazy_table(data)) abort_argument("data", "the database table that was fitted", data)
    return(data)
  }
  table <- fitted_tables[[table_key(fit)]]
  if (!is_connected(table)) table <- try(eval(fit$call[["data"]], caller), silent = TRUE)
  if (is_connected(table)) return(table)
  if (needed) abort("database", "The table that was fitted is not connected. Pass it as `data`.")
}

# A fit that can be written in SQL
open_for_database <- function(fit) {
  fit <- open_linear(fit, "A database table", "Use dplyr::collect().")
  if (is_matrix_frame(fit$prototype) || !is.null(attr(fit$terms, "absorbed"))) {
    abort("unsupported", "A database table needs a fit from a formula, with no absorbed effects. ",
          "Use dplyr::collect().")
  }
  fit
}

# A view of a table's rows for a fit: its own, or new ones
# `own`: whether the fit's `subset`, `weights` and `keep` apply.
# `judged`: whether the response is read.
# Returns the view, with its `layout`, and each of the table's columns read as `c<j>`.
results_view <- function(fit, table, own, judged = TRUE, weights = NULL) {
  fit <- open_for_database(fit)
  view <- open_view(table, fit$settings$control$progress)
  columns <- names(view$head)
  layout <- if (own) fit$database$layout else fit_layout(fit, columns, judged)
  read <- if (own) c(layout$variables, layout[c("weights", "subset", "keep")])
  absent <- setdiff(unlist(lapply(read, all.vars)), columns)
  if (length(absent) > 0) {
    abort("data", "The table has no column ", listing(absent, "`", last = "or"), ".")
  }
  if (!own && judged) layout$weights <- new_table_weights(fit, weights, columns)
  positions <- seq_along(layout$names)
  view <- read_variables(view, layout, if (judged) positions else positions[-1])
  if (!judged) layout$categories[1] <- list(NULL)
  view <- code_variables(view, layout, lenient = TRUE)
  view$reads[names(numbered("c", seq_along(columns)))] <- lapply(columns, as.name)
  view$layout <- layout
  # A weight that cannot be used must not reach a root or a logarithm.
  if (!is.null(layout$weights)) view <- define(view, weight = quote(case(state == 1L, given, 1)))
  define(view, fitted = bquote(case(usable, .(fitted_call(view, fit$coefficients)) + shift, NA)))
}

# The expression for the weights of new rows, if the rule reads them
new_table_weights <- function(fit, weights, columns) {
  if (!follows_weights(fit, fit$detector)) return(NULL)
  if (inherits(weights, "formula") && length(weights) == 2) {
    return(with_constants(weights[[2]], columns, list(environment(weights))))
  }
  if (!is.null(weights)) return(check_number(weights, "weights"))
  given <- fit$call$weights
  if (length(all.vars(given)) > 0 && all(all.vars(given) %in% columns)) return(given)
  abort(
    "argument",
    "The noise depends on the weights. Give those of the new rows, as in `weights = ~w`."
  )
}

# The same, with every row judged
judged_view <- function(fit, table, own, reach, level = NULL, weights = NULL) {
  if (!own) fit <- with_detector(open_for_database(fit))
  view <- results_view(fit, table, own, TRUE, weights)
  record <- fit$database$record
  if (!own) {
    if (length(fit$detector) == 0) {
      abort("unsupported", "The fit has too few rows (", fit$nobs, ") to judge new ones by.")
    }
    record <- new_record(
      list(rule = at_level(fit$rule, level), settings = fit$settings), fit$detector
    )
    if (fit$rule$name == "thesis") {
      record$rounds <- list(c(fit$detector, fit["coefficients"]))
    } else {
      record$largest_p <- discovery_cutoffs(c(view, filter = quote(usable)), view$layout, record)
    }
  }
  apply_rule(view, view$layout, record, reach)
}

lazy_results <- function(view, table, results, where = NULL, keys = view$layout$id) {
  if (length(keys) == 0) keys <- names(view$head)
  shown <- numbered("c", match(keys, names(view$head)))
  names(shown) <- ifelse(tolower(keys) %in% names(results), paste0("id_", keys), keys)
  sql <- dbplyr::sql(query_sql(view, c(shown, results), where))
  as_database_error(dplyr::tbl(view$engine$con, sql))
}

# The lazy table of `outliers()`
lazy_outliers <- function(fit, table, own, all, suspects, level = NULL, weights = NULL) {
  only_removed <- !check_flag(all, "all") & !check_flag(suspects, "suspects")
  view <- judged_view(fit, table, own, if (only_removed) "removal" else "all", level, weights)
  if (own || only_removed) view$filter <- quote(usable)
  statuses <- c("kept", finding_table$status)
  unjudged <- which(finding_table$status == "unjudged")
  view <- define(view, judged_here = bquote(usable & !(finding %in% .(unjudged))))
  unusable <- quote(case(
    state == 1L, "a level is unseen",
    case(
      state == 3L, "a value is missing",
      case(state == 4L, "a value is infinite", "its weight is unusable")
    )
  ))
  results <- list(
    observed = quote(v1), fitted = quote(fitted), residual = quote(v1 - fitted),
    score = quote(case(judged_here, score, NA)), p_value = quote(case(judged_here, p_value, NA)),
    outlier = if (own) quote(removed) else quote(case(judged_here, removed, NA)),
    status = bquote(case(usable, lookup(finding + 1L, .(statuses)), "unjudged")),
    reason = bquote(case(usable, lookup(finding + 1L, .(c(NA, finding_table$reason))), .(unusable)))
  )
  listed <- bquote(!usable | finding %in% .(which(finding_table$status != "kept")))
  lazy_results(view, table, results, if (only_removed) quote(removed) else if (!all) listed)
}

# The lazy table of `cleaned()`
lazy_cleaned <- function(fit, table, own, action) {
  if (action != "drop") {
    abort("unsupported", "A database table takes only `action = \"drop\"`, not \"", action, "\".")
  }
  view <- judged_view(fit, table, own, "removal")
  lazy_results(view, table, list(), quote(!(usable & removed)), keys = NULL)
}

# The lazy table of `predict()`
# `plain`: whether nothing but the fitted values was asked for.
lazy_predictions <- function(fit, table, own, plain) {
  if (!plain) abort_without_rows("`se.fit`, `interval` and `type = \"terms\"`")
  view <- results_view(fit, table, own, judged = own)
  if (own) view$filter <- quote(usable)
  lazy_results(view, table, list(fitted = quote(fitted)))
}
