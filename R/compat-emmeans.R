# What emmeans needs from a fit.

#' @exportS3Method emmeans::recover_data
recover_data.svrtrim_svr <- function(object, data = NULL, ...) {
  # emmeans shows text that this returns as its error, and hides any other.
  if (has_absorbed(object)) {
    return("emmeans cannot average over absorbed effects. Write them as `y ~ x + factor(g)`.")
  }
  terms <- used_terms(stats::delete.response(object$terms))
  recovered <- emmeans::recover_data(
    object$call, terms, object$na.action, data = data, frame = stats::model.frame(object),
    pwts = object$weights, ...
  )
  # A removed row with a wild predictor would drag the reference grid with it.
  own <- is.null(data) && is.data.frame(recovered) && nrow(recovered) == nrow(object$model)
  if (own) recovered[kept_rows(object), , drop = FALSE] else recovered
}

#' @exportS3Method emmeans::emm_basis
emm_basis.svrtrim_svr <- function(object, trms, xlev, grid, vcov. = NULL, cluster = NULL,
                                  method = NULL, resamples = 1000, ...) {
  check_dots_harmless(...)
  object <- open_linear(object, "emmeans", "Use predict() or marginaleffects instead.")
  # emmeans has its own `method`, for contrasts, and passes its other arguments to a `vcov.`.
  method <- if (identical(method, "bootstrap")) method else "sandwich"
  request <- error_request(method, resamples, cluster, with_arguments(vcov., ...))
  found <- checked_covariance(object, request)
  frame <- stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev)
  basis <- list(
    X = stats::model.matrix(trms, frame, object$contrasts), bhat = unname(object$coefficients),
    nbasis = matrix(NA), V = found$covariance,
    dffun = function(k, dfargs) dfargs$df, dfargs = list(df = found$df), misc = list()
  )
  if (is_rank_deficient(object)) with_null_basis(basis, found$parts$design) else basis
}

# Tell emmeans what cannot be estimated
#
# It judges by lengths, which a predictor in large units would swamp, so this standardises.
with_null_basis <- function(basis, design) {
  constant <- design$spread == 0
  design$spread[constant] <- ifelse(design$centre == 0, 1, abs(design$centre))[constant]
  map <- standard_map(design)
  basis$X[] <- basis$X %*% unit_map(design)
  basis$bhat <- drop(map %*% basis$bhat)
  basis$V[] <- map %*% tcrossprod(basis$V, map)
  basis$nbasis <- design$null
  basis
}
