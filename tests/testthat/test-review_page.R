test_that("a page holds the findings of a regression, a classifier and an audit", {
  set.seed(1)
  table <- parcels_with_slips()
  table$zone[which(table$zone == "island")[20]] <- "city"
  results <- list(
    svr_trim(log(fee) ~ weight + I(weight^2) + days, table, id = ~parcel),
    svc_trim(zone ~ days, table, id = ~parcel), audit_table(table, id = ~parcel)
  )
  for (result in results) {
    found <- wrong_values(result, suspects = TRUE)
    page <- page_contents(local_page(result))
    expect_gt(nrow(found), 0)
    expect_setequal(
      paste(page$findings$label, page$findings$evidence), paste(found$parcel, found$evidence)
    )
    expect_false(is.unsorted(match(page$findings$status, c("removed", "suspect", "kept"))))
    expect_identical(page$keys, c("row", "name", "parcel"))
  }
})

test_that("the rows beside a finding are sound, and like it in what bears on its column", {
  set.seed(1)
  table <- parcels_with_slips(5000)
  table[paste0("noise", 1:10)] <- stats::rnorm(50000)
  audit <- audit_table(table, id = ~parcel)
  page <- page_contents(local_page(audit))
  finding <- match(table$parcel[10], page$findings$label)
  rows <- match(page$rows[page$rows[, 1] == finding, 4], table$parcel)
  expect_identical(rows[1], 10L)
  expect_length(rows, 5)
  expect_lt(max(abs(table$fee[rows[-1]] - table$fee[10] / 10)), 3)
  expect_false(any(rows[-1] %in% wrong_values(audit)$row))
})

test_that("in a panel they are of the same firm", {
  set.seed(1)
  panel <- data.frame(firm = rep(paste0("f", 1:1500), 8), x = stats::rnorm(12000))
  panel$y <- rep(stats::rnorm(1500, 50, 10), 8) + panel$x + stats::rnorm(12000)
  panel$y[77] <- 500
  page <- page_contents(local_page(svr_trim(y ~ x | firm, panel)))
  expect_identical(panel$firm[as.integer(page$rows[page$rows[, 1] == 1, 4])], rep("f77", 5))
})

test_that("a page holds no row and no column but those that it shows", {
  set.seed(1)
  table <- parcels_with_slips(3000)
  table$parcel <- paste0("P", table$parcel, "Q")
  table$customer <- paste("Secret name", seq_len(3000))
  fit <- svr_trim(fee ~ weight + days, table, id = ~parcel)
  for (result in list(audit_table(table, id = ~parcel), fit)) {
    file <- local_page(result)
    source <- page_source(file)
    shown <- page_contents(file)$rows[, 4]
    expect_setequal(regmatches(source, gregexpr("P[0-9]{5}Q", source))[[1]], shown)
    expect_length(shown, 5 * nrow(wrong_values(result, suspects = TRUE)))
    expect_no_match(source, "Secret")
  }
})

test_that("past its limit a page takes the worst, and says so", {
  set.seed(1)
  table <- parcels_with_slips(1000, 1:12 * 10)
  table$fee[500] <- 1e5
  fit <- svr_trim(fee ~ weight + days, table)
  file <- local_page(fit, most = 5)
  expect_identical(page_contents(file)$findings$label, wrong_values(fit)$name[1:5])
  expect_match(page_source(file), paste("only the worst 5 of the", nrow(wrong_values(fit))))
  expect_no_match(page_source(local_page(fit)), "only the worst")
})

test_that("a page says what was not checked", {
  set.seed(1)
  table <- parcels_with_slips()
  table$days[1:3] <- NA
  table$remark <- paste("no.", 1:300)
  expect_match(page_source(local_page(audit_table(table, id = ~parcel))), "<li>remark: ")
  fit <- svr_trim(fee ~ weight + days, table, weights = rep(1:0, c(298, 2)), subset = -(4:8))
  source <- page_source(local_page(fit))
  counts <- c("290 rows, 3 columns", "3 rows: a value", "2 rows: it has no", "5 rows: outside")
  for (words in counts) expect_match(source, words)
})

test_that("a page that cannot be made is refused with the cause", {
  skip_if_not_installed("htmltools")
  skip_if_not_installed("jsonlite")
  fit <- svr_trim(Volume ~ Girth, datasets::trees)
  file <- withr::local_tempfile(fileext = ".html")
  refused <- function(call, words) expect_error(call, words, class = "svrtrim_error")
  refused(review_page(fit), "`file` is missing")
  refused(review_page(fit, tempdir()), "path of a file")
  refused(review_page(fit, file.path(file, "review.html")), "folder exists")
  refused(review_page(datasets::trees, file), "audit_table")
  refused(review_page(svr(Volume ~ Girth, datasets::trees), file), "did not look")
  refused(review_page(fit, file, title = NA), "`title`")
  refused(review_page(fit, file, most = 0), "`most`")
  expect_false(file.exists(file))
})

test_that("a page of a batch says that it has moved", {
  set.seed(1)
  fit <- svr_trim(fee ~ weight + days, parcels(), id = ~parcel)
  batch <- parcels_with_slips()
  page <- page_contents(local_page(fit, newdata = batch))
  expect_true(all(batch$parcel[1:4 * 10] %in% page$findings$label))
  batch$fee <- 100 * batch$fee
  expect_warning(file <- local_page(fit, newdata = batch), class = "svrtrim_warning_batch")
  expect_match(page_source(file), "has moved as a whole: fee is about")
  expect_null(page_contents(file)$findings$offer)
})

test_that("an id that is not valid text is shown, and its decision is applied", {
  skip_if_not(l10n_info()[["UTF-8"]], "no UTF-8 here")
  set.seed(1)
  table <- parcels_with_slips()
  table$parcel[10] <- "caf\xe9"
  audit <- audit_table(table, id = ~parcel)
  shown <- grep("^caf", page_contents(local_page(audit))$lines[, 5], value = TRUE)
  decision <- data.frame(parcel = shown, column = "fee", decision = "right")
  expect_true("10" %in% row.names(cleaned(audit, table, decisions = decision)))
})

test_that("numbers in a column of text are shown as typed, and plotted as numbers", {
  set.seed(1)
  table <- transform(parcels_with_slips(), fee = sprintf("$%.2f", fee))
  page <- page_contents(local_page(audit_table(table, id = ~parcel)))
  finding <- match(table$parcel[10], page$findings$label)
  expect_identical(page$findings$plot[finding], "spread")
  expect_identical(page$rows[page$rows[, 1] == finding, 5][1], table$fee[10])
})

test_that("a duplicate is shown beside its twin, however long the table", {
  set.seed(1)
  table <- parcels(6000)
  page <- page_contents(local_page(audit_table(table[c(1:6000, 4321), ], id = ~parcel)))
  finding <- which(page$findings$cause == "duplicate" & page$findings$status == "removed")
  expect_identical(page$rows[page$rows[, 1] %in% finding, 4][1:2], rep(table$parcel[4321], 2))
})

test_that("a run is one finding, shown between its neighbours, with a line for each of its rows", {
  set.seed(1)
  readings <- data.frame(hour = sample(200))
  readings$level <- readings$hour + stats::rnorm(200) + 900 * readings$hour %in% 101:110
  reviewed <- reviewed_table(svr_trim(level ~ hour, readings), NULL, NULL, environment())
  run <- reviewed$found[reviewed$found$column %in% "level" & reviewed$found$value > 900, ]
  run[c("event", "kind", "finding")] <- list(1L, "offset", NA)
  run$finding <- finding_numbers(run)
  reviewed[c("found", "time")] <- list(run, "hour")
  page <- page_data(reviewed, Inf)
  expect_identical(page$findings$plot, "series")
  expect_identical(readings$hour[as.integer(page$lines[, 3])], 101:110)
  expect_identical(page$rows[, 5], as.character(c(99:102, NA, 110:112)))
})
