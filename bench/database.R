# svr_trim() on a table in a database, against the one query that least squares needs.

# SQL for ten uniform predictors and normal noise, with 1% of the responses moved up by 25 to 40
# `uniform`: the engine's SQL for a uniform number.
plane_sql <- function(rows, uniform) {
  columns <- sprintf("(%s - 0.5) * 3.4641 AS x%d", uniform(1:10), 1:10)
  noise <- sprintf("SQRT(-2 * LN(1 - %s)) * COS(6.283185307 * %s)", uniform(11), uniform(12))
  errors <- sprintf("CASE WHEN %s < 0.01 THEN 25 + 15 * %s ELSE 0 END", uniform(13), uniform(14))
  sprintf(
    "SELECT %s, %s + e AS y FROM (SELECT %s, %s + %s AS e FROM range(%.0f)) AS draws",
    toString(paste0("x", 1:10)), paste0(1:10 / 10, " * x", 1:10, collapse = " + "),
    toString(columns), noise, errors, rows
  )
}

database_row <- function(engine, con, rows) {
  columns <- c("1", paste0("x", 1:10), "y")
  pairs <- which(upper.tri(diag(12), diag = TRUE), arr.ind = TRUE)
  sums <- sprintf("SUM(%s * %s) AS s%d", columns[pairs[, 1]], columns[pairs[, 2]], seq_len(78))
  squares <- function() DBI::dbGetQuery(con, paste("SELECT", toString(sums), "FROM plane"))
  table <- dplyr::tbl(con, "plane")
  fit <- NULL
  # Spark's first run of the query also compiles it, so the median of three is taken.
  runs <- c(if (engine == "Spark") 3 else 1, 1)
  times <- seconds(theirs = squares(), ours = fit <- svr_trim(y ~ ., table), times = runs)
  stopifnot(fit$converged, abs(coef(fit) - 0:10 / 10) < 10 / sqrt(rows))
  ratio <- times$ours / times$theirs
  target <- c(DuckDB = 5, Spark = 15)[[engine]]
  data.frame(
    Engine = engine, Rows = figure(rows), Passes = fit$passes, `svr_trim()` = figure(times$ours),
    `Cross-products` = figure(times$theirs), Ratio = figure(ratio),
    `MB fetched` = figure(fit$fetched_bytes / 1e6), Target = paste("at most", target),
    Met = fit$passes <= 10 && ratio <= target && fit$fetched_bytes < 1e9,
    check.names = FALSE
  )
}

duckdb_row <- function(rows) {
  con <- DBI::dbConnect(duckdb::duckdb())
  on.exit(DBI::dbDisconnect(con, shutdown = TRUE))
  uniform <- function(stream) sprintf("(hash(range * 16 + %d) / 18446744073709555712e0)", stream)
  DBI::dbExecute(con, paste("CREATE TABLE plane AS", plane_sql(rows, uniform)))
  database_row("DuckDB", con, rows)
}

spark_row <- function(rows) {
  helpers <- new.env()
  source("tests/testthat/helper-database.R", local = helpers)
  con <- helpers$spark_connection(Sys.getenv("SVRTRIM_SPARK_HOME"), "4g", small = FALSE)
  on.exit(sparklyr::spark_disconnect(con))
  select <- plane_sql(rows, function(stream) sprintf("rand(%d)", 1000 * stream))
  file <- tempfile()
  sparklyr::spark_write_parquet(sparklyr::sdf_sql(con, select), file)
  sparklyr::spark_read_parquet(con, "plane", file, memory = FALSE)
  database_row("Spark", con, rows)
}

bench_database <- function(rows = 1e7) {
  if (!nzchar(Sys.getenv("SVRTRIM_SPARK_HOME"))) {
    stop("This section needs the engines; see bench/README.md.", call. = FALSE)
  }
  rbind(duckdb_row(10 * rows), spark_row(rows))
}
