# Where a curve, or the band around it, crosses some readings. All readings move together, so that
# each round costs one prediction.

# Points over the data's range, even on a linear and on a logarithmic scale.
range_grid <- function(values) {
  ends <- range(values)
  least <- min(values[values > 0], Inf)
  logs <- if (ends[1] >= 0 && least < ends[2]) {
    exp(seq(log(least) - 14 * (ends[1] == 0), log(ends[2]), length.out = 150))
  }
  grid <- c(seq(ends[1], ends[2], length.out = 250), logs)
  sort(unique(pmin(pmax(grid, ends[1]), ends[2])))
}

# For each side of the data, grids that reach ever farther, and ever closer to 0, where many models
# end. A function that can only be `called` may solve an equation up to each point, so it is taken
# neither past 0 nor very far.
outer_grids <- function(values, called) {
  ends <- range(values)
  near <- (1:20) / 100
  reaches <- list(near, c(near, 0.2 * 1.25^(1:20), if (!called) 20 * 3^(1:15)))
  below <- lapply(reaches, function(reach) {
    towards_zero <- if (ends[1] > 0) c(0, ends[1] * c((1:7) / 8, 2^-(4:40)))
    points <- c(ends[1] - diff(ends) * reach, towards_zero)
    points[points >= min(ends[1] - diff(ends) * reach) & (points >= 0 | ends[1] < 0 | !called)]
  })
  list(below, lapply(reaches, function(reach) ends[2] + diff(ends) * reach))
}

# Each bracket has a point `from`, where gap(points, brackets) is at least 0, and a point `to`,
# where it is negative or NA. The result has the first crossing `at`, and the gap's `jump` there.
close_in <- function(gap, from, to) {
  shares <- (0:12) / 12
  brackets <- seq_along(from)
  for (round in 1:3) {
    points <- cbind(from, from + outer(to - from, shares[2:12]), to)
    gaps <- matrix(gap(c(points), rep(brackets, length(shares))), length(from))
    beyond <- cbind(FALSE, is.na(gaps[, 2:12, drop = FALSE]) | gaps[, 2:12, drop = FALSE] < 0, TRUE)
    first <- max.col(beyond, "first")
    sides <- list(cbind(brackets, first - 1), cbind(brackets, first))
    from <- points[sides[[1]]]
    to <- points[sides[[2]]]
  }
  jump <- gaps[sides[[1]]] - gaps[sides[[2]]]
  share <- pmin(pmax(gaps[sides[[1]]] / jump, 0), 1)
  list(at = from + (to - from) * replace(share, is.na(share), 0), jump = jump)
}

# The `reading` and the `estimate` of each point of the grid's range at which the curve meets one.
curve_crossings <- function(curve, grid, readings) {
  means <- curve(grid)
  found <- lapply(readings, function(reading) {
    signs <- sign(means - reading)
    touches <- signs %in% 0 & !c(NA, signs[-length(signs)]) %in% 0
    which(touches | c(signs[-1] * signs[-length(signs)] < 0, FALSE))
  })
  reading <- rep(seq_along(readings), lengths(found))
  left <- as.integer(unlist(found))
  estimate <- grid[left]
  signs <- sign(means[left] - readings[reading])
  open <- which(signs != 0)
  if (length(open) > 0) {
    gap <- function(x, k) signs[open[k]] * (curve(x) - readings[reading[open[k]]])
    ends <- close_in(gap, grid[left[open]], grid[left[open] + 1])
    # At a pole or a step the curve changes sides and never meets the reading.
    meets <- ends$jump <= 0.5 * abs(means[left[open] + 1] - means[left[open]])
    estimate[open] <- ifelse(meets, ends$at, NA)
  }
  data.frame(reading, estimate)[!is.na(estimate), ]
}

# The ends of the stretch around each estimate in which the band holds its reading. band() takes
# points and their numbers of replicates. A side is open if the model or the grid ends first.
band_crossings <- function(band, grid, estimates, readings, replicates) {
  slack <- function(limits, y) pmin(y - limits$lwr, limits$upr - y)
  counts <- unique(replicates)
  on_grid <- split(
    band(rep(grid, length(counts)), rep(counts, each = length(grid))),
    rep(seq_along(counts), each = length(grid))
  )
  brackets <- do.call(rbind, lapply(seq_along(estimates), function(k) {
    outside <- !(slack(on_grid[[match(replicates[k], counts)]], readings[k]) >= 0) %in% TRUE
    below <- max(which(outside & grid < estimates[k]), 0)
    above <- min(which(outside & grid > estimates[k]), length(grid) + 1)
    padded <- c(-Inf, grid, Inf)
    cbind(
      owner = k, to = padded[c(below, above) + 1],
      from = c(min(padded[below + 2], estimates[k]), max(padded[above], estimates[k]))
    )
  }))
  limits <- brackets[, "to"]
  closed <- which(is.finite(limits))
  if (length(closed) > 0) {
    owners <- brackets[closed, "owner"]
    gap <- function(x, k) slack(band(x, replicates[owners[k]]), readings[owners[k]])
    ends <- close_in(gap, brackets[closed, "from"], limits[closed])
    limits[closed] <- ifelse(is.na(ends$jump), ifelse(closed %% 2 == 1, -Inf, Inf), ends$at)
  }
  matrix(limits, ncol = 2, byrow = TRUE)
}
