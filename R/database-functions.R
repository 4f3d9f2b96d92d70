# The one list of the functions that a model may use in a database. Each gives R's value on every
# engine, because it is built from the few operations on which they all agree:
#
# - Numbers are doubles, so division never truncates and integers never overflow.
# - NaN becomes NULL before any comparison, since engines rank it above infinity.
# - An engine is never asked for what R makes NaN or infinite, where some fail and some give NULL.
# - Text is compared only byte by byte, whatever the column's collation.
# - An engine's own ROUND, %, LEAST, GREATEST and functions of text and dates are not used: they
#   differ from R in ties, signs, NULL, accents and formats.

# R computes these itself, for each distinct value of their arguments.
tabulated_functions <- c(
  "factor", "ordered", "as.character", "paste", "paste0", "sprintf", "interaction", "tolower",
  "toupper", "trimws", "nchar", "nzchar", "substr", "substring", "startsWith", "endsWith", "grepl",
  "sub", "gsub", "as.Date", "format", "weekdays", "months", "quarters", "year", "quarter", "month",
  "day", "mday", "wday", "yday", "str_detect", "str_sub", "str_to_lower", "str_to_upper"
)

# These lose nothing if a long integer is rounded to a double first.
rounding_functions <- c("(", "I", "offset", "*", "/", "^", "log", "log2", "log10", "log1p", "sqrt")

measure_kinds <- list(date = .Date(double()), time = .POSIXct(double()),
                      duration = .difftime(double(), "days"))

# A term as a double that is never NaN, in which `TRUE` is 1
# `also`: the kinds that are allowed besides numbers.
number_of <- function(term, also = NULL, nan = FALSE) {
  kind <- term_kind(term)
  if (!kind %in% c("number", "flag", also)) stop("it needs a number, not ", kind_of(term$like))
  if (is_constant_term(term)) return(as.double(term$call))
  if (kind == "flag") return(call("one_if", term$call))
  if (nan || is.integer(term$like)) term$call else call("not_nan", term$call)
}

truth_of <- function(term) if (is.logical(term$like)) term$call else call("!=", number_of(term), 0)

constant_of <- function(term) {
  if (is_constant_term(term)) term$value else stop("an argument must be the same for every row")
}

flag_term <- function(call) new_term(call, logical())

# A translation from a function of calls for numbers
of_numbers <- function(write) {
  function(...) new_term(do.call(write, lapply(list(...), number_of), quote = TRUE))
}

# Several terms as calls of one type
# Returns a term whose `call` is a list.
same_type <- function(terms) {
  blank <- vapply(terms, function(term) identical(term$value, NA), NA)
  kinds <- vapply(terms, term_kind, "")[!blank]
  if (all(kinds == "flag")) return(new_term(lapply(terms, `[[`, "call"), logical()))
  if (all(kinds == "text")) {
    calls <- replace(lapply(terms, `[[`, "call"), blank, list(NA_character_))
    return(new_term(calls, character()))
  }
  measure <- intersect(kinds, names(measure_kinds))
  if ("text" %in% kinds || length(measure) > 1) stop("it mixes ", listing(unique(kinds)))
  new_term(lapply(terms, number_of, measure), c(measure_kinds[measure], list(double()))[[1]])
}

# The same for the values that a condition chooses between
branch_type <- function(terms) {
  if (any(vapply(terms, function(term) is.object(term$like), NA))) {
    stop("it chooses between factors, dates or times")
  }
  same_type(terms)
}

comparison <- function(operator) {
  function(x, y) {
    terms <- list(as_kind_of(x, y), as_kind_of(y, x))
    both <- same_type(terms)
    # Dates that are kept as text sort alike in every locale.
    dated <- grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}", c(x$value, y$value))
    if (is.character(both$like) && !operator %in% c("==", "!=") && !any(dated)) {
      stop("the order of text depends on the locale")
    }
    flag_term(call_with(operator, both$call))
  }
}

# R reads a string as the date or the time that it is compared with
as_kind_of <- function(term, other) {
  if (!is.character(term$value)) return(term)
  switch(term_kind(other),
    date = constant_term(as.Date(term$value)), time = constant_term(as.POSIXct(term$value)), term
  )
}

# Addition and subtraction, which dates and times allow too
shift_by <- function(operator) {
  function(x, y = NULL) {
    terms <- Filter(Negate(is.null), list(x, y))
    like <- do.call(operator, lapply(terms, `[[`, "like"))
    kinds <- vapply(c(terms, list(list(like = like))), term_kind, "")
    if ("time" %in% kinds && !all(kinds %in% c("time", "number"))) {
      stop("R chooses its units by the whole column")
    }
    parts <- lapply(terms, number_of, names(measure_kinds), nan = TRUE)
    new_term(call_with(operator, parts), like)
  }
}

ratio_call <- function(x, y) {
  if (is.double(y) && isTRUE(y != 0)) return(call("/", x, y))
  bquote(case(.(y) != 0, .(x) / .(y), .(x) != 0 & .(y) == 0, .(x) * Inf, NA_real_))
}

# Spark's and SQLite's floors are 64-bit integers, and beyond 2^52 every double is whole.
floor_call <- function(x) bquote(case(abs(.(x)) < .(2^52), as.double(floor(.(x))), .(x)))

truncated_call <- function(x) bquote(case(.(x) < 0, -.(floor_call(call("-", x))), .(floor_call(x))))

log_call <- function(x, base = NULL) {
  natural <- bquote(case(.(x) > 0, log(.(x)), .(x) == 0, .(-Inf), NA_real_))
  if (is.null(base)) return(natural)
  value <- ratio_call(natural, if (is.double(base)) log(base) else log_call(base))
  if (!isTRUE(is.double(base) && base %in% c(2, 10))) return(value)
  # R's are exact at whole powers, on which floor(log10(x)) relies.
  whole <- floor_call(bquote(.(value) + 0.5))
  bquote(case(abs(.(value) - .(whole)) < 1e-14, .(whole), .(value)))
}

power_call <- function(x, y) {
  if (identical(y, 2)) return(call("*", x, x))
  bquote(case(
    .(x) == 1 | .(y) == 0, 1, .(x) == 0 & .(y) < 0, Inf,
    .(x) >= 0 | .(y) == .(floor_call(y)), .(x)^.(y), NA_real_
  ))
}

# R takes the nearer of the two neighbours with so many digits, and of a tie the even one.
rounded_term <- function(x, digits = constant_term(0)) {
  digits <- constant_of(digits)
  if (!isTRUE(digits %in% -15:15)) stop("`digits` must be a whole number up to 15")
  x <- number_of(x)
  unit <- if (digits < 0) 1 / 10^-digits else 10^digits
  count <- bquote(as.double(floor(abs(.(x)) * .(unit))))
  lower <- bquote(.(count) / .(unit))
  upper <- bquote((.(count) + 1) / .(unit))
  lean <- bquote((abs(.(x)) - .(lower)) - (.(upper) - abs(.(x))))
  even <- bquote(.(count) == 2 * floor(.(count) / 2))
  size <- bquote(case(.(lean) < 0 | (.(lean) == 0 & .(even)), .(lower), .(upper)))
  new_term(bquote(case(abs(.(x)) < .(1e15 / unit), case(.(x) < 0, -1, 1) * .(size), .(x))))
}

# R finds a remainder in extended precision, which shows with a divisor such as 0.1.
whole_division <- function(remainder) {
  function(x, y) {
    if (!is.integer(y$like) && !isTRUE((1024 * y$value) %% 1 == 0)) {
      stop("its divisor must be a whole number, or a half or a quarter of one")
    }
    x <- number_of(x)
    y <- number_of(y)
    count <- floor_call(ratio_call(x, y))
    new_term(if (remainder) bquote(case(.(y) != 0, .(x) - .(y) * .(count), NA_real_)) else count)
  }
}

extreme <- function(operator) {
  function(..., na.rm = constant_term(FALSE)) {
    skips <- isTRUE(constant_of(na.rm))
    new_term(Reduce(function(x, y) {
      test <- call(operator, x, y)
      lone <- if (skips) bquote(case(is.na(.(x)), .(y), .(x))) else NA_real_
      bquote(case(.(test), .(x), !.(test), .(y), .(lone)))
    }, lapply(list(...), number_of)))
  }
}

missing_call <- function(term) {
  call("is.na", if (is_text(term$like)) term$call else number_of(term, names(measure_kinds)))
}

# The value of the first test that is true, or else the last value
chosen_term <- function(tests, terms) {
  values <- branch_type(terms)
  pairs <- unlist(Map(list, tests, values$call[seq_along(tests)]), recursive = FALSE)
  new_term(call_with("case", c(pairs, utils::tail(values$call, 1))), values$like)
}

either_term <- function(test, yes, no, missing = constant_term(NA)) {
  chosen_term(list(truth_of(test), call("!", truth_of(test))), list(yes, no, missing))
}

# R labels the intervals, and says to which each break belongs.
cut_term <- function(x, ...) {
  asked <- match.call(cut.default, call_with_names("cut", c(0, lapply(list(...), constant_of))))
  breaks <- sort(as.double(asked$breaks))
  if (length(breaks) < 2) stop("its breaks depend on the whole column")
  at_breaks <- eval(replace(asked, "x", list(breaks)), baseenv())
  labels <- constant_term(at_breaks)$call
  x <- number_of(x)
  right <- !isFALSE(asked$right)
  ends <- if (right) seq_along(breaks) else rev(seq_along(breaks))
  tests <- lapply(breaks[ends], function(end) call(if (right) "<=" else ">=", x, end))
  none <- labels[NA_integer_]
  pairs <- unlist(Map(list, tests, labels[ends]), recursive = FALSE)
  beyond <- call(if (right) "<" else ">", x, breaks[ends[1]])
  new_term(call_with("case", c(list(beyond, none), pairs, list(none))), at_breaks[0])
}

call_with_names <- function(name, arguments) as.call(c(as.name(name), arguments))

as_number_term <- function(x) new_term(number_of(x, names(measure_kinds), nan = TRUE))

bounded_function <- function(name, limit = .Machine$double.xmax) {
  of_numbers(function(x) bquote(case(abs(.(x)) <= .(limit), .(call(name, x)), NA_real_)))
}

# Each takes terms, under the names that R's function has, and gives a term or stops.
translations <- c(
  sapply(c("<", "<=", ">", ">=", "==", "!="), comparison),
  sapply(c("+", "-"), shift_by),
  sapply(c("sin", "cos", "tan"), bounded_function),
  sapply(c("asin", "acos"), bounded_function, 1),
  sapply(c("abs", "atan", "tanh"), function(name) of_numbers(function(x) call(name, x))),
  "(" = identity, I = identity, offset = function(object) object,
  "*" = function(x, y) new_term(call("*", number_of(x, nan = TRUE), number_of(y, nan = TRUE))),
  "/" = of_numbers(ratio_call), "^" = of_numbers(power_call),
  "%%" = whole_division(TRUE), "%/%" = whole_division(FALSE),
  log = of_numbers(log_call), log1p = of_numbers(function(x) log_call(bquote(1 + .(x)))),
  log2 = of_numbers(function(x) log_call(x, 2)), log10 = of_numbers(function(x) log_call(x, 10)),
  sqrt = of_numbers(function(x) bquote(case(.(x) >= 0, sqrt(.(x)), NA_real_))),
  exp = of_numbers(function(x) bquote(case(.(x) < -700, 0, .(x) > 709.78, Inf, exp(.(x))))),
  sign = of_numbers(function(x) bquote(case(.(x) > 0, 1, .(x) < 0, -1, .(x)))),
  floor = of_numbers(floor_call), trunc = of_numbers(truncated_call),
  ceiling = of_numbers(function(x) call("-", floor_call(call("-", x)))),
  round = rounded_term, pmin = extreme("<="), pmax = extreme(">="), cut = cut_term,
  as.numeric = as_number_term, as.double = as_number_term,
  as.integer = function(x) {
    x <- number_of(x, names(measure_kinds))
    new_term(bquote(case(abs(.(x)) < .(2^31), .(truncated_call(x)), NA_real_)), integer())
  },
  as.logical = function(x) flag_term(truth_of(x)),
  "!" = function(x) flag_term(call("!", truth_of(x))),
  "&" = function(x, y) flag_term(call("&", truth_of(x), truth_of(y))),
  "|" = function(x, y) flag_term(call("|", truth_of(x), truth_of(y))),
  xor = function(x, y) flag_term(call("!=", truth_of(x), truth_of(y))),
  is.na = function(x) flag_term(missing_call(x)),
  is.finite = function(x) flag_term(bquote(case(abs(.(number_of(x))) < Inf, TRUE, FALSE))),
  "%in%" = function(x, table) {
    if (is.null(constant_of(table))) return(flag_term(FALSE))
    both <- same_type(list(x, table))$call
    flag_term(bquote(case(.(among_call(both[[1]], both[[2]])), TRUE, FALSE)))
  },
  between = function(x, left, right) {
    flag_term(call("&", comparison(">=")(x, left)$call, comparison("<=")(x, right)$call))
  },
  ifelse = function(test, yes, no) either_term(test, yes, no),
  if_else = function(condition, true, false, ...) either_term(condition, true, false, ...),
  na_if = function(x, y) chosen_term(list(comparison("==")(x, y)$call), list(constant_term(NA), x)),
  coalesce = function(...) {
    terms <- list(...)
    chosen_term(lapply(terms[-length(terms)], function(x) call("!", missing_call(x))), terms)
  },
  case_when = function(..., .default = constant_term(NA)) {
    terms <- list(...)
    chosen_term(lapply(terms[c(TRUE, FALSE)], truth_of), c(terms[c(FALSE, TRUE)], list(.default)))
  }
)
