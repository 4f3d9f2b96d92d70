# The commonest input is a small table of finite numbers, and a formula that only names its columns.
# None of the checks and conversions then has anything to do, and they would take longer than the
# fit.

# The arguments that choose or describe rows
row_arguments <- c(
  "weights", "subset", "id", "keep", "cluster", "time", "subject", "decisions", "x", "y"
)

# The model frame of such an input, as `read_input()` would make it, or `NULL` for any other
plain_model_frame <- function(formula, data, call, settings) {
  if (!is_plain_call(formula, data, call, settings)) return(NULL)
  terms <- stats::terms.formula(formula, data = data)
  variables <- attr(terms, "variables")
  names <- all.vars(variables)
  columns <- .subset(data, names)
  if (length(attr(terms, "term.labels")) != length(names) - 1) return(NULL)
  for (values in columns) if (!is_plain_numbers(values)) return(NULL)
  classes <- with_names(rep("numeric", length(names)), names)
  attributes(terms)[c("predvars", "dataClasses")] <- list(variables, classes)
  environment(terms) <- slim_environment(terms, data, call, environment(formula))
  # The copies keep the fit apart from a table that is later sorted in place.
  `attributes<-`(lapply(columns, c), list(
    names = names, terms = terms, row.names = .row_names_info(data, 0), class = "data.frame"
  ))
}

is_plain_call <- function(formula, data, call, settings) {
  if (!identical(oldClass(formula), "formula") || !inherits(data, "data.frame")) return(FALSE)
  names <- attr(data, "names")
  formula <- unclass(formula)
  cells <- as.double(.row_names_info(data, 2)) * length(names)
  all(
    !names(call) %in% row_arguments, !is.null(settings$loss), is_linear(settings),
    # No table of this size needs a gigabyte.
    cells > 0, cells <= most_copied_values, settings$control$memory_gb >= 1,
    length(formula) == 3, is.environment(environment(formula)), is_sum_of_names(formula, names)
  )
}

# Whether a formula is `y ~ a + b` or `y ~ .`, with nothing but some distinct names
is_sum_of_names <- function(formula, names) {
  written <- all.names(formula)
  is.name(formula[[2]]) && written[2] != "." && anyDuplicated.default(names) == 0 &&
    all(written %in% c("~", "+", ".", names), !written[-2] %in% written[2], nzchar(names)) &&
    identical(all.vars(formula, unique = FALSE), written[!written %in% c("~", "+")])
}

is_plain_numbers <- function(values) {
  is.null(attributes(values)) && if (is.double(values)) is.finite(sum(values)) else
    is.integer(values) && !anyNA(values)
}
