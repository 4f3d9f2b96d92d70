#' A paragraph on what was removed, for a report
#'
#' Says how many rows were removed and which, by what rule, which others were suspect or could not
#' be judged, and which were never used. Rows are named by the fit's `id`. It is one string, so it
#' can stand in an inline R expression of an R Markdown or Quarto document. What a reviewer's
#' [decisions] did is told apart from what the rule did.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], or one from
#'   [tidymodels] that holds such a fit. A result of [compare_fits()] adds whether the conclusions
#'   depend on the removed rows. Also a result of [audit_table()], or a table from [cleaned()] that
#'   has a log of changes.
#' @param most Whole number, or `Inf`: how many rows of each kind to name. The rest are counted.
#' @return A string of class `svrtrim_note`, which prints wrapped.
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- svr_trim(time ~ dist + climb, MASS::hills)
#' removal_note(fit)
#' removal_note(compare_fits(fit))
#' @export
removal_note <- function(fit, most = 10) {
  most <- check_number(most, "most", "count_limit")
  sentences <- if (inherits(fit, "svrtrim_comparison")) {
    facts <- attr(fit, "removal") %||% abort_argument("fit", "a whole comparison", fit)
    c(describe_removal(facts, most), attr(fit, "conclusions"))
  } else if (inherits(fit, "svrtrim_audit")) {
    describe_audit(fit, most)
  } else if (!is.null(attr(fit, "changes"))) {
    describe_changes(attr(fit, "changes"), most)
  } else {
    unlist(lapply(noted_fits(fit), function(one) describe_removal(removal_facts(one), most)))
  }
  structure(paste(sentences, collapse = " "), class = c("svrtrim_note", "character"))
}

#' @export
print.svrtrim_note <- function(x, ...) {
  writeLines(strwrap(unclass(x), width = getOption("width")))
  invisible(x)
}

# The fits in an object that removed rows
noted_fits <- function(object) {
  if (inherits(object, c("workflow", "recipe"))) {
    return(lapply(trimming_stages(object), `[[`, "fit"))
  }
  if (inherits(object, "model_fit")) return(list(engine_fit(object)))
  list(open_fit(if (inherits(object, "svrtrim_tune")) object$fit else object))
}

# What the paragraph says, as counts, labels and phrases
removal_facts <- function(fit) {
  reviewed <- match(fit$decisions$row, fit$rows)
  list(
    used = sum(used_rows(fit)), rule = describe_rule(fit),
    key = id_key(fit$roles$id),
    removed = row_labels(fit, removed_by_rule(fit)),
    rejected = length(fit$verdict$findings$decided_wrong),
    decided = fit$decisions, decided_rows = row_labels(fit, reviewed),
    suspect = row_labels(fit, flagged_rows(fit, "suspect")),
    unjudged = row_labels(fit, flagged_rows(fit, "unjudged")),
    exempt = length(setdiff(which(fit$roles$keep & used_rows(fit)), reviewed)),
    missing = length(fit$na.action), weightless = sum(!used_rows(fit))
  )
}

# How a fit's rule works, in words that need no knowledge of the package; `NULL` if it has none
describe_rule <- function(fit) {
  if (is.null(fit$verdict)) return(NULL)
  rule <- fit$rule
  labelled <- inherits(fit, "svrtrim_svc")
  if (identical(rule$name, "robust")) {
    how <- if (labelled) {
      "estimates from held-out predictions how likely each label is to be wrong"
    } else if (is_sequence(fit)) {
      paste("tests each row against", neighbours_phrase(fit))
    } else {
      paste("tests each row against a robust", if (is_linear(fit)) "least-squares fit" else "curve")
    }
    rate <- paste0(format(100 * rule$level), "%")
    return(paste0("svrtrim's robust rule, which ", how, ", at a false discovery rate of ", rate))
  }
  if (labelled) return("svrtrim, which flags the rows that a soft-margin classifier misclassifies")
  paste0(
    "the rule of Malik (2010) in svrtrim, which flags a row that lies ", format(rule$k),
    " or more standard deviations of the slacks ",
    if (rule$measure == "slack") "outside the tube of" else "from", " a support vector regression",
    if (is.infinite(rule$passes)) ", repeatedly",
    if (is.finite(rule$passes) && rule$passes > 1) paste0(", in up to ", rule$passes, " passes")
  )
}

describe_removal <- function(facts, most) {
  rows_were <- function(count) paste(count_of(count, "row"), if (count == 1) "was" else "were")
  named <- function(labels) noted_rows(labels, facts$key, most)
  # A comparison saved by an earlier release has no such count.
  screened <- facts$used - sum(facts$rejected)
  unused <- c(
    if (facts$missing > 0) paste(count_of(facts$missing, "row"), "with a missing value"),
    if (facts$weightless > 0) paste(count_of(facts$weightless, "row"), "with zero weight")
  )
  count <- length(facts$removed)
  c(
    if (length(unused) > 0) paste0("The analysis left out ", listing(unused), "."),
    describe_decisions(facts$decided, facts$decided_rows, named),
    if (is.null(facts$rule)) {
      paste0("The ", rows_were(facts$used), " not screened for outliers, and none was removed.")
    } else {
      other <- if (screened < facts$used) "other "
      paste0("The ", other, rows_were(screened), " screened by ", facts$rule, ".")
    },
    if (facts$exempt > 0) paste0("Of these, ", rows_were(facts$exempt), " exempt from removal."),
    if (count > 0) {
      paste0(
        "It removed ", count_of(count, "row"), " (", format(100 * count / screened, digits = 2),
        "%; ", named(facts$removed), "), leaving ", count_of(screened - count), " for the fit."
      )
    } else if (!is.null(facts$rule)) {
      if (screened < facts$used) "It removed none." else "No row was removed."
    },
    if (length(facts$suspect) > 0) {
      paste0(
        "It marked ", count_of(length(facts$suspect), "row"), " as suspect but kept ",
        if (length(facts$suspect) == 1) "it" else "them", " (", named(facts$suspect), ")."
      )
    },
    if (length(facts$unjudged) > 0) {
      paste0(
        "Among those kept, ", count_of(length(facts$unjudged), "row"), " could not be judged (",
        named(facts$unjudged), ")."
      )
    }
  )
}

id_key <- function(id) if (length(id) == 0) "row" else paste(names(id), collapse = "/")

noted_rows <- function(labels, key, most) {
  if (key == "row" && length(labels) > 1) key <- "rows"
  paste(key, listing(labels, most = min(most, length(labels))))
}
