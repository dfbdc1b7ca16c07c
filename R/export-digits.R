# How far rounding its numbers moves an equation, and how many digits it therefore needs.

# In residual standard deviations, at the worst training row: what the default digits may cost, and
# what the user's may cost without a warning.
rounding_limits <- c(default = 0.1, given = 0.5)

# Positions and the keys of categories are not amounts, so they keep their digits.
round_numbers <- function(expr, digits) {
  if (is.call(expr)) {
    exact <- switch(deparse1(expr[[1]]),
      .lookup = , .is = , `%in%` = , .element = 3,
      .term = , .unit = , .blend = 2,
      `[` = 3:4
    )
    parts <- as.list(expr)
    rounded <- setdiff(seq_along(parts)[-1], exact)
    parts[rounded] <- lapply(parts[rounded], round_numbers, digits)
    as.call(parts)
  } else if (is.double(expr) && !is.object(expr) && digits < 17) {
    finite <- is.finite(expr)
    replace(expr, finite, as.numeric(sprintf("%.*g", digits, expr[finite])))
  } else {
    expr
  }
}

# The outputs of the rounded equation on the training rows, a column each.
equation_outputs <- function(model, digits, n_rows) {
  found <- list()
  step <- function(kind) function(k) found[[kind]][[k]]
  steps <- list(.term = step("terms"), .unit = step("units"), .blend = step("blend"))
  for (kind in c("terms", "units", "blend", "outputs")) {
    found[[kind]] <- list()
    # The terms may use the user's functions, and the rest use only R's.
    home <- if (kind == "terms") model$env else baseenv()
    functions <- list2env(c(own_operations, steps), parent = home)
    for (expr in model[[kind]]) {
      value <- eval(round_numbers(expr, digits), model$values %||% model$variables, functions)
      found[[kind]] <- c(found[[kind]], list(rep_len(as.double(value), n_rows)))
    }
  }
  do.call(cbind, found$outputs)
}

# A function of the digits: the largest change in a residual, in residual standard deviations.
rounding_cost <- function(model, fit) {
  rows <- weighted_rows(fit)
  outputs <- function(digits) {
    values <- suppressWarnings(equation_outputs(model, digits, length(rows)))
    values[rows, , drop = ncol(values) == 1]
  }
  exact <- outputs(17)
  residuals <- loss_residuals(fit, exact)
  # A fit with no noise is held to the precision of its arithmetic.
  precision <- 1e3 * .Machine$double.eps * abs(exact) * sqrt(row_weights(fit))
  noise <- max(residual_scale(fit), precision, .Machine$double.xmin, na.rm = TRUE)
  function(digits) {
    # Rounding can break a term outright, as when it merges a spline's knots.
    moved <- loss_residuals(fit, if_possible(outputs(digits), NA * fitted_outputs(fit)))
    cost <- max(abs(moved - residuals)) / noise
    if (is.na(cost)) Inf else cost
  }
}

choose_digits <- function(digits, model, fit, language) {
  if (isTRUE(digits == 17) || is.null(digits) && language != "latex") {
    return(17L)
  }
  cost <- rounding_cost(model, fit)
  enough <- function(least) {
    Find(function(digits) cost(digits) <= rounding_limits[["default"]], least:16) %||% 17L
  }
  if (is.null(digits)) {
    return(enough(4L))
  }
  moved <- cost(digits)
  if (moved > rounding_limits[["given"]]) {
    harm <- if (is.finite(moved)) {
      paste("is up to", format(signif(moved, 2)), "residual standard deviations from the fit")
    } else {
      "has no finite value"
    }
    levnet_warn("rounding", c(
      "Rounded to {digits} digit{?s}, the equation {harm} on the training rows.",
      i = "Use {.code digits = {enough(digits)}}, or leave {.arg digits} out."
    ))
  }
  digits
}
