# Held-out predictions come from different fits, and a fit without a row leans against that row's
# class everywhere. Pooled, they rank the classes too badly: a constant model has an AUC of 0. So a
# row is scored by its standing: the share of rows that the fit without it puts below it.

standing_rules <- list(
  comparisons = 2e6, # of a row with another, which sets how many rows all are compared with
  fewest = 16, # of those rows
  batch = 2.5e5 # comparisons that are held in memory together
)

# A column of standings for each class, or one for a single output, given the `held` outputs of
# the rows that carry weight. The fit without a row is taken on the tangent model.
held_out_standings <- function(fit, inputs, held) {
  fitted <- unname(as.matrix(take(population_outputs(fit, inputs), weighted_rows(fit))))
  moves <- as.matrix(if (is_dependent(fit)) held else virtual_predictions(fit)$outputs) - fitted
  moves[!is.finite(moves)] <- 0
  scales <- if (ncol(fitted) == 1) {
    list(list(value = identity))
  } else {
    interval_scales(likelihood_of(fit), fitted[1, , drop = FALSE], "response")
  }
  scores <- function(link) do.call(cbind, lapply(scales, function(one) c(one$value(link))))
  own <- scores(fitted)
  held <- scores(as.matrix(held))
  n <- nrow(fitted)
  member <- fit_members(fit)[[1]]
  used <- which(weighted_rows(fit))
  bases <- function(rows) whitened_outputs(member, inputs, used[rows], ncol(fitted))
  others <- evenly(
    order(own[, 1]), max(standing_rules$comparisons %/% n, standing_rules$fewest)
  )
  m <- length(others)
  other_bases <- bases(others)
  # Rounding must not part rows with equal inputs.
  balance <- function(values, among) {
    gaps <- rep(values, each = m) - among
    colMeans(matrix((gaps > 1e-9) - (gaps < -1e-9), m)) / 2
  }
  changes <- lapply(in_batches(seq_len(n), standing_rules$batch %/% m), function(rows) {
    u <- shortest_steps(bases(rows), moves[rows, , drop = FALSE])
    without <- scores(fitted[rep(others, length(rows)), ] + output_moves(other_bases, u))
    do.call(cbind, lapply(seq_along(scales), function(k) {
      balance(held[rows, k], without[, k]) - balance(own[rows, k], own[others, k])
    }))
  })
  # The standing under the whole fit is exact, so only its change rests on a sample of the rows.
  round((apply(round(own, 9), 2, rank) - 0.5) / n + do.call(rbind, changes), 12)
}

# For each row the shortest u that gives its outputs those `moves`, by Gram and Schmidt's method.
# Leaving a row out moves the coefficients along its own gradients, so this is that step.
shortest_steps <- function(bases, moves) {
  u <- 0 * bases[[1]]
  done <- list()
  for (k in seq_along(bases)) {
    direction <- bases[[k]]
    for (earlier in done) {
      direction <- direction - earlier * rowSums(earlier * direction)
    }
    size <- sqrt(rowSums(direction^2))
    size[size <= 1e-10 * sqrt(rowSums(bases[[k]]^2))] <- Inf
    done[[k]] <- direction / size
    u <- u + done[[k]] * (moves[, k] - rowSums(bases[[k]] * u)) / size
  }
  u
}
