#' The error on new data
#'
#' The package's one answer to how wrong a fit will be on rows that it has not seen, with a range
#' for that figure. It takes no new fit.
#'
#' | `method` | used for | how |
#' | --- | --- | --- |
#' | `"refits"` | Networks and committees | Fresh fits that were made without each fold. |
#' | `"leave-one-out"` | Linear least squares | The exact error of each row without it. |
#' | `"virtual"` | The rest | The same on the model's tangent plane, as in [virtual_loo()]. |
#'
#' A committee's refits average fewer networks than it does, and err upwards, while the virtual
#' score errs downwards. So its stated error lies a quarter of the way from theirs to the virtual
#' score.
#'
#' The virtual score is as good as refits for a [levnls()] model, and for a network with 50 rows to
#' each effective parameter. A network also has only the virtual score under `select = "loo"` or
#' `"rss"`, with a single start, with `refits = 0` in [levnet_control()], and after
#' [use_candidate()]. It may then be too low, and [cross_validate()] gives a figure to trust.
#'
#' Rows with equal inputs share a setting. Where they are near-copies, or where a network has 30
#' settings or more, they are held out together. The figure is then the error at a new setting, and
#' otherwise that of a new row like the old ones.
#'
#' @section Classes:
#' The AUC is the chance that a row of one class is ranked above a row of the other, where a tie
#' counts a half: 0.5 is guessing and 1 is perfect. With more classes it is Hand and Till's mean
#' over their pairs. A fit without a row leans against that row's class, so pooled held-out
#' probabilities would give too low an AUC. Each row is therefore scored by its rank among all the
#' rows, under the fit without it.
#'
#' The Brier score is the mean squared error of the held-out probability or, with more than two
#' classes, the sum of that over the classes. Both figures count each trial of a proportion, and
#' follow any case weights.
#'
#' @section A model in service:
#' With `newdata`, the error is measured on those rows, and set against the stated one. The result
#' has these fields too.
#'
#' | field | meaning |
#' | --- | --- |
#' | `n`, `stated` | The number of rows that have a response, and the fit's own stated error. |
#' | `drifted` | Whether the errors exceed what the stated one allows, or `NA` with no response. |
#' | `bias` | The mean of the prediction less the response. |
#' | `coverage` | The share of the rows within their prediction intervals at this `level`. |
#' | `changed` | The numeric inputs that are empty or stuck, or no longer agree with the others. |
#' | `changes` | A sentence on each. |
#'
#' `changed` needs no response, so it can watch every batch. An input is set against what a linear
#' model of the other inputs says of it. If they say nothing of it, any clear move of its mean is
#' reported, though the process may truly have moved. Each of the two alarms is false in about one
#' batch of a hundred. Declare `groups` or `serial` if rows belong together, or there will be more.
#'
#' @param fit A fit or a [committee()].
#' @param level The probability with which the range holds the true error.
#' @param new What is new: a `"row"` among the known groups and times, a `"group"`, or a later
#'   `"time"`. The last two need rows that [belong together][levnet-dependence]. The default is the
#'   most demanding one that applies.
#' @param horizon For a fit from [levdyn()], the number of steps ahead, or `Inf` for a free run. The
#'   default is the fit's own. The result then has a `horizon` too.
#' @param newdata New rows, with or without their response.
#' @param x The result of `prediction_error()`.
#' @param ... Unused; anything here draws a warning.
#' @return A list of class `levnet_prediction_error`. `tidy()` gives it as one row.
#'
#' | field | meaning |
#' | --- | --- |
#' | `risk` | The mean `loss`, weighted by any case weights, as in [cross_validate()]. |
#' | `loss` | `"squared"` or, for classes, `"misclassification"`. |
#' | `rmse` | The root of `risk`, or `NA` for classes. |
#' | `lower`, `upper`, `level` | The range of `rmse` or, for classes, of `risk`. |
#' | `residuals` | Each row's held-out error: see below. |
#' | `method`, `folds` | See above. |
#' | `new`, `question` | The argument, and the same in words, such as `"new setting"`. |
#' | `auc`, `brier` | For classes, the area under the ROC curve and the Brier score; else `NA`. |
#'
#' The `residuals` of a numeric response are scaled so that their weighted mean square is `risk`.
#' For two classes they are the outcome less its probability, and for more the probability given to
#' wrong classes. One is `NaN` where no other row says anything of that row.
#' @examples
#' set.seed(1)
#' fit <- levnet(Ozone ~ Solar.R + Wind + Temp, airquality)
#' prediction_error(fit)
#' prediction_error(committee(fit))$rmse
#' @export
prediction_error <- function(fit, level = 0.9, new = NULL, horizon = NULL, newdata = NULL) {
  if (is_dynamic(fit)) {
    if (!is.null(newdata)) {
      levnet_abort("unsupported", c(
        "A dynamic model cannot take {.arg newdata} here.",
        i = "Compare the response with {.code predict(fit, newdata, horizon)}."
      ))
    }
    return(dynamic_error(open_dynamic(fit), check_fraction(level), new, horizon))
  }
  if (!is.null(horizon)) {
    levnet_abort("argument", "{.arg horizon} needs a fit from {.fn levdyn}.")
  }
  if (has_responses(fit) || inherits(fit, "levnls_system") && has_cells(fit)) {
    return(each_response(fit, prediction_error, level, new, newdata = newdata))
  }
  if (inherits(fit, "levnet_selection")) {
    levnet_abort("unsupported", c(
      "The error of the chosen model does not allow for its having been chosen.",
      i = "Use {.fn cross_validate} on the selection."
    ))
  }
  fit <- open_fit(fit)
  inputs <- model_inputs(fit)
  new <- check_question(new, fit[["found"]] %||% fit)
  stated <- stated_error(fit, error_groups(fit, inputs, new), check_fraction(level), inputs)
  if (is.null(newdata)) stated else error_in_service(fit, newdata, stated)
}

check_question <- function(new, fit) {
  new <- check_choice(new %||% error_questions(fit)[1], c("row", "group", "time"), "new")
  if (!new %in% error_questions(fit)) {
    needed <- c(group = "groups", time = "serial")[[new]]
    levnet_abort("argument", "{.code new = \"{new}\"} needs a fit with {.arg {needed}}.")
  }
  new
}

stated_error <- function(fit, groups, level, inputs = model_inputs(fit)) {
  new <- question_of(groups)$new
  held <- held_out_predictions(fit, groups, inputs)
  held$correction <- held$correction * exp(sum(fit[["optimism"]]) / 2)
  known <- is.finite(held$losses) & in_view(fit)
  weights <- prior_weights(fit)[known]
  losses <- held$losses[known] * held$correction^2
  risk <- weighted.mean(losses, weights)
  squared <- held$loss == "squared"
  limits <- if (!isTRUE(risk > 0) && (squared || is.na(risk))) {
    c(risk, risk)
  } else if (squared) {
    parts <- rowsum(weights * (losses / risk - 1), groups[known]) / sum(weights) *
      held[["stretch"]] %||% 1
    edf <- if (new == "row") fit$edf else own_edf(fit) * length(parts) / length(groups)
    sqrt(risk * variance_range(parts, edf, level))
  } else {
    share_range(risk, count_trials(fit, groups), level)
  }
  residuals <- replace(held$residuals * if (squared) held$correction else 1, !known, NaN)
  residuals[!in_view(fit)] <- NA
  structure(class = "levnet_prediction_error", c(list(
    risk = risk, rmse = if (squared) sqrt(risk) else NA_real_, lower = limits[1], upper = limits[2],
    level = level, loss = held$loss, residuals = pad_influence(fit, residuals),
    method = error_method(fit, new), folds = held$n_folds %||% 0,
    question = question_of(groups)$label %||%
      if (max(groups) < length(groups) && !has_cells(fit)) "new setting" else "new row"
  ), stated_scores(likelihood_of(fit), fit, inputs, held), list(new = new), censored_count(fit)))
}

censored_count <- function(fit) {
  if (is_censored(fit)) list(censored = sum(censored_rows(fit)[weighted_rows(fit)]))
}

error_method <- function(fit, new) {
  one_minimum <- !has_hidden_units(fit) && !chooses_basis(fit$predictor)
  exact <- one_minimum && !is_nls(fit) && is.null(fit$tangent$withdrawn) &&
    !is_monotone(fit$predictor) && !is_dependent(fit)
  refitted <- uses_refits(fit) && new == error_questions(fit)[1] || new != "row" && one_minimum
  if (refitted) "refits" else if (exact) "leave-one-out" else "virtual"
}

# The range of a mean squared error, over its estimate. `parts` are the groups' shares of it, less
# their due.
variance_range <- function(parts, edf, level) {
  n <- length(parts)
  scatter <- max(sum(parts^2), 1e-16)
  # The variance of its logarithm: the groups' scatter, allowing for what the fit took of it, and
  # the luck of this fit among those to other data.
  variance <- scatter * n / max(n - edf, n / 2) + 4 * edf / n^2
  # A chi-squared of that precision. Student's t allows for the scatter's own error.
  tail <- pnorm(qt((1 - level) / 2, max(2 * scatter^2 / max(sum(parts^4), 1e-32), 4)))
  limits <- 2 / variance / qchisq(c(1 - tail, tail), 2 / variance)
  # Where a few rows hold much of the loss, larger ones are yet to be seen.
  c(min(limits[1], 1), limits[2] * exp(1.5 * max(sum(parts^3), 0) / scatter))
}

# Jeffreys's interval, which stays open above a share of 0.
share_range <- function(share, n, level) {
  limits <- qbeta((1 + c(-level, level)) / 2, n * share + 0.5, n * (1 - share) + 0.5)
  c(min(limits[1], share), max(limits[2], share))
}

# Unequal weights leave fewer than the rows.
count_trials <- function(fit, groups) {
  weights <- rowsum(prior_weights(fit), groups)
  if (is.null(fit$trials)) sum(weights)^2 / sum(weights^2) else sum(fit$trials[weighted_rows(fit)])
}

# The one that the range is of.
stated_figure <- function(error) if (error$loss == "squared") error$rmse else error$risk

describe_stated <- function(error, digits) {
  figures <- c(stated_figure(error), error$lower, error$upper)
  if (error$loss != "squared") {
    return(sprintf("%.1f%%", 100 * figures))
  }
  vapply(figures, format, "", digits = digits)
}

stated_headline <- function(error, digits) {
  if (is.na(error$risk)) {
    return("Error on new data: unknown, since the fit follows every row whatever its value")
  }
  error_headline(describe_question(error), error, digits)
}

error_headline <- function(where, error, digits, ranged = TRUE) {
  figures <- describe_stated(error, digits)
  paste0(
    "Error ", where, ": ",
    sprintf(if (error$loss == "squared") "RMSE %s" else "%s misclassified", figures[1]),
    if (ranged) sprintf(" (%s range %s to %s)", percent(error$level), figures[2], figures[3])
  )
}

describe_question <- function(error) {
  later <- if (is.null(error$horizon)) "later on" else error$question
  switch(error$new, row = "on new data", group = paste("in a", error$question), time = later)
}

stated_method <- function(error) {
  unknown <- names(which(is.nan(error$residuals)))
  paste(collapse = " ", c(
    switch(error$method,
      refits = paste("It comes from refits on", error$folds, "folds."),
      `leave-one-out` = "It comes from exact leave-one-out.",
      virtual = paste0("It comes from virtual leave-one-", if (error$folds > 0) "fold-", "out.")
    ),
    if (error$new == "group") {
      "Whole groups were held out."
    } else if (error$new == "time") {
      gap <- if (is.null(error$horizon)) ", with a gap on each side"
      paste0("Stretches of time were held out", gap, ".")
    } else if (error$question == "new setting") {
      "It is the error at a new setting: repeats of the inputs were held out together."
    } else {
      "It is the error of a new row like these."
    },
    if (isTRUE(error[["censored"]] > 0)) {
      paste(
        "It is that of the uncensored value: a censored row counts with the squared error that is",
        "to be expected within its limits."
      )
    },
    if (length(unknown) > 0) sprintf("It leaves out %s, unlike any other.", name_rows(unknown))
  ))
}

#' @export
print.levnet_prediction_error <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  writeLines(c(stated_headline(x, digits), describe_class_scores(x), strwrap(stated_method(x))))
  invisible(x)
}

#' @rdname prediction_error
#' @export
tidy.levnet_prediction_error <- function(x, ...) {
  warn_unused(...)
  as_tidy(data.frame(unclass(x)[names(x) != "residuals"]))
}
