# A model with no weights, no `keep` or no shared values leaves constants in its calls. An engine
# would compute with each of them for every row, and take a step for each name that renames another.

# Returns a function that simplifies a call, and fills `kept` with the definitions that it needs.
# `kept`: an environment.
simplifier <- function(definitions, kept) {
  meanings <- new.env()
  simplify <- function(call) {
    if (is.call(call)) return(folded_call(as.call(c(call[[1]], lapply(call[-1], simplify)))))
    name <- if (is.name(call)) as.character(call)
    if (!isTRUE(name %in% names(definitions))) return(call)
    if (is.null(meanings[[name]])) {
      value <- simplify(definitions[[name]])
      if (is.call(value)) kept[[name]] <- value
      assign(name, if (is.call(value)) call else value, meanings)
    }
    meanings[[name]]
  }
  simplify
}

# A call whose arguments are already simple
folded_call <- function(call) {
  parts <- as.list(call)[-1]
  name <- as.character(call[[1]])
  is_one <- function(part) identical(part, 1)
  fixed <- all(vapply(parts, is.atomic, NA))
  if (fixed && name %in% constant_operations) return(eval(call, row_functions, baseenv()))
  switch(name,
    "(" = parts[[1]],
    "*" = if (is_one(parts[[1]])) parts[[2]] else if (is_one(parts[[2]])) parts[[1]] else call,
    "/" = if (is_one(parts[[2]])) parts[[1]] else call,
    "&" = , every = folded_logic(parts, "every", FALSE),
    "|" = , some = folded_logic(parts, "some", TRUE),
    case = folded_case(parts),
    if_needed = if (is.atomic(parts[[2]])) parts[[2]] else folded_case(c(parts, 0)),
    call
  )
}

constant_operations <- c(
  "+", "-", "*", "/", "!", ">", "sqrt", "log", "exp", "one_if", "largest", "linear"
)

# `decisive`: the value that settles the result alone.
folded_logic <- function(parts, name, decisive) {
  if (any(vapply(parts, identical, NA, decisive))) return(decisive)
  parts <- parts[!vapply(parts, identical, NA, !decisive)]
  if (length(parts) > 1) call_with(name, parts) else c(parts, !decisive)[[1]]
}

folded_case <- function(parts) {
  while (length(parts) > 1 && isFALSE(parts[[1]])) parts <- parts[-(1:2)]
  if (length(parts) == 1) return(parts[[1]])
  if (isTRUE(parts[[1]])) parts[[2]] else call_with("case", parts)
}
