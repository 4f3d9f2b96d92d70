# Wrong labels in real tables: svc_trim() beside cleanlab.

source("bench/labels_cases.R")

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
  ours <- outliers(fit_labels(svc_trim, spoilt, rule = "robust"), all = TRUE)
  measures <- function(doubt, flagged) {
    c(ap = average_precision(doubt, wrong), found = sum(flagged & wrong), flags = sum(flagged))
  }
  peer <- if (with_peer) run_peer(spoilt) else list(doubt = 0 * wrong, flagged = NA)
  accuracy <- function(...) {
    fit <- fit_labels(table = spoilt[-held_out, ], ...)
    mean(predict(fit, table[held_out, ]) == table$label[held_out])
  }
  c(
    wrong = sum(wrong), ours = measures(ours$p_wrong, ours$outlier),
    peer = measures(peer$doubt, peer$flagged == 1), plain = accuracy(svc),
    trimmed = accuracy(svc_trim, rule = "robust")
  )
}

# A row for each table, and one for all of them
# `trials`: each table's results from `label_trial()`.
# `least_found`: the targets for the share found.
label_results <- function(trials, least_found = numeric()) {
  totals <- as.data.frame(t(vapply(trials, function(runs) {
    both <- runs[!is.na(runs$peer.flags), ]
    c(
      colSums(runs[c("wrong", "ours.found", "ours.flags")]),
      colSums(both[c("peer.found", "peer.flags")]), peer.wrong = sum(both$wrong),
      colMeans(both[c("ours.ap", "peer.ap")]), colMeans(runs[c("plain", "trimmed")]),
      worst = min(runs$trimmed - runs$plain), seeds = nrow(both)
    )
  }, numeric(12))))
  # Counts are pooled, since only their ratios are shown.
  totals["All", ] <- colMeans(totals)
  totals["All", "worst"] <- min(totals$worst)
  is_all <- row.names(totals) == "All"
  wanted <- unname(least_found[row.names(totals)])
  found <- totals$ours.found / totals$wrong
  right <- totals$ours.found / totals$ours.flags
  three <- function(...) do.call(paste, c(lapply(list(...), sprintf, fmt = "%.3f"), sep = " / "))
  data.frame(
    Table = row.names(totals),
    "Average precision, svrtrim / cleanlab" = three(totals$ours.ap, totals$peer.ap),
    "svrtrim: % found / % right" = paste(percent(found), "/", percent(right)),
    "cleanlab: the same" = paste(
      percent(totals$peer.found / totals$peer.wrong), "/",
      percent(totals$peer.found / totals$peer.flags)
    ),
    "cleanlab's seeds" = ifelse(is_all, "", totals$seeds),
    "Test accuracy, after removal / `svc()`" = three(totals$trimmed, totals$plain),
    "Its worst change" = three(totals$worst),
    Met = totals$ours.ap >= totals$peer.ap - 0.02 * !is_all & (right >= 0.9 | !is_all) &
      (is.na(wanted) | found >= wanted) & totals$worst >= -0.01,
    check.names = FALSE
  )
}

bench_labels <- function(seeds = 10, peer_seeds = c(LetterRecognition = 2),
                         names = base::names(label_tables)) {
  tables <- sapply(names, label_table, simplify = FALSE)
  trials <- function(tables, changes) {
    Map(function(table, name) {
      runs <- lapply(seq_len(seeds), function(seed) {
        label_trial(table, changes, seed, !isTRUE(seed > peer_seeds[name]))
      })
      as.data.frame(do.call(rbind, runs))
    }, tables, base::names(tables))
  }
  several <- Filter(function(table) nlevels(table$label) > 2, tables)
  least_found <- c(penguins = 0.85, LetterRecognition = 0.85, Satellite = 0.5)
  removed <- vapply(tables, function(table) {
    c(length(fit_labels(svc_trim, table, rule = "robust")$removed), sum(run_peer(table)$flagged))
  }, c(0, 0)) / rep(vapply(tables, nrow, 0), each = 2)
  list(
    "10% of labels changed at random" = label_results(trials(tables, "random"), least_found),
    "10% of the two closest classes swapped" = label_results(trials(several, "neighbours")),
    "% of an unaltered table's rows removed" = data.frame(
      Table = names, svrtrim = percent(removed[1, ]), cleanlab = percent(removed[2, ]),
      Target = "at most 0.5", Met = removed[1, ] <= 0.005, row.names = NULL
    )
  )
}

# One run of the peer on each table, which takes minutes
bench_labels_speed <- function() {
  rows <- lapply(c("Satellite", "LetterRecognition"), function(name) {
    spoilt <- change_labels(label_table(name), "random", 1)
    ours <- seconds(ours = fit_labels(svc_trim, spoilt, rule = "robust"), times = 3)$ours
    theirs <- run_peer(spoilt, reuse = FALSE)$seconds[1]
    versus(paste0("`svc_trim()`, ", name), "cleanlab", ours, theirs, faster = 10)
  })
  list("Finding wrong labels on one thread, svrtrim's final fit included" = do.call(rbind, rows))
}
