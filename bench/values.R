# Wrong values: what audit_table() finds in spoilt tables, beside cellWise::DDC and outForest.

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

# The numeric cells that each peer flags, at its defaults
peer_cells <- function(data) {
  x <- `rownames<-`(as.matrix(Filter(is.numeric, data)), NULL)
  ddc <- forest <- array(FALSE, dim(x), dimnames(x))
  capture.output(found <- cellWise::DDC(x, list(silent = TRUE)))
  flags <- replace(array(FALSE, dim(found$remX)), found$indcells, TRUE)
  ddc[found$rowInAnalysis, found$colInAnalysis] <- flags
  found <- outForest::outliers(
    outForest::outForest(data, replace = "no", verbose = 0, seed = 1, num.threads = 1)
  )
  forest[cbind(found$row, match(as.character(found$col), colnames(x)))] <- TRUE
  list(DDC = ddc, outForest = forest)
}

# One spoilt table's scores. A label that is flagged counts as a false cell.
score_cells <- function(spoilt, peers) {
  cells <- wrong_values(audit_table(spoilt$data))
  at <- cbind(cells$row, match(cells$column, colnames(spoilt$slip)))
  slip <- replace(spoilt$slip[at], is.na(at[, 2]), "none")
  wrong <- spoilt$slip != "none"
  f1 <- function(right, flagged) 2 * right / (flagged + sum(wrong))
  named <- !cells$cause %in% c("unknown", "undecided")
  exact <- abs(cells$suggestion - spoilt$truth[at]) <= 1e-9 * abs(spoilt$truth[at])
  undoable <- slip %in% c("decimal shift", "swap")
  c(
    svrtrim = f1(sum(slip != "none"), nrow(cells)),
    vapply(peers, function(flags) f1(sum(flags & wrong), sum(flags)), 0),
    named = sum(named), right = sum(named & cells$cause == slip), undoable = sum(undoable),
    repaired = sum(undoable & named & exact)
  )
}

bench_values <- function(seeds = 1:20, peers = function(data, name, seed) peer_cells(data)) {
  tables <- value_tables()
  scores <- t(vapply(names(tables), function(name) {
    rowMeans(vapply(seeds, function(seed) {
      set.seed(seed)
      spoilt <- spoil_table(tables[[name]])
      score_cells(spoilt, peers(spoilt$data, name, seed))
    }, numeric(7)))
  }, numeric(7)))
  flagged <- t(vapply(names(tables), function(name) {
    ours <- mean(outliers(audit_table(tables[[name]]), all = TRUE)$outlier)
    theirs <- vapply(peers(tables[[name]], name, 0), function(flags) mean(rowSums(flags) > 0), 0)
    c(svrtrim = ours, theirs)
  }, numeric(3)))
  f1 <- rbind(scores[, 1:3], Mean = colMeans(scores[, 1:3]))
  wanted <- c(pmax(scores[, "DDC"], scores[, "outForest"]) - 0.03, 0.65)
  counts <- rbind(scores, Pooled = colSums(scores))
  right <- counts[, "right"] / counts[, "named"]
  repaired <- counts[, "repaired"] / counts[, "undoable"]
  as_table <- function(values, show) {
    data.frame(Table = rownames(values), apply(values, 2, show), row.names = NULL)
  }
  list(
    "F1 over cells" = cbind(
      as_table(f1, function(value) sprintf("%.2f", value)),
      Target = sprintf("at least %.2f", wanted), Met = unname(f1[, 1] >= wanted)
    ),
    "% of rows with a flag in the unspoilt tables" = cbind(
      as_table(flagged, percent), Target = "at most 3", Met = unname(flagged[, 1] <= 0.03)
    ),
    "% of named causes that are right, and of detected shifts and swaps repaired exactly" = cbind(
      as_table(cbind(Causes = right, Repairs = repaired), percent),
      Target = c(rep("", length(tables)), "at least 90 and 80"),
      Met = c(rep(NA, length(tables)), right[["Pooled"]] >= 0.9 && repaired[["Pooled"]] >= 0.8)
    )
  )
}

# Measurements that share three factors, half of them skewed, with a decimal shift in 1% of rows
measurements <- function(rows, cols) {
  set.seed(1)
  factors <- matrix(rnorm(rows * 3), rows)
  slipped <- sample(cols, rows, TRUE) * (runif(rows) < 0.01)
  list2DF(lapply(setNames(seq_len(cols), paste0("v", seq_len(cols))), function(j) {
    z <- drop(factors %*% rnorm(3)) + rnorm(rows, sd = 0.4)
    round(if (j %% 2 == 0) 100 + 8 * z else 20 * exp(z / 4), 1) * ifelse(slipped == j, 10, 1)
  }))
}

bench_values_speed <- function(rows = 50000, long = 1e6, trees = 50) {
  data <- measurements(rows, 10)
  times <- seconds(
    ours = audit_table(data),
    theirs = outForest::outForest(
      data, replace = "no", verbose = 0, num.trees = trees, num.threads = 2
    ),
    times = c(3, 1)
  )
  peer <- if (trees == 500) "outForest" else sprintf("outForest, scaled up from %d trees", trees)
  data <- measurements(long, 20)
  quarter <- data[seq_len(long / 4), ]
  short <- seconds(job = audit_table(quarter), times = 1)$job
  bytes <- peak_bytes(whole <- seconds(job = audit_table(data), times = 1)$job)
  size <- function(rows, cols) paste("audit_table(),", figure(rows), "x", cols)
  list("Time and memory of an audit" = rbind(
    versus(size(rows, 10), peer, times$ours, times$theirs * 500 / trees, faster = 20),
    versus(size(long, 20), "4 x a quarter of the rows", whole, 4 * short, at_most = 1.2),
    versus(
      paste("Extra memory of", size(long, 20)), "the table", bytes / 2^20,
      as.numeric(object.size(data)) / 2^20, at_most = 2, unit = "MB"
    )
  ))
}
