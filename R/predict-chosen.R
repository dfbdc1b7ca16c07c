# What can be said of a wide fit that chose its columns or components.

# Which coefficients are 0 only because a choice of columns left theirs out.
left_out_coefficients <- function(fit) {
  if (has_chosen_inputs(fit)) rowSums(fit$roots[[1]]^2) == 0 & !is_fixed(fit) else FALSE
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
