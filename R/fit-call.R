# The call that makes a fit again. Formats 1 and 2 had other defaults, which their calls leave out.

#' @importFrom stats getCall
#' @export
getCall.svrtrim_fit <- function(x, ...) with_old_defaults(x$call, x)

#' @export
getCall.svrtrim_tune <- function(x, ...) with_old_defaults(x$call, x$fit)

with_old_defaults <- function(call, fit) {
  if (inherits(fit, "svrtrim_svc_trim")) {
    # Format 1 had only this rule, and did not record it.
    rule <- fit[["rule"]]$name %||% "misclassified"
    if (rule == "misclassified") call$rule <- call[["rule"]] %||% rule
  } else if (!inherits(fit, "svrtrim_svc") && !is.null(call[["weights"]])) {
    type <- fit$settings$weight_type %||% "sampling"
    if (type == "sampling") call$weight_type <- call[["weight_type"]] %||% type
  }
  call
}
