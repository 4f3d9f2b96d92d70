# What the noise model found, in words.

# A spread that changes by less than this factor, or a tail that reaches less than this much further
# than a normal one, is not worth a sentence.
notable_ratio <- 1.25

# Nor is a bend that explains less than this share of the residuals.
notable_bend <- 0.15

# Positions, counted from 0, of the covariates that the spread notably follows. They are the fitted
# value, the weight, and then the variables.
# `noise`: the core's record of the noise.
followed_covariates <- function(noise) {
  terms <- noise$spread_terms
  if (length(terms) == 0) return(numeric())
  if (!is.double(terms) || NCOL(terms) != 4) abort_damaged("spread_terms")
  ranges <- tapply(terms[, 3], terms[, 1], function(logs) diff(range(logs)))
  as.numeric(names(ranges))[ranges > 2 * log(notable_ratio)]
}

# Whether a row's weight bears on its noise
# `noise`: the core's record of the noise.
follows_weights <- function(fit, noise) {
  precise <- fit$settings$weight_type == "precision" && "(weights)" %in% names(fit$prototype)
  precise || 1 %in% followed_covariates(noise)
}

describe_noise <- function(fit) {
  noise <- fit$detector
  if (is.null(noise$tails)) return(fit$verdict$notes)
  variables <- if (is.null(fit$rule$spread)) variable_names(fit) else names(fit$roles$spread)
  along <- unique(c("the fitted value", "the weights", variables)[followed_covariates(noise) + 1])
  long <- noise$tail_reach > notable_ratio
  tails <- if (all(long)) "heavy tails" else paste("a long", c("lower", "upper")[long], "tail")
  atoms <- zapsmall(c(noise$response[1] + noise$response[2] * noise$atoms, noise$response[2]))
  c(
    if (noise$scale <= 10 * noise$rounding * noise$response[2]) "Most rows fit exactly.",
    if (length(along) > 0) {
      paste0("The spread changes with ", listing(along), ", so each row was judged by its own.")
    },
    if (any(long)) paste0("The noise has ", tails, ", so the cut-off was raised."),
    if (length(noise$atoms) > 0) {
      paste0(
        "Many rows hold the value ", listing(signif(atoms[-length(atoms)], 6), last = "or"),
        ", so none was removed for it, and the others were judged among themselves."
      )
    }
  )
}

describe_misfit <- function(fit) {
  findings <- fit$verdict$findings
  signs <- c(
    if (length(findings$replicates_agree) > 0) "replicates that are off it agree with each other",
    if (length(findings$on_bend) > 0 || isTRUE(fit$detector$bend_share > notable_bend)) {
      "the residuals bend smoothly"
    }
  )
  if (length(signs) == 0) return(NULL)
  paste0(
    "The model is a likelier fault than the rows: ", listing(signs), ". Such rows were kept. Try ",
    "a transformation, another term", if (is_linear(fit)) " or `kernel = \"rbf\"`", "."
  )
}
