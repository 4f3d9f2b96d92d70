# The loss that a fit uses when the user names none.

#' Whether a loss has a width `epsilon`
#' @param loss String.
#' @noRd
has_tube <- function(loss) loss %in% c("epsilon", "huber")

#' Give a coarse response Huber's loss, if the user left the choice open
#'
#' Under a loss with corners, rows that tie hold the fit at whole steps of the response. Huber's has
#' none, and with this `epsilon` it is quadratic for at least two steps on each side.
#' @param settings List from `regression_settings()`.
#' @param input List from `read_input()`.
#' @noRd
settle_loss <- function(settings, input) {
  if (!isTRUE(settings[["open_loss"]])) return(settings)
  settings$open_loss <- NULL
  values <- regression_target(input)
  if (!is.null(input$weights)) values <- values[input$weights > 0]
  count <- length(values)
  values <- values[thin_rows(seq_len(count))]
  if (!is_coarse(values, count)) return(settings)
  distinct <- sort(unique(values))
  gaps <- diff(distinct)
  step <- stats::median(pmin(c(Inf, gaps), c(gaps, Inf))[match(values, distinct)])
  epsilon <- max(step, stats::median(abs(values - stats::median(values))))
  settings[c("loss", "epsilon", "coarse")] <- list("huber", epsilon, TRUE)
  settings
}

#' Whether a response's steps are as large as the standard error of an effect
#'
#' Two normal values tie with a chance of 0.28 steps for each standard deviation, and a difference
#' between two halves of the rows has a standard error of `2 / sqrt(count)` standard deviations.
#' @param values Numeric vector: the response, or a sample of it.
#' @param count Integer: the number of rows.
#' @noRd
is_coarse <- function(values, count) {
  sizes <- tabulate(match(values, values))
  # One common value, such as the zero among amounts spent, does not make steps.
  others <- as.double(sizes[-which.max(sizes)])
  tie_chance <- function(sizes) sum(sizes * (sizes - 1)) / max(sum(sizes) * (sum(sizes) - 1), 1)
  min(tie_chance(as.double(sizes)), tie_chance(others)) > 0.28 * 2 / sqrt(count)
}

#' A sentence on a loss that the package chose, or none
#' @param fit An `svrtrim_svr`.
#' @noRd
describe_loss <- function(fit) {
  if (!isTRUE(fit$settings[["coarse"]]) || fit$loss != "huber") return(character())
  paste(
    "The response is coarse, as ratings and counts are, so the smooth \"huber\" loss was used:",
    "`loss = \"epsilon\"` would snap effects to whole steps."
  )
}
