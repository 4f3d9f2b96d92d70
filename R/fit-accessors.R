#' @importFrom stats coef fitted formula model.frame model.matrix nobs predict residuals update
NULL

#' @export
nobs.svrtrim_fit <- function(object, ...) {
  check_dots_harmless(...)
  object$nobs
}

#' @export
formula.svrtrim_fit <- function(x, ...) {
  # expand.model.frame() would evaluate a bar as "or".
  expanding <- identical(sys.function(sys.parent()), stats::expand.model.frame)
  formula <- stats::formula(if (expanding) slope_terms(x$terms) else x$terms)
  if (is.null(x$call[["x"]]) || is.null(x[["model"]])) return(formula)
  environment(formula) <- variables_home(x, calling_frame())
  # In R 4.2 expand.model.frame() ignores that environment, and reads only the call's `data`.
  if (expanding) {
    caller <- parent.frame()
    caller$model$call$data <- environment(formula)
  }
  formula
}

# Where the formula of a fit from `x` and `y` finds its variables
#
# Other packages evaluate a model's formula again with more variables of the user's, such as a
# cluster. So each has a value for every row that was given, and is built only if it is asked for.
variables_home <- function(fit, parent) {
  home <- new.env(parent = parent)
  delayedAssign("frame", stats::model.frame(fit))
  count <- max(data_rows(fit), fit$rows, na.rm = TRUE)
  lapply(all.vars(fit$terms), function(name) {
    delayedAssign(name, frame[match(seq_len(count), fit$rows), name], environment(), home)
  })
  home
}

#' @export
update.svrtrim_fit <- function(object, formula., ..., evaluate = TRUE) {
  call <- stats::getCall(object)
  changes <- match.call(expand.dots = FALSE)$...
  if (length(changes) > 0 && !all(nzchar(names(changes) %||% ""))) {
    abort("argument", "The arguments to update() must be named.")
  }
  if (!missing(formula.)) {
    if (is.null(call[["formula"]])) {
      abort("unsupported", "A fit from `x` and `y` has no formula to update. Pass a new `x`.")
    }
    call$formula <- updated_formula(object, formula.)
    added <- setdiff(all.names(call$formula), all.names(object$terms))
    call$formula <- lend_variables(call$formula, added, environment(formula.) %||% parent.frame())
  }
  if (inherits(call[["formula"]], "formula")) {
    added <- c(all.names(changes[["weights"]]), all.names(changes[["subset"]]))
    call$formula <- lend_variables(call$formula, added, parent.frame())
  }
  for (name in names(changes)) {
    if (!is.null(changes[[name]]) || name %in% names(call)) call[[name]] <- changes[[name]]
  }
  if (evaluate) eval(call, parent.frame()) else call
}

# A fit keeps only the local variables that it needed, and an update may need others
lend_variables <- function(formula, names, home) {
  found <- mget(unique(names), home, ifnotfound = list(NULL), inherits = TRUE)
  found <- Filter(Negate(is.null), found)
  environment(formula) <- list2env(found, parent = environment(formula))
  formula
}

#' @export
model.frame.svrtrim_fit <- function(formula, data = NULL, ..., subset = NULL, na.action = NULL) {
  check_dots_harmless(...)
  frame <- chosen_frame(formula, data, substitute(subset), na.action, parent.frame(), TRUE)
  names <- attr(frame, "column_names")
  if (is.null(names) || length(names) > most_named_terms) return(frame)
  columns <- with_names(lapply(seq_along(names), function(j) unname(frame[["x"]][, j])), names)
  spread <- c(unclass(frame)[1], columns, unclass(frame)[-(1:2)])
  kept <- attributes(frame)[setdiff(names(attributes(frame)), c("names", "column_names"))]
  `attributes<-`(spread, c(list(names = names(spread)), kept))
}

#' @export
model.matrix.svrtrim_fit <- function(object, data = NULL, ..., subset = NULL, na.action = NULL,
                                     contrasts.arg = NULL) { # nolint: object_name_linter.
  check_dots_harmless(...)
  if (has_absorbed(object) && frame_package(parent.frame()) == "sandwich") {
    abort("unsupported", "That covariance needs the absorbed effects' dummies. Use `cluster`.")
  }
  frame <- chosen_frame(object, data, substitute(subset), na.action, parent.frame(), FALSE)
  if (!is.null(contrasts.arg)) object$contrasts[names(contrasts.arg)] <- contrasts.arg
  design_matrix(object, frame)
}

# The fit's model frame, or that of other rows, which are chosen as a fitter chooses them
# `subset`: It replaces the fit's own.
# `response`: whether the response must be read.
chosen_frame <- function(fit, data, subset, na_action, caller, response) {
  if (is.null(data)) {
    same_rows <- is.null(na_action) || length(fit$na.action) == 0
    if (is.null(subset) && same_rows) return(fit$model)
    data <- fitted_table(fit, caller)
    subset <- subset %||% fit$call[["subset"]]
  }
  subset <- as_data_error(eval(subset, if (is.list(data)) data, caller))
  frame <- frame_of(fit, data, response)
  if (!is.null(subset)) frame <- take_rows(frame, subset_positions(frame, subset))
  drop_missing(frame, na_action %||% stats::na.omit)
}

# The table that was fitted, with all its rows if it can be found and otherwise with the fit's own
fitted_table <- function(fit, caller) {
  if (isTRUE(data_rows(fit) == nrow(fit$model)) && is.null(fit$call[["data"]])) {
    return(take_rows(fit$model, order(fit$rows)))
  }
  if (is.null(fit$call[["data"]])) {
    abort("unsupported", "The fit does not hold the rows that it left out. Pass them as `data`.")
  }
  data <- called_data(fit, caller)
  fitted_positions(fit, data)
  data
}

# The model frame of every row of a table
frame_of <- function(fit, newdata, response) {
  # A model frame holds transformed variables, such as log(x), and cannot be read again.
  evaluated <- is.data.frame(newdata) && identical(names(newdata), names(fit$model)) &&
    !is.null(attr(newdata, "terms"))
  if (evaluated) newdata else read_newdata(open_fit(fit), newdata, response)$frame
}

# The model matrix of the fit's own rows or of new ones
design_matrix <- function(fit, frame) {
  if (has_absorbed(fit)) return(slope_matrix(fit, frame))
  if (!is_matrix_frame(frame)) {
    return(stats::model.matrix(used_terms(attr(frame, "terms")), frame, fit$contrasts))
  }
  count <- length(fit$x_names)
  x <- dense_matrix(frame[["x"]], fit$settings$control)
  structure(
    cbind(rep(1, nrow(frame)), x),
    dimnames = list(row_names(frame), c("(Intercept)", fit$x_names)),
    assign = c(0L, if (count > most_named_terms) rep(1L, count) else seq_len(count))
  )
}
