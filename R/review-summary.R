# The top of a review page: what was checked, what was not, and what was found.

# `shown`: how many findings the page holds.
page_summary <- function(reviewed, shown) {
  tags <- htmltools::tags
  panel <- function(heading, words) {
    words <- page_text(gsub("`", "", words, fixed = TRUE))
    details <- tags$ul(lapply(words[-1], tags$li))
    tags$section(tags$h2(heading), tags$p(class = "headline", words[1]), details)
  }
  total <- max(reviewed$found$finding, 0)
  notices <- c(reviewed$moved, if (shown < total) {
    paste0(
      "This page has only the worst ", count_of(shown), " of the ", count_of(total, "finding"),
      ". The rest are not shown, and are not in the file that it saves."
    )
  })
  htmltools::tagList(
    panel("Checked", checked_words(reviewed)), panel("Not checked", unchecked_words(reviewed)),
    panel("Found", found_words(reviewed$found)),
    lapply(page_text(gsub("`", "", notices, fixed = TRUE)), tags$p, class = "notice")
  )
}

checked_words <- function(reviewed) {
  rows <- nrow(reviewed$frame) - sum(!is.na(reviewed$unjudged))
  c(
    paste0(count_of(rows, "row"), ", ", count_of(length(reviewed$checked), "column")),
    if (length(reviewed$checked) > 0) paste0(listing(reviewed$checked, most = 20), "."),
    reviewed$method
  )
}

unchecked_words <- function(reviewed) {
  columns <- Filter(length, reviewed$unchecked)
  rows <- if (!is.null(reviewed$unjudged)) split(seq_along(reviewed$unjudged), reviewed$unjudged)
  if (length(rows) > 4) {
    rows <- rows[order(-lengths(rows))]
    rows <- c(rows[1:3], list("other reasons" = unlist(rows[-(1:3)], use.names = FALSE)))
  }
  rows <- c(lengths(rows), reviewed$left_out[which(reviewed$left_out > 0)])
  nothing <- if (is.null(reviewed$scope)) "Nothing was left out" else "Other columns"
  counts <- c(column = sum(lengths(columns)), row = sum(rows))
  counts <- unlist(Map(count_of, counts, names(counts))[counts > 0])
  c(
    if (length(counts) > 0) paste(counts, collapse = ", ") else nothing,
    sprintf("%s: %s.", vapply(columns, listing, "", most = 10), names(columns)),
    sprintf("%s: %s.", vapply(rows, count_of, "", "row"), names(rows)),
    reviewed$scope, "A wrong value that looks ordinary cannot be found."
  )
}

found_words <- function(found) {
  if (nrow(found) == 0) return("No findings")
  meanings <- c(
    removed = "likely wrong: left out or repaired, unless you mark them right.",
    suspect = "suspect: kept, unless you mark them wrong.",
    kept = "untidy: the row is kept, and the value can be tidied.",
    decided = "decided in an earlier review."
  )
  first <- found[!duplicated(found$finding), ]
  counts <- table(factor(first$status, names(meanings)))
  c(
    paste(count_of(nrow(first), "finding"), "in", count_of(length(unique(found$row)), "row")),
    paste(count_of(as.vector(counts)), meanings)[counts > 0]
  )
}
