# Sentences that print() and summary() share.

# With more of the rows flagged than this, the model is a likelier fault than the rows.
suspicious_share <- 0.2

#' @param fit An `svrtrim_svr`.
#' @param digits Integer.
#' @noRd
describe_regression <- function(fit, digits) {
  paste0(
    "Support vector regression: ", format(fit$kernel, digits = digits), ", ", fit$loss,
    " loss, cost ", format(fit$cost, digits = digits),
    if (has_tube(fit$loss)) paste0(", epsilon ", format(fit$epsilon, digits = digits)), "."
  )
}

#' @param fit An `svrtrim_fit`.
#' @noRd
describe_solution <- function(fit) {
  idle <- sum(fit$weights == 0)
  support <- count_of(length(fit$support), "support vector")
  c(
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

#' @param fit A trimmed `svrtrim_fit`.
#' @param how String: why the rows went.
#' @noRd
describe_removed <- function(fit, how) {
  count <- length(fit$removed)
  if (count == 0) return(paste0("No rows were removed ", how, "."))
  worst_first <- fit$removed[order(-abs(fit$verdict$scores[fit$removed]))]
  paste0(
    "Removed ", count_of(count), " of ", count_of(fit$nobs + count, "row"), " ", how, ": ",
    listing(row_names(fit$model, worst_first), most = 10), "."
  )
}

#' @param fit An `svrtrim_svr`.
#' @noRd
describe_trimming <- function(fit) {
  if (is.null(fit$rule)) return(character())
  verdict <- fit$verdict
  if (verdict$too_few_rows) return("There are too few rows to judge any, so none was removed.")
  share <- length(fit$removed) / (fit$nobs + length(fit$removed))
  c(
    describe_removed(fit, paste("by the", format(fit$rule))),
    describe_noise(verdict$noise, fit$x_names),
    if (length(verdict$spared) > 0) {
      paste0(
        "Flagged but kept, as the only rows of their factor level: ",
        listing(row_names(fit$model, verdict$spared)), "."
      )
    },
    if (share > suspicious_share) {
      paste0(
        "So many rows were flagged (", round(100 * share), "%) that the model may be at fault, ",
        "not the rows: look for a missing predictor, a curve or a second group."
      )
    }
  )
}

#' @param noise List: the core's description of the noise.
#' @param names Character vector: the predictors' names.
#' @noRd
describe_noise <- function(noise, names) {
  if (noise$tied) return("Most responses tie; other common values are not treated as outliers.")
  shape <- c("heavy", "skewed")[c(noise$heavy, noise$skewed)]
  along <- if (noise$along == 0) "the fitted value" else names[noise$along]
  c(
    if (noise$exact) "Most rows fit exactly.",
    if (length(noise$knots) > 0) {
      paste0("The spread changes with ", along, ", so each row was judged by the spread near it.")
    },
    if (length(shape) > 0) {
      paste("The noise has", listing(shape), "tails, so the cut-off was raised to allow for them.")
    }
  )
}
