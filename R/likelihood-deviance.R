# What the likelihoods other than least squares share. The loss is the deviance, and the outputs are
# on the scale of the link.

unit_deviances <- function(likelihood, y, link, weights) UseMethod("unit_deviances")

# The means side by side, for all the classes.
all_means <- function(likelihood, link) UseMethod("all_means")

check_counts <- function(counts, frame, whole = TRUE) {
  faults <- list(negative = counts < 0, fractional = whole & is_fractional(counts))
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

# Counts are centred on the logarithm of the overall rate.
output_scaling.levnet_deviance <- function(likelihood, response, intercept) {
  if (!intercept || likelihood$link != "log") {
    return(list(0, 1))
  }
  highest <- max(response$offset)
  exposure <- sum(response$weights * exp(response$offset - highest))
  list(log(sum(response$weights * response$y) / exposure) - highest, 1)
}

all_means.levnet_deviance <- function(likelihood, link) as.matrix(inverse_link(likelihood, link))

deviance_residuals.levnet_deviance <- function(likelihood, y, link, weights) {
  sqrt(unit_deviances(likelihood, y, link, weights)) * sign(y - inverse_link(likelihood, link))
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

withdrawn_outputs.levnet_deviance <- function(likelihood, ...) engine_withdrawn_outputs(...)

refine_linear.levnet_deviance <- function(likelihood, coefficients, ...) coefficients

likelihood_words.levnet_deviance <- function(likelihood, response) {
  levels <- likelihood$levels
  classes <- if (!is.null(levels)) paste0(", with classes ", list_some(levels, 8))
  list(
    description = paste0("Family: ", likelihood$label, classes), mean = response,
    unit = if (is.null(levels)) response else "probability", outputs = response,
    guess = if (is.null(levels)) "response" else "class",
    residual = "Deviance residual", error = "Deviance per row", power = 2
  )
}
