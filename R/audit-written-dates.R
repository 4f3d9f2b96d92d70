# Dates and clock times, whether R holds them as such or as text.

date_formats <- c(
  "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m.%d.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d",
  "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%d%b%Y", "%b %d, %Y", "%b %d %Y", "%d %B %Y", "%B %d, %Y",
  "%d/%m/%y", "%m/%d/%y", "%d-%b-%y"
)
time_formats <- c(
  outer(date_formats[1:4], c(" %H:%M:%S", " %H:%M"), paste0), "%Y-%m-%dT%H:%M:%S",
  "%Y-%m-%dT%H:%M:%SZ"
)

# `day`: how many of the column's units make a day.
date_reader <- function(values) {
  if (inherits(values, "Date")) {
    return(list(kind = "date", format = "%Y-%m-%d", day = 1, zone = "UTC"))
  }
  zone <- attr(values, "tzone")[1] %||% ""
  list(kind = "date", format = "%Y-%m-%d %H:%M:%S", day = 86400, zone = zone)
}

date_numbers <- function(values, reader) {
  as.double(values) * reader$day / if (inherits(values, "Date")) 1 else 86400
}

as_moments <- function(numbers, reader) {
  .POSIXct(as.double(numbers) * 86400 / reader$day, reader$zone)
}

# strptime() ignores what follows a date, and takes any number for a year. So a label is in a format
# only if the format gives it back, but for case and leading zeros.
parsed_dates <- function(labels, format, reader) {
  labels <- trimws(labels)
  moments <- as.POSIXct(strptime(substr(labels, 1, 40), format, tz = reader$zone))
  read <- which(!is.na(moments))
  bare <- function(text) tolower(gsub("(?<![0-9])0(?=[0-9])", "", text, perl = TRUE))
  same <- bare(format(moments[read], format)) == bare(labels[read]) &
    as.POSIXlt(moments[read])$year > -900
  replace(date_numbers(moments, reader), read[!same], NA)
}

clock_minutes <- function(labels) {
  pattern <- "^\\s*([01]?[0-9]|2[0-4]):([0-5][0-9])\\s*$"
  labels[!has_pattern(labels, pattern)] <- NA
  60 * as.double(sub(pattern, "\\1", labels)) + as.double(sub(pattern, "\\2", labels))
}

# How to read text that holds dates or clock times, or `NULL`
# `counts`: from `label_counts()`.
written_date_reader <- function(counts) {
  counts <- counts[unique(round(seq(1, nrow(counts), length.out = 200))), ]
  share <- function(read) sum(counts$rows[read]) / sum(counts$rows)
  # Minutes and seconds, as in "37:15", would pass for wrong times of day.
  if (share(!is.na(clock_minutes(counts$label))) > 1 - most_broken_share) {
    return(list(kind = "clock"))
  }
  if (share(has_pattern(counts$label, "[0-9][^0-9].*[0-9]{2}")) < readable_share) return(NULL)
  readers <- lapply(c(date_formats, time_formats), function(format) {
    list(
      kind = "date", format = format, day = if (format %in% time_formats) 86400 else 1, zone = "UTC"
    )
  })
  dates <- lapply(readers, function(reader) parsed_dates(counts$label, reader$format, reader))
  read <- lapply(dates, Negate(is.na))
  if (share(Reduce(`|`, read)) < readable_share) return(NULL)
  best <- which.max(vapply(read, share, 0))
  reader <- readers[[best]]
  padded <- share(which(written(reader, dates[[best]]) == counts$label)) > 0.9 * share(read[[best]])
  c(reader, list(padded = padded, range = range(dates[[best]], na.rm = TRUE)))
}

read_dates <- function(labels, reader) {
  if (reader$kind == "clock") return(read_clock_times(labels))
  read <- label_readings(parsed_dates(labels, reader$format, reader))
  odd <- which(is.na(read$value) & nzchar(labels))
  swapped <- parsed_dates(labels[odd], chartr("dm", "md", reader$format), reader)
  formats <- c(date_formats, "%Y%m%d", time_formats)
  others <- lapply(formats, parsed_dates, labels = labels[odd], reader = reader)
  others <- matrix(unlist(others), length(odd), length(formats))
  range <- reader$range %||% c(-Inf, Inf)
  # "03/04/2024" is two dates, unless only one of them is among the column's.
  only <- function(dates) {
    dates <- unique(dates[!is.na(dates)])
    if (length(dates) > 1) dates <- dates[dates >= range[1] & dates <= range[2]]
    if (length(dates) == 1) dates else NA_real_
  }
  read$value[odd] <- ifelse(
    is.na(swapped), vapply(seq_along(odd), function(k) only(others[k, ]), 0), swapped
  )
  if (reader$day == 1) read$value <- floor(read$value)
  usual <- written(reader, read$value)
  read$recovered <- !is.na(read$value)
  read$cause[c(odd, if (isTRUE(reader$padded)) which(usual != labels))] <- "format"
  read$why <- ifelse(
    read$recovered, paste0(", which the other rows would write as \"", usual, "\""),
    paste0(", which is no one date in the column's format, ", reader$format)
  )
  turned <- odd[!is.na(swapped)]
  read$cause[turned] <- "day and month"
  read$why[turned] <- ", which is a date only if its day and month change places"
  read
}

read_clock_times <- function(labels) {
  read <- label_readings(clock_minutes(labels))
  odd <- is.na(read$value)
  read$value[odd] <- clock_minutes(sub("^([0-9]{1,2})[.h;]([0-9]{2})$", "\\1:\\2", labels[odd]))
  read$recovered <- !is.na(read$value)
  read$cause[odd] <- "format"
  read$why <- ", where the other rows have a time such as \"14:30\""
  read
}
