# What one column says by itself: which of its values lie apart from the rest.

# At most n of these positions, evenly spread.
evenly <- function(positions, n) {
  if (length(positions) <= n) positions else positions[round(seq(1, length(positions), len = n))]
}

most_mistakes <- function(n) min(max(ceiling(suspicion$most_share * n), 2), (n - 1) %/% 3)

# The nines that stand for a missing value: 99, -999, 9999, -999.9, 99999 and the like.
is_code <- function(values) {
  size <- abs(values)
  decade <- 10^ceiling(log10(size))
  shortfall <- log10(decade - size)
  size >= 99 & size < decade & decade - size < 1.001 & abs(shortfall - round(shortfall)) < 1e-3
}

is_skewed <- function(values) {
  above <- values - min(values)
  max(above) > (1 + suspicion$skew) * median(above)
}

# The variables that are plain numbers. A transformed response is blamed on its first.
plain_numbers <- function(fit, names) {
  names[vapply(.subset(fit$data, names), function(x) is.numeric(x) && is.null(dim(x)), NA)]
}

response_column <- function(fit) {
  names <- all.vars(fit$terms[[2]])
  plain_numbers(fit, utils::head(names[names %in% names(fit$data)], 1))
}

# For each value: whether it lies `apart`, beyond a gap in its column; whether it is also `far`,
# because no long tail explains the gap or the rest are positive; whether it is merely in the `tail`
# of a skewed column, where gaps are natural; and whether it is a `code`.
place_values <- function(values) {
  nines <- abs(values) >= 99
  nines[nines] <- is_code(values[nines])
  plain <- if (all(nines)) values else values[!nines]
  centre <- sort(plain, partial = ceiling(length(plain) / 2))[ceiling(length(plain) / 2)]
  distances <- abs(plain - centre)
  typical <- median(distances[distances > 0])
  ends <- column_ends(plain, centre, typical)
  beyond <- function(limits) values < limits[1] | values > limits[2]
  # Nines among long-tailed values are a code only beyond them all.
  rest <- range(plain[plain >= ends$near[1] & plain <= ends$near[2]])
  code <- nines & beyond(rest + c(-1, 1) * suspicion$code_gap * diff(rest))
  apart <- code | beyond(ends$close) & !nines
  stray_sign <- apart & values < 0 & ends$close[1] > 0
  far <- code | stray_sign | beyond(ends$near) & !nines
  tail <- apart & !far & values > centre & is_skewed(values[!far])
  list(apart = apart, far = far, tail = tail, code = code)
}

# The limits of the values that are not apart (`close`), and not far (`near`). The scale
# asinh(distance / typical) is linear among the bulk and logarithmic in the tails, so that skewed
# data and dilution series have even gaps on it.
column_ends <- function(values, centre, typical) {
  if (is.na(typical)) {
    return(list(close = range(values), near = range(values)))
  }
  n <- length(values)
  most <- most_mistakes(n)
  sorted <- sort(values)
  stretched <- asinh((sorted - centre) / typical)
  bulk <- c(most + 1, n - most)
  reach <- max(abs(stretched[bulk]), asinh(1))
  far_gap <- suspicion$far_gap * max(suspicion$few_rows / n, 1)^2
  limit <- function(steps, other) {
    inner <- steps[-length(steps)]
    outer <- steps[-1]
    gaps <- abs(sorted[outer] - sorted[inner]) / abs(sorted[inner] - sorted[other])
    gaps[!is.finite(gaps)] <- 0
    wide <- abs(stretched[outer] - stretched[inner]) > pmax(abs(stretched[inner]), reach)
    last <- function(broken) sorted[steps[match(TRUE, c(broken, TRUE))]]
    c(last(gaps > suspicion$apart_gap), last(wide & gaps > far_gap))
  }
  limits <- cbind(limit(bulk[1]:1, bulk[2]), limit(bulk[2]:n, bulk[1]))
  list(close = limits[1, ], near = limits[2, ])
}
