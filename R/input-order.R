# The `time` that orders the rows, and the `subject` that each belongs to.

# The columns that `time` and `subject` stand for, in all the user's rows
# `role`: gives an argument's value by its name.
# Returns a list with a data frame for each of the two that was given.
order_columns <- function(role, data, call) {
  given <- intersect(c("time", "subject"), names(call))
  columns <- lapply(with_names(given, given), function(name) {
    value <- role(name)
    if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
    if (!is.null(value)) role_columns(value, name, data, call[[name]])
  })
  columns <- Filter(Negate(is.null), columns)
  if (!is.null(columns$time)) columns$time[[1]] <- checked_time(columns$time)
  columns
}

# The data's columns that they come from, which are not predictors unless the formula names them
order_names <- function(columns, data) {
  used <- unlist(lapply(columns, function(role) c(names(role), all.vars(attr(role, "terms")))))
  intersect(used, if (is.matrix(data)) colnames(data) else names(data))
}

checked_time <- function(columns) {
  if (ncol(columns) != 1 || NCOL(columns[[1]]) != 1) {
    abort(
      "argument", "`time` takes one column. Join a date and a time of day first, as with ",
      "`as.POSIXct(paste(date, hour), tz = \"UTC\")`."
    )
  }
  name <- names(columns)
  values <- plain_column(columns[[1]], name)
  if (is_text(values)) {
    example <- as.character(values[which.max(!is.na(values))])
    abort(
      "data", "`time` must be a number, a Date or a POSIXct, but `", name, "` is text, such as \"",
      example, "\". Convert it with as.Date(), or with as.POSIXct() and its `format` and `tz`; ",
      "or with as.numeric(as.character()) if it holds numbers."
    )
  }
  if (!is.numeric(values) && !is_measure(values) && !all(is.na(values))) {
    abort_argument("time", "a number, a Date or a POSIXct", values)
  }
  values
}

# Put the times and the subjects into a model frame while its rows are chosen, so that `na.action`
# deals with a missing one
with_order <- function(frame, columns) {
  for (name in names(columns)) check_role_length(columns[[name]], name, nrow(frame))
  if (!is.null(columns$time)) frame[["(time)"]] <- as.double(columns$time[[1]])
  if (!is.null(columns$subject)) frame[["(subject)"]] <- subject_groups(columns$subject)
  frame
}

without_order <- function(frame) {
  for (name in intersect(c("(time)", "(subject)"), names(frame))) frame[[name]] <- NULL
  frame
}

# A level for each subject, or for each combination of several columns. An empty name is missing.
subject_groups <- function(columns) {
  if (!all(vapply(columns, function(values) is.atomic(values) && NCOL(values) == 1, NA))) {
    abort("argument", "Each column of `subject` must be a vector.")
  }
  columns <- decoded_table(columns, ".")
  unknown <- Reduce(`|`, lapply(columns, function(values) {
    is.na(values) | if (is_text(values)) values %in% "" else FALSE
  }))
  names <- columns[[1]]
  if (ncol(columns) > 1) names <- do.call(paste, c(unname(lapply(columns, id_text)), sep = "/"))
  if (!any(unknown)) return(as_groups(names))
  as_groups(names[!unknown])[replace(cumsum(!unknown), unknown, NA)]
}

# The roles `time` and `subject` of the rows that were chosen
# `whole`: the frame of all rows, and `chosen` that of the rows used; both from with_order().
order_roles <- function(columns, whole, chosen) {
  roles <- list()
  roles$time <- chosen[["(time)"]]
  if (!is.null(columns$subject)) {
    label <- paste(names(columns$subject), collapse = ":")
    roles$subject <- structure(droplevels(chosen[["(subject)"]]), label = label)
    if (ncol(columns$subject) == 1 && is_text(columns$subject[[1]])) {
      warn_similar_levels(levels(roles$subject), label)
    }
  }
  for (name in if (length(attr(chosen, "na.action")) > 0) names(columns)) {
    lost <- which(is.na(whole[[paste0("(", name, ")")]]) & !is.na(whole[[1]]))
    lost <- lost[row.names(whole)[lost] %in% names(attr(chosen, "na.action"))]
    if (length(lost) == 0) next
    warn(
      "ignored", "`", name, "` is missing in ", name_rows(list(frame = whole), lost),
      ", which could be neither judged nor fitted.",
      if (inherits(columns[[name]][[1]], "POSIXct")) {
        " If the clock kept no summer time, read the times with `tz = \"UTC\"`."
      }
    )
  }
  roles
}

# What the model must remember to read the times and the subjects of new rows
order_prototypes <- function(columns, roles) {
  prototypes <- lapply(columns, function(role) role[0, , drop = FALSE])
  if (!is.null(roles$subject)) attr(prototypes$subject, "levels") <- levels(roles$subject)
  prototypes
}
