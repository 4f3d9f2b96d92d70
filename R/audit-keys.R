# Keys that fix other columns, as a postcode fixes its town.
#
# Among rows with one key, those outside the commonest value dissent. A key is `strict` if dissent
# is a tenth of what it would be with no key, and comes singly: real changes come in runs. A key is
# loose if its rows are differing reports of one fact, as a flight's times are in several sources.

most_keys_of_a_column <- 4
key_names <- "(?i)code|key|sku|(^|[^a-z])(no|nr|num|number)$"

learn_keys <- function(sheet) {
  values <- sheet$values
  if (length(values) < 2) return(list())
  codes <- lapply(values, function(v) replace(match(v, v), is.na(v), NA))
  whole <- vapply(values, function(v) is.character(v) || is_whole(utils::head(v, 1000)), NA)
  pairs <- do.call(rbind, lapply(names(values)[whole], screened_keys, codes))
  if (is.null(pairs)) return(list())
  pairs <- pairs[
    pairs$agreement >= ifelse(pairs$column %in% columns_of(sheet, "text"), 0.3, 0.75),
  ]
  pairs <- pairs[order(-round(pairs$agreement, 1), -pairs$levels, pairs$key, method = "radix"), ]
  pairs <- pairs[stats::ave(pairs$levels, pairs$column, FUN = seq_along) <= most_keys_of_a_column, ]
  rules <- Filter(Negate(is.null), unname(Map(key_rule, pairs$key, pairs$column, list(sheet))))
  # A loose key serves only as a column's best: the most complete, with which most rows agree.
  gaps <- vapply(rules, function(rule) round(mean(is.na(values[[rule$key]])), 1), 0)
  rules <- rules[order(gaps, -vapply(rules, function(rule) sum(rule$groups$votes - 1), 0))]
  best <- !duplicated(vapply(rules, `[[`, "", "column"))
  rules <- rules[best | vapply(rules, `[[`, NA, "strict")]
  # A measurement, a date or a few categories go with other columns as a tendency, and name nothing.
  keys <- vapply(rules, `[[`, "", "key")
  lapply(rules, function(rule) {
    named <- rule$key %in% columns_of(sheet, c("text", "id")) ||
      rule$key %in% columns_of(sheet, "number") &&
        (has_pattern(rule$key, key_names) || sum(keys == rule$key) > 1)
    fewest <- if (length(unique(rule$groups$value)) > 2) 5 else 20
    rule$names <- named && nrow(rule$groups) >= fewest
    rule
  })
}

# For each other column, how often two rows with the same key agree, beyond chance
screened_keys <- function(key, codes) {
  rows <- order(codes[[key]], na.last = NA)
  same <- which(diff(codes[[key]][rows]) == 0)
  if (length(same) < max(2 * fewest_values, length(rows) / 4)) return(NULL)
  levels <- length(rows) - length(same)
  same <- same[seq(1, length(same), length.out = min(length(same), 500))]
  first <- rows[same]
  second <- rows[same + 1]
  apart <- second[(seq_along(second) + length(second) %/% 2) %% length(second) + 1]
  agreement <- vapply(codes, function(v) {
    chance <- mean(v[first] == v[apart], na.rm = TRUE)
    (mean(v[first] == v[second], na.rm = TRUE) - chance) / (1 - chance)
  }, 0)
  found <- which(agreement >= 0.3 & names(codes) != key)
  if (length(found) > 0) {
    data.frame(key, column = names(codes)[found], agreement = agreement[found], levels)
  }
}

# For each `key`, its commonest `value`, the `votes` for that and its `size`; and for each row where
# both are known, its group (`of`) and how many in it have its `own` value
key_votes <- function(keys, values) {
  rows <- which(!is.na(keys) & !is.na(values))
  keys <- keys[rows]
  values <- values[rows]
  key <- unique(keys)
  of <- match(keys, key)
  cell <- of * (length(rows) + 1) + match(values, values)
  cell <- match(cell, cell)
  own <- tabulate(cell, length(rows))[cell]
  top <- order(of, -own)
  top <- top[!duplicated(of[top])]
  groups <- data.frame(key, value = values[top], votes = own[top], size = tabulate(of, length(key)))
  list(groups = groups, rows = rows, of = of, own = own)
}

key_rule <- function(key, column, sheet) {
  values <- sheet$values[[column]]
  votes <- key_votes(sheet$values[[key]], values)
  groups <- votes$groups
  repeats <- sum(groups$size - 1)
  usual <- max(tabulate(match(values, values)[votes$rows]), 0) / length(votes$rows)
  dissent <- sum(groups$size - groups$votes)
  if (!isTRUE(repeats * (1 - usual) >= 2 * fewest_values)) return(NULL)
  share <- dissent / repeats / (1 - usual)
  size <- groups$size[votes$of]
  against <- values[votes$rows] != groups$value[votes$of]
  together <- against & votes$own > pmax(1, most_broken_share * size)
  strict <- share <= most_broken_share & sum(together) <= dissent / 4
  # Dissent is put down to error as far as the column is seen to have other errors.
  flawed <- sum(sheet$found$column %in% column & sheet$found$cause == "format") / length(votes$rows)
  loose <- is.character(values) & usual < most_broken_share & share <= 0.5 & flawed >= 0.01
  if (!strict && !loose) return(NULL)
  lone <- votes$rows[against & size > 2]
  list(
    key = key, column = column, strict = strict, groups = groups[groups$size > 1, ],
    errors = (dissent + 1) / (repeats + 2),
    exceptions = strict && length(lone) > 0 &&
      (could_be_changes(sheet, key, lone, max(groups$size)) || are_vouched_for(sheet, column, lone))
  )
}

# Whether the dissenting rows are mostly the first or the last of their key in time, as they are if
# the value really changed
# `most`: the most rows that a key has.
could_be_changes <- function(sheet, key, rows, most) {
  keys <- sheet$values[[key]]
  among <- which(keys %in% keys[rows])
  group <- match(keys[among], keys[among])
  for (name in setdiff(columns_of(sheet, c("number", "date")), key)) {
    time <- sheet$values[[name]]
    waves <- name %in% columns_of(sheet, "date") ||
      is_whole(time) && length(unique(time)) <= 3 * most
    time <- time[among]
    if (!waves || anyNA(time) || anyDuplicated(group + time * 1i)) next
    ends <- time == stats::ave(time, group, FUN = min) | time == stats::ave(time, group, FUN = max)
    if (mean(ends[among %in% rows]) > (1 + mean(ends)) / 2) return(TRUE)
  }
  FALSE
}

# Whether the numbers of the dissenting rows lie nearer than chance to those of other rows with the
# same value. A wrong value would not come with them, so the key has true exceptions.
are_vouched_for <- function(sheet, column, rows) {
  numbers <- sheet$values[setdiff(columns_of(sheet, "number"), column)]
  numbers <- Filter(function(v) length(unique(utils::head(v, 1000))) > most_checked_levels, numbers)
  if (length(numbers) == 0) return(FALSE)
  among <- union(rows_by_content(numbers, 5000), rows)
  values <- sheet$values[[column]][among]
  ranks <- do.call(rbind, lapply(numbers, function(v) rank(v[among])))
  rows <- match(rows, among)
  p_values <- vapply(utils::head(sort(rows), 30), function(i) {
    alike <- setdiff(which(values == values[i]), rows)
    distances <- colSums((ranks - ranks[, i])^2)
    1 - mean(distances[-i] > min(distances[alike], Inf))^max(length(alike), 1)
  }, 0)
  stats::pchisq(-2 * sum(log(p_values)), 2 * length(p_values), lower.tail = FALSE) < 0.01
}

judge_keys <- function(sheet, rules) {
  verdicts <- lapply(rules, key_verdict, sheet)
  # For each cell, the strict keys that it breaks less those that it keeps.
  blame <- lapply(sheet$values, function(values) 0)
  for (k in seq_along(rules)) {
    rule <- rules[[k]]
    kept <- verdicts[[k]]$kept
    text <- paste(
      rule_name(rule$key), if (rule$strict) "fixes" else "mostly fixes", rule_name(rule$column)
    )
    sheet <- with_relation(sheet, text, "key", kept)
    if (!rule$strict) next
    sheet <- with_cleared(sheet, c(rule$column, if (rule$names) rule$key), kept)
    for (name in c(rule$key, rule$column)) blame[[name]] <- blame[[name]] +
      replace(1 - 2 * kept, is.na(kept), 0)
  }
  blame <- lapply(blame, rep_len, sheet$rows)
  blame[intersect(sheet$trusted, names(blame))] <- list(rep(-Inf, sheet$rows))
  field <- function(name) unlist(lapply(rules, `[[`, name))
  for (k in seq_along(rules)) {
    rule <- rules[[k]]
    mutual <- which(field("strict") & field("key") == rule$column & field("column") == rule$key)
    reverse <- if (length(mutual) > 0) verdicts[[mutual]]$kept
    sheet <- contradictions(sheet, rule, verdicts[[k]], blame, reverse)
  }
  sheet
}

# For each row, its key's `value`, `votes` and `size`, and whether the row `kept` to it
key_verdict <- function(rule, sheet) {
  keys <- sheet$values[[rule$key]]
  values <- sheet$values[[rule$column]]
  groups <- rule$groups
  if (sheet$new) groups <- rbind(groups, key_votes(keys, values)$groups)
  verdict <- lapply(groups[-1], `[`, match(keys, groups$key))
  split <- verdict$votes <= verdict$size / 2 & rule$strict
  c(verdict, list(kept = replace(values == verdict$value & !split, which(verdict$size < 2), NA)))
}

# `reverse`: whether each row keeps the same key the other way round, if it is one.
contradictions <- function(sheet, rule, verdict, blame, reverse) {
  name <- rule$column
  found <- sheet$found
  settled <- found$row[
    found$column %in% name & (found$cause == "contradiction" | found$cause == "undecided")
  ]
  values <- sheet$values[[name]]
  blank <- is.na(values) & verdict$votes >= 2 & rule$names & name %in% names(sheet$table) &
    !(sheet$read[[name]] == verdict$value) %in% TRUE
  rows <- setdiff(which(!verdict$kept & !is.na(values) | blank), settled)
  if (length(rows) == 0) return(sheet)
  at <- lapply(verdict, `[`, rows)
  blank <- blank[rows]
  # The chance of the commonest value, if each row is wrong at the key's rate.
  chance <- stats::plogis((2 * at$votes - at$size) * -stats::qlogis(rule$errors))
  firm <- at$votes >= 2 & at$votes >= 2 * (at$size - at$votes) & rule$names &
    (blank | !rule$exceptions)
  firm <- firm & !(sheet$cleared[[name]][rows] %||% FALSE)
  lead <- (blame[[name]] - blame[[rule$key]])[rows]
  either <- !blank & lead %in% 0 & (reverse[rows] %||% NA) %in% FALSE
  mine <- blank | !rule$strict | lead >= 0 | is.na(lead)
  recovered <- rule$strict & firm & chance >= recovered_chance & !either
  if (is.double(values)) recovered <- recovered & (blank | is_gross(values[rows], at$value, values))
  status <- if (rule$strict) ifelse(firm, "removed", "suspect") else ifelse(firm, "kept", "suspect")
  status[blank] <- "kept"
  why <- sprintf(
    ", but it is %s in %d of the %d rows where `%s` is %s", shown_as(sheet, name, at$value),
    at$votes,
    at$size, rule$key, shown_as(sheet, rule$key, sheet$read[[rule$key]][rows])
  )
  # A cell that has a finding already gains only from a true value.
  mine <- which(
    mine & (recovered | !rows %in% found$row[found$column %in% name & found$status != "suspect"])
  )
  sheet <- noted(
    sheet, rows[mine], name, ifelse(either, "undecided", "contradiction")[mine], status[mine],
    why[mine],
    at$value[mine], recovered[mine], confidence = (chance / (1 + either))[mine], other = rule$key
  )
  keyed <- rows[which(!blank & rule$strict & firm & lead < 0 & blame[[rule$key]][rows] > 0)]
  keyed <- setdiff(keyed, sheet$found$row[sheet$found$column %in% rule$key])
  if (!is.null(reverse)) keyed <- keyed[!reverse[keyed] %in% FALSE]
  why <- paste0(", but the row's `", name, "` is not that of the other rows with it")
  noted(sheet, keyed, rule$key, "contradiction", "removed", why, other = name)
}

# Whether numbers differ by more than a revision or a slow change would make them
is_gross <- function(given, usual, column) {
  abs(given - usual) > stats::sd(finite_values(column)) / 2 | length(unique(column)) > 100
}
