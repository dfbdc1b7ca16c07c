#' Analysis of variance
#'
#' Compares fits of the same rows and the same family, with the tests of [anova.lm()] or
#' [anova.glm()]. One linear fit gives the sequential table of its terms; any other single fit is
#' set beside the mean.
#'
#' The F test does not hold between different numbers of hidden units: when a unit is not needed,
#' its input weights are undetermined, and the statistic is not F distributed. The table then has
#' no test, and says so. With a decay the test is approximate.
#'
#' With [groups or serial errors][levnet-dependence], one fit gives Wald's F test of each term after
#' those before it, or of each parameter of a formula. Several give likelihood-ratio tests.
#'
#' A fit with `by` can be compared with one curve for all the groups. The F test then pools the
#' groups' noise. Fits with a `noise` or a censored response are compared by their likelihoods, with
#' Bartlett's correction for few rows, and separate fits then differ in their noise too.
#'
#' @param object A fit.
#' @param ... More fits, which may have `by`, or be from [lm()], [glm()] or [nls()].
#' @param test By default `"F"`, or `"Chisq"` where the dispersion is known, or `NULL` for no test.
#'   Linear fits with no penalty also take the other tests of `lm` and `glm`, such as `"Cp"` and
#'   `"Rao"`.
#' @param scale,dispersion For those fits, a known variance, as in [anova.lm()] and [anova.glm()].
#' @return A data frame of class `anova`.
#' @examples
#' anova(levnet(mpg ~ wt, mtcars, size = 0), levnet(mpg ~ wt + hp, mtcars, size = 0))
#' one <- levnls(rate ~ top * conc / (half + conc), Puromycin)
#' anova(one, update(one, by = ~state))
#' anova(levnet(dist ~ speed, cars, size = 0), levnet(dist ~ speed, cars, size = 1))
#' @export
anova.levmodel <- function(object, ...,
                           test = c("F", "Chisq"), scale = NULL, dispersion = NULL) {
  given <- list(object, ...)
  object <- open_fit(first_fit(object))
  likelihood <- likelihood_of(object)
  by_deviance <- !likelihood$plain
  own_test <- if (is.null(likelihood$dispersion)) "F" else c("Chisq", "LRT")
  test <- check_anova_test(if (missing(test)) own_test[1] else test, by_deviance)
  testing <- !is.null(test)
  fits <- comparable_fits(given)
  known <- scale %||% dispersion
  if (is.null(known) && needs_likelihoods(lapply(fits, first_fit))) {
    return(if (length(fits) == 1) wald_anova(object) else likelihood_anova(fits, testing))
  }
  usual <- is.null(known) && all(test %in% own_test)
  if (!usual || length(fits) == 1 && by_deviance && has_twin(object)) {
    return(twin_anova(fits, test, known))
  }
  if (length(fits) > 1) {
    check_same_filling(if (testing) lapply(fits, first_fit))
    require_given_inputs(if (testing) lapply(fits, first_fit))
    return(compare_fits(fits, testing, likelihood))
  }
  single_anova(object, testing, by_deviance)
}

#' @export
anova.levnls_list <- function(object, ...) anova.levmodel(object, ...)

# The fit that stands for those of all the groups, which are of one kind.
first_fit <- function(fit) if (inherits(fit, "levnls_list")) Find(length, as.list(fit)) else fit

# Groups hold their rows in another order, so beside them the rows are compared as a set.
comparable_fits <- function(given) {
  fits <- lapply(given, function(fit) {
    chosen_fit(check_class(fit, c("levmodel", "levnls_list", "lm", "nls"), "fitted models", "..."))
  })
  grouped <- vapply(fits, inherits, NA, "levnls_list")
  if (identical(grouped, TRUE)) {
    levnet_abort("unsupported", c(
      "The fits of groups have no table of their own.",
      i = "Compare them with one curve for all, as in {.code anova(one, fits)}."
    ))
  }
  outcomes <- Map(fits, grouped, f = function(fit, is_list) {
    parts <- lapply(if (is_list) Filter(length, as.list(fit)) else list(fit), fit_outcomes)
    rows <- do.call(Map, c(list(c), unname(parts)))
    if (any(grouped)) lapply(rows, `[`, order(signif(rows$observed, 10), rows$importance)) else rows
  })
  check_same_outcomes(outcomes, paste("Model", seq_along(fits)))
  check_same_family(lapply(fits, first_fit))
  fits
}

# Sums of squares do not compare under the variances or the weights that each fit has learnt.
needs_likelihoods <- function(fits) {
  learnt <- vapply(fits, function(fit) !is.null(fit[["noise_model"]]) || is_censored(fit), NA)
  any(vapply(fits, is_dependent, NA)) || length(fits) > 1 && any(learnt)
}

single_anova <- function(object, testing, by_deviance) {
  predictor <- object$predictor
  testable <- is_linear(object) && !is_monotone(predictor) && !chooses_basis(predictor)
  if (testable && !is_penalised(object) && !by_deviance) {
    return(sequential_anova(object, testing))
  }
  null <- null_model(likelihood_of(object), object)
  comparison_table(
    c(null$df, object$df.residual), c(null$deviance, deviance(object)),
    labels = c("the null model", fit_label(object)),
    testing = testing && testable, by_deviance, residual_scale(object)^2, test_df(object),
    note = if (!testable) "No test: none holds between this model and the null model."
  )
}

check_anova_test <- function(test, by_deviance) {
  if (!is.null(test) && !isFALSE(test)) {
    check_choice(test, c("F", "Chisq", "LRT", "Cp", if (by_deviance) "Rao"))
  }
}

fit_label <- function(fit) {
  paste0(
    deparse1(formula(fit)),
    if (inherits(fit, "levnls_list")) paste(", by", deparse1(attr(fit, "groups")$by[[2]])),
    if (has_hidden_units(fit)) paste0(", size ", toString(layer_labels(fit))),
    if (2 %in% first_fit(fit)[["degree"]]) ", degree 2"
  )
}

check_same_family <- function(fits) {
  families <- vapply(fits, function(fit) {
    family <- fit[["family"]] %||% gaussian()
    name <- sub("^Negative Binomial.*", "negative.binomial", family$family)
    name <- paste0(if (is_censored(fit)) "censored ", name)
    paste0(name, if (isTRUE(family[["known"]])) " with known_sd", " (", family$link, " link)")
  }, "")
  if (any(families != families[1])) {
    levnet_abort("not_comparable", c(
      "No test compares fits of different families: {unique(families)}.",
      i = "Compare their errors on new data with {.fn cross_validate}."
    ))
  }
}

# Each fit fills from its own inputs and weighs the filled rows by its own slopes, so that even
# nested formulas give losses that are not nested.
check_same_filling <- function(fits) {
  fillings <- lapply(fits, function(fit) {
    if (!is.null(fit[["unfilled"]])) list(fit$imputation$filler, fit[["fill_weights"]])
  })
  if (length(unique(fillings)) > 1) {
    abort_other_filling()
  }
}

abort_other_filling <- function() {
  levnet_abort("not_comparable", c(
    "No test compares these fits, since each fills or weighs the rows with holes in its own way.",
    i = "Use {.fn select_model}, or test the terms of one fit with {.fn summary}."
  ))
}

# A committee has a size for each member.
have_one_size <- function(fits) {
  sizes <- lapply(fits, function(fit) if (has_hidden_units(fit)) layer_labels(fit) else "0")
  all(lengths(sizes) == 1) && all(unlist(sizes) == sizes[[1]])
}

twin_anova <- function(fits, test, variance) {
  twins <- lapply(fits, function(fit) {
    if (inherits(fit, "lm")) fit else stats_twin(fit, "anova(test, scale, dispersion)")
  })
  if (inherits(twins[[1]], "glm")) {
    # Rows of zero weight count nowhere, which needs no warning.
    idle <- "observations with zero weight not used for calculating dispersion"
    return(withCallingHandlers(
      do.call(anova, c(twins, list(test = test, dispersion = variance))),
      warning = function(said) {
        if (conditionMessage(said) == gettext(idle, domain = "R-stats")) rlang::cnd_muffle(said)
      }
    ))
  }
  if (length(twins) == 1) {
    levnet_abort("unsupported", "The table of one fit has only the F test. Give two fits or more.")
  }
  do.call(anova, c(twins, list(test = test, scale = variance %||% 0)))
}

# Deviances under different thetas or scales do not compare, but likelihoods do.
compare_fits <- function(fits, testing, likelihood) {
  same_size <- have_one_size(fits)
  by_deviance <- !likelihood$plain
  df <- vapply(fits, df.residual, numeric(1))
  loss <- if (is.null(likelihood$nuisance)) deviance else function(fit) -2 * c(logLik(fit))
  estimated <- is.null(likelihood$dispersion)
  richest <- fits[[which.min(df)]]
  pearson <- if (by_deviance) sum(residuals(richest, "pearson")^2, na.rm = TRUE)
  variance <- if (estimated) {
    (pearson %||% deviance(richest)) / min(df)
  } else {
    first_fit(richest)[["family"]][["excess"]] %||% 1
  }
  comparison_table(
    df, vapply(fits, loss, numeric(1)), labels = vapply(fits, fit_label, character(1)),
    testing = testing && same_size, by_deviance, variance, if (estimated) min(df) else Inf,
    note = if (!same_size) {
      test <- if (estimated) "F" else "chi-squared"
      paste("The", test, "test does not hold between numbers of hidden units.")
    } else if (any(vapply(fits, function(fit) is_monotone(first_fit(fit)[["predictor"]]), NA))) {
      "Under `monotone` the degrees of freedom depend on the data, and the test is approximate."
    } else if (any(vapply(fits, is_penalised, NA))) {
      "With a decay the degrees of freedom are effective ones, and the test is approximate."
    } else if (!is.null(likelihood$nuisance)) {
      "The deviance is -2 log likelihood, with each model's own estimate of the noise."
    }
  )
}

# `variance` is the dispersion, which is known to `variance_df` degrees of freedom.
comparison_table <- function(df, rss, labels, testing, by_deviance, variance, variance_df, note) {
  table <- data.frame(
    Res.Df = df, RSS = rss, Df = c(NA, -diff(df)), `Sum of Sq` = c(NA, -diff(rss)),
    check.names = FALSE
  )
  if (by_deviance) {
    names(table) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  }
  if (testing) {
    table <- stat.anova(table, if (is.finite(variance_df)) "F" else "Chisq", variance, variance_df)
  }
  models <- paste0("Model ", format(seq_along(labels)), ": ", labels, collapse = "\n")
  anova_table(table, c(models, note))
}

anova_table <- function(table, lines) {
  title <- paste("Analysis of", if (is.null(table$Deviance)) "Variance" else "Deviance", "Table\n")
  structure(table, heading = c(title, lines), class = c("anova", "data.frame"))
}

# Orthogonalising the columns in order gives each one's share of the sum of squares.
sequential_anova <- function(fit, testing) {
  response <- (fit$fitted.values + fit$residuals - (fit$offset %||% 0))[weighted_rows(fit)]
  columns <- linear_columns(fit)
  term <- columns$assign[columns$kept]
  effects <- qr.qty(qr(scaled_jacobian(fit), tol = 0), response * root_weights(fit))
  by_term <- split(effects[which(term > 0)]^2, term[term > 0])
  df <- c(lengths(by_term), fit$df.residual)
  squares <- c(vapply(by_term, sum, numeric(1)), deviance(fit))
  table <- data.frame(
    Df = df, `Sum Sq` = squares, `Mean Sq` = squares / df, check.names = FALSE,
    row.names = c(columns$labels[as.integer(names(by_term))], "Residuals")
  )
  if (testing) {
    table$`F value` <- replace(squares / df / sigma(fit)^2, length(df), NA)
    table$`Pr(>F)` <- pf(table$`F value`, df, fit$df.residual, lower.tail = FALSE)
  }
  anova_table(table, paste("Response:", deparse1(formula(fit)[[2]])))
}

# For each member, as "8" or "8 + 4".
layer_labels <- function(fit) vapply(fit$minima, function(own) describe_layers(own$layers), "")
