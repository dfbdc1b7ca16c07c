# The one model of how the size of errors varies. An error is Student's t with the scale
# exp(basis theta), and the basis is made of `terms`, each with a Gaussian prior. It serves `noise`,
# the calibration, filled rows, the search for mistakes and the test of lack of fit.
#
# `rows`, seen or new, is a list of what the terms read:
#   centre  the prediction
#   x       the inputs
#   share   how much of the error's plain variance is noise, if not all

scatter_rules <- list(
  df = 15, # nearly Gaussian, since an interval is about large errors, but no one row can rule
  steps = c(0.06, 0.15, 0.4), # of the log scale from knot to knot; the evidence picks one
  knots = 9,
  least_mean = 0.01, # of the largest, below which a power of the mean levels off
  doubt = 3 # see scatter_scale()
)

# Ramps from knot to knot, so that the prior is on changes of level, and one more that makes a
# steady trend cheap. They level off beyond the data.
ramps <- function(values, knots) {
  n <- length(values)
  k <- length(knots) - 1
  each <- function(values) rep.int(values, rep.int(n, k))
  steps <- (values - each(knots[-k - 1])) / each(knots[-1] - knots[-k - 1])
  steps <- pmin.int(pmax.int(steps, 0), 1) - 0.5
  `dim<-`(c(steps, 3 * .rowMeans(steps, n, k), use.names = FALSE), c(n, k + 1))
}

place_knots <- function(values, most = scatter_rules$knots) {
  n_knots <- min(most, max(2, length(values) %/% thresholds$least_rows))
  ranks <- pmax.int(ceiling(length(values) * (seq_len(n_knots) - 1) / (n_knots - 1)), 1)
  unique.default(sort.int(unname(values), partial = unique.default(ranks))[ranks])
}

input_term <- function(column, rows, ...) {
  list(kind = "input", column = column, knots = place_knots(rows$x[, column], ...))
}

# A power of the size of the prediction. It levels off below the `least` size, since no noise is 0.
power_term <- function(centre, least = 0) {
  least <- max(least, min(abs(centre)))
  list(kind = "power", least = least, origin = mean(log(pmax.int(abs(centre), least))))
}

# `side` is -1 below the centre and 1 above. The noise's pattern counts for less where the model's
# own variance is most of the error.
term_basis <- function(term, rows, side) {
  ones <- rep(1, length(rows$centre))
  share <- rows$share %||% ones
  sizes <- function() if (is.null(term$sign)) abs(rows$centre) else term$sign * rows$centre
  switch(term$kind,
    level = cbind(ones, deparse.level = 0),
    prediction = sqrt(share) * ramps(rows$centre, term$knots),
    power = cbind(log(pmax.int(sizes(), term$least)) - term$origin),
    input = sqrt(share) * ramps(column_of(rows$x, term$column), term$knots),
    variance = cbind(term$mean_share - share),
    side = side / 2 * cbind(ones, ramps(rows$centre, term$knots), deparse.level = 0)
  )
}

scatter_basis <- function(terms, rows, side) do.call(cbind, lapply(terms, term_basis, rows, side))

log_student <- function(z, scale, df, counts) {
  sum(counts * (dt(0, df, log = TRUE) - (df + 1) / 2 * log1p((z / scale)^2 / df) - log(scale)))
}

# The model of errors `z` of about unit size that has only their level. Each counts that many times.
even_scatter <- function(z, rows, counts = 1, df = scatter_rules$df) {
  model <- list(z = z, rows = rows, counts = rep_len(counts, length(z)), df = df, evidence = -Inf)
  offer_terms(model, list(list(kind = "level")), steps = 1)
}

# The model with those `terms` too, if they raise Laplace's evidence by more than `price`. Their
# prior has the standard deviation among `steps` that is likeliest.
offer_terms <- function(model, terms, price = 0, steps = scatter_rules$steps) {
  terms <- terms[lengths(lapply(terms, `[[`, "knots")) != 1]
  if (length(terms) == 0) {
    return(model)
  }
  basis <- cbind(model$basis, scatter_basis(terms, model$rows, sign(model$z)))
  priors <- matrix(steps, ncol(basis), length(steps), byrow = TRUE)
  priors[seq_along(model$prior), ] <- model$prior %||% 0
  found <- engine_log_scale(model, basis, priors)
  if (!isTRUE(found$evidence > model$evidence + price)) {
    return(model)
  }
  prior <- priors[, found$best]
  information <- crossprod(basis * sqrt(model$counts)) * 2 * model$df / (model$df + 3)
  grown <- list(
    terms = c(model$terms, terms), basis = basis, prior = prior, step = steps[found$best],
    theta = found$theta, evidence = found$evidence, scales = exp(drop(basis %*% found$theta)),
    covariance = chol2inv(chol.default(information + diag(1 / prior^2, length(prior))))
  )
  replace(model, names(grown), grown)
}

# With a power of the prediction, which may pass through 0.
offer_power <- function(model, price) {
  centre <- model$rows$centre
  least <- max(scatter_rules$least_mean * abs(centre), .Machine$double.xmin)
  offer_terms(model, list(power_term(centre, least)), price, steps = 1)
}

# With the inputs along which the scale plainly varies. Each pays for being picked among the others.
offer_inputs <- function(model) {
  x <- model$rows$x
  fifths <- lapply(seq_len(ncol(x)), function(j) {
    sorted <- sort.int(column_of(x, j), method = "quick", index.return = TRUE)
    ends <- findInterval(sorted$x[ceiling(nrow(x) * 1:5 / 5)], sorted$x)
    list(order = sorted$ix, ends = unique.default(ends))
  })
  left <- which(lengths(lapply(fifths, `[[`, "ends")) > 1)
  price <- 1 + log(length(left))
  while (length(left) > 0) {
    squares <- (model$z / model$scales)^2
    scores <- squares / (model$df + squares)
    scores <- (scores - mean(scores)) / max(sd(scores), 1e-8)
    j <- left[which.max(vapply(fifths[left], unevenness, 0, scores))]
    grown <- offer_terms(model, list(input_term(j, model$rows)), price)
    left <- if (length(grown$terms) > length(model$terms)) left[left != j]
    model <- grown
  }
  model
}

# The score test of a scale that differs between some `bins`, less its degrees of freedom. They have
# the `order` of the rows, and their `ends` in it.
unevenness <- function(bins, scores) {
  steps <- function(totals) totals - c(0, totals[-length(totals)])
  sum(steps(cumsum(scores[bins$order])[bins$ends])^2 / steps(bins$ends) - 1)
}

# The scale at some rows. One that is known only to within a factor calls for a wider interval: with
# a variance v of its logarithm, Student's t would add 2.4 v at 95%, and the terms were chosen too.
scatter_scale <- function(model, rows, side = 0, doubt = scatter_rules$doubt) {
  if (is.null(model$terms)) {
    return(1)
  }
  basis <- scatter_basis(model$terms, rows, side)
  exp(drop(basis %*% model$theta) + doubt * rowSums((basis %*% model$covariance) * basis))
}

# All that scatter_scale() needs.
stored_scatter <- function(model) model[c("terms", "theta", "covariance")]

# What a model's scale varies with. `columns` are the names of the inputs.
scatter_variables <- function(model, columns) {
  c(
    if (any(c("prediction", "power") %in% lapply(model$terms, `[[`, "kind"))) "the prediction",
    columns[unlist(lapply(model$terms, `[[`, "column"))]
  )
}
