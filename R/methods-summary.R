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
  check_call(object, ...)
  shared <- c("call", "size", "decay", "edf", "converged", "stop_reason", "iterations", "na.action")
  structure(
    c(
      unclass(object)[intersect(shared, names(object))],
      list(
        description = c(describe_model(object), describe_family(object)),
        weighted = !is.null(object$weights),
        residuals = if (by_deviance(object)) {
          fitted_deviance_residuals(object)
        } else {
          scaled_residuals(object)
        },
        deviance = if (by_deviance(object)) deviance(object),
        coefficients = if (!is_committee(object)) coefficient_table(object),
        sigma = sigma(object),
        df = c(object$edf, object$df.residual, length(object$coefficients)),
        loo = leave_one_out_scores(object),
        rank = if (!is_committee(object)) check_rank(object),
        influential = influential_rows(object),
        sizes = compare_sizes(object),
        notes = fit_notes(object)
      ),
      explained_variance(object)
    ),
    class = "summary.levmodel"
  )
}

coefficient_table <- function(fit) {
  estimates <- coef(fit, complete = FALSE)
  errors <- if (has_full_rank(fit)) noise_scale(fit) * sqrt(rowSums(covariance_root(fit)^2)) else NA
  t_values <- estimates / errors
  p_values <- if (test_df(fit) > 0) 2 * pt(-abs(t_values), test_df(fit)) else NaN
  statistic <- if (by_deviance(fit)) c("z value", "Pr(>|z|)") else c("t value", "Pr(>|t|)")
  `colnames<-`(cbind(estimates, errors, t_values, p_values), c("Estimate", "Std. Error", statistic))
}

# The sum of squares about the mean or, for a linear model without an intercept, about zero.
null_deviance <- function(fit) {
  if (by_deviance(fit)) {
    return(null_model_deviance(fit))
  }
  y <- fit$fitted.values + fit$residuals - (fit$offset %||% 0)
  weights <- (fit$weights %||% 1) * weighted_rows(fit)
  centred <- attr(fit$terms, "intercept")
  list(
    deviance = sum(weights * (y - centred * weighted.mean(y, weights))^2),
    df = nobs(fit) - centred
  )
}

explained_variance <- function(fit) {
  null <- null_deviance(fit)
  unexplained <- deviance(fit) / null$deviance
  list(r.squared = 1 - unexplained, adj.r.squared = 1 - unexplained * null$df / fit$df.residual)
}

# By Cook's distance, after any row whose leverage is so near 1 that it has none.
influential_rows <- function(fit, n = 3) {
  rows <- row_influence(fit)
  distance <- rows$distance
  top <- utils::head(order(-distance, -rows$hat, na.last = FALSE), n)
  data.frame(
    leverage = rows$hat[top], residual = rows$residuals[top], loo_residual = rows$predictive[top],
    cooks_distance = distance[top], row.names = names(rows$residuals)[top]
  )
}

# For each size, the minimum that the fit's rule prefers.
compare_sizes <- function(fit) {
  if (inherits(fit, "levnls")) {
    return(NULL)
  }
  table <- candidates(fit)
  table <- table[table$status != "failed", ]
  problem <- fit_problem(fit)
  rows <- lapply(split(table, table$size), function(starts) {
    best <- starts[if (sum(starts$chosen) == 1) starts$chosen else best_row(starts, problem), ]
    data.frame(
      size = best$size, starts = sum(candidates(fit)$size == best$size),
      accepted = sum(starts$status == "ok"), edf = best$edf, rmse = sqrt(best$rss / nobs(fit)),
      best[intersect(c("loo_rmse", "mu", "log_evidence", "validation_rmse"), names(best))],
      chosen = any(starts$chosen)
    )
  })
  sizes <- `rownames<-`(do.call(rbind, rows), NULL)
  if (by_deviance(fit)) {
    sizes[c("rmse", "loo_rmse")] <- nobs(fit) * sizes[c("rmse", "loo_rmse")]^2
    names(sizes) <- sub("^(loo_)?rmse", "\\1deviance", names(sizes))
  }
  resampling <- fit$search$resampling
  if (is.null(resampling)) {
    return(sizes)
  }
  measure <- if (is.null(fit$levels)) "rmse" else "risk"
  cbind(
    sizes[names(sizes) != "chosen"],
    setNames(
      resampling[match(sizes$size, resampling$size), measure, drop = FALSE],
      paste0("cv_", measure)
    ),
    sizes["chosen"]
  )
}

fit_notes <- function(fit) {
  dropped <- fit$network$columns[!as.logical(fit$network$kept)]
  c(
    if (length(dropped) > 0) {
      paste0("Dropped as constant or collinear: ", list_some(dropped, 10), ".")
    },
    if (isTRUE(fit$search$at_limit)) {
      "The chosen size is the largest that was allowed: a larger one may do better."
    },
    if (is_overdispersed(fit)) {
      "The residuals are over twice as variable as the family allows: intervals are too narrow."
    },
    if (identical(fit$search$table$strategy[fit$search$row], "raised")) {
      "Rival minima disagreed, so this is the most typical of them, with its decay raised."
    },
    if (!is.null(fit$noise)) describe_noise(fit),
    if (any(fit$held_out)) paste(count_of(sum(fit$held_out), "row"), "held out to stop on."),
    if (isTRUE(fit$search$by_hand)) "This minimum was chosen with use_candidate()."
  )
}

describe_noise <- function(fit) {
  levels <- signif(sigma(fit) * sqrt(range(relative_noise(fit))), 3)
  paste0(
    "The noise varies with ", list_some(all.vars(fit$noise$terms)), ", from ", levels[1], " to ",
    levels[2], "."
  )
}

is_overdispersed <- function(fit) {
  by_deviance(fit) && !is_multiclass(fit) && !all(fit$y %in% 0:1) &&
    sum(scaled_residuals(fit)^2) > 2 * max(fit$df.residual, 1)
}
