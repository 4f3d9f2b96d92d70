# A connection, and the little that its engine does otherwise than standard SQL.

# Whether `data` is a dbplyr table
is_lazy_table <- function(data) inherits(as_data_error(data), "tbl_lazy")

# Each engine's SQL, where they differ:
# - `days` and `seconds` since 1970, the `type_of` a column, and `exact_text`, for any collation;
# - a `fence` ends a step whose expressions the engine would otherwise copy into each use.
dialects <- list(
  DuckDB = list(
    classes = "duckdb_connection", seconds = "EPOCH_US(%s) / 1e6",
    exact_text = "(CAST(%s AS VARCHAR) COLLATE \"binary\")"
  ),
  PostgreSQL = list(
    classes = c("PostgreSQLConnection", "PqConnection"), seconds = "EXTRACT(EPOCH FROM %s)",
    exact_text = "(CAST(%s AS TEXT) COLLATE \"C\")", type_of = "CAST(PG_TYPEOF(%s) AS TEXT)",
    fence = " OFFSET 0"
  ),
  # It has no NaN and no dates, and RSQLite has its mathematical functions in an extension.
  SQLite = list(
    classes = "SQLiteConnection", days = "%s", seconds = "%s", not_nan = "%s", infinity = "1e999",
    exact_text = "(%s COLLATE BINARY)", log = "LOG(%s)", largest = "MAX",
    fence = " LIMIT -1 OFFSET 0"
  ),
  Spark = list(
    classes = "spark_connection", days = "DATEDIFF(%s, DATE '1970-01-01')", seconds = "%s",
    exact_text = "CAST(%s AS STRING)", not_nan = "NANVL(%s, NULL)", double = "DOUBLE", quote = "`"
  )
)

standard_dialect <- list(
  days = "%s - DATE '1970-01-01'", type_of = "TYPEOF(%s)", double = "DOUBLE PRECISION",
  not_nan = "NULLIF(%s, CAST('NaN' AS DOUBLE PRECISION))", infinity = "Infinity", log = "LN(%s)",
  largest = "GREATEST", quote = "\"", fence = ""
)

# `progress`: whether to announce each pass.
# Returns an environment with the engine's dialect, which also counts `passes` and `bytes` fetched.
open_engine <- function(table, progress = FALSE) {
  if (!inherits(table, "tbl_sql")) abort("unsupported", "The lazy table has no connection.")
  con <- dbplyr::remote_con(table)
  name <- Find(function(name) inherits(con, dialects[[name]]$classes), names(dialects))
  if (is.null(name)) {
    abort("unsupported", "The table must be in ", listing(names(dialects), last = "or"),
          ", but its connection is a ", class(con)[1], ". Use dplyr::collect().")
  }
  engine <- list2env(utils::modifyList(standard_dialect, dialects[[name]]))
  list2env(list(name = name, con = con, progress = progress, passes = 0, bytes = 0), engine)
  if (name == "SQLite") as_database_error(RSQLite::initExtension(con))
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
  # With an exponent, a literal is a double. Only PostgreSQL takes it for a decimal.
  text <- sprintf("%.16e", values)
  cast <- !is.finite(values) | engine$name == "PostgreSQL"
  infinite <- is.infinite(values)
  text[infinite] <- paste0(ifelse(values[infinite] < 0, "-", ""), engine$infinity)
  quoted <- ifelse(is.na(values), "NULL", paste0("'", text, "'"))
  replace(text, cast, sprintf("CAST(%s AS %s)", quoted[cast], engine$double))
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
  mark <- engine$quote
  sprintf("%s%s%s", mark, gsub(mark, strrep(mark, 2), enc2utf8(names), fixed = TRUE), mark)
}
