# A table seen through a model's layout.

# What becomes of a row, in the order of the codes that `state` takes.
row_states <- c("used", "outside", "missing", "infinite", "negative", "weightless")

# Translate a layout's variables and roles, and define each row's `state` and `weight`
# `positions`: the variables to read.
# Returns the view with each variable's term in `terms`, and what R must agree with in `computed`.
read_variables <- function(view, layout, positions = seq_along(layout$names)) {
  keys <- lapply(layout$variables[positions], category_key)
  roles <- Filter(Negate(is.null), layout[c("weights", "subset", "keep")])
  view <- with_schema(view, unique(unlist(lapply(c(keys, roles, layout$subtracted), free_names))))
  view$home <- function_home(layout)
  view$terms <- vector("list", length(layout$names))
  coded <- logical(length(positions))
  for (k in seq_along(positions)) {
    j <- positions[k]
    named <- makes_categories(layout$variables[[j]])
    if (is.atomic(keys[[k]]) && length(keys[[k]]) == 1) {
      abort("data", "`", layout$names[j], "` is not made from any of the table's columns.")
    }
    term <- read_term(keys[[k]], view, named)
    if (needs_labels(term, layout$keys[[j]])) {
      keys[[k]] <- call("as.character", keys[[k]])
      term <- read_term(keys[[k]], view, TRUE)
    }
    view$terms[[j]] <- term
    coded[k] <- is_coded_variable(layout, j, term)
    view <- add_read(view, paste0("r", j), keys[[k]], term, nan = !coded[k])
  }
  view[c("numbers", "factors")] <- list(positions[!coded], positions[coded])
  for (role in names(roles)) {
    term <- read_role(roles[[role]], role, view)
    view <- add_read(view, if (role == "weights") "given" else role, roles[[role]], term)
  }
  if (length(layout$subtracted) > 0) {
    view$reads$lacking <- call_with("some", lapply(layout$subtracted, function(expr) {
      plain <- is.name(expr) && is.null(view$schema[[as.character(expr)]]$call)
      if (plain) call("is.na", expr) else missing_call(translate(expr, view))
    }))
  }
  define_states(with_raw_columns(view, checked_columns(view)), layout)
}

read_term <- function(expr, view, exact = FALSE) {
  term <- translate(expr, view, exact)
  if (is_constant_term(term) && length(expr) != 1) {
    abort_untranslated(expr, "it is a vector in R, and the table's rows have no order")
  }
  term
}

# `nan`: whether the value may be left NaN, which the row's state then finds.
add_read <- function(view, name, expr, term, nan = TRUE) {
  condition <- name %in% c("subset", "keep")
  view$reads[[name]] <- if (condition) {
    truth_of(term)
  } else if (is_text(term$like)) {
    term$call
  } else {
    number_of(term, names(measure_kinds), nan)
  }
  if (is.call(expr) || is_measure(term$like)) view$computed[[name]] <- expr
  view
}

# A fit made in memory knows levels by their labels, which only R can give a fraction or a date
needs_labels <- function(term, keys) is.factor(keys) && is.double(term$like)

# Whether a variable has categories. One that has none must be a number.
is_coded_variable <- function(layout, j, term) {
  named <- is_text(term$like) || makes_categories(layout$variables[[j]])
  predicts <- j %in% c(layout$predictors, layout$spread)
  if (!predicts && (named || is_measure(term$like))) {
    abort("data", "`", layout$names[j], "` is not numeric in the database. Convert it with ",
          "dplyr::mutate().")
  }
  flag <- is.logical(term$like) && (is.null(layout$categories) || j %in% categorical(layout))
  # SQLite keeps a logical column as 0 and 1.
  stored <- isTRUE(term$binary) && is.logical(layout$categories[[j]])
  predicts && (named || flag || stored)
}

read_role <- function(expr, role, view) {
  if (role == "weights") {
    term <- read_term(expr, view)
    if (term_kind(term) == "number") return(term)
    abort("argument", "`weights` must be numbers, but `", deparse1(expr), "` is not.")
  }
  term <- if (is.language(expr) || isTRUE(expr)) read_term(expr, view)
  if (is.logical(term$like) || isTRUE(term$binary)) return(term)
  abort("unsupported", "For a database table, `", role, "` must be a condition on its columns, ",
        "such as `year > 2020`.")
}

define_states <- function(view, layout) {
  weighted <- !is.null(layout$weights)
  reals <- c(numbered("r", view$numbers), if (weighted) quote(given))
  present <- lapply(numbered("r", view$factors), function(r) bquote(!is.na(.(r))))
  if (length(layout$subtracted) > 0) present <- c(present, quote(!lacking))
  # NaN is above infinity, and a comparison with NULL fails.
  known <- call_with("every", c(lapply(reals, function(r) bquote(.(r) <= Inf)), present))
  finite <- if (length(reals) > 0) quote(abs(any_sum) < Inf)
  state <- if (weighted) quote(case(given > 0, 1L, given < 0, 5L, 6L)) else 1L
  state <- bquote(case(.(call_with("every", c(finite, present))), .(state), .(known), 4L, 3L))
  if (!is.null(layout$subset)) state <- bquote(case(subset, .(state), !subset, 2L, 3L))
  view <- define(view, any_sum = linear_call(reals), state = state)
  view <- define(view, weight = if (weighted) quote(given) else 1)
  define(view, vouched = if (is.null(layout$keep)) FALSE else quote(case(keep, TRUE, FALSE)))
}

# The values that the database has for a variable's levels
level_values <- function(keys, term, name) {
  if (is_text(term$like)) {
    keys <- if (is_text(keys)) as.character(keys) else NA
  } else if (is_text(keys)) {
    labels <- as.character(keys)
    flags <- all(labels %in% c("FALSE", "TRUE"))
    keys <- if (flags) as.logical(labels) else suppressWarnings(as.double(labels))
    if (flags != is.logical(term$like) && !isTRUE(term$binary)) keys <- NA
  }
  if (all(is.na(keys)) || !is.null(term$results) && !any(keys %in% term$results)) {
    abort("data", "`", name, "` has none of the fit's levels in the database. Convert it.")
  }
  if (is.character(keys)) keys else as.double(keys)
}

# A variable must have categories, or count the same unit, in both the fit and the table
check_variable_kinds <- function(view, layout) {
  for (j in c(view$numbers, view$factors)) {
    coded <- j %in% categorical(layout)
    old <- if (coded) "categories" else kind_of(layout$measures[[j]] %||% 0)
    like <- view$terms[[j]]$like
    new <- if (j %in% view$factors) "categories" else kind_of(if (is.logical(like)) 0 else like)
    if (old != new) {
      abort("data", "`", layout$names[j], "` is ", new, " in the database, but was ", old,
            " in the fit. Convert it.")
    }
  }
}

# Define the coded variables `v<j>`, whether a row is `usable`, and the model's columns
# `lenient`: whether rows that cannot be used stay, with NULL for what is not finite.
code_variables <- function(view, layout, lenient = FALSE) {
  check_variable_kinds(view, layout)
  numbers <- lapply(numbered("r", view$numbers), function(r) {
    if (lenient) return(bquote(case(abs(.(r)) < Inf, .(r), NA)))
    # Java compiles no method of over 8,000 bytes, and half of Spark's code is tests for NULL.
    if (view$engine$name == "Spark") call("or_zero", r) else r
  })
  codes <- lapply(view$factors, function(j) {
    # factor() with `levels` gives labels, where a fit of format 2 has the values behind them.
    expr <- layout$variables[[j]]
    labelled <- makes_categories(category_key(expr)) && !has_own_labels(expr)
    keys <- if (labelled) layout$categories else layout$keys
    keys <- level_values(keys[[j]], view$terms[[j]], layout$names[j])
    call("match", as.name(paste0("r", j)), keys)
  })
  values <- with_names(c(numbers, codes), names(numbered("v", c(view$numbers, view$factors))))
  seen <- lapply(numbered("v", view$factors), function(v) bquote(!is.na(.(v))))
  view <- define(view, values, seen = call_with("every", seen), usable = quote(state == 1L & seen))
  define_columns(view, layout)
}

# Define the columns `x<j>`, the `shift` that offsets give, and the `y` that is left
define_columns <- function(view, layout) {
  columns <- column_calls(layout)
  view$columns <- numbered("x", seq_along(columns))
  view$assign <- attr(columns, "assign")
  offsets <- numbered("v", attr(layout$terms, "offset"))
  y <- if (length(offsets) > 0) quote(v1 - shift) else quote(v1)
  define(view, columns, shift = linear_call(offsets), y = y)
}

# A linear function of standardised columns, which are centred only where that saves digits
# `theta`: the constant and the slopes.
affine_call <- function(columns, theta, scaling) {
  slopes <- theta[-1] / scaling$spread
  shifts <- far_centres(scaling)
  linear_call(shifted(columns, shifts), slopes, theta[1] - sum(slopes * (scaling$centre - shifts)))
}

far_centres <- function(scaling) scaling$centre * (abs(scaling$centre) > 30 * scaling$spread)

shifted <- function(columns, shifts) {
  Map(function(x, by) if (by == 0) x else call("-", x, by), columns, unname(shifts))
}

# A fit's function, without any offset
fitted_call <- function(view, coefficients) {
  theta <- utils::tail(c(0, coefficients), length(view$columns) + 1)
  linear_call(view$columns, theta[-1], theta[1])
}
