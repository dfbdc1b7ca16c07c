# What likelihoods of known dispersion share. The loss is the deviance, and the outputs are on the
# scale of the link.

# The variance of a response of weight 1, which is also the slope of its mean along the link.
link_variance <- function(likelihood, link) UseMethod("link_variance")

# The means side by side, for all the classes.
all_means <- function(likelihood, link) UseMethod("all_means")

check_counts <- function(counts, frame) {
  faults <- list(
    negative = counts < 0, fractional = abs(counts - round(counts)) > 1e-7 * pmax(abs(counts), 1)
  )
  for (fault in names(faults)[vapply(faults, any, NA)]) {
    rows <- row.names(frame)[rowSums(as.matrix(faults[[fault]])) > 0]
    levnet_abort("counts", c(
      "{.var {names(frame)[1]}} gives a {fault} count in {name_rows(rows)}:
       {counts[faults[[fault]]][1]}.",
      i = "Counts are whole numbers of at least 0. Give a rate's exposure as an offset, and a
           proportion's trials as weights."
    ))
  }
  counts
}

# A column of proportions for each class, or one of counts.
response_columns <- function(y, levels) {
  if (length(levels) == 2) cbind(1 - y, y, deparse.level = 0) else as.matrix(y)
}

name_predictions <- function(values, rows, columns) {
  if (is.matrix(values)) {
    `dimnames<-`(values, list(rows, utils::tail(columns, ncol(values))))
  } else {
    setNames(values, rows)
  }
}

core_response.levnet_deviance <- function(likelihood, training, rows, scaling) {
  list(
    y = response_columns(take(training$y, rows), likelihood$levels),
    weights = row_weights(training, rows),
    offset = (training$offset[rows] %||% numeric(sum(rows))) + scaling$y_centre
  )
}

all_means.levnet_deviance <- function(likelihood, link) as.matrix(inverse_link(likelihood, link))

unit_deviances <- function(likelihood, y, link, weights) {
  observed <- response_columns(y, likelihood$levels)
  means <- all_means(likelihood, link)
  terms <- ifelse(observed > 0, observed * log(observed / means), 0) - observed + means
  pmax(2 * weights * rowSums(terms), 0)
}

deviance_residuals.levnet_deviance <- function(likelihood, y, link, weights) {
  sqrt(unit_deviances(likelihood, y, link, weights)) * sign(y - inverse_link(likelihood, link))
}

# glm's fields. `residuals` are the working ones, so that the fit's tangent model is a weighted
# least-squares one.
fitted_fields.levnet_deviance <- function(likelihood, training, link) {
  means <- inverse_link(likelihood, link)
  weights <- row_weights(training, rep(TRUE, length(link)))
  variances <- pmax(link_variance(likelihood, unname(link)), 1e-100)
  list(
    linear.predictors = link, fitted.values = means, prior.weights = weights,
    residuals = (training$y - means) / variances, working_weights = weights * variances
  )
}

# 2 sqrt(mean) has a variance near 1 for counts and for classes, so gaps on this scale compare
# with squared Pearson residuals.
stabilise.levnet_deviance <- function(likelihood, outputs, response, scaling) {
  layers <- c(length(response$weights), likelihood$n_outputs)
  apply(array(outputs, c(layers, length(outputs) / prod(layers))), 3, function(link) {
    means <- 2 * sqrt(all_means(likelihood, drop_column(link) + response$offset))
    c(means * sqrt(response$weights)) * sqrt(ncol(means))
  })
}

misfit.levnet_deviance <- function(likelihood, mean_loss, floor) mean_loss

# Against the saturated model.
loss_log_likelihood.levnet_deviance <- function(likelihood, loss, weights) -loss / 2

withdrawn_outputs.levnet_deviance <- function(likelihood, ...) engine_withdrawn_outputs(...)

refine_linear.levnet_deviance <- function(likelihood, coefficients, ...) coefficients

null_model.levnet_deviance <- function(likelihood, fit) {
  rows <- weighted_rows(fit)
  link <- fit$offset[rows] %||% numeric(sum(rows))
  intercept <- attr(fit$terms, "intercept")
  if (intercept == 1) {
    link <- suppressWarnings(glm.fit(
      cbind(1 + 0 * link), fit$y[rows], row_weights(fit), offset = link, family = likelihood$stats()
    ))$linear.predictors
  }
  deviances <- unit_deviances(likelihood, fit$y[rows], link, row_weights(fit))
  list(deviance = sum(deviances), df = sum(rows) - intercept)
}

interval_scales.levnet_deviance <- function(likelihood, link, type) {
  list(list(
    value = identity, back = function(link) inverse_link(likelihood, link),
    slope = function(link) link_variance(likelihood, link)
  ))
}

likelihood_words.levnet_deviance <- function(likelihood, response) {
  levels <- likelihood$levels
  classes <- if (!is.null(levels)) paste0(", with classes ", list_some(levels, 8))
  list(
    description = paste0("Family: ", likelihood$family, classes), mean = response,
    unit = if (is.null(levels)) response else "probability", outputs = response,
    guess = if (is.null(levels)) "response" else "class",
    residual = "Deviance residual", error = "Deviance per row", power = 2
  )
}
