# A likelihood says how the response scatters about a model's outputs. Each kind has a file with its
# constructor and its methods. A fit stores only its `family` and `levels`.

likelihoods <- function() {
  list(
    gaussian = gaussian_likelihood, binomial = binomial_likelihood, poisson = poisson_likelihood,
    multinomial = multinomial_likelihood
  )
}

# `dispersion` is NULL where it is estimated. `refuses` names arguments of levnet(), and `fit_class`
# is what the likelihood adds to the class of a fit. `stats` makes R's own family, if there is one.
new_likelihood <- function(kinds, family, link, levels = NULL, dispersion = 1,
                           refuses = c("smoothness", "noise"), fit_class = "levnet_glm",
                           stats = NULL, ...) {
  `class<-`(list(
    family = family, link = link, levels = levels, n_outputs = max(length(levels) - 1L, 1L),
    dispersion = dispersion, refuses = refuses, fit_class = fit_class, stats = stats, ...
  ), paste0("levnet_", kinds))
}

likelihood_of <- function(fit) {
  family <- fit[["family"]]
  if (!is.null(family$linkinv)) {
    return(foreign_likelihood(family, fit[["levels"]]))
  }
  likelihoods()[[family$family %||% "gaussian"]](fit[["levels"]])
}

# The family's name. Like glm(), this takes a family, its function or its name.
check_family <- function(family) {
  if (is.function(family)) {
    family <- with_levnet_errors(family(), "argument", "`family` is not a family.")
  }
  if (!rlang::is_string(family) && !inherits(family, "family")) {
    abort_argument("family", "a family such as binomial(), or its name", family)
  }
  name <- if (is.character(family)) family else family$family
  if (!name %in% names(likelihoods())) {
    levnet_abort(
      "unsupported",
      "The family {.val {name}} is not supported, only {.val {names(likelihoods())}}."
    )
  }
  link <- likelihoods()[[name]]()$link
  if (!is.character(family) && family$link != link) {
    levnet_abort("unsupported", c(
      "The link {.val {family$link}} is not supported.",
      i = "The {name} family takes the link {.val {link}}."
    ))
  }
  name
}

# The response's part of a training set: `family`, `y`, `weights` and, for classes, `levels` and any
# `trials`. `y` is a number, a count, the proportion of the second class, or a column of proportions
# for each class. A `family` of NULL goes by the response.
read_response <- function(frame, family) {
  y <- frame[[1]]
  if (is.character(y) || (is.factor(y) && !identical(family, "multinomial"))) {
    check_numbers_as_text(frame[1])
  }
  family <- family %||% if (is_categorical(y) && NCOL(y) == 1) "multinomial" else "gaussian"
  response <- parse_response(likelihoods()[[family]](), frame)
  likelihood <- likelihoods()[[if (length(response$levels) == 2) "binomial" else family]]()
  weights <- frame_weights(frame)
  response$weights <- if (is.null(response$trials)) weights else (weights %||% 1) * response$trials
  check_response(likelihood, response, names(frame)[1])
  c(response, list(family = `class<-`(likelihood[c("family", "link")], "family")))
}

parse_response <- function(likelihood, frame) UseMethod("parse_response")

check_response <- function(likelihood, response, name) UseMethod("check_response")

# The `y`, `weights` and perhaps `offset` of some rows, as the core's loss takes them.
core_response <- function(likelihood, training, rows, scaling) UseMethod("core_response")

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

# Twice the negative log likelihood per row, up to a constant. No mean loss counts below `floor`.
misfit <- function(likelihood, mean_loss, floor) UseMethod("misfit")

# The log likelihood at that loss, with any dispersion at its likeliest.
loss_log_likelihood <- function(likelihood, loss, weights) UseMethod("loss_log_likelihood")

# The `deviance` and the `df` of the model with no input, which keeps its intercept and its offset.
null_model <- function(likelihood, fit) UseMethod("null_model")

# For each column of a prediction, the scale on which its interval is built: a function `value` of
# the outputs with its gradient `mix`, and the way `back` to the mean with its `slope`.
interval_scales <- function(likelihood, link, type) UseMethod("interval_scales")

# A minimum's outputs at each row without that row, or NULL if its leverages alone give them.
withdrawn_outputs <- function(likelihood, ...) UseMethod("withdrawn_outputs")

# Recovers the digits that standardising costs a linear fit with no decay, where it can.
refine_linear <- function(likelihood, coefficients, ...) UseMethod("refine_linear")

draw_response <- function(likelihood, fit) UseMethod("draw_response")

# Words for text and plots: a `description` of the likelihood and of its `link`, and the names of
# the `mean` and its `unit`, of the `outputs`, of the `residual`, and of the `error`, which is the
# root mean loss to the given `power`. `guess` is the type of prediction that is like a response.
likelihood_words <- function(likelihood, response) UseMethod("likelihood_words")

# Where the loss is a sum of squares of unknown scale, the tangent model is exact in the outputs.
is_least_squares <- function(likelihood) inherits(likelihood, "levnet_gaussian")

require_gaussian <- function(fit, what) {
  if (!is_least_squares(likelihood_of(fit))) {
    levnet_abort("unsupported", "{what} needs Gaussian noise, and this fit is {fit$family$family}.")
  }
}

is_multiclass <- function(fit) length(fit[["levels"]]) > 2

require_one_output <- function(fit) {
  if (is_multiclass(fit)) {
    levnet_abort("unsupported", c(
      "This is not defined for more than two classes.",
      i = "{.fn hatvalues}, {.fn cooks.distance} and {.fn virtual_loo} are."
    ))
  }
  invisible(fit)
}
