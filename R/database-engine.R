# A connection, and the little that its engine does otherwise than standard SQL.

# Whether `data` is a dbplyr table
is_lazy_table <- function(data) inherits(as_data_error(data), "tbl_lazy")

# Ask the engine how it spells a double, an infinity and a string
# `progress`: whether to announce each pass.
# Returns an environment, which also counts the `passes` and the `bytes` fetched.
open_engine <- function(table, progress = FALSE) {
  if (!inherits(table, "tbl_sql")) abort("unsupported", "The lazy table has no connection.")
  con <- dbplyr::remote_con(table)
  engine <- list2env(list(con = con, progress = progress, passes = 0, bytes = 0))
  engine$spark <- inherits(con, "spark_connection")
  sqlite <- inherits(con, "SQLiteConnection")
  engine$double <- if (engine$spark) "DOUBLE" else "DOUBLE PRECISION"
  engine$infinity <- if (sqlite) "1e999" else "Infinity"
  # These two would otherwise copy a step's expressions into each place that uses them.
  postgres <- inherits(con, c("PostgreSQLConnection", "PqConnection"))
  engine$fence <- if (sqlite) " LIMIT -1 OFFSET 0" else if (postgres) " OFFSET 0" else ""
  # RSQLite has its mathematical functions in an extension.
  engine$log <- if (sqlite) "LOG" else "LN"
  if (sqlite) as_database_error(RSQLite::initExtension(con))
  engine$backslash <- run_query(engine, "SELECT LENGTH('\\\\') AS n")$n == 1
  engine
}

# Give a driver's errors the package's class
as_database_error <- function(expr) {
  withCallingHandlers(expr, error = function(e) {
    if (inherits(e, "svrtrim_error")) return()
    # A driver may quote the whole query.
    abort("database", "The database failed or was lost: ", strtrim(conditionMessage(e), 500))
  })
}

# Returns a data frame.
run_query <- function(engine, sql, pass = NULL) {
  force(sql)
  if (!is.null(pass)) {
    engine$passes <- engine$passes + 1
    if (engine$progress) message("Pass ", engine$passes, ": ", pass)
  }
  rows <- as_database_error({
    # RPostgreSQL's dbGetQuery() turns an error into a warning.
    if (inherits(engine$con, "PostgreSQLConnection")) {
      result <- DBI::dbSendQuery(engine$con, sql)
      on.exit(DBI::dbClearResult(result))
      DBI::dbFetch(result, -1)
    } else {
      DBI::dbGetQuery(engine$con, sql)
    }
  })
  engine$bytes <- engine$bytes + as.double(utils::object.size(rows))
  as.data.frame(rows)
}

# Literals that are the same doubles in any engine
sql_doubles <- function(values, engine) {
  text <- sprintf("'%.17g'", values)
  infinite <- is.infinite(values)
  text[infinite] <- paste0("'", ifelse(values[infinite] < 0, "-", ""), engine$infinity, "'")
  text[is.na(values)] <- "NULL"
  casts <- sprintf("CAST(%s AS %s)", text, engine$double)
  # Spark takes far longer to plan a cast than its own literal.
  if (engine$spark) ifelse(is.finite(values), sprintf("%.17gD", values), casts) else casts
}

sql_strings <- function(values, engine) {
  if (!engine$backslash) return(as.character(DBI::dbQuoteString(DBI::ANSI(), enc2utf8(values))))
  # sparklyr misreads an escaped quote, and Spark replaces a name after a dollar sign.
  escaped <- Reduce(function(text, mark) {
    gsub(mark, sprintf("\\u%04x", utf8ToInt(mark)), text, fixed = TRUE)
  }, c("\\", "'", "\"", "$"), enc2utf8(values))
  replace(paste0("'", escaped, "'"), is.na(values), "NULL")
}

sql_names <- function(names, engine) {
  mark <- if (engine$spark) "`" else "\""
  sprintf("%s%s%s", mark, gsub(mark, strrep(mark, 2), enc2utf8(names), fixed = TRUE), mark)
}
