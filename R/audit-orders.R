# Orders between columns, such as start <= stop, and bounds, such as share <= 100.
#
# One column may merely tend to be less than another. An order is a wall: the rows do not thin out
# as they come near it, and yet hardly any lie just beyond.

most_ordered_columns <- 60

# A rule's `low` and `high` are each a column's name or a number
order_margin <- function(rule, values) {
  side <- function(term) if (is.character(term)) values[[term]] else term
  side(rule$high) - side(rule$low)
}

order_text <- function(rule) {
  if (is.numeric(rule$low)) return(paste(rule_name(rule$high), ">=", rule$low))
  paste(rule_name(rule$low), "<=", if (is.numeric(rule$high)) rule$high else rule_name(rule$high))
}

learn_orders <- function(sheet) {
  values <- sheet$values[columns_of(sheet, c("number", "date"))]
  if (length(values) == 0) return(list())
  values <- lapply(values, `[`, rows_by_content(values, 5000))
  values <- Filter(function(v) length(unique(finite_values(v))) >= fewest_values, values)
  # Times of day pass midnight.
  values <- Filter(Negate(is_hhmm), values)
  bounds <- lapply(intersect(names(values), columns_of(sheet, "number")), function(name) {
    rules <- list(
      list(low = 0, high = name), list(low = name, high = 1), list(low = name, high = 100)
    )
    lapply(rules, function(rule) if (is_wall(order_margin(rule, values))) c(rule, columns = name))
  })
  c(column_orders(sheet, values), Filter(Negate(is.null), unlist(bounds, recursive = FALSE)))
}

# If n1 rows lie within h of the wall and n2 within the next h, a smooth density would put at least
# half of n1^2 / n2 within h beyond it.
# `dated`: whether the margin is a duration, which may have a least value well clear of the wall.
is_wall <- function(margin, dated = FALSE) {
  margin <- finite_values(margin)
  inside <- margin[margin >= 0]
  outside <- -margin[margin < 0]
  if (!any(inside > 0) || length(outside) > most_broken_share * length(margin) / 2) return(FALSE)
  h <- max(quantiles(inside, 0.1), min(inside[inside > 0]))
  n1 <- sum(inside <= h)
  smooth <- min(n1^2 / (sum(inside <= 2 * h) - n1), n1) / 2
  beyond <- sum(outside <= h)
  clear <- dated && min(inside) > 0 && min(outside, Inf) >= min(inside)
  clear || min(inside) < 0.6 * h && beyond <= smooth / 3 && stats::ppois(beyond, smooth) < 0.01
}

column_orders <- function(sheet, values) {
  names <- utils::head(names(values), most_ordered_columns)
  kinds <- vapply(sheet$model$columns[names], function(reader) paste(reader$kind, reader$day), "")
  before <- matrix(FALSE, length(names), length(names))
  few <- do.call(cbind, lapply(values[names], utils::head, 100))
  for (a in seq_along(names)) {
    low <- values[[a]]
    for (
      b in which(kinds == kinds[a] & colMeans(few < few[, a], na.rm = TRUE) <= most_broken_share)
    ) {
      # Columns that would be in order anyway make no rule.
      shuffled <- mean(values[[b]] < rev(low), na.rm = TRUE)
      broken <- mean(values[[b]] < low, na.rm = TRUE)
      before[a, b] <- isTRUE(shuffled > 0.05 && broken < shuffled / 10) &&
        is_wall(values[[b]] - low, startsWith(kinds[a], "date"))
    }
  }
  # a <= b and b <= c leave nothing to say of a and c.
  pairs <- which(before & before %*% before == 0, arr.ind = TRUE)
  Map(
    function(a, b) list(low = names[a], high = names[b], columns = names[c(a, b)]), pairs[, 1],
    pairs[, 2]
  )
}

judge_orders <- function(sheet, rules) {
  gone <- sheet$found$row[is.na(sheet$found$column) & sheet$found$status == "removed"]
  for (rule in rules) {
    kept <- replace(order_margin(rule, sheet$read) >= 0, gone, NA)
    bound <- length(rule$columns) == 1
    sheet <- with_relation(sheet, order_text(rule), if (bound) "bound" else "order", kept)
    rows <- which(order_margin(rule, sheet$values) < 0)
    others <- if (sheet$new) "the audited rows" else count_of(sum(kept, na.rm = TRUE), "other row")
    why <- paste0(", but ", order_text(rule), " in ", others)
    # A bound that was only seen, as on a profit, is not known to be a law.
    if (bound) sheet <- noted(sheet, rows, rule$columns, "broken rule", "suspect", why)
    if (!bound) sheet <- out_of_order(sheet, rule, rows, why)
  }
  sheet
}

out_of_order <- function(sheet, rule, rows, why) {
  if (length(rows) == 0) return(sheet)
  blamed <- setdiff(rule$columns, sheet$trusted)
  both <- length(blamed) == 2
  swap <- both * swap_chance(rule, sheet$values, rows)
  cleared <- Reduce(
    `&`, lapply(rule$columns, function(name) sheet$cleared[[name]][rows] %||% FALSE)
  )
  law <- rule$low %in% columns_of(sheet, "date") | length(rows) <= 0.01 * sheet$rows | sheet$new
  status <- ifelse(!cleared & law | swap >= recovered_chance, "removed", "suspect")
  cause <- ifelse(swap >= sure_chance, "swap", if (both) "undecided" else "broken rule")
  given <- lapply(sheet$values[rule$columns], `[`, rows)
  for (name in blamed) {
    other <- setdiff(rule$columns, name)
    sheet <- noted(
      sheet, rows, name, cause, status,
      paste0(" and `", other, "` is ", shown_as(sheet, other, given[[other]]), why),
      replace(given[[other]], swap < sure_chance, NA), swap >= recovered_chance,
      other = if (both) other else NA, confidence = pmax(swap, 1 / length(blamed))
    )
  }
  sheet
}

# That the two values changed places, and not that one is some other row's: the share of rows with
# much the margin that a swap would give, against the same share if they were paired at random
swap_chance <- function(rule, values, rows) {
  margin <- order_margin(rule, values)
  share <- function(margins) {
    margins <- sort(margins)
    size <- -margin[rows]
    (findInterval(1.5 * size, margins) - findInterval(size / 1.5, margins)) / length(margins)
  }
  swapped <- share(margin)
  swapped / (swapped + share(abs(values[[rule$high]] - rev(values[[rule$low]]))) / 2 + 0.005)
}
