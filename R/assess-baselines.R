# The simple models that a fit has to beat: the mean, and the linear model in its inputs.

# Their stated errors, with the same rows held out together. One that the rows cannot determine, or
# that is the fit itself, is left out.
baseline_errors <- function(fit, inputs, groups, level = 0.9) {
  x <- input_matrix(fit$predictor, inputs)
  is_plane <- is_linear(fit) && fit$degree == 1
  designs <- list(linear = if (!is_plane && ncol(x) > 1) x, mean = cbind(mean = x[, 1]^0))
  most <- if (question_of(groups)$new != "row") length(groups) else max(groups)
  designs <- Filter(function(x) isTRUE(ncol(x) < most) && !is_implicit(fit), designs)
  lapply(designs, function(design) {
    baseline <- linear_baseline(fit, design)
    stated_error(baseline, groups, level, network_inputs(design, baseline$columns$kept, fit$offset))
  })
}

linear_baseline <- function(fit, design) {
  setup <- unclass(fit)[intersect(setup_fields, names(fit))]
  setup$weights <- replace(numeric(length(fit$rows)), weighted_rows(fit), prior_weights(fit))
  setup[c("held_out", "noise_model", "trust")] <- NULL
  # A formula holds its own link, so the linear model takes the usual one.
  if (is_nls(fit)) {
    setup$family$link <- natural_link(likelihood_of(fit)$scatter$range)
  }
  setup$specification <- network_specification(list(
    size = 0L, degree = 1L, decay = "auto", skip = FALSE, select = "rss", smoothness = 0,
    control = levnet_control(threads = 1, progress = FALSE), dependence = dependence_of(fit)
  ))
  suppressWarnings(classes = "levnet_warning", {
    blueprint <- network_blueprint(setup, design, likelihood_of(setup))
    setup[names(blueprint)] <- blueprint
    setup$inputs <- network_inputs(design, blueprint$columns$kept, setup$offset)
    search_and_assemble(setup)
  })
}
