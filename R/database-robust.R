# The robust rule's scores and findings, as the core's RowTest gives them.

# These three are the core's kUninformative, kWild and kNearestError.
uninformative_variance <- 100
wild_value <- 30
nearest_error <- 2.5

# The detector's standardised fit
# Returns a list: calls for its `line` and that line's `variance`, its dense `columns` and their
# `terms`.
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
  list(
    line = form(detector$theta[seq_len(features)], utils::tail(detector$theta, length(owners))),
    variance = linear_call(c(squares, by_level(levels[, 1]))), columns = columns,
    terms = view$assign[dense]
  )
}

# Whether a row's residual could reach any of some cut-offs, under the least spread of the noise
# `precise`: whether the weights are precisions.
far_call <- function(detector, noise, precise, cutoffs) {
  scale <- max(exp(noise$least), if (!precise) detector$least_scale)
  miss <- if (precise) quote(abs(miss) * sqrt(weight)) else quote(abs(miss))
  bquote(.(miss) >= .(0.999 * scale * min(unlist(cutoffs))))
}

# Define the robust rule's `score`, and `judged`: the nearer to zero of that and the one off a bend
# `reach`: as there, or "candidates" for the rows that any cut-off might flag.
robust_scores <- function(view, layout, record, reach) {
  detector <- record$detector
  plane <- detector_plane(view, layout, detector)
  weighted <- !is.null(layout$weights)
  precise <- weighted && record$precise
  own <- numbered("v", layout$predictors)
  along <- if (is.null(layout$spread)) own else numbered("v", layout$spread)
  noise <- additive_calls(
    detector, "spread", c(quote(line), list(if (weighted) quote(log_weight)), along), layout
  )
  bend <- additive_calls(detector, "bend", c(quote(line), own), layout)
  view$tails <- tail_table(detector, noise$most)
  view$normal_tails <- tail_table(detector, noise$most, TRUE)
  # Most rows are too near the fit for their score to matter, which saves nearly all the work.
  far <- function(p, tails) far_call(detector, noise, precise, lapply(tails, score_cutoffs, p))
  level <- record$rule$level
  near <- function(value) if (reach %in% c("all", "findings")) value else call("case", quote(open), value, 0)
  unit <- detector$scale / detector$response[2]
  atoms <- lapply(detector$atoms, function(at) bquote(abs(reading - .(at)) <= .(detector$rounding)))
  wild <- Map(function(x, centre, spread) bquote(abs(.(x) - .(centre)) > .(wild_value * spread)),
              plane$columns, detector$centre, detector$spread)[plane$terms %in% size_terms(layout)]
  half_step <- detector$step / 2
  least <- 0.99 * stats::qnorm(1 - level / 2)
  define(
    view, reading = bquote((y - .(detector$response[1])) * .(1 / detector$response[2])),
    line = plane$line, miss = quote(reading - line),
    log_weight = quote(log(weight)),
    far = far(record$largest_p[1] %||% level, list(view$tails)),
    open = if (reach == "removal") quote(far) else far(level, view[c("tails", "normal_tails")]),
    free_variance = near(bquote(exp(2 * .(noise$mean)) / .(if (precise) quote(weight) else 1))),
    variance = if (any(precise, exp(noise$least) < detector$least_scale)) {
      larger_call(quote(free_variance), detector$least_scale^2)
    } else {
      quote(free_variance)
    },
    root_doubt = near(call("sqrt", noise$variance)), fit_variance = near(plane$variance),
    atom = call_with("some", atoms),
    wild = call("case", quote(vague), call_with("some", wild), FALSE),
    score = near(bquote(case(
      atom & reading * miss < 0, 0,
      .(shrunk_call(quote(miss), half_step)) / sqrt(variance + fit_variance)
    ))),
    unbent = near(bquote(miss - .(unit) * .(bend$mean))),
    straight = if (!bend$present) quote(score) else near(bquote(
      .(shrunk_call(quote(unbent), half_step)) /
        sqrt(variance + fit_variance + .(unit^2) * .(bend$variance))
    )),
    vague = bquote(fit_variance > .(uninformative_variance) * variance),
    judged = if (!bend$present && length(atoms) == 0) quote(score) else bquote(case(
      atom, 0, case(vague | abs(score) < .(least) | abs(score) <= abs(straight), score, straight)
    ))
  )
}

robust_findings <- function(view, record) {
  tails <- view$tails
  codes <- lapply(seq_along(tails$roots), function(k) {
    sides <- lapply(tails$codes, function(codes) {
      bends <- needed_knots(tail_knots, codes[, k])
      call("piecewise", quote(log_size), tail_knots[bends], codes[bends, k])
    })
    code <- bquote(case(judged < 0, .(sides[[1]]), .(sides[[2]])))
    if (length(tails$roots) == 1) return(code)
    around <- abs(seq_along(tails$roots) - k) <= 1
    share <- call(
      "piecewise", quote(root_doubt), tails$roots[around], as.double(which(around) == k)
    )
    call("*", share, code)
  })
  define(
    view, log_size = quote(log(abs(judged) + 1e-9)), tail_code = linear_call(codes),
    p_value = quote(case(judged == 0, 1, 2 * exp(-exp(tail_code)))),
    # So far a row would decide a slope alone. A wild one stands only if its response went with it.
    flagged = bquote(case(far, case(
      vague, .(beyond_call(quote(judged), tails, record$rule$level)) |
        (wild & 2 * abs(miss) >= abs(line)),
      .(beyond_call(quote(judged), tails, record$largest_p[1]))
    ), FALSE)),
    doubtful = call(
      "&", quote(!vague), beyond_call(quote(score), view$normal_tails, record$largest_p[2])
    ),
    unflagged = call("case", quote(doubtful), first_finding(
      shared_value = quote(atom),
      on_bend = bquote(abs(straight) < .(nearest_error) & abs(straight) < abs(score) - 1),
      in_tail = TRUE
    ), first_finding(own_coefficient = quote(vague & !atom)))
  )
}
