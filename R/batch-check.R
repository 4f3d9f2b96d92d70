# A batch that has moved as a whole gets one warning, in place of a finding for each of its rows.
# What is wrong even by the batch's own standard is still found.

moved_reason <- "the batch has moved"
apart_reason <- "it stands apart in a batch that has moved"

# Where a move explains so many rows, the model can neither remove the others nor repair them.
is_void <- function(held, rows) held > 0.25 * rows

# How each column of a batch has moved, as phrases named by column
# `columns`: a named list of the batch's vectors.
batch_moves <- function(profile, columns) {
  level <- batch_level / max(sum(lengths(profile) > 0), 1)
  moves <- Map(function(old, name) {
    values <- columns[[name]]
    if (is.null(values)) return("is missing")
    if (length(values) >= fewest_batch_rows && all(is.na(values))) return("is empty")
    column_move(old, values, level)
  }, profile, names(profile))
  unlist(moves) %||% character()
}

warn_moved <- function(moves, unjudged) {
  if (length(moves) == 0) return(invisible())
  shown <- paste0("`", names(moves), "` ", moves)
  if (length(shown) > 4) {
    shown <- c(shown[1:3], paste(listing(names(moves)[-(1:3)], "`"), "have moved too"))
  }
  warn(
    "batch", "The new batch has moved as a whole: ", paste(shown, collapse = "; "), ". ",
    if (unjudged > 0) paste0("So ", count_of(unjudged, "row"), " could not be judged. "),
    "Check its units and its source. If the change is real, fit or audit the new rows afresh."
  )
}

# Whether a batch lacks a column without which a fit can judge no row. If so, it warns.
lacks_columns <- function(fit, newdata) {
  read <- function() suppressWarnings(read_newdata(fit, newdata, response = TRUE, lenient = TRUE))
  absent <- tryCatch(is.null(read()), svrtrim_error_absent = conditionMessage)
  if (isFALSE(absent)) return(FALSE)
  warn("batch", absent, " The fit needs it, so no row of the new batch could be judged.")
  TRUE
}

# Whether so many rows are flagged that the model, and not the rows, must be at fault
# `usual`: the share of the old rows that were.
# `moved`: whether another column is known to have moved.
is_flood <- function(flagged, rows, usual, moved) {
  rows >= fewest_batch_rows & flagged > pmax(ifelse(moved, 0.1, 0.25), 2 * usual) * rows &
    stats::pbinom(flagged - 1, rows, pmax(usual, 0.05), lower.tail = FALSE) < 0.001
}

flood_phrase <- function(flagged, rows) {
  sprintf("no longer fits the other columns in %.0f%% of the rows", 100 * flagged / rows)
}

# Warn if a fit's batch has moved, and leave unjudged the rows that the move explains
# `new`: the batch, from `read_newdata()`.
# `status`: a list of each row's `status` and `reason`, which is returned.
# `residuals`: a regression's.
# `mended`: a classifier's labels, with its suggestions in place of the wrong ones.
check_batch <- function(fit, new, status, residuals = NULL, mended = NULL) {
  frame <- new$frame
  if (nrow(frame) < fewest_batch_rows || is.null(fit$batch %||% fit$model)) return(status)
  profile <- fit$batch %||% fit_profile(fit$model, fit[["residuals"]])
  moves <- frame_moves(profile$columns, new, mended)
  response <- names(frame)[1]
  flagged <- status$status %in% c("removed", "suspect")
  judged <- status$status != "unjudged"
  usual <- length(unlist(fit$verdict$findings)) / attr(fit$prototype, "rows")
  flood <- is_flood(sum(flagged), sum(judged), usual, any(names(moves) != response))
  if (is.null(residuals)) {
    held <- flagged & flood
    misfit <- if (flood) flood_phrase(sum(flagged), sum(judged))
  } else {
    now <- batch_numbers(residuals[judged])
    misfit <- residual_move(profile$residuals, now, flood, profile$columns[[1]]$quantiles)
    reach <- batch_reach * stats::mad(now) + 1e-9 * abs(residuals)
    held <- flagged & !is.null(misfit) & abs(residuals - stats::median(now)) < reach
  }
  # A new unit is the cause of any misfit, and a misfit says more than a shift.
  if (!is.null(misfit) && !any(endsWith(moves, new_unit))) moves[response] <- misfit
  # A move may leave rows with an unseen level, with no value, or far from all the old rows.
  lacking <- lapply(frame[names(frame) %in% names(moves)], Negate(stats::complete.cases))
  lost <- !judged & length(moves) > 0 & Reduce(`|`, lacking, new$complete)
  warn_moved(moves, sum(held | lost))
  apart <- flagged & is_void(sum(held), sum(judged))
  status$status[apart] <- "suspect"
  status$reason[apart] <- apart_reason
  status$status[held] <- "unjudged"
  status$reason[held] <- moved_reason
  status$reason[lost] <- paste0(status$reason[lost], ", and ", moved_reason)
  status
}

frame_moves <- function(profile, new, mended) {
  columns <- frame_columns(new$frame, seq_len(nrow(new$frame)))
  columns <- replace(columns, names(new$labels), new$labels)
  # The fit's own rows are complete, and rows with a gap are often of another kind.
  complete <- which(!Reduce(`|`, lapply(columns, is.na)))
  empty <- vapply(columns, function(values) all(is.na(values)), NA)
  moves <- batch_moves(profile, replace(columns, !empty, lapply(columns[!empty], `[`, complete)))
  # Wrong labels are findings, and no change in the classes' shares.
  same <- !is.null(mended) && !empty[1] &&
    is.null(column_move(profile[[1]], mended[complete], batch_level))
  if (same) moves[names(moves) != names(profile)[1]] else moves
}

# One normal row in 150,000 lies more standard deviations than this from the middle of its batch.
batch_reach <- 4.5

# A fit's own residuals are smaller than new rows', so their spread counts only in a flood.
# `response`: its quantiles.
residual_move <- function(old, new, flood, response) {
  if (length(old) == 0 || length(new) < fewest_batch_rows) return(NULL)
  # The residuals of an exact relation are the solver's rounding.
  least <- 1e-6 * diff(range(response %||% old$quantiles))
  shift <- stats::median(new) - stats::median(old$quantiles)
  widening <- stats::mad(new) / stats::mad(old$quantiles)
  # The fit has its own error, which new rows share and its own rows do not show.
  old$rows <- old$rows / max(widening^2, 1, na.rm = TRUE)
  if (abs(shift) > least && has_moved(old, new, batch_level / 4, spread = FALSE)) {
    side <- if (shift > 0) "above" else "below"
    paste("lies about", shown_number(signif(abs(shift), 2)), side, "the model")
  } else if (flood && stats::mad(new) > least && widening > 1.5) {
    "scatters more widely about the model"
  }
}
