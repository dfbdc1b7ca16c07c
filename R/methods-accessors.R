#' Extract from a fit
#'
#' These behave as they do for [lm()]. With a decay, the effective number of parameters takes the
#' place of the rank. Rows with a zero weight do not count in `nobs()`, the degrees of freedom or
#' `logLik()`.
#'
#' @param object,x,formula A fit.
#' @param complete Whether to keep the `NA`s of a linear model's aliased coefficients.
#' @param type For `residuals()`, `"pearson"` and `"deviance"` multiply by the square root of the
#'   weights. For `vcov()` with a decay, and \eqn{A = Z'Z + \Lambda}{A = Z'Z + Lambda}:
#'   `"bayesian"` is \eqn{s^2 A^{-1}}, and `"frequentist"` is \eqn{s^2 A^{-1} Z'Z A^{-1}}, which is
#'   smaller because it ignores the bias.
#' @param ... Unused; anything here draws a warning.
#' @return What the method for `lm` returns. `model.matrix()` is the [jacobian_matrix()].
#' @examples
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' coef(fit)
#' sigma(fit)
#' AIC(fit)
#' @name levmodel-accessors
NULL

# The first line of every method.
check_call <- function(fit, ...) {
  warn_unused(...)
  check_format(fit)
}

#' @rdname levmodel-accessors
#' @export
coef.levmodel <- function(object, complete = TRUE, ...) {
  check_call(object, ...)
  require_coefficients(object)
  object$coefficients[check_flag(complete) | !object$aliased]
}

#' @rdname levmodel-accessors
#' @export
vcov.levmodel <- function(object, complete = TRUE, type = c("bayesian", "frequentist"), ...) {
  check_call(object, ...)
  covariance <- noise_scale(object)^2 * tcrossprod(covariance_root(object, type, "type"))
  dimnames(covariance) <- rep(list(names(coef(object, complete = FALSE))), 2)
  .vcov.aliased(object$aliased, covariance, check_flag(complete))
}

#' @rdname levmodel-accessors
#' @export
fitted.levmodel <- function(object, ...) {
  check_call(object, ...)
  napredict(object$na.action, object$fitted.values)
}

#' @rdname levmodel-accessors
#' @export
residuals.levmodel <- function(object, type = c("response", "working", "deviance", "pearson"),
                               ...) {
  check_call(object, ...)
  type <- check_choice(type, c("response", "working", "deviance", "pearson"))
  scale <- if (type %in% c("deviance", "pearson")) sqrt(object$weights %||% 1) else 1
  naresid(object$na.action, object$residuals * scale)
}

#' @rdname levmodel-accessors
#' @export
weights.levmodel <- function(object, ...) {
  check_call(object, ...)
  if (!is.null(object$weights)) napredict(object$na.action, object$weights)
}

#' @rdname levmodel-accessors
#' @export
deviance.levmodel <- function(object, ...) {
  check_call(object, ...)
  sum(scaled_residuals(object)^2)
}

#' @rdname levmodel-accessors
#' @export
sigma.levmodel <- function(object, ...) {
  check_call(object, ...)
  if (object$df.residual > 0) sqrt(deviance(object) / object$df.residual) else NaN
}

#' @rdname levmodel-accessors
#' @export
df.residual.levmodel <- function(object, ...) {
  check_call(object, ...)
  object$df.residual
}

# stats passes `use.fallback` to nobs(), so unknown arguments draw no warning here.
#' @rdname levmodel-accessors
#' @export
nobs.levmodel <- function(object, ...) {
  check_format(object)
  sum(weighted_rows(object))
}

#' @rdname levmodel-accessors
#' @export
logLik.levmodel <- function(object, ...) {
  check_call(object, ...)
  n <- nobs(object)
  value <- gaussian_log_likelihood(deviance(object), rep_len(root_weights(object)^2, n))
  structure(value, nall = n, nobs = n, df = object$edf + 1, class = "logLik")
}

#' @rdname levmodel-accessors
#' @export
formula.levmodel <- function(x, ...) {
  check_format(x)
  x[["formula"]] %||% formula(x$terms)
}

#' @rdname levmodel-accessors
#' @export
terms.levmodel <- function(x, ...) {
  check_format(x)
  x$terms
}

#' @rdname levmodel-accessors
#' @export
model.frame.levmodel <- function(formula, ...) {
  check_call(formula, ...)
  formula$model
}

#' @rdname levmodel-accessors
#' @export
model.matrix.levmodel <- function(object, ...) {
  check_call(object, ...)
  if (is_linear(object)) model_inputs(object)$design else jacobian_matrix(object)
}
