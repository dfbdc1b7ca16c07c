# Dependence that nobody declared. Where the residuals suggest some, the model is fitted again with
# it, and the evidence decides. A search of networks then adopts that fit. A linear model or a
# formula keeps the estimates of lm() or nls(), and holds the other fit as `found`, for its stated
# error and its default intervals. A dependence that was found has that mark itself.

discovery_rules <- list(
  least_correlation = 0.3, # less changes little, and is common in real data
  least_evidence = 5 # in the logarithm: odds of 150 to 1
)

may_look <- function(setup) {
  specification <- setup$specification
  asked <- is_nls(setup) || identical(specification$select, "auto") || is.list(specification$select)
  plain <- is.null(specification[["early_stop"]] %||% specification[["dependence"]]) &&
    specification$smoothness == 0 && !identical(specification$decay, "loo")
  asked && plain && !declares_repeats(setup) && count_used(setup) >= structure_rules$least_rows
}

looks_for <- function(setup, argument) !argument %in% setup$specification[["denied"]]

fit_and_look <- function(setup) {
  if (!may_look(setup)) {
    return(fit_setup(setup))
  }
  copies <- if (looks_for(setup, "groups") && !is_nls(setup)) find_copies(setup)
  # Copies that share their response leave no noise within a group, so they are merged instead.
  alike <- !is.null(copies) && all(take(setup$y, match(copies, copies)) == setup$y)
  setup$copies <- if (alike && likelihood_of(setup)$plain) copies
  fit <- fit_setup(setup)
  searched <- fit$overview$hidden || chooses_basis(fit$predictor)
  usable <- searched || likelihood_of(fit)$plain && !is_wide(fit$predictor)
  if (!usable || alike || !can_show_dependence(fit)) {
    return(fit)
  }
  for (suspected in c(suspected_groups(fit, copies), suspected_series(fit))) {
    other <- unless_refused(fit_setup(with_suspected(setup, suspected)))
    if (isTRUE(best_evidence(other) - best_evidence(fit) > discovery_rules$least_evidence)) {
      return(if (searched) other else replace(fit, "found", list(without_pool(other))))
    }
  }
  fit
}

can_show_dependence <- function(fit) {
  has_full_rank(fit) && NCOL(fit$y) == 1 && !is_exact(fit) && !isTRUE(fit[["timed_out"]]) &&
    length(unmovable_terms(fit)) == 0
}

without_pool <- function(fit) own_rows(`[[<-`(fit, "pool", NULL))

best_evidence <- function(fit) {
  if (!is.null(fit) && has_full_rank(fit)) max(fit$pool$log_evidence[eligible_rows(fit$pool)], -Inf, na.rm = TRUE)
}

# A code for each row of the model frame, or NULL.
find_copies <- function(setup) {
  rows <- weighted_rows(setup)
  x <- standardise_inputs(keep_rows(setup$inputs$x, rows), setup$scaling)
  copies <- if (ncol(x) > 2) near_copies(x)
  if (!is.null(copies)) replace(-seq_along(rows), rows, copies)
}

is_plain_evidence <- function(test, n_tests = 1) {
  isTRUE(test[["correlation"]] > discovery_rules$least_correlation &&
           test[["z"]] > -qnorm(thresholds$strict_level / n_tests))
}

# A list with the likeliest grouping, or none. A network can learn by heart the lots that have
# inputs of their own, and leave no sign of them, so those are tried if it is large enough to.
suspected_groups <- function(fit, copies) {
  rows <- weighted_rows(fit)
  inputs <- .subset(fit$data, input_names(fit))
  candidates <- if (looks_for(fit, "groups") && length(plain_columns(inputs)) > 0) {
    shared_inputs(lapply(inputs, take_used, rows))
  }
  if (!is.null(copies)) {
    candidates <- c(candidates, list(list(codes = copies[rows], copies = copies, telling = TRUE)))
  }
  tests <- lapply(candidates, function(own) group_correlation(scaled_residuals(fit), own$codes))
  memorable <- vapply(candidates, FUN.VALUE = NA, function(own) {
    own$telling && has_hidden_units(fit) && fit$edf > sum(!duplicated(own$codes)) / 2
  })
  plain <- which(vapply(tests, is_plain_evidence, NA, length(tests)) | memorable)
  lapply(candidates[plain[which.max(vapply(tests[plain], `[[`, 0, "z"))]], function(own) {
    names <- own[["variables"]] %||% ".sample"
    list(
      variables = lapply(setNames(nm = names), as.name), copies = own[["copies"]],
      terms = setNames(list(names), paste(names, collapse = ":"))
    )
  })
}

# Sorting makes a misfit, or the noise itself, look like a series.
suspected_series <- function(fit) {
  open <- looks_for(fit, "serial") && likelihood_of(fit)$plain && follows_order(fit)
  if (open && length(sorting_columns(sortable_columns(fit))) == 0) list(list(time = TRUE))
}

follows_order <- function(fit) {
  is_plain_evidence(order_correlation(scaled_residuals(fit)[order(fit$rows[weighted_rows(fit)])]))
}

sortable_columns <- function(fit) {
  columns <- c(list(`(response)` = fit$y), fit$data[input_names(fit)], list(`(mean)` = fit$fitted.values))
  lapply(columns, take, order(fit$rows))
}

with_suspected <- function(setup, suspected) {
  setup$data[[".sample"]] <- suspected[["copies"]]
  setup$specification$dependence <- c(suspected[names(suspected) != "copies"], found = TRUE)
  with_dependence(setup)
}

# The fit with the columns of `data` that the model does not use, and whose values plainly group
# its residuals.
note_grouping_columns <- function(fit, data) {
  others <- if (is.data.frame(data) && nrow(data) == fit$n_given) setdiff(names(data), names(fit$data))
  enough <- count_used(fit) >= structure_rules$least_rows && NCOL(fit$y) == 1 && !is_table(fit)
  if (length(others) == 0 || !enough || !looks_for(fit, "groups") || is_exact(fit)) {
    return(fit)
  }
  columns <- lapply(plain_columns(.subset(data, others)), `[`, fit$rows[weighted_rows(fit)])
  labels <- Filter(function(x) is_categorical(x) || is_time(x) || is.numeric(x) && all(x == round(x)), columns)
  codes <- Filter(function(own) may_be_groups(own, 3), lapply(labels, function(x) match(x, x)))
  tests <- lapply(codes, group_correlation, residuals = scaled_residuals(fit))
  plain <- names(which(vapply(tests, is_plain_evidence, NA, length(tests))))
  fit$grouping_columns <- if (length(plain) > 0) plain
  fit
}
