# Noise that has to be learnt from a fit: a noise model, or a likelihood's nuisance parameters.
# Pilot searches learn it, and the last search is run under what they learnt.

# `search` gives the fit of a setup. A setup that has seen a pilot holds its `estimates`.
search_in_rounds <- function(setup, search) {
  setup <- weigh_filled_rows(setup, search)
  varies <- !is.null(setup$specification[["noise"]]) || has_response_levels(setup)
  if (!varies && is.null(likelihood_of(setup)$nuisance)) {
    return(search(setup))
  }
  first <- search_pilot(with_first_weights(setup), search)
  if (!varies) {
    return(settled_search(after_pilot(setup, first), search))
  }
  for (least in noise_rules$least_variances) {
    is_wrecked <- function(fit) least < max(noise_rules$least_variances) && strays_from(fit, first)
    fit <- search_with_noise(setup, search, first, least, is_wrecked)
    if (!is_wrecked(fit) || has_passed(setup[["deadline"]])) break
  }
  fit
}

search_pilot <- function(setup, search) {
  setup$pilot <- TRUE
  setup$deadline <- part_deadline(setup[["deadline"]], policy$pilot_time)
  setup$specification$control$refits <- 0L
  search(setup)
}

after_pilot <- function(setup, pilot) {
  setup[c("family", "estimates")] <- list(pilot$family, unname(pilot$coefficients))
  setup$trust <- trusted_rows(pilot)
  setup
}

# A search is run again if it assumed nuisance parameters far from those that it found.
settled_search <- function(setup, search) {
  for (round in seq_len(policy$most_searches)) {
    fit <- search(setup)
    change <- noise_change(likelihood_of(setup), likelihood_of(fit), fit$fitted.values)
    if (change < policy$noise_drift || isTRUE(fit[["timed_out"]])) break
    setup$family <- fit$family
  }
  fit
}

# The noise model and the fit are learnt in turn. No variance falls below the `least` share of the
# mean one. A pilot that `is_wrecked` ends the rounds, since nothing can be learnt from it.
search_with_noise <- function(setup, search, pilot, least, is_wrecked) {
  for (round in seq_len(policy$most_rounds)) {
    # The form of the model is held after the first rounds, so that a formula's can settle.
    step <- if (round > policy$noise_rounds) pilot$noise_model$step
    setup <- after_pilot(setup, pilot)
    pilot$noise_model <- learn_noise_model(pilot, setup$specification$noise, least, step)
    setup$noise_model <- pilot$noise_model
    setup$weights <- (base_weights(setup) %||% 1) / unname(relative_noise(pilot))
    change <- max(abs(log(setup$weights / pilot$weights %||% 1)), na.rm = TRUE)
    settled <- change < setup$specification$control$tolerance
    done <- if (is_nls(pilot)) settled else round == policy$noise_rounds
    if (done || isTRUE(pilot[["timed_out"]])) break
    pilot <- search_pilot(setup, search)
    if (is_wrecked(pilot)) {
      return(pilot)
    }
  }
  settled_search(setup, search)
}

# Weights of many decades let a network give up the loud rows to follow the quiet ones, and its
# misfit then passes for noise. As in Hausman's test, its gap to the `first` fit, which had no such
# weights, is measured against the squared error of that one, sum(h sigma^2).
strays_from <- function(fit, first) {
  if (!has_hidden_units(fit) && !has_hidden_units(first)) {
    return(FALSE)
  }
  hat <- first$tangent$leverages
  variances <- scaled_residuals(first)^2 / (1 - pmin(hat, thresholds$leverage))
  gaps <- (fitted_outputs(fit) - fitted_outputs(first)) * root_weights(first)
  sum(gaps^2) > noise_rules$most_gap * sum(hat * variances)
}

# A network may rightly bend to rows that lie far out, so only a fixed model sets any aside.
trusted_rows <- function(fit) {
  if (!is_robust(fit) || fit$overview$hidden) {
    return(NULL)
  }
  minimum <- fit_minimum(fit)
  trust <- learn_trust(minimum$problem, minimum)
  if (!is.null(trust)) replace(rep(1, length(fit$y)), weighted_rows(fit), trust)
}
