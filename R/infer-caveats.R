# When a linear fit's standard errors cannot be taken at face value.

# A bias of this many standard errors takes a 95% interval's coverage down to 92%.
material_bias <- 0.5

# One reason to distrust the standard errors
# `withholds`: `"all"` if there are no standard errors, `"sandwich"` if only the bootstrap has any,
# and otherwise `"none"`.
# `rough`: whether it is worth a warning where it cannot be printed.
caveat <- function(..., withholds = "none", rough = TRUE) {
  list(list(text = paste0(...), withholds = withholds, rough = rough))
}

# Standard errors need noise, and rows to measure it with
sample_caveats <- function(fit, parts) {
  design <- parts[["slope_design"]] %||% parts$design
  rank <- ncol(design$basis)
  # Each absorbed level uses up a row, and then counts no further.
  rows <- fit$nobs - (design$level_rank %||% 0)
  sizes <- paste(count_of(fit$nobs, "row"), "for", count_of(fit$nobs - rows + rank, "coefficient"))
  if (min(rows - rank, fit$df.residual) < max(3, rank / 4)) {
    return(caveat(
      "There are no standard errors: too few rows are left to measure the noise (", sizes, ").",
      withholds = "all"
    ))
  }
  if (parts$noise$exact) {
    return(caveat(
      "There are no standard errors: the rows fit exactly, or nearly all do.", withholds = "all"
    ))
  }
  if (rows < 3 * rank || rows - rank < 8) {
    caveat("With only ", sizes, ", the standard errors are rough.")
  }
}

# A loss with corners needs residuals that spread smoothly across them
corner_caveats <- function(fit, parts) {
  if (!has_corners(fit)) return(NULL)
  design <- parts[["slope_design"]] %||% parts$design
  # A small level may need no support vector, so within levels the rows that pull hard are counted.
  pulling <- if (is_within(design)) {
    sum(abs(parts$slopes) > 0.5) - ncol(design$basis)
  } else {
    length(fit$support) - (fit$nobs - fit$df.residual)
  }
  if (pulling <= 1 && fit$epsilon > 0) {
    return(caveat(
      "There are no standard errors: almost every row lies inside the tube. ",
      "Use a smaller `epsilon`.",
      withholds = "all"
    ))
  }
  rows <- design$sample
  distances <- abs(abs(values_at(fit$residuals, rows)) - fit$epsilon)
  # Any fit has a row on a corner for each coefficient.
  tied <- mean(distances <= 10 * residual_resolution(fit)) - (1 - fit$df.residual / fit$nobs)
  remedy <- " Use `loss = \"huber\"` with a positive `epsilon`, or `loss = \"gaussian\"`."
  share <- paste0(round(100 * tied), "% of the residuals tie on a corner of the loss")
  if (tied > 0.4) {
    caveat("There are no sandwich standard errors: ", share, ".", remedy, withholds = "sandwich")
  } else if (tied > 0.005 && tied * fit$nobs > max(1.5 * sqrt(fit$nobs), 5)) {
    caveat("The estimates move in steps and their standard errors are rough: ", share, ".", remedy)
  }
}

# What affects only some coefficients
column_caveats <- function(fit, design) {
  lacking <- undetermined(design)
  names <- names(fit$coefficients)
  alone <- which(design$hat > full_leverage)
  if (is_within(design)) alone <- alone[level_hat(design)[alone] < full_leverage]
  c(
    if (any(lacking$constant)) {
      caveat(
        "A column that is constant in the rows fitted gets 0 and no standard error: ",
        listing(names[lacking$constant], "`"), ".", rough = FALSE
      )
    },
    if (any(lacking$collinear)) {
      caveat(
        "Collinear columns share their effect, and have no standard errors of their own: ",
        listing(names[lacking$collinear], "`"), ". Leave one out.", rough = FALSE
      )
    },
    if (length(alone) > 0 && fit$df.residual > 0) {
      caveat(
        "Some coefficients rest on a single row (", listing(row_labels(fit, alone)),
        "), so their standard errors assume that it is as noisy as the rest.", rough = FALSE
      )
    }
  )
}

# What is wrong with a linear fit's standard errors
# `method`: `"sandwich"`, `"classical"`, `"bootstrap"` or `"supplied"`.
# Returns a list: `notes`, as sentences; whether all standard errors are `withheld`, and whether
# they are `rough`; and which coefficients are `aliased`, and which `shrunk` by the penalty.
inference_caveats <- function(fit, parts, method = "sandwich") {
  lacking <- undetermined(parts$design)
  aliased <- lacking$constant | lacking$collinear
  withholding <- function(found) {
    Filter(function(one) one$withholds %in% c("all", sub("classical", "sandwich", method)), found)
  }
  found <- c(sample_caveats(fit, parts), cluster_caveats(fit, parts, method))
  if (length(withholding(found)) == 0) found <- c(found, corner_caveats(fit, parts))
  map <- unit_map(parts$design)
  errors <- sqrt(rowSums((map %*% parts$root)^2))
  if (length(withholding(found)) == 0 && !all(aliased | is.finite(log(errors)))) {
    found <- caveat(
      "There are no standard errors: their squares are too large or too small to compute with. ",
      "Rescale the response or the predictors.", withholds = "all"
    )
  }
  withheld <- length(withholding(found)) > 0
  if (withheld) found <- withholding(found)
  shrunk <- !withheld & !aliased & abs(drop(map %*% parts$bias)) > material_bias * errors
  if (any(shrunk)) {
    found <- c(found, caveat(
      "The small `cost` biases ", listing(names(fit$coefficients)[shrunk], "`"), ". Standard ",
      "errors leave that out, so tests and intervals do not hold. Raise `cost`, or leave it out."
    ))
  }
  if (!fit$converged) found <- c(found, caveat("The standard errors assume a converged fit."))
  found <- c(found, column_caveats(fit, parts$design))
  list(
    notes = vapply(found, `[[`, "", "text"), withheld = withheld,
    rough = any(vapply(found, `[[`, NA, "rough")),
    aliased = with_names(aliased, names(fit$coefficients)), shrunk = shrunk
  )
}

# Outside a summary, which prints them, the notes that affect every standard error are a warning
warn_unreliable <- function(caveats) {
  if (caveats$rough) warn("inference", paste(caveats$notes, collapse = " "))
}
