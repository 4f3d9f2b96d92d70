sales <- sales_data(3000)

test_that("a fit made in memory judges a database table as it judges a data frame", {
  sales$till <- sprintf("till %d", sales$sale %% 50)
  new <- sales[1001:2000, ]
  new$shop[3] <- "unseen"
  new$size[4] <- 1e4
  table <- copy_table(local_connection(), new)
  old <- sales[1:400, ]
  fits <- list(
    svr_trim(price ~ size + age + shop, old, id = ~sale),
    svr_trim(price ~ size + shop, old, weights = w, weight_type = "precision", id = ~sale,
             rule = rule_robust(spread = ~size + shop)),
    svr_trim(I(price + age^2 / 50) ~ size + age, old, id = ~sale),
    svr_trim(pmax(price, 11) ~ size + shop, old, id = ~sale),
    svr_trim(price ~ size + till + shop, old, id = ~sale),
    svr_trim(price ~ 0 + till, old, id = ~sale),
    svr_trim(price ~ size, old, rule = "thesis", id = ~sale),
    svr(price ~ size * age, old, id = ~sale)
  )
  for (fit in fits) {
    found <- collect_by(outliers(fit, all = TRUE, newdata = table))
    expected <- outliers(fit, all = TRUE, newdata = new)
    expect_equal(found$score, expected$score)
    expect_equal(
      log(as.double(found$p_value) + 1e-200), log(expected$p_value + 1e-200), tolerance = 1e-2
    )
    expect_lte(sum(found$status != expected$status), 1)
    seen <- !is.na(expected$fitted)
    expect_equal(
      collect_by(predict(fit, table, rankdeficient = "NA"))$fitted,
      replace(expected$fitted, seen, predict(fit, new[seen, ], rankdeficient = "NA"))
    )
    if (is.null(fit$rule)) next
    expect_setequal(collect_by(cleaned(fit, table))$sale, found$sale[found$status != "removed"])
  }
})

test_that("a saved fit is small, holds no connection, and reports without the database", {
  con <- local_connection()
  local_small_sample(1500)
  make <- function(connection) {
    do.call(svr_trim, list(price ~ size + age + shop, copy_table(connection, sales), id = ~sale))
  }
  pointers <- 0
  bytes <- serialize(fit <- make(con), NULL, refhook = function(x) {
    pointers <<- pointers + (typeof(x) == "externalptr")
    NULL
  })
  expect_equal(pointers, 0)
  expect_lt(length(bytes), 2e5)
  withr::local_pdf(NULL)
  expect_silent(plot(fit))
  listed <- collect_by(outliers(fit, suspects = TRUE))
  expect_named(listed, c("sale", "observed", "fitted", "residual", "score", "p_value", "outlier",
                         "status", "reason"))
  expect_equal(sum(listed$status == "removed") + nobs(fit), sum(complete.cases(sales)))
  DBI::dbDisconnect(con)

  fit <- unserialize(bytes)
  expect_output(print(fit), "in a database")
  expect_output(print(summary(fit)), "shoprare")
  expect_silent(plot(fit))
  expect_equal(unname(rowMeans(confint(fit))), unname(coef(fit)))
  expect_equal(unname(predict(fit, sales[listed$sale, ])), listed$fitted)
  expect_equal(outliers(fit, all = TRUE, newdata = sales[listed$sale, ])$score, listed$score)
  expect_error(outliers(fit), "Pass it as `data`", class = "svrtrim_error_database")
  again <- copy_table(local_connection(), sales)
  expect_equal(collect_by(outliers(fit, suspects = TRUE, data = again)), listed)
  for (method in list(residuals, fitted, model.frame, hatvalues, deviance, wrong_values)) {
    expect_error(method(fit), class = "svrtrim_error_unsupported")
  }
  expect_error(vcov(fit, method = "bootstrap"), class = "svrtrim_error_unsupported")
  skip_if_not_installed("generics")
  expect_equal(generics::tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  expect_equal(generics::glance(fit)$outliers, sum(listed$status == "removed"))
  skip_if_not_installed("lmtest")
  expect_equal(lmtest::coeftest(fit)[, 1:4], coef(summary(fit)))
  skip_if_not_installed("car")
  expect_equal(car::linearHypothesis(fit, "age")$F[2], coef(summary(fit))["age", 3]^2)
})

test_that("a rare level is neither lost nor emptied, and a row alone in one is unjudged", {
  sales$shop[20] <- "alone"
  sales$shop[30:31] <- "split"
  sales$price[30:31] <- c(-100, 100)
  table <- copy_table(local_connection(), sales)
  local_small_sample(500)
  fit <- suppressWarnings(svr_trim(price ~ size + shop, table, id = ~sale))
  expect_equal(
    collect_by(outliers(fit, all = TRUE))$status[sum(!is.na(sales$shop[1:20]))], "unjudged"
  )
  expect_setequal(collect_by(cleaned(fit))$shop, sales$shop)
  expect_warning(
    svr_trim(price ~ size + shop, table, rule = "thesis", cost = 1e-2, scale = FALSE),
    "level \"split\"", class = "svrtrim_warning_trimming"
  )
})

test_that("a table that is fetched whole keeps the core's verdict, and a row added later is new", {
  con <- local_connection()
  sales <- sales[1:500, ]
  sales$till <- sprintf("till %d", c(1:2, 2, 3 + 4:500 %% 55))
  sales$price[2] <- 5000
  table <- copy_table(con, sales)
  fit <- suppressWarnings(svr_trim(price ~ size + till, table, id = ~sale))
  local <- suppressWarnings(update(fit, data = sales))
  fields <- c("sale", "score", "p_value", "status", "reason")
  for (all in c(FALSE, TRUE)) {
    expect_equal(collect_by(outliers(fit, all, suspects = TRUE))[fields],
                 collect_by(outliers(local, all, suspects = TRUE))[fields], ignore_attr = TRUE)
  }
  expect_equal(vcov(fit), vcov(local))
  new <- sales[11:14, ]
  expect_equal(outliers(fit, TRUE, new)$score, outliers(local, TRUE, new)$score)
  expect_equal(predict(fit, new, TRUE, "confidence"), predict(local, new, TRUE, "confidence"))
  expect_error(predict(fit, new, interval = "prediction"), class = "svrtrim_error_unsupported")
  withr::local_pdf(NULL)
  expect_no_error(plot(fit))
  DBI::dbAppendTable(con, "sales", transform(new[1, ], sale = 0L, price = 900))
  expect_equal(collect_by(outliers(fit))$sale, c(0, sort(outliers(local)$sale)))
})

test_that("each fit knows its own table", {
  connections <- list(local_connection(), local_connection())
  tables <- Map(function(con, who, name) copy_table(con, cbind(sales[1:200, ], who), name),
                connections[c(1, 1, 2)], c("A", "B", "C"), c("one", "other", "one"))
  fits <- list()
  for (table in tables) fits <- c(fits, list(svr_trim(price ~ size, table)))
  owners <- vapply(fits, function(fit) unique(collect_by(cleaned(fit))$who), "")
  expect_identical(owners, c("A", "B", "C"))
  # In a later session, the name in the call stands for another table.
  fits[[2]]$database$table$session <- "earlier"
  expect_error(cleaned(fits[[2]]), "Pass it as `data`", class = "svrtrim_error_database")
})

test_that("a fit made in memory cleans a table as it cleans the data frame", {
  sales <- sales[1:400, ]
  sales$price[1:12] <- 500 + 1:12
  sales$w[9:10] <- 0
  table <- copy_table(local_connection(), sales)
  first <- 4
  fit <- svr_trim(price ~ size + age, sales, w, subset = sale > first, keep = sale %in% 7:8)
  expect_identical(collect_by(cleaned(fit, table))$sale, cleaned(fit, sales)$sale)
  expect_identical(intersect(collect_by(cleaned(fit, table))$sale, 1:12), c(1:5, 7:10))
  expect_error(cleaned(update(fit, keep = 7:8), table), "`keep`", class = "svrtrim_error")
  # A fit made at the top level would see such a change.
  assign("first", 200, environment(fit$terms))
  expect_error(cleaned(fit, table), "`first` has changed", class = "svrtrim_error_argument")
  expect_warning(kept <- cleaned(svr(price ~ size, sales), table), class = "svrtrim_warning")
  expect_identical(nrow(collect_by(kept)), 400L)
})

test_that("predict() applies or refuses each of its arguments", {
  sales <- sales[1:400, ]
  table <- copy_table(local_connection(), sales)
  fit <- svr(price ~ age + shop * I(w > 1), sales, subset = shop != "west" | w <= 1, id = ~sale)
  predicted <- function(...) collect_by(predict(fit, table, ...))$fitted
  expected <- unname(predict(fit, sales, rankdeficient = "NA"))
  expect_equal(predicted(rankdeficient = "NA"), expected)
  expect_warning(expect_equal(predicted(rankdeficient = "NAwarn"), expected), "rank-deficient")
  expect_warning(whole <- predicted(na.action = na.omit), "rank-deficient")
  expect_length(whole, sum(complete.cases(sales)))
  expect_error(predicted(weights = 2), class = "svrtrim_error_unsupported")
  expect_error(predicted(rankdeficient = "NA", na.action = na.fail), class = "svrtrim_error")
})

test_that("a database fit of format 2 still lists the rows that it removed", {
  saved <- readRDS(test_path("fixtures", "format-2.rds"))$database
  table <- copy_table(local_connection(), transform(mtcars, mpg = replace(mpg, 5, 60)))
  expect_equal(dplyr::collect(outliers(saved$fit, data = table))$mpg, 60)
  expect_equal(nrow(dplyr::collect(cleaned(saved$fit, table))), nobs(saved$fit))
  expect_true(is.matrix(predict(saved$fit, saved$newdata, interval = "confidence")))
})

test_that("a table of new rows is cleaned by either kind of fit, unless it has moved as a whole", {
  con <- local_connection()
  old <- sales[sales$wrong == 0, ][1:400, ]
  new <- copy_table(con, sales[1001:1600, ], "new")
  for (data in list(old, copy_table(con, old))) {
    fit <- svr_trim(price ~ size + shop, data)
    kept <- collect_by(cleaned(fit, newdata = new))
    expect_equal(sum(kept$wrong[!is.na(kept$shop)]), 0)
    expect_gt(nrow(kept), 580)
    moved <- dplyr::mutate(new, price = 100 * price)
    expect_error(cleaned(fit, newdata = moved), "moved as a whole", class = "svrtrim_error_data")
  }
  size <- 1
  expect_error(predict(fit, dplyr::select(new, -"size")), "`size`", class = "svrtrim_error_data")
  expect_error(svr_trim(price ~ size, new, rule = rule_robust(spread = ~age)), "`spread` needs")
})

test_that("a large table keeps a crowd that is kept in memory, and loses a glaring one", {
  withr::local_seed(3)
  local_small_sample(1500)
  con <- local_connection()
  rows <- data.frame(sale = 1:4000, x = rnorm(4000), noise = rnorm(4000), moved = 1:4000 %% 4 == 0)
  rows$y <- rows$x + rows$noise + 6 * rows$moved
  expect_warning(fit <- svr_trim(y ~ x, copy_table(con, rows), id = ~sale),
                 class = "svrtrim_warning_crowd")
  expect_gte(nobs(fit), 3960)
  expect_gte(mean(which(rows$moved) %in% collect_by(outliers(fit, suspects = TRUE))$sale), 0.95)
  rows$y <- rows$y + 30 * rows$moved
  fit <- suppressWarnings(svr_trim(y ~ x, copy_table(con, rows), id = ~sale))
  expect_true(all(which(rows$moved) %in% collect_by(outliers(fit))$sale))
  expect_gte(nobs(fit), 2900)
})
