# A predictor gives outputs from inputs and parameters. Each kind has a file with its constructor
# and its methods. `coefficients` are in the data's units, and leave out a linear model's aliased
# ones; `theta` is the same on the solver's scale.

# The inputs of the training rows or of new data. Besides what the predictor needs, they hold
# `row_names`, the `offset`, and the rows of new data that its na.action `omitted`.
model_inputs <- function(fit, newdata = NULL, na_action = na.pass) {
  frame <- if (!is.null(newdata)) apply_blueprint(fit, newdata, na_action)
  c(predictor_inputs(fit$predictor, fit, frame), list(omitted = attr(frame, "na.action")))
}

predictor_inputs <- function(predictor, blueprint, frame) UseMethod("predictor_inputs")

# The model matrix of those inputs. A formula's is that of the linear model in its variables.
input_matrix <- function(predictor, inputs) UseMethod("input_matrix")

# What the core needs of the inputs of some training rows.
core_inputs <- function(predictor, setup, inputs, rows) UseMethod("core_inputs")

# The predictor of the same kind with that many hidden units in each layer, and of that form.
with_size <- function(predictor, size, form) UseMethod("with_size")

predictor_values <- function(predictor, inputs, coefficients) UseMethod("predictor_values")

# With several outputs, these two are of their sum weighted by each row of `inputs$mix`.
predictor_jacobian <- function(predictor, inputs, coefficients) UseMethod("predictor_jacobian")

# z' (root root') z for each row z of the Jacobian.
predictor_variance <- function(predictor, inputs, coefficients, root) {
  UseMethod("predictor_variance")
}

# The linear part of the map from theta to the coefficients, on each column of a matrix.
rescale_parameters <- function(predictor, theta, scaling) UseMethod("rescale_parameters")

# The first coefficient takes the response's centre.
to_data_units <- function(predictor, theta, scaling) {
  coefficients <- rescale_parameters(predictor, theta, scaling)
  coefficients[1, ] <- coefficients[1, ] + scaling$y_centre
  coefficients
}

# As coef() returns them.
name_coefficients <- function(predictor, coefficients, setup) UseMethod("name_coefficients")

# Whether a parameter with no decay moves all the outputs alike.
has_free_constant <- function(predictor, problem, minimum) UseMethod("has_free_constant")

# For each training row, its outputs at the minimum that the other rows lead to from this one.
refit_outputs <- function(predictor, problem, minimum) UseMethod("refit_outputs")

# The start of a sentence that goes on with the number of parameters.
describe_predictor <- function(predictor) UseMethod("describe_predictor")
