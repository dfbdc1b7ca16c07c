describe_model <- function(fit) UseMethod("describe_model")

describe_model.default <- function(fit) {
  paste0(
    describe_predictor(fit_predictor(fit)), " ",
    count_of(length(reported_coefficients(fit)), "parameter"),
    if (any(is_fixed(fit)) && !has_hidden_units(fit)) sprintf(" (%d fixed)", sum(is_fixed(fit))),
    if (is_penalised(fit)) sprintf(" (%.1f effective)", own_edf(fit)),
    if (any(fit$decay > 0)) {
      paste(", decay", format(typical_decay(explicit_decays(fit$minima[[1]])), digits = 2))
    }
  )
}

describe_convergence <- function(x) {
  if (!is.null(x$stop_reason)) {
    outcome <- if (x$converged) "Converged:" else "Not converged:"
    paste(outcome, stop_reasons[[x$stop_reason]], "after", count_of(x$iterations, "iteration"))
  }
}

# A fit by least squares has no `deviance` to show.
describe_residuals <- function(sigma, deviance, df, digits) {
  squares <- is.null(deviance)
  paste(
    if (squares) "Residual standard error:" else "Residual deviance:",
    format(if (squares) sigma else deviance, digits = digits), "on",
    format(round(df, 1), scientific = FALSE), "degrees of freedom"
  )
}

describe_states <- function(fit) {
  if (!is.null(fit$predictor[["states"]])) describe_system(fit$predictor$states)
}

describe_censoring <- function(fit) {
  if (is_censored(fit)) {
    paste0("Censored response: ", describe_limits(take(fit$limits, weighted_rows(fit))))
  }
}

describe_errors <- function(fit, digits) {
  lines <- unlist(each_response(fit, function(own) stated_headline(prediction_error(own), digits)))
  if (has_cells(fit)) paste0(format(paste0(names(lines), ":")), " ", lines) else unname(lines)
}

describe_dropped <- function(fit) {
  dropped <- length(fit$na.action)
  if (dropped > 0 && is_table(fit)) {
    paste0("  (", naprint(fit$na.action), ")")
  } else if (dropped > 0) {
    unit <- if (has_cells(fit)) "cells" else "rows"
    sprintf("  (%d of %d %s dropped for missing values)", dropped, dropped + nrow(fit$model), unit)
  }
}

print_heading <- function(call, description) {
  # do.call() puts whole data sets in a call.
  lines <- deparse(call, nlines = 6)
  lines <- c(utils::head(lines, 5), if (length(lines) > 5) "    ...")
  writeLines(c("", "Call:", lines, "", description))
}

#' @rdname summary.levmodel
#' @export
print.levmodel <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_heading(fit$call, c(
    describe_model(fit), describe_states(fit), fit_words(fit)$description, describe_bases(fit),
    describe_censoring(fit), describe_table(fit), describe_dependence(fit)
  ))
  if (!has_hidden_units(fit) && !is.null(fit$coefficients)) {
    printed <- printed_coefficients(fit)
    shown <- if (is.null(printed)) coef(fit) else coef(fit, complete = FALSE)[printed]
    cat(coefficients_heading(printed, length(reported_coefficients(fit))))
    names(shown) <- level_labels(names(shown), coefficient_levels(fit))
    print(format(shown, digits = digits), print.gap = 2, quote = FALSE)
    cat("\n")
  }
  writeLines(c(
    describe_errors(fit, max(digits - 1, 1)),
    describe_residuals(
      fit_sigma(fit), if (!is.null(likelihood_of(fit)$fit_class)) fit_deviance(fit),
      fit$df.residual, digits
    ),
    if (!is.null(chi_squared_test(fit))) describe_chi_squared(chi_squared_test(fit), digits),
    describe_dropped(fit), describe_filled(fit), if (!fit$converged) describe_convergence(fit),
    if (!knows_weights(fit) &&
          may_be_counts(frame_weights(fit$model), fit$model[[1]], fit$family$family)) {
      strwrap(counts_note, exdent = 2)
    }, ""
  ))
  invisible(x)
}

#' @rdname summary.levmodel
#' @export
print.summary.levmodel <- function(x, digits = max(3, getOption("digits") - 3), ...,
                                   details = FALSE) {
  print_heading(x$call, x$description)
  if (!is.null(x[["intervals"]])) {
    print_parameters(x, digits)
  }
  baselines <- vapply(x$baselines, function(one) describe_stated(one, max(digits - 1, 1))[1], "")
  labels <- c(linear = "for the linear model", mean = "for the mean alone")[names(baselines)]
  compared <- paste(baselines, labels, collapse = ", and ")
  writeLines(c(
    "", stated_headline(x$error, max(digits - 1, 1)),
    if (length(labels) > 0) paste0("  That compares with ", compared, "."),
    sprintf("  %s", describe_class_scores(x$error)),
    strwrap(c(stated_method(x$error), describe_other_errors(x, digits)), indent = 2, exdent = 2),
    "",
    if (length(x$checks) > 0) strwrap(paste("!", x$checks), exdent = 2) else "All checks passed."
  ))
  if (!has_hidden_units(x) && !is.null(x$coefficients) && is.null(x[["intervals"]])) {
    cat(coefficients_heading(x[["printed"]], nrow(x$coefficients)))
    shown <- x$coefficients[x[["printed"]] %||% TRUE, , drop = FALSE]
    if (!is.null(x[["printed"]]) && all(is.na(shown[, 3]))) {
      print(shown[, 1:2, drop = FALSE], digits = digits)
    } else {
      shown <- with_df(shown, x)
      printCoefmat(shown, digits = digits, cs.ind = 1:2, tst.ind = ncol(shown) - 1, ...)
    }
  }
  if (!is.null(x[["variances"]])) {
    cat("\nVariance components:\n")
    print(x$variances, digits = max(digits - 1, 1))
  }
  explained <- if (is.null(x[["deviance"]])) "R-squared:" else "Deviance explained:"
  shares <- vapply(c(x$r.squared, x$adj.r.squared), format, "", digits = digits)
  writeLines(c(
    "", describe_residuals(x$sigma, x[["deviance"]], x$df[2], digits),
    if (length(x$na.action) > 0) paste0("  (", naprint(x$na.action), ")"),
    if (!is.null(x[["chi_squared"]])) describe_chi_squared(x$chi_squared, digits),
    if (!is.na(x$r.squared)) paste0(explained, " ", shares[1], ",  adjusted: ", shares[2]),
    strwrap(x$notes, exdent = 2)
  ))
  if (!is.null(x[["discounted"]])) {
    print_discounted(x$discounted, digits)
  }
  if (!is.null(x[["filled"]])) {
    print_filled(x$filled)
  }
  if (check_flag(details)) {
    print_details(x, digits)
  }
  cat("\n")
  invisible(x)
}

# Parameters differ in size by decades, so each row is rounded to suit its own standard error.
print_parameters <- function(x, digits) {
  table <- x$intervals
  numbers <- t(apply(as.matrix(table[3:6]), 1, function(row) {
    decimals <- max(digits - 3, 1) - floor(log10(row[2]))
    if (decimals %in% -3:7) sprintf("%.*f", max(decimals, 0), row) else format_each(row, digits)
  }))
  tails <- percent((1 + c(-1, 1) * attr(table, "level")) / 2)
  dimnames(numbers) <- list(
    level_labels(table$term, table$level), c("Estimate", "Std. Error", tails)
  )
  tests <- with_df(x$coefficients, x)[, -(1:2), drop = FALSE]
  last <- ncol(tests)
  shown <- cbind(numbers, array(format_each(tests, 3), dim(tests), list(NULL, colnames(tests))))
  shown[, 4 + last] <- format.pval(tests[, last], digits = 2, eps = 1e-4)
  cat("\nParameters", if (attr(table, "wald")) ", with Wald's intervals", ":\n", sep = "")
  print(shown, quote = FALSE, right = TRUE)
}

# Those of dependent rows differ from coefficient to coefficient.
with_df <- function(table, summary) {
  df <- summary[["coefficient_df"]][rownames(table)]
  cbind(table[, 1:2, drop = FALSE], df = if (!is.null(df)) round(df, 1), table[, 3:4, drop = FALSE])
}

print_discounted <- function(rows, digits, most = 20) {
  if (nrow(rows) == 0) {
    return(writeLines("The fit discounts no row."))
  }
  count <- count_of(nrow(rows), "row")
  cat("\nThe fit discounts ", count, ". A row that it meets has a weight of 1.\n", sep = "")
  rows$weight <- signif(rows$weight, 2)
  print(utils::head(rows[-1], most), digits = digits)
  if (nrow(rows) > most) {
    writeLines(sprintf("The summary's `discounted` has the other %d.", nrow(rows) - most))
  }
}

print_details <- function(x, digits) {
  kind <- if (!is.null(x[["deviance"]])) "Deviance" else if (x$weighted) "Weighted"
  writeLines(c(
    paste("Leave-one-out", describe_score(x$loo, digits)),
    if (!is.null(x$rank)) paste("Rank of the Jacobian:", describe_rank(x$rank)),
    describe_convergence(x), "", if (is.null(kind)) "Residuals:" else paste(kind, "residuals:")
  ))
  quartiles <- zapsmall(quantile(x$residuals), digits + 1)
  print(setNames(quartiles, c("Min", "1Q", "Median", "3Q", "Max")), digits = digits)
  if (!is.null(x$loo$confusion)) {
    cat("\nLeave-one-out confusion table:\n")
    print(x$loo$confusion, digits = digits)
  }
  kind <- if (!is.null(x$deviance)) "deviance" else if (x$weighted) "weighted"
  cat("\nMost influential rows", sprintf(", with %s residuals", kind), ":\n", sep = "")
  print(x$influential, digits = 3)
  if (sum(x$sizes$starts) > 1) {
    cat("\nBest minimum of each size:\n")
    x$sizes$chosen <- ifelse(x$sizes$chosen, "<-", "")
    print(x$sizes, digits = digits, row.names = FALSE)
  }
}

describe_chi_squared <- function(test, digits = 4) {
  p_value <- if (isTRUE(test$p.value < 1e-4)) "p < 0.0001" else sprintf("p = %.2g", test$p.value)
  paste(
    "Chi-squared:", format(test$statistic, digits = digits), "on",
    format(round(test$df, 1), scientific = FALSE), "degrees of freedom,", p_value
  )
}
