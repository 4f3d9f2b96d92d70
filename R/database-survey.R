# The first pass: the rows in each state, the levels, and the size of each numeric variable.

# Beyond this many combinations of all the factors, each term's are counted by a pass of its own.
most_survey_cells <- 50000

# Multipliers between 1 and 2 of which no small combination is a whole number
unrelated_numbers <- function(count) 1 + (1000 * sin(seq_len(count))) %% 1

# Returns a list: the `view` of the rows that are used; the `layout` with its categories; the
# `counts` of each state; the `mean_weight`; the numeric variables' `scaling`; and for each term
# with factors, among its `groupings`, those `factors` and the `counts` of their cells.
survey_table <- function(view, layout, na_action) {
  reals <- numbered("r", view$numbers)
  first <- checked_rows(view, more = c(reals, state = quote(state)))
  rough <- rough_scaling(first, reals)
  deviations <- shifted(reals, far_centres(rough))
  slopes <- 1000 * unrelated_numbers(length(reals) + 1)
  mark <- affine_call(reals, c(0, slopes[-1]), rough)
  if (!is.null(layout$weights)) mark <- bquote(.(mark) + .(slopes[1]) * weight)
  # The mark is finite only if every number is, which saves a sum.
  view <- define(view, mark = mark)
  surveyed <- define(view, any_sum = quote(mark))
  view$checksums <- list(values = checksum_call(quote(mark)))
  # As in memory, a level counts even if its rows have no weight.
  keys <- lapply(view$factors, function(j) {
    key <- bquote(case(state %in% .(c(1L, 6L)), .(as.name(paste0("r", j))), NA))
    if (is_text(view$terms[[j]]$like)) call("exact_text", key) else key
  })
  surveyed <- define(surveyed, with_names(keys, names(numbered("key", view$factors))))
  sums <- c(
    list(rows = row_count, weight = quote(sum(weight))), view$checksums,
    with_names(lapply(deviations, function(d) call("sum", d)), paste0("sum_", names(reals))),
    with_names(lapply(deviations, function(d) bquote(sum(.(d) * .(d)))),
               paste0("square_", names(reals)))
  )
  count_cells <- function(factors, select = list(rows = row_count)) {
    by <- c("state", names(numbered("key", factors)))
    fetch_rows(surveyed, "counting rows and levels", select, by, limit = most_survey_cells)
  }
  # Sums take half as long with no groups, and are all that a table of plain numbers needs.
  plain <- length(view$factors) == 0 && all(first$state == 1)
  cells <- if (plain) fetch_rows(surveyed, "counting rows", c(state = quote(max(state)), sums))
  if (!isTRUE(cells$state == 1)) cells <- count_cells(view$factors, sums)
  jointly <- nrow(cells) < most_survey_cells
  if (!jointly) cells <- count_cells(integer(), sums)
  counts <- with_names(vapply(seq_along(row_states), function(k) {
    sum(cells$rows[cells$state == k])
  }, 0), row_states)
  check_states(counts, view, layout, na_action)
  sets <- unique(c(as.list(view$factors), lapply(term_members(layout), intersect, view$factors)))
  sets <- sets[lengths(sets) > 0]
  tables <- lapply(sets, function(factors) {
    found <- if (jointly) cells else count_cells(factors)
    found$rows <- found$rows * (found$state == 1)
    found[found$state %in% c(1, 6), , drop = FALSE]
  })
  cells <- cells[cells$state == 1, , drop = FALSE]
  check_same_rows(view$engine, c(rows = counts[["used"]], values = sum(cells$values)))
  layout <- with_categories(layout, view, tables)
  if (counts[["used"]] < sum(counts)) view$filter <- quote(state == 1L)
  moment <- function(kind) colSums(cells[paste0(kind, names(reals))]) / counts[["used"]]
  spread <- sqrt(pmax(moment("square_") - moment("sum_")^2, 0))
  if (!all(is.finite(spread))) {
    abort("data", "The values are too large to compute with. Rescale the variables.")
  }
  centre <- far_centres(rough) + moment("sum_")
  list(
    view = with_level_checksum(code_variables(view, layout)), layout = layout, counts = counts,
    mean_weight = sum(cells$weight) / counts[["used"]],
    scaling = list(
      centre = centre, spread = ifelse(spread > 1e-6 * abs(moment("sum_")), spread, Inf)
    ),
    groupings = Map(count_by_cell, sets, tables, MoreArgs = list(layout = layout))
  )
}

# The numeric variables' centres and spreads in the first rows, which only keep sums well scaled
rough_scaling <- function(rows, reals) {
  found <- vapply(rows[names(reals)], function(values) {
    values <- as.double(values[is.finite(values)])
    if (length(values) == 0) values <- 0
    unlist(response_scale(values, TRUE))
  }, numeric(2))
  list(centre = found[1, ], spread = found[2, ])
}

# Let the later passes see a row that moves to another level, or to a new one
with_level_checksum <- function(view) {
  if (length(view$factors) == 0) return(view)
  codes <- linear_call(numbered("v", view$factors), unrelated_numbers(length(view$factors)))
  view <- define(view, level_mark = bquote((1 + mark - floor(mark)) * .(codes)))
  view$checksums$levels <- checksum_call(quote(level_mark))
  view$checksums$rows_coded <- quote(sum(one_if(!seen)))
  view$engine$checksums["rows_coded"] <- 0
  view
}

drops_missing <- function(na_action) {
  isTRUE(try(nrow(match.fun(na_action)(data.frame(x = c(NA, 1)))) == 1, silent = TRUE))
}

# Refuse what an in-memory fit refuses
# `counts`: the rows in each state.
check_states <- function(counts, view, layout, na_action) {
  if (counts[["missing"]] > 0 && !drops_missing(na_action)) {
    abort("data", "`na.action` refused the missing values in ",
          count_of(counts[["missing"]], "row"), ". Use `na.action = na.omit`.")
  }
  if (counts[["missing"]] > 0 && length(layout$spread) > 0) {
    check_spread_complete(view, layout, counts[["missing"]])
  }
  if (counts[["infinite"]] > 0) {
    reals <- c(numbered("r", view$numbers), weight = quote(weight))
    row <- fetch_rows(
      view, "finding an infinite value", reals, where = quote(state == 4L), limit = 1
    )
    name <- c(layout$names[view$numbers], "weights")[which.max(!is.finite(unlist(row)))]
    abort("data", "`", name, "` is infinite in a row, but must be finite. Correct it, or set it ",
          "to NULL.")
  }
  if (counts[["negative"]] > 0) {
    abort("argument", "`weights` must not be negative, but is so in ",
          count_of(counts[["negative"]], "row"), ".")
  }
  if (counts[["used"]] == 0) {
    abort(
      "data", "No rows are left: each is outside `subset`, or has a missing value or no weight."
    )
  }
}

# As in memory, a row may not lack only a variable that the spread follows
check_spread_complete <- function(view, layout, missing) {
  view$reads[names(numbered("r", layout$spread))] <- 0
  left <- fetch_rows(view, "counting rows", list(rows = row_count), where = quote(state == 3L))$rows
  if (left == missing) return(invisible())
  abort("data", "`spread` needs a value in every row, but ",
        listing(layout$names[layout$spread], "`", last = "or"), " is missing in ",
        count_of(missing - left, "row"), ". Fill it in, or leave such rows out with `subset`.")
}

# A layout with each factor's `categories`, the `keys` that the database knows them by, and an empty
# vector for each of the `measures`: dates, times and durations
with_categories <- function(layout, view, tables) {
  layout$categories <- layout$keys <- layout$measures <- vector("list", length(layout$names))
  for (j in view$numbers) {
    if (is_measure(view$terms[[j]]$like)) layout$measures[[j]] <- view$terms[[j]]$like
  }
  for (k in seq_along(view$factors)) {
    j <- view$factors[k]
    found <- read_categories(
      tables[[k]][[paste0("key", j)]], tables[[k]]$rows, layout$variables[[j]], layout$names[j],
      view$terms[[j]]$like, view$home
    )
    layout$categories[[j]] <- found$values
    layout$keys[[j]] <- found$keys
  }
  layout
}

# `keys`: the variable's value in each of some cells, which have `counts` of rows that are used.
read_categories <- function(keys, counts, expr, name, like, home) {
  if (is.logical(like) && !makes_categories(expr)) {
    return(list(values = c(FALSE, TRUE), keys = c(FALSE, TRUE)))
  }
  # Whether text is misread numbers depends on how often its values repeat.
  repeated <- rep(keys, ceiling(counts * min(1, 1e5 / sum(counts))))
  if (is.name(expr)) check_text_column(as_like(repeated, like), name)
  weighty <- keys[counts > 0]
  keys <- unique(if (is_text(like)) as.character(keys) else as.double(keys))
  check_database_columns(length(keys) - 1)
  values <- apply_makers(expr, as_like(keys, like), home)
  if (anyNA(values) || anyDuplicated(values) > 0) {
    abort_untranslated(expr, "it leaves out or merges some of the values")
  }
  values <- as_predictor_factor(values, name, absorbed = TRUE)
  warn_similar_levels(levels(values), name)
  warn_weightless_levels(values, name, as.double(keys %in% weighty))
  list(values = values[order(values)], keys = keys[order(values)])
}

count_by_cell <- function(factors, cells, layout) {
  codes <- lapply(factors, function(j) {
    keys <- layout$keys[[j]]
    match(cells[[paste0("key", j)]], if (is.logical(keys)) as.double(keys) else keys)
  })
  codes <- list2DF(with_names(codes, names(numbered("v", factors))))
  cell <- evaluate_call(cell_call(layout, factors), list(), codes)
  count <- prod(lengths(layout$categories[factors]))
  list(factors = factors, counts = vapply(split(cells$rows, factor(cell, seq_len(count))), sum, 0))
}
