# The mean m(x) about which a flagged row is explained.
#
# It is the mean that the rule judged the row by. The robust rule has one of its own, which a large
# table learns from a sample. With the default cost and tube the fit estimates the same mean from
# every kept row, and so stands in for it. With others it may be shrunk far from the rows.

uses_detector_mean <- function(fit) {
  chosen <- !is.null(fit$settings$cost %||% if (fit$loss == "epsilon") fit$settings$epsilon)
  chosen && !is.null(fit$detector[["theta"]]) && !judges_held_out(fit)
}

# `input`: from `trial_input()`.
explaining_mean <- function(fit, input) {
  means <- if (uses_detector_mean(fit)) {
    table <- core_table(as_rule_reads(input, fit), NULL, fit$settings$weight_type)
    as_core_error(cpp_detector_means(table, detector_settings(fit), fit$detector))
  } else {
    evaluate_fit(fit, input$x)
  }
  means + (input$offset %||% 0)
}

# A linear mean's slopes, named by their columns
explaining_slopes <- function(fit, frame) {
  if (!uses_detector_mean(fit)) return(fit$coefficients)
  detector <- fit$detector
  columns <- seq_along(detector$spread)
  slopes <- detector$theta[columns + (has_constant(fit) && !has_coded(fit))] / detector$spread
  slopes[detector$spread == 0] <- 0
  with_names(detector$response[2] * slopes, predictor_columns(frame, fit$contrasts)$names)
}

# The slope of each variable that a linear fit uses once, as it is
constant_slopes <- function(fit, frame, variables) {
  if (!is_linear(fit)) return(numeric())
  slopes <- explaining_slopes(fit, frame)
  if (is_matrix_frame(frame)) return(slopes[fit$x_names])
  membership <- attr(fit$terms, "factors")
  if (length(membership) == 0) return(numeric())
  membership <- membership[rowSums(membership) == 1, attr(fit$terms, "order") == 1, drop = FALSE]
  labels <- rownames(membership)[rowSums(membership) == 1]
  reads <- unlist(lapply(variables$recipes[-1], all.vars))
  plain <- vapply(Filter(is.name, variables$recipes[-1]), as.character, "")
  plain <- setdiff(plain, reads[duplicated(reads)])
  written <- variables$written[match(plain, names(variables$values))]
  written <- vapply(written, deparse1, "", backtick = TRUE)
  known <- written %in% intersect(labels, names(slopes))
  with_names(slopes[written[known]], plain[known])
}
