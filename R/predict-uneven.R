# Least squares takes the noise to be the same in all rows. Where it is not, the estimate of g'theta
# has the variance sum(a_i v_i), where a_i is the square of row i's pull on it and v_i is that row's
# variance. A profile is then followed to a tau that is larger or smaller in proportion.

uneven_rules <- list(
  powers = (0:12) / 8, # of the mean, in the standard deviation: 1 is a constant relative error
  least_mean = 0.01, # of the largest: no noise is 0
  odds = 10 # that it takes to leave the interval of nls()
)

# The rows' possible `variances`, a column for each, in units of sigma^2, with their `chances`. NULL
# where the noise seems even, or where the fit is no formula with a calibrated band. A power of the
# mean shows in fewer rows than the band's freer shapes do, so it comes first.
uneven_noise <- function(fit) {
  if (!is_nls(fit) || default_method(fit) != "calibrated" || !has_intervals(fit)) {
    return(NULL)
  }
  (if (is.null(fit[["noise_model"]])) power_noise(fit)) %||% calibrated_noise(fit)
}

# By the restricted likelihood of each power on the tangent model.
power_noise <- function(fit) {
  sizes <- abs(unname(fitted_outputs(fit)))
  logs <- log(pmax(sizes, uneven_rules$least_mean * max(sizes)))
  if (length(sizes) < calibration_rules$least_rows || !all(is.finite(logs))) {
    return(NULL)
  }
  rows <- evenly_spaced(seq_along(sizes), calibration_rules$most_rows)
  shapes <- exp(outer(logs - mean(logs[rows]), 2 * uneven_rules$powers))
  basis <- take(scaled_jacobian(fit), rows) %*% fit$roots[[1]]
  residuals <- unname(scaled_residuals(fit))[rows]
  fits <- apply(take(shapes, rows), 2, function(shape) {
    again <- .lm.fit(basis / sqrt(shape), residuals / sqrt(shape))
    df <- length(rows) - again$rank
    variance <- sum(again$residuals^2) / df
    c(variance, -df / 2 * log(variance) - sum(log(abs(diag(again$qr)[seq_len(again$rank)]))))
  })
  odds <- exp(fits[2, ] - max(fits[2, ]))
  if (isTRUE(mean(odds[-1]) > uneven_rules$odds * odds[1])) {
    variances <- t(t(shapes) * fits[1, ]) / fit_sigma(fit)^2
    list(variances = variances, chances = proportions(odds), along = "the prediction")
  }
}

calibrated_noise <- function(fit) {
  calibration <- fit_calibration(fit)
  x <- keep_rows(input_matrix(fit$predictor, model_inputs(fit)), weighted_rows(fit))
  along <- noise_variables(calibration, colnames(x))
  if (length(along) > 0) {
    noise <- fit_sigma(fit)^2 / row_weights(fit)
    rows <- list(
      centre = unname(fitted_outputs(fit)), noise = noise, x = x,
      variance = noise * fit$tangent$leverages
    )
    variances <- cbind(local_noise(calibration, rows, fit$df.residual)^2)
    list(variances = variances, chances = 1, along = along)
  }
}

# What a calibration's noise varies with. `columns` are the names of the inputs.
noise_variables <- function(calibration, columns) {
  terms <- calibration$terms
  c(
    if ("prediction" %in% lapply(terms, `[[`, "kind")) "the prediction",
    columns[unlist(lapply(terms, `[[`, "column"))]
  )
}

# For each row of `slopes`, which is the gradient of a quantity, the tau at which its interval ends.
# Each possible noise gives Student's t of another scale, and this is the quantile of their mixture.
profile_reaches <- function(fit, slopes, level, calibrated) {
  df <- test_df(fit)
  plain <- t_quantile(level, df)
  noise <- if (calibrated) uneven_noise(fit)
  if (is.null(noise)) {
    return(rep(plain, nrow(slopes)))
  }
  pulls <- tcrossprod(scaled_jacobian(fit) %*% fit$roots[[1]], slopes %*% fit$roots[[1]])^2
  apply(pulls, 2, function(pull) {
    scales <- sqrt(colSums(pull * noise$variances) / sum(pull))
    if (!isTRUE(min(scales) > 0)) {
      return(plain)
    }
    excess <- function(tau) sum(noise$chances * pt(tau / scales, df)) - (1 + level) / 2
    uniroot(excess, plain * range(scales) * c(0.99, 1.01), tol = 1e-10)$root
  })
}
