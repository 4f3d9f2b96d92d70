# Which value put a row off the fit, and how.
#
# A good row has the chance P(x) p(y | x). P(x) is in explain-predictors.R, and
#
#   p(y | x) = f((y - m(x)) / s(x)) / s(x)   for any x,
#
# where m is in explain-mean.R, s is the spread that the detector learnt, and f Student's t density
# with 4 degrees of freedom. A hypothesis h says how the row came to be as it was written:
#
#   a long tail      nothing is wrong            L = P(x) f_tail(z) / s
#   a slip, a swap   the true row is (x', y')    L = P(x') p(y' | x')
#   a code in v      the true v is lost          L = the chance of the row without v
#   a wrong label    likewise                    L = the same, times the label's share
#   unknown, in v    likewise                    L = the same, times g(v)
#   like others      likewise                    L = the same, over the width of the error's bin
#
# A lost value is integrated out under normal noise, so that it explains a row only by moving the
# mean. Here g is the density of a value that is wrong in no known way, and f_tail mixes a normal
# density with f, stretched as far as the detector found that tail to reach. The posterior is
# proportional to rate_h * L. Slips recur, so with c other rows of n explained in the same way,
#
#   rate_h = error_rate * share_h + max(c - coincidences, 0) / n   for each h,
#
# which EM solves. The response has half of each cause's share, and the predictors share the rest.
# "Like others" has no share. It keeps a crowd with one offset, or a second group whose errors have
# one size, from being taken for a slip that some of its rows fit by chance.

explain_priors <- list(
  error_rate = 0.02,
  shares = c(
    "unknown" = 0.35, "decimal shift" = 0.2, "swap" = 0.1, "missing-value code" = 0.1,
    "wrong label" = 0.1, "transposed digits" = 0.06, "change of unit" = 0.05, "sign" = 0.04
  ),
  # So many rows may fit one slip by chance.
  coincidences = 2,
  # The weight of the long tail in f_tail.
  tail_share = 0.1,
  # In standard deviations of the noise: a typical unknown error, and a bin of offsets.
  error_size = 5,
  offset_bin = 3,
  # Of the predictors' correlations towards zero, since their relations are not quite straight.
  shrinkage = 0.05,
  # No true value of a predictor is looked for beyond so many standard deviations.
  reach = 4,
  most_levels = 50,
  reference_rows = 1000,
  # A value is overwritten only from this chance, and if its row then has this p-value.
  recovery_chance = 0.9,
  least_p_value = 0.002,
  # The chance from which a rival value is listed.
  rival_chance = 0.15
)

# The core knows the first four by their places.
cause_codes <- c("none", "size", "offset", names(explain_priors$shares))

noise_density <- function(z) 12 / (4 + z^2)^2 / sqrt(4 + z^2)

tail_density <- function(z, noise) {
  reach <- pmax(noise$tail_reach %||% c(1, 1), 1)[1 + (z > 0)]
  share <- explain_priors$tail_share
  (1 - share) * stats::dnorm(z) + share * noise_density(z / reach) / reach
}

# Errors of any size: it falls so slowly that it sets no scale of its own
slow_density <- function(z) 0.5 / (1 + abs(z)) / (1 + log1p(abs(z)))^2

# g: half like any other row's value, and half an error of any size about the `usual` value
wrong_density <- function(m, values, errors, size) {
  w <- cpp_normal_scores(m, values)
  (stats::dnorm(w$score) * w$slope + slow_density(errors / size) / size) / 2
}

# Hypotheses, as a list of vectors. Each `log_likelihood` is relative to P(x) * width(y).
# `variable`, `partner`: positions among the variables, or 0.
# `cause`: one of `cause_codes`, whose position is kept.
# `share`: of all slips of this cause.
hypotheses <- function(row, variable, cause, share, log_likelihood, variant = 0, value = NA_real_,
                       partner = 0) {
  columns <- list(
    row = as.integer(row), variable = as.integer(variable), partner = as.integer(partner),
    cause = match(cause, cause_codes), variant = variant, value = value, share = share,
    log_likelihood = log_likelihood
  )
  possible <- which(log_likelihood > -Inf)
  count <- length(possible)
  lapply(columns, function(v) {
    if (length(v) == count) v else if (length(v) == 1) rep(v, count) else v[possible]
  })
}

# Every hypothesis about these `rows` that is worth weighing
# `open`: the variables that may be blamed.
# `report`: is told the share of the work that is done.
row_hypotheses <- function(model, state, rows, open, report) {
  z <- ((state$y - state$fitted) / state$scale)[rows]
  tail <- tail_density(z, state$noise) / state$scale[rows]
  numbers <- intersect(open, which(model$kind == "number"))
  labels <- intersect(open, which(model$kind == "label"))
  predictors <- setdiff(numbers, 1)
  concerned <- lapply(numbers, function(j) rows[may_matter(model, state, j, rows)])
  found <- c(
    list(hypotheses(rows, 0, "none", 1, log(tail + 1e-300))),
    if (1 %in% open) response_hypotheses(model, state, rows),
    do.call(c, Map(function(j, rows) {
      report(j / max(predictors) / 2)
      if (length(rows) > 0) predictor_hypotheses(model, state, rows, j, 0.5 / length(predictors))
    }, predictors, concerned[numbers > 1])),
    lapply(labels, function(j) {
      some <- likelihood_without_label(model, state, j, rows)
      hypotheses(rows, j, "wrong label", 1 / length(labels), log(some$likelihood), 0, some$level)
    }),
    swap_hypotheses(
      model, state, rows, numbers, unique(unlist(concerned[numbers > 1])),
      function(share) report((1 + share) / 2)
    )
  )
  do.call(Map, c(list(c), unname(found)))
}

# A shortcut: not if its value is ordinary, and no other within reach would bring the fit near y
may_matter <- function(model, state, j, rows) {
  name <- names(state$values)[j]
  if (!name %in% names(state$slopes) || name %in% state$sources[[1]]) return(TRUE)
  reach <- explain_priors$reach
  z <- lapply(c(-reach, reach), function(deviations) {
    changes <- with_names(list(conditional_value(model, j, rows, deviations)), name)
    (state$y[rows] - trial_fitted(state, rows, changes)) / state$scale_at_y[rows]
  })
  do.call(pmin, z) < 2 * reach & do.call(pmax, z) > -2 * reach | is_odd(model, j, reach - 1)[rows]
}

# g(y), on the model's scale
wrong_response_density <- function(model, state) {
  size <- explain_priors$error_size * state$scale
  residuals <- state$y - state$fitted
  m <- model$margins[[1]]
  if (is.null(m)) return(slow_density(residuals / size) / size)
  slope <- response_slope(state)
  wrong_density(m, as.double(state$values[[1]]), residuals / slope, size / slope) / slope
}

# The density of the response, if a predictor is not the only thing wrong with its row
wrong_as_well <- function(state, rows) {
  explain_priors$error_rate * explain_priors$shares[["unknown"]] / 2 * state$wrong_y[rows]
}

response_slope <- function(response) pmax(abs(response$jacobian), 1e-100)

response_hypotheses <- function(model, state, rows) {
  residuals <- (state$y - state$fitted)[rows]
  density <- state$wrong_y[rows]
  bin <- explain_priors$offset_bin * stats::median(state$scale)
  octave <- floor(log2(abs(residuals) / state$scale[rows] + 1e-100))
  found <- list(
    hypotheses(rows, 1, "unknown", 0.5, log(density)),
    like_others(rows, 1, "offset", floor(residuals / bin), rep(-log(bin), length(rows))),
    like_others(rows, 1, "size", 2 * octave + (residuals > 0), -log(2^octave * state$scale[rows]))
  )
  m <- model$margins[[1]]
  if (is.null(m) || m$dated) return(found)
  values <- as.double(state$values[[1]])[rows]
  written <- log(model$widths[[1]] * response_slope(state))[rows]
  ends <- lapply(c(-2, 2) * explain_priors$reach, function(deviations) {
    target <- (state$fitted + deviations * state$scale)[rows]
    own_response(state, rows, target, stats::median(m$values))
  })
  c(found, list(
    code_hypotheses(m, rows, 1, values, 0.5, -written),
    slip_hypotheses(model, state, rows, 1, 0.5, do.call(pmin, ends), do.call(pmax, ends))
  ))
}

# Wrong in no known way, but as other rows are: it has no rate but what they give it
like_others <- function(rows, j, how, bin, log_likelihood) {
  hypotheses(rows, j, how, 0, log_likelihood, bin)
}

code_shares <- function(m, values) {
  outside <- which(!m$dated & (values < min(m$values) | values > max(m$values)))
  replace(numeric(length(values)), outside, cpp_code_shares(values[outside]))
}

code_hypotheses <- function(m, rows, j, values, share, log_likelihood) {
  shares <- code_shares(m, values)
  log_likelihood[shares == 0] <- -Inf
  hypotheses(rows, j, "missing-value code", share * shares, log_likelihood, values)
}

predictor_hypotheses <- function(model, state, rows, j, share) {
  m <- model$margins[[j]]
  values <- as.double(state$values[[j]])[rows]
  widths <- model$widths[[j]][rows]
  explained <- likelihood_without(model, state, j, rows)
  also <- wrong_as_well(state, rows)
  without <- log(explained + also) - model$log_plausibility[[j]][rows]
  wrong <- wrong_density(m, values, values - stats::median(m$values), stats::sd(m$values))
  # A slip is worth undoing if this value is odd, or if another could explain the response.
  worth <- is_odd(model, j)[rows] | explained > explain_priors$error_rate * state$wrong_y[rows]
  tried <- rows[worth]
  w <- cpp_normal_scores(m, values)
  sized <- replace(without + log(w$slope * widths), !worth, -Inf)
  found <- list(
    hypotheses(rows, j, "unknown", share, without + log(wrong * widths)),
    like_others(rows, j, "size", floor(w$score), sized),
    code_hypotheses(m, rows, j, values, share, without)
  )
  if (m$dated) return(found)
  ends <- lapply(c(-1, 1) * explain_priors$reach, function(d) conditional_value(model, j, tried, d))
  c(found, list(slip_hypotheses(model, state, tried, j, share, ends[[1]], ends[[2]])))
}

is_odd <- function(model, j, deviations = explain_priors$reach / 2) {
  k <- match(j, model$joint)
  abs(model$scores[, k] - model$mean[, k]) > deviations * model$sd[k]
}

# `lower`, `upper`: the limits of each row's true value.
slip_hypotheses <- function(model, state, rows, j, share, lower, upper) {
  m <- model$margins[[j]]
  values <- as.double(state$values[[j]])[rows]
  slips <- cpp_undo_slips(values, lower, upper, m$values)
  rows <- rows[slips$of]
  # A value that was rounded after the slip stands for a span of true ones.
  rounded <- slips$rounded * (slips$slope >= 1 | slips$rounded == 1)
  widths <- (1 - rounded) * digit_widths(m, slips$value) +
    rounded * slips$slope * model$widths[[j]][rows]
  changes <- with_names(list(slips$value), names(state$values)[j])
  scale <- (if (j == 1) state$scale else state$scale_at_y)[rows]
  gain <- log_gain(model, j, rows, slips$value, widths) +
    log_response(state, rows, changes, function(fitted) scale)
  hypotheses(rows, j, slips$cause, share * slips$share, gain, slips$variant, slips$value)
}

# How much likelier, before the response is seen, variable `j` is with these values than as written
log_gain <- function(model, j, rows, values, widths = digit_widths(m, values)) {
  m <- model$margins[[j]]
  if (j == 1) return(log(widths / model$widths[[1]][rows]))
  log_plausibility(model, j, rows, values, widths) - model$log_plausibility[[j]][rows]
}

# log p(y' | x'). Unless it is among the `changes`, the response may be wrong as well.
# `scale`: a function of the fitted values.
log_response <- function(state, rows, changes, scale) {
  if (length(rows) == 0) return(numeric())
  response <- trial_response(state, rows, changes)
  fitted <- trial_fitted(state, rows, changes)
  scale <- scale(fitted)
  density <- noise_density((response$y - fitted) / scale) / scale
  if (!names(state$values)[1] %in% names(changes)) density <- density + wrong_as_well(state, rows)
  if (is.name(state$recipes[[1]])) return(log(density))
  log(density * response_slope(response) / response_slope(state)[rows])
}
