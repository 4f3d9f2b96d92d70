# The findings of rows that were judged by their neighbours.
#
# The response is blamed, unless a predictor lies far from all its other values. With m and s the
# mean and the spread that the neighbours give the row, a slip that turns y' into y has the weight
# share * f((y' - m) / s) / s * dy'/dy, and an error of no known cause has
# share * g((y - m) / s) / s. The shares, f and g are those of explain-hypotheses.R.

# `variables`: from `source_variables()`.
# `response`: the response as the formula has it, and `offset` any offset, in the same rows.
# `rows`: the positions there of the flagged rows, and `at` their positions in the verdict.
# `good`: whether each row was kept.
sequence_findings <- function(fit, variables, response, offset, verdict, rows, at, status, good,
                              trusted) {
  values <- variables$values
  to_column <- response_inverse(variables, response, good)
  limits <- lapply(verdict[c("expected", "lower", "upper")], function(limit) {
    to_column(limit[at] + (offset[rows] %||% 0))
  })
  # A subject's code or stuck run is not scored.
  limits <- lapply(limits, replace, limits$lower == limits$upper, NA)
  kind <- event_kinds[replace(verdict$kind[at], verdict$kind[at] == 0, 1)]
  found <- new_findings(
    seq_along(rows), names(values)[1], "unknown", status, value = as.double(values[[1]])[rows],
    expected = limits$expected, lower = pmin(limits$lower, limits$upper),
    upper = pmax(limits$lower, limits$upper), recovered = FALSE
  )
  found <- with_slips(found, kind, as.double(values[[1]])[good])
  found$evidence <- sequence_evidence(found, kind)
  open <- !names(values) %in% c(names(values)[1], trusted)
  for (j in which(open & vapply(values, is_number_vector, NA))) {
    found <- with_far_predictor(found, names(values)[j], values[[j]][rows], values[[j]][good])
  }
  whole <- found$column %in% trusted
  found <- of_unknown_cause(found, whole)
  found[whole, c("column", "suggestion")] <- NA
  events <- event_columns(fit, verdict, at, status)
  found[names(events)] <- events
  found
}

is_number_vector <- function(values) is.numeric(values) && is.null(dim(values))

# From the formula's response back to the user's column
response_inverse <- function(variables, response, good) {
  recipe <- variables$recipes[[1]]
  if (is.name(recipe)) return(identity)
  rows <- which(good)
  rows <- rows[sample_positions(length(rows), explain_priors$reference_rows)]
  column <- as.double(variables$values[[1]])[rows]
  steps <- diff(column[order(response[rows])])
  if (!any(steps != 0) || any(steps > 0) && any(steps < 0)) return(function(values) values + NA)
  function(values) stats::approx(response[rows], column, values, ties = mean)$y
}

with_slips <- function(found, kind, usual) {
  usual <- usual[sample_positions(length(usual), explain_priors$reference_rows)]
  if (length(usual) == 0) usual <- found$value
  known <- which(is.finite(found$expected))
  found$suggestion[known] <- cpp_rounded_like(found$expected[known], usual)
  spread <- (found$upper - found$lower) / 4
  error <- (found$value - found$expected) / spread
  # A zero or a 99 among values like it is only a number.
  far <- found$value < min(usual) | found$value > max(usual)
  code <- kind == "code" | far & cpp_code_shares(found$value) > 0 & abs(error) > 30
  code <- code %in% TRUE & found$status == "removed"
  found$cause[code] <- "missing-value code"
  found$recovered[code] <- TRUE
  open <- which(!code & kind != "stuck" & is.finite(error))
  reach <- explain_priors$reach * spread[open]
  centre <- found$expected[open]
  slips <- list2DF(cpp_undo_slips(found$value[open], centre - reach, centre + reach, usual))
  if (nrow(slips) == 0) return(found)
  line <- open[slips$of]
  shares <- explain_priors$shares
  z <- (slips$value - found$expected[line]) / spread[line]
  weight <- shares[slips$cause] * slips$share * abs(slips$slope) * noise_density(z)
  unknown <- shares[["unknown"]] * slow_density(error[line])
  chance <- weight / (stats::ave(weight, line, FUN = sum) + unknown)
  # The rows of an offset share one cause, so a slip that fits only some of them is chance.
  best <- which(chance > sure_chance & (kind[line] == "spike" | slips$cause != "transposed digits"))
  found$cause[line[best]] <- slips$cause[best]
  found$suggestion[line[best]] <- slips$value[best]
  found$confidence[line[best]] <- chance[best]
  found$recovered[line[best]] <- chance[best] > explain_priors$recovery_chance
  found
}

sequence_evidence <- function(found, kind) {
  evidence <- sub("where rows like it have", "where its neighbours point to", stock_evidence(found))
  evidence <- sub("the rest of the row", "its neighbours", evidence, fixed = TRUE)
  stuck <- paste0(
    "`", found$column, "` is ", evidence_text(found$value, found$label),
    ", and stays so for longer than it does elsewhere."
  )
  ifelse(kind == "stuck" & found$cause == "unknown", stuck, evidence)
}

# Blame a predictor in the rows where it is further from its `usual` range than that is wide
with_far_predictor <- function(found, name, values, usual) {
  if (length(unique(usual)) < fewest_values) return(found)
  ends <- range(usual)
  far <- which(values < ends[1] - diff(ends) | values > ends[2] + diff(ends))
  if (length(far) == 0) return(found)
  code <- cpp_code_shares(as.double(values[far])) > 0
  blamed <- new_findings(
    far, name, ifelse(code, "missing-value code", "unknown"), found$status[far],
    value = values[far], lower = ends[1], upper = ends[2]
  )
  found[far, names(blamed)] <- blamed
  found
}
