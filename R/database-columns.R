# A table's columns: what the schema says that each holds, and how SQL reads it as R would.
#
# A term is a list: the `call` that computes it, and `like`, an empty R vector of its type. In the
# database every number, date, time and duration is a double, as it is in R.

new_term <- function(call, like = double(), ...) list(call = call, like = like, ...)

# The types that can be computed with, and "other"
term_kind <- function(term) {
  like <- term$like
  if (is_text(like)) return("text")
  if (is.logical(like)) return("flag")
  if (!is.object(like)) return(if (is.numeric(like)) "number" else "other")
  class <- if (inherits(like, "difftime")) units(like) else class(like)[1]
  switch(class, Date = "date", POSIXct = "time", days = "duration", "other")
}

# Values that were fetched for a term, with its type
as_like <- function(values, like) {
  if (is.factor(like)) return(factor(values, levels(like), ordered = is.ordered(like)))
  if (is.character(like)) return(as.character(values))
  if (is.logical(like)) values == 1 else `attributes<-`(as.double(values), attributes(like))
}

# Returns a list: the `engine`, the table's SQL as `from`, and its types as the empty frame `head`.
open_view <- function(table, progress = FALSE) {
  view <- list(
    engine = open_engine(table, progress), from = table_sql(table), reads = list(),
    definitions = list(), computed = list()
  )
  # A driver warns of the types that it does not know, though the model may not use them.
  head <- suppressWarnings(select_from(view, "*", "LIMIT 1"))
  if (nrow(head) == 0) abort("data", "The data has no rows.")
  view$head <- with_names(head[0, , drop = FALSE], as.character(dplyr::tbl_vars(table)))
  view
}

table_sql <- function(table) {
  # Rows have no order here, and dbplyr warns of one in a subquery.
  from <- suppressWarnings(as.character(dbplyr::sql_render(table, subquery = TRUE)))
  if (grepl("^\\s*(SELECT|WITH|[(])", from)) from else as.character(dbplyr::sql_render(table))
}

select_from <- function(view, select, clauses = "", pass = NULL) {
  sql <- paste0("SELECT ", toString(select), " FROM (", view$from, "\n) AS t ", clauses)
  run_query(view$engine, sql, pass)
}

# A view with the `schema` of some columns: a term for each
#
# A term's `wide` says that it may hold integers which no double tells apart, and its `binary` that
# it may be a logical column which the engine keeps as 0 and 1.
with_schema <- function(view, names) {
  absent <- setdiff(names, names(view$head))
  if (length(absent) > 0) {
    abort("data", "The table has no column ", listing(absent, "`", last = "or"), ".")
  }
  if (length(names) == 0) return(view)
  describe <- if (view$engine$name == "SQLite") stored_types else declared_types
  view$schema <- Map(column_term, names, describe(view, names), MoreArgs = list(view$engine))
  view
}

declared_types <- function(view, names) {
  engine <- view$engine
  asked <- paste0(sprintf(engine$type_of, sql_names(names, engine)), " AS t", seq_along(names))
  types <- tolower(unlist(select_from(view, asked, "LIMIT 1")))
  Map(function(type, like) {
    whole <- grepl("^u?(tiny|small|big|huge)?int(eger)?$", type)
    short <- grepl("^(decimal|numeric)[(]([0-9]|1[0-5]),", type)
    list(
      like = if (whole) integer() else if (inherits(like, "integer64")) double() else like,
      wide = grepl("^u?(bigint|hugeint|decimal|numeric)", type) && !short, single = type == "real"
    )
  }, types, view$head[names])
}

# Any column of SQLite can hold anything, so only all its values tell. Numbers sort before text.
stored_types <- function(view, names) {
  questions <- c("TYPEOF(MIN(@))", "TYPEOF(MAX(@))", "MAX(@)", "MIN(@)", "MIN(@ = ROUND(@))")
  asked <- unlist(lapply(sql_names(names, view$engine), function(name) {
    vapply(strsplit(questions, "@", fixed = TRUE), paste, "", collapse = name)
  }))
  found <- select_from(view, paste0(asked, " AS t", seq_along(asked)))
  Map(stored_type, split.default(found, rep(seq_along(names), each = 5)), names, view$head[names])
}

# `found`: the answers to those questions.
# `declared`: an empty vector of the type that the driver gives the column.
stored_type <- function(found, name, declared) {
  types <- unlist(found[1:2])
  if (types[2] == "blob") return(list(like = list()))
  if (types[1] == "text") return(list(like = if (is_measure(declared)) list() else character()))
  if (types[2] == "text") {
    abort(
      "data", "`", name, "` holds text among its numbers, such as ",
      encodeString(strtrim(found[[3]], 40), quote = "\""), ". Correct it, or set it to NULL."
    )
  }
  empty_text <- types[1] == "null" & is.character(declared)
  if (is_measure(declared) || empty_text) return(list(like = declared))
  stored_number_type(found, types)
}

stored_number_type <- function(found, types) {
  range <- as.double(c(as.character(found[[3]]), as.character(found[[4]])))
  whole <- isTRUE(found[[5]] == 1)
  list(
    like = if (whole) integer() else double(), binary = whole && all(range %in% 0:1),
    wide = any(types == "integer") && any(abs(range) >= 2^53)
  )
}

column_term <- function(name, type, engine) {
  column <- as.name(name)
  spelt <- function(template) call("verbatim", sprintf(template, sql_names(name, engine)))
  type$call <- switch(term_kind(type),
    text = call("exact_text", column),
    flag = column,
    date = call("as.double", spelt(engine$days)),
    time = call("as.double", spelt(engine$seconds)),
    # PostgreSQL hands over a single-precision number as its shortest decimal.
    number = call("as.double", if (isTRUE(type$single)) spelt("CAST(%s AS TEXT)") else column)
  )
  type
}

# Refuse a column in which doubles would merge integers
check_exact_column <- function(view, name) {
  engine <- view$engine
  if (!isTRUE(view$schema[[name]]$wide) || name %in% engine$exact_columns) return(invisible())
  where <- sprintf("WHERE %1$s >= %2$.0f OR %1$s <= -%2$.0f LIMIT 1", sql_names(name, engine), 2^53)
  if (nrow(select_from(view, "1 AS one", where, "looking for long integers")) > 0) {
    abort(
      "unsupported", "`", name, "` has integers too long to compute with exactly. With ",
      "dplyr::mutate(), round them with as.numeric(), or use as.character() if they are names."
    )
  }
  engine$exact_columns <- c(engine$exact_columns, name)
}
