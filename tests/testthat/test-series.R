# Ten days of a logger, every half hour
logger <- function(seed = 1, n = 480) {
  set.seed(seed)
  hours <- seq_len(n) / 2
  heat <- 10 + 2 * sin(2 * pi * hours / 24) + cumsum(rnorm(n, 0, 0.05)) + rnorm(n, 0, 0.3)
  level <- as.numeric(stats::filter(rnorm(n, 0, 0.05), 0.9, "recursive"))
  data.frame(
    stamp = as.POSIXct("2021-03-01", tz = "UTC") + 3600 * hours, heat,
    oxygen = round(12 - 0.3 * heat + level + rnorm(n, 0, 0.03), 3)
  )
}

faulty <- function(d = logger()) {
  d$oxygen[50] <- d$oxygen[50] + 2
  d$oxygen[121:135] <- d$oxygen[120]
  d$oxygen[201:220] <- d$oxygen[201:220] - 1.5
  d$oxygen[c(300:302, 400)] <- -9999
  d$oxygen[350] <- 10 * d$oxygen[350]
  d
}
faults <- c(50L, 121:135, 201:220, 300:302, 350L, 400L)

removed_from <- function(y, t = seq_along(y)) svr_trim(y ~ 1, data.frame(y, t), time = ~t)$removed

test_that("each kind of event is found, numbered and counted", {
  expect_length(svr_trim(oxygen ~ heat, logger(), time = ~stamp)$removed, 0)
  fit <- svr_trim(oxygen ~ heat, faulty(), time = ~stamp)
  rows <- outliers(fit, all = TRUE)
  expect_identical(which(rows$outlier), faults)
  runs <- rle(rows$event[faults])
  expect_identical(runs$lengths, c(1L, 15L, 20L, 3L, 1L, 1L))
  expect_identical(
    rows$kind[faults][cumsum(runs$lengths)], c("spike", "stuck", "offset", "code", "spike", "code")
  )
  expect_true(all(is.na(rows$event[rows$status == "kept"])))
  expect_lt(max(rows$p_value[faults]), 1e-3)
  expect_lt(max(abs(rows$expected - logger()$oxygen)[faults]), 0.4)
  expect_equal(coef(fit)[["heat"]], -0.3, tolerance = 0.1)
  said <- paste(trimws(capture.output(print(fit))), collapse = " ")
  expect_match(said, "6 events (2 spikes, 1 stuck run, 1 offset and 2 codes)", fixed = TRUE)
  expect_match(removal_note(fit), "neighbours in time")
})

test_that("the order of the rows, the units and the threads change nothing", {
  d <- faulty()
  d$stamp[11:12] <- d$stamp[10]
  judge <- function(data, ...) {
    expect_warning(
      fit <- svr_trim(oxygen ~ heat, data, time = ~stamp, ...), "repeated",
      class = "svrtrim_warning_data"
    )
    outliers(fit, all = TRUE)[c("status", "score", "event", "kind")]
  }
  rows <- judge(d)
  shuffle <- sample(nrow(d))
  expect_equal(judge(d[shuffle, ])[order(shuffle), ], rows, ignore_attr = TRUE)
  expect_identical(judge(d, control = svr_control(threads = 1)), rows)
  other <- transform(d, oxygen = 1000 * oxygen, heat = heat / 50, stamp = as.double(stamp) / 60)
  expect_identical(judge(other)[-2], rows[-2])
})

test_that("real steps, storms, holidays and states of rest are kept", {
  set.seed(2)
  t <- 1:700
  noise <- function(sd) rnorm(700, 0, sd)
  steps <- c(0, 1.5, 0.5, 2)[findInterval(t, c(130, 260, 390)) + 1]
  expect_length(removed_from(steps + noise(0.05)), 0)
  storms <- stats::filter(replace(numeric(700), c(90, 300, 520), c(30, 8, 15)), 0.8, "recursive")
  expect_length(removed_from(20 + as.numeric(storms) + noise(0.2)), 0)
  expect_length(removed_from(round(rbinom(700, 1, 0.2) * rexp(700, 0.2), 1)), 0)
  expect_length(removed_from(pmax(round(500 * sin(2 * pi * t / 48) + noise(10)), 0)), 0)
  expect_length(removed_from(rep(round(cumsum(rnorm(70)), 1), each = 10)), 0)
  expect_length(removed_from(rpois(700, 0.7)), 0)

  riders <- data.frame(day = as.Date("2021-01-03") + t, n = c(40, rep(100, 5), 50)[t %% 7 + 1])
  riders$n <- replace(riders$n + noise(2), c(99, 358, 500), c(45, 38, 1000))
  fit <- svr_trim(n ~ 1, riders, time = ~day)
  expect_identical(fit$removed, 500L)
  expect_match(outliers(fit, all = TRUE)$reason[c(99, 358)], "another time")
  expect_output(print(fit), "season of 7 days")
})

test_that("a second state and an open end are suspects, with a warning", {
  set.seed(3)
  heater <- rnorm(1500, 20, 0.1)
  on <- c(outer(0:11, cumsum(sample(80:140, 10)), "+"))
  heater[on] <- heater[on] + 5
  expect_warning(gone <- removed_from(heater), "second state", class = "svrtrim_warning_trimming")
  expect_length(gone, 0)
  rule <- rule_robust(crowds = "any")
  expect_setequal(svr_trim(heater ~ 1, time = seq_along(heater), rule = rule)$removed, on)
  expect_warning(gone <- removed_from(rnorm(300) + 50 * (1:300 > 290)), "real step")
  expect_length(gone, 0)
})

test_that("a change of clocks, a monthly peak, closed days and a compass are no errors", {
  set.seed(7)
  t <- as.POSIXct("2021-10-20", tz = "Europe/London") + 3600 * (1:720)
  expect_length(removed_from(10 * (as.POSIXlt(t)$hour %in% 8:17) + rnorm(720, 0, 0.3), t), 0)
  days <- as.Date("2021-01-01") + 0:699
  expect_length(removed_from(rnorm(700, 100) + 30 * (format(days, "%d") == "01"), days), 0)
  expect_length(removed_from(rnorm(700, 100, 10) * (1:700 %% 7 > 0), days), 0)
  expect_lt(length(suppressWarnings(removed_from(cumsum(rnorm(2000, 0, 15)) %% 360))), 20)
})

test_that("errors do not hide by being many", {
  set.seed(8)
  y <- 50 + as.numeric(stats::filter(rnorm(500), 0.8, "recursive"))
  some <- sort(sample(500, 50))
  expect_gt(mean(some %in% removed_from(replace(y, some, y[some] + 20))), 0.9)
  expect_identical(removed_from(replace(y, some, 0)), some)
  expect_identical(removed_from(replace(y, 200:240, runif(41, 100, 1000))), 200:240)
  expect_identical(removed_from(replace(y, 100:102, c(90, 5, 110))), 100:102)
})

test_that("a season hides no error, whatever its period, and across gaps", {
  set.seed(4)
  t <- sort(sample(1500, 1350))
  y <- 5 * rnorm(17)[t %% 17 + 1] + rnorm(1350, 0, 0.2)
  expect_identical(removed_from(y + 3 * (seq_along(y) == 700), t), 700L)
  t <- as.POSIXct("2021-01-01", tz = "UTC") + cumsum(rexp(600, 1 / 14400))
  y <- 5 * sin(2 * pi * as.double(t) / 86400) + rnorm(600, 0, 0.2)
  expect_identical(removed_from(y + 3 * (seq_along(y) == 300), t), 300L)
})

test_that("new rows continue the series", {
  d <- logger(5, 600)
  fit <- unserialize(serialize(svr_trim(oxygen ~ heat, d[1:480, ], time = ~stamp), NULL))
  later <- d[481:600, ]
  expect_identical(nrow(outliers(fit, newdata = later)), 0L)
  later$oxygen[c(1, 40)] <- later$oxygen[c(1, 40)] + 1.5
  later$oxygen[71:85] <- later$oxygen[70]
  found <- outliers(fit, newdata = later)
  expect_setequal(found$row, c(1, 40, 71:85))
  expect_setequal(found$kind, c("spike", "stuck"))
  expect_identical(outliers(fit, newdata = later[1, ])$row, 1L)
  expect_identical(nrow(cleaned(fit, newdata = later)), 103L)
  expect_warning(outliers(fit, newdata = transform(d[481:600, ], oxygen = 10 * oxygen)), "step")

  later$stamp[5] <- NA
  expect_match(outliers(fit, TRUE, later)$reason[5], "`time` is missing")
  expect_error(outliers(fit, newdata = later[-1]), "needs `stamp`", class = "svrtrim_error_data")
  later$stamp <- as.double(later$stamp)
  expect_error(outliers(fit, newdata = later), "Convert it", class = "svrtrim_error_data")
  fit$detector[["1/slopes"]] <- c(1, 2)
  expect_error(outliers(fit, newdata = d), class = "svrtrim_error")
})

test_that("a repair undoes a slip and blanks a code, and imputes nothing", {
  d <- faulty()
  d$heat[30] <- -999
  fit <- svr_trim(oxygen ~ heat, d, time = ~stamp)
  cells <- wrong_values(fit)
  cells <- cells[match(c(30, 300, 350, 125), cells$row), ]
  expect_identical(cells$column, c("heat", rep("oxygen", 3)))
  expect_identical(cells$cause, c(rep("missing-value code", 2), "decimal shift", "unknown"))
  expect_identical(cells$kind, c("code", "code", "spike", "stuck"))
  mended <- suppressMessages(cleaned(fit, d, "repair"))
  blanked <- replace(d$oxygen, c(300:302, 400), NA)
  expect_equal(mended$oxygen, replace(blanked, 350, logger()$oxygen[350]))
  expect_identical(which(is.na(mended$heat)), 30L)

  d <- transform(logger(), oxygen = replace(oxygen, 350, 10 * oxygen[350]))
  logged <- wrong_values(svr_trim(log(oxygen) ~ heat, d, time = ~stamp))
  expect_equal(logged$suggestion[logged$row == 350], logger()$oxygen[350])
})

test_that("odd series and rules get a message, and never a crash", {
  expect_warning(removed_from(c(1, 2, 50, 3)), "Too few", class = "svrtrim_warning_trimming")
  expect_length(suppressWarnings(removed_from(rep(3, 50))), 0)
  expect_length(removed_from(0.1 * (1:200)), 0)
  expect_identical(removed_from(replace(0.1 * (1:200), 77, 30)), 77L)
  set.seed(6)
  expect_identical(removed_from(replace(rnorm(100), 9, 1e200)), 9L)
  expect_warning(gone <- removed_from(replace(rnorm(100), 9, 40), rep(1, 100)), "repeated")
  expect_identical(gone, 9L)
  d <- faulty()
  for (rule in list("thesis", rule_robust(spread = ~heat))) {
    expect_error(
      svr_trim(oxygen ~ heat, d, time = ~stamp, rule = rule), class = "svrtrim_error_unsupported"
    )
  }
  expect_false(50 %in% svr_trim(oxygen ~ heat, d, time = ~stamp, keep = 50)$removed)
})

test_that("the plot draws every flagged row, with a code at its edge", {
  fit <- svr_trim(oxygen ~ heat, faulty(), time = ~stamp)
  panels <- regression_panels(fit, NULL)
  expect_length(panels, 1)
  expect_true(all(faults %in% panels$data$points$row))
  expect_gt(panels$data$ylim[1], 0)
  withr::local_pdf(NULL)
  expect_identical(plot(fit, which = 1:4), fit)
})

test_that("an audit judges each column by its neighbours, and keeps a storm", {
  d <- logger(9, 600)
  d$mud <- round(20 + c(stats::filter(400 * (1:600 == 260), 0.7, "recursive")) + rnorm(600), 1)
  past <- faulty(d[1:480, ])
  audit <- audit_table(past, time = ~stamp)
  cells <- wrong_values(audit)
  removed <- cells[cells$status == "removed", ]
  expect_setequal(removed$row, faults)
  expect_identical(unique(removed$column), "oxygen")
  expect_identical(removed$kind[match(c(50, 125, 210), removed$row)], c("spike", "stuck", "offset"))
  expect_match(removed$evidence[removed$row == 50], "^`oxygen` is [0-9.]+, where its neighbours")
  expect_equal(suppressMessages(cleaned(audit, past, "repair"))$oxygen[350], d$oxygen[350])

  later <- d[481:600, ]
  later$oxygen[41:55] <- later$oxygen[40]
  found <- outliers(audit, newdata = later)
  expect_setequal(found$row, 41:55)
  expect_error(wrong_values(audit, newdata = later[-1]), "needs `stamp`", class = "svrtrim_error")
  expect_error(audit_table(past, time = ~ format(stamp)), "as.POSIXct", class = "svrtrim_error")
})
