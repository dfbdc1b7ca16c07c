# Whether a network finds structure in a fit's residuals, on the fit's tangent plane.

n_residual_draws <- 1999 # a p-value of 0.05 then has a standard error of 0.005
least_signs <- 20 # fewer rows have too few patterns of signs, and take Gaussian noise instead
most_signs <- 200 # more rows share signs at random, which is as valid and costs no more
most_tested_rows <- 20000 # what these cannot show is under a thirtieth of the noise
least_tested_df <- 2 # one has a size but no shape
trend_odds <- 7 # weights cost power where a misfit is large at one end, so they need good evidence

network_test <- function(fit, replicates) {
  rows <- which(replicates$original)
  if (length(rows) > most_tested_rows) {
    rows <- sort(sample(rows, most_tested_rows))
  }
  trial <- network_trial(fit, replicates, rows)
  if (trial$df < least_tested_df) {
    levnet_abort("untestable", c(
      "The fit leaves {count_of(trial$df, 'degree')} of freedom, and a test against a network needs
       {least_tested_df}.",
      i = "Measure more rows, or repeat some."
    ))
  }
  exact <- is_exact(fit)
  if (!exact && is.null(known_variance(likelihood_of(fit)))) {
    trial <- reweigh(trial, noise_trend(trial))
  }
  gains <- term_gains(trial, draw_residuals(trial, known_variance(likelihood_of(fit))))
  if (exact || all(gains == -Inf)) {
    gains[] <- 0
  }
  # Each term is set against the best term of each draw, which allows for having tried them all.
  best <- row_maxima(gains)
  terms <- data.frame(
    input = colnames(gains), gain = gains[1, ],
    p.value = vapply(gains[1, ], function(gain) mean(best >= gain), 0), row.names = NULL
  )
  terms <- `rownames<-`(terms[order(-terms$gain), ], NULL)
  list(
    method = "Lack-of-fit test against a network", statistic = c(`log evidence` = best[1]),
    p.value = terms$p.value[1], input = terms$input[1], inputs = terms,
    notes = if (length(rows) < sum(replicates$original)) {
      paste("The test used", length(rows), "rows, drawn at random.")
    }
  )
}

# A dispersion that rests on these residuals is not known.
known_variance <- function(likelihood) if (is.null(likelihood$nuisance)) likelihood$dispersion

# All that the test needs of some of the rows that carry weight.
network_trial <- function(fit, replicates, rows) {
  inputs <- Filter(function(x) any(x != x[1]), lapply(replicates$inputs, `[`, rows))
  if (length(inputs) == 0) {
    levnet_abort("untestable", "No input varies, so there is no structure for the model to miss.")
  }
  reweigh(list(
    inputs = inputs, prediction = unname(fitted_outputs(fit))[rows],
    residuals = unname(scaled_residuals(fit))[rows], plane = fitted_directions(fit, rows),
    scale = row_scales(fit, rows)
  ), 1)
}

# The eigenvectors of the hat matrix that the fit follows more than halfway. What a decay holds back
# is left for the test to find. A committee's is near the mean of its first few members'.
fitted_directions <- function(fit, rows) {
  members <- utils::head(fit_members(fit), 5)
  half <- do.call(cbind, lapply(members, function(member) {
    jacobian_rows(fit, member, rows) %*% member$root
  }))
  spectrum <- eigen(crossprod(half), symmetric = TRUE)
  least <- if (is_penalised(fit)) length(members) * length(rows) / count_used(fit) / 2 else 1e-10
  plane <- half %*% spectrum$vectors[, spectrum$values > least, drop = FALSE]
  if (is_grouped(fit)) independent_part(cbind(effect_columns(fit, rows), plane)) else plane
}

independent_part <- function(x) keep_columns(x, independent_columns(x, rep(1, nrow(x)), 1e-7))

# The directions of the effects that vary. Off them, the test rests on contrasts within groups.
effect_columns <- function(fit, rows) {
  terms <- Filter(function(term) fit$variances$components[term$component] > 0, effect_terms(fit))
  if (sum(vapply(terms, `[[`, 0, "n_levels")) > policy$most_parameters) {
    levnet_abort("too_large", "A test against a network allows {policy$most_parameters} effects.")
  }
  slopes <- if (is_nls(fit)) take(scaled_jacobian(fit), rows) else cbind(row_scales(fit, rows))
  levels <- lapply(groupings(fit), function(grouping) grouping$level[weighted_rows(fit)][rows])
  do.call(cbind, lapply(terms, function(term) {
    outer(levels[[term$grouping]], seq_len(term$n_levels), `==`) * drop(slopes %*% term$direction)
  }))
}

# Some rows of sqrt(w) Z. A network's whole Jacobian may not fit in memory. A formula's is narrow,
# and a term such as max(x) needs all the rows.
jacobian_rows <- function(fit, member, rows) {
  if (!has_hidden_units(fit)) {
    return(take(scaled_jacobian(fit, member), rows))
  }
  frame <- take(fit$model, which(weighted_rows(fit))[rows])
  member_jacobian(member, predictor_inputs(fit$predictor, fit, frame)) * row_scales(fit, rows)
}

row_scales <- function(fit, rows) rep_len(root_weights(fit), count_used(fit))[rows]

# The trial for noise of that relative `spread`, with an orthonormal plane and residuals off it.
reweigh <- function(trial, spread) {
  trial$plane <- qr.Q(qr(trial$plane / spread))
  trial$residuals <- drop(off_plane(trial$residuals / spread, trial$plane))
  trial$scale <- trial$scale / spread
  trial$df <- nrow(trial$plane) - ncol(trial$plane)
  trial
}

# r / sqrt(1 - h), whose variance is that of the noise.
equalised_residuals <- function(trial) {
  trial$residuals / sqrt(pmax(1 - rowSums(trial$plane^2), 1e-8))
}

# A fit spreads the noise of its noisiest rows over the others as a smooth curve, which looks like
# structure. So the rows are weighted by any steady trend of the noise along one input or the
# prediction. A freer model of the noise would explain away the structure too.
noise_trend <- function(trial) {
  errors <- equalised_residuals(trial)
  along <- c(Filter(is.numeric, trial$inputs), list(trial$prediction))
  rows <- list(centre = trial$prediction, x = vapply(along, rank, errors))
  even <- even_scatter(errors / sqrt(max(mean(errors^2), .Machine$double.xmin)), rows)
  trends <- lapply(seq_along(along), function(j) {
    offer_terms(even, list(input_term(j, rows, most = 2)), log(trend_odds * length(along)))
  })
  trends[[which.max(vapply(trends, `[[`, 0, "evidence"))]]$scales
}

# The wild bootstrap: each row keeps the size of its residual and takes a random sign, so uneven
# noise and outliers are in the draws too. This gives a function for their components `along` some
# directions, and their `totals` of squares off the plane. The first is the residuals as they are.
draw_residuals <- function(trial, dispersion) {
  sizes <- equalised_residuals(trial)
  bundles <- sample(rep_len(seq_len(most_signs), length(sizes)))
  factors <- matrix(rnorm(max(bundles) * n_residual_draws), ncol = n_residual_draws)
  if (length(sizes) < least_signs) {
    sizes[] <- 1
  } else {
    factors <- sign(factors)
    # Where events are rare, the residuals of rows without one understate the noise.
    sizes <- ifelse(sizes < 0, -1, 1) * sqrt(sizes^2 + dispersion %||% 0)
  }
  along <- function(directions) {
    drawn <- t(rowsum(directions * sizes, bundles)) %*% factors
    cbind(crossprod(directions, trial$residuals), drawn)
  }
  totals <- c(sum(trial$residuals^2), crossprod(rowsum(sizes^2, bundles), factors^2))
  list(along = along, totals = pmax(totals - colSums(along(trial$plane)^2), 1e-10 * totals))
}

# A column for each term and a row for each set of residuals: the gain of the term's best layer.
term_gains <- function(trial, draws) {
  terms <- network_terms(trial$inputs, trial$prediction)
  priors <- proportions(vapply(terms, `[[`, 0, "prior"))
  gains <- Map(function(term, prior) {
    best <- rep(-Inf, length(draws$totals))
    for (units in weigh_layers(term$layers(), trial$scale)) {
      layer <- layer_spectrum(units, trial$plane)
      if (length(layer$variances) > 0) {
        shares <- draws$along(layer$directions)^2 / rep(draws$totals, each = ncol(layer$directions))
        best <- pmax(best, evidence_gain(shares, layer$variances, trial$df))
      }
    }
    best + log(prior)
  }, terms, priors)
  do.call(cbind, setNames(gains, vapply(terms, `[[`, "", "name")))
}

# A misfit may be of one size throughout, or grow with the noise. Under uneven weights a layer of
# the first kind cannot reach the lightest rows, so both are tried.
weigh_layers <- function(layers, scale) {
  c(lapply(layers, `*`, scale), if (max(scale) > 2 * min(scale)) layers)
}
