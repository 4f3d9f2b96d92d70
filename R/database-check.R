# The translations are checked as they are used. Some rows come with the columns that the model's
# terms were computed from, and R computes the same terms from those.

# A view that also reads, as `c<k>`, the k-th column as the driver gives it
with_raw_columns <- function(view, columns) {
  view$reads[names(raw_columns(view, columns))] <- lapply(columns, as.name)
  view
}

raw_columns <- function(view, columns) numbered("c", match(columns, names(view$head)))

checked_columns <- function(view) unique(unlist(lapply(view$computed, free_names)))

# What to fetch of a row for the check: each computed read, and the columns behind it
check_reads <- function(view) {
  reads <- sapply(names(view$computed), as.name, simplify = FALSE)
  c(reads, raw_columns(view, checked_columns(view)))
}

# Stop if R and the database differ in any of some rows
check_terms <- function(view, rows) {
  if (nrow(rows) == 0) return(invisible())
  names <- checked_columns(view)
  columns <- Map(function(values, term) {
    if (inherits(values, "integer64")) values <- as.double(as.character(values))
    # SQLite's driver types a column by the values that it happens to fetch.
    guessed <- view$engine$name == "SQLite" && (is.logical(values) || is.object(term$like))
    if (guessed) as_like(values, term$like) else values
  }, rows[names(raw_columns(view, names))], view$schema[names])
  for (read in names(view$computed)) {
    expr <- view$computed[[read]]
    expected <- withCallingHandlers(
      suppressWarnings(eval(expr, with_names(columns, names), view$home)),
      error = function(e) abort_untranslated(expr, paste("R says,", conditionMessage(e)))
    )
    check_same_values(expr, expected, rows[[read]])
  }
}

check_same_values <- function(expr, expected, found) {
  if (length(expected) != length(found)) abort_untranslated(expr, "R gives no value for each row")
  if (is_text(expected)) {
    same <- as.character(expected) == found
  } else {
    sizes <- abs(as.double(expected))
    slack <- 1e-10 * (sizes + stats::median(sizes[is.finite(sizes)]))
    errors <- abs(as.double(expected) - found)
    same <- as.double(expected) == found | is.finite(errors) & errors <= slack
  }
  wrong <- which(!(same %in% TRUE | is.na(expected) & is.na(found)))[1]
  if (is.na(wrong)) return(invisible())
  abort_untranslated(expr, paste(
    "in one row R gives", format(expected[wrong], digits = 15), "and the database",
    format(found[wrong], digits = 15)
  ))
}

# Fetch and check the first rows that meet a condition, before anything rests on them
# `more`: what else to fetch of them.
checked_rows <- function(view, pass = NULL, where = NULL, more = list()) {
  select <- c(check_reads(view), more)
  if (length(select) == 0) return(NULL)
  view$filter <- NULL
  rows <- fetch_rows(view, pass, select[!duplicated(names(select))], where = where, limit = 1000)
  check_terms(view, rows)
  rows
}

# A sample holds only rows that the database found usable, and R might have used the others
# `counts`: the rows in each state.
check_unused_rows <- function(view, counts) {
  for (state in if (length(view$computed) > 0) setdiff(which(counts > 0), 1L)) {
    checked_rows(view, "checking rows that are left out", bquote(state == .(state)))
  }
}
