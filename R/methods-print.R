describe_model <- function(fit) {
  if (is_committee(fit)) {
    return(paste0(
      "Committee of ", count_of(length(fit$members), "network"), " with ",
      paste(unique(range(fit$size)), collapse = " to "), " hidden units and ",
      sprintf("%.1f", fit$edf), " effective parameters"
    ))
  }
  kind <- if (has_hidden_units(fit)) {
    paste0(
      "Network with ", count_of(fit$network$shape$n_inputs - 1, "input"), ", ",
      count_of(fit$size, "hidden unit"), if (fit$skip) ", direct terms"
    )
  } else if (is_linear(fit)) {
    "Linear model with no hidden unit"
  } else {
    paste("Nonlinear model", deparse1(formula(fit)))
  }
  parameters <- count_of(sum(!fit$aliased), "parameter")
  if (is_penalised(fit)) {
    parameters <- paste0(parameters, " (", sprintf("%.1f", fit$edf), " effective)")
  }
  if (any(fit$decay > 0)) {
    parameters <- paste0(
      parameters,
      ", decay ",
      format(candidates(fit)$decay[fit$search$row], digits = 2)
    )
  }
  paste(kind, if (inherits(fit, "levnet")) "and" else "with", parameters)
}

describe_family <- function(fit) {
  if (by_deviance(fit)) {
    paste0(
      "Family: ",
      fit$family$family,
      if (!is.null(fit$levels)) paste0(", with classes ", list_some(fit$levels, 8))
    )
  }
}

describe_convergence <- function(x) {
  if (is.null(x$stop_reason)) {
    return(NULL)
  }
  paste0(
    if (x$converged) "Converged: " else "Not converged: ", stop_reasons[[x$stop_reason]],
    " after ", count_of(x$iterations, "iteration")
  )
}

# `deviance` is NULL for least squares.
describe_errors <- function(sigma, deviance, df, loo, digits) {
  c(
    paste(
      if (is.null(deviance)) "Residual standard error:" else "Residual deviance:",
      format(deviance %||% sigma, digits = digits), "on", format(round(df, 1), scientific = FALSE),
      "degrees of freedom"
    ),
    paste(
      "Leave-one-out",
      describe_score(loo, digits),
      if (loo$reliable) "(reliable)" else "(not reliable)"
    )
  )
}

print_heading <- function(call, description) {
  # do.call() puts whole data sets in a call.
  lines <- deparse(call, nlines = 6)
  writeLines(c(
    "",
    "Call:",
    utils::head(lines, 5),
    if (length(lines) > 5) "    ...",
    "",
    description
  ))
}

#' @rdname summary.levmodel
#' @export
print.levmodel <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  check_format(x)
  print_heading(x$call, c(describe_model(x), describe_family(x)))
  if (!has_hidden_units(x) && !is_committee(x)) {
    cat("\nCoefficients:\n")
    print(format(coef(x), digits = digits), print.gap = 2, quote = FALSE)
    cat("\n")
  }
  writeLines(c(
    describe_errors(
      sigma(x),
      if (by_deviance(x)) deviance(x),
      x$df.residual,
      leave_one_out_scores(x),
      digits
    ),
    if (!x$converged) describe_convergence(x),
    ""
  ))
  invisible(x)
}

#' @rdname summary.levmodel
#' @export
print.summary.levmodel <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print_heading(x$call, x$description)
  cat(
    if (!is.null(x[["deviance"]])) {
      "\nDeviance residuals:\n"
    } else if (x$weighted) {
      "\nWeighted residuals:\n"
    } else {
      "\nResiduals:\n"
    }
  )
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
