# With more columns than rows, the rows span only some directions. A fit in the whole basis knows no
# more of the weights along the others than its decay says: each has the variance s^2 / decay. A
# root of that would have a column for each direction, so it is kept apart from the member's.

# NULL if there are no such directions. Otherwise the `basis`, the positions of the `weights` on the
# columns, and their prior `variance` in the units of a root.
unseen_part <- function(minimum, fit) {
  basis <- numbered_basis(minimum[["basis"]], fit$predictor)
  if (!identical(basis$kind, "whole") || count_basis_inputs(basis) >= nrow(basis$loadings)) {
    return(NULL)
  }
  network <- with_predictor(minimum, fit$predictor)$predictor
  decay <- mean(minimum$decays[input_weights(network)[network$n_columns, ]])
  network <- in_columns(network)
  if (decay > 0) {
    list(
      basis = basis, network = network, weights = input_weights(network),
      variance = 1 / (decay * fit$scaling$y_scale^2)
    )
  }
}

# The members' mean variance from those directions, in units of the noise's. A set of weights moves
# the output as its bias does, times the part of the standardised row that lies outside the basis.
unseen_variance <- function(fit, inputs) {
  if (!is_wide(fit$predictor)) {
    return(0)
  }
  members <- fit_members(fit)
  mean_over(seq_along(members), function(k) {
    unseen <- unseen_part(fit$minima[[k]], fit)
    if (is.null(unseen)) {
      return(0)
    }
    z <- standardise_inputs(inputs$x, fit$scaling)
    outside <- pmax(rowSums(z^2) - rowSums(with_products(z, unseen["basis"])^2), 0)
    firsts <- matrix(0, count_parameters(unseen$network), ncol(unseen$weights))
    firsts[cbind(unseen$weights[1, ], seq_len(ncol(firsts)))] <- 1
    firsts <- rescale_parameters(unseen$network, firsts, fit$scaling)
    gain <- if (unseen$network$size == 0 && ncol(firsts) == 1) {
      fit$scaling$y_scale^2
    } else {
      predictor_variance(unseen$network, inputs, members[[k]]$coefficients, firsts)
    }
    unseen$variance * outside * gain
  }, fit$shares)
}

# The covariance of a fit's coefficients from those directions, in units of the noise's variance.
unseen_covariance <- function(fit) {
  unseen <- unseen_part(fit$minima[[1]], fit)
  if (is.null(unseen)) {
    return(0)
  }
  basis <- unseen$basis
  outside <- diag(1 - seq_len(nrow(basis$loadings)) %in% basis$columns) - tcrossprod(basis$loadings)
  covariance <- diag(0, count_parameters(unseen$network))
  for (set in asplit(unseen$weights, 2)) {
    covariance[set, set] <- unseen$variance * outside
  }
  rescale <- function(values) rescale_parameters(unseen$network, values, fit$scaling)
  rescale(t(rescale(covariance)))
}

# Its diagonal, with no matrix of that size.
unseen_coefficient_variances <- function(fit) {
  unseen <- unseen_part(fit$minima[[1]], fit)
  if (is.null(unseen)) {
    return(0)
  }
  basis <- unseen$basis
  scaling <- fit$scaling
  shares <- pmax(1 - rowSums(basis$loadings^2), 0) / scaling$x_scale^2
  shares[basis$columns] <- 0
  # A bias gives up each weight times its column's centre.
  origin <- rbind(scaling$x_centre / scaling$x_scale)
  shares[1] <- shares[1] + max(sum(origin^2) - sum(with_products(origin, unseen["basis"])^2), 0)
  ones <- rep(1, count_parameters(unseen$network))
  units <- rescale_parameters(
    unseen$network, ones, replace(no_scaling(length(shares)), "y_scale", scaling$y_scale)
  )
  drop(replace(0 * ones, unseen$weights, shares) * units^2 * unseen$variance)
}

# What a new level of a shrunk factor adds to the variance of the function `value` of the outputs.
# It differs from the average as the known ones do, errors and all. They are compared at the mean
# inputs.
level_variance <- function(fit, inputs, scale, value) {
  variance <- 0
  for (name in names(inputs[["averaged"]])) {
    rows <- inputs$averaged[[name]]
    columns <- fit$columns$shrunk[[name]]
    codes <- unique(training_columns(fit, columns))
    typical <- matrix(colMeans(keep_rows(model_inputs(fit)$x, weighted_rows(fit))), 1)
    levels <- list(x = typical[rep(1, nrow(codes)), , drop = FALSE], offset = 0)
    levels$x[, columns] <- codes
    levels$mix <- if (!is.null(inputs$mix)) inputs$mix[rep(rows[1], nrow(codes)), , drop = FALSE]
    spread <- var(value(model_values(fit, levels))) +
      mean(delta_variance(fit, levels, scale, "bayesian"))
    variance <- variance + spread * seq_len(nrow(inputs$x)) %in% rows
  }
  variance
}
