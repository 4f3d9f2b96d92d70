# Equations among a few given columns, which need no complete rows and survive many errors.

# The `known` equations, and those of the proposals that are new and hold
with_confirmed <- function(known, proposals, search) {
  for (rule in proposals) {
    if (is_implied(rule$columns, known)) next
    rule <- confirmed_equation(with_rare_terms(rule, search), search$values)
    known <- c(known, if (!is.null(rule)) list(rule))
  }
  known
}

# Neighbouring columns that add up to 1, to 100, or to a column beside them
# `names`: the columns, in the table's order.
proposed_runs <- function(search, names) {
  x <- do.call(cbind, lapply(search$values[names], utils::head, 100))
  rules <- list()
  for (first in seq_along(names)) {
    sum <- x[, first]
    for (last in first + seq_len(min(length(names) - first, 50))) {
      sum <- sum + x[, last]
      run <- names[first:last]
      beside <- names[intersect(c(first - 1, last + 1), seq_along(names))]
      near <- abs(cbind(1, 100, x[, beside, drop = FALSE]) - sum) <= 0.03 * abs(sum)
      totals <- which(colMeans(near[which(sum != 0), , drop = FALSE], na.rm = TRUE) > 0.8)
      rules <- c(rules, lapply(unname(totals), function(k) {
        if (k > 2) {
          return(new_equation(search, "sum", c(beside[k - 2], run), rep(1, length(run)), 0))
        }
        new_equation(search, "sum", run, rep(-1, length(run) - 1), c(1, 100)[k])
      }))
    }
  }
  rules[order(lengths(lapply(rules, `[[`, "columns")))]
}

# c = a + b, c = a * b and c = a * b / 100
proposed_triples <- function(search) {
  x <- do.call(cbind, Filter(function(v) length(unique(v)) > 5, search$values))
  if (NCOL(x) < 3) return(list())
  pairs <- utils::combn(ncol(x), 2)
  forms <- list(
    list(form = "sum", constant = 0, of = `+`), list(form = "product", constant = 1, of = `*`),
    list(form = "product", constant = 0.01, of = function(a, b) a * b / 100)
  )
  rules <- list()
  for (j in seq_len(ncol(x))) {
    for (trial in forms) {
      best <- screened_pairs(x, j, pairs, trial$of, search$units[[colnames(x)[j]]])
      rules <- c(rules, lapply(best, function(k) {
        new_equation(search, trial$form, colnames(x)[c(j, pairs[, k])], c(1, 1), trial$constant)
      }))
    }
  }
  rules
}

# The few pairs of columns that give column j, to 1%, in all but two of a dozen rows
screened_pairs <- function(x, j, pairs, of, unit) {
  open <- which(pairs[1, ] != j & pairs[2, ] != j)
  misses <- hits <- numeric(length(open))
  for (i in utils::head(which(x[, j] != 0), 12)) {
    row <- unname(x[i, ])
    off <- abs(of(row[pairs[1, open]], row[pairs[2, open]]) - row[j]) > 0.01 * abs(row[j]) + unit
    misses <- misses + (off & !is.na(off))
    left <- misses <= 2
    hits <- (hits + (!off & !is.na(off)))[left]
    open <- open[left]
    misses <- misses[left]
  }
  utils::head(open[hits >= 4][order(-hits[hits >= 4])], 3)
}
