# A fit of several responses holds a fit of each, under its name in `responses`.

has_responses <- function(fit) inherits(fit, "levnet_responses")

# The fit of each response by name, be there one or several.
response_fits <- function(fit) {
  if (!has_responses(fit)) {
    fit <- open_fit(fit)
    return(if (has_cells(fit)) response_views(fit) else setNames(list(fit), response_name(fit)))
  }
  fits <- fit[["responses"]]
  if (!is.list(fits) || length(fits) == 0 || !rlang::is_named(fits)) {
    levnet_abort("damaged_fit", "The fit is damaged: it has no {.field responses}.")
  }
  lapply(fits, open_fit)
}

# A named list of what a function gives for each response.
each_response <- function(fit, compute, ...) {
  fits <- response_fits(fit)
  Map(function(one, name) naming_response(compute(one, ...), name), fits, names(fits))
}

naming_response <- function(expr, name) {
  withCallingHandlers(expr, levnet_warning = function(warning) {
    warning$message <- paste0("For ", name, ": ", warning$message)
    warning(warning)
    invokeRestart("muffleWarning")
  })
}

# An expression for each column of the formula's left side, by name, or NULL if it has only one.
response_parts <- function(formula, data) {
  side <- formula[[2]]
  evaluate <- function(expr) if_possible(suppressWarnings(eval(expr, data, environment(formula))))
  is_wide <- function(name) {
    values <- evaluate(as.name(name))
    NCOL(values) > 1 && !is_censored_column(values)
  }
  if (!is_bound(side) && !any(vapply(all.vars(side), is_wide, NA))) {
    return(NULL)
  }
  pieces <- if (is_bound(side)) as.list(side)[-1] else list(side)
  columns_of <- function(piece, name) {
    values <- evaluate(piece)
    if (is_censored_column(values) && is_bound(side)) {
      levnet_abort("unsupported", c(
        "{.var {deparse1(piece)}} is censored, which one of several responses cannot be.",
        i = "Fit it by itself."
      ))
    }
    if (NCOL(values) == 1 || is_censored_column(values)) {
      return(setNames(list(piece), if (nzchar(name)) name else deparse1(piece)))
    }
    columns <- seq_len(ncol(values)) + 0
    labels <- colnames(values) %||% paste0(deparse1(piece), columns)
    setNames(lapply(columns, function(j) bquote(.(piece)[, .(j)])), labels)
  }
  parts <- do.call(c, unname(Map(columns_of, pieces, rlang::names2(pieces))), quote = TRUE)
  if (length(parts) > 1) setNames(parts, make.unique(names(parts)))
}
