# What the methods of a fit say of dependent rows.

describe_dependence <- function(fit) {
  found <- dependence_of(fit[["found"]] %||% fit)
  if (isTRUE(found$found)) {
    return(strwrap(exdent = 2, sprintf(
      "%s, and %s allow%s for that: give `%s` to declare it, or `%s = FALSE` to deny it.",
      describe_finding(found), if (is_dependent(fit)) "the fit" else "the default intervals",
      if (is_dependent(fit)) "s" else "", declaration(found),
      dependence_arguments(fit[["found"]] %||% fit)
    )))
  }
  if (!is_dependent(fit)) {
    return(NULL)
  }
  counts <- vapply(groupings(fit), function(own) length(unique(own$level[weighted_rows(fit)])), 0)
  varying <- unique(unlist(lapply(effect_terms(fit), `[[`, "label")))
  time <- dependence_of(fit)$time
  strwrap(exdent = 2, paste(collapse = " ", c(
    if (length(counts) > 0) {
      paste0(
        if (is_nls(fit)) paste("Random effects on", toString(varying)) else "Random offsets",
        " for ", paste(counts, "groups of", names(counts), collapse = " and "), "."
      )
    },
    if (is_serial(fit)) {
      sprintf(
        "The errors follow each other in %s, with a correlation of %.2f at one step.",
        if (isTRUE(time)) "the order of the rows" else deparse1(time), serial_correlation(fit)
      )
    }
  )))
}

summarise_dependence <- function(fit, inputs) {
  if (is_dependent(fit)) {
    others <- lapply(setNames(nm = error_questions(fit)[-1]), function(new) {
      stated_error(fit, error_groups(fit, inputs, new), 0.9, inputs)
    })
    list(
      variances = variance_components(fit), other_errors = others,
      coefficient_df = if (!is.null(fit$variances$points$roots)) {
        setNames(contrast_df(fit), names(estimated_coefficients(fit)))
      }
    )
  }
}

describe_other_errors <- function(summary, digits) {
  among <- if (summary$error$new == "group") "in a known group" else "among the known times"
  places <- c(time = "Later on in a known group", row = paste("For a new row", among))
  vapply(summary[["other_errors"]], FUN.VALUE = "", function(error) {
    paste0(places[[error$new]], " it is ", describe_stated(error, max(digits - 1, 1))[1], ".")
  })
}

# With the effects integrated out, which is exact for least squares and otherwise Laplace's
# approximation. A model with one minimum is fitted again by maximum likelihood, unless it is to be
# `restricted`, so that fits with different terms compare.
marginal_log_likelihood <- function(fit, restricted) {
  likelihood <- likelihood_of(fit)
  minimum <- first_minimum(fit)
  exact <- likelihood$quadratic && !has_hidden_units(fit) && !is_penalised(fit)
  if (restricted && !(exact && likelihood$plain && has_full_rank(fit))) {
    levnet_abort("unsupported", "{.code REML = TRUE} needs least squares with no decay or units.")
  }
  if (exact && !restricted) {
    problem <- new_problem(fit)
    problem$effects$estimation <- "ML"
    moved <- follow_minimum(minimum$predictor, problem, minimum)
    minimum[c("rss", "log_volume")] <- list(moved$loss * fit$scaling$y_scale^2, moved$log_volume)
  }
  deviance <- if (likelihood$quadratic) minimum$rss else fit_deviance(fit)
  value <- log_likelihood(likelihood, fit, deviance)
  n <- count_used(fit)
  change <- if (restricted) {
    free <- n - minimum$edf
    root <- keep_rows(fit$roots[[1]], !is_fixed(fit))
    (n * log(2 * pi * minimum$rss / n) - free * log(2 * pi * minimum$rss / free) + minimum$edf +
       determinant(tcrossprod(root))$modulus) / 2
  } else if (!likelihood$quadratic) {
    (deviance - minimum$rss) / (2 * residual_scale(fit)^2)
  }
  pure <- is_serial(fit) && serial_components(minimum$components)$white < 1e-5
  df <- minimum$edf + attr(value, "df") + sum(fit$noise_model$edf) + length(minimum$components)
  structure(
    c(value) + sum(change) - minimum$log_volume / 2, nobs = n, df = df - pure, class = "logLik"
  )
}

# Wald's F test of each term after those before it, as nlme has it. The terms of a formula are its
# parameters.
wald_anova <- function(fit) {
  if (is.null(fit$variances$points$roots) || is_penalised(fit) || is_monotone(fit$predictor)) {
    levnet_abort("unsupported", c(
      "No test holds between this model and the null model.",
      i = "Use {.code size = 0}, or compare errors on new groups with {.fn select_model}."
    ))
  }
  terms <- coefficient_terms(require_one_output(fit))
  free <- !rep_len(is_fixed(fit), length(terms))
  root <- keep_rows(covariance_root(fit), free)
  # Each row of this triangle is a contrast that the earlier coefficients do not enter.
  contrasts <- matrix(0, sum(free), length(free))
  back <- rev(seq_len(nrow(root)))
  upper <- t(qr.R(qr(t(root[back, , drop = FALSE]), tol = 0)))[back, back, drop = FALSE]
  contrasts[, free] <- backsolve(upper, diag(nrow(root)))
  scores <- drop(contrasts %*% estimated_coefficients(fit)) / residual_scale(fit)
  squares <- split(scores^2, terms[free], drop = TRUE)
  df <- split(contrast_df(fit, contrasts), terms[free], drop = TRUE)
  table <- data.frame(
    Df = lengths(squares), `Den Df` = vapply(df, function(own) 1 / mean(1 / own), 0),
    `F value` = vapply(squares, mean, 0), check.names = FALSE
  )
  table$`Pr(>F)` <- pf(table$`F value`, table$Df, table$`Den Df`, lower.tail = FALSE)
  anova_table(table, paste("Response:", response_name(fit)))
}

# A factor with the term of each estimated coefficient. The intercept has none.
coefficient_terms <- function(fit) {
  if (is_nls(fit)) {
    return(in_order(rep(names(fit$predictor$skeleton), lengths(fit$predictor$skeleton))))
  }
  columns <- linear_columns(fit)
  factor(columns$assign[columns$kept], seq_along(columns$labels), columns$labels)
}

likelihood_anova <- function(fits, testing) {
  likelihoods <- lapply(fits, logLik)
  df <- vapply(likelihoods, attr, 0, "df")
  table <- data.frame(Df = df, AIC = vapply(likelihoods, AIC, 0), logLik = unlist(likelihoods))
  dependent <- any(vapply(lapply(fits, first_fit), is_dependent, NA))
  tested <- testing && have_one_size(fits)
  if (tested) {
    table$Chisq <- c(NA, 2 * diff(table$logLik) * sign(diff(df)))
    table$Chisq[c(FALSE, diff(df) == 0)] <- NA
    # Bartlett's factor, as in a linear model of independent rows.
    factors <- if (dependent) {
      1
    } else {
      pmax(1 - (df + c(NA, df[-length(df)])) / (2 * nobs(fits[[1]])), 0)
    }
    table$`Pr(>Chisq)` <- pchisq(factors * table$Chisq, abs(c(NA, diff(df))), lower.tail = FALSE)
  }
  models <- paste0("Model ", seq_along(fits), ": ", vapply(fits, fit_label, ""), collapse = "\n")
  note <- if (tested && dependent) {
    "Where the models differ in a variance, the p-value is too large."
  } else if (tested) {
    "The p-value has Bartlett's correction for few rows."
  }
  anova_table(table, c(models, note))
}

# A function that draws standard serial noise for the rows that fitted() gives.
serial_draws <- function(fit) {
  series <- serial_levels(fit)
  serial <- serial_components(fit$variances$components)
  links <- serial$correlation^series$gaps
  function() {
    states <- sqrt(1 - links^2) * rnorm(length(links))
    for (k in which(links > 0)) {
      states[k] <- states[k] + links[k] * states[k - 1]
    }
    white <- sqrt(serial$white) * rnorm(length(series$level))
    napredict(fit$na.action, sqrt(1 - serial$white) * states[series$level] + white)
  }
}
