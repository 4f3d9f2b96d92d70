# What a row is, besides its values: its id, its cluster, whether it is known to be right, and what
# its spread may follow.

# The roles of the rows that the model uses
# `given`: any of `id`, `keep`, `cluster` and `spread`. The `id` is already a data frame, since it
# decides what the formula's dot stands for.
# `rows`: the positions of the rows used.
read_roles <- function(given, source, rows, call) {
  count <- nrow(source$frame)
  roles <- list()
  if (!is.null(given$id)) {
    check_role_length(given$id, "id", count)
    roles$id <- if (is_every_row(rows, count)) copy_columns(given$id) else role_rows(given$id, rows)
  }
  if (!is.null(given$keep)) roles$keep <- read_keep(given$keep, source$frame, given$id)[rows]
  if (!is.null(given$cluster)) {
    roles$cluster <- read_cluster(given$cluster, source$data, count, rows, call$cluster)
  }
  if (!is.null(given$spread)) roles$spread <- read_spread(given$spread, source$data, count, rows)
  roles
}

# Whether positions are 1 to `count`, in order
is_every_row <- function(rows, count) {
  length(rows) == count && !is.unsorted(rows, strictly = TRUE) && rows[count] == count
}

# Some rows of one role
role_rows <- function(role, rows) {
  if (is.data.frame(role)) return(`row.names<-`(role[rows, , drop = FALSE], NULL))
  if (!is.factor(role)) return(role[rows])
  structure(droplevels(role[rows]), label = attr(role, "label"))
}

# The columns that an argument such as `id` stands for
# Returns a plain data frame; one from a formula has the attribute `terms`.
role_columns <- function(value, name, data, written = NULL) {
  if (is_column_names(value, data)) value <- sum_formula(NULL, value)
  if (inherits(value, "formula")) return(formula_columns(value, name, data))
  if (is.data.frame(value)) return(`row.names<-`(as.data.frame(value), NULL))
  if (!is.atomic(value) || NCOL(value) != 1) {
    abort_argument(name, "a formula such as `~column`, or a vector", value)
  }
  if (!is.null(dim(value))) dim(value) <- NULL
  list2DF(with_names(list(unname(value)), vector_name(written) %||% name))
}

# Whether text names columns, where it could also be a value for each row
is_column_names <- function(value, data) {
  if (!is.character(value) || length(value) == 0) return(FALSE)
  length(value) == 1 || all(value %in% (colnames(data) %||% names(data)))
}

# What a vector is called in `patient` or `d$patient`, or `NULL`
vector_name <- function(written) {
  if (is.call(written) && identical(written[[1]], quote(`$`))) written <- written[[3]]
  if (is.name(written)) as.character(written)
}

formula_columns <- function(formula, name, data) {
  if (length(formula) != 2 || "." %in% all.vars(formula)) {
    abort("argument", "`", name, "` must be a one-sided formula of columns, such as `~column`.")
  }
  if (is.matrix(data)) {
    data <- as.data.frame(data[, intersect(all.vars(formula), colnames(data)), drop = FALSE])
  }
  evaluate <- if (name == "spread") evaluate_formula else raw_frame
  columns <- tryCatch(evaluate(formula, data), svrtrim_error = function(e) {
    abort("argument", "`", name, "` could not be read. ", conditionMessage(e))
  })
  terms <- attr(columns, "terms")
  environment(terms) <- slim_environment(terms, data, NULL, environment(terms) %||% baseenv())
  structure(`row.names<-`(columns, NULL), terms = terms)
}

check_role_length <- function(columns, name, count) {
  if (ncol(columns) == 0) abort("argument", "`", name, "` names no column.")
  if (NROW(columns[[1]]) == count) return(invisible())
  abort(
    "argument", "`", name, "` has ", count_of(NROW(columns[[1]]), "value"), ", but the data has ",
    count_of(count, "row"), "."
  )
}

check_role_complete <- function(columns, name, data, rows) {
  for (column in names(columns)) {
    values <- columns[[column]]
    missing <- which(is.na(values) | if (is.numeric(values)) is.infinite(values) else FALSE)
    if (length(missing) == 0) next
    labels <- if (is.data.frame(data)) row_names(data, rows[missing]) else rows[missing]
    abort(
      "data", "`", name, "` needs a value in every row, but `", column, "` is missing or infinite ",
      "in row ", listing(labels), ". Fill it in, or leave such rows out with `subset`."
    )
  }
}

# Which of all the user's rows are known to be right
read_keep <- function(keep, frame, id) {
  if (is.factor(keep)) keep <- as.character(keep)
  if (is.character(keep) && !is.null(id)) {
    labels <- row_labels(list(frame = frame, roles = list(id = id)))
    if (all(keep %in% labels)) return(labels %in% keep)
  }
  seq_len(nrow(frame)) %in% subset_positions(frame, keep, "keep")
}

# Read a `cluster` argument
# `count`: the number of rows in the data.
# `rows`: the positions of the rows used.
# Returns a factor with the attribute `label`.
read_cluster <- function(cluster, data, count, rows, written = NULL) {
  cluster <- with_combinations(cluster, data)
  columns <- role_columns(cluster, "cluster", data, written)
  check_role_length(columns, "cluster", count)
  if (ncol(columns) > 1 && !identical(attr(attr(columns, "terms"), "order"), ncol(columns))) {
    abort(
      "unsupported", "`cluster` takes one grouping. Write `~a^b` for the combinations of two ",
      "columns, or use sandwich::vcovCL() to cluster in two ways."
    )
  }
  columns <- role_rows(decoded_table(columns, "."), rows)
  check_role_complete(columns, "cluster", data, rows)
  groups <- if (ncol(columns) == 1) {
    as_groups(columns[[1]])
  } else {
    as_groups(do.call(paste, unname(lapply(columns, function(v) as.integer(as_groups(v))))))
  }
  if (nlevels(groups) < 2) abort("data", "`cluster` has only one group; two or more are needed.")
  if (ncol(columns) == 1 && is_text(columns[[1]])) {
    warn_similar_levels(levels(groups), names(columns))
  }
  structure(groups, label = paste(names(columns), collapse = ":"))
}

# A grouping with fixest's `~a^b` or `"a^b"` written as R's `~a:b`
with_combinations <- function(grouping, data) {
  if (is.character(grouping) && length(grouping) == 1 && !grouping %in% colnames(data)) {
    names <- trimws(strsplit(grouping, "^", fixed = TRUE)[[1]])
    if (length(names) < 2 || !all(nzchar(names))) return(grouping)
    grouping <- sum_formula(NULL, names)
    parts <- lapply(names, as.name)
  } else if (inherits(grouping, "formula") && length(grouping) == 2) {
    parts <- effect_parts(grouping[[2]])
  } else {
    return(grouping)
  }
  grouping[[2]] <- Reduce(function(all, part) call(":", all, part), parts)
  grouping
}

# The variables that the noise's spread may follow, as numeric columns and factors
read_spread <- function(spread, data, count, rows) {
  columns <- formula_columns(spread, "spread", data)
  if (ncol(columns) == 0) return(list2DF(nrow = length(rows)))
  check_role_length(columns, "spread", count)
  columns <- role_rows(columns, rows)
  for (name in names(columns)) {
    if (is_text(columns[[name]])) columns[[name]] <- factor(columns[[name]])
  }
  coded <- spread_columns(columns)
  check_role_complete(coded, "spread", data, rows)
  structure(coded, prototype = columns[0, , drop = FALSE])
}

spread_columns <- function(columns) {
  coded <- Map(function(values, name) {
    if (is.logical(values)) values <- factor(values, c(FALSE, TRUE))
    if (is.factor(values)) return(with_names(list(values), name))
    if (!is.matrix(values)) return(with_names(list(as.double(values)), name))
    parts <- seq_len(ncol(values))
    with_names(lapply(parts, function(j) as.double(values[, j])), paste0(name, parts))
  }, columns, names(columns))
  list2DF(unlist(unname(coded), recursive = FALSE))
}

# What the model must remember to read the roles of new rows
role_prototypes <- function(roles) {
  prototypes <- list(id = roles$id[0, , drop = FALSE], spread = attr(roles$spread, "prototype"))
  if (any(lengths(prototypes) > 0)) prototypes
}

# The id and the spread's variables of new rows, where they have them
# Returns a list: the `roles`, and the `reason` why a row's spread is not known.
read_new_roles <- function(fit, newdata) {
  read <- function(name) {
    old <- attr(fit$prototype, "roles")[[name]]
    if (is.null(old)) return(NULL)
    if (is.atomic(newdata) && is.null(dim(newdata))) newdata <- as.list(newdata)
    terms <- attr(old, "terms") %||% sum_formula(NULL, names(old))
    present <- all.vars(terms) %in% (colnames(newdata) %||% names(newdata))
    # A constant may come from the formula's environment, but a column may not.
    constant <- lengths(mget(all.vars(terms), environment(terms), "numeric", list(NULL), TRUE)) == 1
    if (!any(present) || !all(present | constant)) return(NULL)
    list(old = old, new = formula_columns(terms, name, newdata))
  }
  roles <- list()
  roles$id <- read("id")$new
  spread <- read("spread")
  if (is.null(spread)) return(list(roles = roles))
  matched <- match_variables(spread$new, names(spread$old), spread$old, lenient = TRUE)
  roles$spread <- spread_columns(matched$frame)
  list(roles = roles, reason = add_missing_reasons(matched$reason, roles$spread))
}
