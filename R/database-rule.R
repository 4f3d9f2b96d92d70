# What a rule has learnt, as definitions that judge every row in the database.
#
# A rule's record is a list: the core's `detector`; for the robust rule the `largest_p` that is
# flagged, under the learnt tails and under normal ones; for the thesis's its `rounds`; any kept
# `crowd`; the groups of rows that are `spared`; and the `known` rows, with the core's verdict.

# A finding's code in the database, where 0 is none
# `name`: a name in `finding_table`.
finding_code <- function(name) match(name, finding_table$name)

# The first finding whose condition holds, by its name
first_finding <- function(..., otherwise = 0L) {
  pairs <- Map(list, list(...), finding_code(...names()))
  call_with("case", c(unlist(pairs, recursive = FALSE), otherwise))
}

# Define each row's `finding`, `score` and `p_value`, and whether it is `removed`
# `record`: a rule's record, or `NULL` for none.
# `reach`: whose results are wanted: "removal" for none but `removed`, "findings" or "all".
apply_rule <- function(view, layout, record, reach = "removal") {
  if (length(record$detector) == 0) {
    finding <- if (is.null(record)) 0L else finding_code("too_few_rows")
    view <- define(view, removed = FALSE, finding = finding, score = NA_real_, p_value = NA_real_)
    return(apply_known(view, layout, record$known, reach))
  }
  view <- if (is.null(record$rounds)) {
    robust_findings(view, layout, record, reach)
  } else {
    thesis_findings(view, record)
  }
  spared <- record$spared
  in_levels <- function(levels) {
    call_with("some", lapply(names(levels), function(v) call("%in%", as.name(v), levels[[v]])))
  }
  agree <- Map(function(line, score) {
    bquote(abs(line - .(line)) < 1e-9 & abs(score - .(score)) < 3)
  }, spared$lines, spared$scores)
  view <- define(
    view, emptied = in_levels(spared$levels), agreed = call_with("some", agree),
    removed = quote(flagged & !some(vouched, emptied, agreed)),
    finding = first_finding(
      known_good = quote(vouched & (flagged | unflagged > 0L)),
      last_of_level = quote(flagged & emptied), replicates_agree = quote(flagged & agreed),
      outlier = quote(flagged), own_coefficient = in_levels(spared$alone),
      otherwise = quote(unflagged)
    )
  )
  apply_known(view, layout, record$known, reach)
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
  bquote(case(.(value) > .(by), .(value) - .(by), .(value) < .(-by), .(value) + .(by), 0))
}

# Benjamini and Hochberg's cut-offs, from the counts of rows in narrow steps of their scores
# `rows`: some rows that have been fetched, or `NULL` for a pass over those of the view's filter.
# Returns the largest p-value that is flagged, under the learnt tails and under normal ones. Its
# attributes count the `tests`, and the `rows` and the distinct `steps` that are flagged.
discovery_cutoffs <- function(view, layout, record, rows = NULL) {
  level <- record$rule$level
  view <- robust_scores(view, layout, record, stats::qnorm(1 - level / 2))
  stepped <- function(score) {
    bquote(case(vague | abs(.(score)) < 1, 0, case(.(score) < 0, -1, 1) *
                  as.double(floor(2000 * log(-largest(-abs(.(score)), -1e4)) + 0.5))))
  }
  view <- define(
    view, step = stepped(quote(judged)), own_step = stepped(quote(own_score)),
    doubt = quote(as.double(floor(200 * root_doubt + 0.5))), glares = quote(one_if(glaring))
  )
  by <- c("step", "own_step", "doubt", "glares")
  cells <- if (is.null(rows)) {
    fetch_sums(view, "scoring every row", list(), by, FALSE)
  } else {
    c(evaluate_calls(sapply(by, as.name), view$definitions, rows), list(rows = rows$stands_for))
  }
  p_at <- function(steps, normal, doubts = (cells$doubt / 200)^2) {
    cpp_p_values(record$detector, sign(steps) * exp(abs(steps) / 2000), doubts, normal)
  }
  p <- ifelse(cells$glares == 1, p_at(cells$step, TRUE, 0 * cells$step), p_at(cells$step, FALSE))
  largest <- vapply(list(p, p_at(cells$own_step, TRUE)), function(p) {
    shares <- cumsum(cells$rows[order(p)]) / max(sum(cells$rows), 1)
    level * max(shares[sort(p) <= level * shares], 1 / max(sum(cells$rows), 1))
  }, 0)
  flagged <- p <= largest[1]
  structure(largest, tests = sum(cells$rows), rows = sum(cells$rows[flagged]),
            steps = length(unique(cells$step[flagged])))
}
