# What a setting must obey. A rule has a function of some rows: either its `excess`, which must be 0
# if it is `equal` and otherwise at most 0, or a `test` that must be TRUE.

# The linear relations that the numbers of the data keep, as the parts of a mixture do.
flat_rules <- function(inputs, free, fit) {
  numbers <- Filter(function(x) is.numeric(x) && NCOL(x) == 1 && sd(x) > 0, inputs)
  numbers <- numbers[!names(numbers) %in% categorical_inputs(fit)]
  relations <- constant_combinations(bind_columns(numbers, nrow(inputs)), domain_rules$resolution)
  rules <- lapply(seq_along(relations$constants), function(k) {
    weights <- relations$normals[, k]
    excess <- function(rows) {
      c(bind_columns(rows[names(numbers)], nrow(rows)) %*% weights) - relations$constants[k]
    }
    if (any(weights[names(numbers) %in% free] != 0)) list(excess = excess, equal = TRUE, scale = 1)
  })
  Filter(Negate(is.null), rules)
}

constraint_rules <- function(constraint, space) {
  if (is.null(constraint)) {
    return(list())
  }
  if (!rlang::is_formula(constraint, lhs = FALSE)) {
    abort_argument("constraint", "a one-sided formula such as ~ a + b <= 1", constraint)
  }
  env <- environment(constraint)
  explained <- function(expr) {
    with_levnet_errors(
      suppressWarnings(expr), "argument", "`constraint` cannot be evaluated on the inputs."
    )
  }
  evaluate <- function(expr, rows) explained(for_each_setting(expr, rows, env))
  inputs <- space$runs
  condition <- explained(with_data_summaries(constraint[[2]], inputs, env))
  inputs <- take(inputs, evenly(seq_len(nrow(inputs)), climbing$samples))
  lapply(conjuncts(condition), function(part) {
    if (!is.logical(evaluate(part, inputs))) {
      abort_argument("constraint", "a condition such as ~ a + b <= 1", constraint)
    }
    is_number <- function(side) !is_categorical(evaluate(side, inputs))
    compares <- rlang::is_call(part, c("<", "<=", ">", ">=", "=="), n = 2) &&
      is_number(part[[2]]) && is_number(part[[3]])
    if (!compares) {
      return(list(test = function(rows) evaluate(part, rows) %in% TRUE))
    }
    sign <- if (rlang::is_call(part, c(">", ">="))) -1 else 1
    gap <- function(rows) {
      sign * (as.numeric(evaluate(part[[2]], rows)) - as.numeric(evaluate(part[[3]], rows)))
    }
    equal <- rlang::is_call(part, "==")
    sizes <- abs(c(gap(inputs), as.numeric(evaluate(part[[2]], inputs))))
    scale <- max(sizes[is.finite(sizes)], 1e-300)
    # An inequality is aimed at from just inside, so that it holds as the user wrote it.
    list(
      excess = function(rows) gap(rows) + (!equal) * 1e-9 * scale, equal = equal, scale = scale,
      test = if (!equal) function(rows) evaluate(part, rows) %in% TRUE
    )
  })
}

# A summary of one input alone, such as max(a), can only mean that of the data.
with_data_summaries <- function(expr, inputs, env) {
  replace_calls(expr, function(part) {
    is_summary <- rlang::is_call(part, c("mean", "median", "sd", "quantile")) ||
      rlang::is_call(part, c("min", "max")) && sum(rlang::names2(part) == "") == 2
    if (is_summary && length(part) > 1 && is.name(part[[2]])) unname(eval(part, inputs, env))
  })
}

# A constraint speaks of one setting, so min(a, b) is the less of two numbers. Only functions that
# are known to go row by row get all the rows at once.
for_each_setting <- function(expr, rows, env) {
  used <- .subset(rows, intersect(all.vars(expr), names(rows)))
  moving <- Filter(function(call) any(all.vars(call) %in% names(used)), all_calls(expr))
  words <- setdiff(vapply(moving, function(call) deparse1(call[[1]], backtick = FALSE), ""), "%in%")
  if (nrow(rows) == 0 || are_known_functions(words, env)) {
    return(rep_len(eval(expr, used, env), nrow(rows)))
  }
  values <- lapply(seq_len(nrow(rows)), function(row) eval(expr, lapply(used, take, row), env))
  if (any(lengths(values) != 1)) {
    stop("It must give one value for each setting.")
  }
  do.call(c, values)
}

# The domain leaves out the settings that need a term which the fit dropped. This leads to the
# others.
alias_rules <- function(domain, fit) {
  excess <- function(rows) {
    sqrt(rowSums(alias_gaps(fit, rows, domain$aliases)^2)) - domain_rules$resolution / 2
  }
  if (length(aliased_products(domain, fit)) > 0) {
    list(list(excess = excess, equal = FALSE, scale = 1, test = function(rows) TRUE))
  }
}

# A dropped input follows from the others by a flat rule, and so does a product in a mixture.
aliased_products <- function(domain, fit) {
  if (length(fit$columns$mixtures) == 0) setdiff(colnames(domain$aliases), names(fit$data))
}

conjuncts <- function(expr) {
  if (rlang::is_call(expr, c("&", "&&", "("))) {
    do.call(c, lapply(as.list(expr)[-1], conjuncts), quote = TRUE)
  } else {
    list(expr)
  }
}

equalities <- function(space) Filter(function(rule) isTRUE(rule$equal), space$rules)

keeps_rules <- function(space, rows) {
  kept <- lapply(space$rules, function(rule) {
    if (is.null(rule$test)) abs(rule$excess(rows)) <= 1e-9 * rule$scale else rule$test(rows)
  })
  Reduce(`&`, kept, rep(TRUE, nrow(rows))) %in% TRUE
}

# Whole numbers are rounded, and the others then make up for that.
obey_rules <- function(space, x, movable = seq_along(space$lower)) {
  x <- project_on_rules(space, x, movable)
  whole <- intersect(space$whole, movable)
  for (j in whole) {
    span <- max(space$upper[[j]] - space$lower[[j]], 1)
    x[, j] <- round(x[, j] * span) / span
  }
  if (length(whole) > 0) project_on_rules(space, x, setdiff(movable, whole)) else x
}

# Newton's steps onto each rule in turn, in those `movable` numbers that no bound stops.
project_on_rules <- function(space, x, movable) {
  if (length(movable) == 0 || nrow(x) == 0) {
    return(x)
  }
  clamp <- function(x) replace(x, TRUE, pmin.int(pmax.int(x, 0), 1))
  x[, movable] <- clamp(x[, movable])
  rules <- Filter(function(rule) !is.null(rule$excess), space$rules)
  for (round in seq_len(4 * length(rules)^2 + 4)) {
    before <- x
    for (rule in rules) {
      excess <- rule$excess(space_rows(space, x))
      off <- which((if (rule$equal) abs(excess) else excess) > 1e-12 * rule$scale)
      if (length(off) > 0) {
        own <- x[off, , drop = FALSE]
        down <- -sign(excess[off]) * space_slopes(space, own, rule$excess, excess[off], movable)
        down[own[, movable] <= 0 & down < 0 | own[, movable] >= 1 & down > 0] <- 0
        step <- down * abs(excess[off]) / rowSums(down^2)
        x[off, movable] <- clamp(own[, movable] + replace(step, !is.finite(step), 0))
      }
    }
    if (identical(x, before)) break
  }
  x
}

# The slopes of a function of the rows, whose `values` at `x` are known, in some numbers.
space_slopes <- function(space, x, compute, values, columns = seq_along(space$lower)) {
  steps <- ifelse(x[, columns, drop = FALSE] > 0.5, -1e-6, 1e-6)
  moved <- x[rep(seq_len(nrow(x)), length(columns)), , drop = FALSE]
  cells <- cbind(seq_len(nrow(moved)), rep(columns, each = nrow(x)))
  moved[cells] <- moved[cells] + c(steps)
  slopes <- (compute(space_rows(space, moved)) - values) / steps
  replace(slopes, !is.finite(slopes), 0)
}
