# The findings of a regression: its flagged rows, explained in the user's own variables.

regression_findings <- function(fit, data, newdata, trusted, caller) {
  if (!is.null(newdata)) return(new_row_findings(fit, data, newdata, trusted, caller))
  # The suspects always have their say on how often each slip occurs.
  own <- row_findings(fit$verdict, doubted_statuses)
  found <- own_row_findings(fit, own$row, own$status, data, trusted, caller)
  if (!is.null(fit$decisions)) {
    found <- overruled(found, fit$decisions)
    # A row that only a reviewer removed has no other fault to explain.
    guessed <- found$row %in% fit$rows[own$row[own$finding == "decided_wrong"]] &
      is.na(found$decision) & found$cause %in% c("unknown", "undecided")
    found <- some_findings(found, !guessed)
  }
  named_findings(found, fit$model, fit$roles$id, match(found$row, fit$rows))
}

# `rows`: positions in the model frame.
own_row_findings <- function(fit, rows, status, data, trusted, caller) {
  variables <- source_variables(fit, fit$model, fitted_source(fit, data, caller))
  judged <- list(
    frame = fit$model, roles = fit$roles, offset = fit$offset, fitted = fit$fitted.values,
    verdict = fit$verdict, good = kept_rows(fit), count = sum(used_rows(fit)),
    rows = rows, at = rows, status = status
  )
  found <- judged_findings(fit, judged, variables, trusted, own_reference(fit, variables))
  found$row <- fit$rows[found$row]
  found
}

new_row_findings <- function(fit, data, newdata, trusted, caller) {
  all <- judged_new_rows(fit, newdata, NULL, NULL)
  new <- all$new
  rows <- flagged_new_rows(new, all$status, all$verdict$scores[all$at])
  variables <- source_variables(fit, new$frame, batch_source(newdata, nrow(new$frame)))
  judged <- list(
    frame = new$frame, roles = new$roles, offset = new$offset, fitted = all$fitted,
    verdict = all$verdict, good = all$status$status == "kept", count = nrow(new$frame),
    rows = rows, at = all$at[rows], status = all$status$status[rows]
  )
  found <- judged_findings(
    fit, judged, variables, trusted, reference_for_batch(fit, data, caller, variables, judged$good)
  )
  found <- of_unknown_cause(found, all$status$reason[found$row] %in% apart_reason)
  named_findings(found, new$frame, new$roles$id)
}

# The cells at fault in some `rows` of a model `frame`, the fit's own or a batch's
# `judged`: those, with each one's `status` and its position (`at`) in the `verdict`.
# `reference`: the variables of some good rows. It is evaluated only if it is needed.
judged_findings <- function(fit, judged, variables, trusted, reference) {
  trusted <- trusted_names(trusted, names(variables$values))
  rows <- judged$rows
  if (length(rows) == 0) return(new_findings())
  found <- if (is_sequence(fit)) {
    sequence_findings(
      fit, variables, new_response(judged$frame), judged$offset, judged$verdict, rows, judged$at,
      judged$status, judged$good, trusted
    )
  } else {
    fitted <- values_at(judged$fitted, rows)
    state <- trial_rows(fit, judged$frame, judged$roles, variables, rows, fitted)
    explained_findings(state, reference, judged$status, trusted, judged$count)
  }
  found$score <- as.double(judged$verdict$scores)[judged$at[found$row]]
  found$p_value <- as.double(judged$verdict$p_values)[judged$at[found$row]]
  found$row <- rows[found$row]
  found
}

own_reference <- function(fit, variables) {
  good_rows(variables, kept_rows(fit), unlist(fit$verdict$findings))
}

# The fit's own good rows. A saved fit whose formula transforms them has only the batch's.
reference_for_batch <- function(fit, data, caller, variables, good) {
  own <- tryCatch(
    source_variables(fit, fit$model, fitted_source(fit, data, caller)),
    svrtrim_error_argument = function(e) NULL
  )
  if (identical(names(own$values), names(variables$values))) return(own_reference(fit, own))
  if (sum(good) >= fewest_values) return(good_rows(variables, good, integer()))
  abort(
    "data", "`newdata` has too few good rows to show what each variable is usually like, and the ",
    "fit holds them only as its formula transforms them. Pass the table that was fitted as `data`."
  )
}

# The variables of some rows that show what is usual. They are spread evenly over the responses, so
# that the order of the rows makes no difference.
good_rows <- function(variables, kept, flagged) {
  good <- replace(kept, flagged, FALSE)
  rows <- which(if (sum(good) > 1) good else kept)
  rows <- rows[order(xtfrm(variables$values[[1]])[rows])]
  size <- min(length(rows), explain_priors$reference_rows)
  lapply(variables$values, some_values, rows[round(seq(1, length(rows), length.out = size))])
}

# The findings of the rows in `state`, whose `row` is the position there
explained_findings <- function(state, reference, status, trusted, count) {
  model <- variable_model(reference, state)
  names <- names(state$values)
  unchecked <- setdiff(names[model$kind == "fixed"], c(names[1], trusted))
  if (length(unchecked) > 0) {
    warn("ignored", "The values of ", listing(unchecked, "`"), " cannot be checked.")
  }
  # An absorbed effect names a group, and is no value to be checked.
  model$unlisted <- which(names %in% c(names(absorbed_factors(state$frame)), trusted))
  cells <- blamed_cells(model, state, status == "removed", which(!names %in% trusted), count)
  shown <- lapply(split(cells, cells$variable), shown_values, model, state)
  shown <- do.call(rbind, shown)[order(order(cells$variable)), ]
  whole <- names[cells$variable] %in% trusted
  found <- new_findings(
    cells$row, replace(names[cells$variable], whole, NA), replace(cells$cause, whole, "unknown"),
    status[cells$row], value = shown$value, expected = shown$expected, lower = cells$lower,
    upper = cells$upper, suggestion = shown$suggestion, confidence = cells$confidence,
    other = c(NA, names)[cells$other + 1], label = shown$label,
    suggested_label = shown$suggested_label, recovered = cells$recovered
  )
  for (variant in unique(cells$variant[found$cause == "change of unit"])) {
    mine <- found$cause == "change of unit" & cells$variant == variant
    phrase <- cpp_conversion_phrase(variant)
    found$evidence[mine] <- sub("another unit", phrase, found$evidence[mine], fixed = TRUE)
  }
  found
}

# The cells of one variable, as numbers and as text
shown_values <- function(cells, model, state) {
  j <- cells$variable[1]
  values <- some_values(state$values[[j]], cells$row)
  none <- rep(NA_character_, nrow(cells))
  if (model$kind[j] != "number") {
    suggested <- model$reference[[j]][as.integer(cells$level)]
    number <- function(v) if (is.numeric(v)) as.double(v) else rep(NA_real_, length(v))
    return(data.frame(
      value = number(values), expected = number(suggested), suggestion = number(suggested),
      label = cell_text(values), suggested_label = cell_text(suggested)
    ))
  }
  usual <- cpp_rounded_like(cells$expected, model$margins[[j]]$values)
  suggestion <- ifelse(is.na(cells$value), usual, cells$value)
  dated <- model$margins[[j]]$dated
  data.frame(
    value = as.double(values), expected = cells$expected, suggestion,
    label = if (dated) format(values) else none,
    suggested_label = if (dated) format(`attributes<-`(suggestion, attributes(values))) else none
  )
}
