# Factors that reach the core as codes, with no dummies: the absorbed ones, and ordinary ones with
# many levels. The terms' attribute `coded` lists their labels.

# With fewer levels than this, dummies are about as quick.
fewest_coded_levels <- 50

# Choose the terms that stay codes
choose_coded <- function(frame, settings) {
  absorbed <- attr(attr(frame, "terms"), "absorbed")
  if (!is.null(absorbed) && !is_linear(settings)) {
    abort(
      "unsupported", "Absorbed effects need a linear fit, but this one has a kernel. Write the ",
      "groups as factors, as in `y ~ x + factor(g)`."
    )
  }
  # Only a linear regression's solver reads codes.
  if (is.null(settings$loss) || !is_linear(settings)) return(frame)
  coded <- union(large_factors(frame), absorbed)
  if (length(coded) > 0) with_coded(frame, coded) else frame
}

# The labels of the terms that are one factor with many levels, a dummy for each, in no interaction
large_factors <- function(frame) {
  large <- vapply(frame, function(values) length(attr(values, "levels")), 0) >= fewest_coded_levels
  if (!any(large)) return(NULL)
  terms <- attr(frame, "terms")
  membership <- attr(terms, "factors")
  labels <- attr(terms, "term.labels")[attr(terms, "order") == 1]
  treated <- identical(getOption("contrasts")[[1]], "contr.treatment")
  # With no intercept the first factor has no reference, and which is first must not change.
  alone <- attr(terms, "intercept") == 1 || length(grouping_factors(frame)) == 1
  if (!treated || !alone || sum(term_widths(frame)) >= nrow(frame)) return(NULL)
  Filter(function(label) {
    is_large_factor(term_variables(frame, label)[[1]]) && sum(membership[label, ] > 0) == 1
  }, labels)
}

is_large_factor <- function(values) {
  nlevels(values) >= fewest_coded_levels && !is.ordered(values) &&
    is.null(attr(values, "contrasts"))
}

with_coded <- function(frame, labels) {
  attr(attr(frame, "terms"), "coded") <- if (length(labels) > 0) unname(labels)
  frame
}

# Whether any factor stays codes
has_coded <- function(fit) !is.null(attr(fit$terms, "coded"))

# The variables of some main effects
term_variables <- function(frame, labels) {
  unclass(frame)[match(labels, rownames(attr(attr(frame, "terms"), "factors")))]
}

# Terms that lack some main effects, whose variables stay in place but are unused
without_terms <- function(terms, labels) {
  old <- attributes(terms)
  left <- !old$term.labels %in% labels
  others <- function(marked) if (!all(marked %in% labels)) marked[!marked %in% labels]
  structure(
    terms, factors = old$factors[, left, drop = FALSE], term.labels = old$term.labels[left],
    order = old$order[left], coded = others(old$coded), absorbed = others(old$absorbed)
  )
}

# A model frame with only the terms that become dense columns
dense_part <- function(frame) {
  terms <- attr(frame, "terms")
  coded <- attr(terms, "coded")
  if (is.null(coded)) frame else `attr<-`(frame, "terms", without_terms(terms, coded))
}

# The predictors of a model with coded or absorbed factors
#
# The core has a coefficient for each dense column, and then for each level. A model matrix would
# have them in the order of the terms, and none for a reference level.
# Returns its list, with the coded `factors` and whether they have `references`; each dense column's
# term in `assign`; the `places` of the core's coefficients in the model matrix, or 0; and the
# `labels` of that matrix's columns before the bar.
coded_columns <- function(frame, contrasts) {
  terms <- attributes(attr(frame, "terms"))
  factors <- term_variables(frame, terms$coded)
  treated <- union(names(factors), names(absorbed_factors(frame)))
  contrasts[treated] <- list("contr.treatment")
  x <- dense_columns(dense_part(frame), contrasts[!names(contrasts) %in% names(factors)])
  x$contrasts[treated] <- contrasts[treated]
  own <- attr(if (length(x$blocks) > 0) x$blocks[[1]], "assign")
  x$assign <- which(!terms$term.labels %in% terms$coded)[own %||% seq_along(x$names)]
  # A new row with no level has no prediction, so any level may stand in.
  x$factors <- lapply(unname(factors), function(values) {
    if (anyNA(values)) as_classes(pmax(unclass(values), 1L, na.rm = TRUE), levels(values)) else
      values
  })
  x$references <- rep(terms$intercept == 1, length(factors))
  sizes <- vapply(x$factors, nlevels, 0L)
  owners <- c(x$assign, rep(match(terms$coded, terms$term.labels), sizes))
  owners[length(x$names) + (cumsum(sizes) - sizes + 1)[x$references]] <- NA
  sorted <- order(owners, na.last = NA, method = "radix")
  x$places <- replace(integer(length(owners)), sorted, seq_along(sorted))
  shown <- !terms$coded %in% terms$absorbed
  labels <- c(x$names, unlist(Map(paste0, terms$coded[shown], lapply(factors[shown], levels))))
  before_bar <- owners[sorted] <= length(terms$term.labels) - length(terms$absorbed)
  x$labels <- unname(labels[sorted[before_bar]])
  x
}

# The core's coefficients in the model matrix's order, and the reverse
in_matrix_order <- function(values, x) {
  if (is.null(x$places)) values else values[match(seq_len(max(x$places)), x$places)]
}

in_core_order <- function(values, x) {
  if (is.null(x$places)) values else c(0, unname(values))[x$places + 1]
}

# A linear predictor that was fitted to dummies, as if it had been fitted to the codes
as_coded <- function(predictor, x) {
  scaling <- c("centre", "spread")
  predictor[scaling] <- lapply(predictor[scaling], `[`, x$places[seq_along(x$names)])
  predictor$coefficients <- in_core_order(predictor$coefficients, x)
  predictor
}
