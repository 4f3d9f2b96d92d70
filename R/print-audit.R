# An audit as a short list of things to do.

# From so many cells, one slip in one column is told as one finding.
fewest_grouped <- 4

#' @rdname audit_table
#' @param x A result of `audit_table()`.
#' @param n Whole number: the most findings to list.
#' @param ... Ignored.
#' @export
print.svrtrim_audit <- function(x, n = 10, ...) {
  n <- check_number(n, "n", "count_limit")
  cells <- x$cells[x$cells$status == "removed", ]
  rows <- length(unique(cells$row))
  say(paste0(
    "Audit of ", count_of(nrow(x$data), "row"), " and ",
    count_of(sum(!is.na(x$columns$checked)), "column"), ": ",
    if (rows == 0) "no wrong value found" else count_of(rows, "row"),
    if (rows == 1) " has a wrong value" else if (rows > 1) " have a wrong value", "."
  ))
  findings <- c(variant_findings(x), cell_findings(x, cells, n))
  if (length(findings) > 0) {
    writeLines(c("", strwrap(findings, getOption("width"), indent = 2, exdent = 4)))
  }
  notes <- audit_notes(x, any(x$cells$status != "suspect"))
  if (length(notes) > 0) say(c("", notes))
  invisible(x)
}

variant_findings <- function(audit) {
  quoted <- function(labels) {
    # Wrapping the text would hide a doubled space.
    gsub("(?<= ) ", "\\\\x20", encodeString(labels, quote = "\""), perl = TRUE)
  }
  unlist(Map(function(forms, name) {
    rows <- vapply(forms$rows, count_of, "", "row")
    each <- paste0(quoted(forms$label), " for ", quoted(forms$usual), " (", rows, ")")
    paste0("`", name, "` has other spellings: ", listing(each, most = 3), ".")
  }, audit$variants, names(audit$variants)), use.names = FALSE)
}

# A sentence for each slip that recurs, and then for each other row
# `most`: how many sentences to give.
cell_findings <- function(audit, cells, most) {
  second <- cells$cause == "swap" & duplicated(paste(cells$row, pair_key(cells)))
  cells <- cells[!second, ]
  codes <- cells$cause == "missing-value code"
  kinds <- paste(cells$cause, pair_key(cells), ifelse(codes, cells$value, ""))
  recurs <- table(kinds)[kinds] >= fewest_grouped & !cells$cause %in% c("unknown", "undecided")
  groups <- split(which(recurs), kinds[recurs])
  singles <- split(which(!recurs), factor(cells$row[!recurs], unique(cells$row[!recurs])))
  all <- c(groups[order(-lengths(groups))], singles)
  sentences <- vapply(seq_len(min(most, length(all))), function(k) {
    part <- cells[all[[k]], ]
    rows <- sort(unique(part$row))
    labels <- if (is.null(audit$id)) rows else audit_labels(audit, rows)
    if (k <= length(groups)) return(group_finding(part[1, ], labels))
    paste0("Row ", rows, if (!is.null(audit$id)) paste0(" (", labels, ")"), ": ", row_finding(part))
  }, "")
  c(sentences, if (length(all) > most) paste0("... and ", count_of(length(all) - most), " more."))
}

# The column of each cell, or for a swap both columns
pair_key <- function(cells) {
  both <- paste(pmin(cells$column, cells$other), pmax(cells$column, cells$other))
  ifelse(cells$cause == "swap", both, cells$column)
}

audit_labels <- function(audit, rows) {
  row_labels(list(frame = as_audited(audit$data), roles = list(id = audit$id)), rows)
}

group_finding <- function(cell, labels) {
  what <- switch(cell$cause,
    "swap" = paste0("and `", cell$other, "` are swapped"),
    "missing-value code" = paste("has", shown_number(cell$value), "for a missing value"),
    "transposed digits" = "has transposed digits",
    "sign" = "has the wrong sign",
    paste("has a", cell$cause)
  )
  paste0(
    "`", cell$column, "` ", what, " in ", count_of(length(labels), "row"), ": ",
    listing(labels, most = 4), "."
  )
}

row_finding <- function(cells) {
  phrases <- vapply(seq_len(nrow(cells)), function(k) cell_phrase(cells[k, ]), "")
  undecided <- cells$cause == "undecided"
  either <- paste(phrases[undecided], collapse = " or ")
  doubt <- if (sum(undecided) > 1) {
    paste(either, "is wrong, but the data cannot tell which")
  } else if (any(undecided)) {
    paste(either, "may be wrong")
  }
  paste0(paste(c(phrases[!undecided], doubt), collapse = "; "), ".")
}

cell_phrase <- function(cell) {
  numeric <- is.na(cell$label)
  shown <- function(number, label) {
    if (numeric) shown_number(number) else encodeString(label, quote = "\"")
  }
  name <- paste0("`", cell$column, "`")
  value <- shown(cell$value, cell$label)
  suggestion <- shown(cell$suggestion, cell$suggested_label)
  about <- paste("about", if (numeric) shown_number(cell$expected, 3) else suggestion)
  switch(cell$cause,
    "undecided" = paste0(name, " (", value, ")"),
    "swap" = paste0(name, " (", value, ") and `", cell$other, "` (", suggestion, ") are swapped"),
    "unknown" = paste0(name, " is ", value, ", where ", about, " was expected"),
    "missing-value code" = paste0(name, " is ", value, ", a code for a missing value"),
    paste0(name, " is ", value, " and should be ", suggestion, " (", cell$cause, ")")
  )
}

shown_number <- function(number, digits = 7) format(number, digits = digits, scientific = 6)

# What was left out, and what to do next
# `found`: whether there is anything to mend.
audit_notes <- function(audit, found) {
  suspects <- length(unique(audit$cells$row[audit$cells$status == "suspect"]))
  left <- audit$columns[!audit$columns$reason %in% c(NA, "the id"), ]
  reasons <- vapply(split(left$column, left$reason), listing, "", quote = "`")
  c(
    if (nrow(left) > 0) {
      paste0("Not checked: ", paste0(reasons, " (", names(reasons), ")", collapse = "; "), ".")
    },
    if (suspects > 0) {
      paste0(
        count_of(suspects, if (found) "more row" else "row"), " may deserve a look: see ",
        "wrong_values(suspects = TRUE)."
      )
    },
    if (found) "wrong_values() lists every value. cleaned() can drop, blank or repair them."
  )
}
