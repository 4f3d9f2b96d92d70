# New rows as the continuation of a series or of a subject.

# New rows with the roles `time` and `subject`, and the reason why a row has none
with_new_order <- function(fit, new, newdata) {
  if (!is_sequence(fit)) return(new)
  columns <- lapply(c(time = "time", subject = "subject"), new_order_columns, fit, newdata)
  count <- nrow(new$frame)
  if (!is.null(columns$time)) {
    check_role_length(columns$time, "time", count)
    new$roles$time <- new_times(checked_time(columns$time), order_role(fit, "time"))
  }
  if (!is.null(columns$subject)) {
    check_role_length(columns$subject, "subject", count)
    groups <- subject_groups(columns$subject)
    # The detector knows a subject by its position among the fit's.
    known <- union(attr(order_role(fit, "subject"), "levels"), levels(groups))
    new$roles$subject <- as_classes(match(levels(groups), known)[groups], known)
  }
  for (name in names(Filter(Negate(is.null), columns))) {
    lacking <- new$complete & !is.finite(unclass(new$roles[[name]]))
    new$reason[lacking] <- paste0("its `", name, "` is missing")
    new$complete[lacking] <- FALSE
  }
  new
}

new_order_columns <- function(name, fit, newdata) {
  old <- order_role(fit, name)
  if (is.null(old)) return(NULL)
  terms <- attr(old, "terms") %||% sum_formula(NULL, names(old))
  wanted <- all.vars(terms)
  # A constant may come from the formula's environment, but a column may not.
  constant <- lengths(mget(wanted, environment(terms), "any", list(NULL), TRUE)) == 1 &
    !vapply(wanted, exists, NA, environment(terms), mode = "function")
  present <- wanted %in% (colnames(newdata) %||% names(newdata))
  if (!any(present) || !all(present | constant)) {
    abort(
      "data", "`newdata` needs ", listing(wanted[!present], "`"), ", which the fit took as its `",
      name, "`."
    )
  }
  formula_columns(terms, name, newdata)
}

new_times <- function(values, old) {
  if (is_measure(values) != is_measure(old[[1]]) && !all(is.na(values))) {
    abort(
      "data", "`", names(old), "` is ", kind_of(values), " in `newdata`, but was ",
      kind_of(old[[1]]), " in the fit. Convert it."
    )
  }
  as.double(in_units_of(values, old[[1]], names(old)))
}

# The statuses of new rows, after any warnings. A level may wander, so only the detector can say
# that a batch has moved: by contradicting most of its subjects at once.
# `rows`: the positions of the new rows that the verdict is on.
check_continuation <- function(new, status, verdict, rows) {
  warn_about_kept_runs(new, verdict, rows)
  spikes <- rows[intersect(verdict$findings$outlier, which(verdict$kind == 1))]
  if (length(rows) < fewest_batch_rows || 2 * length(spikes) < length(rows)) return(status)
  warn(
    "batch", count_of(length(spikes)), " of ", count_of(length(rows), "new row"), " disagree with ",
    "the earlier ones, so they were kept as suspects. Look for a change of unit or of method."
  )
  status$status[spikes] <- "suspect"
  status$reason[spikes] <- "most of its batch disagrees with the earlier rows"
  status
}
