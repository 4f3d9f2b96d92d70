# Columns whose class says what their stored numbers mean: 64-bit integers, SPSS's codes, durations
# and units. R's model machinery ignores the class, and reads the bits.

# Load the package that gives a column's class its methods, as a table read from a file does not
load_class <- function(values, name) {
  packages <- c(integer64 = "bit64", haven_labelled = "haven", units = "units")
  for (class in intersect(names(packages), oldClass(values))) {
    if (requireNamespace(packages[[class]], quietly = TRUE)) next
    abort("data", "`", name, "` is ", class, ", which needs the ", packages[[class]], " package.")
  }
}

# A column that a formula can compute with: codes for a missing value are `NA`, and 64-bit integers
# are doubles if they fit. Value labels stay, for `haven::as_factor()`.
decoded_column <- function(values, name) {
  if (!is.object(values) || !is.atomic(values)) return(values)
  load_class(values, name)
  if (inherits(values, "haven_labelled_spss")) values[is.na(values)] <- NA
  if (!inherits(values, "integer64")) return(values)
  # bit64 warns of the numbers that the next line looks for.
  numbers <- suppressWarnings(as.double(values))
  if (any(abs(numbers) >= 2^53, na.rm = TRUE)) values else with_shape(numbers, values)
}

with_shape <- function(values, like) {
  `attributes<-`(values, attributes(like)[intersect(c("dim", "dimnames"), names(attributes(like)))])
}

# A column whose stored numbers are its values, as its own class reports them
#
# Factors, measures and matrices such as `poly()`'s keep their class.
plain_column <- function(values, name) {
  values <- decoded_column(values, name)
  if (inherits(values, "integer64")) {
    abort(
      "data", "`", name, "` has 64-bit integers too long to compute with exactly. Round them with ",
      "as.numeric(), or use as.character() if they are names."
    )
  }
  if (inherits(values, "haven_labelled") && is.character(values)) return(as.vector(unclass(values)))
  if (!has_own_numbers(values)) return(values)
  numbers <- tryCatch(as.double(values), error = function(e) {
    abort("data", "`", name, "` is ", class(values)[1], ", and cannot be read as numbers.")
  })
  replace(numbers, is.na(values) & !is.na(numbers), NA)
}

# Whether a column is numbers with a class that model.matrix() knows nothing of
has_own_numbers <- function(values) {
  classed <- length(setdiff(oldClass(values), "AsIs")) > 0
  known <- is.factor(values) || is_measure(values) || !is.null(dim(values))
  classed && !known && typeof(values) %in% c("double", "integer")
}

# Whether a column's numbers count some unit
is_measure <- function(values) inherits(values, c("Date", "POSIXct", "difftime", "units"))

# A measure in the units of another. Anything else is left as it is.
# `where`: where each of the two is, for the error.
in_units_of <- function(new, old, name, where = c("in `newdata`", "in the fit")) {
  if (!is_measure(new) || !is_measure(old)) return(new)
  both <- function(class) inherits(new, class) && inherits(old, class)
  refuse <- function(...) {
    describe <- function(values) {
      if (inherits(values, "units")) paste("in", as.character(units(values))) else kind_of(values)
    }
    abort(
      "data", "`", name, "` is ", describe(new), " ", where[1], ", but was ", describe(old), " ",
      where[2], ". Convert it."
    )
  }
  load_class(old, name)
  if (both("Date")) return(new)
  if (both("POSIXct")) return(`attr<-`(new, "tzone", attr(old, "tzone")))
  # Some kinds of duration refuse to change their units.
  if (both("difftime")) return(.difftime(as.double(new, units = units(old)), units(old)))
  if (both("units")) tryCatch(`units<-`(new, units(old)), error = refuse) else refuse()
}

# Decode the columns of a table that some expressions name
# Returns `data` itself if nothing changes; for a table otherwise a plain one.
decoded_table <- function(data, names, measures = NULL) {
  if (!is.list(data)) return(data)
  columns <- unclass(data)
  named <- "." %in% names | names(columns) %in% names
  special <- which(named & vapply(columns, function(v) is.object(v) && !is.factor(v), NA))
  if (length(special) == 0) return(data)
  for (j in special) {
    name <- names(columns)[j]
    columns[[j]] <- in_units_of(decoded_column(columns[[j]], name), measures[[name]], name)
  }
  if (is.data.frame(data)) `class<-`(columns, "data.frame") else columns
}

# An environment in front of a formula's, with decoded copies of the variables that need it
# `names`: the variables that the data lacks.
# `all_names`: every name in the formula, for the columns of `d$x`.
decoded_environment <- function(home, names, all_names) {
  if (all(names == ".")) return(home)
  decoded <- list()
  for (name in setdiff(names, ".")) {
    # A missing argument of the user's function has no value, and model.frame() will say so.
    value <- try(get0(name, home), silent = TRUE)
    if (!is.object(value) || inherits(value, "try-error")) next
    table <- is.data.frame(value)
    copy <- if (table) decoded_table(value, all_names) else decoded_column(value, name)
    if (!identical(copy, value)) decoded[[name]] <- copy
  }
  if (length(decoded) == 0) home else list2env(decoded, parent = home)
}

# Make plain the variables that a model frame's terms use
plain_frame <- function(frame) {
  classed <- which(vapply(frame, is.object, NA))
  if (length(classed) == 0) return(frame)
  terms <- attr(frame, "terms")
  unused <- if (!is_matrix_frame(frame)) unused_variables(terms)
  for (j in setdiff(classed, unused)) {
    frame[[j]] <- plain_column(frame[[j]], names(frame)[j])
  }
  frame
}

# Put each offset that is a measure into the response's units, as plain numbers
plain_offsets <- function(frame, response) {
  for (j in attr(attr(frame, "terms"), "offset")) {
    values <- frame[[j]]
    if (!inherits(values, "units") && !(is_measure(values) && is_measure(response))) next
    where <- c("as an offset", "as the response")
    frame[[j]] <- as.double(in_units_of(values, response, names(frame)[j], where))
  }
  frame
}

# The measures among a model's raw variables, with no rows, so that new rows can take their units
# before the formula computes with them
measure_prototypes <- function(terms, data) {
  names <- all.vars(attr(terms, "variables"))
  home <- if (is.environment(data)) data else environment(terms)
  inside <- names %in% if (is.list(data)) names(data)
  outside <- names[!inside]
  found <- c(
    if (is.list(data)) unclass(data)[names[inside]],
    lapply(with_names(outside, outside), function(name) try(get0(name, home), silent = TRUE))
  )
  measures <- lapply(Filter(is_measure, found), `[`, 0)
  if (length(measures) > 0) measures
}
