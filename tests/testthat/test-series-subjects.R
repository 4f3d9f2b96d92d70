children <- function(seed = 1, count = 80, visits = 6) {
  set.seed(seed)
  d <- data.frame(child = rep(sprintf("c%02d", seq_len(count)), each = visits))
  d$age <- c(replicate(count, sort(runif(visits, 2, 12))))
  d$sex <- rep(c("f", "m"), each = visits, length.out = nrow(d))
  size <- rep(exp(rnorm(count, 0, 0.05)), each = visits)
  d$height <- round(size * (72 + 8.5 * d$age - 0.2 * d$age^2) + rnorm(nrow(d), 0, 0.5), 1)
  d
}

growth_fit <- function(d) svr_trim(height ~ sex + age, d, time = ~age, subject = ~child)

test_that("a height that is right for some other child is found, in any order", {
  d <- children()
  expect_length(growth_fit(d)$removed, 0)
  wrong <- c(9L, 100L, 243L)
  d$height[wrong] <- d$height[wrong] + c(7, -7, 8)
  expect_length(intersect(svr_trim(height ~ sex + poly(age, 2), d)$removed, wrong), 0)
  fit <- growth_fit(d)
  expect_identical(fit$removed, wrong)
  expect_lt(max(abs(outliers(fit, TRUE)$expected - children()$height)[wrong]), 2)
  shuffle <- sample(nrow(d))
  expect_equal(growth_fit(d[shuffle, ])$verdict$scores[order(shuffle)], fit$verdict$scores)
  lines <- regression_panels(fit, NULL)$data$lines
  front <- Filter(function(line) line$key[1] == "Flagged subjects", lines)
  expect_identical(front[[1]]$y, d$height[c(241:242, 244:246)])
})

test_that("the held-out means are those of the mixed model", {
  d <- children(2, 30)[c("child", "height", "age")]
  d$height <- d$height - ave(d$height, d$child) + rep(rnorm(30, 0, 40), each = 6)
  fit <- svr_trim(height ~ 1, d, subject = ~child)
  record <- function(name) fit$detector[[paste0("subjects/", name)]]
  v <- record("variances")
  centre <- record("form")[2] + record("form")[3] * record("coefficients")
  # With no times, all terms but the slope and the noise are one random intercept.
  between <- sum(v[c(1, 3:6)])
  others <- (ave(d$height, d$child, FUN = sum) - d$height) / 5
  shrunk <- centre + between / (between + v[7] / 5) * (others - centre)
  near <- abs(others - centre) < 50
  expect_equal(fit$verdict$expected[near], shrunk[near], tolerance = 1e-4)
  spreads <- summary(stats::aov(height ~ child, d))[[1]][["Mean Sq"]]
  expect_equal(v[7] * record("form")[3]^2, spreads[2], tolerance = 0.2)
})

test_that("two visits that disagree are suspects, unless the population decides", {
  added <- data.frame(
    child = c("x", "x", "y", "y", "z", "w"), age = c(6, 6.2, 6, 6.2, 6, 6), sex = "f",
    height = c(109, 124, 116, 250, 116, 11.6)
  )
  fit <- growth_fit(rbind(added, children()))
  expect_identical(
    outliers(fit, all = TRUE)$status[1:6],
    c("suspect", "suspect", "kept", "removed", "kept", "removed")
  )
})

test_that("an erratic subject and a far one get more room", {
  d <- children(3, visits = 12)
  d$height[1:12] <- d$height[1:12] + rnorm(12, 0, 2.5)
  d$height[13:24] <- 1.6 * d$height[13:24]
  d$height[30] <- d$height[30] + 6
  expect_identical(growth_fit(d)$removed, 30L)
})

test_that("new visits continue their subject, and a new subject is judged by the others", {
  d <- children(4)
  last <- !duplicated(d$child, fromLast = TRUE)
  fit <- growth_fit(d[!last & d$child != "c01", ])
  new <- d[last | d$child == "c01", ]
  expect_identical(nrow(outliers(fit, newdata = new)), 0L)
  new$height[c(3, 20)] <- new$height[c(3, 20)] + 10
  expect_setequal(outliers(fit, newdata = new)$row, c(3, 20))
  inches <- transform(d[last, ], height = height / 2.54)
  expect_warning(found <- outliers(fit, newdata = inches), class = "svrtrim_warning_batch")
  expect_identical(nrow(found), 0L)
})

test_that("many sensors in one table are each a series, beside short records", {
  set.seed(5)
  lengths <- c(1000, 300, 300, rep(5, 20), 1)
  d <- data.frame(sensor = rep(seq_along(lengths), lengths), t = sequence(lengths))
  d$y <- 10 * d$sensor + ave(rnorm(nrow(d), 0, 0.2), d$sensor, FUN = cumsum)
  d$y[1101:1115] <- d$y[1101:1115] + 5
  d$y[c(500, 1603)] <- d$y[c(500, 1603)] - 5
  fit <- svr_trim(y ~ 1, d, time = ~t, subject = ~sensor)
  expect_identical(fit$removed, c(500L, 1101:1115, 1603L))
  next_rows <- transform(d[c(1000, 1300), ], t = t + 1, y = y + c(0, 6))
  expect_identical(outliers(fit, newdata = next_rows)$row, 2L)
  # With no times, a large group is judged by its level.
  d$y <- 10 * d$sensor + rnorm(nrow(d)) + 9 * (seq_len(nrow(d)) == 77)
  grouped <- svr_trim(y ~ 1, d, subject = ~sensor)
  expect_identical(outliers(grouped)$row[1], 77L)
  expect_lte(length(grouped$removed), 2)
  expect_false("event" %in% names(outliers(grouped)))
})

test_that("an audit finds a value that belongs to another subject", {
  d <- children()
  d$height[c(100, 7)] <- c(d$height[100] - 7, NA)
  expect_false(100 %in% outliers(audit_table(d))$row)
  expect_identical(outliers(audit_table(d, time = "age", subject = ~child))$row, 100L)
})
