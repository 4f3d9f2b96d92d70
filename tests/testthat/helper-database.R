# Real engines. PostgreSQL and Spark are tested where .ci/engines.sh has started or installed them.

engines <- c("SQLite", "DuckDB", "PostgreSQL", "Spark")

# A connection that closes when the calling test ends.
local_connection <- function(engine = "SQLite", frame = parent.frame()) {
  driver <- c(SQLite = "RSQLite", DuckDB = "duckdb", PostgreSQL = "RPostgreSQL", Spark = "sparklyr")
  setting <- c(PostgreSQL = "SVRTRIM_POSTGRES_PORT", Spark = "SVRTRIM_SPARK_HOME")[engine]
  if (!is.na(setting)) skip_if(!nzchar(Sys.getenv(setting)), paste(setting, "is not set"))
  skip_if_not_installed("dbplyr")
  skip_if_not_installed(driver[[engine]])
  con <- switch(engine,
    SQLite = DBI::dbConnect(RSQLite::SQLite()),
    DuckDB = DBI::dbConnect(duckdb::duckdb(
      config = list(threads = "2", autoinstall_known_extensions = "false",
                    autoload_known_extensions = "false")
    )),
    PostgreSQL = DBI::dbConnect(
      RPostgreSQL::PostgreSQL(), host = "127.0.0.1", port = Sys.getenv(setting), user = "postgres",
      dbname = "postgres"
    ),
    Spark = spark_connection(Sys.getenv(setting))
  )
  close <- if (engine == "Spark") sparklyr::spark_disconnect else DBI::dbDisconnect
  withr::defer(suppressWarnings(try(close(con), silent = TRUE)), frame)
  con
}

# On small tables, Java's optimising compiler and Spark's generated code cost more than they save.
spark_connection <- function(home, memory = "1g", small = TRUE) {
  config <- sparklyr::spark_config()
  if (small) {
    config[["sparklyr.shell.driver-java-options"]] <- "-XX:TieredStopAtLevel=1"
    config[c("spark.sql.codegen.wholeStage", "spark.sql.adaptive.enabled")] <- "false"
  }
  config[["sparklyr.shell.driver-memory"]] <- memory
  config[c("spark.driver.host", "spark.driver.bindAddress")] <- "127.0.0.1"
  config[c("spark.ui.enabled", "spark.sql.catalogImplementation")] <- list("false", "in-memory")
  config[c("spark.sql.shuffle.partitions", "spark.sql.warehouse.dir")] <- list(2, tempfile())
  config[c("sparklyr.connect.timeout", "sparklyr.connect.enablehivesupport")] <- list(300, FALSE)
  withr::local_dir(tempdir())
  withr::local_envvar(SPARK_LOCAL_IP = "127.0.0.1")
  # It warns that there is no web interface.
  suppressWarnings(sparklyr::spark_connect("local[2]", home, config = config))
}

# `factors`: whether to keep them where the engine has such a type.
copy_table <- function(con, data, name = "sales", factors = FALSE) {
  text <- vapply(data, is.factor, NA) & !(factors && inherits(con, "duckdb_connection"))
  data[text] <- lapply(data[text], as.character)
  if (inherits(con, "spark_connection")) {
    return(sparklyr::sdf_copy_to(con, data, name, overwrite = TRUE))
  }
  DBI::dbWriteTable(con, name, data, row.names = FALSE, overwrite = TRUE)
  # An older dbplyr warns, once, of its own interface to RPostgreSQL.
  suppressWarnings(dplyr::tbl(con, name))
}

# Makes a table of a few thousand rows take the passes of a large one.
local_small_sample <- function(rows = 2000, frame = parent.frame()) {
  withr::local_options(svrtrim.fetch_rows = rows, .local_envir = frame)
}

# Factors with a rare level, missing values, uneven noise and 1% errors.
sales_data <- function(count = 8000) {
  withr::local_seed(1)
  sales <- data.frame(
    sale = seq_len(count), size = round(stats::rlnorm(count, 0, 0.5), 6),
    age = sample(40L, count, TRUE), shop = sample(c("east", "north", "west"), count, TRUE),
    w = sample(c(0.5, 1, 2), count, TRUE)
  )
  sales$shop[seq(7, by = 50, length.out = 8)] <- "rare"
  sales$wrong <- as.integer(stats::runif(count) < 0.01)
  noise <- stats::rnorm(count, sd = 0.5 + 0.4 * sales$size)
  effect <- c(east = 0, north = 2, west = -1, rare = 6)[sales$shop]
  sales$price <- round(10 + 3 * sales$size - 0.1 * sales$age + effect + noise + 25 * sales$wrong, 6)
  sales$age[seq(5, count, 97)] <- NA
  sales$shop[seq(11, count, 203)] <- NA
  sales
}

# The rows of a lazy result, in the order of their ids.
collect_by <- function(table, id = "sale") {
  rows <- as.data.frame(dplyr::collect(table))
  rows[order(rows[[id]]), , drop = FALSE]
}

# The fit is the optimum that a fit in memory finds for the same rows and settings.
expect_same_optimum <- function(fit, data, ...) {
  call <- fit$call
  call[c("rule", "keep", "id")] <- NULL
  call[[1]] <- quote(svr)
  call[c("formula", "data", "loss", "cost")] <- list(formula(fit), data, fit$loss, fit$cost)
  if (fit$epsilon > 0) call$epsilon <- fit$epsilon
  local <- eval(call, parent.frame())
  expect_true(fit$converged)
  expect_identical(names(coef(fit)), names(coef(local)))
  expect_equal(c(fit$objective, nobs(fit)), c(local$objective, nobs(local)), tolerance = 1e-7)
  expect_equal(fit$objective, local$objective, tolerance = 1e-7)
  invisible(local)
}
