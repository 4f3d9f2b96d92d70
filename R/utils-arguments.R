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
  if (!is.numeric(value) || length(value) != 1 || !isTRUE(kind$holds(value))) {
    abort_argument(name, kind$wanted, value)
  }
  as.double(value)
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) abort_argument(name, "TRUE or FALSE", value)
  isTRUE(value)
}

# Match a string to its choices, as `match.arg()` does
check_choice <- function(value, name, choices) {
  if (identical(value, choices)) return(choices[1])
  found <- if (is.character(value) && length(value) == 1) pmatch(value, choices) else NA
  if (is.na(found)) abort_argument(name, listing(choices, "\"", 12, "or"), value)
  choices[found]
}

# Refuse arguments that the calling function would ignore
check_dots_empty <- function(...) {
  if (...length() == 0) return(invisible())
  given <- setdiff(...names(), c("", NA))
  if (length(given) == 0) abort("argument", "There are too many unnamed arguments.")
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  abort_unknown_argument(given[1], known)
}

# Refuse an argument that does not exist, with a hint
# `known`: the arguments that do.
abort_unknown_argument <- function(given, known) {
  hint <- argument_hint(given, setdiff(known, "..."))
  abort("argument", "There is no argument `", given, "`. ", hint)
}

# Arguments that users bring from elsewhere. A hint applies to functions with the argument `beside`.
misplaced_arguments <- list(
  list(names = c("gamma", "degree", "rank", "coef0"), beside = "kernel",
       hint = "Set the kernel's parameters in `kernel = kernel_rbf()` or `kernel_polynomial()`."),
  list(names = "offset", beside = "formula", hint = "Put `offset()` in the formula."),
  list(names = "contrasts", beside = "formula", hint = "Set them with contrasts() or C()."),
  list(names = "x", beside = "formula", hint = "Pass the formula as `formula`, or unnamed."),
  list(names = "data", beside = "y", hint = "It goes with a formula, as in `y ~ x`."),
  list(names = c("data", "new_data", "newx"), beside = "newdata", hint = "Use `newdata`."),
  list(names = "rule", beside = "loss", hint = "Use svr_trim() to remove outliers."),
  list(names = c("type", "robust", "se", "white.adjust"), beside = "vcov",
       hint = "Choose the standard errors with `vcov` or `cluster`."),
  list(names = "C", beside = "cost", hint = "Use `cost`."),
  list(names = c("cost", "C", "nu"), beside = "influence", hint = "A classifier has `influence`.")
)

argument_hint <- function(given, known) {
  if (given %in% names(formals(svr_control)) && "control" %in% known) {
    return(paste0("Use `control = svr_control(", given, " = )`."))
  }
  for (case in misplaced_arguments) {
    if (given %in% case$names && case$beside %in% known) return(case$hint)
  }
  distances <- utils::adist(given, known, ignore.case = TRUE)
  if (min(distances) <= min(2, nchar(given) - 1)) {
    return(paste0("Did you mean `", known[which.min(distances)], "`?"))
  }
  paste0("The arguments are ", listing(known, "`", most = Inf), ".")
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
