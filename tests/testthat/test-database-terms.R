rows <- withr::with_seed(4, random_table(400))

test_that("text among SQLite's numbers is an error that names the column, wherever it lies", {
  con <- local_connection()
  table <- copy_table(con, rows)
  fit <- svr_trim(y ~ x, rows, weights = w)
  for (column in c("x", "y", "w")) {
    DBI::dbBegin(con)
    DBI::dbExecute(con, sprintf("UPDATE sales SET %s = '' WHERE id = 390", column))
    named <- paste0("`", column, "` holds text")
    expect_error(svr(y ~ log(x), table, weights = w), named, class = "svrtrim_error_data")
    expect_error(cleaned(fit, table), named, class = "svrtrim_error_data")
    DBI::dbRollback(con)
  }
  texts <- dplyr::mutate(table, x = as.character(x))
  expect_error(svr(y ~ x, texts), "`x` holds numbers stored as text", class = "svrtrim_error_data")
  expect_error(svr(y ~ log(x), texts), "`log(x)`", fixed = TRUE, class = "svrtrim_error")
})

test_that("SQLite's 0 and 1 serve as a logical column, and no other number does", {
  table <- copy_table(local_connection(), rows)
  fit <- svr(y ~ x + flag + factor(flag):half, rows, id = ~id, loss = "gaussian")
  expect_equal(collect_by(predict(fit, table), "id")$fitted, unname(predict(fit, rows)))
  expect_equal(coef(svr(y ~ x, table, subset = flag)), coef(svr(y ~ x, rows, subset = flag)))
  expect_error(svr(y ~ x, table, subset = k), "condition", class = "svrtrim_error_unsupported")
  expect_error(predict(fit, dplyr::mutate(table, flag = k)), "`flag`", class = "svrtrim_error_data")
  expect_error(predict(svr(y ~ day, rows), table), "a date in", class = "svrtrim_error_data")
})

for (engine in c("SQLite", "DuckDB", "PostgreSQL")) {
  test_that(paste(engine, "merges neither long integers nor text that differs in case"), {
    con <- local_connection(engine)
    copy_table(con, rows)
    loose <- if (engine == "PostgreSQL") "\"POSIX\"" else "NOCASE"
    table <- dplyr::tbl(con, dbplyr::sql(paste(
      "SELECT id, x, y, 1500000000000000000 + year AS store, \"Mixed\" COLLATE", loose,
      "AS \"Mixed\" FROM sales"
    )))
    for (formula in c(y ~ factor(store), y ~ I(store %% 2), y ~ paste(store))) {
      expect_error(svr(formula, table), "`store` has integers too long", class = "svrtrim_error")
    }
    expect_error(svr(y ~ x, table, subset = store == 1.5e18), "too long", class = "svrtrim_error")
    local_small_sample(150)
    expect_warning(fit <- svr(y ~ x + Mixed, table), "differ only")
    suppressWarnings(expect_same_optimum(fit, rows))
    expect_equal(nobs(svr(y ~ x, table, subset = Mixed == "north")), sum(rows$Mixed == "north"))
  })
}

test_that("a term that R computes otherwise stops the fit, even in rows that SQL left out", {
  table <- copy_table(local_connection(), rbind(rows, rows, transform(rows, x = x + 100)))
  sqrt <- function(x) ifelse(x > 100, 0, base::sqrt(x))
  table <- dplyr::union_all(dplyr::filter(table, x < 100), table)
  log <- function(x) base::log(abs(x))
  for (size in c(500, 1e5)) {
    local_small_sample(size)
    expect_error(svr(y ~ sqrt(x), table), "`sqrt(x)`", fixed = TRUE, class = "svrtrim_error")
    expect_error(svr(y ~ log(50 - x), table), "and the database NA", class = "svrtrim_error")
  }
})

test_that("what is not on the list is refused by name", {
  table <- copy_table(local_connection(), rows)
  refused <- expression(
    x[1], cut(z, 3), z %% 0.1, Mixed > "S", year == "2020", factor(g, exclude = NULL), format(x),
    pmin(x, 1:2), ifelse(flag, "yes", k), paste(g, collapse = ""), sqrt(x, 2), round(x, k)
  )
  for (term in refused) {
    error <- expect_error(svr(eval(bquote(y ~ I(.(term)))), table), "as a column first",
                          class = "svrtrim_error_unsupported")
    expect_match(conditionMessage(error), deparse1(term), fixed = TRUE)
  }
})

test_that("constants come from R, whatever they are called", {
  table <- copy_table(local_connection(), rows)
  chosen <- list(year = 2020, g = c("a", "b"))
  formula <- y ~ I(x * 0.1234567890123456789) + C(factor(k > 5), contr.sum) + half:z - late
  fit <- svr(formula, table, subset = year >= chosen$year & g %in% chosen[["g"]], loss = "huber")
  expect_equal(coef(fit), coef(update(fit, data = rows)), tolerance = 1e-6)
})

test_that("levels that are fractions or have no weight are those of memory", {
  rows$w[rows$year == 2018] <- 0
  table <- copy_table(local_connection(), rows)
  fit <- svr(y ~ x + factor(half / 3), rows, id = ~id)
  expect_equal(collect_by(predict(fit, table), "id")$fitted, unname(fitted(fit)))
  for (size in c(100, 1e5)) {
    local_small_sample(size)
    expect_warning(fit <- svr(y ~ x + factor(year), table, weights = w), "level \"2018\"")
    suppressWarnings(expect_same_optimum(fit, rows))
  }
})
