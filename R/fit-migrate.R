# Every method starts here, so that the rest of the package sees only sound fits in today's format.

format_version <- 3L

# A fit in today's format, checked
# `class`: the class that it must have.
# `makers`: the functions that return one.
open_fit <- function(fit, class = "svrtrim_fit", makers = "svr_trim() or svc_trim()") {
  if (!inherits(fit, class)) abort_argument("fit", paste("a fit from", makers), fit)
  if (inherits(fit, "svrtrim_database")) abort_without_rows()
  version <- fit[["format_version"]]
  if (!is_number(version)) abort_damaged("format_version")
  if (version > format_version) {
    abort("unsupported", "This fit was saved by a newer svrtrim. Update the package to use it.")
  }
  if (inherits(fit, "svrtrim_tune")) return(fit)
  if (version == 1) fit <- from_format_1(fit)
  if (version <= 2) fit <- from_format_2(fit)
  check_fields(fit)
}

# The regression in a fit or in a search over settings
open_regression <- function(fit) {
  if (inherits(fit, "svrtrim_tune")) fit <- fit$fit
  open_fit(fit, "svrtrim_svr", "svr() or svr_trim()")
}

# A regression that must be linear
# `remedy`: a sentence on what to do instead.
open_linear <- function(fit, what,
                        remedy = "Use `predict(fit, interval = \"confidence\")` for the curve.") {
  fit <- open_regression(fit)
  if (!is_linear(fit)) {
    abort("unsupported", what, " needs a linear fit, but this one has a kernel. ", remedy)
  }
  fit
}

from_format_1 <- function(fit) {
  fit$prototype <- frame_prototype(fit$model)
  fit$roles <- list()
  if (inherits(fit, "svrtrim_svr")) return(regression_from_format_1(fit))
  names(fit)[names(fit) == "screening"] <- "verdict"
  classifier_from_format_1(fit)
}

# The robust rule removed any crowd, and had no other cut-offs.
from_format_2 <- function(fit) {
  fit$format_version <- 3L
  if (!inherits(fit, "svrtrim_svr")) return(fit)
  if (identical(fit$rule$name, "robust")) fit$rule$crowds <- "any"
  if (!is.null(fit$detector[["theta"]])) {
    fit$detector[c("ties", "tie_shares", "glaring_residual", "wild_score", "crowd_score")] <-
      list(numeric(), numeric(), Inf, 30, 0)
    if (!is.null(fit[["database"]])) fit$database$record$detector <- fit$detector
  }
  fit
}

is_number <- function(value) is.numeric(value) && length(value) == 1 && !is.na(value)

abort_damaged <- function(field) {
  abort("argument", "The fit is damaged: its `", field, "` is missing or altered. Fit it again.")
}

# Refuse a fit whose model has been edited into something that no fitter returns
check_fields <- function(fit) {
  threads <- fit[["settings"]][["control"]][["threads"]]
  numbers <- c("nobs", if (inherits(fit, "svrtrim_svr")) c("cost", "epsilon"))
  sound <- c(
    coefficients = is.numeric(fit[["coefficients"]]),
    kernel = inherits(fit[["kernel"]], "svrtrim_kernel"),
    terms = inherits(fit[["terms"]], "terms"),
    "settings$control$threads" = is_number(threads) && threads >= 1,
    vapply(numbers, function(name) is_number(fit[[name]]), NA)
  )
  if (!all(sound)) abort_damaged(names(which(!sound))[1])
  fit
}
