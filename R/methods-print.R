describe_model <- function(fit) UseMethod("describe_model")

describe_model.default <- function(fit) {
  paste0(
    describe_predictor(with_size(fit$predictor, fit$size)), " ",
    count_of(length(estimated_coefficients(fit)), "parameter"),
    if (is_penalised(fit)) sprintf(" (%.1f effective)", fit$edf),
    if (any(fit$decay > 0)) {
      paste(", decay", format(typical_decays(fit$pool, fit$members), digits = 2))
    }
  )
}

describe_convergence <- function(x) {
  if (!is.null(x$stop_reason)) {
    outcome <- if (x$converged) "Converged:" else "Not converged:"
    paste(outcome, stop_reasons[[x$stop_reason]], "after", count_of(x$iterations, "iteration"))
  }
}

# `deviance` is NULL for least squares.
describe_errors <- function(sigma, deviance, df, loo, digits) {
  verdict <- if (loo$reliable) "(reliable)" else "(not reliable)"
  c(
    paste(
      if (is.null(deviance)) "Residual standard error:" else "Residual deviance:",
      format(deviance %||% sigma, digits = digits), "on", format(round(df, 1), scientific = FALSE),
      "degrees of freedom"
    ),
    paste("Leave-one-out", describe_score(loo, digits), verdict)
  )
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
  print_heading(fit$call, c(describe_model(fit), fit_words(fit)$description))
  if (!has_hidden_units(fit) && !is.null(fit$coefficients)) {
    cat("\nCoefficients:\n")
    print(format(fit$coefficients, digits = digits), print.gap = 2, quote = FALSE)
    cat("\n")
  }
  loo <- leave_one_out_scores(fit)
  deviance <- if (!is.null(loo[["deviance"]])) fit_deviance(fit)
  writeLines(c(
    describe_errors(fit_sigma(fit), deviance, fit$df.residual, loo, digits),
    if (!fit$converged) describe_convergence(fit), ""
  ))
  invisible(x)
}

#' @rdname summary.levmodel
#' @export
print.summary.levmodel <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print_heading(x$call, x$description)
  kind <- if (!is.null(x[["deviance"]])) "Deviance" else if (x$weighted) "Weighted"
  writeLines(c("", if (is.null(kind)) "Residuals:" else paste(kind, "residuals:")))
  quartiles <- zapsmall(quantile(x$residuals), digits + 1)
  print(setNames(quartiles, c("Min", "1Q", "Median", "3Q", "Max")), digits = digits)
  if (!has_hidden_units(x) && !is.null(x$coefficients)) {
    cat("\nCoefficients:\n")
    printCoefmat(x$coefficients, digits = digits, ...)
  }
  writeLines(c(
    "",
    describe_errors(x$sigma, x[["deviance"]], x$df[2], x$loo, digits),
    if (!x$loo$reliable) strwrap(x$loo$reason, indent = 2, exdent = 2),
    if (length(x$na.action) > 0) paste0("  (", naprint(x$na.action), ")"),
    paste0(
      if (is.null(x[["deviance"]])) "R-squared: " else "Deviance explained: ",
      format(x$r.squared, digits = digits),
      ",  adjusted: ", format(x$adj.r.squared, digits = digits)
    ),
    if (!is.null(x$rank)) paste("Rank of the Jacobian:", describe_rank(x$rank)),
    describe_convergence(x)
  ))
  if (!is.null(x$loo$confusion)) {
    cat("\nLeave-one-out confusion table:\n")
    print(x$loo$confusion, digits = digits)
  }
  cat("\nMost influential rows:\n")
  print(x$influential, digits = 3)
  if (sum(x$sizes$starts) > 1) {
    cat("\nBest minimum of each size:\n")
    sizes <- x$sizes
    sizes$chosen <- ifelse(sizes$chosen, "<-", "")
    print(sizes, digits = digits, row.names = FALSE)
  }
  writeLines(c(if (length(x$notes) > 0) c("", strwrap(x$notes, exdent = 2)), ""))
  invisible(x)
}
