# What is computed for each row is written once, as an R call. It is evaluated on the rows that have
# been fetched, and turned into SQL for the rest. Only the package's own names appear in it.

# What such a call may use, besides R's arithmetic.
row_functions <- list(
  case = function(test, yes, ...) {
    no <- if (...length() == 1) ..1 else row_functions$case(...)
    count <- max(length(test), length(yes), length(no))
    chosen <- which(rep_len(as.logical(test), count))
    replace(rep_len(no, count), chosen, rep_len(yes, count)[chosen])
  },
  linear = function(constant, slopes, ...) {
    for (j in seq_along(slopes)) constant <- constant + slopes[j] * ...elt(j)
    constant
  },
  one_if = as.double,
  largest = pmax,
  # A value that matters only where a test holds.
  if_needed = function(test, value) row_functions$case(test, value, 0),
  lookup = function(code, values) values[code],
  joined = function(tag1, tag2, known, name) {
    known[[name]][match(tag1 + 1i * tag2, known$tag1 + 1i * known$tag2)]
  },
  piecewise = function(x, knots, values) stats::approx(knots, values, x, rule = 2)$y,
  every = function(...) Reduce(`&`, list(...), TRUE),
  some = function(...) Reduce(`|`, list(...), FALSE)
)

call_with <- function(name, arguments) as.call(c(as.name(name), unname(arguments)))

# A constant plus a weighted sum
linear_call <- function(terms, slopes = rep(1, length(terms)), constant = 0) {
  used <- slopes != 0
  call_with("linear", c(list(unname(constant), unname(slopes[used])), terms[used]))
}

evaluate_call <- function(call, definitions, rows) {
  evaluate_calls(list(call), definitions, rows)[[1]]
}

# The same for a list of calls, which then share their work
evaluate_calls <- function(calls, definitions, rows) {
  home <- list2env(c(row_functions, rows), parent = baseenv())
  for (name in setdiff(names(definitions), names(rows))) {
    do.call(delayedAssign, list(name, definitions[[name]], home, home))
  }
  lapply(calls, function(call) rep_len(eval(call, home), nrow(rows)))
}

sql_operators <- c(
  "+" = "+", "-" = "-", "*" = "*", "/" = "/", "<" = "<", "<=" = "<=", ">" = ">", ">=" = ">=",
  "==" = "=", "!=" = "<>", "&" = "AND", "|" = "OR", every = "AND", some = "OR"
)

sql_templates <- c(
  "(" = "%s", "!" = "(NOT %s)", "^" = "POWER(%s, %s)", abs = "ABS(%s)", exp = "EXP(%s)",
  sqrt = "SQRT(%s)", floor = "FLOOR(%s)", sin = "SIN(%s)", cos = "COS(%s)", tan = "TAN(%s)",
  asin = "ASIN(%s)", acos = "ACOS(%s)", atan = "ATAN(%s)", tanh = "TANH(%s)",
  is.na = "(%s IS NULL)", or_zero = "COALESCE(%s, 0D)",
  sum = "SUM(%s)", min = "MIN(%s)", max = "MAX(%s)", count = "COUNT(*)"
)

as_sql <- function(call, engine) {
  if (is.name(call)) return(sql_names(as.character(call), engine))
  if (!is.call(call)) return(sql_literals(call, engine))
  name <- as.character(call[[1]])
  arguments <- as.list(call)[-1]
  if (name == "verbatim") return(arguments[[1]])
  if (name %in% names(sql_writers)) return(sql_writers[[name]](arguments, engine))
  parts <- vapply(arguments, as_sql, "", engine)
  if (name %in% c("log", "not_nan", "exact_text")) return(sprintf(engine[[name]], parts))
  if (name %in% names(sql_templates)) {
    return(do.call(sprintf, as.list(unname(c(sql_templates[name], parts)))))
  }
  sql_operation(name, parts)
}

sql_operation <- function(name, parts) {
  if (length(parts) == 0) return(as.character(name == "every"))
  if (length(parts) == 1 && name == "-") return(paste0("(- ", parts, ")"))
  paste0("(", paste(parts, collapse = paste0(" ", sql_operators[[name]], " ")), ")")
}

sql_literals <- function(values, engine) {
  if (is.character(values)) return(sql_strings(values, engine))
  if (is.double(values)) return(sql_doubles(values, engine))
  replace(as.character(values), is.na(values), "NULL")
}

# Each takes a call's arguments and the engine.
sql_writers <- list(
  as.double = function(arguments, engine) {
    sprintf("CAST(%s AS %s)", as_sql(arguments[[1]], engine), engine$double)
  },
  # Engines compute this for a run of rows at once, where CASE would branch.
  one_if = function(arguments, engine) {
    test <- as_sql(arguments[[1]], engine)
    if (engine$name == "PostgreSQL") test <- sprintf("CAST(%s AS INTEGER)", test)
    sprintf("CAST(%s AS %s)", test, engine$double)
  },
  # Tests and their values in turn, and then the value otherwise.
  case = function(arguments, engine) {
    parts <- vapply(arguments, as_sql, "", engine)
    last <- length(parts)
    if (last == 1) return(parts)
    words <- c(rep_len(c("WHEN", "THEN"), last - 1), "ELSE")
    paste("CASE", paste(words, parts, collapse = " "), "END")
  },
  largest = function(arguments, engine) {
    paste0(engine$largest, "(", toString(vapply(arguments, as_sql, "", engine)), ")")
  },
  joined = function(arguments, engine) paste0("k_", arguments[[4]]),
  linear = function(arguments, engine) {
    slopes <- arguments[[2]]
    terms <- vapply(arguments[-(1:2)], as_sql, "", engine)
    terms <- vapply(split(terms, match(slopes, slopes)), paste, "", collapse = " + ")
    slopes <- unique(slopes)
    terms[slopes != 1] <- sprintf("%s * (%s)", sql_doubles(slopes, engine), terms)[slopes != 1]
    constant <- if (arguments[[1]] != 0 || length(terms) == 0) sql_doubles(arguments[[1]], engine)
    paste0("(", paste(c(constant, terms), collapse = " + "), ")")
  },
  lookup = function(arguments, engine) {
    values <- arguments[[2]]
    usual <- values[which.max(tabulate(match(values, values)))]
    others <- which(!values %in% usual)
    sql_choice(arguments[[1]], others, values[others], usual, engine)
  },
  match = function(arguments, engine) {
    sql_choice(arguments[[1]], arguments[[2]], seq_along(arguments[[2]]), NA, engine)
  },
  "%in%" = function(arguments, engine) {
    if (length(arguments[[2]]) == 0) return("FALSE")
    sprintf("(%s IN (%s))", as_sql(arguments[[1]], engine),
            paste(sql_literals(arguments[[2]], engine), collapse = ", "))
  },
  piecewise = function(arguments, engine) {
    x <- as_sql(arguments[[1]], engine)
    knots <- arguments[[2]]
    values <- arguments[[3]]
    at <- sql_doubles(knots, engine)
    heights <- sql_doubles(values, engine)
    slopes <- sql_doubles(diff(values) / diff(knots), engine)
    last <- length(knots)
    pieces <- c(
      heights[1], sprintf("%s + %s * (%s - %s)", heights[-last], slopes, x, at[-last]),
      heights[last]
    )
    search <- function(low, high) {
      if (low == high) return(pieces[low])
      middle <- (low + high) %/% 2
      sprintf("CASE WHEN %s < %s THEN %s ELSE %s END", x, at[middle], search(low, middle),
              search(middle + 1, high))
    }
    search(1, last + 1)
  }
)

sql_choice <- function(key, keys, values, otherwise, engine) {
  otherwise <- sql_literals(otherwise, engine)
  if (length(keys) == 0) return(otherwise)
  choices <- paste("WHEN", sql_literals(keys, engine), "THEN", sql_literals(values, engine))
  paste("CASE", as_sql(key, engine), paste(choices, collapse = " "), "ELSE", otherwise, "END")
}
