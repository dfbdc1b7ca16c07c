# Models fitted by their deviance. Their outputs are on the link scale: the log of a mean count, or
# the log odds of each class against the first.

by_deviance <- function(fit) inherits(fit, "levnet_glm")

is_multiclass <- function(fit) length(fit[["levels"]]) > 2

row_maxima <- function(values) values[cbind(seq_len(nrow(values)), max.col(values, "first"))]

# The mean count, the probability of the second class, or a column of probabilities for each class.
inverse_link <- function(link, family) {
  if (!is.null(family$linkinv)) {
    return(family$linkinv(link))
  }
  if (family$family != "multinomial") {
    return(if (family$family == "poisson") exp(link) else plogis(link))
  }
  odds <- cbind(numeric(nrow(link)), link)
  odds <- exp(odds - row_maxima(odds))
  odds / rowSums(odds)
}

#' @rdname levmodel-accessors
#' @export
family.levmodel <- function(object, ...) {
  family <- object[["family"]]
  if (!is.null(family$linkinv) || identical(family$family, "multinomial")) {
    return(family)
  }
  switch(
    family$family %||% "gaussian", gaussian = gaussian(), binomial = binomial(), poisson = poisson()
  )
}

# Each row's deviance when its outputs are `link`.
unit_deviances <- function(fit, link, rows = weighted_rows(fit)) {
  weights <- fit$weights[rows] %||% rep(1, sum(rows))
  means <- inverse_link(link, fit$family)
  if (!is.null(fit$family$dev.resids)) {
    return(fit$family$dev.resids(fit$y[rows], means, weights))
  }
  observed <- response_columns(take(fit$y, rows), fit$levels)
  means <- if (length(fit$levels) == 2) cbind(plogis(-link), means) else as.matrix(means)
  pmax(
    2 *
      weights *
      rowSums(ifelse(observed > 0, observed * log(observed / means), 0) - observed + means),
    0
  )
}

# Signed, unless there are several classes.
deviance_residuals <- function(fit, link, rows = weighted_rows(fit)) {
  sizes <- sqrt(unit_deviances(fit, link, rows))
  if (is_multiclass(fit)) sizes else sizes * sign(fit$y[rows] - inverse_link(link, fit$family))
}

name_predictions <- function(values, rows, columns) {
  if (is.matrix(values)) {
    `dimnames<-`(values, list(rows, utils::tail(columns, ncol(values))))
  } else {
    setNames(values, rows)
  }
}

# glm's fields. With one output, `residuals` are the working ones, so that the fit's tangent model
# is a weighted least-squares one.
settle_means <- function(fit, link, row_names) {
  fit$linear.predictors <- name_predictions(link, row_names, fit$levels)
  fit$fitted.values <- name_predictions(inverse_link(link, fit$family), row_names, fit$levels)
  fit$prior.weights <- fit$weights %||% rep(1, length(row_names))
  if (is_multiclass(fit)) {
    fit$residuals <- fit$y - fit$fitted.values
    return(fit)
  }
  variances <- pmax(if (fit$family$family == "poisson") exp(link) else dlogis(link), 1e-100)
  fit$residuals <- (fit$y - fit$fitted.values) / variances
  fit$working_weights <- fit$prior.weights * variances
  fit
}

# 2 sqrt(mean) has a variance near 1 for counts and for classes, so gaps on this scale compare
# with squared Pearson residuals.
stabilised_means <- function(link, family) {
  means <- inverse_link(link, family)
  2 * sqrt(if (family$family == "binomial") cbind(1 - means, means) else means)
}

# Under separation the likelihood rises for ever along some direction: a fitted mean sinks to 0,
# and with it the information in that direction.
is_separated <- function(pool) {
  pool$n_penalised == 0 &
    pool$least_mean < 1e-9 &
    (pool$condition > 1e4 | pool$loss < 1e-6) &
    !is.na(pool$loss)
}

warn_separation <- function(fit) {
  levnet_warn("separation", c(
    "Perfect separation: the inputs predict some rows of {.var {response_name(fit)}} exactly, so the
     weights grow without limit.",
    i = "Their values and standard errors mean nothing. The default {.arg decay} keeps them finite."
  ))
}
