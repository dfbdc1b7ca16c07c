# Gaussian or Student's noise on a response that some rows give only within limits. The outputs are
# those of the uncensored value. As for Student's t, a weight is a precision, and the deviance is in
# the units of a sum of squares.

# The families that a censored response can take, with a first guess of their degrees of freedom.
censored_tails <- c(gaussian = Inf, student = 4)

censored_likelihood <- function(family, levels = NULL) {
  df <- family[["df"]] %||% censored_tails[[family$family]]
  robust <- is.finite(df)
  scale <- family[["scale"]] %||% 1
  scatter <- variances$constant
  scatter$core <- list(kind = "censored", df = df, scale = scale)
  linked_likelihood(
    "censored", family, scatter, dispersion = scale^2, nuisance = c("scale", if (robust) "df"),
    stride = 1 + 2 / (df + 1), refuses = "smoothness", joint = log(scale), df = df
  )
}

# The `family` of a response that is censored.
censor_family <- function(family) {
  if (is.na(censored_tails[family$family]) || family$link != "identity") {
    levnet_abort("unsupported", c(
      "A censored response cannot take the family {family_label(family)}.",
      i = "Use {.val gaussian} or {.val student}, with {.fn log} around a positive response."
    ))
  }
  if (isTRUE(family[["known"]])) {
    levnet_abort("unsupported", c(
      "A censored response cannot take {.arg known_sd}.", i = "Give {.code weights = 1 / sd^2}."
    ))
  }
  replace(family, "censored", TRUE)
}

parse_response.levnet_censored <- function(likelihood, frame) censored_response(frame[[1]])

check_response.levnet_censored <- function(likelihood, response, name) {
  limits <- take(response$limits, (response$weights %||% (1 + 0 * response$y)) > 0)
  if (all(abs(limit_kinds(limits)) == 1)) {
    levnet_abort("all_censored", c(
      "Every value of {.var {name}} is censored: {describe_limits(limits)}.",
      i = "A fit needs some values that were measured. Whether a value passes its limit can be
           fitted with {.fn binomial}."
    ))
  }
}

guess_nuisance.levnet_censored <- function(likelihood, response) {
  guess <- guess_nuisance.levnet_student(likelihood, response)
  if (is.finite(likelihood$df)) guess else replace(guess, "df", NULL)
}

core_response.levnet_censored <- function(likelihood, training, rows, scaling) {
  response <- NextMethod()
  c(
    replace(response, "weights", list(rep(1, sum(rows)))),
    list(precisions = response$weights, limits = take(training$limits, rows))
  )
}

censored_terms <- function(limits, means, precisions, scale, df) {
  engine_censored_rows((limits - c(unname(means))) * sqrt(precisions) / scale, df)
}

# Those of a response_at().
own_terms <- function(likelihood, y, link, weights) {
  # A row of weight 0 has no noise level, and its residual is that of weight 1.
  precisions <- weights + (weights == 0)
  censored_terms(attr(y, "limits"), link, precisions, likelihood$stored$scale, likelihood$df)
}

# The scale at which the scores of its logarithm add up to -spent. With `spent` degrees of freedom
# at 0 that is maximum likelihood, and otherwise it has N - edf for N.
likeliest_scale <- function(limits, means, precisions, df, spent = 0) {
  gaps <- abs(limits - means) * sqrt(precisions)
  largest <- max(gaps[is.finite(gaps)], 1e-100)
  spent <- min(spent, sum(abs(limit_kinds(limits)) != 1) - 1)
  excess <- function(log_scale) {
    sum(censored_terms(limits, means, precisions, exp(log_scale), df)$scale_score) + spent
  }
  least <- max(1e-13 * median(abs(means)) * sqrt(median(precisions)), 1e-13 * largest)
  ends <- log(c(least, 100 * length(means) * max(largest, least)))
  exp(if (excess(ends[1]) > 0) uniroot(excess, ends, tol = 1e-11)$root else ends[1])
}

# As in survreg(), a model with nothing to tune has the scale of maximum likelihood.
learn_nuisance.levnet_censored <- function(likelihood, response, means, edf, flexible) {
  robust <- is.finite(likelihood$df)
  fits <- lapply(if (robust) student_rules$dfs else Inf, function(df) {
    scale <- likeliest_scale(response$limits, means, response$precisions, df, flexible * edf)
    family <- replace(
      likelihood$stored, c("scale", if (robust) "df"), list(scale, df)[1:(1 + robust)]
    )
    value <- censored_log_likelihood(response$limits, means, response$precisions, scale, df)
    list(
      family = replace(family, "rough", NULL),
      log_likelihood = value + flexible * edf * log(scale) -
        robust * student_rules$caution * log(min(df, 1e9))
    )
  })
  fits[[which.max(vapply(fits, `[[`, 0, "log_likelihood"))]]
}

censored_log_likelihood <- function(limits, means, precisions, scale, df) {
  sum(censored_terms(limits, means, precisions, scale, df)$log_probability) +
    sum(log(sqrt(precisions) / scale)[limit_kinds(limits) == 0])
}

with_joint.levnet_censored <- function(likelihood, values) {
  replace(likelihood$stored, "scale", exp(values))
}

joint_scores.levnet_censored <- function(likelihood, response, means, spent) {
  scale <- likelihood$stored$scale
  terms <- censored_terms(response$limits, means, response$precisions, scale, likelihood$df)
  sum(terms$scale_score) + spent
}

unit_deviances.levnet_censored <- function(likelihood, y, link, weights) {
  (weights > 0) * likelihood$stored$scale^2 * own_terms(likelihood, y, link, weights)$deviance
}

deviance_residuals.levnet_censored <- function(likelihood, y, link, weights) {
  terms <- own_terms(likelihood, y, link, weights)
  (weights > 0) * likelihood$stored$scale * sqrt(terms$deviance) * sign(terms$score) + 0 * link
}

fitted_fields.levnet_censored <- function(likelihood, training, link) {
  weights <- row_weights(training, rep(TRUE, length(link)))
  terms <- own_terms(likelihood, response_at(training, TRUE), link, weights)
  steps <- likelihood$stored$scale * terms$score / terms$information /
    sqrt(weights + (weights == 0))
  list(
    linear.predictors = link, fitted.values = link, prior.weights = weights,
    residuals = setNames(steps / likelihood$stride, names(link)),
    working_weights = weights * terms$information
  )
}

# A censored row's squared error is the one to expect within its limits, under the normal
# distribution that suits all the errors best. Such rows say less of that distribution, and the
# range of their mean is wider by the `stretch`.
prediction_losses.levnet_censored <- function(likelihood, y, link) {
  limits <- attr(y, "limits")
  precisions <- rep_len(attr(y, "precisions") %||% 1, length(y))
  known <- is.finite(link)
  errors <- list(residuals = c(y) - link, losses = (c(y) - link)^2, loss = "squared")
  if (all(abs(limit_kinds(limits)[known]) == 1)) {
    return(replace(errors, "losses", list(NaN * link)))
  }
  scale <- likeliest_scale(take(limits, known), link[known], precisions[known], Inf)
  terms <- function(ratio) censored_terms(limits, link, precisions, scale * ratio, Inf)
  own <- terms(1)
  information <- sum((own$scale_score - terms(exp(1e-4))$scale_score)[known]) / 1e-4
  errors$residuals[] <- scale * own$score / sqrt(precisions)
  errors$losses[] <- scale^2 * (own$scale_score + 1) / precisions
  c(errors, stretch = max(2 * sum(known) / max(information, 1), 1))
}

squared_errors.levnet_censored <- function(likelihood, fit) {
  y <- response_at(fit)
  terms <- own_terms(likelihood, y, fit$tangent$withdrawn, row_weights(fit))
  likelihood$stored$scale^2 * pmax(terms$scale_score + 1, 0)
}

log_likelihood.levnet_censored <- function(likelihood, fit, deviance) {
  rows <- weighted_rows(fit)
  value <- censored_log_likelihood(
    take(fit$limits, rows), unname(fit$fitted.values[rows]), row_weights(fit),
    likelihood$stored$scale, likelihood$df
  )
  structure(value, df = length(likelihood$nuisance))
}

response_quantile.levnet_censored <- function(likelihood, p, means, weights, dispersion) {
  means + sqrt(dispersion / weights) * qt(p, likelihood$df)
}

likelihood_words.levnet_censored <- function(likelihood, response) {
  tails <- if (is.finite(likelihood$df)) sprintf(" and %g degrees of freedom", likelihood$df)
  replace(NextMethod(), "description", paste0(
    "Family: ", likelihood$family, ", with scale ", format(likelihood$stored$scale, digits = 4),
    tails
  ))
}
