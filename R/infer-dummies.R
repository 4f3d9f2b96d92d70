# A coded factor's own standard errors need its dummies, so they are built when those are asked for.

# The same fit as if its coded factors had been dummies
# `absorbed`: whether the absorbed effects become ordinary factors too.
with_dummies <- function(fit, absorbed = FALSE) {
  staying <- if (!absorbed) attr(fit$terms, "absorbed")
  expanded <- setdiff(attr(fit$terms, "coded"), staying)
  if (length(expanded) == 0) return(fit)
  frame <- with_coded(fit$model, staying)
  attr(attr(frame, "terms"), "absorbed") <- staying
  check_dummies_memory(fit, frame, expanded)
  x <- input_of(fit)$x
  scaling <- dummy_scaling(fit, term_variables(fit$model, attr(fit$terms, "coded")))
  count <- if (absorbed) max(x$places) else length(fit$x_names)
  fit$predictor <- Map(function(dense, levels) {
    in_matrix_order(c(dense, levels), x)[seq_len(count)]
  }, fit$predictor[names(scaling)], scaling)
  if (absorbed && has_absorbed(fit)) {
    factors <- absorbed_factors(fit$model)
    labels <- Map(paste0, names(factors), lapply(factors, function(values) levels(values)[-1]))
    fit$x_names <- c(fit$x_names, unlist(labels, use.names = FALSE))
    fit$coefficients <- with_names(all_coefficients(fit), c("(Intercept)", fit$x_names))
    fit$absorbed <- fit$null_space <- NULL
  }
  fit$model <- frame
  fit$terms <- attr(fit$prototype, "terms") <- attr(frame, "terms")
  fit
}

# The `centre` and `spread` that the core gives the dummy of every level
dummy_scaling <- function(fit, factors) {
  weights <- final_weights(fit)
  shares <- unlist(lapply(unname(factors), function(groups) {
    totals <- vapply(split(weights, groups), sum, 0, USE.NAMES = FALSE)
    totals / sum(totals)
  }))
  spread <- (shares > 0 & shares < 1) / 2
  if (attr(fit$terms, "intercept") == 1) return(list(centre = shares, spread = spread))
  list(centre = 0 * shares, spread = spread + (shares == 1))
}

check_dummies_memory <- function(fit, frame, labels) {
  width <- sum(term_widths(dense_part(frame)))
  needed <- 8 * (2 * nrow(frame) * width + 16 * width^2) / 2^30
  limit <- fit$settings$control$memory_gb
  if (needed <= limit) return(invisible())
  ordinary <- setdiff(labels, attr(fit$terms, "absorbed"))
  abort(
    "memory", "That needs a dummy for each level of ", listing(labels, "`"), ": about ",
    count_of(signif(needed, 2)), " GB, more than `memory_gb` (", format(limit), "). ",
    if (length(ordinary) > 0) {
      paste0(
        "If you need no standard errors for the levels, absorb them with a bar, as in `y ~ x | ",
        paste(ordinary, collapse = " + "), "`. Otherwise raise"
      )
    } else {
      "Predictions alone and the slopes' standard errors need none. For more, raise"
    },
    " `memory_gb` in svr_control()."
  )
}
