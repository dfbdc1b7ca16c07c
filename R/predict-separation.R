# Limits where classes are nearly separated. The deviance is then far from quadratic: the log odds
# can grow at almost no cost, and cannot shrink without misclassifying rows. So each limit is moved
# to where the penalised deviance of the tangent model has really risen by the quantile.

separation_rules <- list(
  # Wald's limits stand up to the first figure of each pair, and give way fully at the second.
  half_width = c(1.5, 2.5), # of Wald's interval, in log odds
  departure = c(0.1, 0.2), # of the likelihood's limits from Wald's, as a share of the half-width
  bias = 1, # the most that is allowed for, in standard errors
  rows = 200, # training rows that stand for all
  members = 5, # of a committee
  batch = 500, # new rows that are walked together
  farthest = 100 # times Wald's distance
)

ramp <- function(x, ends) pmin(pmax((x - ends[1]) / diff(ends), 0), 1)

# The default `limits` of a `distribution` on one `scale`, given Wald's.
default_limits <- function(likelihood, limits, ...) UseMethod("default_limits")

default_limits.default <- function(likelihood, limits, ...) limits

default_limits.levnet_ordinal <- default_limits.default

default_limits.levnet_censored <- function(likelihood, limits, fit, inputs, distribution, ...) {
  lapply(limits, function(limit) limit + (scale_shortfall(fit) - 1) * (limit - distribution$centre))
}

default_limits.levnet_classes <- function(likelihood, limits, fit, inputs, distribution, scale,
                                          request) {
  if (keeps_wald_limits(fit, request) || is_dependent(fit)) {
    return(limits)
  }
  centre <- distribution$centre
  quantile <- t_quantile(request$level, distribution$df)
  # Judged at one level, so that intervals of different levels are nested.
  shares <- ramp(
    log_odds_width(likelihood, centre, 2 * sqrt(distribution$variance)) / 2,
    separation_rules$half_width
  )
  rows <- which(shares > 0)
  if (length(rows) == 0) {
    return(limits)
  }
  inputs$mix <- scale$mix
  own <- delta_variance(fit, inputs, request$scale, request$vcov)[rows]
  rivals <- rival_sides(fit, inputs, scale$value, rows, quantile, request$method)
  # The rivals' variance is added before the walk, so that it cannot carry a limit past the data.
  heights <- sqrt(quantile^2 + rivals$distances^2 / pmax(own, 1e-100))
  walked <- sqrt(own) * likelihood_reach(fit, inputs, rows, heights, request$scale)
  drift <- pmax(distribution$variance[rows] - own - rivals$variance, 0)
  distances <- sqrt(pmax(walked, rivals$distances)^2 + quantile^2 * drift)
  wald <- quantile * sqrt(distribution$variance[rows])
  departure <- row_maxima(abs(distances / wald - 1))
  shares <- shares[rows] * ramp(departure, separation_rules$departure)
  distances <- shares * distances + (1 - shares) * wald
  moved <- which(shares > 0)
  limits$lwr[rows[moved]] <- (centre[rows] - distances[, 1])[moved]
  limits$upr[rows[moved]] <- (centre[rows] + distances[, 2])[moved]
  limits
}

# Perfect separation without a decay leaves no minimum to walk from, and so no reason to narrow.
# Outputs that are probabilities are far from linear in the coefficients, so there is no path.
keeps_wald_limits <- function(fit, request) {
  !isTRUE(request$default) || any(member_column(fit, "separated")) ||
    !identical(request$vcov, "bayesian") || request$scale == 0 ||
    fit$family$link == "identity"
}

# The width of centre +/- half_width in log odds, whatever the link. It is infinite at 0 or 1.
log_odds_width <- function(likelihood, centre, half_width) {
  if (identical(likelihood$link, "logit")) {
    return(2 * half_width)
  }
  log_odds <- function(link) qlogis(pmin(pmax(inverse_link(likelihood, link), 0), 1))
  width <- abs(log_odds(centre + half_width) - log_odds(centre - half_width))
  replace(width, is.nan(width) & half_width > 0, Inf)
}

# The rivals' `variance` at some rows, and the `distances` below and above that it asks for. None
# is beyond the farthest rival on its side: one that is surer of a class casts no doubt on it.
rival_sides <- function(fit, inputs, value, rows, quantile, method) {
  if (method == "delta" || length(fit$rivals$minima) == 0) {
    return(list(variance = 0, distances = matrix(0, length(rows), 2)))
  }
  outputs <- unname(model_values(fit, inputs))
  variance <- rival_spread(fit, inputs, outputs, value)$variance[rows]
  gaps <- do.call(cbind, lapply(fit$rivals$minima, function(minimum) {
    (value(rival_values(minimum, fit, inputs)) - value(outputs))[rows]
  }))
  farthest <- pmax(cbind(row_maxima(-gaps), row_maxima(gaps)), 0)
  list(variance = variance, distances = pmin(farthest, quantile * sqrt(variance)))
}

# For some rows, the distances down and up, in standard errors, at which the root of the deviance's
# rise reaches `heights`. The path is the one that moves the row most for a quadratic deviance.
# Without a decay, estimates are biased away from even odds, and the way back is longer by that.
likelihood_reach <- function(fit, inputs, rows, heights, scale) {
  training <- model_inputs(fit)
  parts <- lapply(evenly(fit_members(fit), separation_rules$members), function(member) {
    witnesses <- witness_rows(fit, member, training, 2 * scale)
    pull <- if (is_penalised(fit)) 0 * member$root[1, ] else scale * jeffreys_pull(witnesses)
    do.call(rbind, lapply(in_batches(seq_along(rows), separation_rules$batch), function(batch) {
      mix <- inputs$mix[rows[batch], , drop = FALSE]
      gradients <- whitened_rows(member, inputs, rows[batch], mix)
      variance <- pmax(rowSums(gradients^2), .Machine$double.xmin)
      paths <- rbind(-gradients, gradients) / sqrt(variance)
      bias <- pmin(pmax(drop(paths %*% pull), 0), separation_rules$bias)
      reach <- walk_paths(witnesses, paths, scale * (c(heights[batch, ]) + bias)) / scale
      variance * cbind(1, matrix(reach^2, ncol = 2))
    }))
  })
  sums <- Reduce(`+`, parts)
  sqrt(sums[, -1, drop = FALSE] / sums[, 1])
}

# The training rows whose deviance is followed, with their `outputs`, `bases` and `weights`. Of
# many, each is drawn in proportion to how far its deviance could rise, and weighted to make up.
witness_rows <- function(fit, member, training, height) {
  likelihood <- likelihood_of(fit)
  rows <- which(weighted_rows(fit))
  outputs <- unname(as.matrix(member_values(member, training)))[rows, , drop = FALSE]
  weights <- row_weights(fit)
  if (length(rows) > separation_rules$rows) {
    rises <- 0
    for (k in seq_len(ncol(outputs))) {
      along <- outer(rep(1, length(fit$rows)), seq_len(ncol(outputs)) == k)
      training$mix <- if (ncol(outputs) > 1) along
      errors <- sqrt(
        predictor_variance(member$predictor, training, member$coefficients, member$root)
      )
      moves <- (height * errors * along)[rows, , drop = FALSE]
      rises <- rises + deviance_rises(likelihood, outputs, moves, weights) +
        deviance_rises(likelihood, outputs, -moves, weights)
    }
    counts <- systematic_sample(pmin(rises, height^2), outputs[, 1], separation_rules$rows)
    rows <- rows[counts > 0]
    outputs <- outputs[counts > 0, , drop = FALSE]
    weights <- (weights * counts)[counts > 0]
  }
  list(
    likelihood = likelihood, outputs = outputs, weights = weights,
    bases = whitened_outputs(member, training, rows, ncol(outputs))
  )
}

# How many rows each stands for, in a sample of about `n` that is spread evenly along `key`.
systematic_sample <- function(sizes, key, n) {
  sizes <- pmax(sizes, .Machine$double.xmin)
  largest <- sort(sizes, decreasing = TRUE)
  # The largest are certain, and the others share the places that are left.
  unit <- min(rev(cumsum(rev(largest)))[seq_len(n)] / (n:1))
  chances <- pmin(sizes / unit, 1)
  sorted <- order(key)
  drawn <- diff(floor(c(0, cumsum(chances[sorted])) + 0.5)) > 0
  ifelse(drawn[order(sorted)], 1 / chances, 0)
}

# Each row's deviance after a move, were its response its fitted mean. That is the rise of its real
# deviance less the linear part, which cancels over the rows and the penalty at a minimum.
deviance_rises <- function(likelihood, outputs, moves, weights) {
  means <- inverse_link(likelihood, drop_column(outputs))
  # A vanishing probability that underflows must not count as infinite deviance.
  means[which(means < 1e-15)] <- 0
  rises <- suppressWarnings(
    deviance_residuals(likelihood, means, drop_column(outputs + moves), weights)^2
  )
  replace(rises, is.na(rises), Inf)
}

# Fisher's information along `moves` from `outputs`, with a row for each witness. It is 4 times the
# squared slope of the probabilities' roots, which keeps its digits where they are tiny.
information_along <- function(witnesses, outputs, moves) {
  step <- 1e-6 / pmax(row_maxima(abs(moves)), 1e-100)
  roots <- function(link) sqrt(abs(all_means(witnesses$likelihood, drop_column(link))))
  slopes <- (roots(outputs + step * moves) - roots(outputs)) / step
  matrix(4 * witnesses$weights * rowSums(slopes^2), length(witnesses$weights))
}

# The gradient in u of half the log determinant of the information. It is the step that Firth's
# correction takes against the bias of the estimate, in standard errors.
jeffreys_pull <- function(witnesses) {
  q <- ncol(witnesses$bases[[1]])
  moves <- do.call(cbind, lapply(witnesses$bases, c))
  outputs <- witnesses$outputs[rep(seq_along(witnesses$weights), q), , drop = FALSE]
  Reduce(`+`, lapply(seq_along(witnesses$bases), function(k) {
    leverages <- function(step) {
      rowSums(information_along(witnesses, outputs + step * (col(outputs) == k), moves))
    }
    crossprod(witnesses$bases[[k]], (leverages(1e-3) - leverages(-1e-3)) / 2e-3) / 2
  }))
}

# The distances along the unit `paths` at which the penalised deviance has risen by heights^2.
walk_paths <- function(witnesses, paths, heights) {
  n <- length(witnesses$weights)
  moves <- output_moves(witnesses$bases, paths)
  outputs <- witnesses$outputs[rep(seq_len(n), nrow(paths)), , drop = FALSE]
  # The curvature along a path is 1. What the rows do not give of it is the penalty's.
  information <- colSums(information_along(witnesses, outputs, moves))
  excess <- function(log_distance, open) {
    cells <- rep((open - 1L) * n, each = n) + seq_len(n)
    rises <- deviance_rises(
      witnesses$likelihood, outputs[cells, , drop = FALSE],
      moves[cells, , drop = FALSE] * rep(exp(log_distance), each = n), witnesses$weights
    )
    rise <- colSums(matrix(rises, n)) / pmax(information[open], 1) +
      pmax(1 - information[open], 0) * exp(2 * log_distance)
    log(rise / heights[open]^2)
  }
  exp(rising_roots(excess, log(heights), log(separation_rules$farthest * heights)))
}

# The roots, up to `highest`, of rising functions whose slope is about 2. `f(x, open)` evaluates
# those that are still open. Secant steps give way to bisection where they leave the bracket.
rising_roots <- function(f, x, highest) {
  low <- x - 40
  high <- last <- value <- x + Inf
  open <- seq_along(x)
  for (iteration in 1:50) {
    here <- x[open]
    now <- f(here, open)
    slope <- (now - value[open]) / (here - last[open])
    step <- -now / ifelse(is.finite(slope) & slope > 0, slope, 2)
    low[open] <- ifelse(now < 0, here, low[open])
    high[open] <- ifelse(now < 0, high[open], here)
    last[open] <- here
    value[open] <- now
    tried <- pmin(here + pmin(pmax(step, -3), 3), highest[open])
    inside <- tried >= low[open] & tried <= high[open]
    x[open] <- ifelse(inside, tried, (low[open] + high[open]) / 2)
    open <- open[which(abs(x[open] - here) > 1e-3)]
    if (length(open) == 0) break
  }
  x
}
