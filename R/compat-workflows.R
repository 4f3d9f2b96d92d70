#' Outliers and cleaned data from tidymodels
#'
#' [outliers()], [cleaned()] and [removal_note()] take a parsnip fit with the `"svrtrim"` engine, a
#' fitted workflow with that engine or with [step_svr_trim()], or a prepared recipe with that step.
#'
#' `newdata` and `data` are raw tables, and go through the preprocessing first. That includes a
#' transformation of the outcome that is skipped in prediction, so `observed` and `fitted` are on
#' the model's scale. Columns whose role in a recipe is `"id"` or `"ID"` are carried into the table.
#'
#' If a recipe drops or reorders rows, `row` is still the position in the table that the recipe was
#' made from, provided that this is the one that was fitted; a warning says if it is not. If rows
#' are removed in several places, `outliers()` describes the last and warns of the others, and
#' `cleaned()` drops them all.
#'
#' @param fit A parsnip fit, a fitted workflow or a prepared recipe.
#' @param all,newdata,suspects As for [outliers()].
#' @param data,action As for [cleaned()].
#' @param ... Passed on, such as the `level` of [outliers()].
#' @return As for [outliers()] and [cleaned()].
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' model <- parsnip::set_engine(parsnip::svm_linear("regression"), "svrtrim")
#' stops <- cars
#' stops$dist[10] <- 170
#' fit <- parsnip::fit(model, dist ~ speed, stops)
#' outliers(fit)
#' nrow(cleaned(fit, stops))
#' @name tidymodels
NULL

#' @rdname tidymodels
#' @export
outliers.model_fit <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  engine <- engine_fit(fit)
  if (!is.null(newdata)) newdata <- with_engine_outcome(newdata, engine, fit$preproc$y_var)
  outliers(engine, all, newdata, suspects, ...)
}

#' @rdname tidymodels
#' @export
cleaned.model_fit <- function(fit, data, action = "drop", ...) {
  engine <- engine_fit(fit)
  # After fit_xy() the outcome has a name of parsnip's own, and the table need not hold it.
  if (is_xy_engine(engine)) engine$call$formula <- NULL
  cleaned(engine, data, action, ...)
}

engine_fit <- function(fit) {
  if (!inherits(fit$fit, "svrtrim_fit")) {
    abort("argument", "The model must be fitted with `set_engine(\"svrtrim\")`.")
  }
  open_fit(fit$fit)
}

is_xy_engine <- function(engine) identical(names(engine$prototype)[1], "..y")

# Give a table's outcome the name that parsnip's `fit_xy()` gave it
# `name`: the outcome's own name, or `NULL` if it had none.
with_engine_outcome <- function(table, engine, name) {
  if (!is_xy_engine(engine) || "..y" %in% colnames(table)) return(table)
  name <- c(setdiff(name, "..y"), "y")[1]
  check_columns_present(setdiff(name, colnames(table)))
  table <- as.data.frame(table)
  table[["..y"]] <- table[[name]]
  table
}

#' @rdname tidymodels
#' @export
outliers.workflow <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  stage <- last_stage(fit)
  if (is.null(newdata)) {
    found <- outliers(stage$fit, all, NULL, suspects, ...)
    raw <- training_rows(stage)
  } else {
    newdata <- as.data.frame(newdata)
    table <- stage$prepare(newdata, TRUE)
    found <- outliers(stage$fit, all, table, suspects, ...)
    raw <- list(rows = table[[origin_column]], data = newdata)
  }
  if (is.null(raw)) return(found)
  found$row <- raw$rows[found$row]
  found$name <- row_names(raw$data, found$row)
  ids <- intersect(stage$ids, names(raw$data))
  with_ids(found, if (length(ids) > 0) as.data.frame(raw$data)[ids], found$row, after = 2)
}

#' @rdname tidymodels
#' @export
outliers.recipe <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  outliers.workflow(fit, all, newdata, suspects, ...)
}

#' @rdname tidymodels
#' @export
cleaned.workflow <- function(fit, data, action = "drop", ...) {
  check_dots_empty(...)
  if (!identical(action, "drop")) {
    abort(
      "unsupported", "Only `action = \"drop\"` can be traced back through preprocessing. ",
      "Fit the table with svr_trim(), or use audit_table(), to blank or repair its values."
    )
  }
  if (!is.data.frame(data)) abort_argument("data", "a data frame", data)
  removed <- lapply(trimming_stages(fit), function(stage) {
    table <- stage$prepare(data, FALSE)
    table[[origin_column]][fitted_positions(stage$fit, table)[stage$fit$removed]]
  })
  drop_rows(data, unlist(removed))
}

#' @rdname tidymodels
#' @export
cleaned.recipe <- function(fit, data, action = "drop", ...) cleaned.workflow(fit, data, action, ...)

# Each place where a workflow or a recipe removes rows, in order
# Returns a list of lists: the `fit`; `prepare`, a function that turns a raw table into the one that
# the fit reads, as `replay_steps()` does; the recipe's `ids` and its number of `rows`; and the raw
# `template`, which may be the table that was fitted.
trimming_stages <- function(object) {
  recipe <- object
  engine <- NULL
  if (inherits(object, "workflow")) {
    if (!workflows::is_trained_workflow(object)) abort("argument", "Fit the workflow first.")
    blueprint <- workflows::extract_mold(object)$blueprint
    recipe <- blueprint[["recipe"]]
    engine <- workflows::extract_fit_engine(object)
  }
  stages <- Map(function(fit, position) {
    before <- recipe$steps[seq_len(position - 1)]
    list(fit = fit, prepare = function(data, every_row) replay_steps(before, data, every_row))
  }, step_fits(recipe), as.integer(names(step_fits(recipe))))
  if (inherits(engine, "svrtrim_fit")) {
    stages <- c(stages, list(list(fit = open_fit(engine), prepare = engine_preparer(object))))
  }
  if (length(stages) == 0) {
    abort(
      "argument", "Nothing here has looked for outliers. Use `set_engine(\"svrtrim\")`, or ",
      "add step_svr_trim() and prepare the recipe."
    )
  }
  shared <- list(
    ids = recipe$var_info$variable[tolower(recipe$var_info$role) %in% "id"],
    rows = recipe$tr_info$nrows,
    template = if (inherits(object, "workflow") && !is.null(recipe)) {
      workflows::extract_preprocessor(object)$template
    }
  )
  lapply(unname(stages), c, shared)
}

last_stage <- function(object) {
  stages <- trimming_stages(object)
  earlier <- sum(lengths(lapply(stages[-length(stages)], function(stage) stage$fit$removed)))
  if (earlier > 0) {
    warn(
      "ignored", "This leaves out ", count_of(earlier, "row"), " that an earlier step_svr_trim() ",
      "removed. cleaned() drops those too."
    )
  }
  stages[[length(stages)]]
}

# A function that turns a raw table into the one that a workflow's engine reads
engine_preparer <- function(workflow) {
  mold <- workflows::extract_mold(workflow)
  engine <- open_fit(workflows::extract_fit_engine(workflow))
  recipe <- mold$blueprint[["recipe"]]
  function(data, every_row) {
    if (is.null(recipe)) {
      forged <- as_data_error(hardhat::forge(data, mold$blueprint, outcomes = TRUE))
      table <- cbind(as.data.frame(forged$predictors), forged$outcomes)
      table[[origin_column]] <- seq_len(nrow(table))
    } else {
      table <- replay_steps(recipe$steps, data, every_row)
    }
    with_engine_outcome(table, engine, names(mold$outcomes))
  }
}

# The raw training table, if a workflow holds it, and its row for each that a stage was given
training_rows <- function(stage) {
  if (isTRUE(nrow(stage$template) == stage$rows)) {
    table <- stage$prepare(stage$template, FALSE)
    if (nrow(table) == data_rows(stage$fit) && is.numeric(locate_rows(stage$fit, table))) {
      return(list(rows = table[[origin_column]], data = stage$template))
    }
  }
  if (!is.null(stage$rows) && stage$rows != data_rows(stage$fit)) {
    warn(
      "ignored", "`row` counts among the ", count_of(data_rows(stage$fit), "row"), " that the ",
      "recipe passed on, of ", count_of(stage$rows), ". cleaned() finds them in the raw table."
    )
  }
  NULL
}
