# data.table sorts, edits and renames in place, and `setDT()` makes one of any data frame. So a
# result shares nothing with the user's table, and carries no key or index that is no longer true.

own_copy <- function(object) cpp_deep_copy(object)

# `original`: the user's table, from which this one was made.
# `changed`: the names of the columns that were rewritten.
own_table <- function(table, original, changed = character()) {
  if (!inherits(table, "data.table")) return(own_copy(table))
  key <- attr(original, "sorted")
  attr(table, "sorted") <- if (!any(key %in% changed)) key
  attr(table, "index") <- NULL
  row.names(table) <- NULL
  # Its own copy leaves room for `:=` to add columns.
  if (requireNamespace("data.table", quietly = TRUE)) data.table::copy(table) else own_copy(table)
}

# A grouped table that was read from a file needs dplyr's methods to keep its groups true
load_table_class <- function(data) {
  if (inherits(data, c("grouped_df", "rowwise_df"))) requireNamespace("dplyr", quietly = TRUE)
}

drop_rows <- function(data, rows) {
  kept <- without_rows(data, rows)
  attr(kept, "changes") <- NULL
  own_table(kept, data)
}

# A table without some rows, whose columns keep the attributes that `[` drops, such as a label
without_rows <- function(data, rows) {
  load_table_class(data)
  kept <- data[!seq_len(nrow(data)) %in% rows, , drop = FALSE]
  for (j in if (is.data.frame(data)) seq_along(data)) {
    old <- attributes(data[[j]])
    lost <- setdiff(names(old), c(names(attributes(kept[[j]])), "names", "dim", "dimnames"))
    # A time series with gaps is no longer one.
    if (length(lost) > 0 && !"tsp" %in% lost) attributes(kept[[j]])[lost] <- old[lost]
  }
  kept
}

# A fit shares a large table's predictors, and watches only a sample of them. An edit in place
# matters most in a removed row, where the user may have mended the very value at fault.
check_flagged_unchanged <- function(fit) {
  rows <- fit$removed
  shared <- !is.null(attr(fit$model, "fingerprint")) && inherits(fit, "svrtrim_svr")
  if (!shared || length(rows) == 0) return(invisible())
  some <- input_of(fit, rows)
  moved <- evaluate_fit(fit, some$x) + (some$offset %||% 0) - values_at(fit$fitted.values, rows)
  slack <- 1e-4 * abs(values_at(fit$residuals, rows)) + residual_resolution(fit)
  if (isTRUE(all(abs(moved) <= slack))) return(invisible())
  abort(
    "data", "The table was edited in place after this fit, which shares its columns. Fit it again."
  )
}
