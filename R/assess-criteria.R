#' Compare fits by penalised training error
#'
#' With \eqn{N} rows and \eqn{d} degrees of freedom, effective ones under a penalty:
#'
#' | column | value |
#' | --- | --- |
#' | `train_mse` | RSS / N. For a family other than the Gaussian, the deviance stands for the RSS. |
#' | `cp` | `train_mse` + 2 d `sigma2` / N. |
#' | `aic`, `bic` | On the scale of [AIC()] and [BIC()]. |
#' | `adj_r_squared` | As in [summary.lm()]. Higher is better; for the rest, lower. |
#' | `gcv` | `train_mse` / (1 - d / N)^2. |
#' | `loo_mse` | The square of [virtual_loo()]'s RMSE, where the model has leverages. |
#' | `vc` | Cherkassky's `train_mse` / (1 - sqrt(p - p log p + log(N) / 2N)), with p = d / N. |
#'
#' `vc` is infinite where its denominator is not positive. Taking \eqn{d} for the VC dimension is a
#' heuristic, and so is counting a tree's leaves as its degrees of freedom.
#'
#' @param ... Fits to the same rows and response, or one list of them.
#' @param sigma2 The noise variance for Cp. By default, the estimate of the richest model.
#' @return A data frame of class `levnet_criteria`, with a row per fit.
#' @examples
#' criteria(line = lm(dist ~ speed, cars), network = levnet(dist ~ speed, cars, size = 1))
#' @export
criteria <- function(..., sigma2 = NULL) {
  fits <- list(...)
  if (length(fits) == 1 && is.list(fits[[1]]) && !is.object(fits[[1]])) {
    fits <- fits[[1]]
    names <- model_names(fits)
  } else {
    labels <- vapply(as.list(substitute(list(...)))[-1], deparse, "", nlines = 1)
    names <- model_names(fits, labels)
  }
  if (length(fits) == 0) {
    levnet_abort("argument", "{.fn criteria} needs at least one fit.")
  }
  facts <- lapply(fits, fit_facts)
  check_same_outcomes(lapply(facts, `[`, c("observed", "importance")), names)
  fact <- function(name) unname(vapply(facts, `[[`, numeric(1), name))
  n <- length(facts[[1]]$observed)
  df <- fact("df")
  deviance <- fact("deviance")
  sigma2 <- sigma2 %||% known_dispersion(fits[[1]])
  penalised <- penalised_errors(deviance, df, n, if (!is.null(sigma2)) check_amount(sigma2))
  table <- data.frame(
    model = names, df, train_mse = deviance / n, cp = penalised$cp,
    aic = 2 * fact("n_estimated") - 2 * fact("log_likelihood"),
    bic = log(n) * fact("n_estimated") - 2 * fact("log_likelihood"),
    adj_r_squared = 1 - penalised$variance / fact("null_variance"),
    gcv = penalised$gcv, loo_mse = fact("loo_mse"), vc = penalised$vc
  )
  structure(table, class = c("levnet_criteria", "data.frame"))
}

criterion_columns <- c(
  cp = "cp", aic = "aic", bic = "bic", adj_r_squared = "adj_r_squared", gcv = "gcv",
  loo = "loo_mse", loo_mse = "loo_mse", vc = "vc", train_mse = "train_mse"
)

check_same_outcomes <- function(outcomes, names) {
  for (i in seq_along(outcomes)[-1]) {
    if (!isTRUE(all.equal(outcomes[[i]], outcomes[[1]], check.attributes = FALSE))) {
      levnet_abort("not_comparable", c(
        "{.val {names[i]}} has other rows, weights or response than {.val {names[1]}}, so
         they cannot be compared.",
        i = "Missing values drop different rows from different formulas: remove them first."
      ))
    }
  }
}
