# levnet() with several responses fits each by itself, to the rows that have them all.

# The `formula`, `data` and `parts`, in which a row that lacks one response lacks them all. Plain
# variables are blanked, so that the responses keep their names.
with_common_rows <- function(formula, data, parts) {
  find <- function(expr) suppressWarnings(eval(expr, data, environment(formula)))
  values <- with_levnet_errors(lapply(parts, find), "response", "A response cannot be evaluated.")
  usable <- vapply(values, function(y) is.numeric(y) || is.logical(y), NA) &
    lengths(values) == max(lengths(values))
  if (!all(usable)) {
    levnet_abort("response", c(
      "Each of several responses must have a number for each row, and {.var {names(parts)[!usable]}}
       {?does/do} not.",
      i = "Turn text into numbers, and fit a response that is a class by itself."
    ))
  }
  lacking <- Reduce(`|`, lapply(values, is.na))
  for (name in if (any(lacking)) all.vars(formula[[2]])) {
    column <- if_possible(find(as.name(name)))
    if (is.atomic(column) && NROW(column) == length(lacking)) {
      column[rep_len(lacking, length(column))] <- NA
      if (name %in% names(data)) {
        data[[name]] <- column
      } else {
        environment(formula) <- new.env(parent = environment(formula))
        assign(name, column, environment(formula))
      }
    }
  }
  parts <- lapply(parts, function(part) {
    if (!any(lacking) || all(is.na(find(part)[lacking]))) {
      return(part)
    }
    bquote(replace(.(part), !stats::complete.cases(.(formula[[2]])), NA))
  })
  list(formula = formula, data = data, parts = parts)
}

# `fit_one` takes a formula, data, a call, and the number of responses that are still to be fitted.
fit_responses <- function(parts, formula, data, call, fit_one) {
  if ("." %in% all.vars(formula)) {
    formula[[3]] <- with_levnet_errors(
      terms(formula, data = data)[[3]], "formula", "The `.` in `formula` cannot be expanded."
    )
  }
  given <- with_common_rows(formula, data, parts)
  fits <- Map(given$parts, names(parts), f = function(part, name) {
    given$formula[[2]] <- part
    call$formula <- `attributes<-`(given$formula, NULL)
    # The responses share their rows, so what those lack is said once.
    said <- if (name != names(parts)[1]) "levnet_message_dropped"
    n_left <- length(parts) + 1 - match(name, names(parts))
    suppressMessages(naming_response(fit_one(given$formula, given$data, call, n_left), name), said)
  })
  new_responses(fits, call, formula_of_all(fits, formula))
}

# A fit's own formula has an environment that holds no more than it needs.
formula_of_all <- function(fits, formula) {
  `environment<-`(formula, environment(fits[[1]]$terms))
}

new_responses <- function(fits, call, formula) {
  fit <- list(responses = fits, call = call, formula = formula, format_version = format_version)
  `class<-`(fit, "levnet_responses")
}

# Whether a response may be any number. With no family it may.
is_unbounded <- function(family) {
  is.null(family) || identical(family_likelihood(family)$scatter$range, c(-Inf, Inf))
}
