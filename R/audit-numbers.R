# The numbers that do not fit their rows, by the core's model (src/core/explain/priors.h).

# Text with more levels than this, or fewer rows for each, names things and does not group them.
most_checked_levels <- 50
fewest_rows_per_level <- 4

# The modelled `columns`, the `levels` of those that are labels, and the core's `records`
learn_numbers <- function(sheet) {
  on_clock <- unlist(lapply(sheet$model$equations, function(rule) rule$columns[rule$hhmm]))
  values <- sheet$values[setdiff(columns_of(sheet, c("number", "date", "text")), on_clock)]
  levels <- lapply(values, function(v) {
    if (is.double(v) && length(unique(present_values(utils::head(v, 100)))) > 2) return(NULL)
    levels <- present_values(unique(v))
    if (is.character(v) || length(levels) <= 2) levels
  })
  most <- pmin(
    most_checked_levels, vapply(values, function(v) sum(!is.na(v)), 0) / fewest_rows_per_level
  )
  measured <- vapply(levels, is.null, NA)
  if (!any(measured)) return(NULL)
  columns <- names(values)[measured | lengths(levels) > 1 & lengths(levels) <= most]
  part <- list(columns = columns, levels = levels[columns])
  found <- run_core(
    function(core) cpp_audit(core_sheet(sheet, part), core), quiet_runtime(sheet$control),
    sheet$control
  )
  judged <- vapply(found$records[seq_along(columns)], function(record) {
    !is.null(record$target) || any(record$levels[, 2] > 0)
  }, NA)
  c(
    part,
    list(
      records = found$records, unjudged = columns[!judged], logged = columns[found$logged],
      cells = found$cells
    )
  )
}

core_sheet <- function(sheet, part) {
  columns <- Map(function(values, levels) {
    if (is.null(levels)) return(values)
    structure(match(values, levels), levels = as.character(seq_along(levels)), class = "factor")
  }, sheet$values[part$columns], part$levels)
  list(
    columns = unname(columns), cleared = lapply(part$columns, function(name) sheet$cleared[[name]]),
    dates = which(part$columns %in% columns_of(sheet, "date")),
    trusted = which(part$columns %in% sheet$trusted)
  )
}

judge_numbers <- function(sheet, part) {
  if (is.null(part)) return(sheet)
  found <- part$cells %||% run_core(function(core) {
    cpp_audit_new_rows(core_sheet(sheet, part), part$records, core)
  }, quiet_runtime(sheet$control), sheet$control)
  sheet$model$numbers$cells <- NULL
  cells <- data.frame(found$numbers, cause = found$cause, units = found$units)
  cells[is.na(cells)] <- NA
  cells$column <- part$columns[cells$column]
  cells$other <- c(NA, part$columns)[cells$other + 1]
  cells <- weighed_cells(cells, sheet)
  for (name in unique(cells$column)) {
    sheet <- noted_numbers(sheet, cells[cells$column == name, ], name, part$levels[[name]])
  }
  sheet
}

# The core's model is additive, and real tables have bends, groups and interactions that it lacks.
# So a cell that it flags must also stand out in a way that such a fault would not give. These are
# the scores from which a cell stands out if it is one of a few, and if it is one of many.
lone_score <- 6
glaring_score <- 16

# The core's cells, with whether each is `sure` and `recovered`
weighed_cells <- function(cells, sheet) {
  cells <- with_column_facts(cells, sheet)
  any_of_row <- function(flags) cells$row %in% cells$row[which(flags)]
  cells <- without_cause(cells, cells$cause %in% c("missing-value code", "sign") & !cells$outside)
  # Some conversion brings most values of a long tail back among the rest.
  least <- ifelse(cells$units %in% cells$units[duplicated(cells$units)], lone_score, glaring_score)
  converted <- cells$outside & abs(cells$score) >= least
  cells <- without_cause(cells, cells$cause == "change of unit" & !converted)
  cells <- without_cause(cells, ends_a_tail(cells))
  unexplained <- cells$cause %in% c("unknown", "undecided")
  glaring <- abs(cells$score) >= glaring_score
  sure <- cells$row_chance >= 1 - sheet$level &
    !any_of_row(cells$cleared | cells$cause == "wrong label" & !cells$fits)
  outside <- any_of_row(cells$outside)
  # A zero may just be the least of values that run down towards it.
  sure <- sure & !any_of_row(cells$near_zero & (unexplained | cells$cause == "missing-value code"))
  # Rows that share a value vouch for each other.
  same <- paste(cells$column, cells$value)
  shared <- tabulate(match(same, same))[match(same, same)] > 2 & !is.na(cells$value)
  sure <- sure & !any_of_row(shared & unexplained)

  # So do many with the same surprising label: that is an outcome, or a group that the model lacks.
  labelled <- sure & cells$cause == "wrong label"
  alike <- stats::ave(as.double(labelled), paste(cells$column, cells$suggestion), FUN = sum)
  sure <- sure & !any_of_row(labelled & alike > max(3, 0.01 * sheet$rows))

  # Slips of all kinds in one column show that its model is at fault.
  size <- function(...) stats::ave(as.double(sure), ..., FUN = sum)
  flagged <- size(cells$column)
  motley <- flagged > max(fewest_values, most_broken_share * sheet$rows / 2) &
    stats::ave(size(cells$column, cells$cause, cells$units), cells$column, FUN = max) < flagged / 2
  sure <- sure & !any_of_row(motley)

  # A slip within its column's range is believed if it glares, or if others like it lie outside.
  proven <- unique(cells[sure & outside & !unexplained, c("row", "cause")])
  plain <- outside | glaring |
    cells$cause %in% c("wrong label", proven$cause[duplicated(proven$cause)])
  doubtful <- sure & (unexplained | !plain)
  many <- length(unique(cells$row[doubtful])) > max(1, 0.01 * sheet$rows, nrow(proven))
  weak <- if (many) !glaring else abs(cells$score) < lone_score & !outside
  # So many that lie among the other values are a bend or a group, however they glare.
  crowd <- length(unique(cells$row[doubtful & !outside])) > max(1, 0.02 * sheet$rows, nrow(proven))
  weak <- weak | crowd
  cells$sure <- sure & (!doubtful | !weak | any_of_row(sure & !doubtful))

  # Several slips in one row may rather be one thing that is large or strange in every way.
  guesses <- cells$row[!cells$cause %in% c("missing-value code", "swap")]
  known <- cells$cause_chance >= recovered_chance & cells$fits &
    !cells$row %in% guesses[duplicated(guesses)]
  known <- known & (cells$cause != "swap" | abs(cells$score) >= lone_score)
  cells$recovered <- !unexplained & plain & (known | cells$cause == "missing-value code")
  cells$recovered[
    cells$cause == "swap" & any_of_row(cells$cause == "swap" & !cells$recovered)
  ] <- FALSE
  cells
}

# Whether a change of unit, or a shift that makes a value too large, merely continues the column's
# unexplained values: more of those lie on its side, and they reach at least a third as far
ends_a_tail <- function(cells) {
  miss <- cells$value - cells$expected
  by_side <- function(values, summary, ...) {
    stats::ave(values, cells$column, miss > 0 & !is.na(miss), ..., FUN = summary)
  }
  reach <- ifelse(cells$cause == "unknown" & !is.na(miss), abs(miss), 0)
  alike <- by_side(rep(1, nrow(cells)), sum, cells$cause, cells$units)
  scaled <- cells$cause == "change of unit" | cells$cause == "decimal shift" & miss > 0
  farthest <- by_side(reach, function(sizes) max(sizes, 0))
  (scaled & by_side(sign(reach), sum) > alike & farthest >= abs(miss) / 3) %in% TRUE
}

without_cause <- function(cells, lines) {
  cells$cause[lines] <- "unknown"
  cells$suggestion[lines] <- signif(cells$expected[lines], 4)
  cells
}

# Whether each cell is `cleared` by a relation, whether its value lies `outside` those of its
# column, whether it is a zero below a column that comes `near_zero`, and whether its suggestion
# `fits` among them
with_column_facts <- function(cells, sheet) {
  part <- sheet$model$numbers
  cells$value <- rep(NA_real_, nrow(cells))
  cells$cleared <- cells$outside <- cells$near_zero <- cells$fits <- logical(nrow(cells))
  for (name in unique(cells$column)) {
    mine <- which(cells$column == name)
    record <- part$records[[match(name, part$columns)]]
    value <- sheet$values[[name]][cells$row[mine]]
    to <- cells$suggestion[mine]
    if (!is.null(record$ends)) cells$value[mine] <- value
    cells$cleared[mine] <- sheet$cleared[[name]][cells$row[mine]] %||% FALSE
    if (is.null(record$ends)) {
      # A 0 or a 1 is as often an outcome, which may be surprising and right.
      foretold <- record$levels[, 2] > 0 & is.character(value)
      cells$fits[mine] <- foretold[match(value, part$levels[[name]])] & foretold[to + 1]
      next
    }
    ends <- record$ends[c(1, 4)]
    limits <- ends + c(-1, 1) * diff(ends) / 10
    cells$fits[mine] <- to >= limits[1] & to <= limits[2] & (to >= 0 | ends[1] < 0)
    cells$near_zero[mine] <- value == 0 & ends[1] > 0 & ends[1] < cells$expected[mine] / 2
    # A shift only moves the digits. If they are not the column's, the value may simply be large.
    digits <- to / 10^min(record$places[, 1])
    if (record$computed == 0) {
      odd <- cells$cause[mine] == "decimal shift" & abs(digits - round(digits)) > 1e-6
      cells$fits[mine[which(odd)]] <- FALSE
    }
    cells$outside[mine] <- value < limits[1] | value > limits[2] |
      value != 0 & value < ends[1] * 0.75 & ends[1] > 0 | value < 0 & ends[1] == 0
  }
  cells
}

# `levels`: `NULL` unless the column is modelled as labels.
noted_numbers <- function(sheet, cells, name, levels) {
  earlier <- sheet$found$row[sheet$found$column %in% name & sheet$found$status != "kept"]
  cells <- cells[cells$sure | !cells$row %in% earlier, ]
  if (nrow(cells) == 0) return(sheet)
  to <- if (is.null(levels)) cells$suggestion else levels[cells$suggestion + 1]
  if (!is.null(levels)) cells$expected <- if (is.double(to)) to else NA
  dated <- sheet$model$columns[[name]]$kind == "date"
  # The stock sentence, from its first comma or semicolon.
  stock <- new_findings(
    cells$row, "", cells$cause, value = 0, other = cells$other, lower = if (!dated) cells$lower,
    upper = cells$upper, suggestion = if (is.double(to)) to,
    suggested_label = if (is.character(to)) to
  )
  why <- sub("^`` is 0(.*)[.]$", "\\1", stock$evidence)
  unit <- cells$cause == "change of unit"
  why[unit] <- sprintf(
    "%s; from %s it is %.7g", usual_range(stock)[unit], cells$units[unit], stock$suggestion[unit]
  )
  if (dated) {
    why <- paste0(", where about ", written(sheet$model$columns[[name]], to), " was expected")
  }
  noted(
    sheet, cells$row, name, cells$cause, ifelse(cells$sure, "removed", "suspect"), why, to,
    cells$recovered, expected = cells$expected, lower = cells$lower, upper = cells$upper,
    confidence = pmin(cells$confidence, 1), other = cells$other, score = cells$score
  )
}
