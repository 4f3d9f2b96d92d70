# Absorbed effects, `y ~ x | a + b`. Each becomes a factor at the end of the model frame, with a
# term of its own, and the terms' attribute `absorbed` lists their labels.

# A factor with a level for each combination of values that occurs, and `NA` where one is missing
#
# A saved fit's terms call this by name.
effect_groups <- function(...) {
  Reduce(function(first, second) {
    if (length(first) != length(second)) abort("data", "The absorbed variables differ in length.")
    width <- as.double(nlevels(second))
    pairs <- (as.integer(first) - 1) * width + (as.integer(second) - 1)
    distinct <- sort(unique(pairs), method = "radix")
    # Escaping keeps "a_b" with "c" apart from "a" with "b_c".
    ends <- gsub("([_\\])", "\\\\\\1", enc2utf8(levels(second)))
    labels <- paste(levels(first)[distinct %/% width + 1], ends[distinct %% width + 1], sep = "_")
    as_classes(match(pairs, distinct), labels)
  }, lapply(list(...), single_groups))
}

single_groups <- function(values) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (is.null(values) || !is.atomic(values) || NCOL(values) != 1) {
    abort("data", "Each absorbed effect must be one column of labels or numbers.")
  }
  if (is.factor(values)) return(as_classes(values, levels(values)))
  if (is_small_whole(values)) return(counted_groups(values))
  if (!anyNA(values)) return(as_groups(values))
  known <- which(!is.na(values))
  groups <- as_groups(values[known])
  as_classes(replace(rep(NA_integer_, length(values)), known, groups), levels(groups))
}

# Whether plain numbers are whole, and close enough together to be tabulated
is_small_whole <- function(values) {
  if (any(!is.numeric(values), is.object(values), anyNA(values), length(values) == 0)) return(FALSE)
  ends <- as.double(c(min(values), max(values)))
  max(abs(ends)) < 1e9 && diff(ends) < 4 * length(values) &&
    (is.integer(values) || all(values == trunc(values)))
}

# `as_groups()` for such numbers, ten times as quick
counted_groups <- function(values) {
  before <- as.integer(min(values)) - 1L
  places <- as.integer(values) - before
  used <- tabulate(places) > 0
  as_classes(cumsum(used)[places], as.character(which(used) + before))
}

# Add the absorbed effects to a model frame and to its terms
add_absorbed <- function(frame, effects, data) {
  if (length(effects) == 0) return(frame)
  terms <- attr(frame, "terms")
  for (effect in effects) {
    parts <- effect_parts(effect)
    sum <- stats::as.formula(call("~", sum_of(parts)), environment(terms))
    values <- effect_values(sum, parts, data)
    if (NROW(values[[1]]) != nrow(frame)) check_role_length(list2DF(values[1]), "|", nrow(frame))
    # A variable may also be a number before the bar, as in `y ~ x * year | year`.
    variable <- effect
    while (deparse1(variable) %in% names(frame)) variable <- call("(", variable)
    groups <- lapply(values, single_groups)
    for (k in which(vapply(values, is_text, NA))) {
      warn_similar_levels(levels(groups[[k]]), deparse1(parts[[k]]))
    }
    frame[[deparse1(variable)]] <- if (length(groups) == 1) groups[[1]] else
      do.call(effect_groups, groups)
    recipe <- as.call(c(call(":::", quote(svrtrim), quote(effect_groups)), parts))
    terms <- with_absorbed_term(terms, variable, recipe, deparse1(effect))
  }
  terms[[3]] <- call("|", terms[[3]], sum_of(effects))
  # The effects hold a constant, whatever the formula says.
  attr(terms, "intercept") <- 1L
  `attr<-`(frame, "terms", terms)
}

sum_of <- function(parts) Reduce(function(sum, part) call("+", sum, part), parts)

# The values of an effect's variables, of which the ids of 64 bits stay as they are
effect_values <- function(formula, parts, data) {
  table <- decoded_table(data, all.vars(formula))
  lapply(parts, function(part) {
    values <- try(eval(part, table, environment(formula)), silent = TRUE)
    # The model frame's errors name the cause.
    if (is.function(values) || inherits(values, "try-error")) raw_frame(formula, table)
    decoded_column(values, deparse1(part))
  })
}

# `terms()` cannot take `a^b` for one variable, so the term is added to its attributes
# `variable`, `recipe`: what the variable is called, and what computes it.
# `name`: the effect as the user wrote it.
with_absorbed_term <- function(terms, variable, recipe, name) {
  old <- attributes(terms)
  variables <- c(as.list(old$variables), variable)
  label <- deparse1(variable, backtick = TRUE)
  labels <- c(old$term.labels, label)
  rows <- rownames(old$factors) %||% vapply(as.list(old$variables)[-1], deparse1, "")
  membership <- matrix(0L, length(rows) + 1, length(labels), FALSE, list(c(rows, label), labels))
  membership[seq_along(rows), seq_along(old$term.labels)] <- old$factors
  membership[length(membership)] <- 1L
  structure(
    terms, variables = as.call(variables), predvars = as.call(c(as.list(old$predvars), recipe)),
    factors = membership, term.labels = labels, order = c(old$order, 1L),
    dataClasses = c(old$dataClasses, with_names("factor", deparse1(variable))),
    absorbed = c(old$absorbed, with_names(label, name))
  )
}

# Whether a model has absorbed effects
has_absorbed <- function(fit) !is.null(attr(fit$terms, "absorbed"))

# A model frame's absorbed factors, under their columns' names
absorbed_factors <- function(frame) term_variables(frame, attr(attr(frame, "terms"), "absorbed"))

# The terms before the bar
slope_terms <- function(terms) {
  absorbed <- attr(terms, "absorbed")
  if (is.null(absorbed)) return(terms)
  terms[[length(terms)]] <- terms[[length(terms)]][[2]]
  without_terms(terms, absorbed)
}
