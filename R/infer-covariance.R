# The one route from a user's `method`, `cluster` and `vcov` to a covariance of the coefficients.

classical_names <- c("classical", "constant", "iid")
sandwich_types <- c("HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")

# Check how the user wants the standard errors found
error_request <- function(method = "sandwich", resamples = 1000, cluster = NULL, vcov = NULL) {
  method <- check_choice(method, "method", c("sandwich", "bootstrap"))
  resamples <- check_number(resamples, "resamples", "count")
  if (resamples < 20) abort_argument("resamples", "at least 20", resamples)
  if (inherits(vcov, "formula")) {
    if (!is.null(cluster)) abort("argument", "Give the clusters as `cluster` or `vcov`, not both.")
    return(error_request(method, resamples, vcov))
  }
  if (is.null(vcov)) return(list(method = method, resamples = resamples, cluster = cluster))
  if (method == "bootstrap") abort("argument", "Give `vcov` or `method = \"bootstrap\"`, not both.")
  if (!is.character(vcov)) return(list(method = "supplied", cluster = cluster, vcov = vcov))
  named_request(check_choice(vcov, "vcov", c(classical_names, sandwich_types)), cluster)
}

# The request for a covariance that goes by a name, none of which is clustered
named_request <- function(name, cluster) {
  if (!is.null(cluster) && !isFALSE(cluster)) {
    abort("argument", "`vcov = \"", name, "\"` takes the rows as independent. Leave out `cluster`.")
  }
  if (name %in% classical_names) return(list(method = "classical", cluster = FALSE))
  if (!requireNamespace("sandwich", quietly = TRUE)) {
    abort("unsupported", "`vcov = \"", name, "\"` needs the sandwich package.")
  }
  list(method = name, cluster = FALSE, vcov = function(fit) sandwich::vcovHC(fit, name))
}

# A linear fit's covariance, and all that tests and intervals need with it
# Returns a list: the `covariance` in the data's units, with `NA` for the coefficients that are
# `unknown` to it; a `root` whose `tcrossprod()` is that of the standardised coefficients; the `df`
# for tests; the `method`, the `cluster` and any bootstrap `draws`; the `parts` from
# `linear_inference()` and the `caveats` from `inference_caveats()`.
coefficient_covariance <- function(fit, request = error_request()) {
  if (!is.null(fit[["database"]])) return(stored_covariance(fit, request))
  cluster <- requested_cluster(fit, request)
  method <- request$method
  own <- is.null(request$vcov)
  parts <- linear_inference(fit, cluster = if (own) cluster, classical = method == "classical")
  caveats <- inference_caveats(fit, parts, if (own) method else "supplied")
  design <- parts$design
  resampled <- all(method == "bootstrap", !caveats$withheld, length(fit$coefficients) > 0)
  draws <- if (resampled) bootstrap_coefficients(fit, parts, request$resamples)
  covariance <- if (resampled) {
    stats::cov(draws)
  } else if (own) {
    tcrossprod(unit_map(design) %*% parts$root)
  } else {
    supplied_covariance(fit, request, cluster, design)
  }
  if (caveats$withheld) covariance[] <- NA
  dimnames(covariance) <- rep(list(names(fit$coefficients)), 2)
  list(
    covariance = covariance, unknown = is.na(diag(covariance)),
    root = if (own && !resampled) parts$root else standardised_root(design, covariance),
    df = if (is.null(cluster)) fit$df.residual else cluster_df(fit, cluster),
    method = method, cluster = cluster, draws = draws, parts = parts, caveats = caveats
  )
}

# A request's clusters. The user's own covariance of a series has no use for its blocks.
requested_cluster <- function(fit, request) {
  cluster <- cluster_of(fit, request$cluster)
  if (is.null(request$vcov) || !is_serial(cluster)) cluster
}

# The covariance, for a caller that has no room to print the caveats and so warns of them
checked_covariance <- function(fit, request = error_request()) {
  found <- coefficient_covariance(fit, request)
  warn_unreliable(found$caveats)
  found
}

# The user's own covariance, checked and in the coefficients' order
supplied_covariance <- function(fit, request, cluster, design) {
  given <- request$vcov
  if (is.function(given)) given <- call_vcov(given, fit, cluster, !is.null(request$cluster))
  if (length(dim(given)) == 2) given <- as.matrix(given)
  if (!is.matrix(given) || is.character(given) || nrow(given) != ncol(given)) {
    abort_argument("vcov", "a square matrix, a function that gives one, or a name", given)
  }
  lacking <- undetermined(design)
  positions <- covariance_positions(given, names(fit$coefficients), Reduce(`|`, lacking))
  given <- given[positions, positions, drop = FALSE]
  # A constant column's coefficient is 0 in every sample.
  given[lacking$constant, ] <- given[, lacking$constant] <- 0
  if (any(diag(given) < 0, is.infinite(given), na.rm = TRUE)) {
    abort("argument", "`vcov` has a negative or infinite variance.")
  }
  given
}

# Call the user's covariance function, with the clusters if it takes them
# `named`: whether the user named the clusters along with the function.
call_vcov <- function(vcov, fit, cluster, named) {
  clustered <- !is.null(cluster) && "cluster" %in% names(formals(vcov))
  if (named && !is.null(cluster) && !clustered) {
    abort("argument", "The function in `vcov` has no argument `cluster`.")
  }
  # The caller gives the caveats once, and itself hides what cannot be estimated.
  fit$whole_bread <- TRUE
  suppressWarnings(
    if (clustered) vcov(fit, cluster = cluster) else vcov(fit),
    classes = "svrtrim_warning_inference"
  )
}

# Each coefficient's row in a covariance matrix
# `names`: the coefficients' names.
# `aliased`: those that it may leave out.
covariance_positions <- function(given, names, aliased) {
  if (is.null(colnames(given)) && ncol(given) == length(names)) return(seq_along(names))
  if (identical(colnames(given), names)) return(seq_along(names))
  # Some packages drop the backticks of a name such as `my x`.
  positions <- match(gsub("`", "", names), gsub("`", "", colnames(given)))
  if (anyNA(positions[!aliased]) || sum(!is.na(positions)) != ncol(given)) {
    abort(
      "argument", "`vcov` must have a row and a column for each coefficient: ",
      listing(names, "`"), "."
    )
  }
  positions
}

# A matrix whose `tcrossprod()` is a covariance of the standardised coefficients
standardised_root <- function(design, covariance) {
  if (ncol(design$basis) == 0) return(design$basis)
  map <- basis_columns(design) %*% standard_map(design)
  square <- map %*% tcrossprod(replace(covariance, is.na(covariance), 0), map)
  design$basis %*% matrix_power(square, 0.5)
}

# The covariance with `NA` for the coefficients that the data do not determine
without_aliased <- function(found) {
  covariance <- found$covariance
  covariance[found$caveats$aliased, ] <- NA
  covariance[, found$caveats$aliased] <- NA
  covariance
}

# The confidence limits of every coefficient
coefficient_limits <- function(fit, found, level) {
  tails <- (1 + c(-1, 1) * level) / 2
  quantiles <- stats::qt(tails, max(found$df, 1))
  errors <- sqrt(diag(without_aliased(found)))
  limits <- if (is.null(found$draws)) {
    fit$coefficients + outer(errors, quantiles)
  } else {
    # Percentiles are too narrow for a few clusters, so they are widened as t would be.
    wider <- if (!is.null(found$cluster)) stats::pnorm(quantiles * sqrt(1 + 1 / found$df))
    t(apply(found$draws, 2, stats::quantile, wider %||% tails, type = 6, na.rm = TRUE))
  }
  limits[is.na(errors), ] <- NA
  percents <- format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3)
  `dimnames<-`(limits, list(names(fit$coefficients), paste(percents, "%")))
}

# The estimates with their standard errors and tests
coefficient_table <- function(fit, found) {
  columns <- c("Estimate", "Std. Error", "t value", "Pr(>|t|)")
  if (is.null(found)) return(matrix(numeric(), 0, 4, dimnames = list(NULL, columns)))
  errors <- sqrt(diag(without_aliased(found)))
  ratios <- replace(fit$coefficients / errors, found$caveats$shrunk, NA)
  chances <- 2 * stats::pt(-abs(ratios), max(found$df, 1))
  `colnames<-`(cbind(fit$coefficients, errors, ratios, chances), columns)
}

# A phrase that names the standard errors
describe_errors <- function(fit, found) {
  cluster <- found$cluster
  errors <- paste(found$method, "standard errors")
  if (is.null(cluster) || found$method == "supplied") return(errors)
  count <- count_of(cluster_count(fit, cluster), cluster_noun(cluster))
  how <- if (is_serial(cluster)) ", HAC in " else " clustered by "
  paste0(errors, how, attr(cluster, "label"), " (", count, ")")
}

# A `vcov` argument, with the further arguments that another package would pass to its function
with_arguments <- function(vcov, ...) {
  if (!is.function(vcov) || ...length() == 0) return(vcov)
  if (!"cluster" %in% names(formals(vcov))) return(function(fit) vcov(fit, ...))
  function(fit, cluster = NULL) vcov(fit, cluster = cluster, ...)
}
