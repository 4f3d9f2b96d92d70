# From a user's expression to a term that has R's value in the database, or a refusal. Only the
# functions in database-functions.R are translated.

# The names in an expression that may be columns: not the `b` of `a$b`, nor those in `a::b`
free_names <- function(expr) {
  if (!is.call(expr)) return(all.vars(expr))
  name <- function_name(expr)
  if (name %in% c("::", ":::")) return(character())
  parts <- if (name %in% c("$", "@")) as.list(expr)[2] else as.list(expr)[-1]
  unique(as.character(unlist(lapply(parts, free_names))))
}

function_name <- function(expr) sub(".*::", "", deparse1(expr[[1]]))

# Put in the values of whatever does not depend on the table's columns
with_constants <- function(expr, columns, homes) {
  if (!is.call(expr) && !is.name(expr)) return(expr)
  if (!any(free_names(expr) %in% columns) && !is_call_to(expr, "~")) {
    return(constant_value(expr, columns, homes))
  }
  if (is.name(expr)) return(expr)
  name <- function_name(expr)
  if (!name %in% c(names(translations), tabulated_functions, category_makers, "~")) {
    abort_unlisted(expr, name)
  }
  # The contrasts of C() may be the name of a function.
  parts <- if (name == "C" && is.name(expr[[min(3, length(expr))]])) 2 else seq_along(expr)[-1]
  expr[parts] <- lapply(as.list(expr)[parts], with_constants, columns, homes)
  expr
}

abort_unlisted <- function(expr, name) {
  abort_untranslated(expr, paste0(
    "`", name, if (make.names(name) == name) "()", "` is not known to mean there what it means in ",
    "R (?svrtrim_database lists what is)"
  ))
}

constant_value <- function(expr, columns, homes) {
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
    ". Compute it as a column first, with dplyr::mutate(), or use dplyr::collect()."
  )
}

# Where R finds a model's functions. dplyr's are found whether or not it is attached.
function_home <- function(layout) {
  home <- environment(layout$terms)
  names <- c("if_else", "case_when", "between", "coalesce", "na_if")
  hidden <- names[!vapply(names, exists, NA, home, mode = "function")]
  list2env(mget(hidden, asNamespace("dplyr")), parent = home)
}

# `exact`: whether the last digits of a long integer could matter.
translate <- function(expr, view, exact = FALSE) {
  if (is.call(expr)) return(translate_call(expr, view, exact))
  if (!is.name(expr)) return(constant_term(expr))
  name <- as.character(expr)
  term <- view$schema[[name]]
  if (is.null(term$call)) {
    abort_untranslated(expr, "it is not a number, text, a logical value, a date or a time")
  }
  if (exact) check_exact_column(view, name)
  term
}

constant_term <- function(value) {
  value <- unname(value)
  if (is.factor(value)) value <- as.character(value)
  sql <- if (is.character(value) || is.logical(value)) as.vector(value) else as.double(value)
  new_term(sql, value[0], constant = TRUE, value = value)
}

is_constant_term <- function(term) isTRUE(term$constant)

translate_call <- function(expr, view, exact) {
  name <- function_name(expr)
  exact <- !name %in% c("as.numeric", "as.double") && (exact || !name %in% rounding_functions)
  parts <- as.list(expr)[-1]
  if (name == "case_when") {
    parts <- unlist(lapply(parts, function(part) {
      if (is_call_to(part, "~")) as.list(part)[-1] else list(part)
    }), recursive = FALSE)
  }
  terms <- lapply(parts, translate, view, exact)
  # A translation that stops says why, as does R of an argument that it does not take.
  term <- withCallingHandlers(
    {
      check_vectors(terms, name)
      if (is_tabulated(name, terms)) {
        tabulated_term(expr, terms, view)
      } else if (name %in% names(translations)) {
        do.call(translations[[name]], terms, quote = TRUE)
      } else {
        abort_unlisted(expr, name)
      }
    },
    error = function(e) {
      if (inherits(e, "svrtrim_error")) return()
      abort_untranslated(expr, sub("^unused argument.*", "it has an argument that SQL lacks",
                                   conditionMessage(e)[1]))
    }
  )
  # SQL repeats an argument wherever it is used.
  if (length(all.names(term$call)) > 1e5) abort_untranslated(expr, "it is nested too deeply")
  if (is_text(term$like)) term$call <- call("exact_text", term$call)
  term
}

check_vectors <- function(terms, name) {
  long <- vapply(terms, function(term) is_constant_term(term) && length(term$value) != 1, NA)
  if (long[1] || any(long) && !name %in% c("%in%", "cut", "factor", "ordered")) {
    stop("it has a vector in R, and the table's rows have no order")
  }
}

is_tabulated <- function(name, terms) {
  if (name %in% tabulated_functions) return(TRUE)
  kinds <- vapply(terms, term_kind, "")
  if (name %in% c("as.numeric", "as.double", "as.integer")) return(kinds[1] == "text")
  ordered <- vapply(terms, function(term) is.ordered(term$like), NA)
  name %in% c("<", "<=", ">", ">=") && any(ordered)
}

# R computes such a term for each distinct value of its arguments, and SQL looks the result up
tabulated_term <- function(expr, terms, view) {
  varying <- which(!vapply(terms, is_constant_term, NA))
  keys <- with_names(lapply(terms[varying], function(term) {
    if (is_text(term$like)) term$call else number_of(term, names(measure_kinds))
  }), paste0("key", varying))
  listed <- list(engine = view$engine, from = view$from, reads = keys, definitions = list())
  rows <- fetch_rows(listed, "listing distinct values", list(), names(keys), limit = 10001)
  if (nrow(rows) > 10000) stop("it would have to be looked up for over 10,000 distinct values")
  expr[varying + 1] <- Map(as_like, rows, lapply(terms[varying], `[[`, "like"))
  values <- suppressWarnings(eval(expr, view$home))
  check_tabulated(values, nrow(rows), function_name(expr), terms[[1]])
  results <- constant_term(values)$call
  if (length(unique(results)) > 1000) stop("it has over 1,000 distinct values")
  new_term(lookup_by_values(keys, rows, results), unname(values[0]), results = unique(results))
}

check_tabulated <- function(values, count, name, first) {
  if (name == "format" && term_kind(first) != "date") stop("only a date can be formatted there")
  if (length(values) != count || term_kind(list(like = values)) == "other") {
    stop("it does not give one plain value for each row")
  }
  if (all(is.na(values))) stop("it is missing in every row")
  if (anyNA(levels(values))) stop("it makes a level of missing values")
}

# `keys`: calls, whose distinct values are the `rows`, each of which has one of the `results`.
lookup_by_values <- function(keys, rows, results) {
  last <- length(keys) == 1
  by <- if (last) results else rows[[1]]
  branches <- lapply(split(seq_along(by), match(by, by)), function(at) {
    value <- if (last) results[at[1]] else lookup_by_values(keys[-1], rows[at, -1, drop = FALSE],
                                                            results[at])
    list(among_call(keys[[1]], unique(rows[[1]][at])), value)
  })
  call_with("case", c(unlist(branches, recursive = FALSE), list(results[NA_integer_])))
}

among_call <- function(value, set) {
  among <- call("%in%", value, set[!is.na(set)])
  if (anyNA(set)) call("|", call("is.na", value), among) else among
}
