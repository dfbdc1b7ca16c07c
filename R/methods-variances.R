#' The variances of groups and of the noise
#'
#' How much the groups of a fit differ, and how large and how persistent its noise is. See
#' [levnet-dependence] for the model.
#'
#' The estimates are those of restricted maximum likelihood (REML). The limits come from a
#' chi-squared distribution with Satterthwaite's degrees of freedom. A group's are those of the
#' variance of its mean, less the part that the noise gives it, so they can reach down to 0. With
#' few groups they are wide.
#'
#' `nlme::ranef()` gives each group's own effect, and `nlme::fixef()` the same as [coef()].
#'
#' @inheritParams candidates
#' @param object A fit.
#' @param level The confidence level.
#' @param ... Unused; anything here draws a warning.
#' @return `variance_components()` gives a data frame with a row for each `group` and `term`, and a
#'   last row for the `"Residual"`. `sd` is a standard deviation, with the limits `lower` and
#'   `upper`. Under a link, a network's groups have theirs on the scale of the link. A fit with
#'   `serial` also has the `correlation` of errors that are the median step of time apart.
#'
#'   `ranef()` gives a data frame with a row for each group or, for several groupings, a list of
#'   those.
#' @examples
#' fit <- levnet(Y ~ V + N, MASS::oats, size = 0, groups = ~ B / V)
#' variance_components(fit)
#' nlme::ranef(fit)$B
#' @export
variance_components <- function(fit, level = 0.95) {
  if (has_responses(fit)) {
    return(each_response(fit, variance_components, level))
  }
  fit <- open_fit(fit)
  tails <- (1 + c(1, -1) * check_fraction(level)) / 2
  factors <- function(df) if (is.finite(df)) df / qchisq(tails, df) else c(1, 1)
  variances <- fit[["variances"]]
  noise <- if (has_scale(fit)) fit_sigma(fit) else residual_scale(fit)
  ones <- t(rep(1, length(variances$points$dispersions)))
  df <- if (is.null(variances)) test_df(fit) else satterthwaite(fit, ones)
  table <- data.frame(group = "Residual", term = NA_character_, t(noise * sqrt(c(1, factors(df)))))
  terms <- effect_terms(fit)
  for (term in rev(terms[!duplicated(lapply(terms, `[[`, "component"))])) {
    k <- term$component
    unit <- variances$units[k]
    df <- satterthwaite(fit, t(unit + variances$points$components[k, ]))
    own <- pmax((unit + variances$components[k]) * factors(df) - unit, 0)
    own <- residual_scale(fit) * sqrt(c(variances$components[k], own))
    label <- if (term$moves_parameters) term$label else "(Intercept)"
    table <- rbind(data.frame(group = term$group, term = label, t(own)), table)
  }
  names(table)[3:5] <- c("sd", "lower", "upper")
  if (is_serial(fit)) {
    table$correlation <- ifelse(seq_len(nrow(table)) == nrow(table), serial_correlation(fit), NA)
  }
  structure(table, class = c("levnet_variances", "data.frame"))
}

serial_correlation <- function(fit) {
  serial <- serial_components(fit$variances$components)
  serial$correlation * (1 - serial$white)
}

#' @export
print.levnet_variances <- function(x, digits = max(3, getOption("digits") - 4), ...) {
  shown <- lapply(x, function(column) {
    replace(if (is.numeric(column)) format_each(column, digits) else column, is.na(column), "")
  })
  print(list2DF(shown), row.names = FALSE, ...)
  invisible(x)
}

#' @export
tidy.levnet_variances <- function(x, ...) {
  warn_unused(...)
  as_tidy(x)
}

#' @rdname variance_components
#' @exportS3Method nlme::ranef
ranef.levmodel <- function(object, ...) {
  fit <- open_fit(object, ...)
  if (!is_grouped(fit)) {
    levnet_abort("unsupported", "Only a fit with {.arg groups} has random effects.")
  }
  problem <- new_problem(fit)
  effects <- fit$scaling$y_scale * mean_over(fit$minima, shares = fit$shares, function(minimum) {
    c(engine_condition(problem, with_predictor(minimum, fit$predictor), problem$training)$effects)
  })
  terms <- effect_terms(fit)
  owners <- rep(seq_along(terms), vapply(terms, `[[`, 0, "n_levels"))
  tables <- Map(groupings(fit), seq_along(groupings(fit)), f = function(grouping, k) {
    own <- which(vapply(terms, `[[`, 0, "grouping") == k)
    names <- list(make.unique(group_labels(grouping$keys)), vapply(terms[own], `[[`, "", "label"))
    as.data.frame(matrix(effects[which(owners %in% own)], ncol = length(own), dimnames = names))
  })
  if (length(tables) == 1) tables[[1]] else tables
}

#' @rdname variance_components
#' @exportS3Method nlme::fixef
fixef.levmodel <- function(object, ...) coef(object, complete = FALSE, ...)

#' @exportS3Method nlme::ranef
ranef.levnet_responses <- function(object, ...) each_response(object, ranef.levmodel, ...)

#' @exportS3Method nlme::ranef
ranef.levnls_list <- function(object, ...) over_groups(object, ranef.levmodel, ...)
