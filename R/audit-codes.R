# Numbers that stand for a missing value, known by the evidence and not from a list.
#
# A code is a value at one end of its column that several rows share, that empty space parts from
# the rest, and that the other columns do not foretell. A lone code is left to the model of the
# numbers.

# The share of the variance in holding a value that, if the other columns explain it, marks a kind
# of row, such as those who do not work
foretold_share <- 0.3

# A data frame of each code's `column` and `value`, the range of the rest, and whether it is `sure`
learn_codes <- function(sheet) {
  numbers <- sheet$values[columns_of(sheet, "number")]
  codes <- do.call(rbind, Map(end_values, numbers, names(numbers)))
  if (is.null(codes)) return(NULL)
  # One row may have -999 in several columns.
  shared <- stats::ave(codes$rows, codes$value, FUN = sum) > 1
  codes <- codes[codes$rows > 1 | shared & codes$low >= 0, ]
  if (!any(codes$apart | codes$value == 0)) return(NULL)
  held <- Map(function(name, value) numbers[[name]] %in% value, codes$column, codes$value)
  design <- foretelling_design(sheet, codes, held)
  fits <- vapply(seq_along(held), function(k) {
    code_fits(design, codes$column[k], held[[k]], numbers[[codes$column[k]]])
  }, numeric(2))
  free <- fits[1, ] < foretold_share
  zero <- codes$value == 0
  # Zero hours and zero pay in just the same rows are a kind of row too.
  twinned <- (duplicated(held) | duplicated(held, fromLast = TRUE)) & zero &
    codes$rows > 0.05 * sheet$rows
  codes$sure <- codes$apart & !twinned & (free & (zero | codes$remote) | codes$typical)
  codes$sure <- codes$sure & !(zero & codes$rows > sheet$rows / 4)
  # A zero that is only a little below the rest could be real. It is a code if zero is one elsewhere
  # in the table, and if its rows are like any others, and unlike those with the least values.
  near <- zero & !codes$apart & free & !twinned & fits[2, ] > 3
  codes$sure <- codes$sure | near & any(codes$sure & zero)
  codes[codes$sure | near | codes$apart & free, c("column", "value", "low", "high", "sure")]
}

# The values at the ends of a column that may be codes
end_values <- function(values, name) {
  values <- sort(finite_values(values))
  runs <- rle(values)
  distinct <- length(runs$values)
  if (distinct < 3) return(NULL)
  sample <- values[seq(1, length(values), length.out = min(length(values), 5000))]
  ends <- union(seq_len(3), distinct + 1 - seq_len(3))
  profile <- cpp_column_profile(sample)
  share <- cpp_code_shares(runs$values[ends])
  # Where most values recur, recurring says nothing.
  tied <- runs$lengths[ends] >= 3 * stats::quantile(runs$lengths, 0.75)
  nine <- runs$values[ends] == 9 & runs$lengths[ends] >= 5
  ends <- ends[share > 0 | nine | tied | runs$values[ends] %in% profile$codes]
  do.call(rbind, lapply(ends, function(k) {
    value <- runs$values[k]
    # Other codes, as 998 beside 999, are not the rest.
    near <- abs(runs$values[ends] - value) < 0.03 * abs(value) | runs$values[ends] * value > 0 &
      (value < 0 | abs(runs$values[ends]) > abs(value))
    rest <- values[!values %in% c(value, runs$values[ends][near])]
    end_value(value, runs$lengths[k], rest, profile$step, name)
  }))
}

# Whether a value lies `apart` from the rest, is `remote` from them, and has the digits of a
# `typical` code; or `NULL` if it is no candidate
# `rest`: the column's other values, sorted.
end_value <- function(value, rows, rest, step, name) {
  if (length(rest) < fewest_values || continues_scale(value, rest)) return(NULL)
  at <- quantiles(rest, c(0.01, 0.05, 0.5, 0.95, 0.99))
  above <- value > at[3]
  reach <- max(abs(at[2 + 2 * above] - at[3]), (at[4] - at[2]) / 4, step)
  gap <- min(abs(rest - value))
  negative <- value < 0 & at[1] >= 0
  remote <- gap >= at[5] - at[1] | negative
  # 2.5 times the reach of the middle 90% is four standard deviations, if the rest are normal. A
  # long tail runs upwards, so there it takes more.
  apart <- negative | abs(value - at[3]) > 2.5 * reach & gap > reach / 2 & (remote | !above)
  typical <- cpp_code_shares(value) > 0 & (value < 0 | value >= 99)
  most <- if (typical) 10 else if (apart) 0.5 else 1.5
  candidate <- c(
    value <= at[1] | value >= at[5], at[1] < at[5], gap > 2 * step | negative & typical,
    rows <= most * length(rest), apart | value == 0 & rest[1] > at[3] / 20 & rows > 1
  )
  if (!all(candidate)) return(NULL)
  data.frame(column = name, value, rows, low = rest[1], high = max(rest), apart, typical, remote)
}

# Whether a value is on the scale of the rest, however far from them: the mirror of the largest, as
# -1 is in a change of 0 or 1; or a zero among the logs of counts
continues_scale <- function(value, rest) {
  counts <- exp(utils::head(unique(rest), 10))
  logged <- all(counts > 1 & counts < 1e4 & abs(counts / round(counts) - 1) < 1e-4)
  value == -max(rest) || value == 0 && logged && any(rest != round(rest))
}

# Some rows of the other columns, as ranks and indicators, without the values that may be codes
foretelling_design <- function(sheet, codes, held) {
  values <- sheet$values[columns_of(sheet, c("number", "date", "text"))]
  for (k in seq_along(held)) values[[codes$column[k]]][held[[k]]] <- NA
  rows <- rows_by_content(Filter(is.double, sheet$values), 2000)
  parts <- lapply(values, function(v) {
    v <- v[rows]
    if (is.double(v)) return(cbind(replace(rank(v, "keep") / (1 + sum(!is.na(v))), is.na(v), 0.5)))
    levels <- unique(v)
    if (length(levels) <= min(most_checked_levels, length(v) / 10)) {
      diag(length(levels))[match(v, levels), , drop = FALSE]
    }
  })
  list(rows = rows, parts = Filter(Negate(is.null), parts))
}

design_without <- function(design, name) {
  do.call(cbind, c(list(rep(1, length(design$rows))), design$parts[names(design$parts) != name]))
}

# How well the other columns foretell which rows hold a value (an adjusted R-squared); and by how
# many standard errors they put those rows above the tenth of the rest that have the least values
code_fits <- function(design, name, held, values) {
  x <- design_without(design, name)
  held <- held[design$rows]
  values <- values[design$rows]
  rest <- !held & is.finite(values)
  if (sum(held) < 2 || ncol(x) >= sum(rest) / 2) return(c(0, 0))
  fit <- stats::lm.fit(x, as.double(held))
  foretold <- 1 - sum(fit$residuals^2) / fit$df.residual / stats::var(held)
  slopes <- stats::lm.fit(x[rest, , drop = FALSE], rank(values[rest]))$coefficients
  expected <- drop(x %*% replace(slopes, is.na(slopes), 0))
  least <- rest & values <= quantiles(values[rest], 0.1)
  error <- stats::sd(expected) * sqrt(1 / sum(held) + 1 / sum(least))
  c(foretold, if (error > 0) (mean(expected[held]) - mean(expected[least])) / error else 0)
}

judge_codes <- function(sheet, codes) {
  for (k in seq_len(NROW(codes))) {
    code <- codes[k, ]
    rows <- which(sheet$values[[code$column]] == code$value)
    why <- sprintf(
      ", as in %s, while the rest run from %.7g to %.7g", count_of(length(rows), "row"), code$low,
      code$high
    )
    status <- if (code$sure) "removed" else "suspect"
    sheet <- noted(sheet, rows, code$column, "missing-value code", status, why, recovered = TRUE)
  }
  sheet
}
