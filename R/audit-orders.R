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
  values <- sheet$values[columns_of(sheet, c("number", "date", "clock"))]
  if (length(values) == 0) return(list())
  values <- lapply(values, `[`, rows_by_content(values, 5000))
  values <- Filter(function(v) length(unique(finite_values(v))) >= fewest_values, values)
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
  for (rule in rules) {
    kept <- order_margin(rule, sheet$read) >= 0
    bound <- length(rule$columns) == 1
    kept[sheet$found$row[is.na(sheet$found$column) & sheet$found$status == "removed"]] <- NA
    sheet <- with_relation(sheet, order_text(rule), if (bound) "bound" else "order", kept)
    margin <- order_margin(rule, sheet$values)
    cleared <- Reduce(`&`, lapply(rule$columns, function(name) sheet$cleared[[name]] %||% FALSE))
    rows <- which(margin < 0)
    if (length(rows) == 0) next
    why <- sprintf(", but %s in %s", order_text(rule), count_of(sum(kept, na.rm = TRUE), "row"))
    # A bound that was only seen, as on a profit, is not known to be a law.
    dated <- sheet$model$columns[[rule$columns[1]]]$kind == "date"
    rare <- length(rows) <= 0.01 * length(margin)
    sure <- !rep_len(cleared, sheet$rows)[rows] & (dated || !bound && (rare || sheet$new))
    swap <- if (bound || any(rule$columns %in% sheet$trusted)) {
      0
    } else {
      swap_chance(rule, sheet$values, rows)
    }
    sure <- sure | swap >= recovered_chance
    given <- lapply(sheet$values[rule$columns], `[`, rows)
    blamed <- setdiff(rule$columns, sheet$trusted)
    for (name in blamed) {
      other <- setdiff(rule$columns, name)
      cause <- ifelse(
        swap >= sure_chance, "swap", if (length(blamed) > 1) "undecided" else "broken rule"
      )
      said <- if (bound) {
        why
      } else {
        paste0(" and `", other, "` is ", shown_as(sheet, other, given[[other]]), why)
      }
      sheet <- noted(
        sheet, rows, name, cause, ifelse(sure, "removed", "suspect"), said,
        if (bound) NA else replace(given[[other]], swap < sure_chance, NA),
        swap >= recovered_chance,
        other = if (length(blamed) > 1) other else NA, confidence = pmax(swap, 1 / length(blamed))
      )
    }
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
