# At most how many columns each term makes
term_widths <- function(frame) {
  if (is_matrix_frame(frame)) return(c(x = ncol(frame[["x"]])))
  membership <- attr(attr(frame, "terms"), "factors")
  if (length(membership) == 0) return(numeric())
  variables <- unclass(frame)[seq_len(nrow(membership))]
  widths <- vapply(variables, function(v) if (is.factor(v)) nlevels(v) else as.double(NCOL(v)), 0)
  # A 1 marks a factor that is coded by contrasts, with one column fewer than its levels.
  dropped <- vapply(variables, is.factor, NA) * (membership == 1)
  if (all(widths == 1) && !any(dropped > 0)) {
    return(with_names(rep(1, ncol(membership)), colnames(membership)))
  }
  apply(ifelse(membership > 0, widths - dropped, 1), 2, prod)
}

# Bytes that a fit holds throughout: its vectors by row, and any model matrix
held_bytes <- function(frame, settings) {
  copied <- !is_matrix_frame(frame) && !has_plain_terms(frame)
  cols <- if (copied || is.null(settings$loss)) sum(term_widths(frame)) else 0
  per_row <- 12 + copied * cols
  if (is.null(settings$loss)) {
    # A classifier keeps two fits, each with a score for each class, and may copy a pair's rows.
    classes <- length(unique(frame[[1]]))
    stored <- if (has_sparse_columns(frame)) 3 * length(frame[[2]]@x) / nrow(frame)
    per_row <- per_row + 10 + 4 * classes + (stored %||% (if (classes > 2) cols else 0))
  }
  8 * .row_names_info(frame, 2) * per_row
}

# Gigabytes that a fit needs, beyond the data
#
# What depends on the values, as the rows that tie on the tube's edge do, the core checks itself.
memory_needed <- function(frame, settings) {
  rows <- as.double(nrow(frame))
  cols <- sum(term_widths(frame))
  kernel <- resolve_rank(settings$kernel, rows)
  linear_engine <- function(width) {
    if (width > rows) return(3 * rows * width + 4 * rows^2)
    band <- min(rows, 2 * max(3000 + 10 * width, 3 * sqrt(rows * width)))
    2 * band * width + 16 * width^2
  }
  solver <- if (kernel$name == "linear" && is_first_order(frame)) {
    1.5 * length(frame[[2]]@x) + 8 * rows + 40 * cols
  } else if (kernel$name == "linear") {
    linear_engine(cols)
  } else if (is.null(kernel$rank)) {
    cache_mb <- min(settings$control$cache_mb, 500 * settings$control$memory_gb)
    4 * rows * cols + min(cache_mb * 2^17, rows^2)
  } else {
    linear_engine(kernel$rank) + 40 * kernel$rank * cols
  }
  expanded <- kernel$name != "linear" && has_sparse_columns(frame)
  (held_bytes(frame, settings) + 8 * (solver + expanded * rows * cols)) / 2^30
}

# Refuse a fit that would not fit in memory, before anything large is allocated
check_memory <- function(frame, settings) {
  needed <- memory_needed(frame, settings)
  limit <- settings$control$memory_gb
  if (needed <= limit) return(invisible())
  widths <- term_widths(frame)
  rows <- as.double(nrow(frame))
  widest <- which.max(widths)
  rank <- resolve_rank(settings$kernel, rows)$rank
  cause <- if (isTRUE(rank > sum(widths))) {
    paste0("The kernel's `rank` is ", count_of(rank), " on ", count_of(rows, "row"), ". Lower it")
  } else if (length(widest) == 1 && widths[widest] > 1) {
    paste0(
      "The term `", names(widest), "` makes ", count_of(widths[[widest]], "column"), " of ",
      count_of(rows, "row"), ". Simplify it"
    )
  } else {
    paste0(
      "The terms ", listing(names(widths), "`"), " have ", count_of(rows, "row"), ". Use fewer"
    )
  }
  abort(
    "memory", "The fit would need about ", count_of(signif(needed, 2)),
    " GB, more than `memory_gb` (", format(limit), "). ", cause,
    ", or raise `memory_gb` in svr_control()."
  )
}
