# A fit of several responses holds a fit of each, under its name in `responses`.

has_responses <- function(fit) inherits(fit, "levnet_responses")

# The fit of each response by name, be there one or several.
response_fits <- function(fit) {
  if (!has_responses(fit)) {
    fit <- open_fit(fit)
    return(setNames(list(fit), response_name(fit)))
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
