# Takes the README's picture of a review page, with the installed package, chromote and Chromium.
# Run it from the package's root:
#   Rscript tools/review_figure.R
library(svrtrim)
driver <- new.env()
sys.source("tests/testthat/helper-browser.R", driver)

people <- cbind(person = sprintf("P%03d", 1:200), carData::Davis)
fit <- svr_trim(weight ~ height + sex, people, id = ~person)
page <- review_page(fit, tempfile(fileext = ".html"), title = "Heights and weights")

local({
  tab <- driver$local_tab(driver$local_browser(), page, width = 1100, height = 2400)
  driver$click(tab, ".card .suggested")
  bottom <- driver$read_page(tab, "#finding-1", "getBoundingClientRect().bottom + scrollY")
  area <- list(x = 0, y = 0, width = 1100, height = bottom + 12, scale = 1)
  picture <- tab$session$Page$captureScreenshot(clip = area)
  writeBin(jsonlite::base64_dec(picture$data), "man/figures/README-review.png")
})
