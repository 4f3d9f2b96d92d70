# What a rule has learnt, as definitions that judge every row in the database. Each rule defines a
# row's `score`, `p_value` and `finding`, and whether it is `flagged`, as the core's judge() does.
#
# A rule's record is a list: the `detector`; for the robust rule the `largest_p` that is flagged,
# under the learnt tails and under normal ones; for the thesis's its `rounds`; and what is `spared`.

# These three are the core's kUninformative, kWild and kNearestError.
uninformative_variance <- 100
wild_value <- 30
nearest_error <- 2.5

# The logs of scores, and the roots of doubts, between which the core's p-values are interpolated.
tail_knots <- c(seq(-8, -2.25, 0.25), seq(-2, 6, 0.125), 12, 30)
doubt_step <- 0.04

# The false-discovery cut-off comes from counts of scores, in this many steps to a factor of e.
score_steps <- 2000

#' A finding's code in the database, where 0 is none
#' @param name String: a name in `finding_table`.
#' @noRd
finding_code <- function(name) match(name, finding_table$name)

#' The first finding whose condition holds
#' @param ... Calls, named by finding.
#' @noRd
first_finding <- function(...) {
  conditions <- Filter(function(condition) !isFALSE(condition), list(...))
  Reduce(function(k, otherwise) {
    call("case", conditions[[k]], finding_code(names(conditions)[k]), otherwise)
  }, seq_along(conditions), 0L, right = TRUE)
}

#' Define whether each row is `removed`, and the rest
#' @param view List from `code_variables()`.
#' @param layout List with `categories`.
#' @param record List: a rule's record, or `NULL` for none.
#' @param reach String: "removal" computes the score only of rows that might be removed, and "all"
#'   of every row.
#' @noRd
apply_rule <- function(view, layout, record, reach = "removal") {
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
    removed = quote(case(flagged & !some(vouched, emptied, agreed), TRUE, FALSE)),
    finding = call("case", quote(removed), finding_code("outlier"), call(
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

#' @param view,record As for `apply_rule()`.
#' @noRd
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

#' A value moved towards zero, but not past it
#' @param value A name or a call.
#' @param by Number.
#' @noRd
shrunk_call <- function(value, by) {
  if (by == 0) return(value)
  bquote(case(.(value) > .(by), .(value) - .(by), case(.(value) < .(-by), .(value) + .(by), 0)))
}

#' A sum of effects from the detector
#' @param detector List.
#' @param name String: "spread" or "bend".
#' @param covariates List of names or calls, with `NULL` for one that is absent.
#' @param layout List with `categories`.
#' @return A list: calls for its `mean` and `variance`, its `least` mean and its `most` variance.
#' @noRd
additive_calls <- function(detector, name, covariates, layout) {
  lines <- matrix(detector[[paste0(name, "_terms")]], ncol = 4)
  effects <- split.data.frame(lines, lines[, 1])
  effects <- Filter(function(effect) !is.null(covariates[[effect[1, 1] + 1]]), effects)
  total <- function(column, level) {
    linear_call(lapply(effects, function(effect) {
      along <- covariates[[effect[1, 1] + 1]]
      if (deparse1(along) %in% names(numbered("v", categorical(layout)))) {
        return(call("lookup", along, effect[, column]))
      }
      call("piecewise", along, effect[, 2], effect[, column])
    }), constant = level)
  }
  level <- detector[[paste0(name, "_level")]][1]
  list(
    mean = total(3, level), variance = total(4, 0), present = length(effects) > 0,
    least = level + sum(vapply(effects, function(effect) min(effect[, 3]), 0)),
    most = sum(vapply(effects, function(effect) max(effect[, 4]), 0))
  )
}

#' log(-log(p / 2)) on a grid of scores and doubts, for each side
#' @param detector List.
#' @param most_doubt Number.
#' @param normal Logical: whether to take the tails to be normal.
#' @return A list of the `roots` of the doubts, and of `codes`: two matrices with a column for each.
#' @noRd
tail_table <- function(detector, most_doubt, normal = FALSE) {
  roots <- doubt_step * 0:min(ceiling(sqrt(most_doubt) / doubt_step), 19)
  grid <- expand.grid(size = exp(tail_knots), root = roots)
  list(roots = roots, codes = lapply(c(-1, 1), function(side) {
    p <- as_core_error(cpp_p_values(detector, side * grid$size, grid$root^2, normal))
    matrix(log(-log(pmax(p / 2, 1e-300))), length(tail_knots))
  }))
}

#' The knots without which a broken line would move by over 0.002. Others only lengthen the query.
#' @param knots,values Numeric vectors.
#' @noRd
needed_knots <- function(knots, values) {
  needed <- c(1, length(knots))
  repeat {
    errors <- abs(stats::approx(knots[needed], values[needed], knots)$y - values)
    if (max(errors) <= 0.002) return(sort(needed))
    needed <- c(needed, which.max(errors))
  }
}

#' The size of score that has a p-value, for each side and doubt
#' @param tails List from `tail_table()`.
#' @param p Number.
#' @noRd
score_cutoffs <- function(tails, p) {
  lapply(tails$codes, apply, 2, function(codes) {
    exp(stats::approx(cummax(codes), tail_knots, log(-log(p / 2)), rule = 2, ties = min)$y)
  })
}

#' Whether a score's p-value is at most `p`
#' @param score A name.
#' @param tails,p As for `score_cutoffs()`.
#' @noRd
beyond_call <- function(score, tails, p) {
  edges <- lapply(score_cutoffs(tails, p), function(sizes) {
    if (length(sizes) == 1) sizes else call("piecewise", quote(root_doubt), tails$roots, sizes)
  })
  least <- min(unlist(score_cutoffs(tails, p)))
  bquote(case(abs(.(score)) < .(least), FALSE,
              .(score) <= -.(edges[[1]]) | .(score) >= .(edges[[2]])))
}

#' The detector's standardised fit
#' @param view,layout As for `apply_rule()`.
#' @param detector List.
#' @return A list: calls for its `line` and that line's `variance`, and its dense `columns`.
#' @noRd
detector_plane <- function(view, layout, detector) {
  coded <- attr(layout$terms, "coded")
  columns <- view$columns[!labels(layout$terms)[view$assign] %in% coded]
  factors <- match(coded, rownames(attr(layout$terms, "factors")))
  owners <- rep(factors, lengths(layout$categories[factors]))
  features <- length(detector$theta) - length(owners)
  constant <- attr(layout$terms, "intercept") == 1 && length(coded) == 0
  if (features != length(columns) + constant) abort_damaged("detector")
  transform <- matrix(detector$transform, features)
  # A factor that stayed codes adds each level's own value to these functions of the columns.
  levels <- matrix(as.double(detector$levels), length(owners), 1 + features)
  by_level <- function(values) {
    lapply(factors, function(j) call("lookup", as.name(paste0("v", j)), values[owners == j]))
  }
  form <- function(theta, effects) {
    plane <- affine_call(columns, c(if (!constant) 0, theta), detector[c("centre", "spread")])
    linear_call(c(plane, by_level(effects)))
  }
  squares <- lapply(seq_len(ncol(transform)), function(k) {
    call("^", form(transform[, k], -drop(levels[, -1, drop = FALSE] %*% transform[, k])), 2)
  })
  list(
    line = form(detector$theta[seq_len(features)], utils::tail(detector$theta, length(owners))),
    variance = linear_call(c(squares, by_level(levels[, 1]))), columns = columns
  )
}

#' Whether a row's residual could reach any of some cut-offs, under the least spread of the noise
#' @param detector List.
#' @param noise List from `additive_calls()`.
#' @param precise Logical: whether the weights are precisions.
#' @param cutoffs List of scores.
#' @noRd
far_call <- function(detector, noise, precise, cutoffs) {
  scale <- max(exp(noise$least), if (!precise) detector$least_scale)
  miss <- if (precise) quote(abs(miss) * sqrt(weight)) else quote(abs(miss))
  bquote(.(miss) >= .(0.999 * scale * min(unlist(cutoffs))))
}

#' Define the robust rule's `score`, and `judged`: the nearer to zero of that and the one off a bend
#' @param view,layout,record As for `apply_rule()`.
#' @param reach String: as there, or "candidates" for the rows that any cut-off might flag.
#' @noRd
robust_scores <- function(view, layout, record, reach) {
  detector <- record$detector
  plane <- detector_plane(view, layout, detector)
  weighted <- !is.null(layout$weights)
  precise <- weighted && record$precise
  own <- numbered("v", layout$predictors)
  along <- if (is.null(layout$spread)) own else numbered("v", layout$spread)
  noise <- additive_calls(
    detector, "spread", c(quote(line), list(if (weighted) quote(log_weight)), along), layout
  )
  bend <- additive_calls(detector, "bend", c(quote(line), own), layout)
  view$tails <- tail_table(detector, noise$most)
  view$normal_tails <- tail_table(detector, noise$most, TRUE)
  # Most rows are too near the fit for their score to matter, which saves nearly all the work.
  far <- function(p, tails) far_call(detector, noise, precise, lapply(tails, score_cutoffs, p))
  level <- record$rule$level
  near <- function(value) if (reach == "all") value else call("case", quote(open), value, 0)
  unit <- detector$scale / detector$response[2]
  atoms <- lapply(detector$atoms, function(at) bquote(abs(reading - .(at)) <= .(detector$rounding)))
  wild <- Map(function(x, centre, spread) bquote(abs(.(x) - .(centre)) > .(wild_value * spread)),
              plane$columns, detector$centre, detector$spread)
  half_step <- detector$step / 2
  least <- 0.99 * stats::qnorm(1 - level / 2)
  define(
    view, reading = bquote((y - .(detector$response[1])) * .(1 / detector$response[2])),
    line = plane$line, miss = quote(reading - line),
    log_weight = quote(log(weight)),
    far = far(record$largest_p[1] %||% level, list(view$tails)),
    open = if (reach == "removal") quote(far) else far(level, view[c("tails", "normal_tails")]),
    free_variance = near(bquote(exp(2 * .(noise$mean)) / .(if (precise) quote(weight) else 1))),
    variance = if (any(precise, exp(noise$least) < detector$least_scale)) {
      larger_call(quote(free_variance), detector$least_scale^2)
    } else {
      quote(free_variance)
    },
    root_doubt = near(call("sqrt", noise$variance)), fit_variance = near(plane$variance),
    atom = call_with("some", atoms),
    wild = call("case", quote(vague), call_with("some", wild), FALSE),
    score = near(bquote(case(
      atom & reading * miss < 0, 0,
      .(shrunk_call(quote(miss), half_step)) / sqrt(variance + fit_variance)
    ))),
    unbent = near(bquote(miss - .(unit) * .(bend$mean))),
    straight = if (!bend$present) quote(score) else near(bquote(
      .(shrunk_call(quote(unbent), half_step)) /
        sqrt(variance + fit_variance + .(unit^2) * .(bend$variance))
    )),
    vague = bquote(fit_variance > .(uninformative_variance) * variance),
    judged = if (!bend$present && length(atoms) == 0) quote(score) else bquote(case(
      atom, 0, case(vague | abs(score) < .(least) | abs(score) <= abs(straight), score, straight)
    ))
  )
}

#' @param view List from `robust_scores()`.
#' @param record As for `apply_rule()`.
#' @noRd
robust_findings <- function(view, record) {
  tails <- view$tails
  codes <- lapply(seq_along(tails$roots), function(k) {
    sides <- lapply(tails$codes, function(codes) {
      bends <- needed_knots(tail_knots, codes[, k])
      call("piecewise", quote(log_size), tail_knots[bends], codes[bends, k])
    })
    code <- bquote(case(judged < 0, .(sides[[1]]), .(sides[[2]])))
    if (length(tails$roots) == 1) return(code)
    around <- abs(seq_along(tails$roots) - k) <= 1
    share <- call(
      "piecewise", quote(root_doubt), tails$roots[around], as.double(which(around) == k)
    )
    call("*", share, code)
  })
  define(
    view, log_size = quote(log(abs(judged) + 1e-9)), tail_code = linear_call(codes),
    p_value = quote(case(judged == 0, 1, 2 * exp(-exp(tail_code)))),
    # So far a row would decide a slope alone. A wild one stands only if its response went with it.
    flagged = bquote(case(far, case(
      vague, .(beyond_call(quote(judged), tails, record$rule$level)) |
        (wild & 2 * abs(miss) >= abs(line)),
      .(beyond_call(quote(judged), tails, record$largest_p[1]))
    ), FALSE)),
    doubtful = call(
      "&", quote(!vague), beyond_call(quote(score), view$normal_tails, record$largest_p[2])
    ),
    unflagged = call("case", quote(doubtful), first_finding(
      shared_value = quote(atom),
      on_bend = bquote(abs(straight) < .(nearest_error) & abs(straight) < abs(score) - 1),
      in_tail = TRUE
    ), first_finding(own_coefficient = quote(vague & !atom)))
  )
}

#' Benjamini and Hochberg's cut-offs, from one pass that counts the rows at each score
#' @param view,layout,record As for `apply_rule()`. The view's filter says which rows are tested.
#' @return The largest p-value that is flagged, under the learnt tails and under normal ones.
#' @noRd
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
