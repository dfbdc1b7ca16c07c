# A member is a predictor with its `coefficients` and the `root` of their covariance. A fit's
# outputs are a blend of its members', and a single network or a formula has one.

as_member <- function(minimum, fit) {
  predictor <- with_size(.subset2(fit, "predictor"), minimum$layers, minimum$form)
  list(predictor = predictor, coefficients = minimum$coefficients, minimum = minimum)
}

# A minimum as a fit keeps it: with its `coefficients`, which are `theta` in the data's units.
with_coefficients <- function(minimum, fit, theta = minimum$theta) {
  predictor <- with_predictor(minimum, fit$predictor)$predictor
  minimum$coefficients <- c(to_data_units(predictor, theta, fit$scaling))
  minimum
}

# A fit's own `coefficients` come first, since other packages move them.
fit_members <- function(fit) {
  fit <- unclass(fit)
  members <- if (is.null(fit$coefficients)) {
    lapply(fit$minima, as_member, fit)
  } else {
    coefficients <- as.double(estimated_coefficients(fit))
    minimum <- fit$minima[[1]]
    list(list(predictor = fit_predictor(fit), coefficients = coefficients, minimum = minimum))
  }
  for (k in seq_along(members)) {
    members[[k]]$root <- fit$roots[[k]]
    members[[k]]$nuisance <- fit[["nuisance"]][[k]]
  }
  members
}

member_values <- function(member, inputs) {
  values <- predictor_values(member$predictor, inputs, member$coefficients)
  if (is.null(inputs[["known"]])) values else values + known_shift(member, inputs$known)
}

member_jacobian <- function(member, inputs) {
  predictor_jacobian(member$predictor, inputs, member$coefficients)
}

model_values <- function(fit, inputs) {
  blend_members(unclass(fit), lapply(fit_members(fit), member_values, inputs), inputs)
}

blend_members <- function(fit, values, inputs) {
  average <- if (length(values) == 1) values[[1]] else mean_over(values, identity, fit$shares)
  if (!is.null(fit$restraint)) {
    gap <- mean_over(values, function(value) abs(value - average), fit$shares)
    average <- restrain(average, gap, fit$restraint$centre + inputs$offset, fit$restraint$scale)
  }
  on_floor(average, fit)
}

# A response that is 0 again and again, and never less, cannot be negative. What a search of
# networks chooses ripples about such a floor, and is held to it. A linear model that was asked for
# is lm()'s.
learn_floor <- function(fit, likelihood) {
  searched <- fit$overview$hidden && likelihood$link == "identity"
  y <- if (searched && !is_censored(fit)) fit$y[weighted_rows(fit)]
  if (sum(y == 0) > 1 && min(y) == 0 && likelihood$scatter$range[1] < 0) 0
}

on_floor <- function(outputs, fit) {
  if (is.null(fit[["floor"]])) outputs else pmax(outputs, fit$floor)
}

# Members that differ by more than the response varies are guessing. Their average is then pulled
# towards the response's mean by the excess, and never past it. Elsewhere it stays as it is.
restrain <- function(average, gap, centre, scale) {
  excess <- pmax(gap - scale, 0)
  average - pmin(pmax(average - centre, -excess), excess)
}

model_jacobian <- function(fit, inputs) {
  member_jacobian(fit_members(require_coefficients(fit))[[1]], inputs)
}

# sqrt(w) Z, on the rows that carry weight.
scaled_jacobian <- function(fit, member = fit_members(fit)[[1]]) {
  jacobian <- member_jacobian(member, model_inputs(require_one_output(fit)))
  keep_rows(jacobian, weighted_rows(fit)) * root_weights(fit)
}

# A fit's one minimum as the solver saw it, with its `problem`. A view keeps its own.
fit_minimum <- function(fit) {
  fit[["minimum"]] %||% c(
    first_minimum(require_coefficients(fit)), list(problem = new_problem(fit))
  )
}

first_minimum <- function(fit) with_predictor(fit$minima[[1]], fit$predictor)
