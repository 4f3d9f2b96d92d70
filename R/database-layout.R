# A model's layout: its variables as expressions of a table's columns, with no SQL or connection.
# Variable j is read as `r<j>`, and is `v<j>` once any categories have been coded. The response is
# first, and those that the spread may follow are last.

# The rule's SQL grows as the square of this.
most_database_columns <- 200

category_makers <- c("factor", "as.factor", "ordered", "as.ordered", "relevel", "C")

# Returns a list of names, such as `v1` and `v2`, that is named likewise.
numbered <- function(prefix, positions) {
  names <- sprintf("%s%d", prefix, positions)
  with_names(lapply(names, as.name), names)
}

# Read a fitter's arguments
# `head`: the table with no rows.
read_layout <- function(call, arguments, caller, head, rule) {
  formula <- as_data_error(stats::as.formula(arguments$formula, env = caller))
  if (length(formula) != 3) abort("argument", "`formula` needs a response, as in `y ~ x`.")
  homes <- list(environment(formula) %||% caller, caller)
  if (length(split_absorbed(formula, head, homes[[1]])$effects) > 0) {
    abort("unsupported", "Absorbed effects, as in `y ~ x | a`, are not fitted in a database.")
  }
  id <- id_columns(call[["id"]], arguments, names(head))
  others <- head[setdiff(names(head), setdiff(id, all.vars(formula)))]
  terms <- as_data_error(stats::terms(formula, data = others))
  # As in lm(), a row is left out if it lacks a variable that the formula only subtracts.
  subtracted <- as.list(attr(terms, "variables"))[unused_variables(terms) + 1]
  terms <- used_terms(terms)
  if (length(labels(terms)) > 0 && any(attr(terms, "factors")[1, ] > 0)) {
    abort("argument", "The response is on the right of `formula` too. Remove it.")
  }
  # The call's `data` would bring its connection along.
  environment(terms) <- slim_environment(terms, head, call[names(call) != "data"], homes[[1]])
  role <- function(name) {
    if (!is.null(call[[name]])) with_constants(call[[name]], names(head), homes)
  }
  c(
    new_layout(terms, rule[["spread"]], names(head), homes),
    list(id = id, weights = role("weights"), subset = role("subset"), keep = role("keep"),
         subtracted = lapply(subtracted, with_constants, names(head), homes))
  )
}

new_layout <- function(terms, spread, columns, homes, response = TRUE) {
  own <- as.list(attr(terms, "variables"))[-1]
  more <- if (!is.null(spread)) as.list(attr(stats::terms(spread), "variables"))[-1]
  variables <- c(own, more)
  names <- vapply(variables, function(v) deparse1(v, backtick = is.call(v)), "")
  wanted <- response | seq_along(variables) > 1
  variables[wanted] <- lapply(
    variables[wanted], with_constants, columns, c(homes, environment(spread))
  )
  list(
    terms = terms, names = names, variables = variables,
    predictors = setdiff(seq_along(own), c(1, attr(terms, "offset"))),
    spread = if (!is.null(spread)) length(own) + seq_along(more)
  )
}

# The names of the columns that `id` asks for
id_columns <- function(written, arguments, columns) {
  if (is.name(written) && as.character(written) %in% columns) return(as.character(written))
  id <- as_data_error(arguments$id)
  if (inherits(id, "formula") && all(setdiff(all.names(id), all.vars(id)) %in% c("~", "+"))) {
    id <- all.vars(id)
  }
  if (!is.null(id) && !(is.character(id) && all(id %in% columns))) {
    abort("argument", "`id` must name columns of the database table, as in `id = ~sale`.")
  }
  id
}

# Whether a variable is a call such as `factor(x)`, which R applies to the distinct values of `x`
makes_categories <- function(expr) is.call(expr) && function_name(expr) %in% category_makers

# Whether it keeps the values apart and none missing, so that R can apply it after the survey
keeps_values <- function(expr) {
  if (!makes_categories(expr)) return(FALSE)
  if (!function_name(expr) %in% c("factor", "ordered")) return(TRUE)
  !any(c("levels", "exclude") %in% names(as_data_error(match.call(factor, expr))))
}

# What the database computes of a variable
category_key <- function(expr) if (keeps_values(expr)) category_key(expr[[2]]) else expr

# Apply the rest to some values of that
apply_makers <- function(expr, values, home) {
  if (!keeps_values(expr)) return(values)
  expr[[2]] <- apply_makers(expr[[2]], values, home)
  as_data_error(eval(expr, home))
}

has_own_labels <- function(expr) {
  keeps_values(expr) && (has_own_labels(expr[[2]]) || function_name(expr) != "C" &&
                           "labels" %in% names(expr))
}

# The positions of the variables that have categories
categorical <- function(layout) which(lengths(layout$categories) > 0)

# What is fetched of each row
row_variables <- function(layout) {
  c(names(numbered("v", seq_along(layout$names))), "weight", "vouched")
}

# The model frame of some fetched rows
layout_frame <- function(layout, rows,
                         positions = setdiff(seq_along(layout$names), layout$spread)) {
  columns <- lapply(positions, function(j) {
    values <- rows[[paste0("v", j)]]
    if (j %in% categorical(layout)) return(layout$categories[[j]][values])
    as_like(values, layout$measures[[j]] %||% double())
  })
  structure(list2DF(with_names(columns, layout$names[positions]), nrow(rows)), terms = layout$terms)
}

# Some fetched rows as the in-memory fitters read them
layout_input <- function(layout, rows, call) {
  frame <- layout_frame(layout, rows)
  classes <- vapply(frame, stats::.MFclass, "")
  attr(frame, "terms") <- structure(layout$terms, dataClasses = classes)
  if (!is.null(layout$weights)) frame[["(weights)"]] <- rows$weight
  roles <- list()
  if (length(layout$id) > 0) attr(frame, "roles") <- list(id = layout$id_prototype)
  if (!is.null(layout$spread)) {
    spread <- structure(layout_frame(layout, rows, layout$spread), terms = layout$spread_terms)
    roles$spread <- if (ncol(spread) > 0) spread_columns(spread) else list2DF(nrow = nrow(rows))
    attr(frame, "roles")$spread <- if (ncol(spread) > 0) spread[0, , drop = FALSE]
  }
  new_input(frame, seq_len(nrow(rows)), call, layout$contrasts, roles)
}

# For each term, the positions of its variables
term_members <- function(layout) {
  membership <- attr(layout$terms, "factors")
  lapply(seq_along(labels(layout$terms)), function(term) unname(which(membership[, term] > 0)))
}

# The cell that some factors' codes give, with the first changing fastest
cell_call <- function(layout, factors) {
  first <- as.name(paste0("v", factors[1]))
  if (length(factors) == 1) return(first)
  size <- length(layout$categories[[factors[1]]])
  bquote(.(first) + .(size) * (.(cell_call(layout, factors[-1])) - 1L))
}

# The positions of the terms behind the core's Table::size_columns()
size_terms <- function(layout) {
  members <- term_members(layout)
  own <- vapply(members, function(term) !any(term %in% categorical(layout)), NA)
  shown <- c(categorical(layout), unlist(members[own]))
  which(own | vapply(members, function(term) !all(term %in% shown), NA))
}

# The model's columns, `x<j>`, as calls, with their terms as the attribute "assign"
#
# Each is a product of numbers and of a value for each cell of its factors. model.matrix() gives
# those values, so that any contrasts hold.
column_calls <- function(layout) {
  members <- term_members(layout)
  if (length(members) == 0) return(list())
  sizes <- pmax(lengths(layout$categories), 1L)
  cells <- vapply(members, function(term) prod(sizes[term]), 0)
  check_database_columns(sum(vapply(members, function(term) prod(pmax(sizes[term] - 1, 1)), 0)))
  grids <- lapply(members, function(term) {
    expand.grid(lapply(seq_along(sizes), function(j) if (j %in% term) seq_len(sizes[j]) else 1L))
  })
  grid <- with_names(do.call(rbind, grids), names(numbered("v", seq_along(sizes))))
  design <- stats::model.matrix(layout$terms, layout_frame(layout, grid), layout$contrasts)
  assign <- attr(design, "assign")
  check_database_columns(sum(assign > 0))
  calls <- lapply(which(assign > 0), function(j) {
    term <- members[[assign[j]]]
    factors <- intersect(term, categorical(layout))
    values <- unname(design[rep(seq_along(members), cells) == assign[j], j])
    parts <- c(
      if (length(factors) > 0) call("lookup", cell_call(layout, factors), values),
      numbered("v", setdiff(term, factors))
    )
    Reduce(function(a, b) call("*", a, b), parts)
  })
  structure(calls, names = names(numbered("x", seq_along(calls))), assign = assign[assign > 0])
}

check_database_columns <- function(count) {
  if (count <= most_database_columns) return(invisible())
  abort(
    "unsupported", "The model has ", count_of(count), " columns or more, and a database takes at ",
    "most ", most_database_columns, ". Merge some levels, or use dplyr::collect()."
  )
}

# The layout of any linear fit, for a table that it was not fitted to
# `judged`: whether the response and what the rule reads are wanted too.
fit_layout <- function(fit, columns, judged) {
  terms <- used_terms(fit$terms)
  spread <- if (judged) fit$rule[["spread"]]
  prototype <- c(unclass(fit$prototype), attr(fit$prototype, "roles")$spread)
  homes <- list(environment(terms))
  layout <- new_layout(terms, spread, columns, homes, judged)
  layout$categories <- lapply(seq_along(layout$names), function(j) {
    values <- prototype[[layout$names[j]]]
    if (NCOL(values) > 1 || inherits(values, "units")) {
      abort_untranslated(layout$variables[[j]], "it is a matrix or has units in the fit")
    }
    if (!j %in% c(layout$predictors, layout$spread)) return(NULL)
    if (is.logical(values)) return(c(FALSE, TRUE))
    if (is.factor(values)) replace(values[seq_len(nlevels(values))], TRUE, levels(values))
  })
  layout$keys <- lapply(seq_along(layout$names), function(j) {
    known <- fit$database$layout
    if (!is.null(known)) return(known$keys[[j]])
    if (has_own_labels(layout$variables[[j]])) {
      abort_untranslated(layout$variables[[j]], "its labels hide the values that they stand for")
    }
    layout$categories[[j]]
  })
  layout$measures <- lapply(unname(prototype[layout$names]), function(values) {
    if (is_measure(values)) values
  })
  id <- names(attr(fit$prototype, "roles")$id)
  c(layout, list(contrasts = fit$contrasts, id = if (all(id %in% columns)) id))
}
