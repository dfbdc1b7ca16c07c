#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Tidy a fit
#'
#' broom's three verbs, with its column names.
#'
#' @param x A fit or a [committee()]. `tidy()` also takes the result of [cross_validate()], and
#'   gives its folds, or of [criteria()] or [select_model()], and gives its table.
#' @param conf.int,conf.level Whether to add the limits of [confint()], and their level.
#' @param exponentiate Whether to give the exponentials of the estimates and their limits, such as
#'   odds ratios or rate ratios. The standard errors stay as they are.
#' @param data The rows to add columns to: the model frame, or the data as they were given.
#' @param newdata New rows, in place of `data`.
#' @param se_fit,interval As in [predict.levmodel()].
#' @param type.predict,type.residuals The `type` of [predict()] and of [residuals()].
#' @param ... Passed from `augment()` to [predict()], and otherwise unused.
#' @return A tibble.
#'
#' * `tidy()` has a row for each coefficient or, for a committee, each member. The weights of hidden
#'   units mean nothing one at a time.
#' * `glance()` has one row. It has the [prediction_error()] and its 90% range, as an RMSE or a
#'   share misclassified, the score of [virtual_loo()] with its verdict, and the held-out `auc` and
#'   `brier`, which are `NA` but for classes.
#' * `augment()` adds `.fitted`, and `.resid` where the response is known. On the training rows it
#'   adds `.hat`, `.cooksd`, `.std.resid`, `.loo.resid`, `.sigma`, `.dffits` and `.covratio` too.
#'   `.fitted` is a mean or a probability, where broom's for `glm` is on the link scale. With
#'   several classes it is the likeliest, and each has a column `.prob_<class>`.
#' @examples
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' tidy(fit)
#' glance(fit)
#' augment(fit, interval = "confidence")
#' @name levnet-tidiers
NULL

#' @rdname levnet-tidiers
#' @export
tidy.levmodel <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  x <- open_fit(x, ...)
  terms <- names(coef(x))
  table <- data.frame(
    terms, coefficient_table(x)[match(seq_along(terms), which(!is.na(coef(x)))), , drop = FALSE],
    row.names = NULL
  )
  names(table) <- c("term", "estimate", "std.error", "statistic", "p.value")
  if (check_flag(conf.int)) {
    table[c("conf.low", "conf.high")] <- unname(confint(x, level = conf.level))
  }
  table$level <- coefficient_levels(x)
  if (check_flag(exponentiate)) {
    ratios <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
    table[ratios] <- exp(table[ratios])
  }
  as_tidy(table)
}

#' @export
tidy.levnet_cv <- function(x, ...) {
  warn_unused(...)
  as_tidy(x$folds)
}

#' @export
tidy.levnet_criteria <- function(x, ...) {
  warn_unused(...)
  as_tidy(x)
}

#' @export
tidy.levnet_selection <- function(x, ...) {
  warn_unused(...)
  as_tidy(x$table)
}

#' @rdname levnet-tidiers
#' @export
glance.levmodel <- function(x, ...) {
  x <- open_fit(x, ...)
  loo <- leave_one_out_scores(x)
  error <- prediction_error(x)
  fit <- if (inherits(x, "levnet_glm")) {
    list(null.deviance = null_model(likelihood_of(x), x)$deviance, loo.deviance = loo$press)
  } else {
    c(explained_variance(x), list(sigma = sigma(x), loo.rmse = loo$rmse))
  }
  as_tidy(data.frame(
    size = mean(x$size), edf = x$edf, fit, loo.reliable = loo$reliable,
    logLik = as.numeric(logLik(x)), AIC = AIC(x), BIC = BIC(x), deviance = deviance(x),
    df.residual = df.residual(x), nobs = nobs(x), converged = x$converged,
    prediction.error = stated_figure(error), error.low = error$lower, error.high = error$upper,
    degree = max(x$degree), auc = error$auc, brier = error$brier
  ))
}

#' @rdname levnet-tidiers
#' @export
augment.levmodel <- function(x, data = model.frame(x), newdata = NULL, se_fit = FALSE,
                             interval = c("none", "confidence", "prediction"), conf.level = 0.95,
                             ..., type.predict = NULL, type.residuals = NULL) {
  x <- open_fit(x)
  if (!is_table(x)) {
    x$na.action <- NULL
  } else if (missing(data)) {
    data <- x$table$data
    data[["(frequencies)"]] <- x$table$frequencies
  }
  table <- as.data.frame(check_data(newdata %||% data))
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  columns <- rlang::exec(
    prediction_columns, x, newdata, check_flag(se_fit), interval, level = conf.level, ...,
    !!!c(type = type.predict)
  )
  if (is.null(newdata)) {
    columns <- c(columns, influence_columns(x, type.residuals))
    columns <- lapply(columns, `[`, frame_positions(x, table))
  } else if ((!inherits(x, "levnet_glm") || is_robust(x) && !is_censored(x)) &&
               has_response(table, x)) {
    columns$.resid <- as.vector(eval(x$terms[[2]], table, environment(x$terms))) - columns$.fitted
  }
  if (!identical(row.names(table), as.character(seq_len(nrow(table))))) {
    table <- cbind(.rownames = row.names(table), table)
  }
  table[names(columns)] <- lapply(columns, unname)
  as_tidy(table)
}

has_response <- function(table, fit) {
  needed <- intersect(all.vars(fit$terms[[2]]), names(fit$data))
  length(needed) > 0 && all(needed %in% names(table))
}

# For each row of `table`, its place among those.
frame_positions <- function(fit, table) {
  n <- nrow(table)
  rows <- attr(fit$na.action, "rows") %||% fit$rows
  if (n == fit$n_given && !identical(row.names(table), result_labels(fit))) {
    return(match(seq_len(n), rows))
  }
  if (n != length(rows)) {
    levnet_abort("data", c(
      "{.arg data} has {n} row{?s}, but the fit was given {fit$n_given}.",
      i = "Pass other rows as {.arg newdata}."
    ))
  }
  seq_len(n)
}

prediction_columns <- function(fit, newdata, se_fit, interval, ...) {
  predicted <- predict(fit, newdata, se.fit = se_fit, interval = interval, ...)
  values <- if (se_fit) predicted$fit else predicted
  limited <- interval != "none"
  if (!is_multiclass(fit)) {
    values <- as.matrix(values)
    return(c(
      list(.fitted = values[, 1]), if (limited) list(.lower = values[, 2], .upper = values[, 3]),
      if (se_fit) list(.se.fit = predicted$se.fit)
    ))
  }
  by_class <- function(matrix, prefix) {
    setNames(matrix_columns(matrix), paste0(prefix, colnames(matrix)))
  }
  c(
    list(.fitted = predict(fit, newdata, type = "class")),
    by_class(if (limited) values$fit else values, ".prob_"),
    if (limited) c(by_class(values$lwr, ".lower_"), by_class(values$upr, ".upper_")),
    if (se_fit) by_class(predicted$se.fit, ".se.fit_")
  )
}

matrix_columns <- function(matrix) lapply(seq_len(ncol(matrix)), function(j) unname(matrix[, j]))

# A row that carries no weight has no influence to measure.
influence_columns <- function(fit, type) {
  measures <- c(
    list(
      .hat = hatvalues(fit), .cooksd = cooks.distance(fit),
      .std.resid = if (!is_multiclass(fit)) rstandard(fit),
      .loo.resid = rstandard(fit, type = "predictive")
    ),
    if (!is_multiclass(fit)) deletion_columns(fit)
  )
  residuals <- if (is.null(type)) residuals(fit) else residuals(fit, type)
  c(list(.resid = residuals), lapply(Filter(length, measures), `[`, result_labels(fit)))
}

# As dffits() and covratio() have them: from the deviance residuals, with the noise level estimated
# without the row.
deletion_columns <- function(fit) {
  hat <- fit$tangent$leverages
  residuals <- loss_residuals(fit)
  withdrawn <- engine_leave_one_out(residuals, hat)$residuals
  rest <- pmax(sum(residuals^2) - residuals * replace(withdrawn, is.nan(withdrawn), 0), 0)
  sigmas <- sqrt(rest / if (fit$df.residual > 1) fit$df.residual - 1 else NaN)
  lapply(FUN = pad_influence, fit = fit, list(
    .sigma = sigmas, .dffits = withdrawn * sqrt(hat) / sigmas,
    .covratio = replace((sigmas / sigma(fit))^(2 * fit$edf) / (1 - hat), is.nan(withdrawn), NaN)
  ))
}

#' @rdname levnls_list
#' @export
tidy.levnls_list <- function(x, ...) as_tidy(stack_groups(x, function(fit) tidy(fit, ...)))

#' @rdname levnls_list
#' @export
glance.levnls_list <- function(x, ...) {
  x <- open_groups(x)
  table <- stack_groups(x, function(fit) glance(fit, ...))
  as_tidy(list2DF(c(table, attr(x, "groups")["status"])))
}
