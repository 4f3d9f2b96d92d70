# Results for each row, as lazy tables that stay in the database.

# A fit that can be written in SQL
open_for_database <- function(fit) {
  fit <- open_linear(fit, "A database table", "Use dplyr::collect().")
  if (is_matrix_frame(fit$prototype) || !is.null(attr(fit$terms, "absorbed"))) {
    abort("unsupported", "A database table needs a fit from a formula, with no absorbed effects. ",
          "Use dplyr::collect().")
  }
  fit
}

# A view of a table's rows for a fit
# `rows`: "own" for a fit to a database table, "fitted" for the table that a fit in memory was made
# from, and "new". To the first two, the fit's `subset`, `weights` and `keep` apply.
# `judged`: whether the response is read.
# Returns the view, with its `layout`, and each of the table's columns read as `c<j>`.
results_view <- function(fit, table, rows, judged = TRUE, weights = NULL) {
  fit <- open_for_database(fit)
  view <- open_view(table, fit$settings$control$progress)
  columns <- names(view$head)
  layout <- if (rows == "own") fit$database$layout else fit_layout(fit, columns, judged)
  if (rows != "own" && judged) layout$weights <- new_table_weights(fit, weights, columns)
  if (rows == "fitted") {
    roles <- c("subset", "keep", if (any(fit$weights == 0)) "weights")
    homes <- list(environment(fit$terms))
    layout[roles] <- lapply(as.list(fit$call)[roles], with_constants, columns, homes)
  }
  positions <- seq_along(layout$names)
  view <- read_variables(view, layout, if (judged) positions else positions[-1])
  checked_rows(view)
  view <- with_raw_columns(code_variables(view, layout, lenient = TRUE), columns)
  view$layout <- layout
  # A weight that cannot be used must not reach a root or a logarithm.
  if (!is.null(layout$weights)) view <- define(view, weight = quote(case(state == 1L, given, 1)))
  define(
    view, complete = bquote(state %in% .(c(1L, 5L, 6L)) & seen),
    fitted = bquote(case(complete, .(fitted_call(view, fit$coefficients)) + shift, NA))
  )
}

# The expression for the weights of new rows, if the rule reads them
new_table_weights <- function(fit, weights, columns) {
  if (!follows_weights(fit, fit$detector)) return(NULL)
  if (inherits(weights, "formula") && length(weights) == 2) {
    return(with_constants(weights[[2]], columns, list(environment(weights))))
  }
  if (!is.null(weights)) return(check_number(weights, "weights"))
  given <- fit$call$weights
  if (any(free_names(given) %in% columns)) {
    return(with_constants(given, columns, list(environment(fit$terms))))
  }
  abort(
    "argument",
    "The noise depends on the weights. Give those of the new rows, as in `weights = ~w`."
  )
}

# The same, with every row judged
judged_view <- function(fit, table, rows, reach, level = NULL, weights = NULL) {
  if (is_sequence(fit)) {
    abort("unsupported", "A database cannot judge rows by `time` or `subject`. Use collect().")
  }
  if (rows == "new") fit <- with_detector(open_for_database(fit))
  view <- results_view(fit, table, rows, TRUE, weights)
  layout <- view$layout
  if (rows == "own") return(apply_rule(view, layout, fit$database$record, reach))
  if (length(fit$detector) == 0 && rows == "new") {
    abort("unsupported", "The fit has too few rows (", fit$nobs, ") to judge new ones by.")
  }
  if (judges_held_out(fit)) {
    abort("unsupported", "The fit has so few rows for its columns that its rule cannot be written ",
          "in SQL. Use dplyr::collect().")
  }
  record <- saved_record(with_detector(fit), level)
  if (fit$rule$name == "robust" && length(record$detector) > 0) {
    record$largest_p <- discovery_cutoffs(c(view, filter = quote(usable)), layout, record)
    check_flood(fit, attributes(record$largest_p))
  }
  if (rows == "fitted") {
    # Weights of zero have no logarithm.
    own <- model_rows(fit, layout)
    own$weight[!used_rows(fit)] <- 1
    record$known <- known_rows(layout, own, fit$verdict, record)
    record$known$rows <- record$known$rows[used_rows(fit), ]
    check_same_roles(fit, view, record$known)
  }
  apply_rule(view, layout, record, reach)
}

# A variable in `subset` or `keep`, such as a loop's, may have changed since the fit. They must then
# still choose the fit's own rows, of which some are looked for.
check_same_roles <- function(fit, view, known) {
  written <- as.list(fit$call)[c("subset", "keep")]
  outside <- setdiff(unlist(lapply(written, free_names)), names(view$head))
  if (length(outside) == 0) return(invisible())
  vouched <- utils::head(which((fit$roles$keep %||% FALSE)[used_rows(fit)]), 100)
  known$rows <- known$rows[union(vouched, sample_positions(nrow(known$rows), 100)), ]
  view <- apply_known(apply_rule(view, view$layout, NULL), view$layout, known, "all")
  found <- fetch_rows(view, "looking for the fit's rows", list(), c("tag1", "tag2"),
                      where = quote(usable & !is.na(known_finding)))
  if (nrow(found) < nrow(view$known)) {
    abort("argument", "`data` is not the table that was fitted, or ",
          listing(outside, "`", last = "or"), " has changed since. Give new rows as `newdata`.")
  }
}

# In memory, the rows that a batch's move explains are left unjudged. SQL cannot tell them apart.
# `counts`: of the `tests`, and of the `rows` that are flagged.
check_flood <- function(fit, counts) {
  listed <- fit$database$removed %||% length(unlist(fit$verdict$findings))
  if (!is_flood(counts$rows, counts$tests, listed / attr(fit$prototype, "rows"), FALSE)) return()
  move <- with_names(flood_phrase(counts$rows, counts$tests), names(fit$prototype)[1])
  if (counts$rows <= counts$tests / 2) return(warn_moved(move, 0))
  abort("data", "The table has moved as a whole: `", names(move), "` ", move, ". Check its units ",
        "and its source. If the change is real, fit it afresh.")
}

lazy_results <- function(view, results, where = NULL, keys = view$layout$id) {
  if (length(keys) == 0) keys <- names(view$head)
  shown <- raw_columns(view, keys)
  names(shown) <- ifelse(tolower(keys) %in% names(results), paste0("id_", keys), keys)
  sql <- dbplyr::sql(query_sql(view, c(shown, results), where))
  # Without `vars`, the engine would plan the query once more, just to name its columns.
  as_database_error(dplyr::tbl(view$engine$con, sql, vars = names(c(shown, results))))
}

# The lazy table of `outliers()`
lazy_outliers <- function(fit, table, own, all, suspects, level = NULL, weights = NULL) {
  only_removed <- !check_flag(all, "all") & !check_flag(suspects, "suspects")
  reach <- if (all) "all" else "findings"
  view <- judged_view(fit, table, if (own) "own" else "new", reach, level, weights)
  if (own || only_removed) view$filter <- quote(usable)
  statuses <- c("kept", finding_table$status)
  unjudged <- which(finding_table$status == "unjudged")
  view <- define(view, judged_here = bquote(usable & !(finding %in% .(unjudged))))
  unusable <- quote(case(
    state == 1L, "a level is unseen", state == 3L, "a value is missing",
    state == 4L, "a value is infinite", "its weight is unusable"
  ))
  results <- list(
    observed = quote(v1), fitted = quote(fitted), residual = quote(v1 - fitted),
    score = quote(case(judged_here, score, NA)), p_value = quote(case(judged_here, p_value, NA)),
    outlier = if (own) quote(removed) else quote(case(judged_here, removed, NA)),
    status = bquote(case(usable, lookup(finding + 1L, .(statuses)), "unjudged")),
    reason = bquote(case(usable, lookup(finding + 1L, .(c(NA, finding_table$reason))), .(unusable)))
  )
  listed <- bquote(!usable | finding %in% .(which(finding_table$status != "kept")))
  lazy_results(view, results, if (only_removed) quote(removed) else if (!all) listed)
}

# The lazy table of `cleaned()`
# `fitted`: whether a fit made in memory takes the table for the one that it was made from.
lazy_cleaned <- function(fit, table, own, action, fitted = TRUE) {
  if (action != "drop") {
    abort("unsupported", "A database table takes only `action = \"drop\"`, not \"", action, "\".")
  }
  if (is.null(open_regression(fit)[["rule"]]) && fitted) {
    warn("ignored", "svr() keeps every row. Use svr_trim() to look for outliers.")
    return(table)
  }
  view <- judged_view(fit, table, if (own) "own" else if (fitted) "fitted" else "new", "removal")
  lazy_results(view, list(), quote(case(usable & removed, FALSE, TRUE)), keys = NULL)
}

# The lazy table of `predict()`
# `plain`: whether nothing but the fitted values was asked for.
lazy_predictions <- function(fit, table, own, plain, rankdeficient = "warnif",
                             na_action = stats::na.pass) {
  if (!plain) {
    abort_without_rows("`se.fit`, `interval`, `weights`, `cluster`, `vcov` and `type = \"terms\"`")
  }
  view <- results_view(fit, table, if (own) "own" else "new", judged = own)
  if (!own) view <- mark_inestimable_rows(view, fit, rankdeficient)
  passes <- identical(na_action, stats::na.pass) || identical(na_action, "na.pass")
  if (!passes && !drops_missing(na_action)) {
    abort("unsupported", "For a database table, `na.action` must be na.pass or na.omit.")
  }
  if (own) view$filter <- quote(complete) else if (!passes) view$filter <- quote(state != 3L)
  lazy_results(view, list(fitted = quote(fitted)))
}

# As `mark_inestimable()` and `outside_span()` do for a data frame
mark_inestimable_rows <- function(view, fit, action) {
  if (!is_rank_deficient(fit) || lacks_null_space(fit)) return(view)
  design <- null_space(fit)
  varies <- design$spread > 0
  scaling <- list(centre = design$centre, spread = replace(design$spread, !varies, Inf))
  squares <- function(directions) {
    linear_call(apply(directions, 2, simplify = FALSE, function(theta) {
      call("^", affine_call(view$columns, c(if (!design$intercept) 0, theta), scaling), 2)
    }))
  }
  moved <- Map(function(x, value) bquote(abs(.(x) - .(value)) > .(1e-12 * abs(value))),
               view$columns[!varies], design$centre[!varies])
  outside <- bquote(.(squares(design$null)) >
                      .(estimable_tolerance) * .(squares(diag(nrow(design$null)))))
  outside <- call_with("some", c(outside, moved))
  view <- define(view, inestimable = call("&", quote(complete), outside))
  count <- if (action != "NA") {
    fetch_rows(view, "counting rows", list(rows = row_count), where = quote(inestimable))
  }
  if (isTRUE(count$rows > 0)) {
    warn(
      "inference", "The fit is rank-deficient, and cannot estimate ", count_of(count$rows, "row"),
      " of `newdata`: columns that were constant or collinear in the fit are not so there. ",
      if (action == "NAwarn") "They have no prediction." else "The prediction may be misleading."
    )
  }
  if (action == "warnif") return(view)
  define(view, fitted = bquote(case(inestimable, NA_real_, .(view$definitions$fitted))))
}
