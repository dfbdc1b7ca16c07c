#' Extract from a fit
#'
#' These behave as they do for [lm()]. With a decay, the effective number of parameters takes the
#' place of the rank. Rows with a zero weight do not count in `nobs()`, the degrees of freedom or
#' `logLik()`, whose degrees of freedom include the parameters of any `noise`.
#'
#' @param object,x,formula,fit A fit.
#' @param complete Whether to keep the `NA`s of a linear model's aliased coefficients.
#' @param type For `residuals()`, `"pearson"` and `"deviance"` multiply by the square root of the
#'   weights, and `"partial"` needs `size = 0`. For a formula, `"pearson"` also divides by
#'   `sigma()`, as for [nls()]. For `weights()`, `"working"` gives those of the last step of
#'   scoring, which differ unless the fit is by least squares. For `vcov()` with a decay,
#'   and \eqn{A = Z'Z + \Lambda}{A = Z'Z + Lambda}: `"bayesian"` is \eqn{s^2 A^{-1}}, and
#'   `"frequentist"` is \eqn{s^2 A^{-1} Z'Z A^{-1}}, which is smaller because it ignores the bias.
#' @param dispersion The variance of a response of weight 1, in place of the fit's own.
#' @param REML Whether to give the restricted likelihood, which needs `size = 0` and no penalty.
#' @param scale,k As in [extractAIC()].
#' @param full Whether to name also the aliased coefficients, or the rows with a zero weight.
#' @param data Other rows than the training rows.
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
  reported_coefficients(
    object, if (check_flag(complete)) object$coefficients else estimated_coefficients(object)
  )
}

#' @rdname levmodel-accessors
#' @export
vcov.levmodel <- function(object, complete = TRUE, type = c("bayesian", "frequentist"), ...,
                          dispersion = NULL) {
  object <- open_fit(object, ...)
  dispersion <- if (is.null(dispersion)) residual_scale(object)^2 else check_amount(dispersion)
  covariance <- tcrossprod(reported_root(object, covariance_root(object, type, "type")))
  unseen <- if (startsWith("bayesian", type[1])) unseen_covariance(object)
  if (is.matrix(unseen)) {
    covariance <- covariance + as_reported(object, t(as_reported(object, unseen)))
  }
  covariance <- dispersion * covariance
  dimnames(covariance) <- rep(list(names(reported_coefficients(object))), 2)
  .vcov.aliased(is.na(coef(object)), covariance, check_flag(complete))
}

#' @rdname levmodel-accessors
#' @export
fitted.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  napredict(object$na.action, object$fitted.values)
}

#' @rdname levmodel-accessors
#' @export
residuals.levmodel <- function(object,
                               type = c("response", "working", "deviance", "pearson", "partial"),
                               ...) {
  object <- open_fit(object, ...)
  type <- residual_type(type, c("response", "working", "deviance", "pearson"))
  if (type == "partial") {
    return(partial_residuals(object))
  }
  scale <- if (type %in% c("deviance", "pearson")) sqrt(object$weights %||% 1) else 1
  # As for nls(), and unlike lm(), Pearson's are in units of the noise.
  if (type == "pearson" && is_nls(object)) {
    scale <- scale / residual_scale(object)
  }
  naresid(object$na.action, object$residuals * scale)
}

# "p" has always meant "pearson".
residual_type <- function(type, types) {
  if (identical(type, "p")) "pearson" else check_choice(type, c(types, "partial"), "type")
}

partial_residuals <- function(fit) {
  if (!is_linear(require_one_output(fit))) {
    levnet_abort("unsupported", "Partial residuals need {.code size = 0}, where the terms add up.")
  }
  shares <- predict_terms(fit, model_inputs(fit), NULL, NULL)
  structure(naresid(fit$na.action, fit$residuals + shares), constant = attr(shares, "constant"))
}

#' @rdname levmodel-accessors
#' @export
weights.levmodel <- function(object, type = c("prior", "working"), ...) {
  object <- open_fit(object, ...)
  check_choice(type, c("prior", "working"))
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
logLik.levmodel <- function(object, REML = FALSE, ...) {
  object <- open_fit(object, ...)
  if (is_dependent(object)) {
    return(marginal_log_likelihood(object, check_flag(REML)))
  }
  if (check_flag(REML)) {
    return(logLik(stats_twin(object, "REML = TRUE"), REML = TRUE))
  }
  n <- count_used(object)
  object$family$excess <- NULL
  value <- log_likelihood(likelihood_of(object), object, fit_deviance(object))
  structure(
    c(value), nall = if (is.null(object$prior.weights)) n, nobs = n,
    df = object$edf + attr(value, "df") + sum(object$noise_model$edf), class = "logLik"
  )
}

#' @rdname levmodel-accessors
#' @export
formula.levmodel <- function(x, ...) {
  fit <- open_fit(x)
  given_formula(fit, written_formula(fit))
}

#' @rdname levmodel-accessors
#' @export
terms.levmodel <- function(x, ...) refuse_linear_readers(open_fit(x), parent.frame())$terms

#' @rdname levmodel-accessors
#' @export
model.frame.levmodel <- function(formula, data = NULL, ...) {
  fit <- open_fit(formula, ...)
  if (is.null(data)) {
    return(fit$model)
  }
  with_levnet_errors(
    model.frame(fit$terms, fill_new_data(fit, check_data(data)), xlev = fit$xlevels), "new_data",
    "The formula cannot be evaluated on `data`."
  )
}

#' @rdname levmodel-accessors
#' @export
model.matrix.levmodel <- function(object, data = NULL, ...) {
  object <- open_fit(object, ...)
  if (!is_linear(object)) {
    return(jacobian_matrix(object, data))
  }
  linear_design(object, model_inputs(object, data))
}

#' @rdname levmodel-accessors
#' @export
family.levmodel <- function(object, ...) {
  family <- refuse_linear_readers(open_fit(object), parent.frame())$family
  functions <- c("linkfun", "linkinv", "mu.eta")
  stats_family(family) %||% replace(family, functions, make.link(family$link)[functions])
}

# step() passes its further arguments on, so unknown ones draw no warning here.
#' @rdname levmodel-accessors
#' @export
extractAIC.levmodel <- function(fit, scale = 0, k = 2, ...) {
  fit <- open_fit(fit)
  n <- count_used(fit)
  misfit <- if (!likelihood_of(fit)$plain || is_dependent(fit)) {
    AIC(fit) - 2 * fit$edf
  } else if (check_amount(scale) > 0) {
    deviance(fit) / scale - n
  } else {
    n * log(deviance(fit) / n)
  }
  c(fit$edf, misfit + check_amount(k) * fit$edf)
}

#' @rdname levmodel-accessors
#' @export
variable.names.levmodel <- function(object, full = FALSE, ...) {
  estimates <- coef(object, complete = check_flag(full), ...)
  names(estimates)[order(is.na(estimates))]
}

#' @rdname levmodel-accessors
#' @export
case.names.levmodel <- function(object, full = FALSE, ...) {
  object <- open_fit(object, ...)
  rows <- setNames(weighted_rows(object) | check_flag(full), row_labels(object))
  rows <- naresid(object$na.action, rows)
  names(rows)[!rows %in% FALSE]
}

#' @rdname levmodel-accessors
#' @export
labels.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  if (!is_linear(object)) {
    return(labels(object$terms))
  }
  columns <- linear_columns(object)
  columns$labels[unique(columns$assign[columns$kept])]
}
