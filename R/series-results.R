# What a fit with `time` or `subject` adds to the results: events, warnings and sentences.

event_kinds <- c("spike", "stuck", "offset", "code")

# Whether the rows were judged by their neighbours
is_sequence <- function(fit) !is.null(fit$detector[["remembered"]])

order_role <- function(fit, name) attr(fit$prototype, "roles")[[name]]

check_sequence_rule <- function(input, rule) {
  if (is.null(input$roles$time) && nlevels(input$roles$subject) < 2) return(invisible())
  if (identical(rule$name, "thesis")) {
    abort(
      "unsupported", "The thesis's rule takes the rows to be independent, so it cannot use `time` ",
      "or `subject`. Use the robust rule, or give the subjects as `cluster`."
    )
  }
  if (!is.null(rule$spread)) {
    abort(
      "unsupported", "With `time` or `subject` the spread follows the time, the level and the ",
      "subject. Leave `spread` out of rule_robust()."
    )
  }
}

# The `event` and `kind` of some rows
# `at`: each row's position in the verdict, or `NA`.
event_columns <- function(fit, verdict, at, status) {
  if (is.null(order_role(fit, "time"))) return(list())
  event <- as.integer(verdict$event[at])
  none <- !status %in% c("removed", "suspect") | event %in% 0
  list(event = replace(event, none, NA), kind = event_kinds[replace(verdict$kind[at], none, NA)])
}

# The table of `outliers()`, with what the neighbours say of each row
with_events <- function(table, fit, verdict, at, offset) {
  if (!is_sequence(fit)) return(table)
  table$expected <- replace(verdict$expected[at] + (offset %||% 0), table$status == "unjudged", NA)
  events <- event_columns(fit, verdict, at, table$status)
  table[names(events)] <- events
  table
}

warn_about_sequence <- function(fit) {
  if (!is_sequence(fit)) return(invisible())
  if (fit$detector$repeated_times > 0) warn("data", describe_repeats(fit))
  warn_about_kept_runs(fit, fit$verdict)
  few <- fit$verdict$findings$few_in_series
  if (length(few) > 0) {
    warn("trimming", "Too few rows vary to judge ", name_rows(fit, few), " by their neighbours.")
  }
}

describe_repeats <- function(fit) {
  key <- as.double(as_groups(fit$roles$time))
  if (!is.null(fit$roles$subject)) key <- key + length(key) * as.double(fit$roles$subject)
  rows <- which(used_rows(fit))
  rows <- rows[duplicated(key[rows])]
  paste0(
    "The time of an earlier row is repeated in ", name_rows(fit, rows, most = 3), ". Such rows ",
    "were taken as readings of one moment. If they come from several sensors, give `subject`",
    if (inherits(order_role(fit, "time")[[1]], "POSIXct")) {
      "; if the clocks went back, or the hours were lost, read the times again"
    }, "."
  )
}

# Runs that stand far from the series, but that could be real
# `x`: a fit or new rows, as for `name_rows()`, and `rows` the positions there of those judged.
warn_about_kept_runs <- function(x, verdict, rows = seq_along(verdict$event)) {
  causes <- c(
    second_state = "leaves its level so often, or for so long, that this may be a second state",
    open_ended = "starts or ends far from its level, which may be a real step"
  )
  for (finding in intersect(names(causes), names(verdict$findings))) {
    warn(
      c("crowd", "trimming"), "The series ", causes[[finding]], ". So ",
      name_rows(x, rows[verdict$findings[[finding]]], most = 3), " stayed, as suspects. If they ",
      "are wrong, correct them or leave them out."
    )
  }
}

# Such as "3 events (2 spikes and 1 stuck run)"
count_events <- function(verdict, rows) {
  rows <- rows[verdict$event[rows] > 0]
  counts <- tabulate(verdict$kind[rows[!duplicated(verdict$event[rows])]], length(event_kinds))
  nouns <- c("spike", "stuck run", "offset", "code")
  kinds <- unlist(Map(count_of, counts[counts > 0], nouns[counts > 0]))
  if (sum(counts) > 0) paste0(count_of(sum(counts), "event"), " (", listing(kinds), ")")
}

describe_sequence <- function(fit) {
  if (!is_sequence(fit)) return(NULL)
  timed <- !is.null(fit$roles$time)
  events <- if (timed) count_events(fit$verdict, fit$removed)
  subjects <- fit$roles$subject
  c(
    if (!is.null(events)) paste0("The removed rows form ", events, "."),
    if (nlevels(subjects) > 1) {
      hit <- length(unique(subjects[fit$removed]))
      paste0(
        "Each row was judged by the others of its `", attr(subjects, "label"), "`",
        if (hit > 0) paste(";", count_of(hit), "of", count_of(nlevels(subjects)), "lost a row"),
        "."
      )
    } else {
      paste0(
        "Each row was judged by its neighbours in `", names(order_role(fit, "time")), "`",
        describe_seasons(fit), "."
      )
    }
  )
}

neighbours_phrase <- function(fit) {
  if (nlevels(fit$roles$subject) > 1) "the other rows of its subject" else "its neighbours in time"
}

describe_seasons <- function(fit) {
  spans <- c(fit$detector[["1/periods"]] * fit$detector[["1/form"]][4], fit$detector[["1/cycles"]])
  if (length(spans) == 0) return(NULL)
  time <- order_role(fit, "time")[[1]]
  days <- sort(spans) / if (inherits(time, "POSIXct")) 86400 else 1
  lengths <- if (inherits(time, c("Date", "POSIXct"))) {
    vapply(days, function(span) {
      if (span < 0.99) count_of(signif(24 * span, 3), "hour") else count_of(signif(span, 3), "day")
    }, "")
  } else {
    paste("length", signif(days, 3))
  }
  paste0(", with ", if (length(spans) == 1) "a season" else "seasons", " of ", listing(lengths))
}
