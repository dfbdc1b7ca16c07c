# Hidden layers with fixed input weights, to try on a fit's residuals. Only their output weights are
# free, so under a decay each is a linear smoother.

# Pairs grow as the square of the inputs, and indicators with the levels of a factor.
most_paired_inputs <- 8
most_indicators <- 12

# For each term, its `name`, its share of the `prior`, and a function that builds its `layers`.
# Single inputs, pairs and the prediction have the odds 4:2:1, so the simplest account wins a tie.
network_terms <- function(inputs, prediction) {
  term <- function(name, prior, layers) list(name = name, prior = prior, layers = layers)
  singles <- lapply(names(inputs), function(name) {
    term(name, 4 / length(inputs), function() input_layers(inputs[[name]]))
  })
  if (length(inputs) == 1) {
    return(singles)
  }
  paired <- strongest_inputs(inputs, prediction)
  coarse <- lapply(inputs[paired], function(x) scale(coarse_units(x), scale = FALSE))
  pairs <- utils::combn(paired, 2, simplify = FALSE, function(pair) {
    term(paste(pair, collapse = ":"), 2 / choose(length(paired), 2), function() {
      list(unit_products(coarse[[pair[1]]], coarse[[pair[2]]]))
    })
  })
  c(singles, pairs, list(term("(prediction)", 1, function() input_layers(prediction))))
}

# Wide units on the ranks, the values and, over a decade or more, their logarithms. The difference
# of two neighbouring units is a bump, and those find a ripple or a narrow peak.
input_layers <- function(x) {
  if (is.factor(x)) {
    return(list(indicators(x)))
  }
  ranks <- rank(x)
  bumps <- function(n) t(diff(t(tanh_units(ranks, n + 1, 1.5 * n))))
  scales <- c(list(ranks, x), if (min(x) > 0 && max(x) > 10 * min(x)) list(log(x)))
  c(lapply(scales, tanh_units, 6, 2), list(bumps(8), bumps(20)))
}

coarse_units <- function(x) if (is.factor(x)) indicators(x) else tanh_units(rank(x), 3, 2)

# Units at even steps along the range of x, which is the unit of their slope.
tanh_units <- function(x, n_units, slope) {
  position <- (x - min(x)) / max(diff(range(x)), .Machine$double.xmin)
  tanh(slope * outer(position, (seq_len(n_units) - 0.5) / n_units, "-"))
}

indicators <- function(x) {
  1 * outer(as.integer(x), utils::head(order(-tabulate(x)), most_indicators), "==")
}

unit_products <- function(a, b) {
  a[, rep(seq_len(ncol(a)), ncol(b)), drop = FALSE] * b[, rep(seq_len(ncol(b)), each = ncol(a))]
}

# Chosen by the prediction and not by the residuals, so the choice does not bias the test.
strongest_inputs <- function(inputs, prediction) {
  if (length(inputs) <= most_paired_inputs) {
    return(names(inputs))
  }
  unexplained <- vapply(inputs, function(x) {
    sum(qr.resid(qr(cbind(1, coarse_units(x))), prediction)^2)
  }, 0)
  names(inputs)[sort(order(unexplained)[seq_len(most_paired_inputs)])]
}

# Orthonormal `directions` that a layer adds to the `plane`, with their `variances` under a common
# decay, as shares of the largest. The rest are rounding, or too weak for any decay to let through.
layer_spectrum <- function(units, plane) {
  added <- off_plane(units, plane)
  spectrum <- eigen(crossprod(added), symmetric = TRUE)
  values <- spectrum$values
  kept <- values > max(1e-5 * values[1], 1e-14 * sum(units^2))
  axes <- sweep(spectrum$vectors[, kept, drop = FALSE], 2, sqrt(values[kept]), "/")
  list(directions = added %*% axes, variances = values[kept] / values[1])
}

off_plane <- function(x, plane) x - plane %*% crossprod(plane, x)

# The logarithm of the evidence for a layer over that for none, at the best of some decays and with
# the noise at its likeliest. `shares` has a column for each set of residuals, with the share of
# their squares in each direction, and `df` is their degrees of freedom.
evidence_gain <- function(shares, variances, df) {
  signal <- outer(variances, 10^seq(-0.5, 4, by = 0.5))
  left <- pmax(1 - crossprod(signal / (1 + signal), shares), .Machine$double.eps)
  row_maxima(t(-df * log(left) - colSums(log1p(signal)))) / 2
}
