# Two ways to fit the groups of a batch. Both give the `coefficients`, with a row per group, and
# each group's `status`.

group_statuses <- c(
  failed = "failed: the model is not finite at any start", empty = "failed: no row is usable",
  unconverged = "the fit did not converge", ridge = "a parameter runs off to 0 or infinity",
  deficient = "the data do not determine every parameter",
  rival = "another minimum fits about equally well"
)

group_status <- function(stop, full_rank, has_rival) {
  status <- rep("ok", length(stop))
  status[has_rival] <- group_statuses[["rival"]]
  status[which(!full_rank)] <- group_statuses[["deficient"]]
  status[!has_converged(stop)] <- group_statuses[["unconverged"]]
  status[stop == "degenerate"] <- group_statuses[["deficient"]]
  status[stop == "runaway"] <- group_statuses[["ridge"]]
  replace(status, stop == "not_finite", group_statuses[["failed"]])
}

# In one call of the core. NULL where a group needs R: for its model, for noise or a family that is
# learnt in rounds, for summaries of its own rows or for filling them, or to say what is wrong with
# its data.
search_groups_at_once <- function(batch) {
  specification <- batch$specification
  formula <- batch$formula
  response <- if (length(formula) == 3) setdiff(all.names(formula[[2]]), all.vars(formula[[2]]))
  if (!is.null(specification[["noise"]] %||% batch$extras$frequencies) ||
        !all(response %in% c(rowwise_words, "cbind")) || imputes(batch$na_action)) {
    return(NULL)
  }
  if (length(specification$start) == 0) {
    specification$start <- self_start(formula, take(batch$table, seq_len(batch$counts[1])))
    specification$self_started <- TRUE
  }
  setup <- if_possible(set_up(specification, formula, batch$table, batch$extras, batch$na_action))
  inputs <- if (!is.null(setup)) model_inputs(setup)
  if (!isTRUE(inputs$rowwise) || "element" %in% inputs$tape$operations ||
        !is.null(likelihood_of(setup)$nuisance)) {
    return(NULL)
  }
  problem <- new_problem(setup, inputs)
  groups <- rep(seq_along(batch$counts), batch$counts)
  counts <- tabulate(groups[setup$rows][weighted_rows(setup)], length(batch$counts))
  plan <- formula_plan(problem, setup$ranges, specification$n_starts)
  # A group's fit is polished when it is asked for.
  plan$descent$precision <- 1e-6
  report <- progress_bar(problem$control$progress)("Fitting", sum(counts > 0))
  result <- engine_search_groups(problem, counts[counts > 0], plan, report)
  if (length(batch$specification$start) > 0 && any(result$rescued > 0)) {
    note_rescue(paste(" in", count_of(sum(result$rescued), "group")))
  }
  ends <- result$minima
  names <- names(problem$predictor$box$lower)
  place <- match(seq_along(counts), which(counts > 0))
  thetas <- rows_of_estimates(ends$theta, names)
  thetas[is.na(ends$loss), ] <- NA
  stop <- replace(ends$stop, is_separated(ends), "separation")
  status <- group_status(stop, ends$rank == length(names), !is.na(result$rivals[1, ]))[place]
  list(
    coefficients = thetas[place, , drop = FALSE], rivals = result$rivals[, place, drop = FALSE],
    status = replace(status, is.na(place), group_statuses[["empty"]]),
    iterations = ends$iterations[place], skeleton = problem$predictor$skeleton
  )
}

rows_of_estimates <- function(estimates, names) {
  matrix(unlist(estimates), length(estimates), byrow = TRUE, dimnames = list(NULL, names))
}

group_setup <- function(batch, rows, specification = batch$specification) {
  data <- take_rows(batch$table, rows, attr(batch$table, "row.names")[rows])
  set_up(specification, batch$formula, data, batch$extras, batch$na_action)
}

# From the minimum that the core found, and from its rival.
assemble_group <- function(batch, k, rows) {
  specification <- batch$specification
  specification$start <- utils::relist(unname(batch$coefficients[k, ]), batch$skeleton)
  specification$n_starts <- 1L
  setup <- group_setup(batch, rows, specification)
  setup$estimates <- if (!anyNA(batch$rivals[, k])) batch$rivals[, k]
  fit <- fit_setup(setup, NULL)
  fit$specification[c("start", "n_starts")] <- batch$specification[c("start", "n_starts")]
  fit$iterations <- fit$iterations + batch$iterations[k]
  fit
}

# Each group also starts from the last one that went well.
fit_groups_in_turn <- function(batch, rows) {
  report <- progress_bar(batch$specification$control$progress)("Fitting", length(rows))
  fits <- vector("list", length(rows))
  status <- character(length(rows))
  lent <- first_error <- NULL
  for (k in seq_along(rows)) {
    if (!is.null(report)) report(k - 1)
    fit <- tryCatch(levnet_error = identity, suppressWarnings(classes = "levnet_warning", {
      setup <- group_setup(batch, rows[[k]])
      setup$estimates <- if (identical(names(lent), names(setup$ranges$lower))) unname(lent)
      fit_setup(setup, NULL)
    }))
    if (inherits(fit, "error")) {
      first_error <- first_error %||% fit
      status[k] <- paste("failed:", gsub("\\s*\n.*", "", cli::ansi_strip(conditionMessage(fit))))
      next
    }
    fits[[k]] <- fit
    status[k] <- group_status(fit$stop_reason, has_full_rank(fit), length(fit$findings$rival) > 0)
    lent <- if (status[k] == "ok") fit$coefficients else lent
  }
  if (all(startsWith(status, "failed"))) {
    stop(first_error)
  }
  names <- unique(unlist(lapply(fits, function(fit) names(fit$coefficients))))
  estimates <- lapply(fits, function(fit) unname(c(fit$coefficients, NA_real_)[names]))
  list(coefficients = rows_of_estimates(estimates, names), status = status, fits = fits)
}
