#' Predictions and intervals
#'
#' Takes the arguments of [predict.lm()], and returns the same shapes.
#'
#' There are five methods for intervals. The first three take no new fit.
#'
#' * `"calibrated"` starts from `"minima"`, and corrects it by the held-out errors of
#'   [prediction_error()]. Where those show it, the width varies with the prediction, with some
#'   inputs and with the model's own uncertainty, the tails are heavier, and the limits are
#'   skewed. If the data show that the response cannot be negative, nor can the limits, unless the
#'   prediction itself is.
#'   In standard errors and confidence intervals, the model's own variance follows that local noise.
#'   Where the errors give no reason for more, it equals `"minima"`. It is the default for
#'   [levnls()], and for a network or committee with held-out errors, unless you give `scale`,
#'   `pred.var` or a matrix as `vcov`. `size = 0` keeps the intervals of [lm()] unless you ask for
#'   it, or its rows were found to [belong together][levnet-dependence].
#' * `"delta"` linearises the model. With \eqn{z} the gradient of the prediction, \eqn{A = Z'Z} plus
#'   any penalty, and Student's \eqn{t}, the interval is
#'   \eqn{f \pm t s \sqrt{z'A^{-1}z}}{f +/- t s sqrt(z'A^-1 z)} for the mean and
#'   \eqn{f \pm t s \sqrt{1 / w + z'A^{-1}z}}{f +/- t s sqrt(1 / w + z'A^-1 z)} for a new
#'   observation. It sees one minimum, so with several inputs a network's are too narrow.
#' * `"minima"` adds the mean squared gap to the other minima that fit about as well. It is the
#'   default for other networks, and equals `"delta"` where the minimum is
#'   unique. A prediction interval adds only what exceeds the gap at the training rows, which
#'   \eqn{s} holds. A committee adds half of its members' gap, to both intervals.
#' * `"cv+"` gives prediction intervals that assume nothing about the model or the noise, only that
#'   new rows are like the old. It runs the whole search again in each fold. At level
#'   \eqn{1 - \alpha}{1 - alpha} on \eqn{N} rows it guarantees a coverage of
#'   \eqn{1 - 2\alpha - \sqrt{2 / N}}{1 - 2 alpha - sqrt(2 / N)}, and usually gives the level.
#' * `"bootstrap"` follows the minimum, with the size and the decay held, on resampled data.
#'
#' The last two are random, and run under your [future::plan()]. The bootstrap of a [levnls()] fit
#' runs on its threads instead.
#'
#' Limits always hold their prediction. A rank-deficient fit has no intervals.
#'
#' @section Away from the data:
#' An interval or a standard error for a row that is not [in_domain()] draws a warning of class
#' `levnet_warning_extrapolation`, which names the rows.
#'
#' A model's own band can narrow away from the data, where its units or its formula level off. So
#' out of an input's range the default band, and the calibrated one, stay as wide as they were at
#' its edge, and at fixed distances beyond it. Outside the domain a network's also gains a variance
#' that grows with the distance. That is a caution, and promises no coverage. A link or a bound at 0
#' can still squeeze the limits. The other methods, when you name them, give the model's own band,
#' and so does `size = 0`.
#'
#' @param object A fit.
#' @param newdata A data frame, whose columns are matched by name, as are those of a matrix in it.
#'   By default, the training rows. A network gives `NA` for a row with an infinite input.
#' @param se.fit,interval,level,scale,df,terms,na.action,pred.var As in [predict.lm()].
#' @param weights Those of the new observations, as in [predict.lm()]. By default they come from the
#'   fit's own expression for `weights` or `known_sd`, if `newdata` has its variables. A summary in
#'   it, as in `w / mean(w)`, keeps its fitted value, and the prediction stands in for the response.
#' @param method `"calibrated"`, `"delta"`, `"minima"`, `"cv+"` or `"bootstrap"`: see below.
#' @param resample What the bootstrap draws: the `"pairs"` of inputs and response, which allows for
#'   uneven noise, or the `"residuals"`, which keeps the design.
#' @param n_resamples The folds of CV+, by default 10, or the bootstrap's replicates, by
#'   default 200.
#' @param vcov `"bayesian"` or `"frequentist"` (see [vcov.levmodel()]), or a covariance matrix of
#'   the coefficients.
#' @param conditional Whether a row of a known group gets that group's effect, and a row soon after
#'   a series its last residuals. `FALSE` predicts for the population, as do `"cv+"`, `"bootstrap"`
#'   and another `vcov`. See [levnet-dependence].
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
                             na.action = na.pass, pred.var = NULL, weights = NULL,
                             resample = c("pairs", "residuals"), n_resamples = NULL,
                             conditional = TRUE) {
  object <- open_fit(object, ...)
  overridden <- !is.null(scale %||% pred.var) || is.matrix(vcov)
  request <- check_request(
    object, se.fit, interval, level, interval_method(object, method, type, overridden), vcov, type,
    resample, n_resamples
  )
  inputs <- predicted_inputs(object, newdata, na.action, conditional, request)
  pad <- function(values) if (is.null(newdata)) napredict(object$na.action, values) else values
  by_terms <- request$type == "terms"
  compute <- function(inputs) {
    if (by_terms) predict_terms(object, inputs, NULL, terms) else model_values(object, inputs)
  }
  values <- if (by_terms) compute(inputs) else setNames(compute(inputs), inputs$row_names)
  if (!se.fit && request$interval == "none") {
    return(pad(values))
  }

  local_progress("Finding the intervals")
  places <- warn_extrapolation(place_rows(object, newdata, inputs), inputs$row_names)
  request$places <- if (is.null(method) || request$method == "calibrated") places
  request <- c(request, list(terms = terms), given_scale(object, scale, df))
  request$filling <- filling_moves(object, newdata, inputs, compute)
  noise <- if (request$interval == "prediction") {
    observation_noise(object, newdata, inputs, request$scale, pred.var, weights)
  }
  spread <- prediction_spread(object, inputs, newdata, values, noise, request)
  errors <- if (se.fit || by_terms) sqrt(spread$variance) + 0 * c(values)
  result <- list(fit = values, se.fit = errors)
  if (request$interval != "none" && by_terms) {
    result <- c(result, spread[c("lwr", "upr")])
  } else if (request$interval != "none") {
    spread <- hold_prediction(spread, values)
    result$fit <- cbind(fit = values, lwr = spread$lwr, upr = spread$upr)
  }
  if (!se.fit && !by_terms) {
    return(pad(result$fit))
  }
  c(lapply(result, pad), list(df = request$df, residual.scale = request$scale))
}

# Resampling, the terms, and a covariance that the user chose all speak of the population.
predicted_inputs <- function(fit, newdata, na_action, conditional, request) {
  inputs <- model_inputs(fit, newdata, na_action)
  of_population <- request$method %in% c("cv+", "bootstrap") || request$type == "terms" ||
    !identical(request$vcov, "bayesian")
  if (check_flag(conditional) && !of_population) with_known(inputs, fit, newdata) else inputs
}

# A variance that the user gives has `overridden` the one that was calibrated.
interval_method <- function(fit, method, type, overridden) {
  if (is.null(method)) {
    usual <- if (overridden) plain_method(fit) else default_method(fit)
    return(if (identical(type, "terms")) "delta" else usual)
  }
  # As an abbreviation, "c" means "cv+".
  methods <- c("delta", "minima", "cv+", "bootstrap", if (!identical(method, "c")) "calibrated")
  method <- check_choice(method, methods)
  if (method == "calibrated" && !likelihood_of(fit)$plain) {
    levnet_abort("unsupported", c(
      "A calibrated interval needs Gaussian noise of unknown size: it would overrule what this fit's
       {.arg family} or {.arg known_sd} says of the noise.",
      i = "{.code method = \"cv+\"} gives prediction intervals that do not rest on that."
    ))
  }
  if (method == "calibrated" && overridden) {
    levnet_abort("argument", c(
      "A calibrated interval takes no {.arg scale}, {.arg pred.var} or covariance matrix.",
      i = "It learns the variances from the held-out errors. Leave {.arg method} out to give yours."
    ))
  }
  method
}

check_request <- function(fit, se_fit, interval, level, method, vcov, type, resample, n_resamples) {
  request <- list(
    se_fit = check_flag(se_fit, "se.fit"),
    interval = check_choice(interval, c("none", "confidence", "prediction")),
    level = check_fraction(level), method = method,
    vcov = check_vcov(vcov), type = check_choice(type, c("response", "terms")),
    resample = check_choice(resample, c("pairs", "residuals")),
    n_resamples = if (!is.null(n_resamples)) check_count(n_resamples, 2, 1e5)
  )
  if (request$method == "cv+" && (se_fit || request$interval == "confidence")) {
    levnet_abort("argument", "{.code method = \"cv+\"} gives prediction intervals only.")
  }
  if (request$type == "terms" && (!is_linear(fit) || request$method != "delta")) {
    levnet_abort(
      "unsupported", "{.code type = \"terms\"} needs {.code size = 0} and the delta method."
    )
  }
  request
}

given_scale <- function(fit, scale, df) {
  if (is.null(scale)) {
    return(list(scale = residual_scale(fit), df = test_df(fit)))
  }
  if (!is_number(df) || df <= 0) {
    abort_argument("df", "a positive number", df)
  }
  list(scale = check_amount(scale), df = df)
}

# The `variance` of each prediction and, for an interval, its limits `lwr` and `upr`. `noise` is the
# variance of a new observation about its mean, or NULL for the mean itself.
prediction_spread <- function(fit, inputs, newdata, values, noise, request) {
  if (request$method %in% c("cv+", "bootstrap")) {
    carried <- filling_variance(request$filling, values)
    spread <- if (is.null(noise)) 0 else noise_spread(noise + carried, request$scale)
    limits <- if (request$method == "cv+") cv_plus_limits else bootstrap_limits
    return(limits(fit, inputs, newdata, spread, request))
  }
  if (request$type == "terms") {
    require_full_rank(fit)
    root <- member_root(fit_members(fit)[[1]], fit, request$vcov, request$scale)
    variance <- predict_terms(fit, inputs, root, request$terms) +
      filling_variance(request$filling, values)
    distribution <- list(centre = values, variance = variance, df = request$df)
    if (!is.null(noise)) {
      distribution <- with_observation(distribution, variance + noise)
    }
  } else {
    distribution <- predictive_distributions(fit, inputs, values, request, noise)[[1]]
  }
  c(distribution, if (request$interval != "none") distribution_limits(distribution, request$level))
}

# Each term's share of a linear prediction, centred on the training rows if there is an intercept.
# Given a root of the covariance, its variance instead.
predict_terms <- function(fit, inputs, root, chosen) {
  layout <- linear_columns(fit)
  labels <- layout$labels
  theta <- estimated_coefficients(fit)
  assign <- layout$assign[layout$kept]
  design <- function(inputs) keep_columns(linear_design(fit, inputs), layout$kept)
  centres <- colMeans(design(model_inputs(fit))) * attr(fit$terms, "intercept")
  x <- sweep(design(inputs), 2, centres)
  positions <- setNames(seq_along(labels), labels)[chosen %||% TRUE[length(labels) > 0]]
  if (anyNA(positions)) {
    abort_argument("terms", paste("among", toString(labels)), chosen)
  }
  by_term <- function(compute) {
    columns <- lapply(positions, function(term) compute(assign == term))
    matrix(as.double(unlist(columns)), nrow(x), dimnames = list(inputs$row_names, names(positions)))
  }
  if (!is.null(root)) {
    return(by_term(function(j) rowSums((x[, j, drop = FALSE] %*% root[j, , drop = FALSE])^2)))
  }
  structure(by_term(function(j) x[, j, drop = FALSE] %*% theta[j]), constant = sum(centres * theta))
}

# The `arguments` of predict() for some of the `n` rows that they were given for.
arguments_of_rows <- function(arguments, rows, n) {
  for (k in which(rlang::names2(arguments) %in% c("weights", "pred.var"))) {
    if (is.numeric(arguments[[k]]) && length(arguments[[k]]) != 1) {
      if (length(arguments[[k]]) != n) {
        abort_argument(names(arguments)[k], "one number, or one for each row", arguments[[k]])
      }
      arguments[[k]] <- arguments[[k]][rows]
    }
  }
  arguments
}

# Whatever the method, the `limits` hold the predicted `means`. A response that comes in `steps` to
# the unit gets limits that it can take.
hold_prediction <- function(limits, means, steps = NULL) {
  outwards <- function(round) {
    if (is.null(steps)) means else round(signif(means * steps, 12)) / steps
  }
  limits$lwr[] <- pmin(limits$lwr, outwards(floor))
  limits$upr[] <- pmax(limits$upr, outwards(ceiling))
  limits
}
