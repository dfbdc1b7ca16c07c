#' Summarise a fit
#'
#' Shows the model, its error on the training rows and on new ones, the rank of its Jacobian, the
#' most influential rows, how the solver stopped, and how the sizes compared. The coefficients are
#' tabulated unless the model has hidden units, whose weights mean nothing one at a time.
#'
#' @param object A fit.
#' @param x A fit or its summary.
#' @param digits Significant digits to print.
#' @param ... Unused; anything here draws a warning.
#' @return A list of class `summary.levmodel`. It has `call`, `residuals`, `coefficients`, `sigma`,
#'   `df`, `r.squared` and `adj.r.squared` as for [summary.lm()], and also `size`, `decay`, `edf`,
#'   `converged`, `loo` (from [virtual_loo()]), `rank` (from [check_rank()]), and the data frames
#'   `influential` and `sizes`.
#' @examples
#' set.seed(1)
#' summary(levnet(accel ~ times, MASS::mcycle))
#' @export
summary.levmodel <- function(object, ...) {
  object <- open_fit(object, ...)
  shared <- c("call", "size", "decay", "edf", "converged", "stop_reason", "iterations", "na.action")
  own <- list(
    description = c(describe_model(object), fit_words(object)$description),
    weighted = !is.null(object$weights), residuals = loss_residuals(object), deviance = NULL,
    coefficients = if (!is.null(object$coefficients)) coefficient_table(object),
    sigma = fit_sigma(object), df = c(object$edf, object$df.residual, length(object$coefficients)),
    loo = leave_one_out_scores(object), rank = if (!is.null(object$rank)) check_rank(object),
    influential = influential_rows(object), sizes = compare_sizes(object), notes = fit_notes(object)
  )
  shared <- unclass(object)[intersect(shared, names(object))]
  structure(c(shared, own, explained_variance(object)), class = "summary.levmodel")
}

coefficient_table <- function(fit) {
  estimates <- coef(fit, complete = FALSE)
  errors <- if (has_full_rank(fit)) residual_scale(fit) * sqrt(rowSums(fit$roots[[1]]^2)) else NA
  t_values <- estimates / errors
  p_values <- if (test_df(fit) > 0) 2 * pt(-abs(t_values), test_df(fit)) else NaN
  statistic <- sprintf(c("%s value", "Pr(>|%s|)"), if (is.finite(test_df(fit))) "t" else "z")
  `colnames<-`(cbind(estimates, errors, t_values, p_values), c("Estimate", "Std. Error", statistic))
}

explained_variance <- function(fit) {
  null <- null_model(likelihood_of(fit), fit)
  unexplained <- deviance(fit) / null$deviance
  list(r.squared = 1 - unexplained, adj.r.squared = 1 - unexplained * null$df / fit$df.residual)
}

# For each size, the minimum that the fit's rule prefers.
compare_sizes <- function(fit) {
  if (inherits(fit, "levnls")) {
    return(NULL)
  }
  table <- candidates(fit)
  table <- table[table$status != "failed", ]
  problem <- new_problem(fit)
  rows <- lapply(split(table, table$size), function(starts) {
    best <- starts[if (sum(starts$chosen) == 1) starts$chosen else best_row(starts, problem), ]
    data.frame(
      size = best$size, starts = sum(fit$pool$size == best$size),
      accepted = sum(starts$status == "ok"), edf = best$edf, rmse = sqrt(best$rss / nobs(fit)),
      best[intersect(c("loo_rmse", "mu", "log_evidence", "validation_rmse"), names(best))],
      chosen = any(starts$chosen)
    )
  })
  sizes <- `rownames<-`(do.call(rbind, rows), NULL)
  resampling <- fit$resampling
  if (is.null(resampling)) {
    return(sizes)
  }
  measure <- if (all(is.na(resampling$rmse))) "risk" else "rmse"
  sizes[[paste0("cv_", measure)]] <- resampling[match(sizes$size, resampling$size), measure]
  sizes[order(names(sizes) == "chosen")]
}

fit_notes <- function(fit) {
  dropped <- fit$columns$names[!as.logical(fit$columns$kept)]
  c(
    if (length(dropped) > 0) {
      paste0("Dropped as constant or collinear: ", list_some(dropped, 10), ".")
    },
    if (isTRUE(fit$at_limit)) {
      "The chosen size is the largest that was allowed: a larger one may do better."
    },
    if (identical(fit$pool$strategy[fit$members], "raised")) {
      "Rival minima disagreed, so this is the most typical of them, with its decay raised."
    },
    if (!is.null(fit$noise_model)) describe_noise(fit),
    if (any(fit$held_out)) paste(count_of(sum(fit$held_out), "row"), "held out to stop on."),
    if (isTRUE(fit$by_hand)) "This minimum was chosen with use_candidate()."
  )
}

describe_noise <- function(fit) {
  levels <- signif(sigma(fit) * sqrt(range(relative_noise(fit))), 3)
  variables <- list_some(all.vars(fit$noise_model$terms))
  paste0("The noise varies with ", variables, ", from ", levels[1], " to ", levels[2], ".")
}
