# What the table makers need beyond tidy() and glance().

# modelsummary prints every digit of a number that it does not know, so these go as text
#' @exportS3Method modelsummary::glance_custom
glance_custom.svrtrim_fit <- function(x, ...) {
  settings <- x[intersect(c("cost", "epsilon", "influence", "k", "margin"), names(x))]
  table <- as.data.frame(lapply(settings, function(value) format(signif(value, 3))))
  cluster <- if (inherits(x, "svrtrim_svr") && is_linear(x)) cluster_of(x)
  if (!is.null(cluster)) {
    table$vcov.type <- paste(if (is_serial(cluster)) "HAC in:" else "by:", attr(cluster, "label"))
  }
  # modelsummary's own rows for fixest have these names.
  table[sprintf("FE: %s", names(attr(x$terms, "absorbed")))] <- list("X")
  table
}

# gtsummary's N is the sum of these, so a removed row must have none
#' @exportS3Method broom.helpers::model_get_weights
model_get_weights.svrtrim_fit <- function(model) {
  if (identical(model$settings$weight_type, "precision")) as.double(kept_rows(model)) else
    final_weights(model)
}
