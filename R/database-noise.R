# The noise model's spread and tails, as calls that a database can evaluate.

# The logs of scores, and the roots of doubts, between which the core's p-values are interpolated.
tail_knots <- c(seq(-8, -2.25, 0.25), seq(-2, 6, 0.125), 12, 30)
doubt_step <- 0.04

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

# log(-log(p / 2)) on a grid of scores and doubts, for each side
# `normal`: whether to take the tails to be normal.
# Returns a list of the `roots` of the doubts, and of `codes`: two matrices with a column for each.
tail_table <- function(detector, most_doubt, normal = FALSE) {
  roots <- doubt_step * 0:min(ceiling(sqrt(most_doubt) / doubt_step), 19)
  grid <- expand.grid(size = exp(tail_knots), root = roots)
  list(roots = roots, codes = lapply(c(-1, 1), function(side) {
    p <- as_core_error(cpp_p_values(detector, side * grid$size, grid$root^2, normal))
    matrix(log(-log(pmax(p / 2, 1e-300))), length(tail_knots))
  }))
}

# The knots without which a broken line would move by over 0.002. Others only lengthen the query.
needed_knots <- function(knots, values) {
  needed <- c(1, length(knots))
  repeat {
    errors <- abs(stats::approx(knots[needed], values[needed], knots, ties = "ordered")$y - values)
    if (max(errors) <= 0.002) return(needed)
    needed <- sort.int(c(needed, which.max(errors)))
  }
}

# The size of score that has a p-value, for each side and doubt
score_cutoffs <- function(tails, p) {
  lapply(tails$codes, apply, 2, function(codes) {
    exp(stats::approx(cummax(codes), tail_knots, log(-log(p / 2)), rule = 2, ties = min)$y)
  })
}

# Whether a score's p-value is at most `p`
beyond_call <- function(score, tails, p) {
  edges <- lapply(score_cutoffs(tails, p), function(sizes) {
    if (length(sizes) == 1) sizes else call("piecewise", quote(root_doubt), tails$roots, sizes)
  })
  least <- min(unlist(score_cutoffs(tails, p)))
  bquote(case(abs(.(score)) < .(least), FALSE,
              .(score) <= -.(edges[[1]]) | .(score) >= .(edges[[2]])))
}
