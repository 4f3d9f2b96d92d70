#' Record what a reviewer decided
#'
#' Only someone who knows the data can settle a suspect. [cleaned()], [svr_trim()], [svc_trim()] and
#' [audit_table()] take that person's answers as `decisions`, and a decision overrides the rule.
#'
#' @section The table:
#' Start from [wrong_values()], and add a column `decision`, in R or in a spreadsheet.
#'
#' | Column | Meaning |
#' |---|---|
#' | The `id` columns, or else `name` or `row` | Which row |
#' | `column` | Which value. If it is empty, the decision is on the whole row. |
#' | `value`, or `label` | Optional: the value that the reviewer saw |
#' | `decision` | `"wrong"`, `"right"` or empty |
#' | `corrected` | Optional: the true value. It implies `"wrong"`. |
#' | `note` | Optional: the reason, for the log |
#'
#' Other columns are ignored. A decision need not be on a value that was flagged. With an `id`, it
#' still applies after the table has been sorted or has grown. One whose value has since changed,
#' whose row is gone, or which fits several rows is not applied, and a warning of class
#' `svrtrim_warning_decisions` lists those. Lines are counted from the first below the header.
#'
#' Case, stray spaces, empty lines, decimal commas and ids that lost their leading zeros make no
#' difference. A correction that can be read in two ways, such as `1,234` or `01/02/2024`, is an
#' error. An apostrophe before `=`, `+`, `-` or `@`, which keeps text from becoming a formula, is
#' dropped.
#'
#' @section What a decision does:
#' | | `"right"` | `"wrong"` | `corrected` |
#' |---|---|---|---|
#' | A fit | Row kept | Row removed | The fit uses the true value |
#' | An audit | No longer listed | Row removed | Row kept |
#' | `cleaned(action = "drop")` | Row kept | Row dropped | Written, and the row kept |
#' | `cleaned(action = "blank")` | Stays | `NA` | Written |
#' | `cleaned(action = "repair")` | Stays | Repaired if recovered, or else `NA` | Written |
#'
#' A decision is about one value: a row still goes if another of its values is wrong. A fit ignores
#' decisions on columns and rows that it does not use. A fit or an audit remembers its decisions, so
#' `cleaned()` applies them to the table as it was passed, and logs them.
#' [removal_note()] says which rows were the reviewer's and which the rule's.
#' @examples
#' plants <- transform(trees, tag = sprintf("T%02d", 1:31))
#' plants$Volume[c(5, 20)] <- c(188, 71)
#' fit <- svr_trim(log(Volume) ~ log(Girth) + log(Height), plants, id = ~tag)
#' wrong_values(fit)[c("tag", "column", "value", "cause")]
#'
#' answers <- data.frame(
#'   tag = c("T05", "T20"), column = "Volume", value = c(188, 71), decision = c("wrong", "right"),
#'   corrected = c(18.8, NA), note = "Checked in the field book"
#' )
#' attr(cleaned(fit, plants, "repair", decisions = answers), "changes")
#' @name decisions
NULL
