# Wrong labels in real tables: svc_trim() beside cleanlab.

# The mean, over the wrong labels, of the share that is wrong among the rows ranked as high
average_precision <- function(doubt, wrong) {
  place <- rank(-replace(doubt, is.na(doubt), -Inf), ties.method = "max")
  mean(rank(place[wrong], ties.method = "max") / place[wrong])
}

fit_labels <- function(fitter, table, ...) {
  fitter(label ~ ., table, kernel = "rbf", control = svr_control(threads = 1), ...)
}

# Both methods' ranks and flags on one spoilt table, and the accuracy on a held-out quarter of it
label_trial <- function(table, changes, seed, with_peer) {
  spoilt <- change_labels(table, changes, seed)
  held_out <- sample(nrow(table), nrow(table) %/% 4)
  wrong <- spoilt$label != table$label
  ours <- outliers(fit_labels(svc_trim, spoilt), all = TRUE)
  measures <- function(score, flagged) {
    c(ap = average_precision(score, wrong), found = sum(flagged & wrong), flags = sum(flagged),
      wrong = sum(wrong))
  }
  peer <- if (with_peer) run_peer(spoilt) else list(doubt = 0 * wrong, flagged = NA)
  accuracy <- function(fitter) {
    fit <- fit_labels(fitter, spoilt[-held_out, ])
    mean(predict(fit, table[held_out, ]) == table$label[held_out])
  }
  c(
    ours = measures(ours$p_wrong, ours$outlier), peer = measures(peer$doubt, peer$flagged == 1),
    gain = accuracy(svc_trim) - accuracy(svc)
  )
}

# `runs`: results of `label_trial()`. `unaltered`: the shares that each removes with no change.
label_line <- function(name, runs, unaltered = NULL) {
  both <- runs[!is.na(runs$peer.flags), ]
  pair <- function(values) paste(values, collapse = " / ")
  rates <- function(runs, who) {
    totals <- colSums(runs[paste0(who, c(".found", ".wrong", ".flags"))])
    pair(sub("^$", "none", percent(totals[1] / totals[2:3])))
  }
  data.frame(
    Table = name, "svrtrim: % found / % right" = rates(runs, "ours"),
    "cleanlab: the same" = rates(both, "peer"),
    "Average precision of each" = pair(sprintf("%.2f", colMeans(both[c("ours.ap", "peer.ap")]))),
    "% that each removes unaltered" = pair(percent(unaltered)),
    "Worst change in accuracy" = sprintf("%.3f", min(runs$gain)),
    Met = all(unaltered[1] <= 0.005, runs$gain >= -0.01), check.names = FALSE
  )
}

bench_labels <- function(seeds = 4, peer_seeds = 2, names = base::names(label_tables)) {
  tables <- sapply(names, label_table, simplify = FALSE)
  trials <- function(table, changes) {
    runs <- on_both_cores(seq_len(seeds), function(seed) {
      label_trial(table, changes, seed, seed <= peer_seeds)
    })
    as.data.frame(do.call(rbind, runs))
  }
  # Installed here, before two processes both try.
  cleanlab_python()
  unaltered <- on_both_cores(tables, uneven = TRUE, function(table) {
    c(length(fit_labels(svc_trim, table)$removed), sum(run_peer(table)$flagged)) / nrow(table)
  })
  random <- lapply(tables, trials, "random")
  swapped <- lapply(Filter(function(table) nlevels(table$label) > 2, tables), trials, "neighbours")
  rbind(
    do.call(rbind, Map(label_line, names, random, unaltered)),
    label_line("All", do.call(rbind, random)),
    label_line("Closest two classes only", do.call(rbind, swapped))
  )
}
