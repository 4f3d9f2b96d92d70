# The same promises on each real engine. Spark is slow to start, so each has one connection.

expect_large_table <- function(con) {
  local_small_sample(3000)
  sales <- sales_data()
  table <- copy_table(con, sales)
  fit <- svr_trim(price ~ size + age + shop, table, id = ~sale)
  expect_lte(fit$passes, 10)
  removed <- collect_by(outliers(fit))$sale
  expect_same_optimum(fit, sales[-removed, ])
  expected <- outliers(svr_trim(price ~ size + age + shop, sales))$row
  # The rule learns from a sample, so a few good rows near the cut-off differ.
  expect_lte(length(union(removed, expected)) - length(intersect(removed, expected)), 8)
  expect_true(all(which(sales$wrong == 1 & complete.cases(sales)) %in% removed))
  expect_setequal(collect_by(cleaned(fit))$sale, sales$sale[-removed])
}

expect_odd_names <- function(con) {
  odd <- data.frame(
    k = 1:60, n = rep(1:6, 10), text = c("it's", "a;b --", "say \"x\"", "back\\", "${x} ?"),
    x = 1e9 + sin(1:60)
  )
  odd$y <- cos(1:60) + odd$x - 1e9 + odd$n
  odd$x[c(3, 9)] <- c(NA, NaN)
  # sparklyr can send no query with an unpaired quote in a name.
  table <- dplyr::rename(copy_table(con, odd, "odd"), `'a' "b"; c` = "x")
  names(odd)[4] <- "'a' \"b\"; c"
  formula <- y ~ `'a' "b"; c` + I(k / n) + I(k %/% n) + sqrt(k - 2) + text
  fit <- svr(formula, table, loss = "laplace", cost = 10, id = ~k)
  local <- suppressWarnings(expect_same_optimum(fit, odd))
  expect_equal(collect_by(predict(fit), "k")$fitted, unname(fitted(local)), tolerance = 1e-6)
  expect_error(svr(y ~ I(1 / (n - 1)), table), "infinite", class = "svrtrim_error_data")
}

# Real prices, of which 100 are made ten times too high.
expect_diamonds <- function(con) {
  local_small_sample(15000)
  diamonds <- as.data.frame(ggplot2::diamonds)
  diamonds[2:4] <- lapply(diamonds[2:4], as.character)
  diamonds$stone <- seq_len(nrow(diamonds))
  planted <- 500L * 1:100
  diamonds$price[planted] <- 10 * diamonds$price[planted]
  formula <- log(price) ~ log(carat) + cut + color + clarity
  fit <- svr_trim(formula, copy_table(con, diamonds, "diamonds"), id = ~stone)
  removed <- collect_by(outliers(fit), "stone")$stone
  expect_same_optimum(fit, diamonds[-removed, ])
  expected <- outliers(svr_trim(formula, diamonds))$row
  expect_true(all(planted %in% removed))
  expect_gte(length(intersect(removed, expected)), 0.85 * length(union(removed, expected)))
}

for (engine in engines) {
  test_that(paste(engine, "gives R's values, the optimum for all rows, and the flags of memory"), {
    con <- local_connection(engine)
    expect_listed_functions(con)
    expect_like_memory(con, if (engine == "Spark") 1 else 2, if (engine == "Spark") 3 else 6)
    expect_large_table(con)
    expect_odd_names(con)
    skip_if_not_installed("ggplot2")
    expect_diamonds(con)
  })
}

for (engine in c("DuckDB", "PostgreSQL")) {
  test_that(paste(engine, "gives decimals, 64-bit integers, NaN and infinities as R would"), {
    con <- local_connection(engine)
    copy_table(con, data.frame(k = 1:40), "counts")
    table <- dplyr::tbl(con, dbplyr::sql(paste(
      "SELECT k, CAST(k * k % 17 AS DECIMAL(10, 2)) / 4 AS y,",
      "CAST(k AS BIGINT) * 3000000000 AS big,",
      "CAST(CASE k WHEN 5 THEN 'NaN' ELSE CAST(k % 7 AS VARCHAR) END AS DOUBLE PRECISION) AS x,",
      "CAST(CASE k WHEN 6 THEN '-Infinity' ELSE '1' END AS DOUBLE PRECISION) AS far FROM counts"
    )))
    rows <- data.frame(y = (1:40)^2 %% 17 / 4, big = 3e9 * 1:40, x = replace(1:40 %% 7, 5, NaN))
    expect_same_optimum(svr(y ~ I(big * big) + I(x > 3), table), rows)
    expect_same_optimum(svr(y ~ big + x, table), rows)
    expect_error(svr(y ~ x + far, table), "`far` is infinite", class = "svrtrim_error_data")
    DBI::dbDisconnect(con)
    expect_error(svr(y ~ x, table), class = "svrtrim_error_database")
  })
}
