#' Leave-one-out error without refitting
#'
#' Estimates the error on each row of the model that would be fitted without it, as
#' \eqn{r_i / (1 - h_i)}, from the residual \eqn{r_i} and the leverage \eqn{h_i}. That is exact for
#' a linear model, and close for a well-conditioned network. With case weights, \eqn{r_i} carries
#' \eqn{\sqrt{w_i}}{sqrt(w_i)}.
#'
#' This is the score of Monari's thesis. For a network with several inputs it is often too low, and
#' its verdict is on the score, not on the model. [prediction_error()] is the figure to quote.
#'
#' @inheritParams check_rank
#' @param method `"tangent"` is the formula above. `"curvature"` takes the leverages from the full
#'   Hessian, which is closer to real refits; they may exceed 1. `"refit"` really withdraws each row
#'   and follows the minimum, with the size and the decay held, at the cost of N short fits. None of
#'   them repeats the search, so none sees its optimism.
#'
#' @return A list of class `levnet_loo`:
#'
#' | field | meaning |
#' | --- | --- |
#' | `residuals` | The leave-one-out residuals. `NaN` for a row whose leverage is 1. |
#' | `press`, `rmse` | Their sum of squares and quadratic mean (Ep), over the other rows. |
#' | `mu` | How even the leverages are: 1 if all are equal, and less otherwise. |
#' | `deviance` | For other families, `press`: the residuals are then deviance residuals. |
#' | `misclassification`, `confusion` | For classes, the share misclassified, and its table. |
#' | `reliable`, `reason` | Whether to trust `rmse` as the error on new data, and if not, why. |
#' @examples
#' set.seed(1)
#' virtual_loo(levnet(accel ~ times, MASS::mcycle))
#' @export
virtual_loo <- function(fit, method = c("tangent", "curvature", "refit")) {
  if (has_responses(fit)) {
    return(each_response(fit, virtual_loo, method))
  }
  method <- check_choice(method, c("tangent", "curvature", "refit"))
  loo <- leave_one_out_scores(as_levmodel(fit), method)
  note_frame_counts(fit)
  undefined <- names(which(is.nan(loo$residuals)))
  if (length(undefined) > 0) {
    levnet_warn("leverage_one", c(
      "The leverage is 1 in {name_rows(undefined)}, which the score leaves out.",
      i = "The fit passes through such a row whatever its value."
    ))
  }
  loo
}

leave_one_out_scores <- function(fit, method = "tangent") {
  loo <- loo_score(fit, method)
  names(loo$residuals) <- names(named_leverages(fit))
  doubts <- loo_doubts(fit, loo)
  loo$residuals <- pad_influence(fit, loo$residuals)
  reason <- paste(c(doubts, "Check it with cross_validate()."), collapse = " ")
  structure(class = "levnet_loo", c(loo, list(
    reliable = is.null(doubts), reason = if (is.null(doubts)) NA_character_ else reason,
    method = method
  )))
}

loo_score <- function(fit, method) UseMethod("loo_score")

loo_score.default <- function(fit, method) {
  if (is_dependent(fit)) {
    return(score_residuals(loss_residuals(fit, followed_predictions(fit)$outputs), fit))
  }
  if (has_cells(fit)) {
    return(score_residuals(loss_residuals(fit, outputs_without_rows(fit, method)), fit))
  }
  tangent <- engine_leave_one_out(scaled_residuals(fit), fit$tangent$leverages)
  if (method == "tangent") {
    return(tangent)
  }
  residuals <- if (method == "refit") {
    loss_residuals(fit, refitted_outputs(fit))
  } else {
    engine_leave_one_out(scaled_residuals(fit), curved_leverages(fit))$residuals
  }
  score_residuals(replace(residuals, is.nan(tangent$residuals), NaN), fit)
}

outputs_without_rows <- function(fit, method) {
  if (method == "curvature") {
    levnet_abort("unsupported", "Several responses cannot take {.code method = \"curvature\"}.")
  }
  if (method == "refit") refitted_outputs(fit) else withdrawn_cells(fit, copy_groups(fit))$outputs
}

score_residuals <- function(residuals, fit) {
  leverages <- fit$tangent$leverages
  list(
    rmse = sqrt(mean(residuals^2, na.rm = TRUE)), press = sum(residuals^2, na.rm = TRUE),
    residuals = replace(unname(residuals), is.na(residuals), NaN),
    mu = engine_leave_one_out(leverages, leverages)$mu
  )
}

refitted_outputs <- function(fit) {
  minimum <- fit_minimum(fit)
  restore_outputs(refit_outputs(minimum$predictor, minimum$problem, minimum), fit)
}

curved_leverages <- function(fit) {
  minimum <- fit_minimum(fit)
  require_full_rank(fit)
  leverages <- engine_curved_leverages(minimum$problem, minimum)
  if (anyNA(leverages)) {
    levnet_abort("not_minimum", c(
      "The Hessian is not positive definite, so the fit is not at a strict minimum.",
      i = "Use {.code method = \"tangent\"} or {.code \"refit\"}."
    ))
  }
  leverages
}

describe_score <- function(loo, digits) {
  if (is.null(loo[["deviance"]])) {
    return(paste("RMSE:", format(loo$rmse, digits = digits)))
  }
  paste0(
    "deviance: ", format(loo$deviance, digits = digits),
    if (!is.null(loo$confusion)) {
      paste0(",  misclassified: ", percent(round(loo$misclassification, 3)))
    }
  )
}

#' @export
print.levnet_loo <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  writeLines(c(
    paste0("Leave-one-out (", x$method, ")"),
    paste0(
      describe_score(x, digits),
      if (is.null(x[["deviance"]])) paste0(",  PRESS: ", format(x$press, digits = digits)),
      ",  mu: ", format(x$mu, digits = 3)
    ),
    describe_verdict(x)
  ))
  invisible(x)
}
