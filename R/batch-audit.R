# A moved batch, as an audit sees it. It has no residuals, so its findings stand in for them.

# The profile of an audit's `columns`, and the share of each that it `doubted`
audit_profile <- function(sheet, id_columns, found) {
  compared <- setdiff(columns_of(sheet, c("number", "text")), id_columns)
  # Of the others, such as dates, it notices only that one is missing.
  read <- setdiff(names(sheet$read), c(id_columns, columns_of(sheet, "id")))
  columns <- lapply(with_names(read, read), function(name) list())
  profile <- batch_profile(sheet$read[compared])
  doubted <- c(table(found$column[is_modelled(found)])) / sheet$rows
  list(columns = replace(columns, names(profile), profile), doubted = doubted)
}

# Whether each finding rests on what the audited rows were like, and not on the value alone
is_modelled <- function(found) {
  alone <- c("missing-value code", "not a number", "broken rule", "spelling", "format")
  !is.na(found$column) & !found$cause %in% alone
}

# An audit's findings on a batch, less those that its move explains
check_audited_batch <- function(profile, columns, found) {
  moves <- batch_moves(profile$columns, columns)
  rows <- max(lengths(columns), 0)
  modelled <- is_modelled(found)
  held <- logical(nrow(found))
  for (name in intersect(names(moves), found$column)) {
    mine <- found$column %in% name
    held[mine] <- is_explained(found[mine, ], profile$columns[[name]], columns[[name]])
  }
  partners <- cell_keys(found$row, found$other) %in% cell_keys(found$row, found$column)[held]
  held <- modelled & (held | partners)
  counts <- c(table(found$column[modelled & !held]))
  usual <- profile$doubted[names(counts)]
  others <- length(moves) > names(counts) %in% names(moves)
  flooded <- counts[is_flood(counts, rows, replace(usual, is.na(usual), 0), others)]
  # A slight shift leaves doubts that are spread over the columns which it bears on.
  doubts <- modelled & !held & found$status == "suspect"
  doubted <- length(unique(found$row[doubts]))
  blurred <- is_flood(doubted, rows, sum(profile$doubted), TRUE)
  held <- held | doubts & blurred | modelled & found$column %in% names(flooded)
  if (blurred && length(flooded) == 0) {
    flooded <- with_names(doubted, names(which.max(table(found$column[doubts]))))
  }
  if (length(moves) == 0) moves <- with_names(flood_phrase(flooded, rows), names(flooded))
  warn_moved(moves, length(setdiff(found$row[held], found$row[!held])))
  apart <- modelled & is_void(length(unique(found$row[held])), rows)
  found$status[apart] <- "suspect"
  some_findings(of_unknown_cause(found, apart), !held)
}

# Whether each finding on a column that has moved would be none, were the column moved back
is_explained <- function(found, old, values) {
  if (length(old) == 0) return(FALSE)
  if (!is.null(old$counts)) {
    new <- table(as.character(values[!as.character(values) %in% names(old$counts)]))
    return(found$label %in% names(new)[new >= 5])
  }
  was <- middle_half(old$quantiles)
  now <- middle_half(batch_numbers(values))
  half_width <- (found$upper - found$lower) / 2
  # The quartiles are estimates, so the way back is known only to a part of the spread.
  reach <- batch_reach / 2 * half_width + 0.15 * (was[3] - was[1])
  back <- was[2] + (found$value - now[2]) * (was[3] - was[1]) / (now[3] - now[1])
  (abs(back - found$expected) < reach) %in% TRUE
}
