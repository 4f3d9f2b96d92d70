# What every call to the C++ core shares.

# The flat list that the core reads
core_settings <- function(settings, input) {
  control <- unclass(settings$control)
  kernel <- resolve_rank(settings$kernel, count_used(input$weights, input$x$rows))
  exact_kernel <- kernel$name != "linear" && is.null(kernel$rank)
  tolerance <- if (exact_kernel) 1e-6 else if (is_first_order(input$frame)) 1e-4 else 1e-8
  runtime <- quiet_runtime(control)
  runtime$memory_bytes <- runtime$memory_bytes - held_bytes(dense_part(input$frame), settings)
  c(
    list(
      kernel = kernel,
      intercept = input$intercept,
      tolerance = control$tolerance %||% tolerance,
      max_iterations = min(control$max_iterations, 1e15),
      cache_mb = min(control$cache_mb, 500 * control$memory_gb),
      # Only the tests turn screening off, to compare the two solvers.
      screen = control[["screen"]] %||% TRUE
    ),
    settings[!names(settings) %in% c("kernel", "control")],
    runtime
  )
}

# What the core needs for a short job
quiet_runtime <- function(control) {
  list(threads = control$threads, progress = NULL, memory_bytes = 2^30 * control$memory_gb)
}

# One thread for a few passes over little data, where waking a second takes longer than the work
# `cells`: how many values each pass reads.
threads_for <- function(cells, control) if (cells < 2e4) 1 else control$threads

# Run a long job in the core, with a progress bar and classed errors
run_core <- function(job, core, control) {
  if (control$progress) {
    bar <- delayed_progress_bar()
    on.exit(bar$close())
    core$progress <- bar$update
  }
  as_core_error(job(core))
}

# Give the core's exceptions the package's classes
as_core_error <- function(expr) {
  withCallingHandlers(
    expr,
    "svrtrim::Damaged" = function(e) abort_damaged(conditionMessage(e)),
    "svrtrim::Overflow" = function(e) {
      abort(
        "data", "The values are too large or too small to compute with. Rescale the response, ",
        "the predictors or `weights`, or use a less extreme `cost`, `gamma` or `degree`."
      )
    },
    "svrtrim::OverMemoryLimit" = function(e) {
      abort(
        "memory", "The next step would need another ",
        count_of(signif(as.double(conditionMessage(e)) / 2^30, 2)), " GB, more than `memory_gb` ",
        "leaves. Use fewer rows or columns, or raise `memory_gb` in svr_control(). A fit to many ",
        "tied responses takes less with `loss = \"gaussian\"`."
      )
    },
    "std::bad_alloc" = function(e) {
      abort("memory", "The fit ran out of memory. Use fewer columns, or a smaller `cache_mb`.")
    }
  )
}

# Each row's held-out residual under each setting, and the count of fits that did not converge
core_cross_validate <- function(input, core, rule, grid, fold_of) {
  table <- core_table(input, regression_target(input), core$weight_type)
  cpp_cross_validate(table, input$weights, core, rule, grid, fold_of)
}
