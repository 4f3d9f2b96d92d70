# The syntax of a formula with a bar. It means what it does in fixest, or is refused.

formula_operators <- c("+", "-", "*", ":", "/", "^", "%in%")

# Whether an expression calls one of some functions
is_call_to <- function(part, names) {
  is.call(part) && is.name(part[[1]]) && as.character(part[[1]]) %in% names
}

# Split a formula at the bar of its absorbed effects
# Returns a list: the `formula` before the bar, and the `effects` after it, as expressions.
split_absorbed <- function(formula, data, home) {
  if (!any(c("|", "||") %in% all.names(formula))) return(list(formula = formula))
  if (is_call_to(formula[[2]], "~")) {
    abort("unsupported", "`formula` asks for instrumental variables, which svrtrim does not fit.")
  }
  right <- formula[[3]]
  effects <- NULL
  if (is_call_to(right, "|")) {
    if (is_call_to(right[[2]], "|")) abort_bar(right)
    check_one_response(formula[[2]])
    check_fixest_calls(formula, home)
    effects <- effect_list(right[[3]])
    lapply(effects, check_effect, data, home)
    formula <- stats::formula(formula)
    formula[[3]] <- with_powers(right[[2]])
  }
  lapply(c(formula[[3]], effects), check_bars, data, home)
  list(formula = formula, effects = effects)
}

# Protect each power with `I()`, since R would read `x^2` as `x`
with_powers <- function(part) {
  if (!is_call_to(part, c(formula_operators, "("))) return(part)
  if (!is_call_to(part, "^")) return(as.call(c(part[[1]], lapply(as.list(part)[-1], with_powers))))
  base <- part[[2]]
  while (is_call_to(base, "(")) base <- base[[2]]
  several <- is_call_to(base, formula_operators) || identical(base, quote(.))
  if (several || length(all.vars(part[[3]])) > 0) {
    abort(
      "argument", "In a formula with a bar, `", deparse1(part), "` could be a power or ",
      "interactions. Write `I(", deparse1(part), ")` for the power, or use `*` and `:` for the ",
      "interactions."
    )
  }
  call("I", part)
}

check_one_response <- function(response) {
  if (!is_call_to(response, c("c", "list")) || length(response) < 3) return(invisible())
  abort("unsupported", "`", deparse1(response), "` asks for several responses. Fit each in turn.")
}

# What a function of fixest's formulas asks for, and what to write instead; `NULL` for any other
fixest_request <- function(name) {
  switch(name,
    i = , sunab = paste(
      "fixest's dummies. Write `factor(g)`, `factor(g):x` or `I((g == 2) * x)`, and choose a",
      "reference with relevel()"
    ),
    l = , f = , d = "a lag, a lead or a difference. Add it to `data` as a column",
    sw = , sw0 = , csw = , csw0 = , mvsw = "several models. Fit each in turn",
    .. = , regex = , `.[` = "fixest's macros. Name the columns, or use reformulate()"
  )
}

# Refuse the functions that only fixest can evaluate. Outside it, some give other columns.
check_fixest_calls <- function(part, home) {
  if (!is.call(part)) return(invisible())
  name <- sub("^fixest::", "", deparse1(part[[1]]))
  if (name == "[" && is.name(part[[2]]) && endsWith(as.character(part[[2]]), ".")) name <- ".["
  request <- fixest_request(name)
  if (!is.null(request) && !is_users_function(part[[1]], name, home)) {
    abort("unsupported", "`", deparse1(part), "` asks for ", request, ".")
  }
  lapply(Filter(is.call, as.list(unclass(part))[-1]), check_fixest_calls, home)
}

# Whether a name that fixest uses stands for another function here
is_users_function <- function(written, name, home) {
  found <- if (is.name(written)) get0(name, home, mode = "function")
  !is.null(found) && environmentName(environment(found) %||% baseenv()) != "fixest"
}

# Refuse the bar of a mixed model, or any other that R would wrongly read as "or"
# `part`: the right side of a formula, or a part of it.
check_bars <- function(part, data, home) {
  sides <- as.list(part)[-1]
  if (is_call_to(part, c(formula_operators, "("))) lapply(sides, check_bars, data, home)
  if (is_call_to(part, c("|", "||")) && !all(vapply(sides, is_condition, NA, data, home))) {
    abort_bar(part)
  }
}

abort_bar <- function(part) {
  abort(
    "argument", "`", deparse1(part), "` asks for random effects or a second bar, which svrtrim ",
    "does not fit. Absorb the groups after one bar with no brackets, as in `y ~ x | a + b`, or ",
    "name them in `cluster`."
  )
}

# Whether one side of a bar in brackets holds only truth values, so that the bar may mean "or"
is_condition <- function(side, data, home) {
  if (is_call_to(side, c("(", "|"))) {
    return(all(vapply(as.list(side)[-1], is_condition, NA, data, home)))
  }
  if (is.numeric(side) || is_call_to(side, formula_operators)) return(FALSE)
  # Whatever cannot be evaluated is named when the model frame is.
  values <- try(suppressWarnings(eval(side, data, home)), silent = TRUE)
  (is.logical(values) || is.numeric(values)) && is_binary(values)
}

is_binary <- function(values) {
  binary <- function(values) all(values %in% c(0, 1, NA))
  binary(utils::head(values, 100)) && binary(values) && !all(is.na(values))
}

# The effects that a sum names, less those that it subtracts
effect_list <- function(part) {
  if (deparse1(part) %in% c("0", "1", "-1")) return(list())
  if (is_call_to(part, c("(", "+")) && length(part) == 2) return(effect_list(part[[2]]))
  if (!is_call_to(part, c("+", "-")) || length(part) != 3) return(list(part))
  sides <- lapply(as.list(part)[-1], effect_list)
  if (is_call_to(part, "+")) return(unique(c(sides[[1]], sides[[2]])))
  sides[[1]][!vapply(sides[[1]], deparse1, "") %in% vapply(sides[[2]], deparse1, "")]
}

# The variables that an effect such as `a^b` or `a:b` combines
effect_parts <- function(effect) {
  if (!is_call_to(effect, c("^", ":", "("))) return(list(effect))
  do.call(c, lapply(as.list(effect)[-1], effect_parts))
}

# Refuse what R would evaluate as arithmetic or as an index
check_effect <- function(effect, data, home) {
  for (part in effect_parts(effect)) {
    if (is_call_to(part, "offset") || is.call(part) && deparse1(part[[1]]) == "stats::offset") {
      abort(
        "argument", "`", deparse1(part), "` cannot be absorbed. Write it before the bar, as in ",
        "`y ~ x + offset(z) | g`."
      )
    }
    indexed <- if (is_call_to(part, c("[", "[["))) try(eval(part[[2]], data, home), silent = TRUE)
    if (all(!is.null(indexed), is.atomic(indexed), is.null(dim(indexed)))) {
      abort(
        "unsupported", "`", deparse1(part), "` asks for a slope in each level, which cannot be ",
        "absorbed. Write it before the bar, as in `y ~ x:factor(g) | g`."
      )
    }
    if (any(!is.language(part), identical(part, quote(.)), is_call_to(part, formula_operators))) {
      abort(
        "argument", "`", deparse1(effect), "` cannot be absorbed. After the bar, name groups, as ",
        "in `a + b`, or their combinations, as in `a^b`."
      )
    }
  }
}

# `update.formula()` on each side of the bar. With no bar in `new`, the effects stay.
updated_formula <- function(fit, new) {
  new <- stats::as.formula(new)
  right <- new[[length(new)]]
  effects <- if (has_absorbed(fit)) fit$terms[[3]][[3]] else 0
  if (is_call_to(right, "|")) {
    new[[length(new)]] <- with_powers(right[[2]])
    effects <- do.call(substitute, list(right[[3]], list(. = effects)))
  } else if (has_absorbed(fit)) {
    new[[length(new)]] <- with_powers(right)
  }
  formula <- stats::update(stats::formula(slope_terms(fit$terms)), new)
  effects <- effect_list(effects)
  if (length(effects) > 0) formula[[3]] <- call("|", formula[[3]], sum_of(effects))
  formula
}
