# What a review page needs of a fit or an audit, in one form.

# Returns a list:
# * `columns`: the variables that the page may show, and as `typed` any that were read from text;
# * `frame` and `roles`: the row names and any `id` of the same rows;
# * `time`, `subject` and `group`: the names of any columns that order and gather the rows;
# * `found`: the findings, with the place of each among those rows in `at`;
# * `subtitle`, `method`, `checked`, `unchecked`, `unjudged` and `moved`: words for the summary.
reviewed_table <- function(x, data, newdata, caller) {
  x <- if (inherits(x, "svrtrim_audit")) open_audit(x) else open_reviewed_fit(x)
  moved <- NULL
  found <- withCallingHandlers(
    findings(x, data, newdata, caller = caller),
    svrtrim_warning_batch = function(warning) moved <<- conditionMessage(warning)
  )
  reviewed <- if (inherits(x, "svrtrim_audit")) {
    reviewed_audit(x, newdata, found)
  } else {
    reviewed_fit(x, data, newdata, caller)
  }
  found <- with_earlier_decisions(found, if (is.null(newdata)) x$decisions)
  found$at <- if (is.null(reviewed$rows)) found$row else match(found$row, reviewed$rows)
  reviewed$columns <- Filter(is_single_column, reviewed$columns)
  c(reviewed, list(found = found[!is.na(found$at), ], moved = moved))
}

open_reviewed_fit <- function(x) {
  if (inherits(x, "svrtrim_tune")) x <- x$fit
  if (!inherits(x, "svrtrim_fit")) {
    abort_argument("x", "a result of svr_trim(), svc_trim() or audit_table()", x)
  }
  fit <- open_fit(x)
  if (is.null(fit$verdict)) {
    abort("unsupported", "This fit did not look for wrong rows. Use svr_trim() or svc_trim().")
  }
  fit
}

is_single_column <- function(values) (is.atomic(values) || is_date(values)) && NCOL(values) == 1

# A value that was found right is no longer a finding, but the next file of decisions must keep it.
with_earlier_decisions <- function(found, decided) {
  found <- with_decision_columns(found[setdiff(names(found), c("name", "id"))])
  if (is.null(decided)) return(found)
  listed <- cell_keys(decided$row, decided$column) %in% cell_keys(found$row, found$column)
  settled <- decided[!listed, ]
  settled$evidence <- sprintf("An earlier review found it %s.", settled$decision)
  found <- bind_findings(found, settled)
  found$status[!is.na(found$decision)] <- "decided"
  found
}

reviewed_audit <- function(audit, newdata, found) {
  data <- newdata %||% audit$data
  columns <- table_columns(data)
  report <- audit$columns
  absent <- !report$column %in% names(columns)
  report$reason[absent] <- "not in this batch"
  report$checked[absent] <- NA
  checked <- report$column[!is.na(report$checked)]
  # Text may have had its spelling checked, and no more.
  partly <- !is.na(report$checked) & !is.na(report$reason)
  informative <- report$column[report$reason %in% c(NA, "trusted")]
  report$reason[partly] <- paste("checked only for", report$checked[partly])
  left <- report[!report$reason %in% c(NA, "the id"), ]
  roles <- list(id = if (is.null(newdata)) audit$id else table_ids(audit$id, newdata))
  order <- lapply(attr(audit$model$parts$neighbours$prototype, "roles"), names)
  # The page can order the rows only by plain columns.
  order <- Filter(function(name) length(name) == 1 && name %in% names(columns), order)
  columns <- columns[names(columns) %in% c(informative, found$column, found$other, unlist(order))]
  read <- read_from_text(columns, audit$model$parts$columns)
  list(
    columns = replace(columns, names(read), read), typed = columns[names(read)],
    frame = row_frame(data), roles = roles, checked = checked,
    time = order$time, subject = order$subject, group = order$subject,
    unchecked = split(left$column, left$reason),
    subtitle = if (is.null(newdata)) "An audit of a table" else "A new batch, checked by an audit",
    method = "Each value was compared with what the rest of its row points to."
  )
}

# The numbers and dates that an audit read in columns of text
read_from_text <- function(columns, readers) {
  readers <- Filter(function(reader) reader$kind %in% c("number", "date"), readers)
  names <- intersect(names(Filter(is_text, columns)), names(readers))
  Map(function(values, reader, name) {
    numbers <- read_column(decoded_column(values, name), reader, name)$values
    if (reader$kind == "number") return(numbers)
    if (reader$day == 1) .Date(numbers) else .POSIXct(numbers, reader$zone)
  }, columns[names], readers[names], names)
}

# A table's rows, with their names and none of its columns
row_frame <- function(data) {
  structure(list(), row.names = table_row_names(data, seq_len(nrow(data))), class = "data.frame")
}

reviewed_fit <- function(fit, data, newdata, caller) {
  labelled <- inherits(fit, "svrtrim_svc")
  own <- is.null(newdata)
  reviewed <- if (own) own_reviewed_rows(fit, data, caller) else new_reviewed_rows(fit, newdata)
  names <- names(reviewed$columns)
  response <- if (labelled) label_column(fit) else names[1]
  # An absorbed effect names a group, and is no value to be checked.
  groups <- c(reviewed$subject, names(absorbed_factors(fit$prototype)))
  checked <- if (labelled) response else setdiff(names, c(groups, reviewed$time))
  model <- if (is_matrix_frame(fit$prototype)) response else deparse1(stats::formula(fit$terms))
  c(reviewed, list(
    checked = checked, group = groups[1],
    unchecked = list("taken to be right" = setdiff(names, checked)),
    scope = "Only the model's columns were looked at.",
    subtitle = paste(
      if (own) "The rows of the model" else "A new batch, checked by the model",
      shortened(model, 200)
    ),
    method = paste0(
      "Each row's `", response, "` was compared with that of ",
      if (is.null(reviewed$time)) "rows like it." else "the rows before and after it."
    )
  ))
}

own_reviewed_rows <- function(fit, data, caller) {
  columns <- source_variables(fit, fit$model, fitted_source(fit, data, caller))$values
  if (inherits(fit, "svrtrim_svc")) columns[[label_column(fit)]] <- fit$model[[1]]
  status <- status_columns(fit$verdict, seq_len(nrow(fit$model)))
  reasons <- replace(status$reason, status$status != "unjudged", NA)
  reasons[!used_rows(fit)] <- "it has no weight"
  reviewed <- list(
    columns = columns, frame = fit$model, roles = fit$roles["id"],
    rows = fit$rows, unjudged = reasons,
    left_out = c(
      "a value is missing" = length(fit$na.action),
      "outside the subset" = data_rows(fit) - nrow(fit$model) - length(fit$na.action)
    )
  )
  with_order_columns(reviewed, fit, fit$roles)
}

# The `time` and the `subject` among some rows' roles, as columns
with_order_columns <- function(reviewed, fit, roles) {
  given <- attr(fit$prototype, "roles")
  if (!is.null(roles[["time"]])) {
    reviewed$time <- names(given$time)
    reviewed$columns[[reviewed$time]] <- `attributes<-`(roles$time, attributes(given$time[[1]]))
  }
  if (!is.null(roles[["subject"]])) {
    reviewed$subject <- paste(names(given$subject), collapse = ":")
    reviewed$columns[[reviewed$subject]] <- roles$subject
  }
  reviewed
}

new_reviewed_rows <- function(fit, newdata) {
  # Its warnings come with the findings.
  judged <- suppressWarnings(if (inherits(fit, "svrtrim_svc")) {
    new_label_checks(fit, newdata, NULL)
  } else {
    judged_new_rows(fit, newdata, NULL, NULL)
  })
  newdata <- as_new_table(newdata, fit$x_names)
  columns <- table_columns(newdata)
  wanted <- if (is_matrix_frame(fit$prototype)) {
    c(names(fit$prototype)[1], fit$x_names)
  } else {
    all.vars(attr(used_terms(fit$terms), "variables"))
  }
  reviewed <- list(
    columns = columns[intersect(wanted, names(columns))], frame = row_frame(newdata),
    roles = judged$new$roles["id"],
    unjudged = replace(judged$status$reason, judged$status$status != "unjudged", NA)
  )
  with_order_columns(reviewed, fit, judged$new$roles)
}

# The number of each line's finding. The lines of a run in one column share theirs.
finding_numbers <- function(found) {
  event <- found[["event"]] %||% rep(NA, nrow(found))
  alone <- is.na(event) | !is.na(found$corrected)
  keys <- ifelse(alone, seq_along(event), paste(event, found$column, found$decision))
  status <- match(found$status, c("removed", "suspect", "kept", "decided"))
  match(keys, unique(keys[order(status)]))
}
