# The rows most like a finding's: its nearest neighbours in the columns that bear on its own.

# Neighbours are sought in a sample, so that the time does not grow with the table.
pooled_rows <- 2000

sound_rows <- function(count, doubted) {
  rows <- which(!replace(logical(count), doubted, TRUE))
  if (length(rows) == 0) rows <- seq_len(count)
  rows[sample_positions(length(rows), pooled_rows)]
}

# A very wide table is compared on its first columns, and on those with a finding.
compared_columns <- function(columns, cells) {
  columns[seq_along(columns) <= 100 | names(columns) %in% c(cells$column, cells$other)]
}

# Codes of a few classes of about equal size, or of a column's first labels
binned <- function(values) {
  if (column_kind(values) == "label") return(pmin(match(values, unique(values)), 50L))
  ranks <- rank(stored_numbers(values), na.last = "keep")
  codes <- ceiling(ranks / length(ranks) * min(max(round(length(ranks)^(1 / 3)), 3), 8))
  match(codes, unique(codes))
}

# Cramer's V squared, less what chance gives
association <- function(a, b) {
  counts <- matrix(tabulate(a + max(a) * (b - 1), max(a) * max(b)), max(a))
  if (min(dim(counts)) == 1) return(0)
  phi2 <- sum(counts^2 / outer(rowSums(counts), colSums(counts))) - 1
  max(phi2 - prod(dim(counts) - 1) / length(a), 0) / (min(dim(counts)) - 1)
}

# How much each other column bears on a finding's, greatest first
column_weights <- function(reviewed, bins, cell) {
  others <- bins[!names(bins) %in% cell$column]
  weights <- if (cell$column %in% names(bins)) {
    vapply(others, association, 0, bins[[cell$column]]) + 0.002
  } else {
    vapply(others, function(codes) 1, 0)
  }
  weights[names(weights) %in% c(cell$other, reviewed$group)] <- 1
  utils::head(weights[order(-weights)], if (is.na(cell$column)) 30 else shown_columns - 1)
}

# For each of some findings on one column, the `count` rows most like its own
rows_like <- function(reviewed, cells, weights, pool, count) {
  found <- reviewed$found
  column <- cells$column[1]
  unfit <- replace(logical(nrow(reviewed$frame)), found$at[found$column %in% column], TRUE)
  if (!is.na(column)) unfit <- unfit | is.na(reviewed$columns[[column]])
  kin <- rows_of_kind(reviewed, cells, weights, pool, unfit)
  rows <- unique(c(pool[!unfit[pool]], unlist(kin), cells$at))
  wrong <- found[found$status == "removed" & found$cause != "undecided", ]
  places <- lapply(names(weights), function(name) {
    column_places(reviewed$columns[[name]], rows, pool, wrong[wrong$column %in% name, ])
  })
  pooled <- seq_len(sum(!unfit[pool]))
  owner <- factor(rep(seq_along(kin), lengths(kin)), seq_len(nrow(cells)))
  Map(function(own, kin) {
    candidates <- c(pooled, kin[kin > length(pooled)])
    distance <- numeric(length(candidates))
    for (j in seq_along(places)) {
      distance <- distance + weights[[j]] * squared_gaps(places[[j]][candidates], places[[j]][own])
    }
    rows[candidates[utils::head(order(distance), count)]]
  }, match(cells$at, rows), split(match(unlist(kin), rows), owner))
}

# Another label, or a missing value, counts as about two standard deviations away.
squared_gaps <- function(places, own) {
  if (is.na(own)) return(0)
  gaps <- if (is.integer(places)) 2 * (places != own) else (places - own)^2
  if (anyNA(gaps)) replace(gaps, is.na(gaps), 2) else gaps
}

# Labels as integer codes; numbers in units of their middle half, with long tails drawn in
# `wrong`: the column's wrong values. Each stands at its true value if that was recovered, and
# otherwise says nothing of what its row is like.
column_places <- function(values, rows, pool, wrong) {
  line <- match(rows, wrong$at)
  if (column_kind(values) == "label") {
    return(replace(match(values[rows], values[rows], incomparables = NA), !is.na(line), NA))
  }
  true <- replace(wrong$suggestion, !wrong$recovered | wrong$cause == "missing-value code", NA)
  numbers <- ifelse(is.na(line), stored_numbers(values[rows]), true[line])
  usual <- stored_numbers(values[pool])
  usual <- usual[is.finite(usual)]
  scales <- c(stats::IQR(usual), stats::sd(usual), 1)
  asinh((numbers - stats::median(usual)) / scales[which(scales > 0)[1]])
}

# A sample would miss the few rows of one firm, or a duplicate's twin. So each finding also gets
# some rows that share its value in the most telling column.
rows_of_kind <- function(reviewed, cells, weights, pool, unfit) {
  columns <- reviewed$columns[names(weights)]
  telling <- is.na(cells$column[1]) | names(columns) %in% c(cells$other[1], reviewed$group)
  columns <- columns[telling]
  if (length(columns) == 0) return(list())
  values <- columns[[which.max(vapply(columns, function(v) length(unique(v[pool])), 0))]]
  wanted <- unique(values[cells$at])
  kinds <- replace(match(values, wanted), unfit, NA)
  rows <- which(!is.na(kinds))
  groups <- lapply(split(rows, factor(kinds[rows], seq_along(wanted))), utils::head, 100)
  unname(groups[match(values[cells$at], wanted)])
}
