# A table that is small enough is fetched whole and fitted as a data frame is.

# A table with no more usable rows than this is fetched whole
most_whole_rows <- function() {
  check_number(getOption("svrtrim.fetch_rows", 1e5), "svrtrim.fetch_rows", "count")
}

# Returns the used rows, as `draw_sample()` does, with their ids as an attribute.
fetch_whole <- function(survey) {
  view <- survey$view
  counts <- survey$counts
  by <- row_variables(survey$layout)
  ids <- raw_columns(view, survey$layout$id)
  view <- with_raw_columns(view, survey$layout$id)
  # With the rows that are left out, each has the name that it would have after collect().
  every_row <- sum(counts) <= most_whole_rows()
  if (every_row) view$filter <- NULL else check_unused_rows(view, counts)
  select <- c(sapply(c(by, "state"), as.name), check_reads(view), ids)
  rows <- fetch_rows(view, "fetching the rows", select[!duplicated(names(select))],
                     limit = most_whole_rows() + 1)
  check_terms(view, rows)
  rows <- rows[rows$state == 1, , drop = FALSE]
  if (nrow(rows) != counts[["used"]] || anyNA(rows[by])) abort_changed_table()
  structure(
    cbind(rows[by], stands_for = 1, even = TRUE),
    ids = if (length(ids) > 0) role_rows(with_names(rows[names(ids)], survey$layout$id), TRUE)
  )
}

# Returns a list, as `fit_by_passes()` does.
fit_whole <- function(job) {
  input <- job$input
  input$roles$id <- attr(job$rows, "ids")
  if (!is.null(job$survey$layout$keep)) input$roles$keep <- job$rows$vouched == 1
  frame <- choose_coded(`row.names<-`(input$frame, row.names(job$rows)), job$settings)
  input <- new_input(frame, input$rows, input$call, job$survey$layout$contrasts, input$roles)
  fit <- fit_regression(input, job$settings, job$rule)
  layout <- replace(job$survey$layout, "terms", list(fit$terms))
  record <- if (!is.null(job$rule)) own_record(fit, layout, job$rows)
  if (is_rank_deficient(fit) && !lacks_null_space(fit)) fit$null_space <- null_space(fit)
  found <- coefficient_covariance(fit)
  goodness <- goodness_of_fit(fit, fit$df.residual, found$parts$scale)
  goodness$gross <- length(goodness$gross)
  goodness$residuals <- stats::quantile(kept_residuals(fit), names = FALSE)
  found$parts <- list(design = found$parts$design[design_fields])
  list(
    fit = fit, layout = layout, record = record, kept = fit$nobs, support = length(fit$support),
    covariance = found, goodness = goodness
  )
}

# The record of a rule that has judged all of a fit's rows in memory
# `rows`: those rows, as they would be fetched.
own_record <- function(fit, layout, rows) {
  record <- saved_record(fit)
  if (fit$rule$name == "robust" && length(record$detector) > 0) {
    record$largest_p <- discovery_cutoffs(define_columns(list(), layout), layout, record, rows)
  }
  record$known <- known_rows(layout, rows, fit$verdict, record)
  record
}

# The rows of a fit made in memory, as they would be fetched
model_rows <- function(fit, layout) {
  check_unchanged(fit$model)
  frame <- c(unclass(fit$model), fit$roles$spread)
  values <- lapply(seq_along(layout$names), function(j) {
    values <- frame[[layout$names[j]]]
    if (!j %in% categorical(layout)) return(as.double(values))
    match(as.character(values), as.character(layout$categories[[j]]))
  })
  rows <- list2DF(with_names(values, names(numbered("v", seq_along(values)))))
  cbind(rows, weight = fit$weights %||% 1, vouched = fit$roles$keep %||% FALSE)
}
