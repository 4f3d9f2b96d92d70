#' @rdname wrong_values
#' @export
wrong_values.svrtrim_svc <- function(fit, data, suspects = TRUE, ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  if (!missing(data)) fitted_positions(fit, data)
  rows <- listed_rows(fit, FALSE, "svc", suspects)
  status <- status_columns(fit$verdict, rows)$status
  rows <- rows[status != "unjudged"]
  checks <- own_label_checks(fit, rows)
  suggestion <- fit$levels[checks$suggested]
  cells <- cell_table(
    row = fit$rows[rows], column = label_column(fit),
    value = as.character(class_response(fit$model)[rows]), expected = suggestion,
    cause = "wrong label", suggestion = suggestion, confidence = checks$p_suggested,
    status = status[status != "unjudged"]
  )
  with_ids(cells, fit$roles$id, rows, after = 1)
}

# The user's column whose values are the labels, or else the response as it was written
label_column <- function(fit) {
  response <- fit$terms[[2]]
  wrappers <- c("factor", "as.factor", "ordered", "as.character", "droplevels", "I", "(")
  while (length(response) == 2 && deparse1(response[[1]]) %in% wrappers) response <- response[[2]]
  if (is.name(response)) as.character(response) else names(fit$prototype)[1]
}
