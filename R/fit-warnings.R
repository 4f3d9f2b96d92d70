# What a user must not miss about the rows that a rule flagged.

# With more of the rows removed than this, the model is a likelier fault than the rows.
suspicious_share <- 0.2

warn_about_trimming <- function(fit, input) {
  findings <- fit$verdict$findings
  if (length(findings$too_few_rows) > 0) {
    warn(
      "trimming", "There are too few rows (", fit$nobs, ") for ",
      count_of(max(input$x$places, length(input$x$names)), "predictor column"),
      " to tell an outlier from the rest, so none was removed."
    )
  }
  spared <- c(findings$last_of_level, findings$one_of_two)
  if (length(spared) > 0) warn_spared_levels(fit, spared)
  for (sentence in describe_far_levels(fit)) warn("trimming", sentence)
  warn_about_crowd(fit)
  if (length(fit$removed) == 0) return(invisible())
  if (input$intercept) warn_lost_columns(fit, input)
  if (length(describe_excess(fit)) > 0) warn("trimming", describe_excess(fit))
}

warn_about_crowd <- function(fit) {
  for (sentence in describe_crowd(fit$detector$crowd_share)) warn(c("crowd", "trimming"), sentence)
}

# `share`: of the rows, that were kept as a crowd.
describe_crowd <- function(share) {
  if (!isTRUE(share > 0)) return(NULL)
  paste0(
    "A crowd of rows (", round(100 * share), "%) lies off the fit to the others, but not so far ",
    "that it must be wrong, so it was kept. See `outliers(fit, suspects = TRUE)`, and look for a ",
    "second group, a curve or a long tail. If these rows are errors, use ",
    "`rule = rule_robust(crowds = \"any\")`."
  )
}

describe_excess <- function(fit) {
  share <- length(fit$removed) / (fit$nobs + length(fit$removed))
  if (share <= suspicious_share) return(NULL)
  paste0(
    "So many rows were removed (", round(100 * share), "%) that the model may be at fault, not ",
    "the rows: look for a missing predictor, a curve, a second group or a missing-value code."
  )
}

warn_spared_levels <- function(fit, spared) {
  others <- replace(kept_rows(fit), spared, FALSE)
  factors <- grouping_factors(fit$model)
  emptied <- unlist(Map(function(name, values) {
    sprintf("level \"%s\" of `%s`", setdiff(values[spared], values[others]), name)
  }, names(factors), factors))
  warn(
    "trimming", "Every row of ", listing(if (length(emptied) > 0) emptied else "a small group"),
    " was flagged. They were kept, since nothing else could estimate the level; check ",
    name_rows(fit, spared), "."
  )
}

warn_lost_columns <- function(fit, input) {
  constant <- which(fit$predictor$spread == 0)
  # Among many sparse columns, some are bound to have had values in those rows alone.
  if (length(constant) == 0 || stays_sparse(input$frame)) return(invisible())
  # The first of these rows is kept.
  some <- predictor_rows(input$x, c(which.max(kept_rows(fit)), fit$removed))
  lost <- Filter(function(j) {
    values <- predictor_column(some, j)
    any(values != values[1])
  }, constant)
  if (length(lost) == 0) return(invisible())
  warn(
    "trimming", "Only the removed rows varied in ", listing(input$x$names[lost], "`"),
    ", so the fit says nothing about its effect."
  )
}
