# A likelihood says how the response scatters about a model's outputs. Each kind has a file with its
# constructor and its methods. A fit stores only its `family` and `levels`.

# `refuses` names arguments of levnet(), and `fit_class` is what the likelihood adds to the class of
# a fit. The other traits are
#   dispersion   the variance of a scaled residual, or NULL where it is estimated from them
#   plain        whether that is all there is to the noise, so that held-out errors can reshape it
#   standard     whether the outputs are standardised, and the loss with them
#   quadratic    whether the loss is quadratic in the outputs, so that output weights can be solved
#   nuisance     the fields of the family that are estimated beside the coefficients
#   joint        those as free numbers, where their errors go with the coefficients'
#   reaches      how far a unit of each of those moves a row's log odds, if that is over 1
#   stride       the step of Fisher scoring, over the residual
new_likelihood <- function(kinds, family, levels = NULL, ...) {
  traits <- list(
    stored = family, family = family$family, link = family$link, levels = levels,
    n_outputs = max(length(levels) - 1L, 1L), dispersion = 1, plain = FALSE, standard = FALSE,
    quadratic = FALSE, nuisance = NULL, joint = NULL, reaches = 1, stride = 1,
    refuses = c("smoothness", "noise"), fit_class = "levnet_glm"
  )
  given <- list(...)
  `class<-`(replace(traits, names(given), given), paste0("levnet_", kinds))
}

# In place of the family's `own`. A guess of the noise is trusted for its shape only.
family_dispersion <- function(family, own) {
  if (!isTRUE(family[["rough"]])) family[["excess"]] %||% own
}

likelihood_of <- function(fit) {
  family <- .subset2(fit, "family")
  if (!is.null(.subset2(family, "linkinv"))) {
    return(foreign_likelihood(family, fit[["levels"]]))
  }
  family_likelihood(family %||% gaussian_family, .subset2(fit, "levels"))
}

# The response's part of a training set: `family`, `y`, `weights` and, for classes, `levels` and any
# `trials`. `y` is a number, a count, the proportion of the second class, or a column of proportions
# for each class. A censored one has `limits`. A `family` of NULL goes by the response.
read_response <- function(frame, family) {
  y <- .subset2(frame, 1)
  takes_levels <- isTRUE(family$family %in% c("multinomial", "ordinal"))
  if (is.character(y) || (is.factor(y) && !takes_levels)) {
    check_numbers_as_text(frame[1])
  }
  classes <- is_categorical(y) && NCOL(y) == 1
  family <- family %||% if (classes) check_family("multinomial") else gaussian_family
  family <- if (is_censored_column(y)) censor_family(family) else family
  response <- parse_response(family_likelihood(family, NULL), frame)
  if (length(response$levels) == 2 && family$family %in% c("multinomial", "ordinal")) {
    family <- new_family("binomial", if (family$family == "ordinal") "logit" else family$link)
  }
  weights <- frame_weights(frame)
  response$weights <- if (is.null(response$trials)) weights else (weights %||% 1) * response$trials
  check_response(family_likelihood(family, NULL), response, names(frame)[1])
  c(response, list(family = guess_nuisance(family_likelihood(family, NULL), response)))
}

# The `y` of some rows as the generics below take it, with any limits and their precisions.
response_at <- function(training, rows = weighted_rows(training)) {
  y <- take_used(training$y, rows)
  if (!is_censored(training)) {
    return(y)
  }
  structure(y, limits = take_used(training$limits, rows), precisions = training$weights[rows])
}

parse_response <- function(likelihood, frame) UseMethod("parse_response")

check_response <- function(likelihood, response, name) UseMethod("check_response")

# The `y`, `weights` and perhaps `offset` of some rows, as the core's loss takes them.
core_response <- function(likelihood, training, rows, scaling) UseMethod("core_response")

# The rest of what the core's loss takes: see read_loss() there.
core_loss <- function(likelihood, scaling) UseMethod("core_loss")

core_loss.default <- function(likelihood, scaling) list(kind = likelihood$family)

# The size of a `part`'s response in the units of the loss. A fit whose loss is negligible beside it
# is exact, and needs no decay or larger size.
response_size <- function(likelihood, part) UseMethod("response_size")

response_size.default <- function(likelihood, part) {
  if (likelihood$standard) sum(part$information) else 0
}

# On the solver's scale.
core_dispersion <- function(likelihood, scaling) {
  if (!is.null(likelihood$dispersion)) likelihood$dispersion / scaling$y_scale^2
}

# About how much a row of a core_response() says of its output.
row_information <- function(response) response[["information"]] %||% response$weights

# The family with a first guess of its nuisance parameters, from the response alone.
guess_nuisance <- function(likelihood, response) UseMethod("guess_nuisance")

guess_nuisance.default <- function(likelihood, response) likelihood$stored

# The `family` with those that are likeliest at these `means`, and the `log_likelihood` there. The
# fit has spent `edf` degrees of freedom, and is `flexible` if it has a decay or hidden units.
learn_nuisance <- function(likelihood, response, means, edf, flexible) UseMethod("learn_nuisance")

# The family whose `joint` parameters have those values.
with_joint <- function(likelihood, values) UseMethod("with_joint")

# The derivatives of the log likelihood in them, where the fit has `spent` degrees of freedom.
joint_scores <- function(likelihood, response, means, spent) UseMethod("joint_scores")

# The derivatives in them of some function of the family, by central differences: a column each.
joint_slopes <- function(likelihood, compute) {
  values <- likelihood$joint
  at <- function(k, move) c(compute(with_joint(likelihood, replace(values, k, values[k] + move))))
  steps <- rep_len(1e-4 / likelihood$reaches, length(values))
  do.call(cbind, Map(function(k, h) (at(k, h) - at(k, -h)) / (2 * h), seq_along(values), steps))
}

# The weighted square of each row's error without that row.
squared_errors <- function(likelihood, fit) UseMethod("squared_errors")

# The centre and the scale that bring the outputs near 0 and 1, from an unscaled core_response().
output_scaling <- function(likelihood, response, intercept) UseMethod("output_scaling")

inverse_link <- function(likelihood, link) UseMethod("inverse_link")

# Their squares add up to the loss.
deviance_residuals <- function(likelihood, y, link, weights) UseMethod("deviance_residuals")

# The `residuals` of a prediction, and their `losses` by cross_validate()'s default `loss`.
prediction_losses <- function(likelihood, y, link) UseMethod("prediction_losses")

prediction_losses.default <- function(likelihood, y, link) {
  residuals <- y - inverse_link(likelihood, link)
  list(residuals = residuals, losses = residuals^2, loss = "squared")
}

# The fields of a fit that follow from its outputs `link`, such as `fitted.values`.
fitted_fields <- function(likelihood, training, link) UseMethod("fitted_fields")

# A column for each network's outputs, on a scale where the noise is the same for all rows.
stabilise <- function(likelihood, outputs, response, scaling) UseMethod("stabilise")

# The log likelihood at that loss, up to a constant that is 0 for plain Gaussian noise. A dispersion
# that is not known is at its likeliest.
loss_log_likelihood <- function(likelihood, loss, weights) {
  n <- length(weights)
  if (!is.null(likelihood$dispersion)) {
    return(-loss / (2 * likelihood$dispersion))
  }
  (sum(log(weights)) - n * (log(2 * pi * loss / n) + 1)) / 2
}

# A fit's log likelihood, with the number of parameters that it estimated besides its own as `df`.
log_likelihood <- function(likelihood, fit, deviance) UseMethod("log_likelihood")

# The `deviance` and the `df` of the model with no input, which keeps its intercept and its offset.
null_model <- function(likelihood, fit) UseMethod("null_model")

# For each column of a prediction, the scale on which its interval is built: a function `value` of
# the outputs with its gradient `mix`, and the way `back` to the mean with its `slope`.
interval_scales <- function(likelihood, link, type) UseMethod("interval_scales")

# A minimum's outputs at each row without that row, or NULL if its leverages alone give them.
withdrawn_outputs <- function(likelihood, ...) UseMethod("withdrawn_outputs")

# Recovers the digits that standardising costs a linear fit with no decay, where it can.
refine_linear <- function(likelihood, coefficients, ...) UseMethod("refine_linear")

draw_response <- function(likelihood, fit, dispersion) UseMethod("draw_response")

# The quantiles `p` of responses with those means and weights.
response_quantile <- function(likelihood, p, means, weights, dispersion) {
  UseMethod("response_quantile")
}

# Words for text and plots: a `description` of the likelihood and of its `link`, and the names of
# the `mean` and its `unit`, of the `outputs`, of the `residual`, and of the `error`, which is the
# root mean loss to the given `power`. `guess` is the type of prediction that is like a response.
likelihood_words <- function(likelihood, response) UseMethod("likelihood_words")

# Where the loss is a sum of squares, the tangent model is exact in the outputs.
is_least_squares <- function(likelihood) likelihood$quadratic

is_multiclass <- function(fit) length(fit[["levels"]]) > 2

# Grades have a probability each, but share one output.
has_several_outputs <- function(fit) likelihood_of(fit)$n_outputs > 1

require_one_output <- function(fit) {
  if (is_multiclass(fit)) {
    levnet_abort("unsupported", c(
      "This is not defined for more than two classes.",
      i = "{.fn hatvalues}, {.fn cooks.distance} and {.fn virtual_loo} are."
    ))
  }
  invisible(fit)
}

require_gaussian <- function(fit, what) {
  if (!is_least_squares(likelihood_of(fit))) {
    family <- family_label(fit$family)
    levnet_abort("unsupported", "{what} needs least squares, and this fit's family is {family}.")
  }
}
