# The band away from the data. A model's own can narrow there, since tanh levels off.

# The stops on the way out of an input's range, as shares of that range.
way_out <- c(0, 0.04 * 1.6^(0:10))

# locate_rows() for the rows of `newdata` that became `inputs`, with their `variables`.
place_rows <- function(fit, newdata, inputs) {
  if (is.null(newdata)) {
    return(NULL)
  }
  variables <- new_variables(fit, newdata)
  if (length(inputs$omitted) > 0) {
    variables <- variable_rows(variables, seq_len(nrow(variables))[-inputs$omitted])
  }
  c(locate_rows(fit, variables), list(variables = variables))
}

variable_rows <- function(variables, rows) take_rows(variables, rows, .set_row_names(length(rows)))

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

# A predictive_distribution() on each of the `scales` of the outputs. Given `request$places`, they
# allow for the rows' distance from the data.
widened_distributions <- function(fit, inputs, outputs, request, noise = NULL,
                                  scales = function(outputs) list(list(value = identity))) {
  if (request$method == "calibrated") {
    fit$calibration <- fit_calibration(fit)
  }
  own <- function(inputs, outputs, noise) {
    lapply(scales(outputs), function(scale) {
      predictive_distribution(fit, inputs, outputs, request, noise, scale)
    })
  }
  distributions <- own(inputs, outputs, noise)
  if (is.null(request$places) || keeps_own_band(fit)) {
    return(distributions)
  }
  for (stop in stops_on_way_out(fit, request$places$variables)) {
    # The row itself has already drawn any warning.
    passed <- suppressWarnings({
      stop_inputs <- model_inputs(fit, stop$variables())
      stop_noise <- if (length(noise) > 1) noise[stop$rows] else noise
      own(stop_inputs, model_values(fit, stop_inputs), stop_noise)
    })
    distributions <- Map(hold_widths, distributions, passed, list(stop$rows))
  }
  if (!has_hidden_units(fit)) {
    return(distributions)
  }
  fitted <- fitted_outputs(fit) - (fit$offset[weighted_rows(fit)] %||% 0)
  Map(distributions, scales(outputs), f = function(distribution, scale) {
    add_variance(distribution, drift_variance(request$places$remoteness, scale$value(fitted)))
  })
}

# A linear model's band is lm()'s, unless rivals or held-out errors have corrected it.
keeps_own_band <- function(fit) {
  isTRUE(fit$plain_band) ||
    is_linear(fit) && plain_method(fit) == "delta" && is.null(fit$calibration$terms)
}

# A row beyond the range passes each stop short of it, where it is clamped to the range widened by
# that much. The stops come in batches, each with its `rows` and a function for their `variables`.
stops_on_way_out <- function(fit, variables, batch_size = 1e5) {
  ranges <- movable_ranges(fit)
  beyond <- numeric(nrow(variables))
  for (name in names(ranges)) {
    values <- as.matrix(unclass(variables[[name]]))
    for (j in seq_len(ncol(values))) {
      ratios <- range_ratios(column_of(values, j), ranges[[name]][, j])
      beyond <- pmax.int(beyond, (ratios - 1) / 2, na.rm = TRUE)
    }
  }
  counts <- findInterval(beyond - 1e-12, way_out)
  rows <- rep(seq_along(counts), counts)
  shares <- way_out[sequence(counts)]
  lapply(seq_len(ceiling(length(rows) / batch_size)), function(k) {
    batch <- ((k - 1) * batch_size + 1):min(k * batch_size, length(rows))
    list(rows = rows[batch], variables = function() {
      stops <- variable_rows(variables, rows[batch])
      for (name in names(ranges)) {
        stops[[name]] <- clamp(stops[[name]], ranges[[name]], shares[batch])
      }
      stops
    })
  })
}

# For each input that is a quantity, a column with the range of each of its columns. There are none
# if a term takes its values from a table, as data$x does, since then rows cannot be repeated.
movable_ranges <- function(fit) {
  inputs <- training_inputs(fit)
  used <- all.vars(as.expression(coordinate_expressions(fit)))
  names <- setdiff(intersect(names(inputs), used), categorical_inputs(fit))
  lapply(if (all(vapply(inputs, is.atomic, NA))) inputs[names], function(values) {
    apply(as.matrix(unclass(values)), 2, range, na.rm = TRUE)
  })
}

clamp <- function(values, ranges, shares) {
  by_row <- function(values) rep(values, each = length(shares))
  room <- shares * by_row(ranges[2, ] - ranges[1, ])
  clamped <- pmin.int(pmax.int(values, by_row(ranges[1, ]) - room), by_row(ranges[2, ]) + room)
  `attributes<-`(clamped, attributes(values))
}

# Each row is at least as wide as it was at the stops that it `passed`.
hold_widths <- function(distribution, passed, rows) {
  hold <- function(own, others) {
    wider <- which(is.finite(others) & others > own[rows])
    # Of several values for a row, the last is kept.
    wider <- wider[order(others[wider])]
    replace(own, rows[wider], others[wider])
  }
  distribution$variance <- hold(distribution$variance, passed$variance)
  for (side in intersect(c("lower", "upper"), names(distribution$observation))) {
    distribution$observation[[side]] <-
      hold(distribution$observation[[side]], passed$observation[[side]])
  }
  distribution
}

# Outside the domain the truth drifts from the network, on the scale on which its `fitted` values
# vary.
drift_variance <- function(remoteness, fitted) {
  var(fitted) * getOption("drift", function(r) log(r)^2)(pmax(remoteness, 1, na.rm = TRUE))
}

add_variance <- function(distribution, variance) {
  rows <- which(variance > 0)
  distribution$variance[rows] <- distribution$variance[rows] + variance[rows]
  for (side in intersect(c("lower", "upper"), names(distribution$observation))) {
    scales <- distribution$observation[[side]]
    distribution$observation[[side]][rows] <- sqrt(scales[rows]^2 + variance[rows])
  }
  distribution
}
