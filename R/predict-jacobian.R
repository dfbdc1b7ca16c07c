#' The Jacobian of a fit
#'
#' The derivatives of the predictions with respect to `coef(fit)`, without case weights. For a
#' linear model it is the model matrix.
#'
#' @inheritParams candidates
#' @param newdata The rows at which to differentiate. By default, the training rows.
#' @return A matrix with a row per observation and a column per coefficient. Under a link
#'   it is on the link scale; several classes stack the rows of each output in turn.
#' @examples
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' head(jacobian_matrix(fit))
#' @export
jacobian_matrix <- function(fit, newdata = NULL) {
  fit <- require_coefficients(open_fit(fit))
  full_jacobian(fit, model_inputs(fit, newdata))
}

full_jacobian <- function(fit, inputs) UseMethod("full_jacobian")

full_jacobian.default <- function(fit, inputs) {
  jacobian <- if (is_linear(fit)) linear_design(fit, inputs) else model_jacobian(fit, inputs)
  array(jacobian, dim(jacobian), list(inputs$row_names, names(fit$coefficients)))
}
