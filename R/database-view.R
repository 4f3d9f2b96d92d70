# A table seen through a model's layout.

# What becomes of a row, in the order of the codes that `state` takes.
row_states <- c("used", "outside", "missing", "infinite", "negative", "weightless")

# Returns a list: the `engine`, the table's SQL as `from`, and its first rows as `head`.
open_view <- function(table, progress = FALSE) {
  engine <- open_engine(table, progress)
  # Rows have no order here, and dbplyr warns of one in a subquery.
  from <- suppressWarnings(as.character(dbplyr::sql_render(table, subquery = TRUE)))
  if (!grepl("^\\s*(SELECT|WITH|[(])", from)) from <- as.character(dbplyr::sql_render(table))
  first <- function(select, where = "") {
    run_query(engine, paste0("SELECT ", select, " FROM (", from, "\n) AS t", where, " LIMIT 100"))
  }
  head <- first("*")
  if (nrow(head) == 0) abort("data", "The data has no rows.")
  names(head) <- as.character(dplyr::tbl_vars(table))
  for (name in names(head)) {
    # A computed column of SQLite has the type of its values.
    if (is.logical(head[[name]]) && all(is.na(head[[name]]))) {
      quoted <- sql_names(name, engine)
      found <- first(quoted, paste(" WHERE", quoted, "IS NOT NULL"))
      head[[name]] <- rep_len(if (nrow(found) > 0) found[[1]] else NA_real_, nrow(head))
    }
    if (inherits(head[[name]], "integer64")) head[[name]] <- as.double(as.character(head[[name]]))
  }
  list(engine = engine, from = from, head = head, reads = list(), definitions = list())
}

# Translate a layout's variables and roles, and define each row's `state` and `weight`
# `positions`: the variables to read.
read_variables <- function(view, layout, positions = seq_along(layout$names)) {
  numbers <- integer()
  for (j in positions) {
    key <- category_key(layout$variables[[j]])
    value <- translate(key, view)
    kind <- view$kinds[j] <- kind_in_table(key, view)
    coded <- is_coded_variable(layout, j, kind)
    view$reads[[paste0("r", j)]] <- if (kind == "flag") translate_number(key, view) else value
    if (!coded) numbers <- c(numbers, j)
  }
  view[c("numbers", "factors")] <- list(numbers, setdiff(positions, numbers))
  for (role in c("subset", "keep")) view$reads[[role]] <- read_condition(layout[[role]], role, view)
  if (!is.null(layout$weights)) view$reads$given <- translate_number(layout$weights, view)
  define_states(view, layout)
}

# Whether a variable has categories. One that has none must be a number.
is_coded_variable <- function(layout, j, kind) {
  named <- kind == "text" || makes_categories(layout$variables[[j]])
  predicts <- j %in% c(layout$predictors, layout$spread)
  if (kind == "other" || named && !predicts) {
    abort("data", "`", layout$names[j], "` is not numeric in the database. Convert it with ",
          "dplyr::mutate().")
  }
  predicts && (named || kind == "flag")
}

define_states <- function(view, layout) {
  weighted <- !is.null(layout$weights)
  reals <- c(numbered("r", view$numbers), if (weighted) quote(given))
  texts <- view$kinds[view$factors] == "text"
  # NaN is above infinity, and a comparison with NULL fails.
  known <- c(
    lapply(c(reals, numbered("r", view$factors[!texts])), function(r) bquote(.(r) <= Inf)),
    lapply(numbered("r", view$factors[texts]), function(r) bquote(!is.na(.(r))))
  )
  finite <- if (length(reals) > 0) bquote(abs(.(linear_call(reals))) < Inf)
  state <- if (weighted) quote(case(given > 0, 1L, case(given < 0, 5L, 6L))) else 1L
  sound <- call_with("every", c(finite, utils::tail(known, length(view$factors))))
  state <- bquote(case(.(sound), .(state), case(.(call_with("every", known)), 4L, 3L)))
  if (!is.null(layout$subset)) state <- bquote(case(subset, .(state), case(!subset, 2L, 3L)))
  view <- define(view, state = state, weight = if (weighted) quote(given) else 1)
  define(view, vouched = if (is.null(layout$keep)) FALSE else quote(case(keep, TRUE, FALSE)))
}

read_condition <- function(expr, name, view) {
  if (is.null(expr)) return(NULL)
  if (is.atomic(expr) && !isTRUE(expr) || kind_in_table(expr, view) != "flag") {
    abort("unsupported", "For a database table, `", name, "` must be a condition on its columns, ",
          "such as `year > 2020`.")
  }
  translate(expr, view, TRUE)
}

# Define the coded variables `v<j>`, whether a row is `usable`, and the model's columns
# `lenient`: whether rows that cannot be used stay, with NULL for what is not finite.
code_variables <- function(view, layout, lenient = FALSE) {
  changed <- setdiff(union(view$factors, categorical(layout)),
                     intersect(view$factors, categorical(layout)))
  if (length(changed) > 0) {
    abort("data", listing(layout$names[changed], "`"), " has categories in the fit or in the ",
          "database, and numbers in the other. Convert it.")
  }
  numbers <- lapply(numbered("r", view$numbers), function(r) {
    if (lenient) bquote(case(abs(.(r)) < Inf, .(r), NA)) else r
  })
  codes <- lapply(view$factors, function(j) {
    keys <- as.character(layout$keys[[j]])
    keys <- switch(view$kinds[j],
      text = keys,
      flag = as.double(as.logical(keys)),
      number = suppressWarnings(as.double(as.vector(layout$keys[[j]])))
    )
    call("match", as.name(paste0("r", j)), keys)
  })
  values <- with_names(c(numbers, codes), names(numbered("v", c(view$numbers, view$factors))))
  seen <- lapply(numbered("v", view$factors), function(v) bquote(!is.na(.(v))))
  usable <- call_with("every", c(quote(state == 1L), seen))
  define_columns(define(view, values, usable = usable), layout)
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
