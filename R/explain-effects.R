# The prediction as one variable moves and the others stay at typical values.

# The commonest category, or the middle value. Either has really been measured.
typical_value <- function(values, categorical) {
  if (is.matrix(values)) {
    return(matrix(apply(values, 2, median), 1, dimnames = list(NULL, colnames(values))))
  }
  if (categorical) {
    return(values[which.max(tabulate(match(values, values)))])
  }
  sort(values)[ceiling(length(values) / 2)]
}

# Every value where there are only two, since a dummy has nothing in between.
sweep_values <- function(values, categorical, n = 100) {
  distinct <- sort(unique(values))
  if (categorical || length(distinct) <= 2) {
    return(distinct)
  }
  span <- range(as.numeric(values))
  even <- seq(span[1], span[2], length.out = n)
  # Where the data crowd into one step, as they do over several decades, the curve needs more.
  quantiles <- quantile(as.numeric(distinct), seq(0, 1, length.out = n), names = FALSE)
  step <- findInterval(quantiles, even)
  crowded <- quantiles[tabulate(step, n)[step] > 5]
  as_like(sort(unique(c(even, crowded))), values)
}

# A row for each row of `grid`, and for several classes for each `class` too: the `fit` and, if the
# model has intervals, `lwr` and `upr`.
predicted_band <- function(fit, grid, level, interval = "confidence", conditional = FALSE) {
  predicted <- if (has_intervals(fit)) {
    suppressWarnings(
      predict(fit, grid, interval = interval, level = level, conditional = conditional),
      classes = c("levnet_warning_prediction_weights", "levnet_warning_extrapolation")
    )
  } else {
    list(fit = predict(fit, grid, conditional = conditional))
  }
  band <- as.data.frame(if (is.list(predicted)) lapply(predicted, as.vector) else predicted)
  classes <- if (is.list(predicted)) colnames(predicted$fit)
  if (!is.null(classes)) {
    band$class <- factor(rep(classes, each = nrow(grid)), classes)
  }
  `rownames<-`(band, NULL)
}

# The variables that can be moved by themselves. There are none if a row's prediction depends on
# the other rows, as with rank(x), or on a table, as with data$x.
single_inputs <- function(fit) {
  if (length(unmovable_terms(fit)) > 0) {
    return(NULL)
  }
  inputs <- fit$data[input_names(fit)]
  rows <- unique(c(nrow(inputs), 1))
  alone <- unless_refused(suppressWarnings(predict(fit, take(inputs, rows), conditional = FALSE)))
  among <- inverse_link(likelihood_of(fit), take(population_outputs(fit), rows))
  by_row <- isTRUE(all.equal(as.vector(alone), as.vector(among)))
  if (by_row && !any(vapply(inputs, is.list, NA))) {
    intersect(names(Filter(Negate(is.matrix), inputs)), measured_inputs(fit))
  }
}

# Those of the most important terms first.
ranked_inputs <- function(fit) {
  if (length(unmovable_terms(fit)) > 0) {
    return(NULL)
  }
  ranking <- suppressWarnings(input_importance(fit), classes = "levnet_warning_aliased")
  single <- single_inputs(fit)
  intersect(c(all.vars(str2expression(ranking$term)), single), single)
}
