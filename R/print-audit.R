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
  audit <- open_audit(x)
  cells <- audit$cells[audit$cells$status != "suspect", ]
  rows <- length(unique(cells$row[cells$status == "removed"]))
  mendable <- sum(cells$status == "kept")
  say(paste0(
    "Audit of ", count_of(nrow(audit$data), "row"), " and ",
    count_of(sum(!is.na(audit$columns$checked)), "column"), ": ",
    if (rows == 0) "no wrong value found" else count_of(rows, "row"),
    if (rows == 1) " has a wrong value" else if (rows > 1) " have a wrong value",
    if (mendable > 0) paste0("; ", count_of(mendable, "cell"), " in need of tidying"), "."
  ))
  findings <- cell_findings(audit, cells, n)
  if (length(findings) > 0) {
    writeLines(c("", strwrap(findings, getOption("width"), indent = 2, exdent = 4)))
  }
  notes <- audit_notes(audit, nrow(cells) > 0)
  if (length(notes) > 0) say(c("", notes))
  invisible(x)
}

# A sentence for each slip that recurs, and then for each other row
# `most`: how many sentences to give.
cell_findings <- function(audit, cells, most) {
  second <- cells$cause == "swap" & duplicated(paste(cells$row, pair_key(cells)))
  cells <- cells[!second, ]
  codes <- cells$cause == "missing-value code"
  kinds <- paste(cells$cause, pair_key(cells), ifelse(codes, finding_text(cells), ""))
  kinds <- match(kinds, kinds)
  recurs <- tabulate(kinds)[kinds] >= fewest_grouped & !cells$cause %in% c("unknown", "undecided")
  groups <- split(which(recurs), kinds[recurs])
  singles <- split(which(!recurs), factor(cells$row[!recurs], unique(cells$row[!recurs])))
  all <- c(groups[order(-lengths(groups))], singles)
  sentences <- vapply(seq_len(min(most, length(all))), function(k) {
    part <- cells[all[[k]], ]
    labels <- audit_labels(audit, sort(unique(part$row)))
    if (k <= length(groups)) {
      group_finding(part[1, ], labels)
    } else {
      paste0("Row ", labels, ": ", row_finding(part))
    }
  }, "")
  c(sentences, if (length(all) > most) paste0("... and ", count_of(length(all) - most), " more."))
}

# The column of each cell, or for a swap both columns
pair_key <- function(cells) {
  both <- paste(pmin(cells$column, cells$other), pmax(cells$column, cells$other))
  ifelse(cells$cause == "swap", both, cells$column)
}

audit_labels <- function(audit, rows) {
  row_labels(list(frame = plain_table(audit$data), roles = list(id = audit$id)), rows)
}

group_finding <- function(cell, labels) {
  rows <- paste0(count_of(length(labels), "row"), ": ", listing(labels, most = 4), ".")
  if (is.na(cell$column)) return(paste0("Not a record (", cell$cause, ") in ", rows))
  value <- shown_value(cell$value, cell$label)
  what <- switch(cell$cause,
    "swap" = paste0("and `", cell$other, "` are swapped"),
    "missing-value code" = paste("has", value, "for a missing value"),
    "transposed digits" = "has transposed digits",
    "sign" = "has the wrong sign",
    "spelling" = paste0("has another spelling, such as ", value, ","),
    "format" = paste0("has another format, such as ", value, ","),
    "not a number" = paste0("is not a number, such as ", value, ","),
    "contradiction" = paste0("is missing or at odds with `", cell$other, "`"),
    "broken rule" = "breaks a rule",
    "day and month" = "has day and month swapped",
    paste("has a", cell$cause)
  )
  paste0("`", cell$column, "` ", what, " in ", rows)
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
  told <- is.na(cell$column) ||
    cell$cause %in% c("broken rule", "contradiction", "change of unit") ||
    is.na(cell$suggestion) && is.na(cell$suggested_label) &&
    !cell$cause %in% c("undecided", "missing-value code")
  if (told) return(sub("^The row", "it", sub("[.]$", "", cell$evidence)))
  name <- paste0("`", cell$column, "`")
  value <- shown_value(cell$value, cell$label)
  suggestion <- shown_value(cell$suggestion, cell$suggested_label)
  about <- if (is.na(cell$suggested_label)) shown_number(cell$expected, 3) else suggestion
  should <- if (cell$recovered) " and should be " else " and may be "
  switch(cell$cause,
    "undecided" = paste0(name, " (", value, ")"),
    "swap" = paste0(name, " (", value, ") and `", cell$other, "` (", suggestion, ") are swapped"),
    "unknown" = paste0(name, " is ", value, ", where about ", about, " was expected"),
    "missing-value code" = paste0(name, " is ", value, ", a code for a missing value"),
    paste0(name, " is ", value, should, suggestion, " (", cell$cause, ")")
  )
}

shown_value <- function(number, label) {
  if (is.na(label)) return(shown_number(number))
  # Wrapping the text would hide a doubled space.
  gsub("(?<= ) ", "\\\\x20", encodeString(label, quote = "\""), perl = TRUE)
}

shown_number <- function(number, digits = 7) format(number, digits = digits, scientific = 6)

# What was left out, and what to do next
# `found`: whether there is anything to mend.
audit_notes <- function(audit, found) {
  suspects <- length(unique(audit$cells$row[audit$cells$status == "suspect"]))
  left <- audit$columns[!audit$columns$reason %in% c(NA, "the id"), ]
  by_reason <- function(start, left) {
    reasons <- vapply(split(left$column, left$reason), listing, "", quote = "`")
    if (nrow(left) > 0) {
      paste0(start, paste0(reasons, " (", names(reasons), ")", collapse = "; "), ".")
    }
  }
  learnt <- audit$relations$rule[!audit$relations$kind %in% c("bound", "given")]
  c(
    if (length(learnt) > 0) {
      paste0("Learnt: ", paste(utils::head(learnt, 3), collapse = "; "), ". See relations().")
    },
    by_reason("Not checked: ", left[is.na(left$checked), ]),
    by_reason("Checked only for how they are written: ", left[!is.na(left$checked), ]),
    if (suspects > 0) {
      paste0(
        count_of(suspects, if (found) "more row" else "row"), " may deserve a look: see ",
        "wrong_values(suspects = TRUE)."
      )
    },
    if (found) "wrong_values() lists every value. cleaned() can drop, blank or repair them."
  )
}
