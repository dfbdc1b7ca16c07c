describe_dynamic <- function(fit) {
  units <- if (fit$n_members > 1) {
    paste("Committee of", fit$n_members, "dynamic models, whose runs are averaged")
  } else if (fit$size == 0) {
    paste("Linear dynamic model with", count_of(length(fit$coefficients), "parameter"))
  } else {
    sprintf(
      "Dynamic network with a linear part, %s and %d parameters (%.1f effective)",
      count_of(fit$size, "hidden unit"), length(fit$coefficients), sum(fit$leverages)
    )
  }
  steps <- fit$steps[1]
  runs <- if (steps < Inf) paste("to runs of", steps, "steps") else "to the whole run"
  way <- if (steps == 1) "one step ahead" else runs
  log <- read_log(fit)
  counts <- c(
    record = max(log$record), gap = max(log$stretch) - max(log$record),
    `missing response` = sum(is.na(log$y)), `missing input` = sum(is.na(log$u)),
    `repeated row` = sum(!is.na(log$source)) - length(log$y)
  )
  counts <- counts[counts > (names(counts) == "record")]
  irregular <- mapply(count_of, counts, names(counts))
  strwrap(c(
    units, paste0("Lags: ", describe_lags(fit$lags), "."),
    if (fit$n_members == 1) paste0("It was fitted ", way, "."),
    if (length(counts) > 0) paste0("The log has ", toString(irregular), ".")
  ))
}

#' Summarise a dynamic model
#'
#' Gives the error by horizon, what each input does, and the checks that failed.
#'
#' The errors are root mean squares on stretches of time that were held out. Beside the model's are
#' that of the best linear model, and that of no change, which predicts the last measured response.
#' The horizon `Inf` is a free run over the whole record.
#'
#' Each input is stepped from its mean by half a standard deviation, or between its values if it has
#' only two, while the others stay at their means. The `gain` is the lasting change of the response
#' for one unit of the input. The `delay` is the number of steps until the response has moved by
#' three standard errors. The `settling` time is the number of steps until it stays within 5% of its
#' largest change from its last value. A response that never settles has neither gain nor settling
#' time. A network's figures may differ at other levels of the inputs.
#'
#' The checks ask whether the process drifts, whether a value is far outside all the others, whether
#' the model beats no change and the mean, and whether its residuals are correlated with the past of
#' an input or with their own.
#'
#' @param object,x A fit from [levdyn()], or its summary.
#' @param digits The significant digits to print.
#' @param ... Unused; anything here draws a warning.
#' @return `summary()` gives a list with the data frames `horizons` and `inputs`, the stated `error`
#'   as from [prediction_error()], the `trusted` horizon, up to which the error stays under half of
#'   the response's standard deviation, and a sentence for each of the `checks` that failed.
#'   `tidy()` gives the coefficients of a fit, and the `horizons` of a summary.
#' @examples
#' set.seed(1)
#' summary(levdyn(log(lynx) ~ 1))
#' @export
summary.levdyn <- function(object, ...) {
  fit <- open_dynamic(object, ...)
  found <- Filter(length, lapply(dynamic_checks("summary"), function(check) check(fit, list())))
  structure(class = "summary.levdyn", list(
    call = fit$call, description = describe_dynamic(fit), error = prediction_error(fit),
    horizons = fit$errors[c("horizon", "rmse", "linear", "no_change")],
    inputs = step_table(step_responses(fit)), trusted = trusted_horizon(fit),
    checks = vapply(found, function(one) paste(one$finding, one$advice), "")
  ))
}

#' @rdname summary.levdyn
#' @export
print.summary.levdyn <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  print_heading(x$call, c(x$description, "", stated_headline(x$error, digits), ""))
  cat("RMSE on held-out stretches, by steps ahead:\n")
  horizons <- setNames(x$horizons, c("horizon", "this model", "linear model", "no change"))
  print(horizons, digits = digits, row.names = FALSE)
  if (nrow(x$inputs) > 0) {
    cat("\nResponse to a step in each input, with the delay and the settling time in steps:\n")
    print(x$inputs, digits = digits, row.names = FALSE)
  }
  failed <- c("Checks that failed:", strwrap(paste("-", x$checks), exdent = 2))
  writeLines(c("", if (length(x$checks) == 0) "All checks passed." else failed))
  invisible(x)
}

#' @rdname summary.levdyn
#' @export
print.levdyn <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  fit <- open_dynamic(x)
  drift <- check_drift(fit, list())
  print_heading(fit$call, c(
    describe_dynamic(fit), stated_headline(prediction_error(fit), digits),
    if (!is.null(drift)) strwrap(paste(drift$finding, describe_trust(fit)))
  ))
  if (identical(fit$size, 0L)) {
    cat("\nCoefficients:\n")
    print(format(fit$coefficients, digits = digits + 1), print.gap = 2, quote = FALSE)
  }
  invisible(x)
}

#' @rdname summary.levdyn
#' @export
tidy.levdyn <- function(x, ...) {
  estimates <- coef(open_dynamic(x, ...))
  as_tidy(data.frame(
    term = names(estimates), estimate = unname(estimates), std.error = unname(sqrt(diag(vcov(x))))
  ))
}

#' @rdname summary.levdyn
#' @export
tidy.summary.levdyn <- function(x, ...) {
  warn_unused(...)
  as_tidy(x$horizons)
}

#' @rdname summary.levdyn
#' @export
glance.levdyn <- function(x, ...) {
  fit <- open_dynamic(x, ...)
  as_tidy(data.frame(
    size = max(fit$size), horizon = fit$horizon, rmse = prediction_error(fit)$rmse,
    trusted = trusted_horizon(fit), sigma = sigma(fit), edf = sum(fit$leverages), nobs = nobs(fit)
  ))
}
