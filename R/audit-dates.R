# Dates with a wrong year, or with the day and the month swapped.
#
# A date is expected in a window: among the bulk of its column, at the usual distance from another
# date of its row, or between its neighbours in a table that is in order of date. The bulk ends at
# empty space, and not at a quantile, so several rows with one slip do not hide each other.

# The largest share of a column that may lie outside its bulk
most_stray_dates <- 0.2

# For each column, its windows: a list of the `other` column, if any, and the `limits` from it
learn_dates <- function(sheet) {
  names <- columns_of(sheet, "date")
  days <- date_days(sheet, names)
  lapply(with_names(names, names), function(name) {
    own <- bulk_limits(days[[name]])
    windows <- lapply(setdiff(names, name), function(other) {
      list(other = other, limits = bulk_limits(days[[name]] - days[[other]]))
    })
    close <- Filter(function(window) isTRUE(diff(window$limits) < min(diff(own), 365)), windows)
    c(list(list(limits = own)), close)
  })
}

date_days <- function(sheet, names) {
  Map(function(values, reader) values / reader$day, sheet$values[names], sheet$model$columns[names])
}

# From the middle outwards, as far as the first gap that is ten times the spacing before it. A week
# is no gap, since some days may be closed.
bulk_limits <- function(days) {
  days <- sort(finite_values(days))
  count <- length(days)
  if (count < fewest_values) return(c(-Inf, Inf))
  end <- function(days) {
    distinct <- unique(days[ceiling(most_stray_dates * count):count])
    gaps <- diff(distinct)
    k <- seq_along(gaps)
    spacing <- (distinct[k] - distinct[pmax(k - 10, 1)]) / pmax(pmin(k - 1, 10), 1)
    outer <- distinct[k] >= days[ceiling((1 - most_stray_dates) * count)]
    # A gap that the bulk has too, as between seasons, does not end it.
    wide <- gaps > pmax(10 * spacing, 7, 1.5 * max(gaps[!outer], 0))
    distinct[c(which(outer & wide), length(distinct))[1]]
  }
  c(-end(-rev(days)), end(days))
}

# Each row's window between its neighbours, or `NULL` if the rows are not in order of date
sequence_window <- function(days) {
  known <- which(is.finite(days))
  count <- length(known)
  if (count < 30) return(NULL)
  trend <- stats::runmed(days[known], 21, endrule = "constant")
  if (is.unsorted(trend) && is.unsorted(-trend)) return(NULL)
  # The running median is flat at the ends, so there the window goes on at the table's own pace.
  pace <- (trend[count] - trend[1]) / count
  at <- function(k) {
    trend[pmin(pmax(k, 1), count)] + 2 * pace * (pmin(k - 11, 0) + pmax(k - count + 10, 0))
  }
  before <- at(seq_len(count) - 10)
  after <- at(seq_len(count) + 10)
  window <- matrix(c(-Inf, Inf), length(days), 2, byrow = TRUE)
  window[known, ] <- c(pmin(before, after), pmax(before, after))
  inside <- days[known] >= window[known, 1] & days[known] <= window[known, 2]
  if (pace != 0 && mean(inside) >= 1 - most_stray_dates) window
}

judge_dates <- function(sheet, parts) {
  days <- date_days(sheet, names(parts))
  # New rows are expected to be later than the old ones.
  bulks <- Map(function(windows, day) {
    range(windows[[1]]$limits, if (sheet$new) bulk_limits(day))
  }, parts, days)
  far <- Map(function(day, limits) day < limits[1] | day > limits[2], days, bulks)
  own <- lapply(with_names(names(parts), names(parts)), function(name) {
    limits <- bulks[[name]]
    window <- sequence_window(days[[name]]) %||% matrix(c(-Inf, Inf), sheet$rows, 2, byrow = TRUE)
    cbind(pmax(window[, 1], limits[1]), pmin(window[, 2], limits[2]))
  })
  stray <- Map(function(day, window) (day < window[, 1] | day > window[, 2]) %in% TRUE, days, own)
  slips <- lapply(names(parts), function(name) {
    window <- own[[name]]
    related <- rep(FALSE, sheet$rows)
    for (part in parts[[name]][-1]) {
      from <- replace(days[[part$other]], stray[[part$other]], NA)
      window[, 1] <- pmax(window[, 1], from + part$limits[1], na.rm = TRUE)
      window[, 2] <- pmin(window[, 2], from + part$limits[2], na.rm = TRUE)
      related <- related | !is.na(from)
    }
    date_slips(days[[name]], window, related, far[[name]], name, sheet$model$columns[[name]])
  })
  slips <- do.call(rbind, slips)
  for (name in unique(slips$column)) {
    mine <- slips[slips$column == name, ]
    others <- slips[slips$column != name & !slips$column %in% sheet$trusted, ]
    # Two dates a year apart, each among its column's: either could be the wrong one.
    rival <- replace(others$column[match(mine$row, others$row)], stray[[name]][mine$row], NA)
    sheet <- noted(
      sheet, mine$row, name, ifelse(is.na(rival), mine$cause, "undecided"), mine$status, mine$why,
      mine$to, mine$only & is.na(rival), other = rival
    )
  }
  sheet
}

# For the dates far outside their windows, the slip that would bring each inside
# `related`: whether another date of the row narrows its window.
# `stray`: whether it lies outside the bulk of its column.
date_slips <- function(days, window, related, stray, name, reader) {
  width <- window[, 2] - window[, 1]
  beyond <- pmax(window[, 1] - days, days - window[, 2])
  rows <- which(beyond > pmax(7, pmin(width, 365) / 10) & width >= 0 & abs(days) < 3e6)
  if (length(rows) == 0) return(NULL)
  trials <- date_trials(days[rows], window[rows, , drop = FALSE], reader)
  trials <- trials[
    which(trials$day >= window[rows[trials$of], 1] & trials$day <= window[rows[trials$of], 2]),
  ]
  if (nrow(trials) == 0) return(NULL)
  trials <- trials[order(trials$of, -trials$share), ]
  trials$chance <- trials$share / stats::ave(trials$share, trials$of, FUN = sum)
  trials <- trials[!duplicated(trials$of), ]
  at <- rows[trials$of]
  # Some year brings any date into a wide window. So a date that only its own column speaks against
  # must be far away, and must not be one of so many that they could be a later wave.
  lone <- length(rows) <= max(3, most_broken_share * sum(!is.na(days)))
  sure <- width[at] < 180 & (related[at] | lone) |
    lone & beyond[at] > pmin(width[at] / 4, 7300) & stray[at]
  shown <- function(day) written(reader, day * reader$day)
  data.frame(
    row = at, column = name, cause = trials$cause, status = ifelse(sure, "removed", "suspect"),
    to = trials$day * reader$day, only = trials$chance >= recovered_chance, why = paste0(
      ", where ", shown(window[at, 1]), " to ", shown(window[at, 2]), " was expected, and with ",
      ifelse(trials$cause == "wrong year", "another year", "day and month swapped"), " it is ",
      shown(trials$day)
    )
  )
}

# Each date with its day and month swapped, and in each year of its window. A year that is one
# keystroke or a century away is likelier than another.
date_trials <- function(days, window, reader) {
  parts <- function(days) as.POSIXlt(as_moments(days * reader$day, reader))
  given <- parts(days)
  years <- Map(
    function(from, to) from:min(to, from + 200), parts(window[, 1])$year, parts(window[, 2])$year
  )
  of <- c(seq_along(days), rep(seq_along(days), lengths(years)))
  swap <- seq_along(of) <= length(days)
  given <- given[of]
  old <- given$year + 1900
  year <- c(old[swap], unlist(years) + 1900)
  moments <- ISOdatetime(
    year, ifelse(swap, given$mday, given$mon + 1), ifelse(swap, given$mon + 1, given$mday),
    given$hour, given$min, given$sec, reader$zone
  )
  digits <- function(year) outer(year, 10^(0:3), `%/%`) %% 10
  differ <- rowSums(digits(year) != digits(old))
  turned <- differ == 2 & rowSums(digits(year)) == rowSums(digits(old))
  share <- ifelse(
    swap | year %% 100 == old %% 100, 1,
    ifelse(differ == 1 | turned | abs(year - old) == 1, 0.5, 5e-4)
  )
  data.frame(
    of, day = as.double(moments) / 86400, share, cause = ifelse(swap, "day and month", "wrong year")
  )
}
