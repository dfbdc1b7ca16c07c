# The weight of a new observation, and the variance of its noise.

# For each row of `inputs`. Given `weights` are numbers, or a formula in the columns.
observation_weights <- function(fit, newdata, inputs, weights) {
  if (inherits(weights, "formula")) {
    weights <- computed_weights(weights, newdata %||% c(fit$data, fit$model), "argument")
  }
  weights <- weights %||% if (is.null(newdata)) {
    (frame_weights(fit$model) %||% 1) * (fit$trials %||% 1)
  } else {
    unstated_weights(likelihood_of(fit), fit, newdata, learnt_weights(fit, newdata))
  }
  check_per_row(without_omitted(weights, inputs), inputs, "weights")
}

# A formula such as 1 / x may hold only on one side of 0.
computed_weights <- function(formula, data, cause) {
  weights <- with_levnet_errors(
    eval(formula[[length(formula)]], data, environment(formula)), cause,
    "The weights of the new rows cannot be evaluated."
  )
  negative <- if (is.numeric(weights)) which(weights < 0)
  if (length(negative) > 0) {
    levnet_warn("prediction_weights", c(
      "The weight is negative in {name_rows(row.names(data)[negative] %||% negative)}, so the limits
       there are NA.",
      i = "Give other {.arg weights}."
    ))
  }
  replace(weights, negative, NA)
}

# By the fit's own expression, or NULL if `newdata` lacks a variable of that. Where the weight
# depends on the response, as 1 / y^2 does, the prediction stands in for one that is not given.
learnt_weights <- function(fit, newdata) {
  precision <- fit[["precision"]]
  needed <- names(precision$variables)
  response <- intersect(needed, if (is.name(fit$terms[[2]])) as.character(fit$terms[[2]]))
  data <- check_data(fill_new_data(fit, newdata), "newdata")
  if (is.null(precision) || !all(needed %in% c(names(data), response))) {
    return(NULL)
  }
  if (length(response) > 0 && is.numeric(precision$variables[[response]])) {
    outputs <- suppressWarnings(model_values(fit, model_inputs(fit, newdata)))
    means <- unname(inverse_link(likelihood_of(fit), outputs))
    given <- if (is.numeric(data[[response]])) data[[response]] else NA * means
    data <- with_columns(data, setNames(list(ifelse(is.na(given), means, given)), response))
  }
  data <- check_new_data(data, needed, precision$variables)
  computed_weights(precision$formula, data, "new_data")
}

without_omitted <- function(values, inputs) {
  omitted <- inputs$omitted
  whole <- length(omitted) > 0 && length(values) == length(inputs$row_names) + length(omitted)
  if (whole) values[-omitted] else values
}

check_per_row <- function(values, inputs, name) {
  fits <- is.numeric(values) && length(values) %in% c(1, length(inputs$row_names))
  if (!fits || any(values < 0, na.rm = TRUE)) {
    abort_argument(name, "one number of at least 0, or one for each row", values)
  }
  read_integer64(values)
}

# Those of `newdata`, where the user gave none. `learnt` is from learnt_weights().
unstated_weights <- function(likelihood, fit, newdata, learnt) UseMethod("unstated_weights")

unstated_weights.default <- function(likelihood, fit, newdata, learnt) {
  if (is.null(learnt) && !is.null(frame_weights(fit$model))) {
    levnet_warn("prediction_weights", c(
      "The fit is weighted, and the new observations are taken to have a weight of 1.",
      i = "Give theirs in {.arg weights}."
    ))
  }
  learnt %||% 1
}

unstated_weights.levnet_normal <- function(likelihood, fit, newdata, learnt) {
  if (is.null(likelihood$dispersion)) {
    return(NextMethod())
  }
  known <- prior_weights(fit)
  if (is.null(learnt) && any(known != known[1])) {
    levnet_warn("prediction_weights", c(
      "{.arg newdata} does not give {.arg known_sd}, so the new observations are taken to have the
       median of the old ones, {signif(1 / sqrt(median(known)), 3)}.",
      i = "Add that column, or give {.code weights = 1 / sd^2}."
    ))
  }
  learnt %||% median(known)
}

# A weight is a number of trials.
unstated_weights.levnet_binomial <- function(likelihood, fit, newdata, learnt) {
  trials <- if (is.null(fit$trials)) learnt else counted_trials(fit, newdata)
  known <- prior_weights(fit)
  if (is.null(trials) && any(known != known[1])) {
    levnet_abort("prediction_weights", c(
      "The interval of a new proportion depends on its number of trials, which {.arg newdata} does
       not give.",
      i = "Give it in {.arg weights}."
    ))
  }
  trials %||% known[1]
}

# From a response of successes and failures, or NULL if `newdata` lacks its columns.
counted_trials <- function(fit, newdata) {
  newdata <- check_data(newdata, "newdata")
  columns <- intersect(all.vars(fit$terms[[2]]), names(fit$data))
  if (length(columns) > 0 && all(columns %in% names(newdata))) {
    counts <- if_possible(eval(fit$terms[[2]], newdata, environment(fit$terms)))
    if (is.matrix(counts)) rowSums(counts)
  }
}

# The variance of a new observation about its mean, for each row.
observation_noise <- function(fit, newdata, inputs, scale, pred_var, weights) {
  if (!is.null(pred_var)) {
    return(check_per_row(pred_var, inputs, "pred.var"))
  }
  weights <- observation_weights(fit, newdata, inputs, weights)
  scale^2 * without_omitted(relative_noise(fit, newdata, scatter_rules$doubt), inputs) / weights
}
