#' @importFrom stats coef fitted formula model.frame model.matrix nobs predict residuals update
NULL

#' @export
nobs.svrtrim_fit <- function(object, ...) object$nobs

#' @export
formula.svrtrim_fit <- function(x, ...) stats::formula(x$terms)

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
    call$formula <- stats::update(stats::formula(object), formula.)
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

#' A fit keeps only the local variables that it needed, and an update may need others
#' @param formula A formula.
#' @param names Character vector.
#' @param home Environment to find them in.
#' @noRd
lend_variables <- function(formula, names, home) {
  found <- mget(unique(names), home, ifnotfound = list(NULL), inherits = TRUE)
  found <- Filter(Negate(is.null), found)
  environment(formula) <- list2env(found, parent = environment(formula))
  formula
}

#' @export
model.frame.svrtrim_fit <- function(formula, data = NULL, ...) {
  frame <- if (is.null(data)) formula$model else complete_frame(formula, data, response = TRUE)
  names <- attr(frame, "column_names")
  if (is.null(names) || length(names) > most_named_terms) return(frame)
  columns <- with_names(lapply(seq_along(names), function(j) unname(frame[["x"]][, j])), names)
  spread <- c(unclass(frame)[1], columns, unclass(frame)[-(1:2)])
  kept <- attributes(frame)[setdiff(names(attributes(frame)), c("names", "column_names"))]
  `attributes<-`(spread, c(list(names = names(spread)), kept))
}

#' @export
model.matrix.svrtrim_fit <- function(object, data = NULL, ...) {
  design_matrix(object, if (is.null(data)) object$model else complete_frame(object, data))
}

#' The model frame of the complete rows of other data
#' @param fit,newdata,response As for `read_newdata()`.
#' @noRd
complete_frame <- function(fit, newdata, response = FALSE) {
  # A model frame holds transformed variables, such as log(x), and cannot be read again.
  evaluated <- is.data.frame(newdata) && identical(names(newdata), names(fit$model)) &&
    !is.null(attr(newdata, "terms"))
  if (evaluated) return(newdata)
  new <- read_newdata(open_fit(fit), newdata, response)
  if (all(new$complete)) new$frame else take_rows(new$frame, which(new$complete))
}

#' The model matrix of the fit's own rows or of new ones
#' @param fit An `svrtrim_fit`.
#' @param frame Model frame.
#' @noRd
design_matrix <- function(fit, frame) {
  if (!is_matrix_frame(frame)) {
    return(stats::model.matrix(used_terms(attr(frame, "terms")), frame, fit$contrasts))
  }
  count <- length(fit$x_names)
  structure(
    cbind(rep(1, nrow(frame)), frame[["x"]]),
    dimnames = list(row_names(frame), c("(Intercept)", fit$x_names)),
    assign = c(0L, if (count > most_named_terms) rep(1L, count) else seq_len(count))
  )
}
