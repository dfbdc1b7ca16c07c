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
  walked <- sqrt(own) * likelihood_reach(fit, inputs, rows, heights, request$scale, scale)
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
likelihood_reach <- function(fit, inputs, rows, heights, scale, sides) {
  training <- model_inputs(fit)
  parts <- lapply(evenly(fit_members(fit), separation_rules$members), function(member) {
    witnesses <- witness_rows(fit, member, training, 2 * scale, sides[["contest"]])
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

# The training rows whose deviance is followed, with their `outputs`, `basis` and `weights`. Of
# many, each is drawn in proportion to how far its deviance could rise, and weighted to make up.
# Among several classes only the deviance of one `contest` is followed, and the rest is taken to be
# quadratic. The cost of a class then hardly grows with their number.
witness_rows <- function(fit, member, training, height, contest = NULL) {
  likelihood <- likelihood_of(fit)
  rows <- which(weighted_rows(fit))
  outputs <- unname(member_values(member, training))
  weights <- row_weights(fit, rep(TRUE, NROW(outputs)))
  if (!is.null(contest)) {
    sides <- contest(outputs)
    likelihood <- binomial_likelihood(new_family("binomial", "logit"))
    training$mix <- sides$mix
    outputs <- sides$log_odds
    weights <- weights * sides$share
  }
  if (length(rows) > separation_rules$rows) {
    variance <- predictor_variance(member$predictor, training, member$coefficients, member$root)
    rise <- function(sign) {
      deviance_rises(likelihood, outputs[rows], sign * height * sqrt(variance[rows]), weights[rows])
    }
    sizes <- pmin(rise(1) + rise(-1), height^2)
    counts <- systematic_sample(sizes, outputs[rows], separation_rules$rows)
    weights[rows] <- weights[rows] * counts
    rows <- rows[counts > 0]
  }
  list(
    likelihood = likelihood, outputs = outputs[rows], weights = weights[rows],
    basis = whitened_rows(member, training, rows, training$mix[rows, , drop = FALSE])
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
# deviance less the linear part, which cancels over the rows and the penalty at a minimum. `moves`
# may have several columns.
deviance_rises <- function(likelihood, outputs, moves, weights) {
  means <- inverse_link(likelihood, outputs)
  # A vanishing probability that underflows must not count as infinite deviance.
  means[which(means < 1e-15)] <- 0
  means <- rep_len(means, length(moves))
  rises <- suppressWarnings(unit_deviances(likelihood, means, c(outputs + moves), weights))
  replace(rises, is.na(rises), Inf)
}

# Fisher's information of the witnesses, were their outputs moved by `shift`. It is 4 times the
# squared slope of the probabilities' roots, which keeps its digits where they are tiny.
witness_information <- function(witnesses, shift = 0) {
  roots <- function(step) {
    sqrt(abs(all_means(witnesses$likelihood, witnesses$outputs + shift + step)))
  }
  4 * witnesses$weights * rowSums(((roots(1e-6) - roots(0)) / 1e-6)^2)
}

# The gradient in u of half the log determinant of the information. It is the step that Firth's
# correction takes against the bias of the estimate, in standard errors.
jeffreys_pull <- function(witnesses) {
  slopes <- (witness_information(witnesses, 1e-3) - witness_information(witnesses, -1e-3)) / 2e-3
  crossprod(witnesses$basis, slopes * rowSums(witnesses$basis^2)) / 2
}

# The distances along the unit `paths` at which the penalised deviance has risen by heights^2.
walk_paths <- function(witnesses, paths, heights) {
  n <- length(witnesses$weights)
  moves <- tcrossprod(witnesses$basis, paths)
  # The curvature along a path is 1. What the rows do not give of it is the penalty's.
  information <- colSums(witness_information(witnesses) * moves^2)
  excess <- function(log_distance, open) {
    moved <- moves[, open, drop = FALSE] * rep(exp(log_distance), each = n)
    rises <- deviance_rises(witnesses$likelihood, witnesses$outputs, moved, witnesses$weights)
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
