# Sentences on what a reviewer decided, what an audit found and what `cleaned()` changed.

# `labels`: what the row of each decision is called.
# `named`: a function that makes a phrase of some labels.
describe_decisions <- function(decided, labels, named) {
  if (NROW(decided) == 0) return(NULL)
  kind <- ifelse(is.na(decided$corrected), decided$decision, "corrected")
  part <- function(which, phrase) {
    if (!any(kind == which)) return(NULL)
    rows <- unique(labels[kind == which])
    paste0(sprintf(phrase, count_of(length(rows), "row")), " (", named(rows), ")")
  }
  parts <- c(
    part("wrong", "removed %s as wrong"), part("corrected", "corrected %s"),
    part("right", "confirmed %s as right")
  )
  paste0("A reviewer's decisions ", listing(parts), ".")
}

describe_audit <- function(audit, most) {
  found <- with_decision_columns(findings(audit))
  labels <- function(rows) table_row_labels(audit$data, audit$id, rows)
  named <- function(labels) noted_rows(labels, id_key(audit$id), most)
  wrong <- unique(found$row[found$status == "removed" & is.na(found$decision)])
  suspects <- setdiff(found$row[found$status == "suspect"], found$row[found$status == "removed"])
  counted <- function(rows) paste0(count_of(length(rows), "row"), " (", named(labels(rows)), ")")
  c(
    paste0("The ", count_of(nrow(audit$data), "row"), " were checked by svrtrim's audit."),
    describe_decisions(audit$decisions, labels(audit$decisions$row), named),
    paste0(
      "The audit's rule found an error in ", if (length(wrong) > 0) counted(wrong) else "no row",
      if (NROW(audit$decisions) > 0) " that was not decided on", "."
    ),
    if (length(suspects) > 0) paste0("It marked ", counted(suspects), " as suspect.")
  )
}

# `changes`: the log of `cleaned()`, whose ids stand between `name` and `column`.
describe_changes <- function(changes, most) {
  if (nrow(changes) == 0) return("Nothing was changed.")
  id <- changes[seq_len(match("column", names(changes)) - 1)][-(1:2)]
  labels <- changes$name
  if (length(id) > 0) labels <- table_row_labels(changes, id, seq_along(labels))
  sentence <- function(by, who) {
    kinds <- split(labels[changes$by == by], changes$change[changes$by == by])
    parts <- unlist(Map(function(rows, kind) {
      count <- count_of(length(rows), "value")
      if (kind == "dropped") count <- count_of(length(unique(rows)), "row")
      paste0(kind, " ", count, " (", noted_rows(unique(rows), id_key(id), most), ")")
    }, kinds, names(kinds)))
    if (length(parts) > 0) paste0(who, " ", listing(parts), ".")
  }
  c(sentence("rule", "svrtrim's rule"), sentence("decision", "A reviewer's decisions"))
}
