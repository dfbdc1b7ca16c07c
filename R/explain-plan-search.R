# The search for a plan. Runs are exchanged among fixed candidates, and then among the settings
# around them.

planning <- list(
  candidates = 3000, # hold the whole lattice of seven inputs
  work = 2e9, # operations of one pass, summed over the tries,
  tries = c(3, 200), # within these counts
  sweeps = 20, # of a walk over the ranges, which forgets where it began
  kicked = 4, # runs that a try draws anew
  cheap_check = 0.99 # of the efficiency, which rounding, or a run to test the model, must leave
)

# `criterion_for` gives the criterion for runs in some blocks. The runs that check the model are the
# settings farthest from the best plan of the others.
best_plan <- function(criterion_for, space, candidates, block, checks) {
  n <- length(block)
  criterion <- criterion_for(block)
  best <- search_plan(criterion, space, candidates, n)
  saturated <- max(number_settings(round(cbind(best$x, block), 4))) <= criterion$least
  count <- checks %||% (criterion$kicks && saturated && n > criterion$least + 1)
  if (count > n - criterion$least) {
    levnet_abort(
      "too_few_runs",
      "With these {.arg checks} the model needs at least {criterion$least + count} runs."
    )
  }
  if (count == 0) {
    return(best$x)
  }
  # The last runs of the blocks, in turn.
  spare <- utils::tail(order(stats::ave(seq_len(n), block, FUN = seq_along)), count)
  x <- best$x
  x[-spare, ] <- search_plan(criterion_for(block[-spare]), space, candidates, n - count)$x
  x[spare, ] <- NA
  others <- rbind(candidates, nearby_points(space, best$x, 1 / 4, TRUE))
  others <- others[is.finite(rowSums(criterion$features(others))), , drop = FALSE]
  for (run in spare) {
    gaps <- lapply(asplit(x, 1), function(point) space_distances(space, others, c(point)))
    x[run, ] <- others[which.max(do.call(pmin, c(gaps, na.rm = TRUE))), ]
  }
  is_cheap <- exp(criterion$value(x) - best$value) >= planning$cheap_check
  if (!is.null(checks) || is_cheap) x else best$x
}

# The settings `x` of `n` runs, and their `value`.
search_plan <- function(criterion, space, candidates, n) {
  free <- seq_len(n)
  improve <- function(x, others, tries = 1) {
    pool <- rbind(x, others)
    features <- criterion$features(pool)
    usable <- is.finite(rowSums(features))
    pool <- pool[usable, , drop = FALSE]
    found <- exchange_often(criterion, features[usable, , drop = FALSE], seq_len(n), free, tries)
    list(x = pool[found$design, , drop = FALSE], value = found$value)
  }
  features <- criterion$features(candidates)
  usable <- which(is.finite(rowSums(features)))
  x <- candidates[usable[sample.int(length(usable), n, replace = TRUE)], , drop = FALSE]
  tries <- planning$work / (as.double(length(features)) * (4 * n + ncol(features)))
  best <- improve(
    x, candidates, if (criterion$kicks) min(max(tries, planning$tries[1]), planning$tries[2]) else 1
  )
  for (radius in criterion$radii) {
    for (again in 1:10) {
      moved <- improve(best$x, nearby_points(space, best$x, radius, criterion$kicks))
      settled <- moved$value < best$value + 1e-9
      best <- moved
      if (settled) break
    }
  }
  best
}

# An exchange stops at the first design that no one run can improve. Each further try redraws a few
# runs of the best so far. Of equal designs, the one with more settings can test more.
exchange_often <- function(criterion, features, design, free, tries) {
  best <- criterion$exchange(features, design, free)
  worth <- function(found) {
    settings <- round(take(features, found$design) %*% sqrt(seq_len(ncol(features)) + 1), 8)
    found$value + 1e-8 * length(unique(settings))
  }
  for (try in seq_len(tries - 1)) {
    show_progress()
    count <- if (try %% 10 == 0) length(free) else min(planning$kicked, length(free))
    design <- best$design
    design[free[sample.int(length(free), count)]] <- sample.int(nrow(features), count, TRUE)
    found <- criterion$exchange(features, design, free)
    if (worth(found) >= worth(best) - 1e-10) best <- found
  }
  best
}

# The rows of `x` with one input moved by about `radius`, or to a value of the `lattice`.
nearby_points <- function(space, x, radius, lattice) {
  x <- x[!duplicated(number_settings(x)), , drop = FALSE]
  values <- lattice_values(space)
  counts <- c(space$lower * 0, lengths(space$levels))
  moved <- lapply(seq_along(values), function(j) {
    steps <- if (counts[j] > 0) ceiling(radius * counts[j] / 4) else radius
    steps <- if (lattice || counts[j] > 0) steps else steps * runif(nrow(x))
    near <- c(x[, j] - steps, x[, j] + steps)
    near <- if (counts[j] > 0) pmin(pmax(near, 1), counts[j]) else near
    column <- c(near, if (lattice) rep(values[[j]], each = nrow(x)))
    rows <- x[rep_len(seq_len(nrow(x)), length(column)), , drop = FALSE]
    rows[, j] <- column
    rows
  })
  moved <- do.call(rbind, moved)
  lawful_points(
    space, take(moved, sample.int(nrow(moved), min(nrow(moved), 2 * planning$candidates)))
  )
}

# The runs of a filling plan in the order of `block`. The blocks take turns, and each takes the run
# that is farthest from its own, so each is spread over the region too.
deal_to_blocks <- function(space, x, block) {
  turns <- order(stats::ave(seq_along(block), block, FUN = function(own) ppoints(length(own))))
  gaps <- matrix(Inf, nrow(x), max(block))
  taken <- integer(nrow(x))
  for (run in turns) {
    taken[run] <- which.max(replace(gaps[, block[run]], taken, NA))
    gaps[, block[run]] <- pmin(gaps[, block[run]], space_distances(space, x, x[taken[run], ]))
  }
  x[taken, , drop = FALSE]
}
