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

#' @rdname levmodel-accessors
#' @export
coef.levmodel <- function(object, complete = TRUE, ...) {
  object <- require_coefficients(open_fit(object, ...))
  if (check_flag(complete)) object$coefficients else estimated_coefficients(object)
}

#' @rdname levmodel-accessors
#' @export
vcov.levmodel <- function(object, complete = TRUE, type = c("bayesian", "frequentist"), ...) {
  object <- open_fit(object, ...)
  covariance <- residual_scale(object)^2 * tcrossprod(covariance_root(object, type, "type"))
  dimnames(covariance) <- rep(list(names(estimated_coefficients(object))), 2)
  .vcov.aliased(is.na(object$coefficients), covariance, check_flag(complete))
}

#' @rdname levmodel-accessors
#' @export
fitted.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  napredict(object$na.action, object$fitted.values)
}

#' @rdname levmodel-accessors
#' @export
residuals.levmodel <- function(object, type = c("response", "working", "deviance", "pearson"),
                               ...) {
  object <- open_fit(object, ...)
  type <- check_choice(type, c("response", "working", "deviance", "pearson"))
  scale <- if (type %in% c("deviance", "pearson")) sqrt(object$weights %||% 1) else 1
  naresid(object$na.action, object$residuals * scale)
}

#' @rdname levmodel-accessors
#' @export
weights.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  if (!is.null(object$weights)) napredict(object$na.action, object$weights)
}

#' @rdname levmodel-accessors
#' @export
deviance.levmodel <- function(object, ...) fit_deviance(open_fit(object, ...))

#' @rdname levmodel-accessors
#' @export
sigma.levmodel <- function(object, ...) fit_sigma(open_fit(object, ...))

#' @rdname levmodel-accessors
#' @export
df.residual.levmodel <- function(object, ...) open_fit(object, ...)$df.residual

# stats passes `use.fallback` to nobs(), so unknown arguments draw no warning here.
#' @rdname levmodel-accessors
#' @export
nobs.levmodel <- function(object, ...) count_used(open_fit(object))

#' @rdname levmodel-accessors
#' @export
logLik.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  n <- count_used(object)
  value <- loss_log_likelihood(likelihood_of(object), fit_deviance(object), row_weights(object))
  structure(value, nall = n, nobs = n, df = object$edf + 1, class = "logLik")
}

#' @rdname levmodel-accessors
#' @export
formula.levmodel <- function(x, ...) fit_formula(open_fit(x))

#' @rdname levmodel-accessors
#' @export
terms.levmodel <- function(x, ...) open_fit(x)$terms

#' @rdname levmodel-accessors
#' @export
model.frame.levmodel <- function(formula, ...) open_fit(formula, ...)$model

#' @rdname levmodel-accessors
#' @export
model.matrix.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  if (is_linear(object)) linear_design(object, model_inputs(object)) else jacobian_matrix(object)
}

#' @rdname levmodel-accessors
#' @export
family.levmodel <- function(object, ...) {
  make <- likelihood_of(object)$stats
  if (is.null(make)) object$family else make()
}
