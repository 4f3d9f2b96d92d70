# Exact relations among the numbers of a row.
#
# An equation gives its first column, the target y, from the others:
#   sum      y = constant + b1 x1 + b2 x2 + ...
#   product  y = constant * x1^b1 * x2^b2 * ...
#   clock    a sum in minutes, round the clock; the columns marked `hhmm` hold 1430 for 14:30
# It holds to its `rounding`: 0 for none, 1 for the target's last digit, 2 for every column's.

# `values`: a list of columns, of which this reads the equation's.
equation_terms <- function(rule, values) {
  terms <- unname(values[rule$columns])
  terms[rule$hhmm] <- lapply(terms[rule$hhmm], function(x) {
    replace(x %/% 100 * 60 + x %% 100, which(x %% 100 >= 60), Inf)
  })
  terms
}

# The value of term k that the others imply
implied_term <- function(rule, terms, k = 1) {
  powers <- c(-1, rule$coefficients)
  if (rule$form == "product") {
    return(Reduce(`*`, Map(`^`, terms[-k], powers[-k]), rule$constant)^(-1 / powers[k]))
  }
  -Reduce(`+`, Map(`*`, terms[-k], powers[-k]), rule$constant) / powers[k]
}

# How far the target is from its implied value, or `NA` where that cannot be known
equation_miss <- function(rule, terms) {
  implied <- implied_term(rule, terms)
  miss <- terms[[1]] - implied
  if (rule$form == "clock") miss <- (miss + 720) %% 1440 - 720
  if (rule$form == "product") return(replace(miss, !is.finite(implied), NA))
  size <- Reduce(`+`, lapply(terms, abs))
  # Shares of nothing are all zero.
  if (equation_kind(rule) == "shares") size[which(size == 0)] <- NA
  replace(replace(miss, is.na(miss), Inf), is.na(size), NA)
}

equation_tolerance <- function(rule, terms, rounding = rule$rounding) {
  slopes <- if (rule$form == "product") {
    implied <- implied_term(rule, terms)
    Map(
      function(x, power) replace(power * implied / x, which(x == 0), 0), terms[-1],
      rule$coefficients
    )
  } else {
    rule$coefficients
  }
  # Computed numbers may have passed through single precision, or been written with six digits.
  errors <- Map(function(x, slope, unit, rounded) {
    abs(slope) * (abs(x) * (if (rounding == 2 && unit < 1) 5e-6 else 1e-12) + rounded * unit / 2)
  }, terms, c(1, slopes), rule$units, c(rounding > 0, rep(rounding == 2, length(slopes))))
  tolerance <- Reduce(`+`, errors)
  replace(tolerance, !is.finite(tolerance), 0)
}

keeps_equation <- function(rule, values, rounding = rule$rounding) {
  terms <- equation_terms(rule, values)
  abs(equation_miss(rule, terms)) <= equation_tolerance(rule, terms, rounding)
}

# The equation with its tightest rounding, or `NULL` if these rows do not bear it out. Nearly all
# must keep it, the others must miss it by far, and rows with their targets shuffled must not keep
# it.
confirmed_equation <- function(rule, values) {
  known <- which(!is.na(keeps_equation(rule, values, 2)))
  values <- lapply(values[rule$columns], `[`, known)
  kept <- vapply(0:2, function(rounding) sum(keeps_equation(rule, values, rounding)), 0)
  if (kept[3] < fewest_values) return(NULL)
  rule$rounding <- which(kept >= 0.98 * kept[3])[1] - 1
  rule$kept <- kept[rule$rounding + 1]
  rows <- length(known)
  terms <- equation_terms(rule, values)
  ratio <- abs(equation_miss(rule, terms)) / equation_tolerance(rule, terms)
  near <- sum(ratio > 1 & ratio < 3, na.rm = TRUE)
  shuffled <- replace(values, 1, list(values[[1]][(seq_len(rows) + rows %/% 2) %% rows + 1]))
  chance <- (sum(keeps_equation(rule, shuffled), na.rm = TRUE) + 1) / (rows + 2)
  # Among the many equations that were tried, some would hold by chance in a few rows.
  fitted <- sum(!c(rule$coefficients, rule$constant) %in% c(0, 1, -1, 100))
  evidence <- -log(chance) * (rule$kept - length(rule$columns) - 2 * fitted)
  holds <- rows - rule$kept <= most_broken_share * rows * (1 - chance) & near <= 0.01 * rows &
    chance < (if (fitted > 0) 0.2 else if (rule$rounding == 2) 0.4 else 0.7) & evidence > 15
  # With a free slope, rounding would let a few whole numbers stand for anything.
  coarse <- min(lengths(lapply(terms, unique))) < 2 * fewest_values
  if (holds && !all(fitted > 0, rule$rounding == 2, coarse)) rule
}

equation_kind <- function(rule) {
  signs <- rule$coefficients
  if (rule$form == "clock") return("clock")
  if (rule$form == "product") return(if (all(signs > 0)) "product" else "ratio")
  if (
    all(signs == -1) && rule$constant > 0
  ) "shares" else if (all(signs > 0)) "sum" else "difference"
}

equation_text <- function(rule) {
  names <- rule_name(rule$columns)
  number <- function(x) sprintf("%.7g", x)
  if (equation_kind(rule) == "shares") {
    return(paste(paste(names, collapse = " + "), "=", number(rule$constant)))
  }
  ranks <- order(rule$coefficients < 0)
  b <- rule$coefficients[ranks]
  x <- names[-1][ranks]
  if (rule$form == "product") {
    x <- paste0(
      ifelse(b < 0, " / ", " * "), x, ifelse(abs(b) == 1, "", paste0("^", number(abs(b))))
    )
    right <- sub("^1 [*] ", "", paste0(number(rule$constant), paste(x, collapse = "")))
  } else {
    x <- c(
      paste0(ifelse(abs(b) == 1, "", paste(number(abs(b)), "* ")), x), number(abs(rule$constant))
    )
    b <- c(b, rule$constant)
    right <- sub("^[+] ", "", paste(ifelse(b < 0, "-", "+")[b != 0], x[b != 0], collapse = " "))
  }
  paste0(names[1], " = ", right, if (rule$form == "clock") ", on the clock")
}
