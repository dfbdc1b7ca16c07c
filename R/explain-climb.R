# The search for the best settings. Several climbers go uphill side by side, so that each step is
# one prediction. They need no more than values, and so can follow the rim of the domain.

climbing <- list(
  samples = 700, climbers = 10, steps = 60,
  apart = 0.12, # of the ranges: closer starts would share a hill
  strides = 2^(-3:2), # along the slope, as multiples of the last stride
  carries = c(0.5, 1, 3), # along the last two moves, which follows a ridge
  leaps = 12, # at random
  shortest = 1e-6
)

# Up to `count` of the rows, best first, none `apart` or closer to an earlier one.
best_apart <- function(space, x, scores, count, apart) {
  left <- order(scores, decreasing = TRUE, na.last = NA)
  chosen <- integer()
  while (length(left) > 0 && length(chosen) < count) {
    chosen <- c(chosen, left[1])
    left <- left[space_distances(space, x[left, , drop = FALSE], x[left[1], ]) > apart]
  }
  chosen
}

# From the rows of `x`, the `points` where the climbers end, and their `scores`.
climb <- function(space, x, score) {
  scores <- score(space_rows(space, x))
  before <- older <- x
  strides <- rep(0.1, nrow(x))
  for (step in seq_len(climbing$steps)) {
    on <- which(strides > climbing$shortest)
    if (length(on) == 0) break
    trials <- trial_points(space, take(x, on), take(older, on), scores[on], strides[on], score)
    owners <- rep_len(on, nrow(trials))
    gains <- trial_gains(space, trials, scores[owners], score)
    best <- order(gains, decreasing = TRUE)
    best <- best[gains[best] > 0 & !duplicated(owners[best])]
    moved <- owners[best]
    older <- before
    before <- x
    x[moved, ] <- trials[best, ]
    scores[moved] <- scores[moved] + gains[best]
    lengths <- sqrt(rowSums((x - before)[, seq_along(space$lower), drop = FALSE]^2))
    strides <- pmin(pmax(1.5 * lengths, strides / 3), 0.5)
  }
  list(points = x, scores = scores)
}

# In blocks that each have a row for every climber.
trial_points <- function(space, x, older, scores, strides, score) {
  numbers <- seq_along(space$lower)
  leaps <- take(x, rep(seq_len(nrow(x)), climbing$leaps))
  noise <- rnorm(nrow(leaps) * length(numbers)) * (runif(nrow(leaps) * length(numbers)) < 0.7)
  leaps[, numbers] <- leaps[, numbers] + noise * strides / sqrt(length(numbers))
  # However short the stride, a whole number tries its neighbours.
  for (j in space$whole) {
    steps <- sample(-1:1, nrow(leaps), TRUE, c(1, 2 * length(space$whole), 1))
    leaps[, j] <- leaps[, j] + steps / max(space$upper[[j]] - space$lower[[j]], 1)
  }
  leaps <- draw_levels(space, leaps, 0.3 / max(length(space$levels), 1))
  if (length(numbers) == 0) {
    return(leaps)
  }
  uphill <- uphill_directions(space, x, scores, score)
  along <- function(multiple, direction) {
    x[, numbers] <- x[, numbers] + multiple * direction
    x
  }
  obey_rules(space, do.call(rbind, c(
    lapply(climbing$strides, along, uphill * strides),
    lapply(climbing$carries, along, (x - older)[, numbers]), list(leaps)
  )))
}

# Of unit length, and not through a bound.
uphill_directions <- function(space, x, scores, score) {
  own <- x[, seq_along(space$lower), drop = FALSE]
  slopes <- space_slopes(space, x, score, scores)
  slopes[own <= 0 & slopes < 0 | own >= 1 & slopes > 0] <- 0
  slopes / pmax(sqrt(rowSums(slopes^2)), .Machine$double.xmin)
}

# 0 for a trial that is no better, or is not allowed.
trial_gains <- function(space, trials, scores, score) {
  rows <- space_rows(space, trials)
  gains <- score(rows) - scores
  better <- which(gains > 0 & is.finite(gains) & keeps_rules(space, rows))
  if (length(better) > 0) {
    better <- better[is_in_domain(space, variable_rows(rows, better))]
  }
  replace(numeric(length(gains)), better, gains[better])
}

# The ends that are distinct optima, best first: each has a dip between it and every better one.
distinct_optima <- function(space, ends, score, noise) {
  kept <- integer()
  shares <- (1:7) / 8
  for (k in best_apart(space, ends$points, ends$scores, Inf, climbing$apart / 2)) {
    is_joined <- function(better) {
      pair <- ends$points[c(k, better), , drop = FALSE]
      line <- pair[rep(2, length(shares)), , drop = FALSE]
      numbers <- seq_along(space$lower)
      line[, numbers] <- cbind(shares, 1 - shares) %*% pair[, numbers, drop = FALSE]
      isTRUE(all(score(space_rows(space, line)) >= ends$scores[k] - noise))
    }
    if (!any(vapply(kept, is_joined, NA))) kept <- c(kept, k)
  }
  kept
}

# What stops the best point from going on uphill: the inputs at a bound, or the domain's rim.
edges_met <- function(space, x, score) {
  if (length(space$lower) == 0) {
    return(character())
  }
  own <- x[, seq_along(space$lower)]
  bounded <- names(space$lower)[(own < 1e-6 | own > 1 - 1e-6) & space$upper > space$lower]
  here <- score(space_rows(space, x))
  x[, seq_along(own)] <- own + 0.02 * uphill_directions(space, x, here, score)
  beyond <- space_rows(space, obey_rules(space, x))
  c(bounded, if (isTRUE(score(beyond) > here) && !is_in_domain(space, beyond)) NA)
}
