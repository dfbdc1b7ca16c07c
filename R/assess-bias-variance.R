#' Bias and variance of a procedure, by simulation
#'
#' Draws new responses at the fit's own inputs, from a truth that you supply, and runs the whole
#' procedure on each. Simulations run under your [future::plan()].
#'
#' @inheritParams cross_validate
#' @param truth A function of a data frame that gives the mean response for each row, on the scale
#'   of the formula's left side.
#' @param sd The standard deviation of the Gaussian noise, at a weight of 1: a number, or a function
#'   like `truth`.
#' @param newdata Where to measure the error. By default, at the training rows.
#' @param n_sims The number of simulations.
#'
#' @return A list of class `levnet_bias_variance`:
#'
#' | field | meaning |
#' | --- | --- |
#' | `bias2`, `variance`, `noise`, `risk` | Means over `newdata`. `risk` is the sum of the others. |
#' | `simulated_risk` | The squared error on fresh noisy responses: a check on `risk`. |
#' | `pointwise` | `newdata`, with `truth`, the `mean` prediction, and those four for each row. |
#' | `covariance` | The sum over training rows of Cov(y, fitted). 2 / N of it is the optimism. |
#' | `df` | That in units of the noise: the degrees of freedom that the procedure really uses. |
#' | `n_sims` | The simulations that succeeded. `bias2` is too high by `variance / n_sims`. |
#' @examples
#' data <- data.frame(x = seq(0, 6, length.out = 40))
#' data$y <- sin(data$x) + rnorm(40, 0, 0.2)
#' bias_variance(lm(y ~ x, data), function(data) sin(data$x), sd = 0.2)
#' @export
bias_variance <- function(fit, truth, sd, newdata = NULL, n_sims = 200, data = NULL) {
  check_class(truth, "function", "a function of a data frame")
  n_sims <- check_count(n_sims, 2, 1e6)
  sample <- risk_sample(fit, data, parent.frame())
  if (!is_gaussian_regression(fit, sample)) {
    levnet_abort("unsupported", "{.fn bias_variance} needs a regression with Gaussian noise.")
  }
  if (!is.function(sd)) {
    check_amount(sd)
  }
  at_training <- is.null(newdata)
  newdata <- check_class(newdata %||% sample$data, "data.frame", "a data frame", "newdata")
  newdata <- with_computed(check_data(newdata), fit, sample)
  means <- values_by_row(truth, sample$data, "truth")
  spreads <- values_by_row(sd, sample$data, "sd") / sqrt(sample$importance)
  recipe <- refit_recipe(fit, parent.frame(), names(sample$data))
  runs <- map_replicates(
    seq_len(n_sims), simulate_procedure,
    recipe = with_response(recipe, quote(.simulated)), packages = recipe_packages(list(recipe)),
    sample = sample, means = means, spreads = spreads, newdata = newdata
  )
  runs <- successful_runs(runs)
  gather <- function(name) do.call(cbind, lapply(runs, `[[`, name))

  predictions <- gather("new")
  pointwise <- data.frame(
    truth = values_by_row(truth, newdata, "truth"), mean = rowMeans(predictions)
  )
  pointwise$bias2 <- (pointwise$mean - pointwise$truth)^2
  pointwise$variance <- rowMeans((predictions - pointwise$mean)^2)
  pointwise$noise <- if (at_training) spreads^2 else values_by_row(sd, newdata, "sd")^2
  pointwise$risk <- pointwise$bias2 + pointwise$variance + pointwise$noise
  fresh <- pointwise$truth + sqrt(pointwise$noise) * rnorm(length(predictions))
  fitted <- gather("fitted")
  covariances <- rowSums((fitted - rowMeans(fitted)) * gather("noise")) / (length(runs) - 1)
  formula <- chosen_formula(fit)
  kept <- setdiff(names(newdata), c(names(pointwise), all.vars(rlang::f_lhs(formula))))
  kept <- kept[!is_computed(kept)]
  means <- lapply(pointwise[c("bias2", "variance", "noise", "risk")], mean)
  structure(class = "levnet_bias_variance", c(means, list(
    simulated_risk = mean((fresh - predictions)^2), pointwise = cbind(newdata[kept], pointwise),
    covariance = sum(covariances), df = sum(covariances / spreads^2), n_sims = length(runs),
    response = deparse1(rlang::f_lhs(formula)), inputs = all.vars(rlang::f_rhs(formula))
  )))
}

values_by_row <- function(given, data, name) {
  failure <- paste0("`", name, "` failed.")
  values <- if (is.function(given)) with_levnet_errors(given(data), "argument", failure) else given
  values <- read_integer64(values)
  if (!is.numeric(values) || !length(values) %in% c(1, nrow(data)) || !all(is.finite(values))) {
    levnet_abort(
      "argument", "{.arg {name}} must give a finite number for each of the {nrow(data)} rows."
    )
  }
  rep_len(as.vector(values), nrow(data))
}

with_response <- function(recipe, response) {
  if (is.null(recipe$recipes)) {
    formula <- recipe$formula
    recipe$formula <- rlang::new_formula(response, rlang::f_rhs(formula), environment(formula))
  } else {
    recipe$recipes <- lapply(recipe$recipes, with_response, response)
  }
  recipe
}

simulate_procedure <- function(index, recipe, sample, means, spreads, newdata) {
  noise <- spreads * rnorm(length(means))
  sample$observed <- sample$data$.simulated <- means + noise
  collect_conditions({
    fit <- refit_on(recipe, sample)
    list(
      noise = noise, fitted = risk_predictions(fit, sample$data, NULL),
      new = risk_predictions(fit, newdata, NULL)
    )
  })
}

successful_runs <- function(runs) {
  values <- Filter(Negate(is.null), lapply(runs, `[[`, "value"))
  notes <- Filter(length, lapply(runs, `[[`, "notes"))
  if (length(notes) > 0) {
    report <- if (length(values) < 2) levnet_abort else levnet_warn
    report("replicates_failed", c(
      "Of {length(runs)} simulations, {length(notes)} gave a warning or an error, and
       {length(runs) - length(values)} {?is/are} left out.",
      x = "{notes[[1]][1]}"
    ))
  }
  values
}

#' @export
print.levnet_bias_variance <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(paste("Squared error over", count_of(x$n_sims, "simulation")))
  print(unlist(x[c("bias2", "variance", "noise", "risk")]), digits = digits)
  writeLines(paste0(
    "Covariance penalty: ", format(x$covariance, digits = digits), ", or ",
    format(x$df, digits = 3), " degrees of freedom"
  ))
  invisible(x)
}
