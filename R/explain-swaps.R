# The hypotheses that two of a row's numbers changed places; see explain-hypotheses.R.

# Swaps of the response, or of an odd predictor, with a predictor that could have had its value
# `concerned`: the rows in which some predictor may matter.
swap_hypotheses <- function(model, state, rows, numbers, concerned, report) {
  numbers <- Filter(function(j) !model$margins[[j]]$dated, numbers)
  share <- 1 / choose(length(numbers), 2)
  values <- lapply(state$values[numbers], as.double)
  may_swap <- seq_along(state$y) %in% concerned
  odd <- lapply(numbers, function(j) {
    if (j == 1) rep(TRUE, length(may_swap)) else is_odd(model, j) & may_swap
  })
  # The change in each row's normal score, if it is to a plausible one.
  step <- function(a, b, rows) {
    if (numbers[a] == 1) return(numeric(length(rows)))
    k <- match(numbers[a], model$joint)
    scores <- normal_score(model$margins[[numbers[a]]], values[[b]][rows])
    replace(scores - model$scores[rows, k], abs(scores) > explain_priors$reach, NA)
  }
  one_pair <- function(b, a, rows) {
    # A pair of odd values is tried once.
    rows <- rows[(a < b | !odd[[b]][rows]) & values[[a]][rows] != values[[b]][rows]]
    steps <- step(a, b, rows) * step(b, a, rows)
    rows <- rows[!is.na(steps)]
    if (length(rows) == 0) return(NULL)
    pair <- if (a < b) c(a, b) else c(b, a)
    j <- numbers[pair]
    changes <- with_names(lapply(values[pair[2:1]], `[`, rows), names(state$values)[j])
    joint <- if (j[1] == 1) 0 else model$precision[rbind(match(j, model$joint))]
    scale <- function(fitted) {
      if (j[1] > 1) return(state$scale_at_y[rows])
      scale_at(state, rows, replace(fitted, is.na(fitted), 0))
    }
    response <- log_response(state, rows, changes, scale)
    fits <- which(response > log(2 * wrong_as_well(state, rows)))
    if (length(fits) == 0) return(NULL)
    gain <- (response - joint * steps[!is.na(steps)])[fits] +
      log_gain(model, j[1], rows[fits], changes[[1]][fits]) +
      log_gain(model, j[2], rows[fits], changes[[2]][fits])
    hypotheses(rows[fits], j[1], "swap", share, gain, 0, changes[[1]][fits], j[2])
  }
  pairs <- lapply(seq_along(numbers), function(a) {
    report(a / length(numbers))
    rows <- rows[odd[[a]][rows]]
    if (length(rows) > 0) lapply(seq_along(numbers)[-a], one_pair, a, rows)
  })
  Filter(Negate(is.null), do.call(c, pairs))
}
