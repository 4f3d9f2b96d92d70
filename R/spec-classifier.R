# A classifier's checked arguments.

classifier_settings <- function(kernel, influence, class_weights, scale, control) {
  c(
    model_settings(kernel, scale, control),
    list(
      influence = check_number(influence, "influence", optional = TRUE),
      class_weights = class_weights
    )
  )
}

# The paper's rule, which has no settings
rule_misclassified <- function() {
  structure(list(name = "misclassified"), class = c("svrtrim_rule_misclassified", "svrtrim_rule"))
}

#' @export
format.svrtrim_rule_misclassified <- function(x, ...) "rule that removes misclassified rows"

as_label_rule <- function(rule) {
  if (is.function(rule)) rule <- rule()
  makers <- list(misclassified = rule_misclassified, robust = rule_robust)
  is_made <- inherits(rule, "svrtrim_rule")
  default <- makers[[check_choice(if (is_made) rule$name else rule, "rule", names(makers))]]()
  if (!is_made) return(default)
  for (name in setdiff(names(default), "level")) {
    if (identical(rule[[name]], default[[name]])) next
    abort("argument", "`", name, "` describes a regression's noise. Labels have only a `level`.")
  }
  rule
}
