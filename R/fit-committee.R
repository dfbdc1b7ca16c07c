# A fit that averages several members.

# `n` is as in committee(). It has that `share` of `max_seconds`, or none if the search ran out.
average_members <- function(fit, n, share = 1) {
  problem <- new_problem(fit)
  seconds <- if (isTRUE(fit[["timed_out"]])) 0 else share * problem$control[["max_seconds"]]
  search <- with_own_stream(search_committee(
    fit$pool, replace(problem, "deadline", list(deadline_in(seconds))), fit$specification, n,
    isTRUE(fit[["averaged"]])
  ))
  found <- length(search$members)
  if (found < (n %||% 0)) {
    levnet_warn("few_minima", c(
      "The search found {found} distinct minim{?um/a}, fewer than {.code n = {n}}.",
      i = "More sizes or starts may find others."
    ))
  }
  fit$specification$committee <- list(n = n)
  search <- c(search, list(resampling = fit$resampling, averaged = TRUE))
  together <- assemble_fit(fit, problem, search, function(setup, problem) {
    several_members(setup, problem, fit$converged)
  })
  warn_of(together, if (is.null(fit[["timed_out"]])) list(check_time))
}

several_members <- function(fit, problem, search_converged) {
  pool <- fit$pool
  rows <- fit$members
  tangents <- lapply(fit$minima, member_tangent, fit, problem, whole = FALSE)
  # Both rules are of use only where the noise is estimated, and has the response's scale.
  blended <- problem$likelihood$plain && length(rows) > 1
  shares <- if (blended && is.null(fit$specification$committee$n)) {
    member_shares(tangents, fit, problem)
  }
  average <- function(name) {
    if (!is.null(tangents[[1]][[name]])) mean_over(tangents, function(one) one[[name]], shares)
  }
  predictions <- probe_predictions(pool, rows, problem)
  list(
    kind = "levnet_committee", roots = lapply(tangents, `[[`, "root"), shares = shares,
    nuisance = member_nuisances(tangents),
    # The pull depends on how far the members differ, which need not be monotone.
    restraint = if (blended && !is_monotone(fit$predictor)) learn_restraint(problem),
    tangent = list(
      leverages = average("leverages"), withdrawn = average("withdrawn"), penalised = TRUE,
      full_rank = all(pool$rank[rows] == lengths(pool$theta[rows]))
    ),
    rivals = list(
      minima = fit$minima, gap = mean((predictions - rowMeans(predictions))^2),
      share = max(policy$committee_gap_share, if (blended) fewness(problem)), seen = FALSE
    ),
    decay = vapply(lapply(fit$minima, explicit_decays), typical_decay, 0),
    # Members stop at the search's tolerance, or wait when they have nearly stopped.
    converged = !any(pool$stop[rows] == "early_stop") &&
      (search_converged || any(has_converged(pool$stop[rows])))
  )
}

# They fall with the rank of the score, so that the last member let in counts for little. A member
# that bends to meet single rows has held-out errors of a large variance, mean(1 / (1 - h)).
member_shares <- function(tangents, fit, problem) {
  inflation <- function(tangent) mean(1 / (1 - pmin(tangent$leverages, thresholds$leverage)))
  shares <- rev(seq_along(tangents)) / vapply(tangents, inflation, 0)
  few <- fewness(problem)
  proportions(shares^(1 - few) * if (few > 0) design_shares(tangents, fit, problem)^few else 1)
}

# With few runs the scores differ enough to tell members apart, and what a member does between the
# runs matters more than its leverages at them.
design_shares <- function(tangents, fit, problem) {
  between <- list(x = between_runs(keep_rows(problem$inputs$x, weighted_rows(fit))))
  variances <- mapply(fit$minima, tangents, FUN = function(minimum, tangent) {
    member <- as_member(minimum, fit)
    mean(predictor_variance(member$predictor, between, member$coefficients, tangent$root))
  })
  scores <- selection_scores(fit$pool, "auto", problem)[fit$members]
  gaps <- ifelse(scores > min(scores), scores - min(scores), 0)
  exp(-count_rows(problem) * gaps / (2 * policy$design_temperature)) /
    (1 + variances * mean(row_weights(fit)))
}

# Settings halfway between pairs of the rows of `x`, with the dummies of the first of each pair.
between_runs <- function(x) {
  n <- nrow(x)
  from <- rep(seq_len(n), policy$probes_per_run)
  # Steps of the golden ratio spread the partners evenly, whatever the order of the rows.
  to <- (from + floor((n - 1) * (seq_along(from) * 0.618034) %% 1)) %% n + 1
  graded <- apply(x, 2, has_three_values)
  between <- x[from, , drop = FALSE]
  between[, graded] <- (between[, graded] + x[to, graded]) / 2
  between
}

# The response's mean and standard deviation, less any offset.
learn_restraint <- function(problem) {
  moments <- centre_and_scale(problem$training$y, problem$training$weights, TRUE)
  as.list(moments * problem$scaling$y_scale + c(problem$scaling$y_centre, 0))
}

is_committee <- function(fit) inherits(fit, "levnet_committee")

require_coefficients <- function(fit) {
  if (is_committee(fit)) {
    levnet_abort("unsupported", c(
      "A committee has no single set of coefficients.",
      i = "{.fn use_candidate} gives any of its {.field members} as a fit."
    ))
  }
  invisible(fit)
}
