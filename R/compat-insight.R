# insight reads a model for marginaleffects, performance and others. Many of its default methods
# refuse a class that is not on its own list.

#' @exportS3Method insight::get_data
get_data.levmodel <- function(x, ...) x$data

# Like the data, these have a value for each observation of a table.
#' @exportS3Method insight::get_residuals
get_residuals.levnet_table <- function(x, ...) insight::get_residuals(as_observations(x), ...)

#' @exportS3Method insight::get_weights
get_weights.levnet_table <- function(x, ...) insight::get_weights(as_observations(x), ...)

# A parametric model's own formula would pass its parameters off as variables.
#' @exportS3Method insight::find_formula
find_formula.levmodel <- function(x, ...) {
  structure(list(conditional = formula(x$terms)), class = c("insight_formula", "list"))
}

#' @exportS3Method insight::n_parameters
n_parameters.levmodel <- function(x, remove_nonestimable = FALSE, ...) {
  length(coef(x, complete = !remove_nonestimable))
}

#' @exportS3Method insight::get_df
get_df.levmodel <- function(x, type = "residual", ...) {
  x <- open_fit(x)
  switch(check_choice(type, c("residual", "analytical", "wald", "normal", "model")),
    wald = test_df(x), normal = Inf, model = attr(logLik(x), "df"), x$df.residual
  )
}

#' @exportS3Method insight::get_statistic
get_statistic.levmodel <- function(x, ...) {
  table <- coefficient_table(open_fit(x))
  structure(
    data.frame(Parameter = rownames(table), Statistic = unname(table[, 3])),
    statistic = sub(" value", "-statistic", colnames(table)[3], fixed = TRUE)
  )
}

#' @exportS3Method insight::get_loglikelihood
get_loglikelihood.levmodel <- function(x, estimator = "ML", REML = FALSE, check_response = FALSE,
                                       ...) {
  x <- open_fit(x)
  transformed <- check_response && is.call(x$terms[[2]])
  if (!has_twin(x) && toupper(estimator) == "ML" && !REML && !transformed) {
    return(logLik(x))
  }
  twin <- stats_twin(x, "insight::get_loglikelihood()", parent.frame())
  insight::get_loglikelihood(
    twin, estimator = estimator, REML = REML, check_response = check_response, ...
  )
}

# The default method builds its limits from the model matrix, on the normal distribution.
#' @exportS3Method insight::get_predicted
get_predicted.levmodel <- function(x, data = NULL, predict = "expectation", ci = NULL,
                                   verbose = TRUE, ...) {
  x <- as_observations(open_fit(x))
  if (has_twin(x)) {
    twin <- stats_twin(x, "insight::get_predicted()", parent.frame())
    return(insight::get_predicted(
      twin, data = data %||% x$data, predict = predict, ci = ci, verbose = verbose, ...
    ))
  }
  kind <- check_choice(predict, c("expectation", "response", "link", "prediction"))
  interval <- if (is.null(ci)) "none" else if (kind == "prediction") kind else "confidence"
  on_link <- kind == "link" && x$family$link != "identity"
  columns <- prediction_columns(
    require_one_output(x), data %||% list(...)$newdata, interval == "confidence", interval,
    level = ci %||% 0.95, type = if (on_link) "link" else "response"
  )
  names <- c(.se.fit = "SE", .lower = "CI_low", .upper = "CI_high")
  names <- names[names(names) %in% names(columns)]
  structure(
    unname(columns$.fitted), class = c("get_predicted", "numeric"), ci = ci, predict = kind,
    ci_data = if (!is.null(ci)) list2DF(setNames(lapply(columns[names(names)], unname), names))
  )
}
