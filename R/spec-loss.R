# The loss that a fit uses when the user names none.

# Whether a loss has a width `epsilon`
has_tube <- function(loss) loss %in% c("epsilon", "huber")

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
  # Large effects of factors spread the values out, and hide the steps within each of their cells.
  factors <- lapply(grouping_factors(input$frame), function(levels) as.integer(levels[rows]))
  partitions <- c(list(rep(1L, length(rows))), if (length(factors) > 0) list(group_codes(factors)))
  # The input of a database table is a sample of its `count` rows.
  count <- input[["count"]] %||% length(used)
  if (!any(vapply(partitions, is_coarse, NA, values, count))) return(settings)
  distinct <- sort(unique(values))
  gaps <- diff(distinct)
  step <- stats::median(pmin(c(Inf, gaps), c(gaps, Inf))[match(values, distinct)])
  epsilon <- max(step, stats::median(abs(values - stats::median(values))))
  settings[c("loss", "epsilon", "coarse")] <- list("huber", epsilon, TRUE)
  settings
}

# Whether a response's steps are as large as the standard error of an effect
#
# Two normal values tie with a chance of 0.28 steps for each standard deviation, and a difference
# between two halves of `n` rows has a standard error of `2 / sqrt(n)` standard deviations.
# `cells`: codes from 1 for the groups within which values are compared.
# `values`: the response, or a sample of it.
is_coarse <- function(cells, values, count) {
  codes <- match(values, values)
  pairs <- function(groups) sum(choose(tabulate(groups), 2))
  kinds <- group_codes(list(cells, codes))
  tie_chance <- function(rows) pairs(kinds[rows]) / max(pairs(cells[rows]), 1)
  # One common value, such as the zero among amounts spent, does not make steps.
  others <- codes != which.max(tabulate(codes))
  min(tie_chance(TRUE), tie_chance(others)) > 0.28 * 2 / sqrt(count / max(cells))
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
