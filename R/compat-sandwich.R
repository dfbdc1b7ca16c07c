# Each row's part in the gradient of the likelihood, in the absence of a noise level: w r z.
#' @exportS3Method sandwich::estfun
estfun.levmodel <- function(x, ...) {
  inputs <- model_inputs(require_coefficients(check_format(x)))
  weights <- (x$working_weights %||% x$weights %||% 1) * weighted_rows(x)
  scores <- as.matrix(x$residuals * weights)
  inputs$mix <- if (is_multiclass(x)) scores[, -1] else scores
  products <- model_jacobian(x, inputs) * if (inherits(x, "levnls")) scores[, 1] else 1
  dimnames(products) <- list(row_labels(x), names(coef(x, complete = FALSE)))
  naresid(x$na.action, products)
}

# sandwich divides by the rows of estfun(), those of no weight included.
#' @exportS3Method sandwich::bread
bread.levmodel <- function(x, ...) {
  names <- names(coef(x, complete = FALSE))
  `dimnames<-`(length(x$rows) * tcrossprod(covariance_root(x)), list(names, names))
}

# vcovHC() matches hatvalues() to the model matrix, so rows without weight must leave both.
#' @exportS3Method sandwich::vcovHC
vcovHC.levmodel <- function(x, ...) {
  used <- weighted_rows(require_one_output(x))
  fields <- c("model", "data", "rows", "y", "residuals", "weights", "working_weights", "held_out")
  for (field in intersect(fields, names(x))) {
    x[field] <- list(take(x[[field]], used))
  }
  x$na.action <- NULL
  sandwich::vcovHC.default(x, ...)
}
