# Each row's part in the gradient of the likelihood, in the absence of a noise level: w r z.
#' @exportS3Method sandwich::estfun levmodel
estfun.levmodel <- function(x, ...) {
  x <- as_observations(open_fit(x))
  weights <- (x$working_weights %||% x$weights %||% 1) * weighted_rows(x)
  scores <- as.matrix(working_residuals(x) * weights)
  # The first of several classes has no output.
  outputs <- utils::tail(seq_len(ncol(scores)), likelihood_of(x)$n_outputs)
  products <- model_jacobian(x, c(model_inputs(x), list(mix = scores[, outputs, drop = FALSE])))
  dimnames(products) <- list(row_labels(x), names(estimated_coefficients(x)))
  naresid(x$na.action, products)
}

# sandwich divides by the rows of estfun(), those of no weight included.
#' @exportS3Method sandwich::bread
bread.levmodel <- function(x, ...) {
  names <- names(coef(x, complete = FALSE))
  `dimnames<-`(length(x$rows) * tcrossprod(covariance_root(open_fit(x))), list(names, names))
}

# vcovHC() matches hatvalues() to the model matrix, so rows without weight must leave both.
#' @exportS3Method sandwich::vcovHC
vcovHC.levmodel <- function(x, ...) {
  x <- require_one_output(open_fit(x))
  sandwich::vcovHC.default(fit_rows(x, weighted_rows(x)), ...)
}
