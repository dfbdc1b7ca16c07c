# marginaleffects moves `$coefficients` and predicts again. It finds the data and the variables
# through insight.

register_with_marginaleffects <- function() {
  classes <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(classes, "levmodel"))
}

#' @exportS3Method marginaleffects::get_coef
get_coef.levmodel <- function(model, ...) estimated_coefficients(open_fit(model)) %||% numeric()

#' @exportS3Method marginaleffects::set_coef
set_coef.levmodel <- function(model, coefs, ...) {
  model$coefficients[!is.na(model$coefficients)] <- coefs
  model
}

#' @exportS3Method marginaleffects::get_vcov
get_vcov.levmodel <- function(model, vcov = NULL, ...) {
  if (isFALSE(vcov) || is.null(model$coefficients)) {
    NULL
  } else if (is.null(vcov) || isTRUE(vcov)) {
    stats::vcov(model, complete = FALSE)
  } else if (rlang::is_string(vcov) && startsWith(vcov, "HC")) {
    sandwich::vcovHC(model, type = vcov)
  } else if (inherits(vcov, "formula")) {
    sandwich::vcovCL(model, cluster = vcov)
  } else {
    NextMethod()
  }
}

#' @exportS3Method insight::get_data
get_data.levmodel <- function(x, ...) x$data

# A parametric model's own formula would pass its parameters off as variables.
#' @exportS3Method insight::find_formula
find_formula.levmodel <- function(x, ...) {
  structure(list(conditional = formula(x$terms)), class = c("insight_formula", "list"))
}
