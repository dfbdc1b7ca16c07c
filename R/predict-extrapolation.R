# The band away from the data. A model's own can narrow there, since tanh levels off.

# locate_rows() for the rows of `newdata` that became `inputs`, with their `variables` and `domain`.
place_rows <- function(fit, newdata, inputs) {
  if (is.null(newdata)) {
    return(NULL)
  }
  variables <- new_variables(fit, newdata)
  if (length(inputs$omitted) > 0) {
    variables <- variable_rows(variables, seq_len(nrow(variables))[-inputs$omitted])
  }
  domain <- learn_domain(fit)
  c(locate_rows(fit, variables, domain), list(variables = variables, domain = domain))
}

warn_extrapolation <- function(places, row_names) {
  outside <- which(places$remoteness > 1)
  alone <- lapply(places$causes, intersect, outside)
  columns <- names(alone)[lengths(alone) > 0]
  alone <- sort(unique(unlist(alone, use.names = FALSE)))
  jointly <- setdiff(outside, alone)
  if (length(outside) > 0) {
    levnet_warn("extrapolation", c(
      if (length(alone) > 0) {
        "{.var {columns}} {?is/are} well outside the training range in
         {name_rows(row_names[alone])}."
      },
      if (length(jointly) > 0) {
        "The inputs of {name_rows(row_names[jointly])} are, taken together, far from the training
         rows."
      },
      i = "No data support the intervals there. {.fn in_domain} finds such rows."
    ))
  }
  invisible(places)
}

# A predictive_distribution() on each of the `scales` of the outputs. Given `request$places`, a row
# is at least as uncertain as the stops on its way out of the data.
widened_distributions <- function(fit, inputs, outputs, request, noise = NULL,
                                  scales = function(outputs) list(list(value = identity))) {
  if (request$method == "calibrated") {
    fit$calibration <- fit_calibration(fit)
  }
  places <- if (!keeps_own_band(fit)) request$places
  at <- function(inputs, outputs, noise, remoteness) {
    lapply(scales(outputs), function(scale) {
      own <- predictive_distribution(fit, inputs, outputs, request, noise, scale)
      if (has_hidden_units(fit)) add_drift(own, fit, remoteness, scale) else own
    })
  }
  distributions <- at(inputs, outputs, noise, places$remoteness)
  # The row itself has already drawn any warning.
  suppressWarnings(fold_stops(fit, places, distributions, function(distributions, stops) {
    inputs <- model_inputs(fit, stops$variables)
    noise <- if (length(noise) > 1) noise[stops$rows] else noise
    passed <- at(inputs, model_values(fit, inputs), noise, stops$remoteness)
    Map(hold_band, distributions, passed, MoreArgs = list(stops$rows, request$level))
  }))
}

# A linear model's band is lm()'s, unless rivals or held-out errors have corrected it.
keeps_own_band <- function(fit) {
  is_linear(fit) && plain_method(fit) == "delta" && is.null(fit$calibration$terms)
}

# Outside the domain the truth drifts from a network in proportion to the distance, as a line would,
# on the scale on which the fitted values vary.
add_drift <- function(distribution, fit, remoteness, scale) {
  rows <- which(remoteness > 1)
  if (length(rows) == 0) {
    return(distribution)
  }
  fitted <- scale$value(fitted_outputs(fit) - (fit$offset[weighted_rows(fit)] %||% 0))
  drift <- var(fitted) * (remoteness[rows] - 1)^2
  distribution$variance[rows] <- distribution$variance[rows] + drift
  for (side in intersect(c("lower", "upper"), names(distribution$observation))) {
    distribution$observation[[side]][rows] <- sqrt(distribution$observation[[side]][rows]^2 + drift)
  }
  distribution
}

# Each of `rows` takes the largest variance and width among the stops that it `passed`.
hold_band <- function(distribution, passed, rows, level) {
  hold <- function(own, others) {
    wider <- which(is.finite(others) & others > own[rows])
    # Of several values for a row, the last is kept.
    wider <- wider[order(others[wider])]
    replace(own, rows[wider], others[wider])
  }
  distribution$variance <- hold(distribution$variance, passed$variance)
  if (!is.null(level) && passed$df > 0) {
    limits <- distribution_limits(passed, level)
    so_far <- distribution$least_width %||% numeric(length(distribution$variance))
    distribution$least_width <- hold(so_far, limits$upr - limits$lwr)
  }
  distribution
}
