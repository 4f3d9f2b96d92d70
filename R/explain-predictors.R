# How plausible a predictor's value is, beside the row's other predictors.
#
# Each numeric predictor v has a normal score w by Johnson's S_U transform (johnson.h in the core),
# on a log scale unless a value is negative. The scores are jointly normal, so w given the others
# is N(mu, sigma^2). The chance of a number as written is
#
#   P(v | others) = N(w; mu, sigma^2) * (width(v) * dw/dv + share(v) / N(w; 0, 1)) / 2.
#
# Half is smooth, with width(v) the span of numbers that are written as v. Half goes to the values
# that good rows share, as those of a design do. Labels are taken to be independent of the rest.

# `reference`: the variables of some good rows, the response first.
# `state`: from `trial_rows()`.
variable_model <- function(reference, state) {
  kind <- vapply(names(reference), function(name) variable_kind(reference[[name]], name, state), "")
  kind[1] <- if (holds_numbers(reference[[1]])) "number" else "fixed"
  margins <- Map(function(v, kind) if (kind == "number") johnson_margin(v), reference, kind)
  joint <- setdiff(which(kind == "number"), 1)
  count <- NROW(reference[[1]])
  scores <- vapply(margins[joint], function(m) normal_score(m, m$values), numeric(count))
  shrinkage <- max(explain_priors$shrinkage, length(joint) / (length(joint) + count))
  correlation <- (1 - shrinkage) * crossprod(matrix(scores, count)) / count
  diag(correlation) <- 1
  list(
    reference = reference, kind = kind, margins = margins, joint = joint,
    precision = if (length(joint) > 0) chol2inv(chol(correlation)) else correlation
  )
}

holds_numbers <- function(values) is.numeric(unclass(values)) && !is.factor(values)

variable_kind <- function(values, name, state) {
  if (NCOL(values) > 1 || !is.atomic(values)) return("fixed")
  if (is_text(values) || is.logical(values)) return("label")
  distinct <- length(unique(values))
  reads <- rep(seq_along(state$sources), lengths(state$sources))[unlist(state$sources) == name]
  if (distinct <= max(2, vapply(unclass(state$frame)[reads], nlevels, 0))) "label" else "number"
}

johnson_margin <- function(values) {
  dated <- is_date(values)
  values <- as.double(values)
  knee <- if (min(values) >= 0 && max(values) > 0 && !dated) min(values[values > 0])
  m <- list(values = values, dated = dated, knee = knee, mean = 0, sd = 1)
  bent <- if (is.null(knee)) values else asinh(values / knee)
  deciles <- stats::quantile(bent, c(0.1, 0.5, 0.9), names = FALSE)
  spreads <- c((deciles[3] - deciles[1]) / (2 * stats::qnorm(0.9)), stats::sd(bent), 1)
  m[c("centre", "spread")] <- list(deciles[2], spreads[which(spreads > 0)[1]])
  scores <- normal_score(m, values)
  m[c("mean", "sd")] <- list(mean(scores), max(stats::sd(scores), 1e-3, na.rm = TRUE))
  m$digits <- cpp_digits(values)
  m$distinct <- unique(values)
  m$counts <- tabulate(match(values, m$distinct))
  m
}

normal_score <- function(m, values) cpp_normal_scores(m, values)$score

digit_widths <- function(m, values) cpp_digit_widths(values, m$digits)

# The model with each flagged row's normal `scores`, each score's `mean` and `sd` given the others,
# and by variable the `widths` of the numbers as written and their `log_plausibility`
given_others <- function(model, state) {
  count <- length(state$fitted)
  scores <- matrix(vapply(model$joint, function(j) {
    normal_score(model$margins[[j]], as.double(state$values[[j]]))
  }, numeric(count)), count)
  own <- diag(model$precision)
  model$scores <- scores
  model$mean <- scores - scores %*% model$precision / rep(own, each = count)
  model$sd <- 1 / sqrt(own)
  model$widths <- model$log_plausibility <- vector("list", length(model$kind))
  for (j in which(model$kind == "number")) {
    values <- as.double(state$values[[j]])
    widths <- model$widths[[j]] <- digit_widths(model$margins[[j]], values)
    if (j == 1) next
    model$log_plausibility[[j]] <- log_plausibility(model, j, seq_len(count), values, widths)
  }
  model
}

# log P(v | others) of predictor `j` in some rows
log_plausibility <- function(model, j, rows, values, widths) {
  m <- model$margins[[j]]
  k <- match(j, model$joint)
  w <- cpp_normal_scores(m, values)
  chance <- widths * w$slope
  same <- match(values, m$distinct, 0)
  shared <- which(same > 0)
  shares <- m$counts[same[shared]] / length(m$values)
  chance[shared] <- chance[shared] + shares / stats::dnorm(w$score[shared])
  sd <- model$sd[k]
  log(chance) - ((w$score - model$mean[rows, k]) / sd)^2 / 2 - log(2 * sqrt(2 * pi) * sd)
}

# The value of predictor `j` that is so many standard deviations from what the others point to
conditional_value <- function(model, j, rows, deviations) {
  k <- match(j, model$joint)
  cpp_score_values(model$margins[[j]], model$mean[rows, k] + model$sd[k] * deviations)
}

# P(v in a segment | others) * p(y | v, others), with a row for each of `rows`
#
# The segments part `from` to `to`, in standard deviations. The residual is taken to be straight
# within each, so that the noise's distribution function integrates it however narrow it is.
# `floor`: a density to add to the response's.
segment_likelihoods <- function(model, state, j, rows, from, to, segments, floor = 0) {
  count <- length(rows)
  nodes <- from + (to - from) * rep(0:segments / segments, each = count)
  trials <- rep(rows, segments + 1)
  changes <- with_names(list(conditional_value(model, j, trials, nodes)), names(state$values)[j])
  scale <- state$scale_at_y[rows]
  z <- (trial_response(state, trials, changes)$y - trial_fitted(state, trials, changes)) / scale
  left <- seq_len(count * segments)
  right <- left + count
  below <- if (length(from) == 1) {
    rep(stats::pnorm(from + (to - from) * 0:segments / segments), each = count)
  } else {
    stats::pnorm(nodes)
  }
  passed <- stats::pnorm(z)
  density <- (passed[right] - passed[left]) / (z[right] - z[left])
  flat <- which(abs(z[right] - z[left]) < 1e-3)
  density[flat] <- stats::dnorm(z[flat])
  found <- (below[right] - below[left]) * (density / scale + floor)
  matrix(replace(found, is.na(found), 0), count)
}

# p(y | others), whatever predictor `j` truly is
likelihood_without <- function(model, state, j, rows) {
  segments <- if (names(state$values)[j] %in% names(state$slopes)) 8 else 32
  reach <- explain_priors$reach
  rowSums(segment_likelihoods(model, state, j, rows, -reach, reach, segments))
}

# The 2.5%, 50% and 97.5% points of predictor `j`, given the rest of each row and its response
predictor_interval <- function(model, state, j, rows) {
  ends <- matrix(c(-1, 1) * explain_priors$reach, length(rows), 2, byrow = TRUE)
  segments <- 16
  floor <- 1e-9 * wrong_as_well(state, rows)
  # Each pass narrows the range in which the next looks.
  for (shares in list(c(0.002, 0.998), c(0.002, 0.998), c(0.025, 0.5, 0.975))) {
    mass <- segment_likelihoods(model, state, j, rows, ends[, 1], ends[, 2], segments, floor)
    mass <- (mass + 1e-300) / rowSums(mass + 1e-300)
    below <- mass %*% upper.tri(diag(segments), diag = TRUE)
    ends <- matrix(vapply(shares, function(share) {
      at <- cbind(seq_along(rows), pmin(rowSums(below < share) + 1, segments))
      ends[, 1] + (ends[, 2] - ends[, 1]) * (at[, 2] - (below[at] - share) / mass[at]) / segments
    }, numeric(length(rows))), length(rows))
  }
  matrix(conditional_value(model, j, rep(rows, 3), c(ends)), length(rows))
}

# p(y | others), whatever label `j` truly has; and the position in the reference of the likeliest
likelihood_without_label <- function(model, state, j, rows) {
  known <- model$reference[[j]]
  firsts <- which(!duplicated(known))
  # Of many levels, some stand for the rest, and the noise is widened to close the gaps.
  tried <- utils::head(firsts, explain_priors$most_levels)
  shares <- tabulate(match(known, known[tried]), length(tried))
  trials <- rep(rows, length(tried))
  labels <- known[rep(tried, each = length(rows))]
  changes <- with_names(list(labels), names(state$values)[j])
  residuals <- trial_response(state, trials, changes)$y - trial_fitted(state, trials, changes)
  residuals <- matrix(residuals, length(rows))
  scale <- state$scale_at_y[rows]
  if (length(tried) < length(firsts)) {
    spread <- sqrt(rowMeans((residuals - rowMeans(residuals, na.rm = TRUE))^2, na.rm = TRUE))
    scale <- pmax(scale, 8 * spread / length(tried))
  }
  each <- stats::dnorm(residuals / scale) / scale * rep(shares / sum(shares), each = length(rows))
  each[is.na(each) | as.character(labels) == as.character(state$values[[j]])[trials]] <- 0
  best <- max.col(each, "first")
  sure <- length(tried) == length(firsts) &
    each[cbind(seq_along(rows), best)] >= sure_chance * rowSums(each)
  list(likelihood = rowSums(each), level = replace(tried[best], !sure, NA))
}
