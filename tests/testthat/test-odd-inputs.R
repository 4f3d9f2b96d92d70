# Whatever the input, a fitter gives a certified fit, a warning that it did not converge, or a
# classed error: never a crash, a hang or a silent NaN.

odd_column <- function(rows) {
  values <- switch(sample(8, 1),
    rep(sample(c(0, 1, -3.7), 1), rows),
    rbinom(rows, 1, 0.3),
    round(rnorm(rows)),
    rcauchy(rows),
    replace(rnorm(rows), seq_len(rows) == 1, 10^runif(1, 3, 30)),
    1e9 + rnorm(rows),
    seq_len(rows),
    rnorm(rows)
  )
  values * if (runif(1) < 0.25) 10^runif(1, -150, 120) * sample(c(1, 1e30), 1) else 1
}

odd_case <- function() {
  rows <- sample(c(0:3, 5, 8, 13, 30, 60), 1)
  cols <- sample(c(1, 1, 2, 3, 6, 20), 1)
  x <- do.call(cbind, replicate(cols, odd_column(rows), simplify = FALSE))
  if (runif(1) < 0.2) x <- x[sample.int(min(rows, 3), rows, replace = rows > 0), , drop = FALSE]
  if (runif(1) < 0.15) x[, cols] <- x[, 1]
  fitter <- sample(c("svr", "svr_trim", "svr_trim", "svc", "svc_trim", "svr_tune"), 1)
  y <- if (runif(1) < 0.3) 2 * x[, 1] + 1 else odd_column(rows)
  weights <- switch(sample(6, 1),
    10^runif(rows, -12, 12), rpois(rows, 1), rep(10^runif(1, -100, 100), rows)
  )
  kernel <- sample(list("linear", "linear", "rbf", "polynomial", kernel_rbf(rank = 4)), 1)[[1]]
  shared <- list(x = x, weights = weights, kernel = kernel, scale = runif(1) < 0.8)
  own <- if (startsWith(fitter, "svc")) {
    labels <- xor(y > median(y), runif(rows) < 0.2)
    c(
      list(y = labels, class_weights = if (runif(1) < 0.3) "balanced"),
      if (fitter == "svc_trim") list(rule = if (cols %% 2 == 0) "misclassified" else "robust")
    )
  } else {
    c(
      list(y = y, loss = sample(losses, 1), cost = if (runif(1) < 0.2) 10^runif(1, -6, 6)),
      if (fitter == "svr_trim") list(rule = sample(c("robust", "robust", "thesis"), 1)),
      if (fitter == "svr_tune") list(folds = 2, gamma = if (!identical(kernel, "linear")) 0.5)
    )
  }
  list(fitter = fitter, arguments = c(shared, own))
}

# Whether the cause that a refusal gives is true of the case
is_fair_refusal <- function(case, message) {
  given <- case$arguments
  weights <- given$weights %||% rep(1, nrow(given$x))
  used <- weights > 0
  sizes <- abs(c(given$x, given$y, weights))
  extreme <- any(abs(log10(sizes[sizes > 0])) > 8)
  same_means <- function() {
    means <- rowsum(weights * given$x, given$y) / c(rowsum(weights, given$y))
    isTRUE(all.equal(means[1, ], means[2, ], check.names = FALSE))
  }
  causes <- list(
    "no rows" = function() !any(used),
    "`folds` must be" = function() sum(used) < 2,
    "one class[,;]" = function() length(unique(given$y[used])) == 1,
    "too large or too small" = function() extreme,
    "one class lies within" = function() extreme || same_means()
  )
  any(vapply(names(causes), function(cause) grepl(cause, message) && causes[[cause]](), NA))
}

outcome_of <- function(case) {
  warned <- FALSE
  fit <- tryCatch(
    withCallingHandlers(
      do.call(case$fitter, case$arguments),
      svrtrim_warning = function(w) {
        warned <<- warned || inherits(w, "svrtrim_warning_convergence")
        invokeRestart("muffleWarning")
      }
    ),
    svrtrim_error = function(e) {
      if (is_fair_refusal(case, conditionMessage(e))) "refused" else conditionMessage(e)
    },
    condition = function(e) paste("unclassed:", conditionMessage(e))
  )
  if (is.character(fit)) return(fit)
  if (inherits(fit, "svrtrim_tune")) fit <- fit$fit
  judged <- used_rows(fit) & row_status(fit) != "unjudged"
  values <- c(coef(fit), fit$decision, fit$residuals, fit$calibration, fit$verdict$scores[judged])
  if (anyNA(values) || !all(is.finite(coef(fit)))) return("silent NaN")
  if (fit$converged) "certified" else if (warned) "warned" else "silently unconverged"
}

test_that("odd inputs give a certified fit, a warning, or a refusal whose cause is true", {
  skip_on_cran()
  outcomes <- vapply(1:3000, function(seed) {
    set.seed(seed)
    outcome_of(odd_case())
  }, "")
  faults <- which(!outcomes %in% c("certified", "refused", "warned"))
  expect_identical(sprintf("seed %d: %s", faults, outcomes[faults]), character())
  expect_gt(mean(outcomes == "certified"), 0.72)
  expect_lt(mean(outcomes == "warned"), 0.03)
})
