# Which cell of a row broke an equation.
#
# If only cell k is wrong, the true row is the recorded one with x_k solved for, so that
#   P(k | row)  is proportional to  f(true row) * m_k * P(recorded x_k | true x_k).
# f is a t density of the terms other than the target, each on a log-like scale. m_k counts the
# values with the column's digits that solve the equation. A recorded value is a known slip of the
# true one, or any value of the column, or off by an error of any size, with equal chances. Each
# other equation that the row would still break, or a negative value among positive ones, costs
# `surprise`.

surprise <- 1e-3
t_degrees <- 4

# An equation with the density f of the rows that keep it
with_true_rows <- function(rule, values) {
  kept <- which(keeps_equation(rule, values))
  terms <- lapply(equation_terms(rule, values), `[`, kept)
  rule$knees <- vapply(
    terms, function(x) max(quantiles(abs(x[x != 0]), 0.1), 1e-100, na.rm = TRUE), 0
  )
  rule$positive <- vapply(terms, function(x) all(x >= 0), NA)
  z <- bent_terms(rule, terms)
  rule$centre <- colMeans(z)
  rule$spread <- pmax(apply(z, 2, stats::sd), 1e-12)
  correlation <- crossprod(scale(z, rule$centre, rule$spread)[, -1, drop = FALSE]) / nrow(z)
  rule$precision <- solve(correlation + diag(1 / nrow(z), nrow(correlation)))
  rule
}

bent_terms <- function(rule, terms) {
  do.call(cbind, Map(function(x, knee) asinh(x / knee), terms, rule$knees))
}

true_row_density <- function(rule, terms) {
  z <- scale(bent_terms(rule, terms), rule$centre, rule$spread)[, -1, drop = FALSE]
  slopes <- Reduce(`*`, Map(function(x, knee) knee / sqrt(x^2 + knee^2), terms[-1], rule$knees[-1]))
  negative <- Reduce(`|`, Map(function(x, positive) positive & x < 0, terms, rule$positive))
  distance <- rowSums((z %*% rule$precision) * z)
  slopes * (1 + distance / t_degrees)^(-(t_degrees + ncol(z)) / 2) * surprise^negative
}

judge_equations <- function(sheet, rules) {
  verdicts <- lapply(rules, keeps_equation, sheet$values)
  for (k in seq_along(rules)) {
    sheet <- with_relation(
      sheet, equation_text(rules[[k]]), equation_kind(rules[[k]]), verdicts[[k]]
    )
    sheet <- with_cleared(sheet, rules[[k]]$columns, verdicts[[k]])
  }
  for (k in seq_along(rules)) {
    rows <- which(!keeps_equation(rules[[k]], sheet$values))
    if (length(rows) > 0) sheet <- located(sheet, rules[[k]], rules[-k], rows, verdicts[[k]])
  }
  sheet
}

# For the `rows` that break a rule, each hypothesis: the terms that it blames (`at`), their true
# values (`to`), its `weight` and `cause`, and whether it `fixes` those values to their rounding
breach_hypotheses <- function(rule, others, values, trusted) {
  terms <- equation_terms(rule, values)
  blamable <- which(!rule$columns %in% trusted)
  hypotheses <- lapply(blamable, solved_cell, rule, terms, values)
  pairs <- if (
    length(blamable) %in% 2:10 && !any(rule$hhmm)
  ) utils::combn(blamable, 2, simplify = FALSE)
  for (at in pairs) {
    turned <- replace(values, rule$columns[at], values[rule$columns[rev(at)]])
    weight <- true_row_density(rule, equation_terms(rule, turned)) * keeps_equation(rule, turned) /
      length(pairs)
    hypotheses <- c(hypotheses, list(list(
      at = at, to = turned[rule$columns[at]], weight = weight / 3, cause = "swap", fixes = TRUE
    )))
  }
  others <- Filter(function(other) any(other$columns %in% rule$columns), others)
  lapply(hypotheses, function(hypothesis) {
    trial <- replace(values, rule$columns[hypothesis$at], hypothesis$to)
    broken <- Reduce(
      `+`, lapply(others, function(other) keeps_equation(other, trial, 2) %in% FALSE), 0
    )
    weight <- hypothesis$weight * surprise^broken
    replace(hypothesis, "weight", list(replace(weight, !is.finite(weight), 0)))
  })
}

solved_cell <- function(k, rule, terms, values) {
  recorded <- values[[rule$columns[k]]]
  solved <- implied_term(rule, terms, k)
  if (rule$form == "clock") {
    # Of the durations that are a day apart, the one nearest to the usual.
    from <- if (k == 3) sinh(rule$centre[k]) * rule$knees[k] - 720 else 0
    solved <- (solved - from) %% 1440 + from
  }
  true <- replace(terms, k, list(solved))
  units <- pmax(rule$units, 1e-9 * rule$knees)
  unit <- units[k]
  tolerance <- equation_tolerance(rule, true)
  slope <- c(1, rule$coefficients)[k] * if (rule$form == "product" && k > 1) {
    true[[1]] / solved
  } else {
    1
  }
  half <- tolerance / abs(slope) + 1e-6 * unit
  count <- floor((solved + half) / unit) - ceiling((solved - half) / unit) + 1
  to <- if (rule$units[k] > 0) signif(round(solved / unit) * unit, 15) else solved
  to <- ifelse(count < 1, signif(solved, 12), to)
  if (rule$hhmm[k]) solved <- to <- to %/% 60 * 100 + to %% 60
  z <- (asinh(recorded / rule$knees[k]) - rule$centre[k]) / rule$spread[k]
  any_value <- stats::dcauchy(z) / rule$spread[k] / sqrt(recorded^2 + rule$knees[k]^2)
  any_error <- 1 / (20 * pmax(abs(recorded - solved), unit))
  weight <- pmax(count, surprise^2) * pmax(unit * (any_value + any_error), 1e-200) / 3
  cause <- rep("broken rule", length(solved))
  known <- which(is.finite(solved + half + recorded))
  slips <- undone_slips(
    recorded[known], (solved - half)[known], (solved + half)[known], rule$units[k]
  )
  slips <- slips[!duplicated(slips$of), ]
  at <- known[slips$of]
  # Each of three kinds of slip takes a third of the slips' third.
  named <- slips$share / 9 > weight[at]
  weight[at] <- weight[at] + slips$share / 9
  cause[at[named]] <- slips$cause[named]
  to[at[named]] <- slips$value[named]
  weight <- weight * true_row_density(rule, true) * units[1] / pmax(2 * tolerance, units[1])
  fixes <- cause != "broken rule" | count <= length(terms) + 1 | half <= 1e-4 * abs(solved)
  list(at = k, to = list(to), weight = weight, cause = cause, fixes = fixes)
}

# Whether each breach is an error even if no slip explains it. A copy of a column that was adjusted
# here and there, or a total with a part that the table lacks, breaks an equation too. So does
# rounding that is a little coarser than it seemed.
# `rows`: how many rows the equation was tried on.
is_plain_breach <- function(rule, values, slipped, rows) {
  terms <- equation_terms(rule, values)
  miss <- equation_miss(rule, terms)
  one_sided <- sum(!slipped) >= 5 && abs(mean(sign(miss[!slipped]))) > 0.9 &&
    stats::median(abs(miss / terms[[1]])[!slipped], na.rm = TRUE) < 0.2
  rare <- sum(!slipped) <= max(1, 0.6 * most_broken_share * rows)
  clear <- abs(miss) > (if (rule$rounding > 0) 10 else 1) * equation_tolerance(rule, terms, 2)
  clear & rare & length(terms) > 2 & !isTRUE(one_sided)
}

# `verdict`: whether each row of the sheet kept the rule.
located <- function(sheet, rule, others, rows, verdict) {
  values <- lapply(sheet$values, `[`, rows)
  hypotheses <- breach_hypotheses(rule, others, values, sheet$trusted)
  if (length(hypotheses) == 0) return(sheet)
  field <- function(name) {
    do.call(cbind, lapply(hypotheses, function(h) rep_len(h[[name]], length(rows))))
  }
  weights <- field("weight")
  weights[rowSums(weights) == 0, lengths(lapply(hypotheses, `[[`, "at")) == 1] <- 1
  chances <- weights / rowSums(weights)
  best <- max.col(chances, "first")
  top <- cbind(seq_along(rows), best)
  decided <- chances[top] >= sure_chance
  slipped <- decided & field("cause")[top] != "broken rule"
  sure <- slipped | is_plain_breach(
    rule, values, slipped, if (sheet$new) Inf else sum(!is.na(verdict))
  )
  status <- ifelse(sure, "removed", "suspect")
  kept <- if (sheet$new) "the audited rows" else count_of(sum(verdict, na.rm = TRUE), "other row")
  why <- paste0(", but ", equation_text(rule), " in ", kept)
  for (h in seq_along(hypotheses)) {
    hypothesis <- hypotheses[[h]]
    single <- length(hypothesis$at) == 1
    mine <- which(
      best == h & decided | !decided & single &
        chances[, h] >= pmin(chances[top], 1 - sure_chance) / 2
    )
    rival <- rule$columns[vapply(hypotheses, function(other) other$at[1], 0)][
      max.col(replace(chances, col(chances) == h, -1), "first")[mine]
    ]
    for (k in seq_along(hypothesis$at)) {
      name <- rule$columns[hypothesis$at[k]]
      to <- hypothesis$to[[k]][mine]
      sheet <- noted(
        sheet, rows[mine], name, ifelse(decided, hypothesis$cause, "undecided")[mine], status[mine],
        paste0(
          why, ", which makes it ", shown_as(sheet, name, replace(to, !is.finite(to), NA)),
          ifelse(decided[mine], "", paste0("; or else `", rival, "` is wrong"))
        ),
        replace(to, !is.finite(to), NA),
        (chances[, h] >= recovered_chance & hypothesis$fixes %in% TRUE)[mine],
        expected = to, confidence = chances[mine, h],
        other = if (single) replace(rival, decided[mine], NA) else rule$columns[hypothesis$at[-k]]
      )
    }
  }
  # What is wrong with these rows has been said.
  with_cleared(sheet, rule$columns, seq_len(sheet$rows) %in% rows[sure])
}
