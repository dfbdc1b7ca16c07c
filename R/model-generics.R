# What every kind of model provides. All of it is in the data's units, and over the estimated
# coefficients: a linear model's aliased ones, which are NA, do not count.

# The model's view of the training rows, or of new data. Holds `row_names`, and more for its own
# use.
model_inputs <- function(fit, newdata = NULL, na_action = na.pass) UseMethod("model_inputs")

model_values <- function(fit, inputs, theta) UseMethod("model_values")

model_jacobian <- function(fit, inputs) UseMethod("model_jacobian")

# z' (root root') z for each row z of the Jacobian.
model_variance <- function(fit, inputs, root) UseMethod("model_variance")

# On the rows that carry weight: the leverages from the full Hessian, and each row's value
# from a refit without it.
model_curved_leverages <- function(fit) UseMethod("model_curved_leverages")

model_refit_outputs <- function(fit) UseMethod("model_refit_outputs")

# The predictions at `inputs` of the minimum that the fit moves to when `change` is added to the
# response of those rows, and their weights are multiplied by `counts`.
model_follow <- function(fit, inputs, change, counts) UseMethod("model_follow")

# The positions in new data that its na.action dropped.
omitted_rows <- function(inputs) if (inputs$is_new) attr(inputs$frame, "na.action")

estimated_coefficients <- function(fit) {
  if (!is.numeric(fit$coefficients) || length(fit$coefficients) != length(fit$aliased)) {
    levnet_abort(
      "damaged_fit",
      "The fit's {.field coefficients} must be {length(fit$aliased)} numbers."
    )
  }
  as.double(fit$coefficients[!fit$aliased])
}

# The rows of the model frame that take part in the fit.
weighted_rows <- function(fit) {
  rows <- if (is.null(fit$weights)) {
    rep(TRUE, NROW(fit[["y"]] %||% fit$residuals))
  } else {
    fit$weights > 0
  }
  if (is.null(fit$held_out)) rows else rows & !fit$held_out
}

row_labels <- function(fit) rownames(fit$residuals) %||% names(fit$residuals)

# The weights of the tangent model: for counts and classes, those of the last scoring step.
tangent_weights <- function(fit) (fit$working_weights %||% fit$weights)[weighted_rows(fit)]

root_weights <- function(fit) sqrt(tangent_weights(fit) %||% 1)

# The noise's standard deviation, at a weight of 1.
noise_scale <- function(fit) if (by_deviance(fit)) 1 else sigma(fit)

# sqrt(w) r, on those rows.
scaled_residuals <- function(fit) fit$residuals[weighted_rows(fit)] * root_weights(fit)

# sqrt(w) Z, on those rows.
scaled_jacobian <- function(fit) {
  require_one_output(fit)
  model_jacobian(fit, model_inputs(fit))[weighted_rows(fit), , drop = FALSE] * root_weights(fit)
}

has_hidden_units <- function(fit) isTRUE(any(fit$size > 0))

is_linear <- function(fit) inherits(fit, "levnet") && fit$size == 0

is_penalised <- function(fit) isTRUE(fit$tangent$penalised)

# The variables of the data that predictions depend on.
input_names <- function(fit) {
  intersect(c(all.vars(delete.response(fit$terms)), all.vars(fit$call$offset)), names(fit$data))
}

response_name <- function(fit) deparse1(formula(fit)[[2]])
