# The search for equations. Regression proposes sums and products of any length, but needs complete
# rows. So runs of neighbouring columns are tried too, and every three columns, which takes the cube
# of their number.

most_searched_rows <- 1000
most_searched_columns <- 250

learn_equations <- function(sheet) {
  values <- sheet$values[
    utils::head(columns_of(sheet, c("number", "date", "clock")), most_searched_columns)
  ]
  if (length(values) < 2) return(list())
  values <- lapply(values, `[`, rows_by_content(values, most_searched_rows))
  spread <- vapply(values, function(v) diff(quantiles(finite_values(v), c(0.02, 0.98))), 0)
  # The target of a sum is its widest column, so that comes last.
  ranks <- order(spread, names(values), method = "radix")
  search <- list(values = values[ranks], units = vapply(values[ranks], last_digit, 0))
  clocks <- union(columns_of(sheet, "clock"), names(Filter(is_hhmm, values)))
  search$dates <- columns_of(sheet, "date")
  rules <- clock_equations(
    search, intersect(names(search$values), clocks), columns_of(sheet, "clock")
  )
  search$values <- search$values[
    setdiff(names(search$values), unlist(lapply(rules, function(rule) rule$columns[1:2])))
  ]
  for (form in c("sum", "product")) rules <- c(rules, regressed_equations(search, form, rules))
  runs <- proposed_runs(search, intersect(names(values), names(search$values)))
  rules <- with_confirmed(rules, c(proposed_triples(search), runs), search)
  lapply(rules, with_true_rows, values)
}

# Times of day written as whole numbers have no minutes from 60 to 99
is_hhmm <- function(values) {
  values <- finite_values(values)
  distinct <- unique(values)
  length(distinct) >= 20 && is_whole(distinct) && max(distinct) > 600 &&
    mean(distinct >= 0 & distinct <= 2400 & distinct %% 100 < 60) > 0.95 && any(distinct %% 100 > 0)
}

new_equation <- function(search, form, columns, coefficients, constant, hhmm = FALSE) {
  list(
    form = form, columns = columns, coefficients = unname(coefficients), constant = constant,
    units = unname(search$units[columns]), hhmm = rep_len(hhmm, length(columns))
  )
}

# Whether an equation on these columns would say nothing new
is_implied <- function(columns, rules) {
  any(vapply(rules, function(rule) all(rule$columns %in% columns), NA))
}

# A time that is another time plus some minutes
clock_equations <- function(search, clocks, as_text) {
  rules <- list()
  few <- lapply(search$values, utils::head, 50)
  trios <- expand.grid(clocks, clocks, setdiff(names(few), clocks), stringsAsFactors = FALSE)
  for (k in which(trios[[1]] != trios[[2]])) {
    columns <- unlist(trios[k, ], use.names = FALSE)
    hhmm <- columns %in% setdiff(clocks, as_text)
    rule <- new_equation(search, "clock", columns, c(1, 1), 0, hhmm)
    if (!isTRUE(mean(keeps_equation(rule, few, 2), na.rm = TRUE) > 0.5)) next
    rules <- c(rules, list(confirmed_equation(rule, search$values)))
  }
  Filter(Negate(is.null), rules)
}

# The most columns that have enough complete rows, as a matrix of those rows
complete_block <- function(x) {
  rows <- rep(TRUE, nrow(x))
  columns <- integer()
  for (j in order(colSums(!is.finite(x)))) {
    left <- rows & is.finite(x[, j])
    if (sum(left) < 1.5 * length(columns) + 10) break
    rows <- left
    columns <- c(columns, j)
  }
  x[rows, sort(columns), drop = FALSE]
}

# A row that breaks an equation has a direction nearly to itself, and so a great leverage. Rows are
# scaled to one length first, so that a vast error does not hide a small one.
without_leverage <- function(x) {
  z <- sweep(x, 2, apply(x, 2, stats::median))
  size <- apply(abs(z), 2, function(v) stats::median(v[v > 0]))
  z <- cbind(1, sweep(z, 2, replace(size, is.na(size), 1), "/"))
  z <- z / sqrt(rowSums(z^2))
  rows <- which(is.finite(rowSums(z)))
  for (step in 1:8) {
    basis <- qr(z[rows, , drop = FALSE], tol = 1e-10)
    free <- seq_len(basis$rank)
    scaled <- backsolve(
      qr.R(basis)[free, free, drop = FALSE], t(z[rows, basis$pivot[free], drop = FALSE]),
      transpose = TRUE
    )
    rows <- rows[rank(-colSums(scaled^2), ties.method = "first") > ceiling(0.03 * length(rows))]
  }
  x[rows, , drop = FALSE]
}

# Each column in turn against those before it that were not found to be made of others
regressed_equations <- function(search, form, known) {
  if (length(search$values) < 2) return(list())
  x <- do.call(cbind, search$values)
  x[abs(x) > 1e100] <- NA
  if (form == "product") x <- log(pmax(x[, !colnames(x) %in% search$dates, drop = FALSE], 0))
  x <- complete_block(x)
  if (ncol(x) < 2) return(list())
  x <- without_leverage(x)
  units <- search$units[colnames(x)]
  rounding <- units^2 / 12 * (if (form == "product") colMeans(exp(-2 * x)) else 1)
  dependencies(sweep(x, 2, colMeans(x)), rounding, function(columns, slopes) {
    if (is_implied(columns, known)) list() else rounded_equation(search, form, columns, slopes)
  })
}

# Gram-Schmidt, which sets aside each column that an equation gives
# `confirm`: gives the equation for some columns and slopes, `list()` if it is known, or else
# `NULL`.
dependencies <- function(x, rounding, confirm) {
  rules <- list()
  free <- integer()
  basis <- x[, 0, drop = FALSE]
  for (j in which(colSums(x^2) > 0)) {
    rest <- x[, j]
    for (pass in 1:2) rest <- rest - drop(basis %*% crossprod(basis, rest))
    left <- sqrt(sum(rest^2) / sum(x[, j]^2))
    slopes <- if (left < 0.2) {
      needed_slopes(x[, free, drop = FALSE], x[, j], rounding[free], rounding[j])
    }
    rule <- if (length(slopes) > 0) confirm(c(colnames(x)[j], names(slopes)), slopes)
    rules <- c(rules, list(rule))
    if (any(!is.null(rule), left < 1e-9, length(free) >= nrow(x) - 5)) next
    free <- c(free, j)
    basis <- cbind(basis, rest / sqrt(sum(rest^2)))
  }
  Filter(length, rules)
}

# The slopes of y on the columns that it needs, or `NULL` if they leave more than rounding
# `of_x`, `of_y`: the variances of rounding.
needed_slopes <- function(x, y, of_x, of_y) {
  while (ncol(x) > 0) {
    fit <- stats::.lm.fit(x, y, tol = 1e-11)
    if (fit$rank < ncol(x)) return(NULL)
    least <- 1e-11 * mean(y^2)
    variance <- max(sum(fit$residuals^2) / (length(y) - ncol(x)), least)
    if (variance > 3 * (of_y + sum(fit$coefficients^2 * of_x) + 10 * least)) return(NULL)
    t <- abs(fit$coefficients) / sqrt(variance * diag(chol2inv(fit$qr)))
    if (all(t > 4)) return(with_names(fit$coefficients, colnames(x)))
    needed <- t > max(min(t), min(stats::median(t), 4))
    x <- x[, needed, drop = FALSE]
    of_x <- of_x[needed]
  }
  NULL
}

# The equation with the roundest coefficients that does as well as any, or `NULL`
rounded_equation <- function(search, form, columns, slopes) {
  trials <- if (form == "product") whole_powers(columns, slopes) else round_slopes(columns, slopes)
  rows <- sum(stats::complete.cases(search$values[columns]))
  best <- NULL
  for (trial in trials) {
    rule <- fitted_constant(new_equation(search, form, trial$columns, trial$slopes, 0), search)
    if (is.null(rule)) next
    margin <- if (isTRUE(rule$rounding < best$rounding)) 0.97 else 1.01
    if (rule$kept > margin * sum(best$kept)) best <- rule
    if (all(best$rounding == 0, best$kept == rows)) break
  }
  best
}

round_slopes <- function(columns, slopes) {
  rounded <- lapply(1:7, function(k) list(signif(slopes, k), 1 / signif(1 / slopes, k)))
  lapply(unique(unlist(rounded, recursive = FALSE)), function(b) {
    list(columns = columns, slopes = b)
  })
}

# Any column of the first power may be the one that was computed and rounded
whole_powers <- function(columns, slopes) {
  powers <- c(-1, slopes) / min(abs(c(1, slopes)))
  if (any(abs(powers - round(powers)) > 0.1, abs(powers) > 3.5)) return(list())
  powers <- round(powers)
  lapply(which(abs(powers) == 1), function(k) {
    list(columns = c(columns[k], columns[-k]), slopes = -powers[-k] / powers[k])
  })
}

fitted_constant <- function(rule, search) {
  rule$constant <- as.double(rule$form == "product")
  terms <- equation_terms(rule, search$values)
  implied <- implied_term(rule, terms)
  centre <- stats::median(
    finite_values(if (rule$form == "product") terms[[1]] / implied else terms[[1]] - implied)
  )
  constants <- unique(c(rule$constant, signif(centre, c(1:7, 12))))
  rules <- lapply(constants[!is.na(constants)], function(constant) {
    replace(rule, "constant", constant)
  })
  kept <- function(rounding) {
    vapply(
      rules, function(rule) sum(keeps_equation(rule, search$values, rounding), na.rm = TRUE), 0
    )
  }
  loose <- kept(2)
  if (max(loose, 0) < sum(!is.na(implied + terms[[1]])) / 2) return(NULL)
  # Of the constants that rounding allows, the roundest, unless another is exact.
  best <- c(which(kept(0) >= 0.9 * max(loose)), which(loose >= 0.99 * max(loose)))[1]
  confirmed_equation(with_rare_terms(rules[[best]], search), search$values)
}

# A sum with any column that is mostly zero, and makes up for what the other terms miss
with_rare_terms <- function(rule, search) {
  if (rule$form != "sum") return(rule)
  broken <- which(!keeps_equation(rule, search$values, 2))
  terms <- lapply(equation_terms(rule, search$values), `[`, broken)
  miss <- equation_miss(rule, terms)
  tolerance <- equation_tolerance(rule, terms, 2)
  for (name in setdiff(names(search$values), rule$columns)) {
    x <- search$values[[name]]
    for (sign in c(1, -1)) {
      mended <- sum(abs(miss - sign * x[broken]) <= tolerance, na.rm = TRUE)
      if (mended == 0 || mended <= sum(x[-broken] != 0, na.rm = TRUE)) next
      longer <- new_equation(
        search, "sum", c(rule$columns, name), c(rule$coefficients, sign), rule$constant
      )
      return(with_rare_terms(longer, search))
    }
  }
  rule
}
