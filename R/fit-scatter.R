# A model of how the size of the held-out errors varies. An error over its plain standard deviation
# is Student's t, with the scale exp(basis theta). `rows`, held out or new, is a list of
#   centre    the prediction
#   noise     the noise's plain variance
#   variance  the prediction's variance, rivals included
#   x         the inputs

scatter_prior <- list(
  df = 15, # nearly Gaussian, since an interval is about large errors, but no one row can rule
  steps = c(0.06, 0.15, 0.4), # of the log scale from knot to knot; the evidence picks one
  level = 0.3, # the same for the overall level, and for the trust in the model's own variance
  knots = 9,
  side_knots = 4, # skew needs more rows to show than size does
  rows_per_knot = 10,
  most_inputs = 3,
  doubt = 3 # see side_scale()
)

# Ramps from knot to knot, and a trend, as in noise_basis(). They level off beyond the data.
ramps <- function(values, knots) {
  steps <- outer(values, knots[-length(knots)], "-") / rep(diff(knots), each = length(values))
  steps <- pmin(pmax(steps, 0), 1) - 0.5
  cbind(steps, 3 * rowMeans(steps))
}

place_knots <- function(values, most = scatter_prior$knots) {
  n_knots <- min(most, max(2, length(values) %/% scatter_prior$rows_per_knot))
  unique(quantile(values, seq(0, 1, length.out = n_knots), type = 1, names = FALSE))
}

noise_share <- function(rows) {
  share <- rows$noise / (rows$noise + rows$variance)
  replace(share, is.nan(share), 1)
}

# `side` is -1 below the centre and 1 above. The noise's pattern counts for less where the model's
# own variance is most of the error.
term_basis <- function(term, rows, side) {
  share <- noise_share(rows)
  switch(term$kind,
    level = matrix(1, length(share), 1),
    prediction = sqrt(share) * ramps(rows$centre, term$knots),
    input = sqrt(share) * ramps(column_of(rows$x, term$column), term$knots),
    variance = cbind(term$mean_share - share),
    side = side / 2 * cbind(rep(1, length(share)), ramps(rows$centre, term$knots))
  )
}

log_student <- function(z, scale, df, counts) {
  sum(counts * (dt(0, df, log = TRUE) - (df + 1) / 2 * log1p((z / scale)^2 / df) - log(scale)))
}

# Fisher scoring, whose matrix never changes, and Laplace's approximation of the evidence. `prior`
# has the standard deviation of each of theta.
fit_log_scale <- function(z, counts, basis, prior, start) {
  df <- scatter_prior$df
  information <- crossprod(basis * sqrt(counts)) * 2 * df / (df + 3)
  triangle <- chol(information + diag(1 / prior^2, length(prior)))
  covariance <- chol2inv(triangle)
  theta <- c(start, numeric(length(prior) - length(start)))
  for (iteration in 1:30) {
    squares <- z^2 * exp(-2 * drop(basis %*% theta))
    scores <- (df + 1) * squares / (df + squares) - 1
    step <- drop(covariance %*% (crossprod(basis, counts * scores) - theta / prior^2))
    theta <- theta + step / max(1, abs(step))
    if (max(abs(step)) < 0.003) break
  }
  scales <- exp(drop(basis %*% theta))
  occam <- sum((theta / prior)^2) / 2 + sum(log(prior * diag(triangle)))
  list(
    theta = theta, covariance = covariance, basis = basis, prior = prior, scores = scores,
    standardised = z / scales, evidence = log_student(z, scales, df, counts) - occam
  )
}

# The model with that term, if it raises the evidence by more than `price`.
offer_term <- function(model, term, z, counts, rows, steps = scatter_prior$steps, price = 0) {
  if (length(term$knots) == 1) {
    return(model)
  }
  block <- term_basis(term, rows, sign(z))
  basis <- cbind(model$basis, block)
  fits <- lapply(steps, function(step) {
    fit_log_scale(z, counts, basis, c(model$prior, rep(step, ncol(block))), model$theta)
  })
  best <- fits[[which.max(vapply(fits, `[[`, 0, "evidence"))]]
  best$terms <- c(model$terms, list(term))
  if (best$evidence > model$evidence + price) best else model
}

select_scatter_terms <- function(z, counts, rows) {
  offer <- function(model, term, ...) offer_term(model, term, z, counts, rows, ...)
  level <- scatter_prior$level
  # The level is left nearly free, and charged for as if it had its prior.
  model <- offer(list(evidence = -Inf), list(kind = "level"), 10 * level) |>
    offer(list(kind = "prediction", knots = place_knots(rows$centre))) |>
    offer(list(kind = "variance", mean_share = mean(noise_share(rows))), level) |>
    offer(list(kind = "side", knots = place_knots(rows$centre, scatter_prior$side_knots)))
  fifths <- lapply(seq_len(ncol(rows$x)), function(j) {
    findInterval(rows$x[, j], sort(rows$x[, j])[ceiling(length(z) * 1:4 / 5)], left.open = TRUE)
  })
  left <- which(vapply(fifths, max, 0) > 0)
  # An input must also pay for having been picked among them.
  price <- 1 + log(length(left))
  for (round in seq_len(min(scatter_prior$most_inputs, length(left)))) {
    j <- left[which.max(vapply(fifths[left], unevenness, 0, model$scores))]
    term <- list(kind = "input", column = j, knots = place_knots(rows$x[, j]))
    grown <- offer(model, term, price = price)
    if (length(grown$terms) == length(model$terms)) break
    model <- grown
    left <- setdiff(left, j)
  }
  replace(model, "evidence", model$evidence + log(10))
}

# The score test of a scale that differs between these bins, less its degrees of freedom.
unevenness <- function(bins, scores) {
  sums <- rowsum(cbind((scores - mean(scores)) / max(sd(scores), 1e-8), 1), bins)
  sum(sums[, 1]^2 / sums[, 2] - 1)
}

# A scale known only to within a factor calls for a wider interval. With a variance v of its
# logarithm, Student's t would add 2.4 v at 95%; 3 v allows for the choice of terms too.
side_scale <- function(calibration, rows, side) {
  plain <- sqrt(rows$noise + rows$variance)
  if (is.null(calibration$terms)) {
    return(plain)
  }
  basis <- do.call(cbind, lapply(calibration$terms, term_basis, rows, side))
  doubt <- rowSums((basis %*% calibration$covariance) * basis)
  plain * exp(drop(basis %*% calibration$theta) + scatter_prior$doubt * doubt)
}
