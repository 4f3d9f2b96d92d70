# The hypotheses that two of a row's numbers changed places; see explain-hypotheses.R.

# Swaps of the response, or of an odd predictor, with a predictor that could have had its value
# `concerned`: the rows in which some predictor may matter.
swap_hypotheses <- function(model, state, rows, numbers, concerned) {
  numbers <- Filter(function(j) !model$margins[[j]]$dated, numbers)
  share <- 1 / choose(length(numbers), 2)
  values <- lapply(state$values[numbers], as.double)
  all <- seq_along(state$y)
  odd <- lapply(numbers, function(j) if (j == 1) all > 0 else is_odd(model, j) & all %in% concerned)
  # The change in each row's normal score, if it is to a plausible one.
  step <- function(a, b, rows) {
    if (numbers[a] == 1) return(numeric(length(rows)))
    k <- match(numbers[a], model$joint)
    scores <- normal_score(model$margins[[numbers[a]]], values[[b]][rows])
    replace(scores - model$scores[rows, k], abs(scores) > explain_priors$reach, NA)
  }
  one_pair <- function(a, b) {
    # A pair of odd values is tried once.
    rows <- rows[odd[[a]][rows]]
    rows <- rows[(a < b | !odd[[b]][rows]) & values[[a]][rows] != values[[b]][rows]]
    steps <- step(a, b, rows) * step(b, a, rows)
    rows <- rows[!is.na(steps)]
    if (length(rows) == 0) return(NULL)
    pair <- sort(c(a, b))
    j <- numbers[pair]
    changes <- with_names(lapply(values[rev(pair)], `[`, rows), names(state$values)[j])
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
  firsts <- which(vapply(odd, function(is) any(is[rows]), NA))
  pairs <- lapply(firsts, function(a) lapply(setdiff(seq_along(numbers), a), one_pair, a = a))
  Filter(Negate(is.null), do.call(c, pairs))
}
