# Queries on a view: a table, the `reads` that are computed from its columns, and the `definitions`
# that are computed from those and from each other. A query holds only the ones that it needs.

# PostgreSQL and SQLite allow a query fewer than twice as many columns.
most_sums <- 1000

# A view with more definitions, or other ones
define <- function(view, ...) {
  more <- c(list(), ...)
  view$definitions[names(more)] <- more
  view
}

# Every name that these calls rest on, each after those that it rests on itself
# Returns a named integer vector: the number of definitions between each name and the table.
call_depths <- function(calls, definitions) {
  depths <- integer()
  visit <- function(name) {
    if (is.na(depths[name])) {
      below <- vapply(all.vars(definitions[[name]]), visit, 0L)
      depths[name] <<- if (name %in% names(definitions)) max(below, 0L) + 1L else 0L
    }
    depths[[name]]
  }
  lapply(unique(unlist(lapply(calls, all.vars))), visit)
  depths
}

query_sql <- function(view, select, where = NULL, by = NULL, having = NULL, limit = NULL,
                      descending = NULL) {
  engine <- view$engine
  kept <- new.env()
  simplify <- simplifier(view$definitions, kept)
  select <- lapply(select, simplify)
  filters <- lapply(Filter(Negate(is.null), list(view$filter, where)), simplify)
  having <- simplify(having)
  # A group's key needs a name, since an engine takes a number there for a position.
  keys <- with_names(lapply(by, as.name), by)
  for (name in intersect(by, names(view$definitions))) {
    meaning <- simplify(keys[[name]])
    kept[[name]] <- kept[[name]] %||% meaning
  }
  view$definitions <- as.list(kept)
  select <- c(keys, select)
  steps <- query_steps(view, c(select, having), filters)
  paste0(
    "WITH ", if (any(steps$joins)) paste0(known_sql(view$known, engine), ",\n"),
    paste(sprintf("svrtrim_%d AS (%s%s)", seq_along(steps$sql), steps$sql, engine$fence),
          collapse = ",\n"),
    "\nSELECT ", sql_list(select, engine), " FROM svrtrim_", length(steps$sql), steps$clause,
    closing_clauses(by, having, descending, limit, engine)
  )
}

sql_list <- function(calls, engine) {
  toString(paste(vapply(calls, as_sql, "", engine), "AS", sql_names(names(calls), engine)))
}

# The steps that compute what some calls need. Each filter comes as early as it can.
# Returns a list: their `sql`, whether any `joins` the known rows, and the `clause` that is left.
query_steps <- function(view, calls, filters) {
  engine <- view$engine
  needed <- call_depths(c(filters, calls), view$definitions)
  done <- names(which(needed == 0))
  reads <- c(view$reads[done], if (length(done) == 0) list(one = 1L))
  steps <- list(
    sql = paste0("SELECT ", sql_list(reads, engine), " FROM (", view$from, "\n) AS svrtrim_table")
  )
  for (k in seq_len(length(filters) + 1)) {
    depths <- if (k > length(filters)) needed else call_depths(filters[k], view$definitions)
    depths <- depths[!names(depths) %in% done]
    for (names in split(as.character(names(depths)), depths)) {
      steps <- add_step(steps, view$definitions[names], engine)
    }
    done <- c(done, names(depths))
    if (k <= length(filters)) steps <- add_filter(steps, filters[[k]], engine)
  }
  steps
}

add_step <- function(steps, calls, engine) {
  last <- paste0("svrtrim_", length(steps$sql))
  joins <- any(vapply(calls, is_call_to, NA, "joined"))
  sql <- paste0(
    "SELECT ", last, ".*, ", sql_list(calls, engine), " FROM ", last,
    if (joins) " LEFT JOIN svrtrim_known ON tag1 = k_tag1 AND tag2 = k_tag2", steps$clause
  )
  list(sql = c(steps$sql, sql), joins = c(steps$joins, joins))
}

add_filter <- function(steps, condition, engine) {
  # Spark would copy every definition into each use in a filter, but not past a value that it takes
  # to be random.
  if (engine$name == "Spark" && length(steps$sql) > 2) {
    name <- paste0("chosen", length(steps$sql))
    guarded <- call("case", call("verbatim", "SPARK_PARTITION_ID() >= 0"), condition, NA)
    steps <- add_step(steps, with_names(list(guarded), name), engine)
    condition <- as.name(name)
  }
  word <- if (is.null(steps$clause)) "WHERE" else "AND"
  steps$clause <- paste(c(steps$clause, "", word, as_sql(condition, engine)), collapse = " ")
  steps
}

closing_clauses <- function(by, having, descending, limit, engine) {
  paste0(
    if (length(by) > 0) paste(" GROUP BY", toString(sql_names(by, engine))),
    if (!is.null(having)) paste(" HAVING", as_sql(having, engine)),
    if (!is.null(descending)) paste(" ORDER BY", sql_names(descending, engine), "DESC"),
    if (!is.null(limit)) sprintf(" LIMIT %.0f", limit)
  )
}

# One pass over the table
# Returns a data frame, with every column even if it has no row.
fetch_rows <- function(view, pass, select, by = NULL, ...) {
  rows <- run_query(view$engine, query_sql(view, select, by = by, ...), pass)
  names <- c(by, names(select))
  if (nrow(rows) > 0) return(with_names(rows, names))
  list2DF(with_names(rep(list(numeric()), length(names)), names))
}

# The count of a group's rows, which would otherwise come as a 64-bit integer.
row_count <- quote(as.double(count()))

# The same for aggregates, which also checks that the rows are those of every earlier pass
# `proves`: whether the result rests on this pass. If not, rows are only counted.
fetch_sums <- function(view, pass, select, by = NULL, proves = TRUE) {
  guards <- c(list(rows = row_count), if (proves) view$checksums)
  parts <- split(seq_along(select), (seq_along(select) - 1) %/% most_sums)
  found <- lapply(if (length(parts) > 0) parts else list(integer()), function(part) {
    sums <- fetch_rows(view, pass, c(guards, select[part]), by)
    check_same_rows(view$engine, vapply(sums[names(guards)], sum, 0))
    sums
  })
  do.call(cbind, unname(found))
}

# The sum of a value's fractions, each rounded to 22 bits, so that no addition rounds
checksum_call <- function(value) bquote(sum((.(value) - floor(.(value)) + .(2^30)) - .(2^30)))

check_same_rows <- function(engine, checksums) {
  known <- c(engine$checksums, checksums)[names(checksums)]
  # The sums are exact, in any order, until they outgrow a double's digits.
  slack <- if (isTRUE(checksums[["rows"]] >= 2^30)) 1e-9 * abs(known) else 0
  if (!isTRUE(all(abs(checksums - known) <= slack))) abort_changed_table()
  engine$checksums[names(known)] <- known
}

abort_changed_table <- function() {
  abort(
    "database", "The table changed between two passes, so the fit cannot be certified. Use a ",
    "snapshot of it, such as a copy from dplyr::compute() or a repeatable-read transaction."
  )
}
