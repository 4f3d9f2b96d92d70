# Standard errors for one series. Its rows are cut into blocks of time, each so long that it is
# nearly independent of the next, and the blocks serve as clusters, as in the method of batch
# means. That allows for any heteroskedasticity and autocorrelation (HAC), and the t distribution on
# the number of blocks allows for the error of the estimate.
#
# If the scores have autocorrelation r^k at lag k, blocks of L rows miss a share of the variance
# near 2 r / (1 - r^2) / L.

# The share of the variance that the blocks may miss, which costs about a point of coverage.
missed_variance <- 0.125

# With fewer blocks than this, an interval would be too wide to be of use.
fewest_blocks <- 4

# The block of each row of the model frame
# Returns a factor with the attributes `label` and `serial`.
time_blocks <- function(fit) {
  time <- fit$roles$time
  kept <- which(kept_rows(fit))
  # A kernel fit's half samples take eight groups.
  least <- if (is_linear(fit)) fewest_blocks else 8
  # More blocks than the root of the rows would add little, and would miss a slow drift.
  most <- sqrt(length(kept))
  scores <- slope_at(fit, values_at(fit$residuals, kept))
  sorted <- sort(time[kept], method = "radix")
  # Sums over short stretches show a slow drift that the noise of single rows would hide.
  sums <- rowsum(scores - mean(scores), equal_stretches(time[kept], sorted, 8 * most))
  r <- sum(sums[-1] * sums[-length(sums)]) / sum(sums^2)
  # A series that looks calmer than it is would get intervals that are too short on two counts,
  # so its correlation is taken to be a standard error higher.
  r <- min(r + sqrt((1 - r^2) / length(sums)), 0.99)
  needed <- if (isTRUE(r > 0)) 2 * r / (1 - r^2) / missed_variance else 1
  count <- max(floor(min(length(sums) / needed, most)), least)
  label <- names(attr(fit$prototype, "roles")$time)
  structure(counted_groups(equal_stretches(time, sorted, count)), label = label, serial = TRUE)
}

# Number some times by which of `count` stretches they fall in. Equal times stay together.
# `sorted`: the times of which each stretch has an equal share.
equal_stretches <- function(time, sorted, count) {
  count <- floor(count)
  ends <- sorted[ceiling(seq_len(count - 1) * length(sorted) / count)]
  findInterval(time, ends, left.open = TRUE)
}

# How many coefficients the blocks' means must determine, as they do the intercept and a trend
#
# Each costs the tests a degree of freedom, as in a regression on those means.
between_rank <- function(fit, blocks) {
  design <- weighted_columns(fit)
  rows <- design$sample
  design$x <- predictor_rows(design$x, rows)
  design$weights <- design$weights[rows]
  design$floors <- NULL
  design <- with_directions(design)
  if (ncol(design$basis) == 0) return(1)
  sums <- rowsum(design$weights * cbind(1, design_times(design, design$basis)), blocks[rows])
  max(round(sum(sums[, -1]^2 / sums[, 1])) + is_within(design), 1)
}

# Whether clusters are from `time_blocks()`
is_serial <- function(cluster) isTRUE(attr(cluster, "serial"))

# What one of some clusters is called
cluster_noun <- function(cluster) if (is_serial(cluster)) "time block" else "cluster"
