# Whether a column of a new batch has moved. A move must be both beyond chance and large: in a big
# batch every trifle is significant, and a few wrong values are findings, not a move.

# The chance that any test on an unmoved batch is significant
batch_level <- 0.03
fewest_batch_rows <- 20
new_unit <- "times as large, as in a new unit"

# A phrase that says how a column has moved, or `NULL`
# `old`: its profile.
# `level`: the significance level for this column.
column_move <- function(old, values, level) {
  if (length(old) == 0 || length(values) < fewest_batch_rows) return(NULL)
  if (!is.null(old$counts)) return(label_move(old, values[!is.na(values)], level))
  new <- batch_numbers(values)
  if (length(new) < fewest_batch_rows || !has_moved(old, new, level)) return(NULL)
  number_move(old$quantiles, new)
}

# A column's finite numbers, in order
batch_numbers <- function(values) {
  if (is_text(values)) values <- replace(as.character(values), !is_plain_number(values), NA)
  numbers <- as.double(values)
  sort(numbers[is.finite(numbers)])
}

# `spread`: whether a change of spread counts, as well as one of location.
has_moved <- function(old, new, level, spread = TRUE) {
  p_values <- rank_tests(old, new)[c(TRUE, spread)]
  significant <- min(p_values) < level / length(p_values)
  significant && max(lost_share(old$quantiles, new, spread), mean_shift(old$quantiles, new)) > 0.25
}

# P-values of Wilcoxon's test of location and Mood's test of spread
#
# With u the mid-rank in the pooled rows, the score is s = u or (u - 1/2)^2, and
# z = (mean of new s - mean of old s) / sqrt(var(s) (1 / n + 1 / m)). The continuity correction is
# one row's greatest effect, which keeps the level where nearly all values are tied.
rank_tests <- function(old, new) {
  sizes <- c(old$rows, length(new))
  shares <- sizes / sum(sizes)
  mid_rank <- function(values, sorted) {
    below <- findInterval(values, sorted, left.open = TRUE)
    (below + findInterval(values, sorted)) / (2 * length(sorted))
  }
  ranks <- lapply(list(old$quantiles, new), function(values) {
    shares[1] * mid_rank(values, old$quantiles) + shares[2] * mid_rank(values, new)
  })
  vapply(list(identity, function(u) (u - 0.5)^2), function(score) {
    scores <- lapply(ranks, score)
    means <- vapply(scores, mean, 0)
    centred <- lapply(scores, `-`, sum(shares * means))
    variance <- sum(shares * vapply(centred, function(s) mean(s^2), 0))
    excess <- abs(diff(means)) - max(abs(unlist(centred))) / min(sizes)
    if (excess > 0) 2 * stats::pnorm(-excess / sqrt(variance * sum(1 / sizes))) else 1
  }, 0)
}

# The greatest share of its rows that a part of the old range has lost
#
# Wrong values in a tenth of the rows take a tenth from each part. A normal column that shifts by
# 0.2 standard deviations loses a quarter from its outer quarter.
lost_share <- function(old, new, spread) {
  quartiles <- stats::quantile(old, 1:3 / 4, names = FALSE, type = 1)
  from <- c(-Inf, -Inf, quartiles[2:3], if (spread) quartiles[1])
  to <- c(quartiles[1:2], Inf, Inf, if (spread) quartiles[3])
  share <- function(sorted) {
    (findInterval(to, sorted) - findInterval(from, sorted, left.open = TRUE)) / length(sorted)
  }
  max(1 - share(new) / share(old))
}

# The shift of the mean within the old range, in standard deviations. It sees a rare count grow.
mean_shift <- function(old, new) {
  inside <- new[new >= old[1] & new <= old[length(old)]]
  if (length(inside) == 0 || old[1] == old[length(old)]) return(0)
  abs(mean(inside) - mean(old)) / stats::sd(old)
}

middle_half <- function(values) stats::quantile(values, 1:3 / 4, names = FALSE)

number_move <- function(old, new) {
  was <- middle_half(old)
  now <- middle_half(new)
  factor <- sum(abs(now)) / sum(abs(was))
  # A new unit multiplies each quartile by the same factor.
  scaled <- max(abs(now / factor - was)) < 0.15 * (was[3] - was[1])
  if (isTRUE(scaled && abs(log(factor)) > log(1.5))) {
    return(paste("is about", shown_number(signif(factor, 2)), new_unit))
  }
  if (all(was == now)) {
    means <- vapply(list(mean(new), mean(old)), shown_number, "", 2)
    return(paste0("averages ", means[1], ", and averaged ", means[2]))
  }
  # Enough digits to tell the ends apart
  gap <- max(was[3] - was[1], abs(now - was))
  digits <- min(max(3, ceiling(log10(max(abs(c(was, now))) / gap)) + 2), 15)
  range <- function(ends) paste(vapply(ends[-2], shown_number, "", digits), collapse = " to ")
  paste0("has its middle half from ", range(now), ", and had it from ", range(was))
}

label_move <- function(old, values, level) {
  new <- table(as.character(values))
  count <- sum(new)
  if (count < fewest_batch_rows || old$rows == 0) return(NULL)
  percent <- function(share) paste0(round(100 * share), "%")
  unseen <- sort(new[!names(new) %in% names(old$counts)], decreasing = TRUE)
  # By Good and Turing, labels that the old rows missed are about as common as those seen once.
  chance <- 3 * (sum(old$counts == 1) + 1) / old$rows
  common <- unseen[unseen >= max(5, max(0.02, chance) * count)]
  if (length(common) == 0 && sum(unseen) > max(0.25, chance) * count) common <- unseen
  if (length(common) > 0) {
    return(paste0(
      "has the new level", if (length(common) > 1) "s", " ", listing(names(common), "\"", 3),
      " in ", percent(sum(common) / count), " of the rows"
    ))
  }
  now <- as.vector(new)[match(names(old$counts), names(new))]
  now[is.na(now)] <- 0
  # Fisher's exact test of each level's share
  both <- old$counts + now
  p_values <- 2 * pmin(
    stats::phyper(now, count, old$rows, both),
    stats::phyper(now - 1, count, old$rows, both, lower.tail = FALSE)
  )
  was <- old$counts / old$rows
  change <- abs(now / count - was)
  large <- change > pmax(0.25 * sqrt(was * (1 - was)), 0.03)
  moved <- which(large & p_values < level / max(length(was) - (length(was) == 2), 1))
  if (length(moved) == 0) return(NULL)
  most <- moved[which.max(change[moved])]
  paste0(
    "is \"", names(was)[most], "\" in ", percent(now[most] / count), " of the rows, and was in ",
    percent(was[most])
  )
}
