# The sample, from which the rule learns and the solver starts. A row is drawn by a hash of its
# values, so the sample depends neither on the order of the rows nor on any random generator.

# The sample holds about this many rows of each level, or all that it has.
rows_per_level <- 100

# A stand-in for a row's leverage that is cheap in SQL, with a mean of about 1
# `scaling`: a centre and a spread for each of the view's `numbers`.
leverage_call <- function(survey, scaling) {
  numbers <- survey$view$numbers
  used <- numbers %in% survey$layout$predictors & is.finite(scaling$spread)
  squares <- lapply(which(used), function(k) {
    # A centre near zero changes little, and is not worth a subtraction in every row.
    centre <- scaling$centre[[k]] * (abs(scaling$centre[[k]]) > 0.1 * scaling$spread[[k]])
    deviation <- shifted(numbered("v", numbers[k]), centre)[[1]]
    call("*", deviation, deviation)
  })
  rarities <- lapply(survey$groupings, function(cells) {
    call("lookup", cell_call(survey$layout, cells$factors),
         unname(sum(cells$counts) / pmax(cells$counts, 1)))
  })
  total <- 1 + sum(used) + sum(vapply(survey$groupings, function(cells) sum(cells$counts > 0), 0))
  slopes <- c(1 / scaling$spread[used]^2, rep(1, length(rarities)))
  linear_call(c(squares, rarities), slopes / total, 1 / total)
}

# Returns a data frame with the variables, `weight` and `vouched`; the number of rows that each
# `stands_for`, and of `distinct` ones; and whether it is `even`: drawn with no regard to its
# leverage or weight, which a crowd of errors could have raised.
draw_sample <- function(survey) {
  view <- survey$view
  count <- survey$counts[["used"]]
  check_unused_rows(view, survey$counts)
  size <- min(max(15 * sqrt(count), 30000), 2e5, most_whole_rows())
  view <- with_chances(survey, size / count)
  by <- c(row_variables(survey$layout), "draw", "chance", "even_chance")
  # Identical rows are drawn together, which a few ties do not spoil.
  rows <- fetch_rows(view, "drawing a sample", list(count = row_count),
                     c(by, names(check_reads(view))), where = quote(draw < chance),
                     limit = 10 * size + 1e5)
  check_terms(view, rows)
  tied <- sum(rowsum(rows$count, rows$draw)^2) > 3 * sum(rows$count) ||
    abs(sum(rows$count / rows$chance) / count - 1) > 5 / sqrt(size)
  copies <- function(chance) {
    if (tied) ceiling(rows$count * chance - rows$draw) else rows$count * (rows$draw < chance)
  }
  if (tied) {
    rows <- fetch_rows(with_chances(survey, size / count, TRUE),
                       "sampling groups of identical rows",
                       list(count = row_count), by, having = bquote(draw < .(row_count) * chance),
                       limit = 10 * size + 1e5)
  }
  rows <- rows[c(by, "count")]
  if (nrow(rows) == 0 || anyNA(rows)) abort_changed_table()
  rows <- rows[do.call(order, unname(rows[c("draw", by)])), , drop = FALSE]
  each <- copies(rows$chance)
  rows$distinct <- 1 / (each * if (tied) pmin(rows$count * rows$chance, 1) else rows$chance)
  rows$stands_for <- 1 / rows$chance
  even <- sequence(each) <= rep(copies(rows$even_chance), each)
  wanted <- setdiff(names(rows), c("draw", "chance", "even_chance", "count"))
  list2DF(c(lapply(rows[wanted], rep, each), list(even = even)))
}

# Define each row's `draw` between 0 and 1, and its chances of being in the sample
# `rate`: an ordinary row's chance.
# `thorough`: whether to hash logarithms too, which no wild value can flatten.
with_chances <- function(survey, rate, thorough = FALSE) {
  view <- survey$view
  # Sums differ in their last digits from run to run, and the hash must not.
  unit <- 2^round(log2(survey$scaling$spread) + 0.01)
  unit[is.infinite(unit)] <- 2^round(log2(abs(survey$scaling$centre) + 1) + 0.01)[is.infinite(unit)]
  reals <- numbered("v", view$numbers)
  terms <- c(
    shifted(reals, unit * round(survey$scaling$centre / unit + 0.01)), numbered("v", view$factors),
    if (!is.null(survey$layout$weights)) quote(log(weight)),
    if (thorough) lapply(reals, function(v) bquote(log(abs(.(v)) + 1e-300)))
  )
  slopes <- 1e6 * unrelated_numbers(length(terms)) / c(unit, rep(10, length(terms) - length(unit)))
  rarest <- Reduce(function(chance, cells) {
    least <- pmax(rows_per_level / pmax(unname(cells$counts), 1), rate)
    if (all(least == rate)) return(chance)
    own <- call("lookup", cell_call(survey$layout, cells$factors), pmin(least, 1))
    c(chance, own)
  }, survey$groupings, list())
  # Variables with nearly the same spread then share a multiplication.
  rounded <- survey$scaling
  rounded$spread <- 2^(round(2 * log2(rounded$spread) + 0.01) / 2)
  define(
    view, even_chance = if (length(rarest) > 0) call_with("largest", c(rate, rarest)) else rate,
    mixed = linear_call(terms, slopes, 0.382), turn = quote(mixed - floor(mixed)),
    spun = quote(turn * (7919.37 + 9973.61 * turn)), draw = quote(spun - floor(spun)),
    wanted = bquote(.(rate / 2 / survey$mean_weight) * weight *
                      (1 + .(leverage_call(survey, rounded)))),
    chance = quote(case(wanted > 1, 1, largest(wanted, even_chance)))
  )
}
