# Drives a review page in a real browser, with real clicks and keys. Nothing waits for a fixed time.

chromium_path <- function() {
  programs <- c("chromium", "chromium-browser", "google-chrome")
  found <- c(Sys.getenv("CHROMOTE_CHROME"), Sys.which(programs))
  unname(found[nzchar(found)][1])
}

skip_without_browser <- function() {
  testthat::skip_on_cran()
  for (package in c("chromote", "htmltools", "jsonlite")) testthat::skip_if_not_installed(package)
  testthat::skip_if(is.na(chromium_path()), "Chromium is not installed")
}

# A browser with an empty profile, which closes when `home` ends
local_browser <- function(home = parent.frame()) {
  withr::local_options(chromote.timeout = 120, .local_envir = home)
  # chromote picks its port at random, and seeded tests that run at once would pick the same.
  withr::local_preserve_seed()
  set.seed(Sys.getpid())
  flags <- c(
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--disable-lcd-text",
    paste0("--user-data-dir=", withr::local_tempdir(.local_envir = home)),
    if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  browser <- chromote::Chromote$new(chromote::Chrome$new(chromium_path(), flags))
  browser$default_timeout <- 120
  withr::defer(browser$close(), home)
  browser
}

# A tab that shows a file, and records its `errors` and `requests`
local_tab <- function(browser, file, width = 1280, height = 800, home = parent.frame()) {
  tab <- new.env()
  tab$session <- session <- browser$new_session(width = width, height = height)
  withr::defer(session$close(), home)
  session$default_timeout <- 120
  tab$errors <- tab$requests <- character()
  tab$downloads <- withr::local_tempdir(.local_envir = home)
  tab$url <- paste0("file://", normalizePath(file, "/"))
  record <- function(name, text) tab[[name]] <- c(tab[[name]], text)
  session$Runtime$exceptionThrown(callback_ = function(e) {
    record("errors", e$exceptionDetails$exception$description)
  })
  session$Runtime$consoleAPICalled(callback_ = function(e) record("errors", e$type))
  session$Log$entryAdded(callback_ = function(e) record("errors", e$entry$text))
  session$Network$requestWillBeSent(callback_ = function(e) record("requests", e$request$url))
  for (domain in c("Runtime", "Log", "Network")) session[[domain]]$enable()
  browser$Browser$setDownloadBehavior("allow", downloadPath = tab$downloads)
  session$Emulation$setFocusEmulationEnabled(TRUE)
  withr::defer(run_script(tab, "localStorage.clear()"), home)
  visit(tab)
}

# Opens the tab's file, or reloads it
visit <- function(tab) {
  loaded <- tab$session$Page$loadEventFired(wait_ = FALSE)
  tab$session$Page$navigate(tab$url, wait_ = FALSE)
  tab$session$wait_for(loaded)
  invisible(tab)
}

run_script <- function(tab, ...) {
  answer <- tab$session$Runtime$evaluate(paste0(...), returnByValue = TRUE, awaitPromise = TRUE)
  if (!is.null(answer$exceptionDetails)) stop(answer$exceptionDetails$exception$description)
  unlist(answer$result$value)
}

# A property of each element that a selector matches
read_page <- function(tab, selector, property = "textContent") {
  run_script(tab, "[...document.querySelectorAll(`", selector, "`)].map((e) => e.", property, ")")
}

# The selector of a part of the first card for the row with this id
in_card <- function(tab, id, part) {
  ids <- sub("^[^ ]+ ", "", read_page(tab, ".card .who"))
  paste0("#", read_page(tab, ".card", "id")[match(id, ids)], " ", part)
}

decided <- function(tab) read_page(tab, ".card", "dataset.decision")

wait_until <- function(holds) {
  deadline <- Sys.time() + 120
  while (!holds()) {
    if (Sys.time() > deadline) stop("The browser did not answer.")
    Sys.sleep(0.05)
  }
}

click <- function(tab, selector) {
  centre <- run_script(
    tab, "{ const e = document.querySelector(`", selector, "`);",
    "e.scrollIntoView({ block: 'center' });",
    "const box = e.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }"
  )
  for (type in c("mousePressed", "mouseReleased")) {
    tab$session$Input$dispatchMouseEvent(
      type, centre[1], centre[2], button = "left", clickCount = 1
    )
  }
}

press <- function(tab, ...) {
  for (key in c(...)) {
    text <- if (nchar(key) == 1) key else ""
    tab$session$Input$dispatchKeyEvent("keyDown", key = key, text = text)
    tab$session$Input$dispatchKeyEvent("keyUp", key = key)
  }
}

type_into <- function(tab, selector, text) {
  click(tab, selector)
  tab$session$Input$insertText(text)
}

choose_filter <- function(tab, name, value) {
  run_script(
    tab, "{ const e = document.getElementById('filter-", name, "'); e.value = ",
    jsonlite::toJSON(value, auto_unbox = TRUE), "; e.dispatchEvent(new Event('input')) }"
  )
}

# Presses the button that saves, and returns the path of the file
save_decisions <- function(tab) {
  saved <- function() dir(tab$downloads, "[.]csv$", full.names = TRUE)
  unlink(saved())
  click(tab, "#save")
  wait_until(function() length(saved()) == 1 && file.size(saved()) > 0)
  saved()
}

# Chooses a file to load, and returns the page's report on it
load_decisions <- function(tab, path) {
  run_script(tab, "document.getElementById('report').replaceChildren()")
  input <- tab$session$Runtime$evaluate("document.getElementById('file')")$result$objectId
  tab$session$DOM$setFileInputFiles(list(normalizePath(path)), objectId = input)
  wait_until(function() nzchar(read_page(tab, "#report")))
  read_page(tab, "#report p, #report li")
}

expect_quiet_page <- function(tab) {
  testthat::expect_identical(tab$errors, character())
  testthat::expect_identical(unique(tab$requests[!startsWith(tab$requests, "data:")]), tab$url)
}
