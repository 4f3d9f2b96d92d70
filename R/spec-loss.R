# The loss that a fit uses when the user names none.

# Whether a loss has a width `epsilon`
has_tube <- function(loss) loss %in% c("epsilon", "huber")

# Where every predictor is a category, so is every effect a whole number of steps, and it is exactly
# zero with a chance near the step over its standard error. So steps this much smaller count.
categorical_fineness <- 20

# Give a coarse response Huber's loss, if the user left the choice open
#
# Under a loss with corners, rows that tie hold the fit at whole steps of the response. Huber's has
# none, and with this `epsilon` it is quadratic for at least two steps on each side.
settle_loss <- function(settings, input) {
  if (!isTRUE(settings[["open_loss"]])) return(settings)
  settings$open_loss <- NULL
  used <- if (is.null(input$weights)) seq_len(input$x$rows) else which(input$weights > 0)
  rows <- thin_rows(used)
  values <- regression_target(input)[rows]
  if (anyDuplicated(values) == 0) return(settings)
  # Large effects of factors spread the values out, and hide the steps within each of their cells.
  factors <- lapply(grouping_factors(input$frame), function(levels) as.integer(levels[rows]))
  partitions <- c(list(rep(1L, length(rows))), if (length(factors) > 0) list(group_codes(factors)))
  # The input of a database table is a sample of its `count` rows.
  count <- input[["count"]] %||% length(used)
  step_size <- max(vapply(partitions, coarseness, 0, values, count))
  if (step_size <= 1) {
    fine <- step_size * categorical_fineness <= 1 || !is_categorical(input, rows)
    return(if (fine) settings else smooth_settings(settings, values))
  }
  distinct <- sort(unique(values))
  gaps <- diff(distinct)
  step <- stats::median(pmin(c(Inf, gaps), c(gaps, Inf))[match(values, distinct)])
  epsilon <- max(step, stats::median(abs(values - stats::median(values))))
  settings[c("loss", "epsilon", "coarse")] <- list("huber", epsilon, TRUE)
  settings
}

# Whether there are predictors, and each is a factor or takes only two values
is_categorical <- function(input, rows) {
  variables <- predictor_variables(input$frame)
  if (length(variables) > 0 && all(vapply(variables, is.factor, NA))) return(TRUE)
  x <- predictor_rows(input$x, rows[sample_positions(length(rows), 200)])
  for (j in seq_along(x$names)) if (length(unique(predictor_column(x, j))) > 2) return(FALSE)
  length(x$names) + length(x$factors) > 0
}

# Huber's loss for a response whose steps are small beside its noise
#
# The usual `epsilon` serves, unless most values are the same, when it would be zero.
smooth_settings <- function(settings, values) {
  deviations <- abs(values - stats::median(values))
  epsilon <- if (mean(deviations == 0) > 0.5) stats::median(deviations[deviations > 0])
  replace(settings, c("loss", "epsilon", "coarse"), list("huber", epsilon, TRUE))
}

# The settings for another fit if ties have held a slope of this one at zero, and otherwise `NULL`
unsnapped_settings <- function(fit) {
  if (any(!is_linear(fit), fit$loss != "epsilon", !is.null(fit$settings$cost))) return(NULL)
  rows <- thin_rows(if (is.null(fit$weights)) seq_along(fit$rows) else which(fit$weights > 0))
  values <- regression_target(list(frame = fit$model, offset = fit$offset))[rows]
  if (anyDuplicated(values) == 0) return(NULL)
  share <- max(tabulate(match(values, values))) / length(values)
  # With no noise a zero is exact, unless one value holds the fit while many rows differ from it.
  exact <- share > 0.9 || fit$epsilon == 0 && share <= 0.5
  if (!exact && has_zero_slope(fit, rows)) smooth_settings(fit$settings, values)
}

# Whether a coefficient is zero to within a tiny share of any standard error
# `rows`: a sample of the rows used.
has_zero_slope <- function(fit, rows) {
  noise <- mean(abs(values_at(fit$residuals, rows)))
  spread <- fit$predictor$spread
  x <- if (has_coded(fit)) input_of(fit)$x
  slopes <- in_core_order(all_coefficients(fit)[-1], x)[seq_along(spread)]
  zero <- which(spread > 0 & abs(slopes) * spread < 1e-5 * noise / sqrt(fit$nobs))
  if (length(zero) == 0 || lacks_null_space(fit)) return(FALSE)
  # In a small level the loss is flat, and the penalty puts the effect at zero if it can.
  sets <- Filter(function(set) any(set$slopes), effect_sets(fit))
  length(sets) == 0 || any(sets[[1]]$slopes[(x$places[zero] %||% zero) + has_intercept(fit)])
}

# A response's steps, in standard errors of an effect
#
# Two normal values tie with a chance of 0.28 steps for each standard deviation, and a difference
# between two halves of `n` rows has a standard error of `2 / sqrt(n)` standard deviations.
# `cells`: codes from 1 for the groups within which values are compared.
# `values`: the response, or a sample of it.
coarseness <- function(cells, values, count) {
  codes <- match(values, values)
  pairs <- function(groups) sum(choose(tabulate(groups), 2))
  kinds <- group_codes(list(cells, codes))
  tie_chance <- function(rows) pairs(kinds[rows]) / max(pairs(cells[rows]), 1)
  # One common value, such as the zero among amounts spent, does not make steps.
  others <- codes != which.max(tabulate(codes))
  min(tie_chance(TRUE), tie_chance(others)) / (0.28 * 2 / sqrt(count / max(cells)))
}

# A code from 1 for each combination of some integer codes
group_codes <- function(codes) {
  Reduce(function(groups, more) {
    combined <- groups * as.double(max(more)) + more
    match(combined, unique(combined))
  }, codes, 0)
}

# A sentence on a loss that the package chose, or none
describe_loss <- function(fit) {
  if (!isTRUE(fit$settings[["coarse"]]) || fit$loss != "huber") return(character())
  paste(
    "The response is coarse, as ratings and counts are, so the smooth \"huber\" loss was used:",
    "`loss = \"epsilon\"` would snap effects to whole steps."
  )
}
