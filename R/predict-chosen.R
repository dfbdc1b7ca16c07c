# What can be said of a wide fit that chose its columns or components.

# Which coefficients are 0 only because a choice of columns left theirs out.
left_out_coefficients <- function(fit) {
  if (has_chosen_inputs(fit)) rowSums(fit$roots[[1]]^2) == 0 & !is_fixed(fit) else FALSE
}

# Their limits: those that each would have if its column alone were added to a linear fit, widened
# to hold 0. A network has no such answer.
added_column_limits <- function(fit, quantile) {
  left_out <- left_out_coefficients(fit)
  if (!is_linear(fit) || likelihood_of(fit)$n_outputs > 1) {
    return(matrix(NA_real_, sum(left_out), 2))
  }
  x <- scaled_jacobian(fit)
  basis <- x %*% fit$roots[[1]]
  x <- x[, left_out, drop = FALSE]
  information <- colSums(x^2) - colSums(crossprod(basis, x)^2)
  information[information <= 1e-10 * colSums(x^2)] <- NA
  slopes <- drop(crossprod(x, scaled_residuals(fit))) / information
  reach <- quantile * residual_scale(fit) / sqrt(information)
  cbind(pmin(slopes - reach, 0), pmax(slopes + reach, 0))
}

# Tests take a model as given, which it is not where the same rows chose its basis.
require_given_inputs <- function(fits) {
  if (any(vapply(fits, function(fit) chooses_basis(fit[["predictor"]]), NA))) {
    levnet_abort("unsupported", c(
      "No test holds for a wide fit, whose columns or components were chosen on the same rows.",
      i = "Compare models with {.fn select_model} or {.fn cross_validate}."
    ))
  }
}
