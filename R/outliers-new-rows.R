# Screening new rows against a fitted model.

#' @param fit An `svrtrim_svr`.
#' @param all,newdata As for [outliers()].
#' @noRd
screen_new_rows <- function(fit, all, newdata) {
  new <- read_newdata(fit, newdata, response = TRUE)
  observed <- new_response(new$frame)
  fitted <- unname(evaluate_new(fit, new))
  table <- data.frame(
    row = seq_along(fitted), name = row_names(new$frame), observed = observed, fitted = fitted,
    residual = observed - fitted
  )
  judge <- if (identical(fit$rule$name, "thesis")) judge_by_slack else judge_by_noise
  table <- cbind(table, judge(fit, new, table$residual))
  table <- add_leverage(table, fit, new$x, table$row)
  table$status <- replace(c("kept", "removed")[table$outlier + 1], is.na(table$outlier), "unjudged")
  table$reason <- rep(NA_character_, nrow(table))
  listed_new_rows(table, all)
}

#' @param frame Model frame of new rows.
#' @noRd
new_response <- function(frame) {
  if (all(is.na(frame[[1]]))) rep(NA_real_, nrow(frame)) else numeric_response(frame)
}

#' @param table Data frame with columns `score` and `outlier`, one row for each new row.
#' @param all Logical.
#' @noRd
listed_new_rows <- function(table, all) {
  if (check_flag(all, "all")) return(table)
  unjudged <- which(is.na(table$outlier))
  if (length(unjudged) > 0) {
    warn(
      "ignored", count_of(length(unjudged), "row"), " of `newdata` could not be judged (",
      listing(unjudged), "): a value is missing, or lies where the fit says nothing. ",
      "`all = TRUE` lists them."
    )
  }
  flagged <- which(table$outlier)
  `row.names<-`(table[flagged[order(-abs(table$score[flagged]))], ], NULL)
}

#' The robust rule's verdict on new rows
#' @param fit An `svrtrim_svr`.
#' @param new List from `read_newdata()`.
#' @param residuals Numeric vector.
#' @noRd
judge_by_noise <- function(fit, new, residuals) {
  if (isTRUE(fit$verdict$too_few_rows) || is_linear(fit) && fit$df.residual < 3) {
    abort("unsupported", "The fit has too few rows (", fit$nobs, ") to judge new ones by.")
  }
  errors <- prediction_errors(fit, new, with_noise = FALSE)
  noise <- if (is_linear(fit)) fit$verdict$noise
  if (is.null(noise)) {
    # The removed rows show the tails that the kept ones lack, and cannot move a robust scale.
    weights <- (fit$weights %||% rep(1, nrow(fit$model))) * errors$informative
    noise <- noise_of(fit, input_of(fit)$x, errors$deleted, weights)
    noise$df <- min(noise$df, fit[["df.residual"]])
  }
  scale <- pmax(local_scale(noise, new$x, evaluate_fit(fit, new$x)), residual_resolution(fit))
  # A fit with no standard errors, such as an exact one, is taken as it stands.
  error <- if (isTRUE(errors$trust$withheld)) 0 * errors$se else errors$se
  scores <- residuals / sqrt(scale^2 + error^2)
  known <- which(!is.na(scores))
  chances <- replace(scores, known, cpp_p_values(scores[known], noise))
  level <- (fit$rule %||% rule_robust())$level
  data.frame(score = scores, p_value = chances, outlier = stats::p.adjust(chances, "BH") <= level)
}

#' The thesis's verdict on new rows, by the standard deviation of the fit's own slacks
#' @param fit,new,residuals As for `judge_by_noise()`.
#' @noRd
judge_by_slack <- function(fit, new, residuals) {
  resolution <- residual_resolution(fit)
  inset <- if (fit$rule$measure == "slack") fit$epsilon else 0
  sizes <- pmax(abs(residuals) - inset, 0) / max(fit$verdict$noise$scale, resolution)
  data.frame(
    score = sign(residuals) * sizes, p_value = rep(NA_real_, length(sizes)),
    outlier = abs(residuals) > fit$epsilon + resolution & sizes >= fit$rule$k
  )
}
