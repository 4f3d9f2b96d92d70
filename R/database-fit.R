# svr() and svr_trim() on a table in a database.

# A fit keeps this many of the sample's rows, for plots.
kept_sample_rows <- 1000

fit_database <- function(fitter, call, arguments, caller, settings, rule = NULL) {
  if (settings$kernel$name != "linear") {
    abort("unsupported", "A database table takes only `kernel = \"linear\"`, not \"",
          settings$kernel$name, "\". For a curve, add terms such as `I(x^2)`.")
  }
  call <- resolve_dots(call, arguments)
  if (!is.null(call[["cluster"]])) {
    abort("unsupported", "`cluster` is not available for a database table.")
  }
  view <- open_view(arguments$data, settings$control$progress)
  layout <- read_layout(call, arguments, caller, view$head, rule)
  layout$id_prototype <- view$head[0, layout$id, drop = FALSE]
  na_action <- if ("na.action" %in% names(call)) arguments$na.action else getOption("na.action")
  survey <- survey_table(read_variables(view, layout), layout, na_action)
  # do.call() puts the table itself in the call, and with it the connection.
  if (!is.language(call$data)) call$data <- quote(data)
  call <- recorded_call(call, fitter, caller, structure(list(), terms = layout$terms))
  rows <- draw_sample(survey)
  input <- layout_input(survey$layout, rows, call)
  survey$layout$contrasts <- input$x$contrasts
  settings <- settle_loss(settings, c(input, list(count = survey$counts[["used"]])))
  job <- list(survey = survey, rows = rows, input = input, settings = settings, rule = rule)
  solved <- switch(rule$name %||% "none",
    none = solve_in_database(job, NULL), robust = trim_robustly(job), thesis = trim_by_thesis(job)
  )
  fit <- new_database_fit(job, solved)
  remember_table(fit, arguments$data)
  if (!fit$converged) warn_unconverged(fit$duality_gap, core_settings(settings, input)$tolerance)
  warn_about_database_rows(fit)
  fit
}

# Learn the robust rule from the sample, take its cut-off from all rows, and fit the rest
# Returns the list from `solve_in_database()`, with the rule's `record`.
trim_robustly <- function(job) {
  survey <- job$survey
  even <- job$rows$even
  weights <- if (all(even)) job$input$weights else job$rows$weight * even
  learnt <- sample_fit(job, weights, job$rule)
  record <- new_record(job, learnt$detector)
  if (length(record$detector) > 0) {
    record$largest_p <- discovery_cutoffs(survey$view, survey$layout, record)
    view <- apply_rule(survey$view, survey$layout, record, "all")
    cutoffs <- score_cutoffs(view$tails, record$largest_p[1])
    record$detector$cutoffs <- c(-1, 1) * vapply(cutoffs, stats::median, 0)
    agreeing <- job$rows[learnt$verdict$findings$replicates_agree, , drop = FALSE]
    record$spared <- c(agreeing_cells(view, agreeing), spared_levels(job, record))
    record$spared$alone <- levels_where(survey, function(name, counts) counts == 1)
  }
  c(solve_in_database(job, record), list(record = record))
}

new_record <- function(job, detector) {
  list(
    rule = job$rule[names(job$rule) != "spread"], detector = detector,
    precise = job$settings$weight_type == "precision"
  )
}

# Fit, flag by the spread of the slacks, and refit
trim_by_thesis <- function(job) {
  solved <- solve_in_database(job, NULL)
  record <- new_record(job, NULL)
  repeat {
    sums <- solved$tally
    freedom <- sums$mass - sums$squared_mass / sums$mass
    squares <- sums$squared_slack - sums$slack^2 / sums$mass
    variance <- if (isTRUE(freedom > 0)) squares / freedom else 0
    target <- regression_target(job$input)[!solved$removed]
    resolution <- solver_resolution(response_scale(target, TRUE))
    epsilon <- solved$fit$epsilon
    scale <- max(sqrt(max(variance, 0)), resolution)
    far <- job$rule$k * scale
    far <- if (job$rule$measure == "distance") max(far, epsilon) else far + epsilon
    record$detector <- list(
      scale = scale, epsilon = epsilon, resolution = resolution, cutoffs = c(-1, 1) * job$rule$k,
      residual_cutoffs = c(-far, far)
    )
    record$rounds <- c(record$rounds, list(c(record$detector, solved$fit["coefficients"])))
    record$spared <- spared_levels(job, record)
    solved <- solve_in_database(job, record)
    if (solved$tally$kept == sums$kept || length(record$rounds) >= job$rule$passes) break
  }
  c(solved, list(record = record))
}

# For each factor `v<j>` that has some, the codes of the levels that pass a test
levels_where <- function(survey, test) {
  single <- Filter(function(cells) {
    length(cells$factors) == 1 && cells$factors %in% survey$layout$predictors
  }, survey$groupings)
  names <- vapply(single, function(cells) paste0("v", cells$factors), "")
  codes <- Map(
    function(name, cells) unname(which(test(name, cells$counts) & cells$counts > 0)), names, single
  )
  codes[lengths(codes) > 0]
}

# The `levels` that removal would empty. The sample has all of a rare level, and much of any other.
spared_levels <- function(job, record) {
  view <- apply_rule(job$survey$view, job$survey$layout, record)
  flagged <- evaluate_call(quote(flagged & !vouched), view$definitions, job$rows)
  if (all(flagged)) abort("data", "The rule flagged every row, so none is left to fit.")
  list(levels = levels_where(job$survey, function(name, counts) {
    tabulate(job$rows[[name]][!flagged], length(counts)) == 0
  }))
}

# The fitted values, as `lines`, at which replicates agree with each other, and their `scores`
# `rows`: such rows of the sample.
agreeing_cells <- function(view, rows) {
  if (nrow(rows) == 0) return(NULL)
  value <- function(name) evaluate_call(as.name(name), view$definitions, rows)
  cells <- match(value("line"), unique(value("line")))
  # An engine limits the depth of a condition, so only the largest groups are told apart.
  largest <- utils::head(order(-tabulate(cells)), 200)
  list(
    lines = unique(value("line"))[largest],
    scores = unname(tapply(value("score"), cells, stats::median))[largest]
  )
}

new_database_fit <- function(job, solved) {
  survey <- job$survey
  record <- solved$record
  tally <- solved$tally
  fit <- solved$fit
  fit$weights <- job$input$weights
  fit$settings <- job$settings
  if (!is.null(record)) {
    fit[c("rule", "detector")] <- list(job$rule, record$detector)
    class(fit) <- c("svrtrim_svr_trim", class(fit))
  }
  sampled <- with_sample_verdict(
    with_own_residuals(fit, job$input), survey$view, survey$layout, record, job$rows
  )
  if (all(job$rows$stands_for == 1)) {
    sampled[c("support", "dual")] <- solved$fit[c("support", "dual")]
  }
  fit[c("fitted.values", "residuals", "support", "dual")] <- NULL
  fit[c("rows", "weights", "offset", "model")] <- NULL
  fit$roles <- lapply(fit$roles, role_rows, integer())
  attr(fit$prototype, "rows") <- min(survey$counts[["used"]], .Machine$integer.max)
  fit[c("nobs", "df.residual")] <- list(tally$kept, tally$kept - fit$rank)
  fit[c("passes", "fetched_bytes")] <- mget(c("passes", "bytes"), survey$view$engine)
  even <- which(job$rows$even)
  worst <- even[order(-abs(sampled$residuals[even]))]
  shown <- sort(union(even[sample_positions(length(even), kept_sample_rows)],
                      utils::head(worst, 20)))
  fit$database <- list(
    layout = survey$layout, record = record, counts = survey$counts,
    removed = survey$counts[["used"]] - tally$kept, support = tally$support,
    sample = `row.names<-`(
      job$rows[shown, setdiff(names(job$rows), c("stands_for", "distinct", "even"))], NULL
    ),
    covariance = sampled_covariance(sampled, job$rows$stands_for, fit$df.residual),
    goodness = tallied_goodness(fit, tally, job, solved$removed, sampled)
  )
  class(fit) <- c("svrtrim_database", class(fit))
  fit
}

# A fit of some fetched rows, with the rule's findings on them
with_sample_verdict <- function(fit, view, layout, record, rows) {
  fit$nobs <- nrow(rows)
  if (!is.null(record)) {
    view <- apply_rule(view, layout, record, "all")
    values <- evaluate_calls(list(quote(finding), quote(score)), view$definitions, rows)
    found <- which(values[[1]] > 0)
    findings <- split(found, finding_table$name[values[[1]][found]])
    fit$verdict <- list(findings = findings, scores = values[[2]])
    fit$removed <- as.integer(findings$outlier)
    fit$nobs <- fit$nobs - length(fit$removed)
  }
  fit$df.residual <- fit$nobs - fit$rank
  fit
}

warn_about_database_rows <- function(fit) {
  record <- fit$database$record
  if (is.null(record)) return(invisible())
  if (length(record$detector) == 0) {
    warn("trimming", "There are too few rows (", fit$nobs, ") for ",
         count_of(length(fit$x_names), "predictor column"),
         " to tell an outlier from the rest, so none was removed.")
  }
  layout <- fit$database$layout
  emptied <- unlist(Map(function(name, codes) {
    j <- as.integer(substring(name, 2))
    sprintf("level \"%s\" of `%s`", as.character(layout$categories[[j]][codes]), layout$names[j])
  }, names(record$spared$levels), record$spared$levels))
  if (length(emptied) > 0) {
    warn("trimming", "Every row of ", listing(emptied), " was flagged. They were kept, since ",
         "nothing else could estimate the level; see `outliers(fit, suspects = TRUE)`.")
  }
  excess <- describe_database_excess(fit)
  if (length(excess) > 0) warn("trimming", excess)
}
