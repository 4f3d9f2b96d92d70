# Describe a rejected value
describe_value <- function(value) {
  if (is.null(value)) return("NULL")
  if (!is.atomic(value) || is.factor(value)) return(paste("an object of class", class(value)[1]))
  if (length(value) != 1) return(count_of(length(value), paste(mode(value), "value")))
  if (is.character(value)) encodeString(value, quote = "\"") else format(value)
}

abort_argument <- function(name, wanted, value) {
  abort("argument", "`", name, "` must be ", wanted, ", not ", describe_value(value), ".")
}

number_kinds <- list(
  positive = list(wanted = "a positive number", holds = function(x) x > 0 & x < Inf),
  non_negative = list(wanted = "zero or a positive number", holds = function(x) x >= 0 & x < Inf),
  share = list(wanted = "a number between 0 and 1", holds = function(x) x > 0 & x < 1),
  count = list(wanted = "a positive whole number", holds = function(x) {
    x >= 1 & x <= .Machine$integer.max & x == round(x)
  }),
  degree = list(wanted = "a whole number from 1 to 20", holds = function(x) x %in% 1:20),
  limit = list(wanted = "a positive number or Inf", holds = function(x) x > 0),
  count_limit = list(wanted = "a positive whole number or Inf", holds = function(x) {
    x >= 1 & x == round(x)
  })
)

# Check one number, and return it as a plain double
# `kind`: a name in `number_kinds`.
# `optional`: whether `NULL` is allowed.
check_number <- function(value, name, kind = "positive", optional = FALSE) {
  if (optional && is.null(value)) return(NULL)
  kind <- number_kinds[[kind]]
  if (!is.numeric(value) || length(value) != 1 || is.na(value) || !kind$holds(value)) {
    abort_argument(name, kind$wanted, value)
  }
  as.double(value)
}

check_flag <- function(value, name) {
  if (is.logical(value) && length(value) == 1 && !is.na(value)) return(value[[1]])
  abort_argument(name, "TRUE or FALSE", value)
}

# Match a string to its choices, as `match.arg()` does
check_choice <- function(value, name, choices) {
  if (identical(value, choices)) return(choices[1])
  found <- if (is.character(value) && length(value) == 1) pmatch(value, choices) else NA
  if (is.na(found)) abort_argument(name, listing(choices, "\"", 12, "or"), value)
  choices[found]
}

# Positions of values that were chosen by name or by position
choose_among <- function(value, name, choices) {
  positions <- if (is.character(value)) {
    match(value, choices)
  } else if (is.logical(value) || is.numeric(value) && isTRUE(all(value >= 0) || all(value <= 0))) {
    seq_along(choices)[value]
  }
  if (is.null(positions) || anyNA(positions)) {
    wrong <- if (is.character(value)) value[is.na(positions)][1] else value
    abort_argument(name, paste("names or positions among", listing(choices, "\"")), wrong)
  }
  positions
}
