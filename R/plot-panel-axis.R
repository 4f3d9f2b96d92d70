# The horizontal axis of a fit that has one predictor, or none
# Returns `NULL` if the fit needs more than one axis. Otherwise a list: the `name`, each row's
# `values`, any `ticks` and `limits`, and `trace`, a function that turns a fit into a list of
# curves, each with `x` and `y`.
lone_predictor <- function(fit) {
  if (!is.null(fit$offset) || has_absorbed(fit)) return(NULL)
  if (length(fit$x_names) == 0) return(row_axis(fit))
  variables <- predictor_variables(fit$model)
  groups <- grouping_factors(fit$model)
  if (length(variables) == 1 && length(groups) == 1) return(level_axis(groups[[1]], names(groups)))
  if (length(fit$x_names) > 1) return(expanded_axis(fit))
  values <- predictor_column(input_of(fit)$x, 1)
  axis <- numeric_axis(values, fit$x_names, used_rows(fit), function(fit, at) {
    evaluate_fit(fit, grid_columns(list(at)))
  })
  if (length(variables) == 1) axis$ticks <- date_ticks(variables[[1]])
  axis
}

# Named positions, or `NULL` unless the values are dates or times
date_ticks <- function(values) {
  if (!inherits(values, c("Date", "POSIXct"))) return(NULL)
  dates <- pretty(values)
  with_names(as.numeric(dates), attr(dates, "labels"))
}

# Predictors for `evaluate_fit()`
grid_columns <- function(columns) list(blocks = columns, rows = length(columns[[1]]), skip = 0)

row_axis <- function(fit) {
  trace <- function(fit) list(list(x = range(fit$rows), y = rep(fit$fitted.values[[1]], 2)))
  list(name = "Position in the data", values = fit$rows, trace = trace)
}

level_axis <- function(groups, name) {
  first <- which(!duplicated(groups))
  trace <- function(fit) {
    lapply(first, function(row) {
      list(x = as.integer(groups[row]) + c(-0.4, 0.4), y = rep(fit$fitted.values[[row]], 2))
    })
  }
  c(category_axis(groups, name), trace = trace)
}

numeric_axis <- function(values, name, used, evaluate) {
  # The quantiles keep the curve smooth among the data when one far row stretches the axis.
  dense <- stats::quantile(values[used], seq(0, 1, 0.01), names = FALSE)
  at <- sort(unique(c(dense, seq(dense[1], dense[101], length.out = 300))))
  trace <- function(fit) list(list(x = at, y = unname(evaluate(fit, at))))
  list(name = name, values = values, trace = trace)
}

# The axis of a variable that makes several columns, as in `poly(x, 2)`
#
# The model frame may not hold the variable, and the data may have changed since the fit. So it is
# used only if it gives the fitted values again.
expanded_axis <- function(fit) {
  if (is_matrix_frame(fit$model)) return(NULL)
  home <- environment(fit$terms)
  is_constant <- function(name) is.numeric(get0(name, home)) && length(get0(name, home)) == 1
  names <- all.vars(stats::delete.response(fit$terms))
  name <- if (length(names) == 1) names else Filter(Negate(is_constant), names)
  if (length(name) != 1) return(NULL)
  data <- if (is.name(fit$call$data)) get0(as.character(fit$call$data), home)
  values <- fit$model[[name]] %||% ((if (is.list(data)) data[[name]]) %||% get0(name, home))
  if (!is.numeric(values) || !is.null(dim(values))) return(NULL)
  if (!name %in% names(fit$model)) values <- values[fit$rows]
  evaluate <- function(fit, at) evaluate_new(fit, read_newdata(fit, with_names(list(at), name)))
  tryCatch(
    {
      axis <- numeric_axis(values, name, used_rows(fit), evaluate)
      axis$trace(fit)
      rows <- sample_positions(length(values), 1000)
      known <- (fit$decision %||% fit$fitted.values)[rows]
      if (isTRUE(all.equal(evaluate(fit, values[rows]), known, check.names = FALSE))) axis
    },
    error = function(e) NULL
  )
}
