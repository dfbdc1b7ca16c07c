# The search over the starts of a formula.

# One start to a column, within the bounds. A parameter that has no range is NA.
draw_parameters <- function(n, ranges, box, scatter = 0) {
  draws <- vapply(seq_along(ranges$from), function(j) {
    if (is.na(ranges$from[j])) {
      return(rep(NA_real_, n))
    }
    lower <- box$lower[[j]]
    upper <- box$upper[[j]]
    ends <- c(max(ranges$from[j], lower), min(ranges$to[j], upper))
    values <- draw_between(n, ends, prod(ends) > 0 && max(ends / rev(ends)) > policy$wide_range)
    pmin(pmax(values * exp(scatter * rnorm(n)), lower), upper)
  }, numeric(n))
  t(matrix(draws, n))
}

# What the core is to do: descend from the `starts`, and explore from guesses, which complete the
# columns of `given`. A fit from given values draws no random number.
formula_plan <- function(problem, ranges, n_starts) {
  box <- problem$predictor$box
  first <- as.double(ranges$from)
  dim(first) <- c(length(first), 1)
  ranged <- any(ranges$from < ranges$to, na.rm = TRUE)
  limit <- problem$control$max_iterations
  plan <- list(
    starts = first[, 0, drop = FALSE], given = first, exploring = "always", seed = 0L,
    n_descents = 0L, persistence = 1, descent = descent_options(limit)
  )
  if (anyNA(first)) {
    plan$given <- if (ranged) draw_parameters(policy$range_starts, ranges, box) else first
    return(replace(plan, c("seed", "n_descents"), list(sample.int(1e9, 1), n_starts %||% 0L)))
  }
  plan$starts <- if (ranged) {
    draw_parameters(n_starts %||% policy$range_starts, ranges, box)
  } else if (any(n_starts > 1)) {
    cbind(first, draw_parameters(n_starts - 1, ranges, box, scatter = 1))
  } else {
    first
  }
  plan$given[!held_parameters(problem$predictor)] <- NA
  # A count of starts, or a low limit of iterations, says how much searching the user wants.
  rescues <- is.null(n_starts) && limit >= policy$brief_iterations
  plan$exploring <- if (rescues) "to rescue" else "never"
  plan$persistence <- policy$rescue_persistence
  plan
}

# The `findings` are the parameters that are the `culprits` of how the descent ended, the row of
# any `rival` minimum, and whether a search had to `rescue` the starts that were given. Of twins
# it takes the one on the branch of the `start`, which has NA where there is none.
search_formula <- function(problem, plan, start, estimates = NULL) {
  problem$training <- forgiving(problem$training)
  search <- search_pooled(replace(problem, "effects", NULL), plan, start, estimates)
  mixed <- !is.null(problem[["effects"]])
  settle_nuisance(if (mixed) vary_by_group(search, problem) else search, problem)
}

# The mixed model sets out from the pooled one.
vary_by_group <- function(pooled, problem) {
  batch <- engine_solve(problem, pooled$pool$theta[[pooled$members]])
  pool <- add_to_pool(NULL, batch, problem, problem$predictor, "none")
  if (is.na(pool$rss)) {
    levnet_abort("all_failed", c(
      "The model is not finite once its parameters vary by group.",
      i = "Name fewer of them in {.arg random}, or write a positive one as {.code exp(log_k)}."
    ))
  }
  pool$polished <- TRUE
  list(pool = pool, members = 1L, findings = list(rescue = pooled$findings$rescue))
}

search_pooled <- function(problem, plan, start, estimates) {
  starts <- plan$starts
  trials <- if (ncol(starts) > 1) try_starts(problem, starts)
  leaders <- seq_len(min(ncol(starts), policy$finished_starts))
  if (!is.null(trials)) {
    leaders <- order(trials$loss)[leaders]
    plan$starts <- do.call(cbind, trials$theta[leaders])
  }
  plan$starts <- cbind(plan$starts, estimates)
  result <- on_natural_branch(engine_search_formula(problem, plan), problem, plan, start)
  batch <- result$minima
  # The leaders carry on in their own rows.
  rows <- c(leaders, ncol(starts) + seq_len(length(batch$loss) - length(leaders)))
  if (!is.null(trials)) {
    batch$iterations[seq_along(leaders)] <- batch$iterations[seq_along(leaders)] +
      trials$iterations[leaders]
    batch <- Map(function(all, finished) replace(all, rows, finished), trials, batch)
  }
  pool <- add_to_pool(NULL, batch, problem, problem$predictor, "none")
  pool$polished <- pool$stop != "small_progress" & pool$stop != "iteration_limit"
  chosen <- rows[result$chosen]
  pool$polished[chosen] <- TRUE
  check_formula_end(problem, pool, chosen, starts)
  gain <- 1 - pool$rss[chosen] / pool$rss[leaders[1]]
  findings <- list(
    culprits = which(result$culprits > 0), rival = rows[result$rival],
    rescue = ncol(starts) > 0 && chosen > ncol(starts) && !isTRUE(gain < 1e-6)
  )
  search <- list(pool = pool, members = chosen, findings = findings)
  # Settling a family's own parameters moves the minimum.
  search$analysis <- if (is.null(problem$likelihood$nuisance)) result$tangent
  search
}

try_starts <- function(problem, starts) {
  engine_solve(
    problem, starts, min(problem$control$max_iterations, policy$brief_iterations),
    problem$control$tolerance, progress_bar(problem$control$progress)("Fitting", ncol(starts))
  )
}

# A model that stops with an error at some point has merely failed there, unless that is what ended
# the descent.
check_formula_end <- function(problem, pool, chosen, starts) {
  failure <- if (is.function(problem$training[["failure"]])) problem$training$failure()
  if (!is.null(failure) && pool$stop[chosen] %in% c("not_finite", "corner", "stalled")) {
    guard_model(stop(failure))
  }
  if (is.na(pool$rss[chosen])) {
    abort_failed_starts(problem, if (ncol(starts) > 0) starts[, 1] else pool$theta[[1]], starts)
  }
}

abort_failed_starts <- function(problem, first, starts) {
  means <- guard_model(problem$training$values(first))
  n_bad <- sum(!is.finite(means))
  range <- problem$likelihood$scatter$range
  y <- problem$training$y
  stuck <- means %in% range & means != y
  names <- row.names(problem$training$frame)
  if (n_bad == 0 && any(stuck) && !all(means %in% range)) {
    levnet_abort("all_failed", c(
      "The model gives exactly {means[stuck][1]} in {name_rows(names[stuck])}, where the response is
       {signif(y[stuck][1], 3)}. The {problem$likelihood$family} family cannot have that.",
      i = "Give the model a background, such as {.code low + (1 - low) * curve} for deaths among the
           controls, or leave out such rows with {.arg subset}."
    ))
  }
  if (n_bad == 0 && is.finite(range[1]) && any(means <= range[1] | means >= range[2])) {
    levnet_abort("all_failed", c(
      "No start gave means that the {problem$likelihood$family} family allows: they must lie between
       {range[1]} and {range[2]}.",
      i = "The formula gives the mean itself, so write any link in it, as in {.code exp(a + b * x)}
           or {.code plogis(a + b * x)}."
    ))
  }
  levnet_abort("all_failed", c(
    if (ncol(starts) != 1) {
      "The model or its gradient was not finite at any start."
    } else if (n_bad > 0) {
      "At {.arg start}, the model is not finite in {n_bad} row{?s}."
    } else {
      "The model's gradient or its sum of squares is not finite."
    },
    x = if (n_bad > 0 && n_bad < length(means)) {
      "It first failed in {name_rows(names[!is.finite(means)])}."
    },
    i = if (!is.null(problem$predictor[["states"]])) "The system may blow up by then.",
    i = "Give other values or ranges in {.arg start}, or set bounds. If it overflows, centre or
         rescale the variables."
  ))
}
