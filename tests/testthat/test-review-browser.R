skip_without_browser()
browser <- local_browser()

set.seed(1)
table <- parcels_with_slips()
table$weight[50] <- -999
audit <- audit_table(table, id = ~parcel)
found <- wrong_values(audit, suspects = TRUE)

test_that("a reviewer filters, decides, undoes, reloads and saves, and R applies the file", {
  tab <- local_tab(browser, local_page(audit))
  expect_identical(read_page(tab, ".card .who"), paste("parcel", found$parcel))

  choose_filter(tab, "cause", "decimal shift")
  expect_setequal(read_page(tab, ".card .who"), paste("parcel", table$parcel[1:4 * 10]))
  click(tab, "#all-right")
  expect_identical(decided(tab), rep("right", 4))
  click(tab, "#undo")
  expect_identical(decided(tab), rep("", 4))
  click(tab, in_card(tab, table$parcel[10], ".right"))
  type_into(tab, in_card(tab, table$parcel[10], ".note"), "Sent by air")
  click(tab, in_card(tab, table$parcel[20], ".suggested"))
  type_into(tab, in_card(tab, table$parcel[30], ".corrected"), "31.25")
  click(tab, in_card(tab, table$parcel[40], ".wrong"))

  visit(tab)
  expect_identical(read_page(tab, "#progress-text"), paste("4 of", nrow(found), "decided"))
  expect_identical(read_page(tab, in_card(tab, table$parcel[10], ".note"), "value"), "Sent by air")
  choose_filter(tab, "decision", "Undecided")
  expect_length(decided(tab), nrow(found) - 4)

  decisions <- utils::read.csv(save_decisions(tab), fileEncoding = "UTF-8-BOM")
  expect_identical(nrow(decisions), nrow(found))
  repaired <- suppressMessages(cleaned(audit, table, "repair", decisions = decisions))
  expect_equal(repaired$fee[1:3 * 10], c(table$fee[10], table$fee[20] / 10, 31.25))
  sorted <- table[order(table$parcel), ]
  fit <- svr_trim(fee ~ days + weight, sorted, id = ~parcel, decisions = decisions)
  expect_identical(table$parcel[1:4 * 10] %in% outliers(fit)$parcel, c(FALSE, FALSE, FALSE, TRUE))
  expect_quiet_page(tab)
})

test_that("the keyboard does it all, and decides nothing while a note is typed", {
  tab <- local_tab(browser, local_page(audit))
  press(tab, "j", "w", "r", "n", "w", "r", "Enter")
  expect_identical(decided(tab)[1:4], c("wrong", "right", "", ""))
  expect_identical(read_page(tab, ".note", "value")[3], "wr")
  press(tab, "c", "7", "Enter", "k", "x")
  expect_identical(decided(tab)[1:3], c("wrong", "", "wrong"))
  press(tab, "u", "u", "u")
  expect_identical(decided(tab)[1:3], c("wrong", "right", ""))
  expect_identical(read_page(tab, ".note", "value")[3], "")

  press(tab, "c", "1", "3", ",", "8", "Enter")
  expect_match(read_page(tab, "#finding-3 .fault"), "not recorded. Type a number")
  expect_true(all(is.na(utils::read.csv(save_decisions(tab))$corrected)))
  expect_quiet_page(tab)
})

test_that("users' text stays text, in the page and through the saved file", {
  skip_if_not(l10n_info()[["UTF-8"]], "no UTF-8 here")
  markup <- "</script><img src=x onerror=console.log(1)><!--"
  odd <- table
  odd$parcel[1:4 * 10] <- c("=1+1", markup, "'@Zoë \"x\",;\ny", "-7")
  names(odd)[5] <- "<b>fee</b> {{ 1 }}"
  audit <- audit_table(odd, id = ~parcel)
  tab <- local_tab(browser, local_page(audit, title = markup))
  expect_identical(read_page(tab, "h1, head title"), rep(markup, 2))
  expect_identical(read_page(tab, in_card(tab, odd$parcel[20], ".column")), names(odd)[5])
  notes <- c("=SUM(A1)", markup, "'quoted", "+44 20")
  for (k in 1:4) {
    click(tab, in_card(tab, odd$parcel[10 * k], ".wrong"))
    type_into(tab, in_card(tab, odd$parcel[10 * k], ".note"), notes[k])
  }
  expect_null(read_page(tab, "img"))

  path <- withr::local_tempfile(fileext = ".csv")
  file.copy(save_decisions(tab), path)
  cells <- unlist(utils::read.csv(path, colClasses = "character"))
  expect_true(all(c("'=1+1", "'=SUM(A1)") %in% cells))
  expect_false(any(grepl("^[-=+@]", cells) & !is_plain_number(cells)))
  changes <- attr(cleaned(audit, odd, "blank", decisions = utils::read.csv(path)), "changes")
  expect_identical(changes$note[match(1:4 * 10, changes$row)], notes)

  run_script(tab, "localStorage.clear()")
  visit(tab)
  expect_match(load_decisions(tab, path), "^Loaded 4 decisions")
  expect_identical(readLines(save_decisions(tab)), readLines(path))
  expect_quiet_page(tab)
})

test_that("a file from a spreadsheet loads, and each line that cannot is named", {
  tab <- local_tab(browser, local_page(audit))
  rows <- c(10, 20, 30, 40, 50, 60)
  typed <- data.frame(
    Parcel = as.integer(table$parcel[rows]), Column = rep(c("fee", "weight"), c(4, 2)),
    Value = c(table$fee[1:3 * 10], 1, -999, 1),
    Decision = c("Wrong ", "", "maybe", rep("right", 3)),
    Corrected = c(NA, 12.5, NA, NA, NA, NA)
  )
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv2(rbind(typed, NA), path, row.names = FALSE, na = "")
  report <- load_decisions(tab, path)
  expect_match(report[1], "^Loaded 3 decisions")
  expect_length(report, 4)
  for (k in 1:3) expect_match(report[k + 1], c("4 .*maybe", "5 .*value is now", "7 .*no such")[k])
  expect_identical(read_page(tab, in_card(tab, table$parcel[20], ".corrected"), "value"), "12.5")
  click(tab, "#undo")
  expect_true(all(decided(tab) == ""))

  writeLines(c("parcel,column,decision,note", "1,fee,right,caf\xe9"), path, useBytes = TRUE)
  expect_match(load_decisions(tab, path)[2], "CSV UTF-8")
  writeLines("a,b\n1,2", path)
  expect_match(load_decisions(tab, path)[2], "no column named parcel or column or decision")
  expect_quiet_page(tab)
})

test_that("a long list has pages, fits a phone, labels its controls and prints whole", {
  set.seed(2)
  fit <- svr_trim(fee ~ days + weight, parcels_with_slips(2000, 1:30 * 50))
  count <- nrow(wrong_values(fit))
  tab <- local_tab(browser, local_page(fit), width = 360, height = 700)
  expect_length(decided(tab), 25)
  expect_lte(run_script(tab, "document.documentElement.scrollWidth"), 360)
  names <- lapply(tab$session$Accessibility$getFullAXTree()$nodes, function(node) {
    if (isTRUE(node$role$value %in% c("button", "textbox", "combobox", "image"))) node$name$value
  })
  expect_gt(length(unlist(names)), 100)
  expect_true(all(nzchar(unlist(names))))
  click(tab, "#next")
  expect_identical(read_page(tab, ".number")[1], "26")
  click(tab, "#all-wrong")
  expect_identical(utils::read.csv(save_decisions(tab))$decision, rep("wrong", count))

  run_script(tab, "onbeforeprint = () => (window.printed = byId('findings').children.length)")
  tab$session$Page$printToPDF(pageRanges = "1")
  expect_equal(run_script(tab, "window.printed"), count)
  expect_quiet_page(tab)
})

test_that("a classifier's label is corrected, and the next page carries the decisions on", {
  flowers <- datasets::iris
  flowers$Species[c(5, 110)] <- c("virginica", "setosa")
  tab <- local_tab(browser, local_page(svc_trim(Species ~ ., flowers)))
  choose_filter(tab, "text", "110")
  click(tab, ".card .suggested")
  choose_filter(tab, "text", "")
  click(tab, in_card(tab, 5, ".right"))
  first <- utils::read.csv(save_decisions(tab))
  fit <- svc_trim(Species ~ ., flowers, decisions = first)
  expect_false(any(c(5, 110) %in% outliers(fit)$row))

  again <- local_tab(browser, local_page(fit))
  second <- utils::read.csv(save_decisions(again))
  settled <- function(lines) {
    lines <- lines[nzchar(lines$decision), ]
    unname(as.list(lines[order(lines$row), c("row", "value", "decision", "corrected")]))
  }
  expect_equal(
    settled(second),
    list(c(5, 110), c("virginica", "setosa"), c("right", "wrong"), c("", "virginica"))
  )
  expect_quiet_page(tab)
  expect_quiet_page(again)
})

test_that("a second tab loses no work, and a browser that cannot keep it says so", {
  file <- local_page(audit)
  one <- local_tab(browser, file)
  other <- local_tab(browser, file)
  click(other, "#finding-1 .wrong")
  wait_until(function() decided(one)[1] == "wrong")
  click(one, "#finding-2 .right")
  wait_until(function() decided(other)[2] == "right")
  expect_identical(decided(visit(other))[1:3], c("wrong", "right", ""))

  expect_true(read_page(other, "#unstored", "hidden"))
  run_script(other, "Storage.prototype.setItem = () => { throw new Error('full') }")
  click(other, "#finding-3 .right")
  expect_false(read_page(other, "#unstored", "hidden"))
  expect_identical(sum(nzchar(utils::read.csv(save_decisions(other))$decision)), 3L)
  expect_quiet_page(other)
})

test_that("a page with no findings says so", {
  tab <- local_tab(browser, local_page(svr_trim(y ~ x, data.frame(x = 1:50, y = 1:50 + sin(1:50)))))
  expect_identical(read_page(tab, ".headline")[3], "No findings")
  expect_true(read_page(tab, "#review", "hidden"))
  expect_quiet_page(tab)
})
