# The coefficients of the fits that compare_fits() makes, and what changes between them.

compared_methods <- c(
  "Least squares", "Least squares after removal", "SVR on all rows", "SVR after removal"
)

# Every fit's coefficients, with their errors
# Returns a list: the `estimates`, with a row for each term in each fit, the `level`, a phrase on
# the `errors`, and the `caveats` on them.
compared_estimates <- function(fits, level) {
  found <- lapply(fits, coefficient_covariance, error_request())
  tables <- Map(function(fit, found, method) {
    table <- unname(coefficient_table(fit, found))
    table[found$caveats$aliased, ] <- NA
    colnames(table) <- c("estimate", "std.error", "statistic", "p.value")
    count <- nrow(table)
    data.frame(
      method = rep(method, count), term = as.character(names(fit$coefficients)), table,
      df = rep(max(found$df, 1), count), nobs = rep(fit$nobs, count)
    )
  }, fits, found, compared_methods)
  notes <- lapply(found, function(one) if (one$caveats$rough) one$caveats$notes)
  caveats <- vapply(unique(unlist(notes)), function(note) {
    which <- vapply(notes, function(own) note %in% own, NA)
    paste0(if (all(which)) "All fits" else listing(compared_methods[which]), ": ", note)
  }, "", USE.NAMES = FALSE)
  list(
    estimates = do.call(rbind, tables), level = level,
    errors = describe_errors(fits[[1]], found[[1]]), caveats = caveats
  )
}

# A comparison's coefficients, with intervals
with_limits <- function(sensitivity, level = sensitivity$level) {
  table <- sensitivity$estimates
  margin <- stats::qt((1 + level) / 2, table$df) * table$std.error
  cbind(table, conf.low = table$estimate - margin, conf.high = table$estimate + margin)
}

# One column of those, as a matrix with a row for each term and a column for each fit
by_method <- function(table, column) {
  terms <- table$term[table$method == compared_methods[1]]
  matrix(table[[column]], length(terms), 4, dimnames = list(terms, compared_methods))
}

# The same without the intercept, which is seldom a finding, unless it is alone
effects_by_method <- function(table, column) {
  values <- by_method(table, column)
  values[rownames(values) != "(Intercept)" | nrow(values) == 1, , drop = FALSE]
}

# What each fit concludes of each effect, or `NA` where it has no interval
effect_signs <- function(table) {
  negative <- effects_by_method(table, "conf.high") < 0
  positive <- effects_by_method(table, "conf.low") > 0
  ifelse(positive, "positive", ifelse(negative, "negative", "unclear"))
}

# Sentences on which conclusions depend on the removed rows, or on the method
describe_conclusions <- function(sensitivity) {
  table <- with_limits(sensitivity)
  signs <- effect_signs(table)
  if (nrow(signs) == 0) return(character())
  terms <- paste0("`", rownames(signs), "`")
  differs <- function(a, b) (signs[, a] != signs[, b]) %in% TRUE
  removal <- which(differs(1, 2) | differs(3, 4))
  method <- setdiff(which(differs(2, 4)), removal)
  unknown <- setdiff(which(rowSums(is.na(signs)) > 0), c(removal, method))
  steady <- setdiff(seq_along(terms), c(removal, method, unknown))
  interval <- paste0(format(100 * sensitivity$level), "% interval")
  c(
    if (length(removal) > 0) {
      changes <- vapply(removal, function(j) describe_change(signs[j, ]), "")
      paste0(
        "Removing the rows changes the conclusion on ",
        listing(paste0(terms[removal], " (", changes, ")")), "."
      )
    },
    if (length(method) > 0) {
      views <- paste0(" (", signs[method, 2], " against ", signs[method, 4], ")")
      paste0(
        "Least squares and the SVR differ on ", listing(paste0(terms[method], views)),
        ", with or without the removed rows."
      )
    },
    if (length(steady) > 0) {
      paste0(
        "No ", if (length(steady) < length(terms)) "other ", "conclusion changes: in all four ",
        "fits, ", describe_signs(terms[steady], signs[steady, 4], interval), "."
      )
    },
    if (length(unknown) > 0) {
      paste0("Some fits have no interval for ", listing(terms[unknown]), " to conclude from.")
    },
    describe_shifts(table, steady)
  )
}

describe_change <- function(signs) {
  moves <- paste("from", signs[c(1, 3)], "to", signs[c(2, 4)])
  changed <- (signs[c(1, 3)] != signs[c(2, 4)]) %in% TRUE
  if (all(changed) && moves[1] == moves[2]) return(paste(moves[1], "by both methods"))
  paste(paste(moves, "by", c("least squares", "the SVR"))[changed], collapse = ", and ")
}

describe_signs <- function(terms, signs, interval) {
  places <- c(positive = "above zero", negative = "below zero", unclear = "across zero")
  present <- intersect(names(places), signs)
  parts <- vapply(present, function(sign) {
    paste(places[[sign]], "for", listing(terms[signs == sign], most = 4))
  }, "")
  paste("the", interval, "lies", paste(parts, collapse = "; "))
}

# An effect can keep its sign and still change in size by more than its margin of error
# `steady`: the effects whose conclusion does not change.
describe_shifts <- function(table, steady) {
  estimates <- effects_by_method(table, "estimate")
  margins <- effects_by_method(table, "conf.high") - estimates
  moved <- abs(estimates[, c(1, 3), drop = FALSE] - estimates[, c(2, 4)]) > margins[, c(2, 4)]
  shifted <- intersect(steady, which(rowSums(moved) > 0))
  if (length(shifted) == 0) return(NULL)
  shifts <- vapply(shifted, function(j) {
    pair <- if (moved[j, 1]) 1:2 else 3:4
    ends <- format(estimates[j, pair], digits = 3, trim = TRUE)
    method <- if (moved[j, 1]) "least squares" else "the SVR"
    paste0("`", rownames(estimates)[j], "` (from ", ends[1], " to ", ends[2], " by ", method, ")")
  }, "")
  paste0("Removal does move ", listing(shifts, most = 4), " by more than the margin of error.")
}

# The coefficients and intervals of a comparison that must have them
sensitivity_of <- function(comparison) {
  attr(comparison, "sensitivity") %||% abort(
    "unsupported", "This comparison has no intervals. They need a linear fit, and the whole ",
    "result of compare_fits()."
  )
}
