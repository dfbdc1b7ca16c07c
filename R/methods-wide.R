# What is said of a fit to wide data, whose coefficients are too many to show.

most_printed <- 12

describe_bases <- function(fit) {
  if (!is_wide(fit$predictor)) {
    return(NULL)
  }
  names <- fit$columns$names[fit$columns$kept]
  describe <- function(basis, alone) {
    chosen <- setdiff(c(basis$columns, which(rowSums(basis$loadings != 0) > 0)), 1)
    some <- if (alone) paste(length(chosen), "of them") else "a few of them"
    switch(basis$kind,
      whole = "all of them",
      components = paste(if (alone) ncol(basis$loadings) else "their", "principal components"),
      selection = paste0(some, if (alone) paste0(": ", list_some(names[chosen], 8))),
      lasso = paste(if (alone) some else "those", "that a lasso keeps")
    )
  }
  whole <- list(kind = "whole", loadings = matrix(0))
  bases <- lapply(member_bases(fit), `%||%`, whole)
  uses <- unique(vapply(bases, describe, "", length(bases) == 1))
  strwrap(cli::pluralize(
    "With {sum(names != '(Intercept)')} columns for {count_used(fit)} rows, it works on {uses}."
  ))
}

describe_basis_errors <- function(fit) {
  if (is_linear(fit) && chooses_basis(fit$predictor)) {
    "The standard errors take the choice of columns or components as given, so there are no tests."
  }
}

# The positions of the coefficients to print, or NULL for all: the constants, and the slopes that
# move the output most.
printed_coefficients <- function(fit) {
  if (!is_linear(fit) || !is_wide(fit$predictor) || length(fit$coefficients) <= most_printed) {
    return(NULL)
  }
  roles <- parameter_roles(fit_predictor(fit), attr(fit$terms, "intercept") == 1)
  sizes <- abs(estimated_coefficients(fit)) * fit$scaling$x_scale[roles$input]
  sizes[roles$output_bias] <- Inf
  sizes <- with_threshold_rows(fit, sizes, function(at, errors) at + Inf)
  utils::head(order(-sizes), min(most_printed, sum(sizes > 0)))
}

coefficients_heading <- function(printed, count) {
  paste0("\nCoefficients", if (!is.null(printed)) {
    sprintf(", the %d that matter most of %d", length(printed), count)
  }, ":\n")
}
