# Each row's part in the gradient of the likelihood, in the absence of a noise level: w r z.
#' @exportS3Method sandwich::estfun levmodel
estfun.levmodel <- function(x, ...) {
  x <- as_observations(open_fit(x))
  require_independent(x, "A sandwich estimator", "{.fn vcov} already allows for that.")
  if (!is.null(x[["nuisance"]])) {
    levnet_abort("unsupported", "A censored or an ordinal fit has no sandwich estimator.")
  }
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
  x <- open_fit(x)
  root <- covariance_root(x)
  covariance <- tcrossprod(root)
  # Student's t is chosen where the noise is in doubt, and its expected information is then wrong
  # too. So the bread has the observed one, as Huber's has.
  if (is_robust(x)) {
    basis <- scaled_jacobian(x) %*% root
    change <- crossprod(basis, (observed_share(x) - 1) * basis)
    covariance <- root %*% solve(diag(ncol(root)) + change, t(root))
  }
  `dimnames<-`(length(x$rows) * covariance, rep(list(names(estimated_coefficients(x))), 2))
}

# vcovHC() matches hatvalues() to the model matrix, so rows without weight must leave both.
#' @exportS3Method sandwich::vcovHC
vcovHC.levmodel <- function(x, ...) {
  x <- require_one_output(open_fit(x))
  sandwich::vcovHC.default(fit_rows(x, weighted_rows(x)), ...)
}
