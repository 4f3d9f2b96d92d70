#' The fitted object
#'
#' A fit is a plain list, with no pointers, so [saveRDS()] keeps all of it and later versions of the
#' package read it. It does not inherit from `"lm"`. [coef()], [fitted()], [residuals()],
#' [weights()], [nobs()], [formula()], [terms()], [update()], [model.frame()] and [model.matrix()]
#' work as they do there.
#'
#' A fit is a small model and the results for its own rows. `predict(newdata = )` and, for a trimmed
#' fit, `outliers(newdata = )` use only the model.
#'
#' @section Fields:
#' \describe{
#'   \item{`coefficients`}{For a linear fit, in the data's units. For a kernel fit, the intercept
#'     and the dual values, named by row. [fixef()] gives any absorbed effects.}
#'   \item{`fitted.values`, `residuals`}{From the final fit, for every complete row, removed ones
#'     included. A classifier has fitted classes and `decision` values, and no residuals.}
#'   \item{`cost`, `epsilon`, `influence`, `kernel`}{As used, with defaults filled in.}
#'   \item{`support`, `dual`}{The support vectors' positions in the data as it was passed, and their
#'     signed dual values.}
#'   \item{`converged`, `duality_gap`, `objective`}{Whether the relative duality gap is within the
#'     tolerance, that gap, and the value minimised.}
#'   \item{`nobs`}{The rows in the final fit: not removed, and with a positive weight.}
#'   \item{`call`, `terms`}{As in [lm()].}
#'   \item{`format_version`}{The layout of the list.}
#' }
#' Other fields are for the package's own use.
#' @examples
#' fit <- svr_trim(Fertility ~ ., swiss)
#' fit$duality_gap
#' nobs(fit)
#' coef(update(fit, . ~ . - Examination))
#' @name svrtrim_fit
NULL

new_fit <- function(solution, input, settings, core, own, class) {
  predictor <- solution$predictor
  kernel <- core$kernel
  x_names <- input$x$labels %||% input$x$names
  if (kernel$name == "linear") {
    slopes <- with_names(in_matrix_order(predictor$coefficients, input$x), x_names)
    # A linear fit predicts from `coefficients`, which other packages overwrite to get slopes.
    predictor <- predictor[c("centre", "spread")]
  } else {
    slopes <- with_names(solution$dual, row_names(input$frame, solution$support))
    kernel$gamma <- predictor$gamma
    if (!is.null(kernel$rank)) kernel$rank <- nrow(predictor$centres)
  }
  intercept <- if (input$intercept) c("(Intercept)" = solution$predictor$intercept)
  shared <- list(
    kernel = kernel,
    support = if (input$all_rows) solution$support else input$rows[solution$support],
    dual = solution$dual,
    converged = isTRUE(solution$duality_gap <= core$tolerance),
    duality_gap = solution$duality_gap,
    objective = solution$objective,
    iterations = solution$iterations,
    norm = solution$norm,
    rank = solution$rank,
    predictor = predictor,
    nobs = count_used(input$weights, input$x$rows),
    removed = integer(),
    rows = input$rows,
    weights = input$weights,
    offset = input$offset,
    na.action = attr(input$frame, "na.action"),
    call = input$call,
    terms = input$terms,
    xlevels = input$xlevels,
    contrasts = input$x$contrasts,
    x_names = x_names,
    prototype = frame_prototype(input$frame),
    model = input$frame,
    roles = as.list(input$roles),
    settings = settings,
    format_version = format_version
  )
  fit <- c(list(coefficients = c(intercept, slopes)), own, shared)
  class(fit) <- c(class, "svrtrim_fit")
  if (!shared$converged) {
    remedy <- if (class == "svrtrim_svc") "lower `influence`" else "lower the cost"
    warn_unconverged(fit$duality_gap, core$tolerance, remedy)
  }
  set_absorbed_apart(fit)
}

warn_unconverged <- function(gap, tolerance, remedy = "lower the cost") {
  warn(
    "convergence", "The fit did not converge: its relative duality gap is ",
    format(gap, digits = 2), ", above the `tolerance` of ", format(tolerance),
    ". Raise `max_iterations` in svr_control(), ", remedy, " or use `scale = TRUE`."
  )
}

mark_removed <- function(fit, removed, class) {
  classes <- c(class, class(fit))
  # R looks for a method at each `$` on a classed list.
  fit <- unclass(fit)
  fit$removed <- removed
  fit$nobs <- fit$nobs - length(removed)
  if (!is.null(fit$df.residual)) fit$df.residual <- fit$nobs - fit$rank
  fit$batch <- fit_profile(fit$model, fit[["residuals"]])
  `class<-`(fit, classes)
}

# Which rows of the model frame were used, and which of those are in the final fit
used_rows <- function(fit) if (is.null(fit$weights)) rep(TRUE, nrow(fit$model)) else fit$weights > 0

kept_rows <- function(fit) replace(used_rows(fit), fit$removed, FALSE)

# Each row's weight in the final fit
final_weights <- function(fit) {
  weights <- if (is.null(fit$weights)) rep(1, nrow(fit$model)) else fit$weights
  weights[fit$removed] <- 0
  weights
}

count_used <- function(weights, rows) if (is.null(weights)) rows else sum(weights > 0)

# Whether the coefficients start with an intercept, and whether the model holds one anywhere
has_intercept <- function(fit) has_constant(fit) && !has_absorbed(fit)

has_constant <- function(fit) attr(fit$terms, "intercept") == 1

is_removed <- function(fit) replace(logical(nrow(fit$model)), fit$removed, TRUE)
