# Many rows of a column with one slip of scale.
#
# The model of the numbers takes such a crowd for a second mode. It is a slip if empty space parts
# it from the rest, one factor lays it over them, and the other columns do not foretell who is in
# it. It is sure if its digits show the shift, or if the other columns agree with the mended values.

# The shares of a column between which a crowd lies
crowd_shares <- c(0.03, 0.35)

learn_crowds <- function(sheet) {
  names <- columns_of(sheet, "number")
  crowds <- lapply(c(-1, 1), function(side) Map(column_crowd, sheet$values[names], names, side))
  crowds <- Filter(Negate(is.null), unname(unlist(crowds, recursive = FALSE)))
  if (length(crowds) == 0) return(list())
  held <- lapply(crowds, in_crowd, sheet)
  design <- foretelling_design(sheet, list(), list())
  crowds <- Map(function(crowd, held) {
    values <- sheet$values[[crowd$column]]
    if (code_fits(design, crowd$column, held, values)[1] >= foretold_share) return(NULL)
    mended <- replace(values, held, values[held] * crowd$factor + crowd$offset)[design$rows]
    x <- design_without(design, crowd$column)
    held <- held[design$rows]
    rest <- !held & is.finite(mended)
    slopes <- stats::lm.fit(x[rest, , drop = FALSE], mended[rest])$coefficients
    miss <- abs(mended - x %*% replace(slopes, is.na(slopes), 0))
    close <- stats::mad(mended[rest], constant = 1) / 2
    agreed <- max(stats::median(miss[held]), stats::median(miss[rest])) < close
    crowd$sure <- crowd$sure || isTRUE(agreed)
    crowd
  }, crowds, held)
  Filter(Negate(is.null), crowds)
}

in_crowd <- function(crowd, sheet) {
  values <- sheet$values[[crowd$column]]
  mended <- values * crowd$factor + crowd$offset
  (
    crowd$side * (values - crowd$cut) > 0 & mended >= crowd$limits[1] & mended <= crowd$limits[2]
  ) %in% TRUE
}

# `side`: 1 for a crowd above the rest, and -1 for one below.
column_crowd <- function(values, name, side) {
  values <- side * sort(side * values[which(values > 0 & values < Inf)])
  count <- length(values)
  if (count * crowd_shares[2] < 5) return(NULL)
  ends <- ceiling(count * (1 - crowd_shares[2])):(count - max(5, floor(count * crowd_shares[1])))
  gaps <- abs(log(values[ends + 1] / values[ends]))
  rest <- values[seq_len(ends[which.max(gaps)])]
  crowd <- values[-seq_along(rest)]
  usual <- quantiles(rest, c(0.25, 0.5, 0.75))
  if (max(gaps) < log(usual[3] / usual[1]) || length(unique(crowd)) < 5) return(NULL)
  slips <- list2DF(cpp_undo_slips(stats::median(crowd), usual[1], usual[3], pi))
  slips <- slips[slips$cause %in% c("decimal shift", "change of unit"), ]
  spread <- slips$slope * stats::IQR(crowd) / (usual[3] - usual[1])
  slips <- slips[which(spread > 0.4 & spread < 2.5), ]
  if (nrow(slips) == 0) return(NULL)
  slip <- slips[order(slips$cause != "decimal shift", abs(slips$value - usual[2]))[1], ]
  unit <- last_digit(rest)
  ends <- quantiles(rest, c(0.01, 0.99))
  shifted <- slip$cause == "decimal shift"
  list(
    column = name, side = side, cut = sqrt(rest[length(rest)] * crowd[1]), cause = slip$cause,
    factor = slip$slope,
    offset = round(slip$value - slip$slope * stats::median(crowd), 4) * !shifted,
    unit = unit, range = ends, limits = ends + c(-1, 1) * diff(ends) / 2,
    sure = shifted && unit > 0 && abs(last_digit(crowd) * slip$slope / unit - 1) < 0.01,
    how = if (shifted) {
      "with the decimal point moved"
    } else {
      paste("from", cpp_conversion_phrase(slip$variant))
    }
  )
}

judge_crowds <- function(sheet, crowds) {
  for (crowd in crowds) {
    cleared <- sheet$cleared[[crowd$column]] %||% FALSE
    rows <- which(in_crowd(crowd, sheet) & !cleared)
    to <- sheet$values[[crowd$column]][rows] * crowd$factor + crowd$offset
    if (crowd$unit > 0 && crowd$cause != "decimal shift") to <- round(to / crowd$unit) * crowd$unit
    why <- sprintf(
      ", and like %s lies apart from the rest, which mostly run from %.7g to %.7g; %s it is %.7g",
      count_of(length(rows) - 1, "other"), crowd$range[1], crowd$range[2], crowd$how, to
    )
    status <- if (crowd$sure) "removed" else "suspect"
    sheet <- noted(sheet, rows, crowd$column, crowd$cause, status, why, signif(to, 14), TRUE)
  }
  sheet
}
