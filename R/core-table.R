# The table as the core is told it: typed variables, the columns made from them, and the roles
core_table <- function(input, response, weight_type = "precision") {
  input$x <- working_columns(input$x)
  own <- is_matrix_frame(input$frame) || has_plain_terms(input$frame)
  # The predictors before factors were coded and terms multiplied.
  variables <- if (own) input$x$blocks else lapply(predictor_variables(input$frame), as_typed)
  sources <- if (own) seq_along(input$x$names) else column_sources(input$frame, input$x, variables)
  roles <- input$roles
  list(
    x = input$x, response = response, variables = variables,
    sources = as.list(sources),
    weights = .subset2(input$frame, "(weights)"), precise = identical(weight_type, "precision"),
    keep = roles$keep, time = roles$time, subject = roles$subject,
    spread = if (!is.null(roles$spread)) lapply(roles$spread, as_typed)
  )
}

# A factor, or a double vector or matrix
as_typed <- function(values) {
  if (is.factor(values) || is.double(values)) return(values)
  if (is.logical(values) && is.null(dim(values))) return(factor(values, c(FALSE, TRUE)))
  `storage.mode<-`(unclass(values), "double")
}

# For each column, the positions of the variables it came from. A matrix counts by its columns.
column_sources <- function(frame, x, variables) {
  membership <- attr(attr(frame, "terms"), "factors")
  membership <- membership[rowSums(membership) > 0, , drop = FALSE]
  owners <- rep(seq_along(variables), vapply(variables, NCOL, 0))
  terms <- x$assign %||% utils::tail(attr(x$blocks[[1]], "assign"), length(x$names))
  lapply(seq_len(ncol(membership)), function(term) which(membership[owners, term] > 0))[terms]
}

# The names of a fit's typed variables, one for each column of a matrix
variable_names <- function(fit) {
  if (is_matrix_frame(fit$prototype) || has_plain_terms(fit$prototype)) return(fit$x_names)
  variables <- predictor_variables(fit$prototype)
  rep(names(variables), vapply(variables, NCOL, 0))
}
