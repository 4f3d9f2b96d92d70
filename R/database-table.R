# Which table a fit was made from. A fit holds no connection, so this R session keeps the tables,
# each until its connection closes, and the fit keeps a ticket for its own.

fitted_tables <- new.env(parent = emptyenv())

is_connected <- function(table) {
  # Not every driver can say.
  inherits(table, "tbl_sql") &&
    !isFALSE(try(DBI::dbIsValid(dbplyr::remote_con(table)), silent = TRUE))
}

query_hash <- function(table) rlang::hash(table_sql(table))

# Returns a list: the `session`, the table's `place` in it, and a hash of its `query`.
remember_table <- function(table) {
  query <- query_hash(table)
  kept <- lapply(fitted_tables$all, function(old) if (is_connected(old$table)) old)
  place <- Position(function(old) {
    identical(old$query, query) &&
      identical(dbplyr::remote_con(old$table), dbplyr::remote_con(table))
  }, kept, nomatch = length(kept) + 1)
  kept[[place]] <- list(table = table, query = query)
  fitted_tables$all <- kept
  fitted_tables$session <- fitted_tables$session %||% rlang::hash(list(tempdir(), Sys.time()))
  list(session = c(fitted_tables$session, Sys.getpid()), place = place, query = query)
}

# The table that a fit was made from: the one given, the one remembered, or the one its call names
# `needed`: whether to fail if there is none.
table_of <- function(fit, data, caller, needed = TRUE) {
  if (!is.null(data)) {
    if (!is_lazy_table(data)) abort_argument("data", "the database table that was fitted", data)
    return(data)
  }
  ticket <- fit$database[["table"]]
  here <- identical(ticket$session, c(fitted_tables$session, Sys.getpid()))
  table <- if (here) fitted_tables$all[[ticket$place]]$table
  if (is_connected(table)) return(table)
  # The name may have passed to another table since.
  table <- try(eval(fit$call[["data"]], caller), silent = TRUE)
  if (is_connected(table) && (is.null(ticket) || query_hash(table) == ticket$query)) return(table)
  if (needed) abort("database", "The table that was fitted is not connected. Pass it as `data`.")
}
