#' A recipes step that removes outliers
#'
#' Removes the training rows that [svr_trim()] names, or that [svc_trim()] does if the outcome is a
#' factor, so that any model can follow. It is skipped on new data, whose rows must all be
#' predicted.
#'
#' Rows with a missing value are kept. Case weights mean what they do in the
#' [parsnip engine][svrtrim_parsnip]. [outliers()] on the prepared recipe, or on a fitted workflow,
#' lists the rows. `tidy()` on the step gives the predictors as `terms`, and the number of rows
#' `removed`.
#'
#' @param recipe A recipe.
#' @param ... Selectors for the predictors, such as `recipes::all_numeric_predictors()`. With none,
#'   all the recipe's predictors are used.
#' @param outcome A selector or a name for the outcome; `NULL` for the recipe's only one.
#' @param rule String or a [rule][rules].
#' @param kernel String or a [kernel][kernels].
#' @param options Named list of other arguments for the fitter, such as `weight_type`.
#' @param role Not used, since the step makes no column.
#' @param trained Logical: whether the step has been prepared.
#' @param skip Logical. With `FALSE`, new rows that hold the outcome are screened against the
#'   training fit, and those flagged are removed.
#' @param id String: the step's name within the recipe.
#' @return The recipe, with the step added.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' stops <- cars
#' stops$dist[10] <- 170
#' recipe <- step_svr_trim(recipes::recipe(dist ~ speed, stops))
#' prepared <- recipes::prep(recipe)
#' outliers(prepared)
#' nrow(recipes::bake(prepared, new_data = NULL))
#' nrow(recipes::bake(prepared, new_data = stops))
#' @export
step_svr_trim <- function(recipe, ..., outcome = NULL, rule = "robust", kernel = "linear",
                          options = list(), role = NA, trained = FALSE, skip = TRUE,
                          id = recipes::rand_id("svr_trim")) {
  if (!inherits(recipe, "recipe")) abort_argument("recipe", "a recipe", recipe)
  named <- setdiff(...names(), c("", NA))
  if (length(named) > 0) {
    abort("argument", "There is no argument `", named[1], "`. Give the fitter's in `options`.")
  }
  if (!is.list(options) || sum(nzchar(names(options))) != length(options)) {
    abort_argument("options", "a named list", options)
  }
  recipes::add_step(recipe, recipes::step(
    "svr_trim",
    terms = rlang::enquos(...), outcome = rlang::enquos(outcome), rule = rule, kernel = kernel,
    options = options, role = role, trained = trained, columns = NULL, fit = NULL,
    skip = check_flag(skip, "skip"), id = id, case_weights = NULL
  ))
}

#' @exportS3Method recipes::prep
prep.step_svr_trim <- function(x, training, info = NULL, ...) {
  select <- function(terms) unname(recipes::recipes_eval_select(terms, training, info))
  with_role <- function(role) intersect(info$variable[info$role %in% role], names(training))
  outcome <- if (rlang::quo_is_null(x$outcome[[1]])) with_role("outcome") else select(x$outcome)
  if (length(outcome) != 1) {
    abort("argument", "The step needs one outcome, not ", length(outcome), ". Set `outcome`.")
  }
  chosen <- if (length(x$terms) > 0) select(x$terms) else outcome
  x$columns <- setdiff(if (identical(chosen, outcome)) with_role("predictor") else chosen, outcome)
  weights <- recipes::get_case_weights(info, training)
  x["case_weights"] <- list(recipes::are_weights_used(weights, unsupervised = FALSE))
  data <- training[c(outcome, x$columns)]
  labelled <- is_text(data[[1]]) || is.logical(data[[1]])
  fitter <- if (labelled) "svc_trim" else "svr_trim"
  arguments <- c(list(rule = x$rule, kernel = x$kernel), x$options)
  if (!labelled && hardhat::is_frequency_weights(weights)) arguments <- for_frequencies(arguments)
  x$fit <- fit_by_name(fitter, sum_formula(outcome, x$columns), data, weights, arguments)
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_svr_trim <- function(object, new_data, ...) {
  fit <- object$fit
  check_columns_present(setdiff(object$columns, names(new_data)))
  if (!names(fit$prototype)[1] %in% names(new_data)) return(new_data)
  # prep() bakes the training rows, which the fit has judged already.
  positions <- if (nrow(new_data) == data_rows(fit)) locate_rows(fit, new_data)
  if (is.numeric(positions)) return(drop_rows(new_data, positions[fit$removed]))
  drop_rows(new_data, outliers(fit, newdata = new_data)$row)
}

#' @export
print.step_svr_trim <- function(x, width = max(20, getOption("width") - 30), ...) {
  terms <- if (length(x$terms) > 0) x$terms else rlang::quos(!!quote(all_predictors()))
  removed <- if (x$trained) paste0(" (", count_of(length(x$fit$removed), "row"), ")")
  title <- paste0("Outlier removal", removed, " using ")
  recipes::print_step(x$columns, terms, x$trained, title, width, case_weights = x$case_weights)
  invisible(x)
}

#' @exportS3Method generics::tidy
tidy.step_svr_trim <- function(x, ...) {
  terms <- if (x$trained) x$columns else unname(recipes::sel2char(x$terms))
  removed <- if (x$trained) length(x$fit$removed) else NA_integer_
  count <- length(terms)
  as_tidy_table(data.frame(terms, removed = rep(removed, count), id = rep(x$id, count)))
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_svr_trim <- function(x, ...) "svrtrim"

# The fits of a prepared recipe's steps that remove outliers
# Returns a list, named by each step's position.
step_fits <- function(recipe) {
  if (!inherits(recipe, "recipe")) return(list())
  fits <- lapply(recipe$steps, function(step) if (inherits(step, "step_svr_trim")) step$fit)
  Filter(Negate(is.null), with_names(fits, seq_along(fits)))
}

# The column that follows each row through a recipe's steps.
origin_column <- ".svrtrim_row"

# Run a prepared recipe's steps as they ran in training, and keep track of the rows
# `every_row`: whether to pass over the steps for training only that drop rows.
# Returns the table, with each row's position in `data` as `origin_column`.
replay_steps <- function(steps, data, every_row = FALSE) {
  table <- as_tidy_table(as.data.frame(data))
  table[[origin_column]] <- seq_len(nrow(table))
  for (step in steps) {
    optional <- every_row && isTRUE(step$skip)
    if (optional && inherits(step, "step_svr_trim")) next
    baked <- bake_with_origin(step, table)
    if (!optional || identical(baked[[origin_column]], table[[origin_column]])) table <- baked
  }
  table
}

# A step that selects columns drops the one that follows the rows, so it is put back
bake_with_origin <- function(step, table) {
  baked <- as_data_error(recipes::bake(step, new_data = table))
  if (origin_column %in% names(baked)) return(baked)
  if (nrow(baked) != nrow(table)) {
    abort("unsupported", "Rows cannot be traced through ", class(step)[1], "().")
  }
  baked[[origin_column]] <- table[[origin_column]]
  baked
}
