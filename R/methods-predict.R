#' Predictions and intervals
#'
#' Takes the arguments of [predict.lm()], and returns the same shapes.
#'
#' With \eqn{z} the gradient of the prediction, \eqn{A = Z'Z} plus any decay, and \eqn{t} Student's
#' quantile on the residual degrees of freedom, the interval is
#' \eqn{f \pm t s \sqrt{z'A^{-1}z}}{f +/- t s sqrt(z'A^-1 z)} for the mean and
#' \eqn{f \pm t s \sqrt{1 / w + z'A^{-1}z}}{f +/- t s sqrt(1 / w + z'A^-1 z)} for a new observation.
#'
#' A rank-deficient fit has no intervals. A network's intervals stop widening away from the data,
#' so asking for them more than a fifth of an input's range beyond it draws a warning.
#'
#' @param object A fit.
#' @param newdata A data frame, whose columns are matched by name. By default, the training rows.
#' @param se.fit,interval,level,scale,df,terms,na.action,pred.var,weights As in [predict.lm()].
#' @param method `"delta"`, the formulas above.
#' @param vcov `"bayesian"` or `"frequentist"` (see [vcov.levmodel()]), or a covariance matrix of
#'   the coefficients.
#' @param type `"response"` or, for a linear model, `"terms"`.
#' @param ... Unused; anything here draws a warning.
#'
#' @return A vector; with an interval, a matrix with the columns `fit`, `lwr` and `upr`. With
#'   `se.fit`, a list of that, `se.fit`, `df` and `residual.scale`.
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' predict(fit, data.frame(times = c(10, 20, 30)), interval = "confidence")
#' @export
predict.levmodel <- function(object, newdata = NULL, se.fit = FALSE,
                             interval = c("none", "confidence", "prediction"), level = 0.95,
                             method = NULL, vcov = "bayesian", ...,
                             type = c("response", "terms"), terms = NULL, scale = NULL, df = Inf,
                             na.action = na.pass, pred.var = NULL, weights = NULL) {
  check_call(object, ...)
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  type <- check_choice(type, c("response", "terms"))
  check_choice(method %||% "delta", "delta", "method")
  check_fraction(level)
  inputs <- model_inputs(object, newdata, na.action)
  pad <- function(values) if (is.null(newdata)) napredict(object$na.action, values) else values

  uncertain <- check_flag(se.fit) || interval != "none"
  noise <- noise_level(object, scale, df)
  root <- if (uncertain) prediction_root(object, vcov, noise$scale)
  if (uncertain && has_hidden_units(object) && !is.null(newdata)) {
    warn_extrapolation(object, inputs)
  }
  estimate <- if (type == "terms") {
    predict_terms(object, inputs, root, terms)
  } else {
    predict_response(object, inputs, root)
  }
  if (!uncertain) {
    return(pad(estimate$fit))
  }

  result <- list(fit = estimate$fit, se.fit = sqrt(estimate$variance))
  if (interval != "none") {
    added <- if (interval == "confidence") {
      0
    } else {
      noise_variances(object, newdata, inputs, noise$scale, pred.var, weights)
    }
    half_width <- t_quantile(level, noise$df) * sqrt(estimate$variance + added)
    limits <- list(lwr = estimate$fit - half_width, upr = estimate$fit + half_width)
    if (type == "terms") {
      result <- c(result, limits)
    } else {
      result$fit <- cbind(fit = estimate$fit, lwr = limits$lwr, upr = limits$upr)
    }
  }
  result <- c(lapply(result, pad), list(df = noise$df, residual.scale = noise$scale))
  if (se.fit || type == "terms") result else result$fit
}

noise_level <- function(fit, scale, df) {
  if (is.null(scale)) {
    return(list(scale = sigma(fit), df = fit$df.residual))
  }
  if (!is_number(scale) || scale < 0) {
    abort_argument("scale", "a number of at least 0", scale)
  }
  if (!is_number(df) || df <= 0) {
    abort_argument("df", "a positive number", df)
  }
  list(scale = scale, df = df)
}

# A square root of the covariance of the coefficients.
prediction_root <- function(fit, vcov, scale) {
  if (!is.matrix(vcov)) {
    return(scale * covariance_root(fit, vcov))
  }
  if (all(dim(vcov) == length(fit$aliased))) {
    vcov <- vcov[!fit$aliased, !fit$aliased, drop = FALSE]
  }
  if (
    !is.numeric(vcov) ||
      any(dim(vcov) != sum(!fit$aliased)) ||
      !all(is.finite(vcov)) ||
      any(diag(vcov) < 0)
  ) {
    abort_argument("vcov", "a covariance matrix with a row for each coefficient", vcov)
  }
  symmetric_root(vcov)
}

predict_response <- function(fit, inputs, root) {
  values <- setNames(model_values(fit, inputs), inputs$row_names)
  variance <- if (!is.null(root)) replace(model_variance(fit, inputs, root), is.na(values), NA)
  list(fit = values, variance = if (!is.null(root)) setNames(variance, inputs$row_names))
}

# Each term's share of a linear prediction, centred on the training rows if there is an intercept.
predict_terms <- function(fit, inputs, root, chosen) {
  if (!is_linear(fit)) {
    levnet_abort(
      "unsupported",
      "{.code type = \"terms\"} needs a linear model: use {.code size = 0}."
    )
  }
  labels <- attr(fit$terms, "term.labels")
  theta <- estimated_coefficients(fit)
  centres <- colMeans(model_inputs(fit)$x) * attr(fit$terms, "intercept")
  x <- sweep(inputs$x, 2, centres)
  positions <- setNames(seq_along(labels), labels)[chosen %||% TRUE[length(labels) > 0]]
  if (anyNA(positions)) {
    abort_argument("terms", paste("among", toString(labels)), chosen)
  }
  by_term <- function(compute) {
    columns <- lapply(positions, function(term) compute(fit$assign[!fit$aliased] == term))
    matrix(as.double(unlist(columns)), nrow(x), dimnames = list(inputs$row_names, names(positions)))
  }
  list(
    fit = structure(
      by_term(function(j) x[, j, drop = FALSE] %*% theta[j]),
      constant = sum(centres * theta)
    ),
    variance = if (!is.null(root)) {
      by_term(function(j) rowSums((x[, j, drop = FALSE] %*% root[j, , drop = FALSE])^2))
    }
  )
}

# The variance of a new observation about its mean, for each row.
noise_variances <- function(fit, newdata, inputs, scale, pred_var, weights) {
  n <- length(inputs$row_names)
  check_per_row <- function(values, name) {
    if (!is.numeric(values) || !length(values) %in% c(1, n) || any(values < 0, na.rm = TRUE)) {
      abort_argument(name, "one number of at least 0, or one for each row", values)
    }
    values
  }
  if (!is.null(pred_var)) {
    return(check_per_row(pred_var, "pred.var"))
  }
  if (inherits(weights, "formula")) {
    weights <- with_levnet_errors(
      eval(weights[[length(weights)]], newdata %||% c(fit$data, fit$model), environment(weights)),
      "argument", "`weights` cannot be evaluated."
    )
  }
  omitted <- if (!is.null(newdata)) attr(inputs$frame, "na.action")
  if (length(omitted) > 0 && length(weights) == n + length(omitted)) {
    weights <- weights[-omitted]
  }
  if (is.null(weights) && is.null(newdata)) {
    weights <- fit$weights
  } else if (is.null(weights) && !is.null(fit$weights)) {
    levnet_warn("prediction_weights", c(
      "The fit is weighted, and the new observations are taken to have a weight of 1.",
      i = "Give theirs in {.arg weights}."
    ))
  }
  scale^2 / check_per_row(weights %||% 1, "weights")
}
