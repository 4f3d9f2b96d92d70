# The noise model's spread and tails, as calls that a database can evaluate.

# The logs of the scores between which the core's p-values are interpolated.
tail_knots <- c(seq(-8, -2.25, 0.25), seq(-2, 6, 0.125), 12, 30)

# A sum of effects from the detector
# Returns a list: calls for its `mean` and `variance`, its `least` mean and its `most` variance.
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

# The roots of the doubts between which cut-offs and p-values are interpolated
doubt_roots <- function(most_doubt) 0.04 * 0:min(ceiling(sqrt(most_doubt) / 0.04), 19)

# The core's sizes of score that have a p-value: a row for each root, and a column for each side
# `normal`: whether to take the tails to be normal.
score_cutoffs <- function(detector, p, roots, normal = FALSE) {
  abs(as_core_error(cpp_score_cutoffs(detector, p, roots^2, normal)))
}

# The least residual that could be flagged, in the noise's least standard deviation
least_cutoff <- function(detector, p, level) {
  lowest <- function(p, normal) min(score_cutoffs(detector, p, c(0, 0.4, 0.76), normal))
  vague <- sqrt(uninformative_variance) * stats::qnorm(1 - level / 2)
  min(lowest(p, FALSE), if (is.finite(detector$glaring_residual)) lowest(p, TRUE), vague)
}

# Whether a score's p-value is at most `p`
beyond_call <- function(score, detector, p, roots, normal = FALSE) {
  edges <- apply(score_cutoffs(detector, p, roots, normal), 2, simplify = FALSE, function(sizes) {
    if (length(roots) == 1) sizes else broken_line(quote(root_doubt), roots, sizes, 1e-3 * sizes[1])
  })
  if (identical(edges[[1]], edges[[2]])) return(bquote(abs(.(score)) >= .(edges[[1]])))
  bquote(.(score) <= -.(edges[[1]]) | .(score) >= .(edges[[2]]))
}

# The p-value of the score `judged`, by way of log(-log(p / 2)), which is nearly straight in its log
p_value_call <- function(detector, roots, normal = FALSE) {
  codes <- lapply(roots, function(root) {
    sides <- lapply(c(-1, 1), function(side) {
      p <- cpp_p_values(detector, side * exp(tail_knots), rep(root^2, length(tail_knots)), normal)
      broken_line(quote(log_size), tail_knots, log(-log(pmax(p / 2, 1e-300))), 0.002)
    })
    share <- bquote(1 - abs(root_doubt - .(root)) * .(1 / roots[2]))
    code <- bquote(case(judged < 0, .(sides[[1]]), .(sides[[2]])))
    if (length(roots) == 1) code else bquote(case(.(share) > 0, .(share) * .(code), 0))
  })
  bquote(2 * exp(-exp(.(linear_call(codes)))))
}

# A line through as few of some points as keep it within `error` of them all
broken_line <- function(x, knots, values, error) {
  needed <- c(1, length(knots))
  repeat {
    errors <- abs(stats::approx(knots[needed], values[needed], knots, ties = "ordered")$y - values)
    if (!isTRUE(max(errors) > error)) return(call("piecewise", x, knots[needed], values[needed]))
    needed <- sort.int(c(needed, which.max(errors)))
  }
}
