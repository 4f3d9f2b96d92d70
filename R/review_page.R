#' A page on which someone who knows the data settles each finding
#'
#' Writes one HTML file, which opens in any current browser, works offline and makes no request. It
#' says what was checked, what was not and what was found. Each finding then has its row among a few
#' rows like it, the evidence and a small plot. A run in a series is one finding.
#'
#' The reviewer marks a value as wrong or right, or corrects it, and may add a note. That works by
#' mouse or keyboard, singly or for all that a filter shows, and can be undone. The browser keeps
#' the work, and a button saves it as a CSV file. Read that with [read.csv()], and give it as
#' `decisions` to [cleaned()], [svr_trim()], [svc_trim()] or [audit_table()].
#'
#' @section What the file holds:
#' The rows that it shows and no others: each finding's own and four like it, or its neighbours in
#' time. Of those it has the ids and at most eight columns, and for a fit only the model's
#' variables. The plots add counts of a column's values. A finding takes about 1 kB.
#'
#' @section The saved decisions:
#' The CSV file has a line for each row of each finding, decided or not, so it can be finished in a
#' spreadsheet and loaded into the page again. It includes the decisions that `x` was given, so the
#' newest file is the only one to keep. Text that a spreadsheet would run as a formula is saved
#' after an apostrophe, which is taken off when the decisions are read.
#'
#' @param x A fit from [svr_trim()], [svc_trim()] or [svr_tune()], or a result of [audit_table()].
#' @param file String: the path of the file to write. It replaces any file of that name.
#' @param data The data frame or matrix that was fitted, as for [wrong_values()].
#' @param newdata A data frame: a new batch, to review in place of the rows of `x`.
#' @param title String: the page's heading.
#' @param most Whole number, or `Inf`: the most findings to show. Past it the page takes the worst,
#'   and says so.
#' @return `file`, invisibly.
#' @seealso `vignette("review")` goes from a raw table to a reported fit.
#' @examplesIf all(vapply(c("htmltools", "jsonlite"), requireNamespace, NA, quietly = TRUE))
#' flowers <- iris
#' flowers$Sepal.Length[10] <- 49
#' page <- review_page(audit_table(flowers), tempfile(fileext = ".html"), title = "Iris flowers")
#' if (interactive()) browseURL(page)
#' @export
review_page <- function(x, file, data = NULL, newdata = NULL, title = "Data review", most = 5000) {
  if (missing(file)) abort("argument", "`file` is missing. Give a path such as \"review.html\".")
  check_page_file(file)
  if (!is_string(title)) abort_argument("title", "a string", title)
  most <- check_number(most, "most", "count_limit")
  for (package in c("htmltools", "jsonlite")) {
    if (requireNamespace(package, quietly = TRUE)) next
    abort("unsupported", "review_page() needs the package ", package, ". Install it.")
  }
  reviewed <- reviewed_table(x, data, newdata, parent.frame())
  reviewed$found$finding <- finding_numbers(reviewed$found)
  shown <- page_data(reviewed, most)
  shown$file <- paste0(sub("[.]html?$", "", basename(file), TRUE), "-decisions.csv")
  writeLines(enc2utf8(page_html(title, reviewed, shown)), file, useBytes = TRUE)
  invisible(file)
}

is_string <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

check_page_file <- function(file) {
  if (!is_string(file) || !nzchar(file) || dir.exists(file)) {
    abort_argument("file", "the path of a file, such as \"review.html\"", file)
  }
  if (file.access(if (file.exists(file)) file else dirname(file), 2) != 0) {
    abort("argument", "Cannot write \"", file, "\". Check that its folder exists and is writable.")
  }
}

# Each file uses only those before it.
page_scripts <- c("elements", "findings", "decisions", "csv", "plots", "card", "list", "page")
page_styles <- c("page", "controls", "card", "plots", "media")

page_html <- function(title, reviewed, shown) {
  path <- function(name) system.file("review", name, package = "svrtrim", mustWork = TRUE)
  included <- function(include, names) htmltools::tagList(lapply(lapply(names, path), include))
  json <- jsonlite::toJSON(shown, auto_unbox = TRUE, digits = NA)
  as.character(htmltools::htmlTemplate(
    path("page.html"), document_ = FALSE,
    title = page_text(title), subtitle = page_text(reviewed$subtitle),
    summary = page_summary(reviewed, nrow(shown$findings)),
    footer = sprintf("Made on %s with svrtrim %s.", Sys.Date(), utils::packageVersion("svrtrim")),
    # With no "<" in it, no text can end the element that holds the data.
    data = htmltools::HTML(gsub("<", "\\u003c", json, fixed = TRUE)),
    styles = included(htmltools::includeCSS, paste0(page_styles, ".css")),
    scripts = included(htmltools::includeScript, paste0(page_scripts, ".js"))
  ))
}
