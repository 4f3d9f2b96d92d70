# Evaluate a formula on all the user's rows
formula_source <- function(formula, data, call, caller, argument) {
  formula <- as_data_error(stats::as.formula(formula, env = caller))
  if (length(formula) != 3) abort("argument", "`formula` needs a response, as in `y ~ x`.")
  data <- as_variables(data)
  home <- environment(formula) %||% caller
  # lm() looks in the data and then where the formula was written. The caller is a third place,
  # for a function that was handed its formula.
  evaluate <- function(name) {
    if (is.null(call[[name]])) return(NULL)
    columns <- if (name == "id") data else decoded_table(data, all.vars(call[[name]]))
    value <- tryCatch(eval(call[[name]], columns, home), error = identity)
    if (!is.function(value) && !inherits(value, "error")) return(value)
    tryCatch(argument(name), error = function(e) {
      cause <- if (is.function(value)) e else value
      abort("data", "`", name, "` could not be read: ", conditionMessage(cause))
    })
  }
  role <- function(name) if (is_formula(call[[name]], caller)) argument(name) else evaluate(name)
  id <- read_id(role("id"), data, call[["id"]])
  parts <- split_absorbed(formula, data, home)
  order <- order_columns(role, data, call)
  ids <- c(id_names(id, data), order_names(order, data), unlist(lapply(parts$effects, all.vars)))
  frame <- evaluate_formula(without_ids(parts$formula, data, ids), data)
  if (predicts_itself(frame)) frame <- drop_response_term(frame, data)
  frame <- add_absorbed(frame, parts$effects, data)
  environment(attr(frame, "terms")) <- slim_environment(attr(frame, "terms"), data, call, home)
  list(
    frame = add_weights(frame, evaluate("weights")), subset = evaluate("subset"), data = data,
    roles = list(id = id, keep = evaluate("keep"), cluster = role("cluster")), order = order
  )
}

# Whether an argument is a formula or the name of one, which no column should hide
is_formula <- function(written, caller) {
  if (is.name(written)) written <- try(get0(as.character(written), caller), silent = TRUE)
  is.call(written) && identical(written[[1]], quote(`~`))
}

# Expand a formula's dot to every column but the ids
# `ids`: the columns that name rows or absorbed groups.
without_ids <- function(formula, data, ids) {
  named <- all.vars(formula)
  ids <- setdiff(ids, named)
  if (!"." %in% named || !is.list(data) || length(ids) == 0) return(formula)
  columns <- list2DF(lapply(unclass(data)[!names(data) %in% ids], function(values) logical()))
  as_data_error(stats::terms(formula, data = columns))
}

# The model frame of all rows, complete or not
evaluate_formula <- function(formula, data, measures = NULL) {
  names <- all.vars(formula)
  home <- environment(formula)
  if (is.environment(data)) {
    data <- decoded_environment(data, names, names)
  } else if (!is.null(home)) {
    environment(formula) <- decoded_environment(home, setdiff(names, names(data)), names)
  }
  data <- decoded_table(data, names, measures)
  frame <- raw_frame(formula, data)
  environment(attr(frame, "terms")) <- home
  plain_frame(frame)
}

# The same, with every column as it comes
raw_frame <- function(formula, data) {
  as_data_error(withCallingHandlers(
    stats::model.frame(formula, data, na.action = stats::na.pass),
    error = function(e) blame_columns(formula, data)
  ))
}

# Find why a formula could not be evaluated
#
# R's own message for the log of a text column names neither the column nor the value, and its
# message for a missing column does not show that the file was read with the wrong separator.
blame_columns <- function(formula, data) {
  home <- environment(formula)
  for (variable in as.list(attr(stats::terms(formula, data = data), "variables"))[-1]) {
    value <- try(suppressWarnings(eval(variable, data, home)), silent = TRUE)
    if (!inherits(value, "try-error") && !is.function(value)) next
    if (is.name(variable) && length(names(data)) > 0) {
      abort(
        "data", "`data` has no column `", as.character(variable), "`. It has ",
        listing(names(data), "`"), "."
      )
    }
    text <- Filter(is_text, as.list(data)[intersect(all.vars(variable), names(data))])
    Map(check_text_column, text, names(text))
  }
}

# Whether the response is on the right of the formula too
predicts_itself <- function(frame) {
  membership <- attr(attr(frame, "terms"), "factors")
  length(membership) > 0 && any(membership[1, ] > 0)
}

drop_response_term <- function(frame, data) {
  formula <- stats::formula(attr(frame, "terms"))
  formula[[3]] <- call("-", formula[[3]], formula[[2]])
  frame <- evaluate_formula(formula, data)
  response <- paste0("The response `", names(frame)[1], "`")
  if (predicts_itself(frame)) {
    abort("argument", response, " is in an interaction on the right of `formula`. Remove it.")
  }
  warn("ignored", response, " was on the right of `formula` too, and was dropped from there.")
  frame
}

# Something that a formula's variables can be looked up in
as_variables <- function(data) {
  if (is_lazy_table(data)) {
    abort("unsupported", "Only svr() and svr_trim() fit a database table. Use dplyr::collect().")
  }
  if (is.null(data) || is.list(data) || is.environment(data)) return(data)
  if (!is.matrix(data) && !is.object(data)) abort_argument("data", "a data frame", data)
  as_data_error(as.data.frame(data))
}

# An environment with only what the model needs from the one that its formula was written in
#
# A formula made inside a function holds all of that function's variables, and a saved fit would
# hold them too.
# `call`: Other packages evaluate its `data` in this environment.
slim_environment <- function(terms, data, call, home) {
  top <- topenv(home)
  if (identical(top, home)) return(home)
  by_row <- names(call) %in% c("weights", "subset", "id", "keep", "cluster", "time", "subject")
  in_model <- c(all.names(terms), if (any(by_row)) all.names(call[by_row]))
  wanted <- c(in_model[!in_model %in% names(data)], all.names(call$data))
  slim <- new.env(hash = FALSE, parent = top)
  while (!identical(home, top) && !identical(home, emptyenv())) {
    here <- names(home)
    for (name in here[here %in% wanted & !here %in% c(names(slim), "...")]) {
      # A missing argument of the user's function has no value, and the model did not need one.
      tryCatch(slim[[name]] <- get(name, home), error = identity)
    }
    home <- parent.env(home)
  }
  slim
}

add_weights <- function(frame, weights) {
  if (is.null(weights)) return(frame)
  weights <- plain_column(weights, "weights")
  if (is_text(weights)) check_text_column(weights, "weights")
  if (is_measure(weights) && !is.numeric(weights)) {
    abort("argument", "`weights` is ", kind_of(weights), ". Convert it with as.numeric().")
  }
  if (!is.numeric(weights)) abort_argument("weights", "a numeric vector", weights)
  if (length(weights) != nrow(frame)) {
    abort(
      "argument", "`weights` has ", count_of(length(weights), "value"), ", but the data has ",
      count_of(nrow(frame), "row"), "."
    )
  }
  frame[["(weights)"]] <- as.double(weights)
  frame
}
