# Twins are sets of a formula's parameters that give the same curve, as when two rates change
# places. No data can tell them apart, so the choice goes by the start, the names and the formula.

# Where two such parameters can change places, the first is meant to be the larger.
ordered_names <- list(
  c("top", "bottom"), c("top", "bot"), c("top", "low"), c("top", "base"), c("upper", "lower"),
  c("max", "min"), c("high", "low"), c("hi", "lo"), c("fast", "slow"), c("ka", "ke"),
  c("ka", "kel"), c("ka", "k"), c("ka", "k10"), c("kabs", "kel"), c("alpha", "beta")
)

# The `twins` that are one move from theta, each in a column, and the `roles` of the parameters.
find_twins <- function(problem, theta) {
  part <- problem$training
  curve <- least_squares_problem(problem, guard_model(part$values(theta)), part$weights)
  curve$training$rough <- NULL
  engine_find_twins(curve, theta, twin_images(theta, problem$predictor$skeleton))
}

# Each parameter with the other sign, and each two in each other's place. The elements of indexed
# parameters move all together, and then group by group.
twin_images <- function(theta, skeleton) {
  positions <- unname(parameter_positions(skeleton))
  sizes <- lengths(positions)
  pairs <- which(outer(sizes, sizes, `==`) & upper.tri(diag(length(sizes))), arr.ind = TRUE)
  pairs <- pairs[seq_len(min(nrow(pairs), policy$most_parameters)), , drop = FALSE]
  moves <- c(
    lapply(positions, cbind), Map(cbind, positions[pairs[, 1]], positions[pairs[, 2]])
  )
  singly <- lapply(Filter(function(move) nrow(move) > 1, moves), function(move) {
    lapply(seq_len(nrow(move)), take, values = move)
  })
  moves <- utils::head(c(moves, unlist(singly, FALSE)), policy$most_parameters)
  bind_columns(n = length(theta), lapply(moves, function(move) {
    replace(theta, move, if (ncol(move) == 1) -theta[move] else theta[move[, 2:1]])
  }))
}

# From twin to better twin, until there is none. `start` has NA where none was given.
natural_twin <- function(problem, theta, start) {
  wanted <- wanted_orders(problem$predictor)
  for (step in seq_along(theta)) {
    found <- find_twins(problem, theta)
    best <- theta
    for (twin in asplit(found$twins, 2)) {
      if (is_more_natural(c(twin), best, start, wanted, found$roles)) best <- c(twin)
    }
    if (identical(best, theta)) break
    theta <- best
  }
  theta
}

# Pairs of positions, of which the first should hold the larger value: by their `names`, and by
# the `differences` that the formula takes.
wanted_orders <- function(predictor) {
  positions <- parameter_positions(predictor$skeleton)
  names <- tolower(names(positions))
  pair <- function(first, second) {
    if (length(first) == length(second)) cbind(first, second, deparse.level = 0)
  }
  used <- Filter(function(words) any(grepl(words[1], names, fixed = TRUE)), ordered_names)
  by_name <- lapply(used, function(words) {
    partners <- match(sub(words[1], words[2], names, fixed = TRUE), names)
    first <- which(partners != seq_along(names))
    do.call(rbind, Map(pair, positions[first], positions[partners[first]]))
  })
  parameter <- function(expr) {
    name <- if (is_indexed_parameter(expr, names(positions))) expr[[2]] else expr
    if (is.name(name)) positions[[as.character(name)]]
  }
  differences <- lapply(all_calls(rlang::f_rhs(predictor$formula)), function(call) {
    if (rlang::is_call(call, "-", n = 2)) pair(parameter(call[[2]]), parameter(call[[3]]))
  })
  lapply(list(names = by_name, differences = differences), function(pairs) {
    do.call(rbind, c(list(matrix(0L, 0, 2)), pairs))
  })
}

# The first of these votes that is not a tie decides. At the last, places come in rising order and
# rates in falling order, so that all the groups of `by` choose alike.
is_more_natural <- function(twin, theta, start, wanted, roles) {
  near <- function(a, b) abs(a - b) <= 1e-6 * (abs(a) + abs(b))
  nonlinear <- roles != "linear"
  moved <- which(nonlinear & !near(twin, theta))
  traded <- outer(twin[moved], theta[moved], near) & outer(start[moved], start[moved], `>`)
  traded <- matrix(moved[which(traded & t(outer(twin[moved], theta[moved], near)), TRUE)], ncol = 2)
  in_order <- function(x, pairs) sum(x[pairs[, 1]] > x[pairs[, 2]])
  merits <- function(x) {
    like_start <- x * start > 0
    c(
      sum(like_start[nonlinear], na.rm = TRUE), sum(like_start, na.rm = TRUE), in_order(x, traded),
      in_order(x, wanted$names), sum(x[nonlinear] > 0), sum(x > 0), in_order(x, wanted$differences),
      if (anyNA(start)) (x * ifelse(roles == "location", -1, 1))[moved]
    )
  }
  votes <- merits(twin) - merits(theta)
  isTRUE(votes[votes != 0][1] > 0)
}

# Whether estimates have the signs and the order of a whole start, and so are on its branch.
follows_start <- function(theta, start) {
  !anyNA(start) && all(theta * start >= 0) && !is.unsorted(theta[order(start, theta)])
}

# A function that can only be called may not bear the values that are tried for a twin, unless it
# has borne a search without a start.
may_seek_twins <- function(problem, start) !is.null(problem$training[["tape"]]) || anyNA(start)

# The `result` of engine_search_formula(), with its chosen minimum on the natural branch. A rival
# that was that twin takes the other's place.
on_natural_branch <- function(result, problem, plan, start) {
  chosen <- result$chosen
  theta <- result$minima$theta[[chosen]]
  sound <- has_converged(result$minima$stop[chosen]) && result$minima$rank[chosen] == length(theta)
  settled <- isTRUE(plan[["pilot"]]) || follows_start(theta, start)
  if (!isTRUE(sound) || settled || !may_seek_twins(problem, start)) {
    return(result)
  }
  twin <- natural_twin(problem, theta, start)
  if (identical(twin, theta)) {
    return(result)
  }
  plan[c("starts", "exploring")] <- list(cbind(twin), "never")
  moved <- engine_search_formula(problem, plan)
  moved$minima$iterations <- moved$minima$iterations + result$minima$iterations[chosen]
  if (result$rival > 0 && is_same_point(result$minima$theta[[result$rival]], twin)) {
    result$minima <- lapply(result$minima, function(all) replace(all, result$rival, all[chosen]))
  }
  result$minima <- Map(function(all, own) replace(all, chosen, own), result$minima, moved$minima)
  replace(result, c("culprits", "tangent"), moved[c("culprits", "tangent")])
}

is_same_point <- function(a, b) all(abs(a - b) <= 1e-3 * (abs(a) + abs(b)))
