# A fit that heeds a reviewer's decisions.
#
# Corrected values are put in before the fit. A row with a wrong value has no say in the rule or the
# fit, and is listed as removed. A row is kept if every value that the rule would blame was found
# right or corrected, so an old decision does not shield a new error in the same row.

# The body of `svr_trim()` and `svc_trim()`, with the arguments of `read_input()`
fit_trimmed <- function(name, call, arguments, caller, settings, rule) {
  regression <- name == "svr_trim"
  read <- function() read_input(name, call, arguments, caller, settings, if (regression) rule)
  fitter <- function(input) {
    (if (regression) fit_regression else fit_classifier)(input, settings, rule)
  }
  decisions <- arguments$decisions
  if (is.null(decisions)) return(fitter(if (regression) warn_of_total(read()) else read()))
  table <- decided_table(call, arguments)
  id <- read_id(given_id(call, arguments, table$data, caller), table$data, call[["id"]])
  decided <- match_decisions(decisions, table$columns, table$data, id)
  put_corrections(arguments, table, decided[!is.na(decided$corrected), ])
  input <- read()
  decided <- decisions_on(input, decided, table)
  rows <- match(decided$row, input$rows)
  if (regression) warn_of_total(input, rows)
  wrong <- unique(rows[decided$decision == "wrong" & is.na(decided$corrected)])
  vouched <- setdiff(rows, wrong)
  # Only the warnings of the fit that is returned are given.
  attempt <- function(vouched) {
    warnings <- list()
    fit <- withCallingHandlers(fit_around(input, fitter, wrong, vouched), warning = function(w) {
      warnings <<- c(warnings, list(w))
      invokeRestart("muffleWarning")
    })
    list(fit = `[[<-`(fit, "decisions", decided), warnings = warnings)
  }
  result <- attempt(vouched)
  blamed <- still_blamed(result$fit, vouched, table$data, caller)
  if (length(blamed) > 0) result <- attempt(setdiff(vouched, blamed))
  for (given in result$warnings) warning(given)
  result$fit
}

# The user's `data`, and its `columns`, which in a fit to `x` and `y` include the `response`
decided_table <- function(call, arguments) {
  xy <- !"formula" %in% names(arguments)
  data <- if (xy) arguments$x else if ("data" %in% names(call)) arguments$data
  if (xy && is.atomic(data) && is.null(dim(data))) data <- one_column_table(data)
  if (!is.data.frame(data) && !is.matrix(data)) {
    abort("argument", "`decisions` needs the table itself, as a data frame or a dense matrix.")
  }
  table <- list(data = data, columns = table_columns(data))
  if (xy && "y" %in% names(call)) with_y_column(table, arguments$y) else table
}

with_y_column <- function(table, y) {
  table$response <- make.unique(c(names(table$columns), "y"))[length(table$columns) + 1]
  table$columns[[table$response]] <- if (is.data.frame(y)) y[[1]] else y
  table
}

given_id <- function(call, arguments, data, caller) {
  written <- resolve_dots(call, arguments)[["id"]]
  columns <- if (is.data.frame(data)) intersect(all.vars(written), names(data))
  if (length(columns) == 0 || is_formula(written, caller)) return(arguments$id)
  as_data_error(eval(written, data, caller))
}

put_corrections <- function(arguments, table, corrected) {
  own <- corrected$column %in% table$response
  if (any(own)) arguments$y <- put_suggestions(table$columns[[table$response]], corrected[own, ])
  if (all(own)) return(invisible())
  positions <- match(corrected$column[!own], column_names(table$data))
  name <- if ("formula" %in% names(arguments)) "data" else "x"
  arguments[[name]] <- write_cells(table$data, corrected[!own, ], positions)
}

# The decisions on rows and columns that the model uses, since no other may change its verdict
decisions_on <- function(input, decided, table) {
  used <- if (is.null(table$response)) {
    all.vars(attr(used_terms(input$terms), "variables"))
  } else {
    names(table$columns)
  }
  rows <- if (is.null(input$weights)) input$rows else input$rows[input$weights > 0]
  idle <- !decided$row %in% rows | !decided$column %in% c(used, NA)
  if (any(idle)) {
    message(
      "The fit does not use the row or the column of ", count_of(sum(idle), "decision"),
      ". Give `decisions` to cleaned() to apply them all."
    )
  }
  some_findings(decided, !idle)
}

# `wrong`, `vouched`: positions in the model frame.
fit_around <- function(input, fitter, wrong, vouched) {
  given <- input[c("weights", "roles")]
  count <- nrow(input$frame)
  if (length(vouched) > 0) {
    input$roles$keep <- replace(input$roles$keep %||% logical(count), vouched, TRUE)
  }
  if (length(wrong) > 0) input$weights <- replace(input$weights %||% rep(1, count), wrong, 0)
  if (length(wrong) > 0 && sum(input$weights > 0) < 2) {
    abort("decisions", "`decisions` finds so many rows wrong that fewer than two are left to fit.")
  }
  fit <- fitter(input)
  fit["weights"] <- list(given$weights)
  spared <- fit$verdict$findings$known_good
  by_keep <- spared %in% which(given$roles$keep %||% FALSE)
  fit$verdict$findings$known_good <- if (any(by_keep)) spared[by_keep]
  fit$verdict$findings$decided_right <- if (!all(by_keep)) spared[!by_keep]
  if (length(wrong) == 0) return(fit)
  fit$verdict$findings$decided_wrong <- sort(wrong)
  fit$removed <- sort(c(fit$removed, wrong))
  with_scores_of_wrong(fit, wrong)
}

# The rule did not see these rows, so it scores them as new ones
with_scores_of_wrong <- function(fit, wrong) {
  if (is_sequence(fit)) return(fit)
  if (length(fit$detector) == 0) return(fit)
  some <- input_of(fit, wrong)
  verdict <- if (inherits(fit, "svrtrim_svr")) {
    judge_input(fit, some, numeric_response(some$frame), values_at(fit$fitted.values, wrong))
  } else {
    judge_labels(fit, some, class_response(fit$model)[wrong], class_decisions(fit, some$x))
  }
  for (name in c("scores", "p_values", "suggested", "p_wrong", "p_suggested")) {
    if (length(verdict[[name]]) > 0 && length(fit$verdict[[name]]) > 0) {
      fit$verdict[[name]][wrong] <- verdict[[name]]
    }
  }
  fit
}

# The rows that a decision spared, but in which the rule blames a value that no decision covers
still_blamed <- function(fit, vouched, data, caller) {
  rows <- intersect(fit$verdict$findings$decided_right, vouched)
  if (length(rows) == 0) return(integer())
  found <- if (inherits(fit, "svrtrim_svc")) {
    new_findings(fit$rows[rows], label_column(fit), "wrong label", "removed")
  } else {
    suppressWarnings(own_row_findings(fit, rows, rep("removed", length(rows)), data, NULL, caller))
  }
  covered <- fit$decisions
  covered$decision[] <- "right"
  covered$corrected[] <- NA
  left <- overruled(found, covered)
  # Where the data cannot tell which value is wrong, a decision on any of them is enough.
  cells <- cell_keys(found$row, found$column)
  some_right <- found$row[cells %in% cell_keys(covered$row, covered$column)]
  left <- left[left$status == "removed" & !(left$cause == "undecided" & left$row %in% some_right), ]
  match(unique(left$row), fit$rows)
}

# The user's table as the fit read it, with the corrections put in where it has the old values
as_corrected <- function(fit, data) {
  cells <- fit$decisions
  if (is.null(cells) || is.null(data)) return(data)
  cells <- cells[!is.na(cells$corrected) & cells$column %in% column_names(data), ]
  if (!identical(nrow(data), as.integer(data_rows(fit)))) cells$row <- match(cells$row, fit$rows)
  cells <- cells[cells$row <= nrow(data), ]
  old <- cell_texts(data, cells)
  cells <- cells[(old == finding_text(cells)) %in% TRUE | is.na(old) & is.na(finding_text(cells)), ]
  write_cells(data, cells, match(cells$column, column_names(data)))
}
