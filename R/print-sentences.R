# Sentences that print() and summary() share.

describe_regression <- function(fit, digits) {
  paste0(
    "Support vector regression: ", format(fit$kernel, digits = digits), ", ", fit$loss,
    " loss, cost ", format(fit$cost, digits = digits),
    if (has_tube(fit$loss)) paste0(", epsilon ", format(fit$epsilon, digits = digits)), "."
  )
}

describe_solution <- function(fit) {
  idle <- sum(fit$weights == 0)
  support <- count_of(length(fit$support), "support vector")
  c(
    describe_absorbed(fit),
    paste0(support, " among ", count_of(fit$nobs, "row"), "."),
    if (!is.null(fit$kernel$rank)) {
      paste0("The fit is approximate: it uses a kernel of rank ", fit$kernel$rank, ".")
    },
    if (!fit$converged) {
      gap <- format(fit$duality_gap, digits = 2)
      paste0("The fit did not converge: its duality gap is ", gap, ".")
    },
    if (length(fit$na.action) > 0) paste0(stats::naprint(fit$na.action), "."),
    if (idle > 0) paste0(count_of(idle, "row"), " with zero weight left out.")
  )
}

describe_removed <- function(fit, how) {
  decided <- describe_decisions(
    fit$decisions, row_labels(fit, match(fit$decisions$row, fit$rows)),
    function(labels) listing(labels, most = 5)
  )
  removed <- removed_by_rule(fit)
  count <- length(removed)
  if (count == 0) return(c(decided, paste0("No rows were removed ", how, ".")))
  c(decided, paste0(
    "Removed ", count_of(count), " of ", count_of(fit$nobs + count, "row"), " ", how, ": ",
    listing(row_labels(fit, removed), most = 10), "."
  ))
}

# The rows that were kept but deserve a look
describe_doubtful <- function(fit) {
  sentence <- function(status, one, several) {
    rows <- flagged_rows(fit, status)
    if (length(rows) == 0) return(NULL)
    paste0(
      count_of(length(rows), "row"), " ", if (length(rows) == 1) one else several, ": ",
      listing(row_labels(fit, rows), most = 5), "."
    )
  }
  sentences <- c(
    sentence("suspect", "was kept but is a suspect", "were kept but are suspects"),
    sentence("unjudged", "could not be judged", "could not be judged")
  )
  if (length(sentences) == 0) return(NULL)
  paste(c(sentences, "See `outliers(fit, suspects = TRUE)`."), collapse = " ")
}

describe_trimming <- function(fit) {
  if (is.null(fit$rule)) return(character())
  if (length(fit$verdict$findings$too_few_rows) > 0) {
    return("There are too few rows to judge any, so none was removed.")
  }
  c(
    describe_removed(fit, paste("by the", format(fit$rule))), describe_sequence(fit),
    describe_doubtful(fit), describe_noise(fit), describe_misfit(fit),
    describe_crowd(fit$detector$crowd_share), describe_excess(fit), describe_far_levels(fit)
  )
}
