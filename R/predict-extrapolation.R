# The band away from the data. A model's own can narrow there, since tanh levels off.

# locate_rows() for the rows of `newdata` that became `inputs`, with their `variables` and `domain`.
place_rows <- function(fit, newdata, inputs) {
  if (is.null(newdata)) {
    return(NULL)
  }
  fit <- unclass(fit)
  variables <- new_variables(fit, newdata)
  if (length(inputs$omitted) > 0) {
    variables <- variable_rows(variables, seq_len(nrow(variables))[-inputs$omitted])
  }
  domain <- fit_domain(fit)
  c(locate_rows(fit, variables, domain), list(variables = variables, domain = domain))
}

warn_extrapolation <- function(places, row_names) {
  outside <- which(places$remoteness > 1)
  if (length(outside) > 0) {
    alone <- lapply(places$causes, intersect, outside)
    columns <- names(alone)[lengths(alone) > 0]
    alone <- sort(unique(unlist(alone, use.names = FALSE)))
    jointly <- setdiff(outside, alone)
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

# A linear model's band is lm()'s, unless rivals or held-out errors have corrected it.
keeps_own_band <- function(fit) {
  is_linear(fit) && plain_method(fit) == "delta" && is.null(fit$calibration$terms)
}

# Outside the domain the truth drifts from a network in proportion to the distance, as a line would,
# on the `scale` on which the fitted values vary.
drift_variance <- function(fit, places, scale) {
  if (!has_hidden_units(fit) || !any(places$remoteness > 1, na.rm = TRUE)) {
    return(0)
  }
  fitted <- scale$value(fitted_outputs(fit) - (fit$offset[weighted_rows(fit)] %||% 0))
  ifelse(places$remoteness > 1 & var(fitted) > 0, var(fitted) * (places$remoteness - 1)^2, 0)
}

# A row beyond the ranges of the inputs is clamped to each box that it lies outside. The boxes are
# those ranges, scaled about their middles by these factors.
box_factors <- c(1, 1 + 2^(-3:6))

# The `variables` of the clamped rows, and the `rows` of `places` that they come from. NULL if no
# row is out of range.
clamped_rows <- function(fit, places) {
  names <- places$domain$box$names
  ranges <- places$domain$box$ranges
  x <- if (length(names) > 0) t(quantities(places$variables, names))
  if (!any(x < ranges[1, ] | x > ranges[2, ], na.rm = TRUE)) {
    return(NULL)
  }
  half <- (ranges[2, ] - ranges[1, ]) / 2
  excess <- pmax(ranges[1, ] - x, x - ranges[2, ], 0) / half
  sizes <- 1 + row_maxima(t(replace(excess, is.na(excess) | half == 0, 0)))
  # Among many inputs, any new row is out of some range.
  away <- which(places$remoteness > places$domain$thin)
  counts <- findInterval(sizes[away], box_factors, left.open = TRUE)
  rows <- rep(away, counts)
  if (length(rows) > 0) {
    room <- outer(half, box_factors[sequence(counts)] - 1)
    x <- pmin(pmax(x[, rows, drop = FALSE], ranges[1, ] - room), ranges[2, ] + room)
    variables <- variable_rows(places$variables, rows)
    list(rows = rows, variables = with_quantities(variables, names, t(x)))
  }
}

# The `names` of the inputs that can be clamped, and the `ranges` of their columns.
learn_box <- function(fit, domain) {
  names <- movable_inputs(fit, domain)
  inputs <- if (length(names) > 0) training_inputs(fit)
  ranges <- lapply(names, function(name) apply(quantities(inputs, name), 2, range, na.rm = TRUE))
  list(names = names, ranges = do.call(cbind, ranges))
}

# The inputs that are quantities. There are none if a term takes its values from a table, as data$x
# does, or from other rows, since then no row can be repeated.
movable_inputs <- function(fit, domain) {
  atomic <- all(vapply(fit$data[input_names(fit)], is.atomic, NA))
  used <- intersect(input_names(fit), all.vars(as.expression(domain$expressions)))
  if (atomic && length(unmovable_terms(fit)) == 0) setdiff(used, categorical_inputs(fit))
}

# Dates and matrices too, as one matrix of numbers.
quantities <- function(variables, names) {
  matrix(as.double(unlist(.subset(variables, names), use.names = FALSE)), nrow(variables))
}

with_quantities <- function(variables, names, x) {
  owners <- rep(names, vapply(variables[names], NCOL, 0L))
  for (name in names) {
    variables[[name]] <- `attributes<-`(c(x[, owners == name]), attributes(variables[[name]]))
  }
  variables
}

# A `distribution` in which each of `rows` is at least as wide as its `clamped` copies are.
at_least_as_wide <- function(distribution, clamped, rows) {
  widest <- function(own, others) {
    wider <- which(is.finite(others) & others > own[rows])
    # Of several values for a row, the last is kept.
    wider <- wider[order(others[wider])]
    replace(own, rows[wider], others[wider])
  }
  distribution$variance <- widest(distribution$variance, clamped$variance)
  for (side in intersect(c("lower", "upper"), names(distribution$observation))) {
    distribution$observation[[side]] <-
      widest(distribution$observation[[side]], clamped$observation[[side]])
  }
  distribution
}
