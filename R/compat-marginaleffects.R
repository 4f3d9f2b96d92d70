# marginaleffects moves each coefficient and predicts again. So it needs a variance for every one
# of them, and NA for the rows whose predictions the data do not determine.

#' @exportS3Method marginaleffects::get_predict
get_predict.svrtrim_svr <- function(model, newdata = NULL, type = "response", ...) {
  check_choice(type %||% "response", "type", "response")
  values <- stats::predict(model, newdata, rankdeficient = "NA")
  data.frame(rowid = newdata[["rowid"]] %||% seq_along(values), estimate = as.vector(values))
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.svrtrim_svr <- function(model, vcov = NULL, ...) {
  callers <- lapply(seq_len(sys.nframe()), sys.function)
  called_by <- function(caller) any(vapply(callers, identical, NA, caller))
  if (!isFALSE(vcov) && has_absorbed(model) && called_by(marginaleffects::predictions)) {
    abort(
      "unsupported", "These standard errors would leave out those of the absorbed effects. Give ",
      "`vcov = FALSE`, or use `predict(fit, se.fit = TRUE)`."
    )
  }
  if (isFALSE(vcov) || !is_rank_deficient(model)) return(NextMethod())
  covariance <- stats::vcov(model, complete = FALSE, vcov = if (!isTRUE(vcov)) vcov)
  # hypotheses() reads the coefficients themselves, and predicts nothing.
  if (called_by(marginaleffects::hypotheses)) {
    aliased <- is_aliased(model)
    covariance[aliased, ] <- covariance[, aliased] <- NA
  }
  covariance
}

# marginaleffects averages over these rows, and a removed row's predictors may be what was wrong.
# Other packages line the data up with the residuals, which include every row.
#' @exportS3Method insight::get_data
get_data.svrtrim_svr_trim <- function(x, ...) {
  data <- NextMethod()
  caller <- frame_package(calling_frame(c("base", "insight", "svrtrim")))
  if (caller != "marginaleffects" || !is.data.frame(data)) return(data)
  fit <- open_fit(x)
  positions <- if (nrow(data) == nrow(fit$model)) seq_len(nrow(data)) else locate_rows(fit, data)
  if (is.numeric(positions)) data[positions[kept_rows(fit)], , drop = FALSE] else data
}
