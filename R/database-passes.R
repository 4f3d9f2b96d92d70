# The passes that the core's screening asks for, as queries. The core works on a standardised
# response and columns, and always with an intercept's column, which is zero if the model has none.

# The loss, as the core poses it
# `unit`: the response's spread.
posed_loss <- function(fit, unit) {
  list(
    epsilon = if (fit$loss == "epsilon") fit$epsilon / unit else 0,
    softness = switch(fit$loss, huber = 2 * fit$epsilon / unit, gaussian = 1, 0),
    bounded = fit$loss != "gaussian"
  )
}

# Which piece of the loss a residual is on: -1, 1, or 0 between the edges
piece_call <- function(residual, loss) {
  edge <- loss$epsilon + loss$softness
  if (!loss$bounded) return(0)
  bquote(one_if(.(residual) > .(edge)) - one_if(.(residual) < .(-edge)))
}

# The value of that piece, at any residual
loss_call <- function(residual, piece, loss) {
  if (loss$softness == 0) return(bquote(.(piece) * (.(residual) - .(piece) * .(loss$epsilon))))
  bquote(case(.(piece) == 0, .(residual) * .(residual) * .(0.5 / loss$softness),
              .(piece) * .(residual) - .(loss$softness / 2)))
}

# Its slope
slope_call <- function(residual, piece, loss) {
  if (loss$softness == 0) return(piece)
  bquote(case(.(piece) == 0, .(residual) * .(1 / loss$softness), .(piece)))
}

# Whether a row with the residual `before` is in the band
# `filter`: the core's `BandFilter`.
band_call <- function(view, posed, filter) {
  if (!posed$loss$bounded) return(FALSE)
  if (is.infinite(filter$width)) return(TRUE)
  distance <- bquote(abs(abs(before) - .(posed$loss$epsilon + posed$loss$softness)))
  # Written out within the case, the sensitivity is computed only for the few rows near an edge.
  inside <- bquote(case(
    .(distance) < .(filter$width * posed$most_sensitivity),
    .(distance) < .(filter$width) * .(view$definitions$sensitivity), FALSE
  ))
  if (is.finite(filter$pinned)) bquote(.(inside) | sensitivity > .(filter$pinned)) else inside
}

# Returns a list of functions, one for each of the core's `RemoteTable`, and `tallied()`.
screening_passes <- function(view, posed, tally) {
  loss <- posed$loss
  scaling <- posed$scaling
  terms <- c(list(1), shifted(view$columns, far_centres(scaling)))
  to_core <- diag(c(posed$intercept, 1 / scaling$spread), length(terms))
  to_core[-1, 1] <- (far_centres(scaling) - scaling$centre) / scaling$spread
  residual_at <- function(theta) {
    both <- list(centre = c(posed$centre, scaling$centre), spread = c(posed$unit, scaling$spread))
    affine_call(c(quote(y), view$columns), c(-theta[1] * posed$intercept, 1, -theta[-1]), both)
  }
  around <- function(filter) {
    define(
      view, before = residual_at(filter$theta), piece = piece_call(quote(before), loss),
      inside = band_call(view, posed, filter), folded = quote(cost * one_if(!inside)),
      dual = bquote(folded * .(slope_call(quote(before), quote(piece), loss)))
    )
  }
  pulls <- with_names(
    lapply(terms, function(x) bquote(sum(dual * .(x)))), paste0("pull", seq_along(terms))
  )
  pull_of <- function(sums) posed$factor * drop(to_core %*% unlist(sums[names(pulls)]))
  pairs <- which(upper.tri(to_core, diag = TRUE) & may_overlap(view), arr.ind = TRUE)
  products <- function(weight) {
    calls <- Map(
      function(a, b) bquote(sum(.(weight) * .(a) * .(b))), terms[pairs[, 1]], terms[pairs[, 2]]
    )
    with_names(calls, paste0("product", seq_along(calls)))
  }
  gram_of <- function(sums) {
    gram <- 0 * to_core
    found <- unlist(sums[startsWith(names(sums), "product")])
    gram[pairs] <- gram[pairs[, 2:1, drop = FALSE]] <- found
    posed$factor * to_core %*% tcrossprod(gram, to_core)
  }
  folded <- band <- NULL
  tallied <- NULL
  list(
    gram = function() gram_of(fetch_sums(view, "summing cross-products", products(quote(cost)))),
    pull = function(theta) {
      # This only improves the start, so the rule may pass over the error of its own fit.
      everywhere <- define(
        around(list(theta = theta, width = 0, pinned = Inf)), folded = quote(cost), fit_variance = 0
      )
      pull_of(fetch_sums(everywhere, "summing the loss's slopes", pulls, proves = FALSE))
    },
    fold = function(filter) {
      soft <- loss$softness > 0
      sums <- fetch_sums(
        define(around(filter), bend = quote(case(piece == 0, folded, 0))),
        "summing the rows off the edges",
        c(pulls, if (soft) products(quote(bend)), list(
          loss = bquote(sum(folded * .(loss_call(quote(before), quote(piece), loss)))),
          band = quote(sum(cost - folded))
        )), proves = FALSE
      )
      curvature <- if (soft) gram_of(sums) / loss$softness else 0 * to_core
      folded <<- list(loss = posed$factor * sums$loss, pull = pull_of(sums), curvature = curvature,
                      band_cost = sums$band)
      folded
    },
    fetch = function(filter) {
      rows <- fetch_band(around(filter), posed)
      missed <- abs(sum(rows$total) - folded$band_cost)
      if (!isTRUE(missed <= 1e-7 * folded$band_cost)) abort_changed_table()
      band <<- posed_rows(view, posed, rows, rows$total)
      band
    },
    verify = function(filter, theta) {
      moved <- define(
        around(filter), tally$definitions, after = residual_at(theta),
        new_piece = piece_call(quote(after), loss),
        new_loss = loss_call(quote(after), quote(new_piece), loss),
        residual = bquote(.(posed$unit) * after)
      )
      tallied <<- fetch_sums(moved, "proving the optimum", c(tally$sums, list(
        loss = quote(sum(cost * new_loss)),
        force = bquote(sum(cost * abs(.(slope_call(quote(after), quote(new_piece), loss)))))
      )))
      total <- posed$factor * tallied$loss
      excess <- abs(total - screened_loss(folded, band, loss, theta - filter$theta, theta))
      # A wild residual would hide the rest of the loss in its rounding.
      plain <- isTRUE(excess <= 1e-12 * total) && tallied$loss <= 100 * tallied$force
      found <- list(gap = if (loss$bounded) excess else 0, crossed = 0)
      if (loss$bounded && !plain) found <- crossed_rows(moved, posed, sum(abs(theta)))
      rounding <- 8 * .Machine$double.eps * sum(abs(theta)) * posed$factor * tallied$force
      c(found, loss = total, rounding = rounding)
    },
    tallied = function() tallied
  )
}

# The loss at `theta`, a `move` from where the rows were folded, if none has crossed an edge since.
# A row that has crossed one can only add to it.
screened_loss <- function(folded, band, loss, move, theta) {
  total <- folded$loss - sum(folded$pull * move) + sum(move * folded$curvature %*% move) / 2
  if (length(band$y) == 0) return(total)
  rows <- data.frame(r = band$y - drop(matrix(band$design, ncol = length(theta)) %*% theta))
  losses <- evaluate_call(loss_call(quote(r), piece_call(quote(r), loss), loss), list(), rows)
  total + sum(band$cost * losses)
}

# The folded rows that have `crossed` an edge beyond rounding, and what they add to the `gap`
crossed_rows <- function(view, posed, size) {
  loss <- posed$loss
  clear <- bquote(abs(abs(after) - .(loss$epsilon + loss$softness)) > .(1e-12 * size))
  strayed <- bquote(abs(new_loss - .(loss_call(quote(after), quote(piece), loss))))
  view <- define(view, crossing = quote(new_piece != piece & folded > 0))
  sums <- fetch_sums(view, "finding the rows that crossed an edge", list(
    crossed = bquote(sum(case(crossing & .(clear), 1, 0))),
    gap = bquote(sum(case(crossing, folded * .(strayed), 0)))
  ))
  list(gap = posed$factor * sums$gap, crossed = sums$crossed)
}

# Which pairs of columns, after the intercept's, may both be non-zero in a row
may_overlap <- function(view) {
  lookups <- lapply(c(1, view$definitions[names(view$columns)]), function(column) {
    if (is.call(column) && identical(column[[1]], quote(lookup))) column
  })
  apart <- function(a, b) {
    !is.null(a) && !is.null(b) && identical(a[[2]], b[[2]]) && all(a[[3]] * b[[3]] == 0)
  }
  overlap <- vapply(lookups, function(a) !vapply(lookups, apart, NA, a), logical(length(lookups)))
  matrix(overlap, length(lookups))
}

# The band's distinct rows, each with the `total` of its copies' costs
fetch_band <- function(view, posed) {
  by <- names(numbered("v", sort(c(view$numbers, view$factors))))
  # R, the core and its solver each hold the columns, some of them twice.
  most <- min(floor(posed$memory / (8 * (6 * length(view$columns) + 40))), .Machine$integer.max)
  rows <- fetch_rows(view, "fetching the rows near the edges", list(total = quote(sum(cost))), by,
                     where = quote(inside), having = quote(sum(cost) > 0), limit = most)
  if (nrow(rows) >= most) {
    abort(
      "memory", "Over ", count_of(most, "distinct row"), " lie on or near an edge of the loss, ",
      "which is too many to fetch. Use `loss = \"huber\"` with a positive `epsilon`, or raise ",
      "`memory_gb`."
    )
  }
  # The engine's order would show in the last digits of the fit.
  rows[do.call(order, unname(rows[by])), , drop = FALSE]
}

# Fetched rows as the core takes them
posed_rows <- function(view, posed, rows, cost) {
  value <- function(call) as.double(evaluate_call(call, view$definitions, rows))
  columns <- Map(function(x, centre, spread) (value(x) - centre) / spread, view$columns,
                 posed$scaling$centre, posed$scaling$spread)
  list(
    design = c(rep(as.double(posed$intercept), nrow(rows)), unlist(columns, use.names = FALSE)),
    y = (value(quote(y)) - posed$centre) / posed$unit, cost = posed$factor * cost,
    sensitivity = value(quote(sensitivity))
  )
}
