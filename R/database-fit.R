# svr() and svr_trim() on a table in a database.

# A fit keeps this many of the sample's rows, for plots.
kept_sample_rows <- 1000

fit_database <- function(fitter, call, arguments, caller, settings, rule = NULL) {
  if (settings$kernel$name != "linear") {
    abort("unsupported", "A database table takes only `kernel = \"linear\"`, not \"",
          settings$kernel$name, "\". For a curve, add terms such as `I(x^2)`.")
  }
  call <- resolve_dots(call, arguments)
  check_database_roles(call, arguments)
  view <- open_view(arguments$data, settings$control$progress)
  layout <- read_layout(call, arguments, caller, view$head, rule)
  layout$id_prototype <- view$head[layout$id]
  na_action <- if ("na.action" %in% names(call)) arguments$na.action else getOption("na.action")
  survey <- survey_table(read_variables(view, layout), layout, na_action)
  # do.call() puts the table itself in the call, and with it the connection.
  if (!is.language(call$data)) call$data <- quote(data)
  call <- recorded_call(call, fitter, caller, structure(list(), terms = layout$terms))
  whole <- survey$counts[["used"]] <= most_whole_rows()
  rows <- if (whole) fetch_whole(survey) else draw_sample(survey)
  input <- layout_input(survey$layout, rows, call)
  survey$layout$contrasts <- input$x$contrasts
  if (!whole) settings <- settle_loss(settings, c(input, list(count = survey$counts[["used"]])))
  job <- list(survey = survey, rows = rows, input = input, settings = settings, rule = rule)
  fit <- new_database_fit(job, if (whole) fit_whole(job) else fit_by_passes(job))
  fit$database$table <- remember_table(arguments$data)
  if (whole) return(fit)
  if (!fit$converged) warn_unconverged(fit$duality_gap, core_settings(settings, input)$tolerance)
  warn_about_database_rows(fit)
  fit
}

check_database_roles <- function(call, arguments) {
  for (name in c("cluster", "time", "subject", "decisions")) {
    if (is.null(call[[name]]) || is.null(tryCatch(arguments[[name]], simpleError = identity))) next
    abort("unsupported", "`", name, "` is not available in a database. Use dplyr::collect().")
  }
}

# Returns a list: the `fit`, with the sample's rows; its `layout`; the rule's `record`; the counts
# of `kept` rows and `support` vectors; the `covariance`; and the `goodness` of fit.
fit_by_passes <- function(job) {
  solved <- switch(job$rule$name %||% "none",
    none = solve_in_database(job, NULL), robust = trim_robustly(job), thesis = trim_by_thesis(job)
  )
  fit <- solved$fit
  tally <- solved$tally
  layout <- job$survey$layout
  fit$weights <- job$input$weights
  fit$settings <- job$settings
  if (!is.null(job$rule)) {
    fit[c("rule", "detector")] <- list(job$rule, solved$record$detector)
    class(fit) <- c("svrtrim_svr_trim", class(fit))
  }
  sampled <- with_own_residuals(fit, job$input)
  sampled <- with_sample_verdict(sampled, layout, solved$record, job$rows)
  fit$df.residual <- tally$kept - fit$rank
  list(
    fit = fit, layout = layout, record = solved$record, kept = tally$kept, support = tally$support,
    covariance = sampled_covariance(sampled, job$rows$stands_for, fit$df.residual),
    goodness = tallied_goodness(fit, tally, job, solved$removed, sampled)
  )
}

# With this many distinct outliers, a sample gives the false-discovery cut-off to within 6%.
ample_discoveries <- 300

# Learn the robust rule from the sample, and fit the rows that it leaves
# Returns the list from `solve_in_database()`, with the rule's `record`.
trim_robustly <- function(job) {
  survey <- job$survey
  rows <- job$rows
  weights <- if (all(rows$even)) job$input$weights else rows$weight * rows$even
  learnt <- sample_fit(job, weights, job$rule)
  record <- new_record(job, learnt$detector)
  if (length(record$detector) > 0) {
    record$crowd <- learnt$verdict[c("crowd_theta", "crowd_residual")]
    cutoffs <- function(rows) discovery_cutoffs(survey$view, survey$layout, record, rows)
    record$largest_p <- cutoffs(rows)
    if (attr(record$largest_p, "steps") < ample_discoveries) record$largest_p <- cutoffs(NULL)
    view <- apply_rule(survey$view, survey$layout, record, "all")
    sizes <- score_cutoffs(record$detector, record$largest_p[1], stats::median(view$roots))
    record$detector$cutoffs <- c(-1, 1) * drop(sizes)
    record$spared <- c(
      agreeing_cells(view, rows[learnt$verdict$findings$replicates_agree, , drop = FALSE]),
      list(alone = levels_where(survey, function(name, counts) counts == 1))
    )
    # The sample has all of a rare level, whose rows the core has judged each without itself.
    record$known <- known_rows(survey$layout, rows, learnt$verdict, record)
    record$known$rows <- record$known$rows[rows$even & rows$stands_for == 1, ]
    record$spared$levels <- spared_levels(job, record)$levels
  }
  c(solve_in_database(job, record), list(record = record))
}

# The record of a fit made in memory, which still lacks the robust rule's cut-offs
saved_record <- function(fit, level = NULL) {
  job <- list(rule = at_level(fit$rule, level), settings = fit$settings)
  record <- new_record(job, if (!judges_held_out(fit)) fit$detector)
  if (fit$rule$name == "thesis") record$rounds <- list(c(fit$detector, fit["coefficients"]))
  record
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
  record$spared$levels <- NULL
  view <- apply_rule(job$survey$view, job$survey$layout, record)
  flagged <- evaluate_call(quote(removed), view$definitions, job$rows)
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

# A fit with none of the results for each row
new_database_fit <- function(job, solved) {
  counts <- job$survey$counts
  fit <- solved$fit
  even <- which(job$rows$even)
  worst <- even[order(-abs(fit$residuals[even]))]
  shown <- sort(union(even[sample_positions(length(even), kept_sample_rows)],
                      utils::head(worst, 20)))
  fit[c("fitted.values", "residuals", "support", "dual", "verdict")] <- NULL
  fit[c("rows", "weights", "offset", "model")] <- NULL
  fit$removed <- integer()
  fit$roles <- lapply(fit$roles, role_rows, integer())
  attr(fit$prototype, "rows") <- min(counts[["used"]], .Machine$integer.max)
  fit$nobs <- solved$kept
  fit[c("passes", "fetched_bytes")] <- mget(c("passes", "bytes"), job$survey$view$engine)
  fit$database <- c(solved[c("layout", "record", "support", "covariance", "goodness")], list(
    counts = counts, removed = counts[["used"]] - solved$kept,
    sample = `row.names<-`(job$rows[shown, row_variables(solved$layout)], NULL)
  ))
  class(fit) <- c("svrtrim_database", class(fit))
  fit
}

# A fit of some fetched rows, with the rule's findings on them
with_sample_verdict <- function(fit, layout, record, rows) {
  fit$nobs <- nrow(rows)
  if (!is.null(record)) {
    view <- apply_rule(define_columns(list(), layout), layout, record, "all")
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
  warn_about_crowd(fit)
  excess <- describe_database_excess(fit)
  if (length(excess) > 0) warn("trimming", excess)
}
