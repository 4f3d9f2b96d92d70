# What a rule has learnt, as definitions that judge every row in the database. Each rule defines a
# row's `score`, `p_value` and `finding`, and whether it is `flagged`, as the core's judge() does.
#
# A rule's record is a list: the `detector`; for the robust rule the `largest_p` that is flagged,
# under the learnt tails and under normal ones; for the thesis's its `rounds`; and what is `spared`.

# The false-discovery cut-off comes from counts of scores, in this many steps to a factor of e.
score_steps <- 2000

# A finding's code in the database, where 0 is none
# `name`: a name in `finding_table`.
finding_code <- function(name) match(name, finding_table$name)

# The first finding whose condition holds
first_finding <- function(...) {
  conditions <- Filter(function(condition) !isFALSE(condition), list(...))
  Reduce(function(k, otherwise) {
    call("case", conditions[[k]], finding_code(names(conditions)[k]), otherwise)
  }, seq_along(conditions), 0L, right = TRUE)
}

# Define whether each row is `removed`, and the rest
# `record`: a rule's record, or `NULL` for none.
# `reach`: "removal" computes the score only of rows that might be removed, and "all" of every row.
apply_rule <- function(view, layout, record, reach = "removal") {
  view <- scored_findings(view, layout, record, reach)
  if (is.null(record$known)) return(view)
  view <- apply_known(view, layout, record$known, reach == "all")
  define(view, removed = call("==", quote(finding), finding_code("outlier")))
}

scored_findings <- function(view, layout, record, reach) {
  if (length(record$detector) == 0) {
    finding <- if (is.null(record)) 0L else finding_code("too_few_rows")
    return(define(view, removed = FALSE, finding = finding, score = NA_real_, p_value = NA_real_))
  }
  view <- if (is.null(record$rounds)) {
    robust_findings(robust_scores(view, layout, record, reach), record)
  } else {
    thesis_findings(view, record)
  }
  in_levels <- function(levels) {
    call_with(
      "some", Map(function(name, codes) call("%in%", as.name(name), codes), names(levels), levels)
    )
  }
  agree <- Map(function(line, score) {
    bquote(abs(line - .(line)) < 1e-9 & abs(score - .(score)) < 3)
  }, record$spared$lines, record$spared$scores)
  define(
    view, emptied = in_levels(record$spared$levels), agreed = call_with("some", agree),
    removed = quote(gone), gone = quote(case(flagged & !some(vouched, emptied, agreed), TRUE, FALSE)),
    finding = call("case", quote(gone), finding_code("outlier"), call(
      "case", quote(flagged),
      first_finding(
        known_good = quote(vouched), last_of_level = quote(emptied), replicates_agree = TRUE
      ),
      call(
        "case", in_levels(record$spared$alone), finding_code("own_coefficient"), quote(unflagged)
      )
    ))
  )
}

thesis_findings <- function(view, record) {
  rule <- record$rule
  root <- if (record$precise) quote(sqrt(weight)) else 1
  flagged <- FALSE
  score <- NULL
  for (k in rev(seq_along(record$rounds))) {
    round <- record$rounds[[k]]
    names <- paste0(c("thesis_miss", "thesis_score", "thesis_flag"), k)
    own <- lapply(names, as.name)
    inset <- if (rule$measure == "distance") 0 else round$epsilon
    view <- define(view, with_names(list(
      call("-", quote(y), fitted_call(view, round$coefficients)),
      bquote(.(shrunk_call(own[[1]], inset)) * .(root) / .(round$scale)),
      if (round$scale > round$resolution) {
        edge <- round$epsilon + round$resolution
        bquote(abs(.(own[[2]])) >= .(rule$k) & abs(.(own[[1]])) > .(edge))
      } else {
        FALSE
      }
    ), names))
    # A row keeps its score from the last round that it took part in.
    score <- if (is.null(score)) own[[2]] else call("case", own[[3]], own[[2]], score)
    flagged <- call("|", own[[3]], flagged)
  }
  define(view, score = score, flagged = flagged, p_value = NA_real_, unflagged = 0L)
}

# A value moved towards zero, but not past it
shrunk_call <- function(value, by) {
  if (by == 0) return(value)
  bquote(case(.(value) > .(by), .(value) - .(by), case(.(value) < .(-by), .(value) + .(by), 0)))
}

# Benjamini and Hochberg's cut-offs, from one pass that counts the rows at each score
# `view`, `layout`, `record`: The view's filter says which rows are tested.
# Returns the largest p-value that is flagged, under the learnt tails and under normal ones.
discovery_cutoffs <- function(view, layout, record) {
  view <- define(
    robust_scores(view, layout, record, "candidates"),
    size = quote(case(vague, 0, abs(judged))),
    step = bquote(case(
      size > 0.01, as.double(floor(.(score_steps) * log(case(size < 1e4, size, 1e4)))), NA
    )),
    side = quote(case(judged < 0, -1L, 1L)),
    doubt_step = quote(case(open, as.double(floor(200 * root_doubt + 0.5)), 0))
  )
  cells <- fetch_sums(view, "scoring every row", list(), c("step", "side", "doubt_step"), FALSE)
  tests <- sum(cells$rows)
  cells <- cells[!is.na(cells$step), , drop = FALSE]
  scores <- as.double(cells$side) * exp((cells$step + 0.5) / score_steps)
  vapply(c(FALSE, TRUE), function(normal) {
    p <- cpp_p_values(record$detector, scores, (cells$doubt_step / 200)^2, normal)
    ranks <- cumsum(cells$rows[order(p)])
    passed <- ranks[sort(p) <= record$rule$level * ranks / tests]
    record$rule$level * max(passed, 1) / max(tests, 1)
  }, 0)
}
