# The search for a plan. Runs are exchanged among fixed candidates, and then among the settings
# around them.

planning <- list(
  candidates = 3000, # hold the whole lattice of seven inputs
  work = 1e9, # operations of one pass, summed over the tries,
  tries = c(3, 100), # within these counts
  kicked = 4, # runs that a try draws anew
  cheap_check = 0.99 # of the efficiency, which a run to test the model must leave
)

best_plan <- function(criterion, space, candidates, block, checks) {
  n <- length(block)
  plan <- function(fixed) search_plan(criterion, space, candidates, n, fixed)
  best <- plan(candidates[0, , drop = FALSE])
  saturated <- max(number_settings(round(cbind(best$x, block), 4))) <= criterion$least
  count <- checks %||% (criterion$kicks && saturated && n > criterion$least + 1)
  if (count > n - criterion$least) {
    levnet_abort("too_few_runs", "With these {.arg checks} the model needs at least {criterion$least + count} runs.")
  }
  if (count == 0) {
    return(best$x)
  }
  x <- best$x
  usable <- candidates[is.finite(rowSums(criterion$features(candidates))), , drop = FALSE]
  for (k in seq_len(count)) {
    gaps <- do.call(pmin, lapply(asplit(x, 1), function(point) space_distances(space, usable, c(point))))
    x <- rbind(x, usable[which.max(gaps), ])
  }
  checked <- plan(x[-seq_len(n), , drop = FALSE])
  if (!is.null(checks) || exp(checked$value - best$value) >= planning$cheap_check) checked$x else best$x
}

# The settings `x` of `n` runs, which hold those that are `fixed`, and their `value`.
search_plan <- function(criterion, space, candidates, n, fixed) {
  held <- round(seq(1, n, length.out = nrow(fixed)))
  free <- setdiff(seq_len(n), held)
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
  x[held, ] <- fixed
  tries <- planning$work / (as.double(length(features)) * (4 * n + ncol(features)))
  best <- improve(x, candidates, if (criterion$kicks) min(max(tries, planning$tries[1]), planning$tries[2]) else 1)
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
  worth <- function(found) found$value + 1e-8 * length(unique(round(features[found$design, ] %*% sqrt(seq_len(ncol(features)) + 1), 8)))
  for (try in seq_len(tries - 1)) {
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
  lawful_points(space, take(moved, sample.int(nrow(moved), min(nrow(moved), 2 * planning$candidates))))
}
