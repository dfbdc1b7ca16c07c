# A model in service: its error on a batch of new rows, against the stated one.

# A batch may be checked for its error and for each input, and many batches are. So a false alarm of
# either kind has this chance.
alarm_level <- 0.01

error_in_service <- function(fit, newdata, stated) {
  newdata <- as.data.frame(check_data(newdata, "newdata"), optional = TRUE)
  if (nrow(newdata) == 0) {
    levnet_abort("no_rows", "{.arg newdata} has no rows.")
  }
  predicted <- risk_predictions(fit, newdata, fit[["levels"]])
  outcome <- new_outcome(fit, newdata)
  rows <- which(complete.cases(predicted, outcome$observed, outcome$trials) & outcome$trials > 0)
  changes <- changed_inputs(fit, newdata)
  measured <- list(
    risk = NA_real_, lower = NA_real_, upper = NA_real_, bias = NA_real_, coverage = NA_real_,
    drifted = NA, residuals = setNames(rep(NA_real_, nrow(newdata)), row.names(newdata))
  )
  if (length(rows) > 0) {
    observed <- setNames(list(outcome$observed), response_name(fit))
    check_finite(take_rows(observed, rows, row.names(newdata)[rows]))
    found <- measure_batch(
      fit, take(newdata, rows), take(predicted, rows), lapply(outcome, take, rows), stated
    )
    found$residuals <- replace(measured$residuals, rows, found$residuals)
    measured[names(found)] <- found
  }
  structure(class = c("levnet_service_error", "levnet_prediction_error"), c(measured, list(
    rmse = if (stated$loss == "squared") sqrt(measured$risk) else NA_real_, level = stated$level,
    loss = stated$loss, method = "new data", n = length(rows), stated = stated_figure(stated),
    changed = names(changes), changes = changes
  )))
}

# The `observed` response of each new row, NA where there is none, its `trials` and any `limits`.
new_outcome <- function(fit, newdata) {
  formula <- written_formula(fit)
  if (has_cells(fit)) {
    formula[[2]] <- response_parts(formula, newdata)[[fit$response]]
  }
  needed <- setdiff(all.vars(rlang::f_lhs(formula)), names(environment(formula)))
  is_empty <- function(name) all(is.na(newdata[[name]]))
  if (is_implicit(fit) || any(!needed %in% names(newdata)) || all(vapply(needed, is_empty, NA))) {
    return(
      list(
        observed = rep(if (is_implicit(fit)) 0 else NA, nrow(newdata)),
        trials = rep(1, nrow(newdata))
      )
    )
  }
  data <- if (is.null(fit[["levels"]])) {
    read_limits(formula, newdata, fitted = TRUE)$data
  } else {
    newdata
  }
  response <- evaluate_response(formula, data)
  if (is.null(fit[["levels"]]) && is_text(response)) {
    check_numbers_as_text(setNames(list(response), response_name(fit)))
    levnet_abort("new_data", "{.var {response_name(fit)}} in {.arg newdata} must be numeric.")
  }
  outcome <- read_outcome(fit, response)
  unseen <- if (is_text(response)) setdiff(as.character(response), c(fit$levels, NA))
  if (length(unseen) > 0) {
    levnet_abort("new_level", "The response has {.val {unseen}}, which the fit never saw.")
  }
  outcome[setdiff(names(Filter(length, outcome)), "levels")]
}

measure_batch <- function(fit, rows, predicted, outcome, stated) {
  learnt <- if (is.null(fit$trials)) suppressWarnings(learnt_weights(fit, rows))
  weights <- outcome$trials * (learnt %||% 1)
  weights <- replace(weights, !is.finite(weights), 0)
  squared <- stated$loss == "squared"
  y <- outcome$observed
  errors <- if (is_censored(outcome)) {
    limited <- structure(y, limits = outcome$limits, precisions = weights)
    prediction_losses(censored_likelihood(gaussian_family), limited, predicted)
  } else {
    list(
      residuals = if (is.matrix(predicted)) 1 - probability_of(y, predicted) else y - predicted,
      losses = standard_losses[[stated$loss]](y, predicted)
    )
  }
  risk <- weighted.mean(errors$losses, weights)
  old <- list(
    values = stated$residuals[row_labels(fit)[weighted_rows(fit)]], weights = prior_weights(fit)
  )
  if (is_table(fit)) {
    old <- list(values = stated$residuals, weights = 1)
  }
  sizes <- function(residuals, weights) abs(residuals) * if (squared) sqrt(weights) else 1
  test <- compare_batches(
    fit, rows, sizes(old$values, old$weights / mean(old$weights)),
    sizes(errors$residuals, weights / mean(weights))
  )
  limits <- if (!squared) {
    share_range(risk, sum(outcome$trials) / test$inflation, stated$level)
  } else if (isTRUE(risk > 0) && length(y) > 1) {
    parts <- weights * (errors$losses / risk - 1) / sum(weights) * sqrt(test$inflation)
    sqrt(risk * variance_range(parts, 0, stated$level))
  } else {
    c(NA_real_, NA_real_)
  }
  list(
    risk = risk, lower = limits[1], upper = limits[2], residuals = errors$residuals,
    bias = if (is.matrix(predicted)) NA_real_ else -weighted.mean(errors$residuals, weights),
    coverage = batch_coverage(fit, rows, outcome, stated$level), drifted = test$larger < alarm_level
  )
}

# Of the rows whose value is known.
batch_coverage <- function(fit, rows, outcome, level) {
  if (!is.null(fit[["levels"]]) || !has_intervals(fit)) {
    return(NA_real_)
  }
  band <- as.data.frame(suppressWarnings(
    predict(fit, rows, interval = "prediction", level = level), classes = "levnet_warning"
  ))
  limits <- outcome[["limits"]] %||% cbind(outcome$observed, outcome$observed)
  # A censored row is missed only if all that it allows lies outside.
  mean(limits[, 2] >= band$lwr & limits[, 1] <= band$upr, na.rm = TRUE)
}

# How many rows say as much of a mean as one independent row would. `values` are those of the fit's
# rows, and show how alike the rows of a group, or neighbours in time, are.
inflations <- function(fit, rows, values) {
  source <- fit[["found"]] %||% fit
  known <- is.finite(values) & length(values) == count_used(fit)
  inflation <- c(old = 1, new = 1)
  if (is_grouped(source) && any(known)) {
    codes <- groupings(source)[[1]]$level[weighted_rows(fit)][known]
    keys <- intersect(dependence_of(source)$terms[[1]], names(rows))
    sizes <- function(codes) sum(table(codes)^2) / length(codes)
    new <- if (length(keys) > 0) sizes(group_codes(rows[keys])) else min(sizes(codes), nrow(rows))
    alike <- min(max(group_correlation(values[known], codes)[["correlation"]], 0, na.rm = TRUE), 1)
    inflation <- 1 + (c(old = sizes(codes), new = new) - 1) * alike
  }
  if (is_serial(source) && any(known)) {
    series <- serial_levels(source)$level[weighted_rows(fit)][known]
    inflation <- pmax(inflation, series_inflation(values[known][order(series)]))
  }
  inflation
}

# That of a long autoregression of order 1.
series_inflation <- function(values) {
  correlation <- max(order_correlation(values)[["correlation"]], 0, na.rm = TRUE)
  min((1 + correlation) / (1 - correlation), length(values))
}

# The chance of a `larger` mean of those `new` sizes, were they like the `old`. Each mean is taken
# for a scaled chi-squared. Sizes, and not their squares, keep a few wild rows from deciding.
compare_batches <- function(fit, rows, old, new) {
  inflation <- inflations(fit, rows, old)
  old <- old[is.finite(old)]
  new <- new[is.finite(new)]
  df <- 2 * pmax(c(length(old), length(new)) / inflation, 1) * mean(old)^2 / var(old)
  larger <- pf(mean(new) / mean(old), df[2], df[1], lower.tail = FALSE)
  list(larger = unname(larger), inflation = inflation[["new"]])
}

#' @export
print.levnet_service_error <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  stated <- describe_stated(list(loss = x$loss, rmse = x$stated, risk = x$stated), digits)
  writeLines(strwrap(exdent = 2, c(
    if (x$n == 0) "No new row has the response and every input, so the error is unknown." else c(
      error_headline(paste("on", count_of(x$n, "new row")), x, digits, !is.na(x$lower)),
      if (isTRUE(x$drifted)) {
        sprintf("! That is beyond the stated error of %s: the model has drifted.", stated)
      } else {
        sprintf("That is within what the stated error of %s allows.", stated)
      },
      if (!is.na(x$bias)) {
        sprintf(
          "On average the predictions are too %s by %s.", if (x$bias > 0) "high" else "low",
          format(abs(x$bias), digits = digits)
        )
      },
      if (!is.na(x$coverage)) {
        sprintf("The %s prediction intervals cover %.0f%%.", percent(x$level), 100 * x$coverage)
      }
    ),
    if (length(x$changes) > 0) {
      paste("!", x$changed, x$changes)
    } else {
      "No input has changed its behaviour."
    }
  )))
  invisible(x)
}

#' @export
tidy.levnet_service_error <- function(x, ...) {
  x[c("changed", "changes")] <- list(toString(x$changed), NULL)
  tidy.levnet_prediction_error(Filter(length, unclass(x)), ...)
}
