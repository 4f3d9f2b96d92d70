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
    expect_equal(collect_by(predict(fit, table))$fitted, expected$fitted)
  }
  expect_setequal(collect_by(cleaned(fit, table))$sale, found$sale[found$status != "removed"])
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
