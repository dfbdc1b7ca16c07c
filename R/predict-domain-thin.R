# The domain where the inputs are many for the rows. The cloud is then thin: a new row lies off the
# plane of the others, and beyond their range in some input. So each limit is set by how far the
# training rows lie from the rest.

thin_rules <- list(
  usual_share = 0.95, # of the rows set the margin of the ranges, so that one wild value does not
  most_levels = 1 / 4 # of the rows: more levels would leave no deviation to measure
)

# learn_leverage() with a ridge, which is the cloud's median variance along its axes. It stands for
# the variance in any direction that the rows do not span.
learn_thin_leverage <- function(z, codes) {
  n <- nrow(z)
  crowded <- sum(vapply(codes, max, 0L, 1L)) > thin_rules$most_levels * n
  codes <- if (!crowded) codes
  leverage <- c(category_means(z, c(list(rep(1L, n)), codes)), crowded = crowded)
  if (ncol(z) == 0) {
    return(leverage)
  }
  deviations <- category_deviations(leverage, z, codes)
  axes <- principal_components(list(x = deviations, weights = rep(1, n)), NULL)
  ridge <- max(median(axes$spreads)^2, domain_rules$resolution^2, na.rm = TRUE)
  shares <- axes$spreads^2 / (axes$spreads^2 + ridge)
  leverage[c("root", "ridge")] <- list(axes$loadings * rep(sqrt(shares), each = ncol(z)), ridge)
  distances <- squared_distances(leverage, deviations)
  left_out <- distances / pmax(1 - (leverage$rank + distances) / n, 1 / n)
  c(leverage, list(radius = domain_rules$margin * sqrt(max(left_out, 1))))
}

# The margin of the ranges, as a multiple of half of each. Only the two ends of an input can lie
# outside the range of its other values.
thin_margin <- function(z) {
  ratios <- rep(1, nrow(z))
  for (j in seq_len(if (nrow(z) > 2) ncol(z) else 0)) {
    values <- column_of(z, j)
    for (end in c(which.min(values), which.max(values))) {
      ratio <- range_ratios(values[end], range(values[-end]))
      if (is.finite(ratio)) ratios[end] <- max(ratios[end], ratio)
    }
  }
  domain_rules$margin * quantile(ratios, thin_rules$usual_share, names = FALSE)
}
