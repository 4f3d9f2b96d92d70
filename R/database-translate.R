# From a user's expressions to calls that give R's answer in a database. dbplyr translates every
# function but those on which engines differ from R: in integers, NULL, NaN or a zero divisor.

# Put in the values of whatever does not depend on the table's columns
with_constants <- function(expr, columns, homes) {
  if (any(all.vars(expr) %in% columns)) {
    if (is.call(expr)) expr[-1] <- lapply(as.list(expr)[-1], with_constants, columns, homes)
    return(expr)
  }
  for (home in homes) {
    value <- try(eval(expr, home), silent = TRUE)
    if (is_plain_value(value)) return(value)
  }
  if (is.name(expr)) {
    abort("data", "The table has no column `", as.character(expr), "`. It has ",
          listing(columns, "`"), ".")
  }
  abort_untranslated(expr, "it is neither made from the table's columns nor a constant")
}

is_plain_value <- function(value) {
  (is.null(value) || is.atomic(value)) && !inherits(value, "try-error")
}

abort_untranslated <- function(expr, why) {
  abort(
    "unsupported", "`", strtrim(deparse1(expr), 60), "` cannot be computed in the database: ", why,
    ". Add it as a column with dplyr::mutate(), or use dplyr::collect()."
  )
}

# What an expression holds: "number", "flag", "text" or "other"
kind_in_table <- function(expr, view) {
  # dbplyr translates dplyr's functions whether or not it is attached.
  value <- try(suppressWarnings(eval(expr, view$head, asNamespace("dplyr"))), silent = TRUE)
  if (inherits(value, "try-error")) {
    abort_untranslated(expr, paste("R says,", trimws(conditionMessage(attr(value, "condition")))))
  }
  if (is.character(value) || is.factor(value)) return("text")
  if (is.logical(value)) "flag" else if (is.numeric(value)) "number" else "other"
}

translate <- function(expr, view, within = FALSE) {
  if (is.call(expr)) return(translate_call(expr, view, within))
  if (!is.name(expr)) return(translate_constant(expr, view))
  if (kind_in_table(expr, view) != "number") return(expr)
  number <- call("as.double", expr)
  # Engines take NaN to be above infinity, where R takes it to be missing.
  if (within) bquote(case(.(number) <= Inf, .(number), NA)) else number
}

translate_call <- function(expr, view, within) {
  name <- sub(".*::", "", deparse1(expr[[1]]))
  arguments <- as.list(expr)[-1]
  if (name %in% c("(", "I", "offset")) return(translate(arguments[[1]], view, within))
  if (name == "%in%" && is.atomic(arguments[[2]])) return(translate_among(arguments, view))
  rewrite <- c(arithmetic, logic)[[name]]
  takes <- if (!is.null(rewrite)) names(formals(rewrite))
  if (!all(length(arguments) <= length(takes), names(arguments) %in% c("", takes))) {
    return(translate_by_dbplyr(expr, name, view))
  }
  each <- if (name %in% names(arithmetic)) translate_number else translate
  do.call(rewrite, lapply(arguments, each, view, TRUE), quote = TRUE)
}

# The same as a double, in which `TRUE` is 1
translate_number <- function(expr, view, within = FALSE) {
  value <- translate(expr, view, within)
  switch(kind_in_table(expr, view),
    number = value,
    flag = bquote(case(.(value), 1, case(!.(value), 0, NA))),
    abort_untranslated(expr, "it is not a number")
  )
}

translate_constant <- function(value, view) {
  if (length(value) != 1) {
    abort_untranslated(value, "it is a vector in R, and the table's rows have no order")
  }
  if (is.numeric(value)) return(as.double(value))
  if (is.factor(value)) return(as.character(value))
  if (!is.object(value)) return(value)
  call("verbatim", as.character(dbplyr::escape(value, con = view$engine$con)))
}

translate_among <- function(arguments, view) {
  value <- translate(arguments[[1]], view, TRUE)
  set <- arguments[[2]]
  set <- if (is.numeric(set)) as.double(set) else if (is.object(set)) as.character(set) else set
  bquote(case(is.na(.(value)), .(anyNA(set)), .(value) %in% .(set[!is.na(set)])))
}

translate_by_dbplyr <- function(expr, name, view) {
  con <- view$engine$con
  # dbplyr would pass an unknown name on to the engine, and take an aggregate over a window.
  if (!name %in% c(ls(dbplyr::base_scalar), ls(dbplyr::sql_translation(con)$scalar))) {
    abort_untranslated(expr, paste0("dbplyr has no translation of ", name, "() for single rows"))
  }
  arguments <- lapply(as.list(expr)[-1], function(part) {
    # Some translations read a constant, such as a number of digits.
    fraction <- is.double(part) && !is.object(part) && length(part) == 1 && isTRUE(part %% 1 != 0)
    if (is.atomic(part) && !fraction) return(part)
    dbplyr::sql(as_sql(translate(part, view, TRUE), view$engine))
  })
  sql <- withCallingHandlers(
    do.call(dbplyr::translate_sql, list(as.call(c(as.name(name), arguments)), con = con,
                                        window = FALSE)),
    error = function(e) abort_untranslated(expr, conditionMessage(e))
  )
  value <- call("verbatim", paste0("(", sql, ")"))
  if (kind_in_table(expr, view) == "number") call("as.double", value) else value
}

# Each takes translated numbers. What R makes NaN is NULL, and an engine is never asked for it.
arithmetic <- local({
  ratio <- function(x, y) {
    if (is.double(y) && isTRUE(y != 0)) return(call("/", x, y))
    bquote(case(.(y) != 0, .(x) / .(y), case(.(x) != 0 & .(y) == 0, .(x) * Inf, NA)))
  }
  ln <- function(x) bquote(case(.(x) > 0, log(.(x)), case(.(x) == 0, .(-Inf), NA)))
  # Spark's floor is a 64-bit integer, and beyond 2^52 every double is whole.
  down <- function(x) bquote(case(abs(.(x)) < .(2^52), as.double(floor(.(x))), .(x)))
  towards_zero <- function(x) bquote(case(.(x) < 0, -.(down(call("-", x))), .(down(x))))
  operator <- function(name) function(x, y = NULL) call_with(name, c(list(x), y))
  list(
    "+" = operator("+"), "-" = operator("-"), "*" = operator("*"), "/" = ratio,
    "^" = function(x, y) {
      whole <- bquote(.(y) == .(down(y)))
      bquote(case(.(x) == 0 & .(y) < 0, Inf, case(.(x) >= 0 | .(whole), .(x)^.(y), NA)))
    },
    "%/%" = function(x, y) down(ratio(x, y)),
    "%%" = function(x, y) bquote(case(.(y) != 0, .(x) - .(y) * .(down(ratio(x, y))), NA)),
    log = function(x, base = NULL) {
      if (is.null(base)) ln(x) else ratio(ln(x), if (is.double(base)) log(base) else ln(base))
    },
    log2 = function(x) ratio(ln(x), log(2)), log10 = function(x) ratio(ln(x), log(10)),
    log1p = function(x) ln(bquote(1 + .(x))),
    sqrt = function(x) bquote(case(.(x) >= 0, sqrt(.(x)), NA)),
    exp = function(x) bquote(case(.(x) < -700, 0, case(.(x) > 709.78, Inf, exp(.(x))))),
    floor = down, ceiling = function(x) call("-", down(call("-", x))), trunc = towards_zero,
    as.integer = towards_zero, as.numeric = identity, as.double = identity,
    pmin = function(x, y) bquote(case(.(x) <= .(y), .(x), case(.(x) > .(y), .(y), NA))),
    pmax = function(x, y) bquote(case(.(x) >= .(y), .(x), case(.(x) < .(y), .(y), NA)))
  )
})

# These take values of any kind.
logic <- c(
  sapply(c("<", "<=", ">", ">=", "==", "!=", "&", "|"), function(name) {
    function(x, y) call(name, x, y)
  }),
  "!" = function(x) call("!", x),
  is.na = function(x) call("is.na", x),
  ifelse = function(test, yes, no) bquote(case(.(test), .(yes), case(!.(test), .(no), NA)))
)
