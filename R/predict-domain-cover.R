# The domain's test of distance, on standardised inputs `z`. The data are covered by balls around
# `anchors`, which are the distinct settings, or a sample of them.

learn_cover <- function(z) {
  anchors <- z[anchor_rows(z), , drop = FALSE]
  # It takes p + 1 neighbours to surround a point in p dimensions, and one more allows for chance.
  k <- min(ncol(z) + 2, nrow(anchors) - 1)
  reaches <- pmax(engine_neighbour_distances(anchors, k), domain_rules$least_reach)
  # The search stops at the first ball that holds a row, so the largest go first.
  largest <- order(reaches, decreasing = TRUE)
  cover <- list(
    anchors = anchors[largest, , drop = FALSE], reaches = reaches[largest],
    slack = apply(anchors, 2, level_slack)
  )
  cover_the_rest(cover, z)
}

# The farthest of the rows that a sample misses become anchors too, and the balls grow to hold any
# others. So every training row is inside, and the number of anchors has a limit.
cover_the_rest <- function(cover, z) {
  ratios <- engine_reach_ratios(z, cover)
  missed <- order(ratios, decreasing = TRUE)[seq_len(sum(ratios > 1))]
  added <- utils::head(missed, domain_rules$most_anchors)
  growth <- max(ratios[setdiff(missed, added)] * (1 + 1e-9), 1)
  cover$anchors <- rbind(cover$anchors, z[added, , drop = FALSE])
  cover$reaches <- growth * c(cover$reaches, rep(median(cover$reaches), length(added)))
  cover
}

# A row for each setting. A hash of the setting picks the sample, so the rows' order plays no part.
anchor_rows <- function(z) {
  keys <- drop(round(z / domain_rules$resolution) %*% generic_weights(ncol(z)))
  rows <- which(!duplicated(keys))
  utils::head(rows[order((1e3 * keys[rows]) %% 1)], domain_rules$most_anchors)
}

# An input that is set to a few levels, each at several settings, is meant to be read between them.
# So half of the step between its levels is no distance.
level_slack <- function(values) {
  runs <- rle(sort.int(values, method = "quick"))
  steps <- diff(runs$values)
  nearest <- pmin.int(c(steps, Inf), c(Inf, steps))
  max(nearest[runs$lengths > 1 & is.finite(nearest)], 0) / 2
}
