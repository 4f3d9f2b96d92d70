# Wrong values: what audit_table() finds in spoilt tables, beside outForest.

value_tables <- function() {
  list(
    penguins = na.omit(as.data.frame(palmerpenguins::penguins))[1:7], crabs = MASS::crabs[-3],
    Boston = MASS::Boston[-c(4, 9)], concrete = as.data.frame(modeldata::concrete),
    survey = na.omit(MASS::survey[c(1, 2, 3, 6, 10, 12)]),
    diamonds = as.data.frame(ggplot2::diamonds[seq(1, 53940, 18), ])
  )
}

# Give some rows a slip: a value ten times too large or small, a swap, or another row's value
# `share`: the share of the rows.
# Returns the spoilt `data`, and matrices over its numeric columns: the `truth` and each `slip`.
spoil_table <- function(clean, share = 0.05) {
  numeric <- names(Filter(is.numeric, clean))
  clean[numeric] <- lapply(clean[numeric], as.double)
  data <- clean
  truth <- as.matrix(clean[numeric])
  slip <- array("none", dim(truth), dimnames(truth))
  for (i in sample(nrow(data), round(share * nrow(data)))) {
    j <- sample(numeric, 2)
    column <- clean[[j[1]]]
    kind <- sample(4, 1)
    switch(kind,
      data[i, j[1]] <- column[i] * 10,
      data[i, j[1]] <- column[i] / 10,
      data[i, j] <- clean[i, rev(j)],
      data[i, j[1]] <- quantile(column, (ecdf(column)(column[i]) + 0.5) %% 1, type = 1)
    )
    slip[i, j] <- c("decimal shift", "decimal shift", "swap", "unknown")[kind]
  }
  slip[as.matrix(data[numeric]) == truth] <- "none"
  list(data = data, truth = truth, slip = slip)
}

# The numeric cells that outForest flags, at its defaults
peer_cells <- function(data) {
  x <- as.matrix(Filter(is.numeric, data))
  found <- outForest::outliers(
    outForest::outForest(data, replace = "no", verbose = 0, seed = 1, num.threads = 1)
  )
  at <- cbind(found$row, match(as.character(found$col), colnames(x)))
  replace(array(FALSE, dim(x)), at, TRUE)
}

peer_f1 <- function(spoilt) {
  flags <- peer_cells(spoilt$data)
  wrong <- spoilt$slip != "none"
  2 * sum(flags & wrong) / (sum(flags) + sum(wrong))
}

# One spoilt table's scores. A label that is flagged counts as a false cell.
score_cells <- function(spoilt) {
  cells <- wrong_values(audit_table(spoilt$data))
  at <- cbind(cells$row, match(cells$column, colnames(spoilt$slip)))
  slip <- replace(spoilt$slip[at], is.na(at[, 2]), "none")
  settled <- !cells$cause %in% c("unknown", "undecided")
  # A broken rule says which relation failed, and not by what slip.
  named <- settled & cells$cause != "broken rule"
  exact <- abs(cells$suggestion - spoilt$truth[at]) <= 1e-9 * abs(spoilt$truth[at])
  undoable <- slip %in% c("decimal shift", "swap")
  c(
    f1 = 2 * sum(slip != "none") / (nrow(cells) + sum(spoilt$slip != "none")),
    named = sum(named), right = sum(named & cells$cause == slip), undoable = sum(undoable),
    repaired = sum(undoable & settled & exact, na.rm = TRUE)
  )
}

bench_values <- function(seeds = 10, peer_seeds = 2, tables = value_tables()) {
  scores <- vapply(tables, function(table) {
    c(
      mean_over(seeds, function() score_cells(spoil_table(table))),
      peer = mean_over(peer_seeds, function() peer_f1(spoil_table(table)))
    )
  }, numeric(6))
  flagged <- simplify2array(on_both_cores(tables, function(table) {
    100 * c(nrow(outliers(audit_table(table))), sum(rowSums(peer_cells(table)) > 0)) / nrow(table)
  }))
  f1 <- scores[c("f1", "peer"), , drop = FALSE]
  share <- function(part, whole) 100 * sum(scores[part, ]) / sum(scores[whole, ])
  rbind(
    explanation_lines(2 * seeds),
    measured("Audit: F1 over cells, mean", rowMeans(f1), 0.8),
    measured("The same, in the worst table", apply(f1, 1, min)),
    measured("% of named causes that are right", share("right", "named"), 90),
    measured("% of detected shifts and swaps repaired exactly", share("repaired", "undoable"), 80),
    measured("% of an unspoilt table's rows flagged, at most", apply(flagged, 1, max), most = 3)
  )
}
