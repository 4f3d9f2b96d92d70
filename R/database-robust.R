# The robust rule in SQL: a row's score, as RowTest gives it, against the core's cut-offs.

# The core's kUninformative.
uninformative_variance <- 100

# The detector's standardised fit
# Returns a list: calls for its `line`, that line's `variance`, and a row's `distance`: the most
# robust standard deviations by which a column lies from its centre.
detector_plane <- function(view, layout, detector) {
  coded <- attr(layout$terms, "coded")
  dense <- !labels(layout$terms)[view$assign] %in% coded
  columns <- view$columns[dense]
  factors <- match(coded, rownames(attr(layout$terms, "factors")))
  owners <- rep(factors, lengths(layout$categories[factors]))
  features <- length(detector$theta) - length(owners)
  constant <- attr(layout$terms, "intercept") == 1 && length(coded) == 0
  if (features != length(columns) + constant) abort_damaged("detector")
  transform <- matrix(detector$transform, features)
  # A factor that stayed codes adds each level's own value to these functions of the columns.
  levels <- matrix(as.double(detector$levels), length(owners), 1 + features)
  by_level <- function(values) {
    lapply(factors, function(j) call("lookup", as.name(paste0("v", j)), values[owners == j]))
  }
  form <- function(theta, effects) {
    plane <- affine_call(columns, c(if (!constant) 0, theta), detector[c("centre", "spread")])
    linear_call(c(plane, by_level(effects)))
  }
  squares <- lapply(seq_len(ncol(transform)), function(k) {
    call("^", form(transform[, k], -drop(levels[, -1, drop = FALSE] %*% transform[, k])), 2)
  })
  sizes <- Map(function(x, centre, spread) bquote(abs(.(x) - .(centre)) * .(1 / spread)),
               columns, detector$centre, detector$spread)
  sizes <- sizes[view$assign[dense] %in% size_terms(layout)]
  list(
    line = form(detector$theta[seq_len(features)], utils::tail(detector$theta, length(owners))),
    variance = linear_call(c(squares, by_level(levels[, 1]))),
    distance = if (length(sizes) > 0) call_with("largest", c(0, sizes)) else 0
  )
}

# Define a row's `own_score`, and the one that is `judged`, after what a tie or a bend excuses
# `least`: a residual, in the noise's least standard deviation, below which a score is taken as 0.
# Most rows are that near the fit, which saves nearly all the work.
robust_scores <- function(view, layout, record, least) {
  detector <- record$detector
  plane <- detector_plane(view, layout, detector)
  weighted <- !is.null(layout$weights)
  precision <- if (weighted && record$precise) quote(weight) else 1
  own <- numbered("v", layout$predictors)
  along <- if (is.null(layout$spread)) own else numbered("v", layout$spread)
  noise <- additive_calls(
    detector, "spread", c(quote(line), list(if (weighted) quote(log(weight))), along), layout
  )
  bend <- additive_calls(detector, "bend", c(quote(line), own), layout)
  view$roots <- doubt_roots(noise$most)
  near <- function(value) call("if_needed", quote(open), value)
  standardised <- function(miss, more = 0) {
    bquote(.(shrunk_call(miss, detector$step / 2)) / sqrt(fit_variance + (variance + .(more))))
  }
  tested <- 0.99 * stats::qnorm(1 - record$rule$level / 2)
  unit <- detector$scale / detector$response[2]
  at <- function(value) bquote(abs(reading - .(value)) <= .(detector$rounding))
  ties <- unlist(Map(list, lapply(detector[["ties"]], at), detector$tie_shares), recursive = FALSE)
  variance <- bquote(largest(exp(2 * .(noise$mean)) / .(precision), .(detector$least_scale^2)))
  define(
    view, reading = bquote((y - .(detector$response[1])) * .(1 / detector$response[2])),
    line = plane$line, miss = quote(reading - line), size = bquote(abs(miss) * sqrt(.(precision))),
    open = if (least == 0) TRUE else bquote(size >= .(0.999 * least * exp(noise$least))),
    glaring = if (is.finite(detector$glaring_residual)) {
      bquote(size > .(detector$glaring_residual))
    } else {
      FALSE
    },
    variance = near(variance),
    root_doubt = near(bquote(-largest(-sqrt(.(noise$variance)), .(-max(view$roots))))),
    fit_variance = near(plane$variance),
    vague = bquote(fit_variance > .(uninformative_variance) * variance),
    distance = bquote(case(vague, case(2 * abs(miss) >= abs(line), .(plane$distance), 0), 0)),
    atom = call_with("some", lapply(detector$atoms, at)),
    excuse = call_with("case", c(quote(atom), 1, ties, 0)),
    own_score = near(bquote(case(atom & reading * miss < 0, 0, .(standardised(quote(miss)))))),
    unbent = near(bquote(miss - .(unit) * .(bend$mean))),
    straight = if (!bend$present) quote(own_score) else
      near(standardised(quote(unbent), bquote(.(unit^2) * .(bend$variance)))),
    excused = quote((1 - excuse) * own_score),
    judged = if (!bend$present) quote(excused) else
      bquote(case(vague | abs(excused) <= largest(abs(straight), .(tested)), excused, straight))
  )
}

# Define each row's `score` and `p_value`, whether it is `flagged`, and its finding if not
robust_findings <- function(view, layout, record, reach) {
  detector <- record$detector
  level <- record$rule$level
  p <- record$largest_p
  least <- switch(reach,
    all = 0, findings = stats::qnorm(1 - level / 2),
    removal = least_cutoff(detector, p[1], level)
  )
  view <- robust_scores(view, layout, record, least)
  beyond <- function(p) {
    bquote((glaring & .(beyond_call(quote(judged), detector, p, 0, TRUE))) |
             ((!glaring) & .(beyond_call(quote(judged), detector, p, view$roots))))
  }
  contradicted <- bquote(.(beyond(p[1])) | (vague & .(beyond(level))))
  # An engine takes longer to choose between two values than to compare with a few constants.
  if (length(view$roots) > 1) contradicted <- bquote(case(open, .(contradicted), FALSE))
  define(
    view, contradicted = contradicted,
    # So far a row would decide a slope alone. A wild one stands only if its response went with it,
    # and otherwise its predictor is what is scored, with Chebyshev's bound for a p-value.
    wild = bquote(distance > .(detector$wild_score)),
    crowded = if (detector$crowd_score == 0) FALSE else
      bquote(contradicted & !glaring & !wild & abs(own_score) <= .(detector$crowd_score)),
    flagged = quote((contradicted & !crowded) | wild),
    score = quote(case(wild & !contradicted, case(miss < 0, -distance, distance), own_score)),
    log_size = quote(log(abs(judged) + 1e-9)),
    p_value = bquote(case(
      wild & !contradicted, 1 / (distance * distance), judged == 0, 1,
      glaring, .(p_value_call(detector, 0, TRUE)), .(p_value_call(detector, view$roots))
    )),
    doubtful = bquote(!vague & .(beyond_call(quote(own_score), detector, p[2], view$roots, TRUE))),
    unflagged = first_finding(
      in_crowd = quote(crowded), own_coefficient = quote(vague & !atom),
      on_bend = quote(doubtful & !atom & abs(straight) < abs(own_score) / 2),
      shared_value = quote(doubtful & excuse > 0), in_crowd = crowd_call(view, layout, record),
      in_tail = quote(doubtful)
    )
  )
}

# Whether a row is in the crowd that the core kept: off the line that the other rows have
crowd_call <- function(view, layout, record) {
  if (is.null(record$crowd$crowd_theta)) return(FALSE)
  line <- detector_plane(view, layout, replace(record$detector, "theta", record$crowd[1]))$line
  root <- if (!is.null(layout$weights) && record$precise) quote(sqrt(weight)) else 1
  bquote(abs(reading - .(line)) * .(root) > .(record$crowd$crowd_residual) & !atom)
}
