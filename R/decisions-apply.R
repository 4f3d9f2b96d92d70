# What a decision does to the findings.

decision_columns <- c("decision", "corrected", "note")

with_decision_columns <- function(found) {
  for (name in setdiff(decision_columns, names(found))) {
    found[[name]] <- rep(NA_character_, nrow(found))
  }
  found
}

# Findings as a reviewer leaves them
#
# A value that is right is no finding. One that is wrong is removed, whatever the rule made of it,
# unless it was corrected or only needs respelling: its row is then kept.
# `decided`: from `match_decisions()`, or `NULL`.
overruled <- function(found, decided) {
  if (is.null(decided)) return(found)
  found <- with_decision_columns(found[setdiff(names(found), c("name", "id"))])
  cells <- cell_keys(decided$row, decided$column)
  listed <- cells %in% cell_keys(found$row, found$column)
  # With no column and no finding on the whole row, "right" vouches for all of its values.
  vouched <- decided$row[is.na(decided$column) & !listed & decided$decision == "right"]
  found <- bind_findings(found[!found$row %in% vouched, ], decided[!listed, ])
  at <- match(cell_keys(found$row, found$column), cells)
  mine <- which(!is.na(at))
  found[mine, decision_columns] <- decided[at[mine], decision_columns]
  corrected <- mine[!is.na(found$corrected[mine])]
  for (name in c("value", "label", "suggestion", "suggested_label")) {
    found[[name]][corrected] <- decided[[name]][at[corrected]]
  }
  found <- with_partners_decided(found)
  # A slip that was only likely is undone once a reviewer finds the value wrong.
  slips <- c("decimal shift", "swap", "transposed digits", "sign", "change of unit")
  settled <- found$cause %in% slips | (found[["recovered_if_wrong"]] %||% FALSE) %in% TRUE
  found$recovered[settled & found$decision %in% "wrong"] <- TRUE
  found$status[found$decision %in% "wrong" & found$status == "suspect"] <- "removed"
  found$status[!is.na(found$corrected)] <- "kept"
  some_findings(found, !found$decision %in% "right")
}

# A decision on one cell of a swap, or of an undecided pair, bears on the other
with_partners_decided <- function(found) {
  partner <- match(cell_keys(found$row, found$other), cell_keys(found$row, found$column))
  open <- is.na(found$decision) & !is.na(found$other) & found$cause %in% c("swap", "undecided")
  refuted <- found$decision[partner] %in% "right" & found$cause %in% c("swap", "undecided")
  confirmed <- open & found$decision[partner] %in% "wrong"
  swapped <- confirmed & found$cause == "swap" & is.na(found$corrected[partner])
  found$decision[swapped] <- "wrong"
  found$decision[confirmed & found$cause == "undecided"] <- "right"
  # The row may be right as a whole, or this value wrong: it stays, and stays listed.
  found$status[open & refuted] <- "suspect"
  of_unknown_cause(found, refuted & is.na(found$corrected))
}

table_columns <- function(data) {
  with_names(lapply(seq_len(ncol(data)), table_column, data = data), column_names(data))
}

# An audit whose findings a reviewer's decisions override
with_decisions <- function(audit, decisions) {
  if (is.null(decisions)) return(audit)
  audit$decisions <- match_decisions(decisions, table_columns(audit$data), audit$data, audit$id)
  audit$cells <- overruled(as_findings(audit$cells), audit$decisions)
  audit
}
