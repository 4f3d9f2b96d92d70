# The object that a fitter dispatches on: a formula wherever the call has one
dispatch_on <- function(x, ...) {
  if ("formula" %in% ...names()) return(~1)
  if (missing(x)) abort("argument", "Give a `formula` and `data`, or `x` and `y`.")
  if (is.character(x) && length(x) == 1 && grepl("~", x, fixed = TRUE)) ~1 else x
}

# Turn a fitter's arguments into a checked numeric problem
# `fitter`: the exported function's name.
read_input <- function(fitter, call, arguments, caller, settings, rule = NULL) {
  argument <- function(name) if (any(names(call) == name)) arguments[[name]]
  call <- resolve_dots(call, arguments)
  spread <- if (is.list(rule)) rule[["spread"]]
  frame <- as_data_error({
    data <- argument("data") %||% argument("x")
    formula <- argument("formula")
    if (is.null(spread)) plain_model_frame(formula, data, call, settings)
  })
  if (is.null(frame)) return(checked_input(fitter, call, arguments, caller, settings, spread))
  new_input(frame, seq_along(.subset2(frame, 1)), recorded_call(call, fitter, caller, frame))
}

# The same, for any input
# `spread`: the rule's formula for the noise's spread.
checked_input <- function(fitter, call, arguments, caller, settings, spread) {
  argument <- function(name) if (name %in% names(call)) arguments[[name]]
  data <- argument("data") %||% argument("x")
  source <- if ("formula" %in% names(arguments)) {
    formula_source(arguments$formula, data, call, caller, argument)
  } else {
    xy_source(data, call, argument)
  }
  na_action <- if ("na.action" %in% names(call)) arguments$na.action else getOption("na.action")
  whole <- with_order(source$frame, source$order)
  chosen <- choose_rows(whole, source$subset, na_action, settings$control)
  frame <- choose_coded(prepare_factors(without_order(chosen$frame)), settings)
  check_memory(dense_part(frame), settings)
  # A kernel compares whole standardised rows, in which nothing is zero.
  if (settings$kernel$name != "linear") frame <- dense_frame(frame)
  frame <- own_frame(frame, data)
  if (!is.null(source$subset)) attr(frame, "data_rows") <- nrow(source$frame)
  attr(frame, "measures") <- measure_prototypes(attr(frame, "terms"), source$data)
  given <- c(source$roles, list(spread = spread))
  roles <- read_roles(given, source, chosen$rows, call)
  roles <- c(roles, order_roles(source$order, whole, chosen$frame))
  prototypes <- c(role_prototypes(roles), order_prototypes(source$order, roles))
  attr(frame, "roles") <- if (length(prototypes) > 0) prototypes
  input <- new_input(frame, chosen$rows, recorded_call(call, fitter, caller, frame), NULL, roles)
  check_products(input$x, settings$control)
  input
}

# The call to keep, which must work again in update(), with or without the package attached
recorded_call <- function(call, fitter, caller, frame) {
  call[[1]] <- as.name(fitter)
  if (!identical(get0(fitter, caller, mode = "function"), get(fitter))) {
    call[[1]] <- call("::", quote(svrtrim), call[[1]])
  }
  # do.call() puts the formula itself in the call, and with it all the caller's variables.
  for (name in c("formula", "id", "cluster", "time", "subject")) {
    if (inherits(call[[name]], "formula")) {
      environment(call[[name]]) <- environment(attr(frame, "terms"))
    }
  }
  call
}

# Put back the expressions that a wrapper's dots turned into `..1`, `..2` and so on
resolve_dots <- function(call, arguments) {
  for (name in names(call)[-1]) {
    if (is.name(call[[name]]) && startsWith(as.character(call[[name]]), "..")) {
      call[name] <- list(do.call(substitute, list(as.name(name), arguments)))
    }
  }
  call
}

new_input <- function(frame, rows, call, contrasts = NULL, roles = list()) {
  terms <- attr(frame, "terms")
  weights <- .subset2(frame, "(weights)")
  variables <- predictor_variables(frame)
  list(
    frame = frame,
    x = predictor_columns(frame, contrasts),
    weights = if (!is.null(weights)) as.double(weights),
    offset = if (!is.null(attr(terms, "offset"))) as.vector(stats::model.offset(frame)),
    intercept = attr(terms, "intercept") == 1,
    terms = terms,
    xlevels = lapply(variables[vapply(variables, is.factor, NA)], levels),
    rows = rows,
    all_rows = is_every_row(rows, length(rows)),
    roles = roles,
    call = call
  )
}

# The input that a fit was made from, or a resample of it
input_of <- function(fit, rows = NULL) {
  check_unchanged(fit$model)
  if (is.null(rows)) return(new_input(fit$model, fit$rows, fit$call, fit$contrasts, fit$roles))
  roles <- lapply(fit$roles, role_rows, rows)
  frame <- structure(take_rows(fit$model, rows), data_rows = data_rows(fit))
  new_input(frame, fit$rows[rows], fit$call, fit$contrasts, roles)
}

# An input with a fit's rows and weights, and another response, numeric columns and coded factors
columns_input <- function(fit, response, columns, factors) {
  factors <- lapply(factors, function(groups) as_classes(groups, levels(groups)))
  variables <- c(list(response), lapply(columns, as.vector), factors)
  names(variables) <- paste0("v", seq_along(variables))
  terms <- stats::terms(sum_formula("v1", names(variables)[-1]))
  attr(terms, "intercept") <- attr(fit$terms, "intercept")
  frame <- structure(list2DF(variables), terms = terms)
  frame[["(weights)"]] <- fit$weights
  frame <- with_coded(frame, utils::tail(names(variables), length(factors)))
  new_input(frame, seq_along(response), fit$call)
}

# The variables of a model frame that its terms use
predictor_variables <- function(frame) {
  if (is_matrix_frame(frame)) return(list())
  membership <- attr(attr(frame, "terms"), "factors")
  if (length(membership) == 0) return(list())
  size <- dim(membership)
  .subset(frame, seq_len(size[1])[.rowSums(membership, size[1], size[2]) > 0])
}

# Positions of the variables that a formula names only to subtract them, as in `y ~ . - id`
unused_variables <- function(terms) which(!is_used_variable(terms))

is_used_variable <- function(terms) {
  membership <- attr(terms, "factors")
  count <- length(attr(terms, "variables")) - 1
  used <- .rowSums(membership, count, length(attr(terms, "order"))) > 0
  used[c(attr(terms, "response"), attr(terms, "offset"))] <- TRUE
  used
}

# The terms without those variables, which R would otherwise look up and code
used_terms <- function(terms) {
  unused <- unused_variables(terms)
  if (length(unused) == 0) return(terms)
  old <- attributes(terms)
  structure(
    terms,
    variables = old$variables[-(unused + 1)],
    predvars = old$predvars[-(unused + 1)],
    factors = if (length(old$factors) > 0) old$factors[-unused, , drop = FALSE] else integer(),
    offset = if (!is.null(old$offset)) old$offset - findInterval(old$offset, unused)
  )
}

# The factors whose levels trimming may not empty
grouping_factors <- function(frame) {
  groups <- Filter(function(v) is.factor(v) || is.logical(v) && is.null(dim(v)),
                   predictor_variables(frame))
  lapply(groups, as.factor)
}
