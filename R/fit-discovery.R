# Dependence that nobody declared. Where the residuals suggest some, the model is fitted again with
# it, and the evidence decides. A search of networks then adopts that fit. A linear model or a
# formula keeps the estimates of lm() or nls(), and holds the other fit as `found`, for its stated
# error and its default intervals. A dependence that was found has that mark itself.

discovery_rules <- list(
  least_correlation = 0.3, # less changes little, and is common in real data
  least_evidence = 5 # in the logarithm: odds of 150 to 1
)

# A network from a `start`, or under a rule that was asked for by name, is fitted as asked.
may_look <- function(setup) {
  specification <- setup$specification
  searching <- is.null(specification$start) &&
    (identical(specification$select, "auto") || is.list(specification$select))
  plain <- is.null(specification[["early_stop"]] %||% specification[["dependence"]]) &&
    specification$smoothness == 0 && !identical(specification$decay, "loo")
  enough <- count_used(setup) >= structure_rules$least_rows
  (is_nls(setup) || searching) && plain && enough && !declares_repeats(setup) && !has_cells(setup)
}

looks_for <- function(setup, argument) !argument %in% setup$specification[["denied"]]

fit_and_look <- function(setup) {
  if (!may_look(setup)) {
    return(fit_setup(setup))
  }
  copies <- if (looks_for(setup, "groups") && !is_nls(setup)) find_copies(setup)
  # Copies that share their response leave no noise within a group, so they are only kept together.
  alike <- !is.null(copies) && all(take(setup$y, match(copies, copies)) == setup$y)
  setup$copies <- if (alike) copies
  fit <- fit_setup(setup)
  if (alike || !can_show_dependence(fit)) fit else with_found(fit, setup, copies)
}

with_found <- function(fit, setup, copies) {
  searched <- fit$overview$hidden || chooses_basis(fit$predictor)
  if (!searched && (!likelihood_of(fit)$plain || is_wide(fit$predictor))) {
    return(fit)
  }
  for (suspected in c(suspected_groups(fit, copies), suspected_series(fit))) {
    if (has_passed(setup[["deadline"]])) break
    other <- unless_refused(fit_setup(with_suspected(setup, suspected)))
    if (is_likelier(other, fit) && (searched || other$converged)) {
      return(if (searched) other else replace(fit, "found", list(own_rows(other))))
    }
  }
  fit
}

is_likelier <- function(other, fit) {
  !is.null(other) && has_full_rank(other) &&
    isTRUE(best_evidence(other) - best_evidence(fit) > discovery_rules$least_evidence)
}

can_show_dependence <- function(fit) {
  has_full_rank(fit) && NCOL(fit$y) == 1 && !is_exact(fit) && !isTRUE(fit[["timed_out"]]) &&
    length(unmovable_terms(fit)) == 0
}

# The pool's evidence rests on a deviance, which leaves out what a family's own parameters add.
best_evidence <- function(fit) {
  likelihood <- likelihood_of(fit)
  deviance <- fit_deviance(fit)
  saturated <- if (!is.null(likelihood$nuisance)) {
    c(log_likelihood(likelihood, fit, deviance)) + deviance / (2 * residual_scale(fit)^2)
  }
  excess <- count_used(fit) / 2 * log(fit$family[["excess"]] %||% 1)
  fit$overview$log_evidence + sum(saturated) - excess
}

# A code for each row of the model frame, or NULL.
find_copies <- function(setup) {
  rows <- weighted_rows(setup)
  x <- setup$inputs$x
  copies <- if (ncol(x) > 2 && sum(rows) <= thresholds$sample_rows) near_copies(keep_rows(x, rows))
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
  candidates <- Filter(function(own) !are_mostly_copies(fit, own$codes), candidates)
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

# Whether most of a group's further rows only repeat a response, and so show no noise within it.
are_mostly_copies <- function(fit, codes) {
  repeated <- duplicated(complex(real = codes, imaginary = fit$y[weighted_rows(fit)]))
  !likelihood_of(fit)$scatter$counted && sum(repeated) > sum(duplicated(codes)) / 2
}

# Sorting makes a misfit, or the noise itself, look like a series.
suspected_series <- function(fit) {
  open <- looks_for(fit, "serial") && likelihood_of(fit)$plain && follows_order(fit)
  if (open && length(sorting_columns(sortable_columns(fit))) == 0) list(list(time = TRUE))
}

# A row that is copied down is no series.
follows_order <- function(fit) {
  residuals <- scaled_residuals(fit)[order(fit$rows[weighted_rows(fit)])]
  is_plain_evidence(order_correlation(residuals[c(TRUE, diff(residuals) != 0)]))
}

sortable_columns <- function(fit) {
  outcomes <- list(`(response)` = fit$y, `(mean)` = fit$fitted.values)
  lapply(c(outcomes, fit$data[input_names(fit)]), take, order(fit$rows))
}

# Near-copies are named by their first row, so that the fits of folds agree on the names.
with_suspected <- function(setup, suspected) {
  copies <- suspected[["copies"]]
  if (!is.null(copies)) {
    setup$data[[".sample"]] <- row.names(setup$data)[match(copies, copies)]
  }
  setup$specification$dependence <- c(suspected[names(suspected) != "copies"], found = TRUE)
  with_dependence(setup)
}

# The fit with the columns of `data` that the model does not use, and whose values plainly group
# its residuals.
note_grouping_columns <- function(fit, data) {
  by_row <- is.data.frame(data) && nrow(data) == fit$n_given && !is_table(fit) && NCOL(fit$y) == 1
  enough <- count_used(fit) >= structure_rules$least_rows && looks_for(fit, "groups")
  others <- if (by_row && enough) setdiff(names(data), names(fit$data))
  if (length(others) == 0 || is_exact(fit)) {
    return(fit)
  }
  is_label <- function(x) is_categorical(x) || is_time(x) || is.numeric(x) && all(x == round(x))
  columns <- lapply(plain_columns(.subset(data, others)), `[`, fit$rows[weighted_rows(fit)])
  codes <- lapply(Filter(is_label, columns), function(x) match(x, x))
  codes <- Filter(function(own) may_be_groups(own, thresholds$least_df), codes)
  tests <- lapply(codes, group_correlation, residuals = scaled_residuals(fit))
  plain <- names(which(vapply(tests, is_plain_evidence, NA, length(tests))))
  fit$grouping_columns <- if (length(plain) > 0) plain
  fit
}
