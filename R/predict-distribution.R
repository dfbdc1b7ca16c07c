# The predictive distribution, which is under every interval, plot and adapter.

default_method <- function(fit) {
  # A formula has no search for refits to see, so its virtual errors serve.
  by_formula <- is_nls(fit) && !identical(fit$specification$control$refits, 0L) &&
    likelihood_of(fit)$plain && !is_dependent(fit)
  corrected <- !is.null(fit$calibration %||% fit[["found"]])
  if (corrected || by_formula) "calibrated" else plain_method(fit)
}

# A linear model that only just beat some networks is no surer than they are.
plain_method <- function(fit) {
  contested <- length(fit$rivals$minima) > 1 || !is.null(fit$rivals$bend)
  if (has_hidden_units(fit) || contested) "minima" else "delta"
}

# A distribution for each of the `scales` of the outputs, as from interval_scales(). It has for each
# row the `centre`, with its `variance` and `df` and, given the `noise` variance, the distribution
# of a new `observation`. `request` holds the `method`, the `vcov`, the noise's `scale` and `df`,
# and any `places` of the rows and `filling` of their holes. The variance is the sum of
#   own      from the error of the coefficients, which the calibration scales with the noise
#   rivals   from the gap to the other minima
#   drift    of the truth, outside the domain
#   filling  from the error of filled inputs, which a new observation sees as more noise
predictive_distributions <- function(fit, inputs, outputs, request, noise = NULL,
                                     scales = function(outputs) list(list(value = identity))) {
  require_full_rank(fit)
  # On a classed list every `$` looks for a method, which is much of the cost of one row.
  fit <- unclass(fit)
  if (request$method == "calibrated" && !is.null(fit[["found"]])) {
    return(list(found_distribution(fit$found, inputs, outputs, request, noise)))
  }
  if (request$method == "calibrated") {
    fit$calibration <- fit_calibration(fit)
  }
  at <- function(inputs, outputs, noise) {
    lapply(scales(outputs), model_distribution, fit, inputs, unname(outputs), request, noise)
  }
  if (!is.null(noise)) {
    noise <- rep_len(noise + filling_variance(request$filling, outputs), length(outputs))
  }
  distributions <- at(inputs, outputs, noise)
  places <- if (!keeps_own_band(fit)) request$places
  clamped <- clamped_rows(fit, places)
  if (!is.null(clamped)) {
    # The rows themselves have already drawn any warning.
    inner <- suppressWarnings({
      inputs <- model_inputs(fit, clamped$variables)
      at(inputs, model_values(fit, inputs), noise[clamped$rows])
    })
    distributions <- Map(at_least_as_wide, distributions, inner, list(clamped$rows))
  }
  Map(distributions, scales(outputs), f = function(distribution, scale) {
    drift <- drift_variance(fit, places, scale)
    drift[is.na(drift)] <- 0
    distribution$variance <-
      distribution$variance + drift + filling_variance(request$filling, outputs, scale$value)
    for (side in intersect(c("lower", "upper"), names(distribution$observation))) {
      distribution$observation[[side]] <- sqrt(distribution$observation[[side]]^2 + drift)
    }
    distribution
  })
}

# The part that the model and its rivals give, on one `scale`.
model_distribution <- function(scale, fit, inputs, outputs, request, noise) {
  inputs$mix <- scale$mix
  inputs$own <- scale[["own"]]
  own <- delta_variance(fit, inputs, request$scale, request$vcov)
  rivals <- list(variance = 0)
  if (request$method != "delta") {
    rivals <- rival_spread(fit, inputs, outputs, scale$value)
  }
  own <- own + level_variance(fit, inputs, request$scale, scale$value)
  plain <- list(centre = scale$value(outputs), variance = own + rivals$variance, df = request$df)
  if (is_dependent(fit)) {
    plain <- dependent_distribution(plain, fit, inputs, request, noise)
    noise <- if (!is.null(noise)) plain$observation$lower^2 - plain$variance
  } else if (!is.null(noise)) {
    # The cap keeps a prediction interval wider than the confidence interval.
    seen <- fit$rivals$seen * fit$rivals$gap * noise_spread(noise, request$scale)^2
    seen <- pmin(seen, noise / 2, na.rm = TRUE)
    plain <- with_observation(plain, own + pmax(rivals$variance - seen, 0) + noise)
  }
  if (request$method == "calibrated") calibrate(plain, fit, inputs, noise, own, rivals) else plain
}

# A new observation also has the effects that it does not share with the data. Under a link they
# count as an error of its mean. The parts of a variance rest on the same components, so their
# relative errors add.
dependent_distribution <- function(plain, fit, inputs, request, noise) {
  own_df <- request$df == test_df(fit)
  if (own_df && !is.null(fit$variances$points$roots)) {
    plain$df <- contrast_df(fit, model_jacobian(fit, inputs))
  }
  if (is.null(noise) && !identical(request$interval, "prediction")) {
    return(plain)
  }
  new <- observation_variance(fit, inputs, noise %||% 0, request$scale)
  total <- plain$variance + new$variance
  df <- (total / (plain$variance / sqrt(plain$df) + new$variance / sqrt(new$df)))^2
  df <- if (own_df) replace(df, is.na(df), request$df) else request$df
  if (is.null(noise)) {
    return(replace(plain, c("variance", "df"), list(total, df)))
  }
  with_observation(plain, total, df)
}

# The `outputs` of least squares err as those of the fit that `found` the dependence do, and by the
# gap between the two, which is independent of that (Hausman's lemma).
found_distribution <- function(found, inputs, outputs, request, noise) {
  own <- replace(request, names(default_request(found)), default_request(found))
  noise <- if (!is.null(noise)) noise * (own$scale / request$scale)^2
  theirs <- unname(model_values(found, inputs))
  distribution <- predictive_distributions(found, inputs, theirs, own, noise)[[1]]
  gap <- (unname(outputs) - theirs)^2
  shape <- distribution$observation
  variance <- distribution$variance + gap
  plain <- list(centre = unname(outputs), variance = variance, df = distribution$df)
  if (is.null(shape)) plain else with_observation(plain, shape$lower^2 + gap, shape$df)
}

# An observation is Student's t on each side of its `centre`, with the scales `lower` and `upper`,
# and lies `below` it with that probability.
with_observation <- function(distribution, variance, df = distribution$df) {
  c(distribution, list(observation = list(
    centre = distribution$centre, lower = sqrt(variance), upper = sqrt(variance), df = df,
    below = 0.5
  )))
}

# One probability, or one for each row.
observation_quantile <- function(distribution, p) {
  shape <- distribution$observation
  down <- qt(pmin(p / shape$below, 1) / 2, shape$df)
  up <- -qt(pmin((1 - p) / (1 - shape$below), 1) / 2, shape$df)
  # One of the two is 0, which an infinite scale must not multiply.
  distances <- (if (any(down != 0)) shape$lower * down else 0) +
    (if (any(up != 0)) shape$upper * up else 0)
  respect_bound(shape$centre + distances, distribution$lowest)
}

# Where 0 is a bound, what lies below the `lowest` response is squeezed smoothly into the room above
# 0, so that no coverage is lost. If that response is 0, it becomes the chance of exactly 0.
respect_bound <- function(values, lowest) {
  if (is.null(lowest)) {
    return(values)
  }
  low <- which(values < lowest, useNames = FALSE)
  replace(values, low, lowest[low]^2 / (2 * lowest[low] - values[low]))
}

# The limits of the mean or of any new observation, which hold those of the mean.
distribution_limits <- function(distribution, level) {
  centre <- distribution$centre
  half_width <- t_quantile(level, distribution$df) * sqrt(distribution$variance)
  lwr <- respect_bound(centre - half_width, distribution$lowest)
  upr <- respect_bound(centre + half_width, distribution$lowest)
  if (!is.null(distribution$observation)) {
    lwr[] <- pmin.int(lwr, observation_quantile(distribution, (1 - level) / 2))
    upr[] <- pmax.int(upr, observation_quantile(distribution, (1 + level) / 2))
  }
  list(lwr = lwr, upr = upr)
}

# The noise's standard deviation at each row, in units of its `scale`.
noise_spread <- function(noise, scale) if (isTRUE(scale > 0)) sqrt(noise) / scale else 1

default_request <- function(fit) {
  scale <- residual_scale(fit)
  list(method = default_method(fit), vcov = "bayesian", scale = scale, df = test_df(fit))
}

has_intervals <- function(fit) has_full_rank(fit) && test_df(fit) > 0

t_quantile <- function(level, df) {
  check_fraction(level)
  if (any(df <= 0)) {
    levnet_abort("no_residual_df", c(
      "The fit has as many parameters as rows, so the noise level is unknown.",
      i = "Intervals need a smaller model or more rows."
    ))
  }
  qt((1 + level) / 2, df)
}

# The fit with what a formula otherwise learns anew for each interval.
ready_for_intervals <- function(fit) {
  if (has_intervals(fit) && default_method(fit) == "calibrated" && is.null(fit[["found"]])) {
    fit$calibration <- fit_calibration(fit)
  }
  replace(fit, "domain", list(fit_domain(fit)))
}
