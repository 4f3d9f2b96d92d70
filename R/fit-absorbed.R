# A fit keeps the intercept and the absorbed levels' effects in `absorbed`, apart from its
# `coefficients`.

# A level's effect stands apart if it is this many robust standard deviations from the median, which
# takes at least this many levels to measure.
far_effect <- 6
fewest_compared_levels <- 8

# Move the intercept and the absorbed levels out of a new fit's coefficients
set_absorbed_apart <- function(fit) {
  if (!has_absorbed(fit)) return(fit)
  values <- fit$coefficients
  shown <- seq_len(NROW(values)) %in% (1 + seq_along(fit$x_names))
  if (is.matrix(values)) {
    fit$coefficients <- values[shown, , drop = FALSE]
    fit$absorbed <- `rownames<-`(values[!shown, , drop = FALSE], NULL)
  } else {
    fit$coefficients <- values[shown]
    fit$absorbed <- unname(values[!shown])
  }
  fit
}

# A linear fit's intercept, or 0, and then a coefficient for each column of its whole model matrix
all_coefficients <- function(fit) {
  if (has_absorbed(fit)) return(c(fit$absorbed[1], unname(fit$coefficients), fit$absorbed[-1]))
  if (has_intercept(fit)) fit$coefficients else c(0, fit$coefficients)
}

# A sentence that names the absorbed effects, or none
describe_absorbed <- function(fit) {
  if (!has_absorbed(fit)) return(NULL)
  counts <- vapply(absorbed_factors(fit$prototype), function(v) count_of(nlevels(v), "level"), "")
  effects <- paste0(names(attr(fit$terms, "absorbed")), " (", counts, ")")
  paste0("Absorbed effects: ", listing(effects, most = Inf), ".")
}

# A sentence on the levels whose effects stand apart, or none
#
# An error that all of a level's rows share leaves no residual, so no rule can see it.
describe_far_levels <- function(fit) {
  if (!has_absorbed(fit)) return(NULL)
  effects <- without_nesting(fixef(fit), absorbed_factors(fit$model))
  # Effects that hardly differ say nothing against one that is within the noise of a row.
  noise <- max(fit$detector$scale / 2, residual_resolution(fit))
  if (has_precisions(fit)) noise <- noise / sqrt(mean(fit$weights))
  far <- unlist(Map(function(values, groups, name) {
    if (!is.null(fit$weights)) values <- values[unique(as.integer(groups)[used_rows(fit)])]
    values <- far_effects(values, noise)
    sprintf("level \"%s\" of `%s` (%+.3g)", names(values), rep(name, length(values)), values)
  }, effects, absorbed_factors(fit$model), names(effects)))
  if (length(far) == 0) return(NULL)
  paste0(
    "A whole level may be wrong, as when it is in other units: the effect of ", listing(far),
    " lies far from the median level's. The effect hides such an error, so no row was removed ",
    "for it. See fixef()."
  )
}

# Move a factor's effects into those of a factor nested in it, since only their sum is determined
without_nesting <- function(effects, factors) {
  finest_first <- order(-lengths(effects))
  for (k in seq_along(finest_first)) {
    inner <- finest_first[k]
    for (outer in finest_first[-seq_len(k)]) {
      codes <- lapply(factors[c(inner, outer)], as.integer)
      home <- replace(rep(1L, length(effects[[inner]])), codes[[1]], codes[[2]])
      if (!identical(home[codes[[1]]], codes[[2]])) next
      effects[[inner]] <- effects[[inner]] + unname(effects[[outer]])[home]
      effects[[outer]][] <- 0
    }
  }
  effects
}

# The distances from the median of the effects that stand apart, farthest first
#
# Effects are often skewed or heavy-tailed, so a gap must also part them from the rest.
# `least`: the least that their standard deviation is taken to be.
far_effects <- function(effects, least) {
  if (length(effects) < fewest_compared_levels) return(effects[0])
  distances <- effects - stats::median(effects)
  limit <- far_effect * max(stats::mad(distances, 0), least)
  if (max(abs(distances)) <= limit) return(effects[0])
  distances <- distances[order(-abs(distances))]
  sizes <- abs(distances)
  gaps <- which(sizes > limit & sizes > 2 * c(sizes[-1], Inf))
  distances[seq_len(max(0, gaps[gaps <= length(sizes) / 4]))]
}

# The model matrix of the terms before the bar, with no intercept, as the coefficients have none
slope_matrix <- function(fit, frame) {
  contrasts <- fit$contrasts[!names(fit$contrasts) %in% names(absorbed_factors(frame))]
  whole <- stats::model.matrix(used_terms(slope_terms(attr(frame, "terms"))), frame, contrasts)
  structure(
    whole[, -1, drop = FALSE],
    assign = attr(whole, "assign")[-1], contrasts = attr(whole, "contrasts")
  )
}
