# Standard errors for rows that come in groups, within which they may be correlated in any way.

# The cluster of each row of the model frame, as a method's argument gives it
# Returns a factor with the attribute `label`, or `NULL` for independent rows.
cluster_of <- function(fit, cluster = NULL) {
  if (is.null(cluster)) return(own_cluster(fit))
  if (isFALSE(cluster)) return(NULL)
  if (is.character(cluster) && length(cluster) == 1) {
    cluster <- with_combinations(cluster, fit$model)
    if (is.character(cluster)) cluster <- stats::as.formula(call("~", as.name(cluster)))
    environment(cluster) <- calling_frame()
  }
  if (inherits(cluster, "formula")) cluster_by_name(fit, cluster) else
    cluster_by_position(fit, cluster)
}

# The fitter's `cluster`, or else its subjects, or else the blocks of its one series
own_cluster <- function(fit) {
  roles <- fit$roles
  if (isTRUE(fit$settings[["independent"]]) || !inherits(fit, "svrtrim_svr")) return(roles$cluster)
  roles$cluster %||% (if (nlevels(roles$subject) > 1) roles$subject) %||%
    if (!is.null(roles$time)) time_blocks(fit)
}

# Clusters from a formula, whose variables the fit may hold, or its table, or else the user
cluster_by_name <- function(fit, cluster) {
  own <- fit$roles$cluster %||% fit$roles$subject
  if (nlevels(own) > 1 && deparse1(cluster) == paste0("~", attr(own, "label"))) return(own)
  names <- all.vars(cluster)
  stored <- c(as.list(stats::model.frame(fit)), fit$roles$id)
  # An absorbed number is kept as a factor, which cannot be computed with.
  if (!all(vapply(effect_parts(cluster[[length(cluster)]]), is.name, NA))) {
    stored[names(absorbed_factors(fit$model))] <- NULL
  }
  count <- nrow(fit$model)
  if (all(names %in% names(stored))) {
    return(read_cluster(cluster, list2DF(stored[names]), count, seq_len(count)))
  }
  data <- tryCatch(called_data(fit, environment(cluster)), svrtrim_error = function(e) NULL)
  if (!any(names %in% colnames(data))) return(cluster_by_position(fit, cluster))
  rows <- fitted_positions(fit, data, "Fit again, or give `cluster` to the fitter.")
  read_cluster(cluster, data, nrow(data), rows)
}

# Clusters that have a value for each row of the user's table, or of the model frame
cluster_by_position <- function(fit, cluster) {
  count <- nrow(role_columns(cluster, "cluster", NULL))
  whole <- data_rows(fit)
  if (is.na(whole)) whole <- max(count, fit$rows)
  used <- count != whole && count == nrow(fit$model)
  if (used) read_cluster(cluster, NULL, count, seq_len(count)) else
    read_cluster(cluster, NULL, whole, fit$rows)
}

# How many clusters have a row in the final fit, other than one that is alone in its level
cluster_count <- function(fit, cluster) {
  sum(tabulate(cluster[rows_with_company(kept_rows(fit), effect_factors(fit))]) > 0)
}

# The degrees of freedom of clustered tests
cluster_df <- function(fit, cluster) {
  count <- cluster_count(fit, cluster)
  # Powers of a trend can take every block, but the rows within the blocks tell of them too.
  used <- if (is_serial(cluster)) min(between_rank(fit, cluster), max(count %/% 2, 1)) else 1
  min(count - used, fit$df.residual)
}

# The sandwich's meat for clusters, in the design's basis
#
# A direction that one cluster has to itself, as with its own dummy, has no spread between
# clusters. The rows' own scores stand in there.
# `row_meat`: the meat for independent rows.
# Returns a list: the `meat`, those `own_directions`, and the clusters that are their `owners`.
cluster_meat <- function(design, slopes, cluster, row_meat) {
  if (is_within(design)) return(within_cluster_meat(design, slopes, cluster))
  scaled <- sqrt(design$weights) * design$loss_factors * slopes
  found <- cpp_cluster_scores(design, scaled, cluster, full_leverage)
  own <- tcrossprod(found$own_directions)
  count <- sum(tabulate(cluster[design$weights > 0]) > 0)
  c(list(meat = (1 - 1 / count) * crossprod(found$sums) + own %*% row_meat %*% own), found[-1])
}

# Which coefficients depend on a direction that a single cluster informs
rests_on_one_cluster <- function(parts) {
  map <- unit_map(parts$design) %*% parts$design$basis
  rowSums((map %*% parts$own_directions)^2) > 1e-6 * rowSums(map^2)
}

# What the clusters leave in doubt
cluster_caveats <- function(fit, parts, method) {
  if (is.null(parts$cluster)) return(NULL)
  count <- cluster_count(fit, parts$cluster)
  noun <- cluster_noun(parts$cluster)
  if (count < 2) {
    return(caveat("There are no standard errors: only one ", noun, " is left.", withholds = "all"))
  }
  if (length(fit$coefficients) == 0) return(NULL)
  alone <- names(fit$coefficients)[rests_on_one_cluster(parts)]
  outcome <- paste0("their standard errors leave out how ", noun, "s differ")
  if (method == "bootstrap") outcome <- "they have no standard errors"
  lopsided <- names(fit$coefficients)[parts$lopsided]
  c(
    if (count < 8) {
      # The number of blocks is the package's choice, and the intervals allow for it.
      caveat(
        "With only ", count, " ", noun, "s, the standard errors are rough.",
        rough = !is_serial(parts$cluster)
      )
    },
    if (count >= 8 && length(lopsided) > 0) {
      caveat(
        "One ", noun, " holds most of what is known about ", listing(lopsided, "`"),
        ", so the clustered standard error is too small."
      )
    },
    if (length(alone) > 0) {
      caveat(
        "Some coefficients rest on a single ", noun, " (", listing(alone, "`"), "), so ", outcome,
        # An effect for every cluster is there to be allowed for, not to be tested.
        ".", rough = length(unique(parts$owners)) < count
      )
    }
  )
}
