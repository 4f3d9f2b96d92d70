sales <- sales_data(5000)

test_that("every loss reaches the optimum of all rows, with weights, a subset and interactions", {
  table <- copy_table(local_connection(), sales)
  local_small_sample(1000)
  oldest <- 35
  for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
    fit <- svr(price ~ log(size) * shop + offset(age / 10), table, weights = w,
               subset = age < oldest, loss = loss, cost = 0.01, scale = FALSE)
    expect_same_optimum(fit, sales)
  }
  expect_same_optimum(
    svr(price ~ 0 + size + shop, table, weights = w, weight_type = "precision"), sales
  )
  expect_same_optimum(svr(price ~ age + I(w > 1) + ordered(age %% 3), table, cost = 0.01), sales)
  expect_same_optimum(svr(price ~ age + I(2 * age) + I(0 * size), table), sales)
  none <- NULL
  expect_same_optimum(svr(price ~ 1, table, weights = none), sales)
  expect_same_optimum(svr(price ~ size + factor(sale %% 50), table), sales)
})

test_that("a small table gives the fit and the standard errors of a data frame", {
  table <- copy_table(local_connection(), sales[1:600, ])
  fit <- svr_trim(price ~ . - w - wrong, table, weights = w, id = ~sale)
  local <- svr_trim(price ~ . - w - wrong, sales[1:600, ], weights = w, id = ~sale)
  expect_setequal(collect_by(outliers(fit))$sale, outliers(local)$sale)
  expect_equal(coef(fit), coef(local), tolerance = 1e-6)
  expect_equal(confint(fit), confint(local), tolerance = 1e-3)
  fields <- c("sigma", "r.squared", "adj.r.squared", "df", "fstatistic")
  expect_equal(summary(fit)[fields], summary(local)[fields], tolerance = 1e-2)
})

test_that("a sample gives nearly the standard errors of all rows, whatever their order", {
  con <- local_connection()
  local_small_sample(1500)
  fit <- svr(price ~ size + shop, copy_table(con, sales[sales$wrong == 0, ]), loss = "gaussian")
  local <- svr(price ~ size + shop, sales[sales$wrong == 0, ], loss = "gaussian")
  expect_lt(max(abs(sqrt(diag(vcov(fit)) / diag(vcov(local))) - 1)), 0.12)
  expect_equal(sigma(fit), sigma(local), tolerance = 1e-3)
  fits <- lapply(list(sales, sales[order(sales$price), ]), function(rows) {
    svr_trim(price ~ size + age + shop, copy_table(con, rows))
  })
  expect_identical(nobs(fits[[1]]), nobs(fits[[2]]))
  expect_equal(fits[[1]]$objective, fits[[2]]$objective, tolerance = 1e-10)
  # The engine adds in another order, and the objective is nearly flat along a level's coefficient.
  expect_equal(coef(fits[[1]]), coef(fits[[2]]), tolerance = 1e-6)
})

test_that("the thesis's rule removes the rows that it removes in memory", {
  table <- copy_table(local_connection(), sales)
  local_small_sample(1000)
  for (rule in list(rule_thesis(), rule_thesis(3, "distance", passes = 2))) {
    fit <- svr_trim(price ~ size + shop, table, cost = 1, epsilon = 0.5, scale = FALSE,
                    rule = rule, id = "sale", keep = age == 3)
    local <- update(fit, data = sales)
    found <- collect_by(outliers(fit))
    expected <- collect_by(outliers(local))
    expect_equal(found[c("sale", "score")], expected[c("sale", "score")], tolerance = 1e-3,
                 ignore_attr = TRUE)
    expect_equal(fit$objective, local$objective, tolerance = 1e-7)
  }
})

test_that("heavy ties are grouped in the database", {
  withr::local_seed(2)
  ratings <- data.frame(x = sample(4, 30000, TRUE), g = sample(c("a", "b"), 30000, TRUE))
  ratings$y <- round(0.7 * ratings$x + (ratings$g == "a") + rnorm(30000))
  table <- copy_table(local_connection(), ratings)
  local_small_sample(2000)
  for (loss in c("laplace", "huber")) {
    fit <- svr(y ~ x + g, table, loss = loss)
    expect_same_optimum(fit, ratings)
    expect_lt(fit$fetched_bytes, object.size(ratings) / 10)
    expect_lte(fit$passes, 8)
  }
})

test_that("a table that changes between any two passes is an error", {
  con <- local_connection()
  table <- copy_table(con, sales[1:2500, ])
  local_small_sample(600)
  change_at <- function(pass, change) {
    withCallingHandlers(
      svr(price ~ size + shop, table, control = svr_control(progress = TRUE)),
      message = function(m) {
        if (startsWith(conditionMessage(m), paste0("Pass ", pass, ":"))) change()
        invokeRestart("muffleMessage")
      }
    )
  }
  statement <- function(sql) function() DBI::dbExecute(con, sql)
  nudge <- statement("UPDATE sales SET price = price + 0.001 WHERE sale = 1")
  last <- change_at(0, nudge)$passes
  for (pass in c(2, 4, last)) {
    expect_error(change_at(pass, nudge), "changed", class = "svrtrim_error_database")
  }
  edits <- c("DELETE FROM sales WHERE sale = 2", "UPDATE sales SET shop = 'new' WHERE sale = 3")
  for (sql in edits) {
    expect_error(change_at(last, statement(sql)), "changed", class = "svrtrim_error_database")
  }
  expect_error(change_at(4, function() DBI::dbDisconnect(con)), class = "svrtrim_error_database")
})

test_that("what a database cannot do is refused by name, before any pass", {
  table <- copy_table(local_connection(), sales[1:200, ])
  refuses <- function(name, formula, ...) {
    expect_silent(error <- tryCatch(
      svr_trim(formula, table, ..., control = svr_control(progress = TRUE)),
      svrtrim_error = identity
    ))
    expect_match(conditionMessage(error), name, fixed = TRUE)
  }
  refuses("poly()", price ~ poly(size, 2))
  refuses("mean()", price ~ I(size - mean(size)))
  refuses("rbf", price ~ size, kernel = "rbf")
  refuses("Absorbed", price ~ size | shop)
  refuses("`cluster`", price ~ size, cluster = ~shop)
  refuses("`subset`", price ~ size, subset = 1:10)
  refuses("vector in R", price ~ size, weights = rep(1, 200))
  refuses("`id`", price ~ size, id = ~nothing)
  refuses("`nothing`", price ~ nothing)
  refuses("`shop` is not numeric", shop ~ size)
  expect_error(svr(price ~ age, table, na.action = na.fail), class = "svrtrim_error_data")
  expect_error(svr(price ~ age, table, weights = w - 1), "negative", class = "svrtrim_error")
  expect_error(svr(price ~ age, table, subset = age > 99), "No rows", class = "svrtrim_error")
  expect_error(svc(shop ~ size, table), "database", class = "svrtrim_error_unsupported")
  classifier <- svc(I(price > 11) ~ size, sales[1:100, ])
  expect_error(predict(classifier, table), "database", class = "svrtrim_error_unsupported")
})
