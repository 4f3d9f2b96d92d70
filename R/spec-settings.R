# Check the arguments that every fitter shares
model_settings <- function(kernel, scale, control) {
  list(
    kernel = as_kernel(kernel), scale = check_flag(scale, "scale"), control = as_control(control)
  )
}

# Check a regression's arguments
regression_settings <- function(kernel, loss, cost, epsilon, scale, control,
                                weight_type = "precision") {
  # A tube's width that the user names is the width of the default loss's tube.
  open <- is.null(loss) && is.null(epsilon)
  loss <- check_choice(loss %||% "epsilon", "loss", c("epsilon", "laplace", "huber", "gaussian"))
  epsilon <- check_number(epsilon, "epsilon", "non_negative", optional = TRUE)
  if (!has_tube(loss) && isTRUE(epsilon > 0)) {
    warn("ignored", "`epsilon` has no effect on the \"", loss, "\" loss; leave it out.")
  }
  c(
    model_settings(kernel, scale, control),
    list(
      loss = loss, cost = check_number(cost, "cost", optional = TRUE), epsilon = epsilon,
      weight_type = check_choice(weight_type, "weight_type", c("precision", "sampling"))
    ),
    if (open) list(open_loss = TRUE)
  )
}
