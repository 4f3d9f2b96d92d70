# lmtest's tests, with the fit's own degrees of freedom and nothing for what it cannot estimate.

#' @exportS3Method lmtest::coeftest
coeftest.svrtrim_svr <- function(x, vcov. = NULL, df = NULL, ..., save = FALSE) {
  found <- lmtest_covariance(x, vcov., ...)
  lmtest::coeftest.default(x, without_aliased(found), df %||% found$df, save = save)
}

#' @exportS3Method lmtest::coefci
coefci.svrtrim_svr <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  found <- lmtest_covariance(x, vcov., ...)
  lmtest::coefci.default(x, parm, level, without_aliased(found), df %||% found$df)
}

# The covariance that lmtest's arguments ask for
lmtest_covariance <- function(fit, vcov, ...) {
  fit <- open_linear(fit, "A table of coefficients")
  if (is.function(vcov)) {
    return(checked_covariance(fit, error_request(vcov = function(fit) vcov(fit, ...))))
  }
  request <- function(..., method = "sandwich", resamples = 1000, cluster = NULL) {
    check_dots_empty(...)
    error_request(method, resamples, cluster, vcov)
  }
  checked_covariance(fit, request(...))
}

# lmtest's default refuses fits with different nobs(), and two fits may remove different rows. The
# test uses only the larger fit's estimates, so it is enough that both were given the same.

#' @exportS3Method lmtest::waldtest
waldtest.svrtrim_svr <- function(object, ..., vcov = NULL, test = c("F", "Chisq"), name = NULL,
                                 cluster = NULL) {
  test <- check_choice(test, "test", c("F", "Chisq"))
  fits <- list(open_linear(object, "waldtest()", "Compare kernel fits with svr_tune()."), ...)
  if (length(fits) == 1) fits[[2]] <- if (has_intercept(object)) . ~ 1 else . ~ 0
  for (k in seq_along(fits)[-1]) fits[[k]] <- next_fit(fits[[k - 1]], fits[[k]], parent.frame())
  compare_nested(unname(fits), test, error_request(cluster = cluster, vcov = vcov), name)
}

# The next fit in a sequence to test
next_fit <- function(fit, change, caller) {
  if (is.character(change) || is.numeric(change)) {
    labels <- attr(slope_terms(fit$terms), "term.labels")
    dropped <- lapply(labels[choose_among(change, "...", labels)], str2lang)
    right <- Reduce(function(rest, term) call("-", rest, term), dropped, quote(.))
    change <- stats::as.formula(call("~", quote(.), right), caller)
  }
  if (inherits(change, "formula")) return(eval(updated_call(fit, change), caller))
  if (!inherits(change, "svrtrim_svr")) abort_argument("...", "fits, formulas or terms", change)
  open_linear(change, "waldtest()", "Compare kernel fits with svr_tune().")
}

# The call that fits another formula to the same rows
updated_call <- function(fit, change) {
  if (is.null(fit$call[["formula"]])) {
    # The formula of a fit from `x` and `y` carries its variables.
    fit$call <- stats::getCall(fit)
    fit$call <- fit$call[!names(fit$call) %in% c("id", "keep", "cluster", "time", "subject")]
    fit$call$formula <- stats::formula(fit)
    fit$call$formula <- stats::update(fit$call$formula, change)
    call <- fit$call[!names(fit$call) %in% c("x", "y")]
  } else {
    call <- stats::update(fit, change, evaluate = FALSE)
  }
  # Dropping a term must not bring back the rows where it was missing.
  call$subset <- fit$rows
  call
}
