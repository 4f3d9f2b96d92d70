# From the hypotheses about each flagged row to the values that are named.

# The cells at fault in every row of `state`
# `removed`: whether each row was removed, so that something in it is taken to be wrong.
# `open`: the variables that may be blamed.
# `count`: the number of rows that were judged.
# Returns a data frame with a line for each cell.
blamed_cells <- function(model, state, removed, open, count) {
  control <- state$fit$settings$control
  bar <- progress_bar(control)
  on.exit(bar$close())
  model <- given_others(model, state)
  state$wrong_y <- wrong_response_density(model, state)
  codes <- several_codes(model, state, open)
  explain <- function(model, state, rows) {
    if (length(rows) == 0) return(codes[0, ])
    found <- row_hypotheses(model, state, rows, open, function(share) bar$update(0.8 * share))
    named_cells(with_posterior(found, count, control), state, removed, model$unlisted)
  }
  cells <- rbind(codes, explain(model, state, setdiff(seq_along(removed), codes$row)))
  undone <- cells[!is.na(cells$value), ]
  mended <- mended_rows(state, undone)
  mended$wrong_y <- wrong_response_density(model, mended)
  odd <- unique(undone$row)[!passes_detector(mended, unique(undone$row))]
  # A row that is still off the fit may have a second slip. Otherwise the first is in doubt.
  more <- explain(given_others(model, mended), mended, odd)
  again <- more$row[paste(more$row, more$variable) %in% paste(undone$row, undone$variable)]
  more <- more[!more$row %in% again, ]
  mended <- mended_rows(mended, more[!is.na(more$value), ])
  doubtful <- odd[!passes_detector(mended, odd)]
  unmended <- intersect(doubtful, undone$row[undone$variable == 1])
  cells <- rbind(cells, more[!more$row %in% unmended, ])
  cells <- rbind(cells, responses_too(model, state, cells, open))
  withdrawn <- cells$row %in% doubtful & !is.na(cells$value)
  cells[withdrawn, c("cause", "value", "other")] <- list("unknown", NA, 0)
  cells$recovered <- cells$certainty >= explain_priors$recovery_chance & !withdrawn &
    (!is.na(cells$value) | cells$cause == "missing-value code") & !is_plausible(model, cells)
  cells <- with_intervals(cells[order(cells$row), ], model, mended)
  # Where rows like it span a factor of ten, any number fits once its point is moved far enough.
  span <- cells$upper / cells$lower
  cells$recovered[cells$cause == "decimal shift" & !(span > 0.1 & span < 10) %in% TRUE] <- FALSE
  cells
}

cell_lines <- function(row, variable, cause, confidence, certainty, value = NA, other = 0,
                       level = NA, variant = 0) {
  columns <- list(
    row = row, variable = variable, cause = cause, confidence = confidence, certainty = certainty,
    value = as.double(value), other = other, level = level, variant = variant
  )
  list2DF(lapply(columns, rep_len, length(row)))
}

# Two far codes in a row need no weighing, and no one hypothesis would explain both
several_codes <- function(model, state, open) {
  numbers <- intersect(open, which(model$kind == "number"))
  rows <- lapply(numbers, function(j) {
    m <- model$margins[[j]]
    values <- as.double(state$values[[j]])
    which(code_shares(m, values) > 0 & abs(normal_score(m, values)) > explain_priors$reach - 1)
  })
  variables <- rep(numbers, lengths(rows))
  cells <- cell_lines(as.integer(unlist(rows)), variables, "missing-value code", 1, 1)
  cells[cells$row %in% cells$row[duplicated(cells$row)], ]
}

# The responses that no value of their row's one lost predictor would explain
responses_too <- function(model, state, cells, open) {
  lost <- cells$variable %in% model$joint & cells$cause %in% c("unknown", "missing-value code")
  cells <- cells[lost & !cells$row %in% cells$row[duplicated(cells$row)] & 1 %in% open, ]
  chance <- numeric(nrow(cells))
  for (j in unique(cells$variable)) {
    rows <- cells$row[cells$variable == j]
    wrong <- wrong_as_well(state, rows)
    chance[cells$variable == j] <- wrong / (wrong + likelihood_without(model, state, j, rows))
  }
  sure <- which(chance > 0.5)
  cell_lines(cells$row[sure], 1, "unknown", chance[sure], 0)
}

# A number for each combination of row and variable
cell_codes <- function(found) as.integer(found$row * (max(found$variable) + 1) + found$variable)

# The likely hypotheses, with their posterior `chance` and the names of their causes
with_posterior <- function(found, count, control) {
  priors <- explain_priors
  found$rate <- priors$error_rate * c(0, 0, 0, unname(priors$shares))[found$cause] * found$share
  found$rate[found$cause == 1] <- 1
  likely <- cpp_weigh_hypotheses(found, count, priors$coincidences, quiet_runtime(control))
  found[c("share", "rate", "log_likelihood")] <- NULL
  found <- lapply(found, `[`, likely$of)
  found$cause <- replace(cause_codes, 2:3, "unknown")[found$cause]
  list2DF(c(found, likely["chance"]))
}

# A value is named if it is likely to be the wrong one, and its cause if that is likelier than all
# others together, a long tail among them.
# `unlisted`: variables, such as an absorbed effect, that are only ever another cell's `other`.
named_cells <- function(found, state, removed, unlisted) {
  wrong <- found$cause != "none"
  rows <- found$row
  found$blame <- found$chance * wrong
  total <- cpp_group_totals(found$blame, rows)
  # A suspect's long tail is its response's, and so is that of a row which nothing else explains.
  found$blame[!wrong] <- (found$chance * (!removed[found$row] | total < 1e-12))[!wrong]
  found$blame <- found$blame / cpp_group_totals(found$blame, rows)
  found$confidence <- ifelse(removed[found$row], found$blame, found$chance * wrong)
  found$variable[!wrong] <- 1
  found$cause[!wrong] <- "unknown"
  swaps <- found[found$partner > 0, ]
  swaps$value <- values_of(state, swaps$row, swaps$variable)
  swaps[c("variable", "partner")] <- swaps[c("partner", "variable")]
  found <- list2DF(Map(c, found, swaps))
  cell <- cell_codes(found)
  found[c("blame", "confidence")] <- lapply(found[c("blame", "confidence")], cpp_group_totals, cell)
  ranks <- order(found$row, -round(found$blame, 3), found$variable, -found$chance)
  found <- found[ranks[!duplicated(cell[ranks])], ]
  first <- match(found$row, found$row)
  second <- ifelse((found$row[first + 1] == found$row) %in% TRUE, found$variable[first + 1], 0)
  sure <- found$blame >= sure_chance & !found$variable %in% unlisted
  named <- sure & found$chance >= sure_chance
  labelled <- found$cause == "wrong label"
  cause <- ifelse(named | sure & labelled, found$cause, ifelse(sure, "unknown", "undecided"))
  rival <- ifelse(seq_along(first) == first, second, found$variable[first])
  cells <- cell_lines(
    found$row, found$variable, cause, pmin(found$confidence, 1), found$chance,
    replace(found$value, !named | labelled, NA), ifelse(sure, found$partner * named, rival),
    replace(found$value, !labelled, NA), found$variant
  )
  least <- pmin(explain_priors$rival_chance, found$blame[first] / 2)
  listed <- (sure | !sure[first] & found$blame >= least) & !found$variable %in% unlisted
  listed <- listed | found$variable == 1 & !found$row %in% found$row[listed]
  cells[listed, ]
}

values_of <- function(state, rows, variables) {
  values <- numeric(length(rows))
  for (j in unique(variables)) {
    values[variables == j] <- as.double(state$values[[j]])[rows[variables == j]]
  }
  values
}

# Whether only the response speaks against a predictor's value, which is as plausible as the one
# that would replace it. The response, or the model, may then be at fault instead.
is_plausible <- function(model, cells) {
  plausible <- logical(nrow(cells))
  for (j in intersect(cells$variable, model$joint)) {
    mine <- which(cells$variable == j & !is.na(cells$value))
    gain <- log_gain(model, j, cells$row[mine], cells$value[mine])
    plausible[mine] <- gain < stats::qlogis(explain_priors$recovery_chance)
  }
  swapped <- cells$cause == "swap"
  plausible & !(swapped & cells$row %in% cells$row[swapped & !plausible])
}

# What the rest of each row, as `mended`, points to
with_intervals <- function(cells, model, mended) {
  if (any(cells$variable %in% model$joint)) model <- given_others(model, mended)
  interval <- matrix(NA_real_, nrow(cells), 3)
  for (j in intersect(cells$variable, which(model$kind == "number"))) {
    rows <- cells$row[cells$variable == j]
    interval[cells$variable == j, ] <- if (j > 1) {
      predictor_interval(model, mended, j, rows)
    } else {
      response_interval(model, mended, rows)
    }
  }
  # Where a predictor is lost, the response is only known to be like other rows'.
  gone <- cells$variable > 1 & cells$cause %in% c("unknown", "missing-value code")
  lost <- cells$variable == 1 & cells$row %in% cells$row[gone]
  if (any(lost) && model$kind[1] == "number") {
    usual <- stats::quantile(model$margins[[1]]$values, c(0.025, 0.5, 0.975))
    interval[lost, ] <- rep(usual, each = sum(lost))
  }
  cells[c("lower", "expected", "upper")] <- list(
    pmin(interval[, 1], interval[, 3]), interval[, 2], pmax(interval[, 1], interval[, 3])
  )
  cells
}

response_interval <- function(model, state, rows) {
  points <- rep(stats::qnorm(c(0.025, 0.5, 0.975)), each = length(rows))
  rows <- rep(rows, 3)
  target <- state$fitted[rows] + points * state$scale[rows]
  own_response(state, rows, target, stats::median(model$margins[[1]]$values))
}
