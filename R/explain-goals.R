# What the user wants of the responses. Each goal is an interval of `wanted` values, with one end
# infinite for "max" and "min", and has its response's `fit` and the range that was `seen`.

read_goals <- function(fit, goal) {
  fits <- response_fits(fit)
  # A number is meant for one response, where "max" may be meant for all.
  is_shared <- length(fits) == 1 || is.character(goal) && is.null(names(goal))
  if (!is.list(goal)) {
    goal <- if (is_shared) lapply(fits, function(one) unname(goal)) else as.list(goal)
  }
  if (!rlang::is_dictionaryish(goal) || length(goal) == 0 || !all(names(goal) %in% names(fits))) {
    abort_argument("goal", paste("a list with names among", list_some(names(fits))), goal)
  }
  Map(goal, fits[names(goal)], f = function(one, fit) {
    require_one_output(fit)
    if (rlang::is_string(one)) {
      one <- c(max = Inf, min = -Inf)[[check_choice(one, c("max", "min"), "goal")]]
    } else if (!is.numeric(one) || !length(one) %in% 1:2 || anyNA(one) || !any(is.finite(one))) {
      abort_argument("goal", "\"max\", \"min\", a target, or a range", one)
    }
    seen <- range(fit$y[weighted_rows(fit)][in_view(fit)])
    list(wanted = range(one), fit = fit, seen = seen, span = max(diff(seen), 1e-300))
  })
}

is_extreme <- function(goal) !any(is.finite(goal$wanted))

# How far values lie outside what is wanted.
shortfall <- function(goal, values) pmax(goal$wanted[1] - values, values - goal$wanted[2], 0)

# One number to make large, from a list of each goal's values. A lone range is aimed at in its
# middle or, if it is open, as far inside as can be.
merit <- function(goals, values) {
  if (length(goals) > 1) {
    return(Reduce(`+`, Map(log_desirability, goals, values)) / length(goals))
  }
  middle <- mean(goals[[1]]$wanted)
  if (is.finite(middle)) -abs(values[[1]] - middle) else sign(middle) * values[[1]]
}

# Derringer and Suich's, which runs from 0 at the worst value seen to 1 at the best or the target.
# It goes on below 0, and faintly above 1, so that a search has a slope everywhere. A range is a
# requirement: it is 1 inside, and falls steeply outside.
log_desirability <- function(goal, values) {
  wanted <- goal$wanted
  if (wanted[1] < wanted[2]) {
    return(-1000 * shortfall(goal, values) / goal$span)
  }
  share <- if (is_extreme(goal)) {
    sign(wanted[1]) * (values - goal$seen[1 + (wanted[1] < 0)]) / goal$span
  } else {
    1 - abs(values - wanted[1]) / max(abs(goal$seen - wanted[1]))
  }
  least <- 0.01
  log(pmax(share, least)) * ifelse(share > 1, 0.01, 1) + pmin(share - least, 0) / least
}

goal_means <- function(goals, rows, space) {
  lapply(goals, function(goal) mean_over_blocks(goal$fit, rows, space$blocks, mean_at))
}

# A function from rows to their merit. With the standard deviations `sd`, it is the mean merit under
# that scatter.
goal_score <- function(goals, space, sd = NULL) {
  scatter <- if (is.null(sd)) identity else scattered_rows(sd)
  function(rows) {
    scores <- merit(goals, goal_means(goals, scatter(rows), space))
    if (is.null(sd)) scores else rowMeans(matrix(scores, nrow(rows)))
  }
}

describe_goal <- function(goal) {
  wanted <- signif(goal$wanted, 6)
  if (wanted[1] == wanted[2]) {
    format(wanted[1])
  } else if (all(is.finite(wanted))) {
    paste(wanted[1], "to", wanted[2])
  } else {
    paste(if (is.finite(wanted[1])) "at least" else "at most", wanted[is.finite(wanted)])
  }
}
