# Format 1 kept the scores and a description of the noise, but not the rule's own fit.

regression_from_format_1 <- function(fit) {
  old <- fit[["screening"]]
  fit$screening <- NULL
  fit$settings$weight_type <- "sampling"
  if (is.null(old)) return(fit)
  findings <- list(
    outlier = fit$removed, last_of_level = old$spared,
    too_few_rows = if (old$too_few_rows) which(kept_rows(fit))
  )
  fit$verdict <- list(findings = Filter(length, findings), scores = old$scores)
  fit$detector <- if (!old$too_few_rows) list(scale = old$noise$scale, cutoffs = old$cutoffs)
  if (fit$rule$name == "thesis") return(with_thesis_detector(fit))
  fit$rule <- rule_robust(fit$rule$level)
  fit$verdict$p_values <- format_1_p_values(old$scores, old$noise)
  # These also mark the detector as one to be learnt afresh for new rows.
  fit$verdict$notes <- as.character(c(
    if (length(old$noise$knots) > 0) "The spread changes, so each row was judged by its own.",
    if (old$noise$heavy || old$noise$skewed) "The noise has long tails, so the cut-off was raised."
  ))
  fit
}

# Student's t, or an exponential tail beyond a score of 2 where that is the heavier
format_1_p_values <- function(scores, noise) {
  side <- 1 + (scores > 0)
  exponential <- noise$tail_mass[side] * exp((2 - abs(scores)) / noise$tail_decay[side])
  pmin(2 * pmax(stats::pt(-abs(scores), noise$df), exponential), 1)
}

with_thesis_detector <- function(fit) {
  if (is.null(fit$detector)) return(fit)
  resolution <- residual_resolution(fit)
  scale <- max(fit$detector$scale, resolution)
  far <- fit$rule$k * scale
  far <- if (fit$rule$measure == "slack") far + fit$epsilon else max(far, fit$epsilon)
  fit$detector <- list(
    scale = scale, cutoffs = fit$detector$cutoffs, epsilon = fit$epsilon, resolution = resolution,
    residual_cutoffs = c(-far, far)
  )
  fit
}
