# Noise that has to be learnt from a fit: a noise model, or a likelihood's nuisance parameters.
# Pilot searches learn it, and the last search is run under what they learnt.

# `search` gives the fit of a setup. A setup that has seen a pilot holds its `estimates`.
search_in_rounds <- function(setup, search) {
  setup <- weigh_filled_rows(setup, search)
  noise <- setup$specification[["noise"]]
  if (is.null(noise) && is.null(likelihood_of(setup)$nuisance)) {
    return(search(setup))
  }
  for (round in seq_len(policy$most_noise_rounds)) {
    pilot <- replace(setup, "pilot", TRUE)
    pilot$specification$control$refits <- 0L
    pilot <- suppressWarnings(search(pilot), classes = "levnet_warning")
    setup[c("family", "estimates")] <- list(pilot$family, unname(pilot$coefficients))
    setup$trust <- trusted_rows(pilot)
    if (is.null(noise)) break
    setup <- with_noise_model(setup, pilot, keep_form = round > policy$noise_rounds)
    change <- max(abs(log(setup$weights / pilot$weights %||% 1)), na.rm = TRUE)
    done <- if (anyNA(pilot$size)) change < policy$settled_noise else round == policy$noise_rounds
    if (done) break
  }
  for (round in seq_len(policy$most_searches)) {
    fit <- search(setup)
    change <- noise_change(likelihood_of(setup), likelihood_of(fit), fit$fitted.values)
    if (change < policy$noise_drift) break
    setup$family <- fit$family
  }
  fit
}

with_noise_model <- function(setup, pilot, keep_form) {
  ridge <- if (keep_form) pilot$noise_model$ridge
  pilot$noise_model <- learn_noise_model(pilot, setup$specification$noise, ridge)
  weights <- (base_weights(setup) %||% 1) / unname(relative_noise(pilot))
  replace(setup, c("noise_model", "weights"), list(pilot$noise_model, weights))
}

# A network may rightly bend to rows that lie far out, so only a fixed model sets any aside.
trusted_rows <- function(fit) {
  if (!is_robust(fit) || any(fit$pool$size > 0, na.rm = TRUE)) {
    return(NULL)
  }
  minimum <- fit_minimum(fit)
  trust <- learn_trust(minimum$problem, minimum)
  if (!is.null(trust)) replace(rep(1, length(fit$y)), weighted_rows(fit), trust)
}
