# The result of a call, and the classes and messages of its warnings
with_warnings <- function(call) {
  caught <- list()
  value <- withCallingHandlers(call, warning = function(warning) {
    caught[[length(caught) + 1]] <<- warning
    invokeRestart("muffleWarning")
  })
  classes <- vapply(caught, function(warning) class(warning)[1], "")
  list(value = value, classes = classes, messages = vapply(caught, conditionMessage, ""))
}

expect_moved <- function(call, words) {
  result <- with_warnings(call)
  testthat::expect_identical(result$classes, "svrtrim_warning_batch")
  testthat::expect_match(result$messages, words)
  result$value
}

set.seed(1)
january <- parcels(1000)
february <- parcels_with_slips(1000, 1:5)
fit <- svr_trim(fee ~ weight + days + zone, january)

test_that("half a standard deviation is seen in any kind of column, and chance is not", {
  draws <- list(
    stats::rnorm, stats::runif, stats::rlnorm, function(n) stats::rpois(n, 0.3),
    function(n) sample(5, n, replace = TRUE), function(n) stats::rbinom(n, 1, 0.05)
  )
  moves <- function(old, new) length(batch_moves(batch_profile(list(x = old)), list(x = new)))
  set.seed(1)
  for (draw in draws) {
    for (side in c(-0.5, 0.5)) {
      expect_identical(moves(draw(1000), draw(1000) + side * stats::sd(draw(1e4))), 1L)
    }
  }
  expect_identical(moves(stats::rpois(1000, 0.3), stats::rpois(1000, 0.3 + sqrt(0.3) / 2)), 1L)
  draws <- c(draws, function(n) sample(letters, n, replace = TRUE, prob = 1 / 1:26))
  for (sizes in list(c(50, 1000), c(1000, 30), c(1000, 1000))) {
    alarms <- replicate(40, vapply(draws, function(f) moves(f(sizes[1]), f(sizes[2])), 0))
    expect_lte(mean(alarms), 0.05)
  }
})

test_that("wrong values in a batch are findings, and no move", {
  set.seed(2)
  batch <- parcels_with_slips(1000, 1:80)
  expect_no_warning(found <- wrong_values(fit, newdata = batch, suspects = FALSE))
  expect_true(all(1:80 %in% found$row))
})

test_that("neither rows with gaps nor the rounding of an exact relation pass for a move", {
  gappy <- function(table) transform(table, days = replace(days, weight > 12, NA))
  partial <- svr_trim(fee ~ weight + days, gappy(january))
  expect_no_warning(outliers(partial, all = TRUE, newdata = gappy(february)))
  exact <- function(table) transform(table, fee = weight / 3 + days / 7)
  summed <- suppressWarnings(svr_trim(fee ~ weight + days, exact(january)))
  expect_no_warning(outliers(summed, newdata = exact(february)))
  shifted <- transform(exact(february), fee = fee + 0.01)
  expect_identical(nrow(expect_moved(outliers(summed, newdata = shifted), "0.01 above")), 0L)
})

test_that("a new unit gives one warning, and what is wrong within the batch is still found", {
  cents <- transform(february, fee = 100 * fee)
  words <- "`fee` is about (9.|1[01]0) times as large"
  found <- expect_moved(wrong_values(fit, newdata = cents), words)
  expect_setequal(found$row, 1:5)
  # Undoing a slip would give a value in the old unit.
  expect_false("decimal shift" %in% found$cause)
  expect_identical(expect_moved(cleaned(fit, newdata = cents), words), cents)
  repaired <- expect_moved(cleaned(fit, newdata = cents, action = "repair"), words)
  expect_identical(repaired$fee, cents$fee)
  rows <- expect_moved(outliers(fit, all = TRUE, newdata = cents), words)
  expect_identical(rows$status, rep(c("suspect", "unjudged"), c(5, 995)))

  pounds <- transform(february, weight = 2.2 * weight)
  kept <- expect_moved(cleaned(fit, newdata = pounds), "`weight` is about 2.[1-3] times")
  expect_identical(kept, pounds)
})

test_that("a shift from the model is seen, though the response's own range hides it", {
  for (shift in c(0.25, 2)) {
    shifted <- transform(february, fee = fee + shift)
    found <- expect_moved(wrong_values(fit, newdata = shifted), "`fee` lies about .* above")
    expect_setequal(found$row, 1:5)
  }
  noisy <- transform(february, fee = fee + 3 * sin(1:1000))
  expect_setequal(expect_moved(wrong_values(fit, newdata = noisy), "scatters")$row, 1:5)
})

test_that("a shift along the model is warned of, and hides no finding", {
  heavier <- transform(february, weight = weight + 3, fee = fee + 4.5)
  found <- expect_moved(outliers(fit, newdata = heavier), "`weight` has its middle half")
  expect_setequal(found$row, outliers(fit, newdata = february)$row)
})

test_that("new levels and a missing or empty column give one warning", {
  abroad <- transform(february, zone = replace(zone, 901:1000, "abroad"))
  found <- expect_moved(wrong_values(fit, newdata = abroad), "level \"abroad\" in 10%.*100 rows")
  expect_true(all(1:5 %in% found$row))
  expect_moved(wrong_values(fit, newdata = transform(february, days = NA)), "`days` is empty")
  short <- february[names(february) != "days"]
  expect_identical(nrow(expect_moved(wrong_values(fit, newdata = short), "no column `days`")), 0L)
  expect_identical(expect_moved(cleaned(fit, newdata = short), "no column `days`"), short)
})

test_that("a classifier does not take a new unit for wrong labels", {
  classifier <- svc_trim(zone ~ days, january)
  hours <- transform(february, days = 24 * days)
  expect_identical(expect_moved(cleaned(classifier, newdata = hours), "`days` is about 2"), hours)
  expect_no_warning(cleaned(classifier, newdata = february))
})

test_that("the profile is small, and needs none of the fit's rows", {
  expect_lt(as.numeric(utils::object.size(fit$batch)), 10000)
  bare <- fit
  bare[c("model", "residuals", "fitted.values")] <- NULL
  expect_moved(outliers(bare, newdata = transform(february, fee = fee + 2)), "above the model")
  saved_earlier <- fit
  saved_earlier$batch <- NULL
  expect_moved(outliers(saved_earlier, newdata = transform(february, fee = fee + 2)), "above")
})

test_that("an audit warns once of a batch that has moved, and changes none of its good rows", {
  audit <- audit_table(january, id = ~parcel)
  expect_no_warning(found <- wrong_values(audit, newdata = february))
  expect_true(all(1:5 %in% found$row))
  batches <- list(
    "`fee` is about .* times" = transform(february, fee = 100 * fee),
    "`weight` is about 2" = transform(february, weight = round(2.205 * weight, 1)),
    "`fee` has its middle half" = transform(february, fee = fee + 4.5),
    "new level \"islands\"" = transform(february, zone = replace(zone, 801:1000, "islands")),
    "`days` is missing" = february[names(february) != "days"],
    "no longer fits the" = transform(february, fee = fee + 1),
    "no longer fits" = transform(february, fee = replace(fee, 6:1000, rev(fee[6:1000])))
  )
  for (words in names(batches)) {
    batch <- batches[[words]]
    listed <- expect_moved(outliers(audit, newdata = batch, suspects = TRUE), words)
    expect_lt(nrow(listed), 0.05 * nrow(batch))
    expect_true(all(listed$row[listed$outlier] <= 5))
    mended <- expect_moved(cleaned(audit, newdata = batch, action = "repair"), words)
    expect_identical(as.list(mended[-(1:5), names(batch)]), as.list(batch[-(1:5), ]))
  }
  cents <- batches[[1]]
  found <- expect_moved(wrong_values(audit, newdata = cents, suspects = TRUE), "new unit")
  expect_true(all(1:5 %in% found$row))
})

test_that("an exact relation that a new unit breaks gives no finding for each row", {
  sales <- function(rows) {
    count <- sample(20, rows, replace = TRUE)
    price <- round(stats::runif(rows, 1, 50), 2)
    data.frame(count, price, total = round(count * price, 2))
  }
  set.seed(1)
  audit <- audit_table(sales(500))
  cents <- transform(sales(500), price = 100 * price)
  expect_identical(expect_moved(cleaned(audit, newdata = cents), "`price` is about"), cents)
})
