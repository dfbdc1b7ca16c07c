# From `by` to the rows of each group.

# The `formula` without any `| group`, and the groups as a one-sided formula, `by`.
split_off_groups <- function(formula, by) {
  rhs <- formula[[length(formula)]]
  if (is.call(rhs) && identical(rhs[[1]], quote(`|`))) {
    if (!is.null(by)) {
      levnet_abort("argument", "Give the groups after {.code |} or in {.arg by}, not in both.")
    }
    by <- rlang::new_formula(NULL, rhs[[3]], environment(formula))
    formula[[length(formula)]] <- rhs[[2]]
  } else if (is.character(by) && length(by) == 1) {
    by <- rlang::new_formula(NULL, as.name(by), environment(formula))
  }
  if (!is.null(by) && (!rlang::is_formula(by, lhs = FALSE) || length(all.vars(by)) == 0)) {
    abort_argument("by", "a one-sided formula such as ~ plate", by)
  }
  list(formula = formula, by = by)
}

# The values of the variables of `by`, which has a row for each of `n`.
group_keys <- function(by, data, n, name = "data") {
  expressions <- as.list(attr(terms(by), "variables"))[-1]
  keys <- with_levnet_errors(
    lapply(expressions, function(expr) read_integer64(eval(expr, data, environment(by)))),
    "groups", paste0("The groups cannot be found in `", name, "`.")
  )
  names(keys) <- vapply(expressions, deparse1, "")
  if (!all(vapply(keys, is.atomic, NA) & lengths(keys) == n)) {
    levnet_abort("groups", "{.var {names(keys)}} must give a group for each of the {n} rows.")
  }
  list2DF(keys)
}

# The `table` of the variables, with the rows that the subset chose, and their `positions` in the
# data. The `keys` of the groups are in order, and each row has its `owner` among them, or NA. The
# arguments that are found like the variables become columns, which the `extras` name.
read_groups <- function(formula, by, specification, data, call) {
  env <- environment(formula)
  evaluate <- function(expr) {
    with_levnet_errors(eval(expr, data, env), "formula", "The call cannot be evaluated on `data`.")
  }
  noise <- specification[["noise"]]
  used <- c(unlist(lapply(formula[-1], free_variables)), all.vars(auxiliary_formula(specification)))
  variables <- find_variables(setdiff(used, specification$parameters), data, env)
  two_sided <- length(formula) == 3
  n <- if (two_sided) NROW(evaluate_response(formula, data)) else max(lengths(variables), 0)
  per_row <- vapply(variables, NROW, 0) == n
  check_unique_names(data, c(used, all.vars(by)))
  keys <- group_keys(by, data, n)
  names <- intersect(c("weights", "known_sd", "frequencies"), names(call))
  extras <- Filter(Negate(is.null), lapply(as.list(call)[names], evaluate))
  check_weights_kind(extras$weights)
  for (name in names(which(!lengths(extras) %in% c(1, n)))) {
    levnet_abort("argument", "{.arg {name}} must have a value for each of the {n} rows.")
  }
  columns <- variables[per_row]
  columns[sprintf(".%s", names(extras))] <- lapply(extras, rep_len, n)
  row_names <- if (is.data.frame(data) && nrow(data) == n) attr(data, "row.names") else seq_len(n)
  positions <- subset_positions(evaluate(call$subset), row_names)
  keys <- take(keys, positions)
  codes <- group_codes(keys)
  firsts <- which(!duplicated(codes) & !is.na(codes))
  if (length(firsts) == 0) {
    abort_no_rows()
  }
  firsts <- firsts[do.call(order, unname(take(keys, firsts)))]
  supplied <- c(specification$parameters, names(columns), all.vars(by))
  environment(formula) <- environment(by) <-
    slim_environment(list(formula, by, noise), env, supplied, variables[!per_row])
  list(
    formula = formula, by = by, keys = `row.names<-`(take(keys, firsts), NULL),
    owner = match(codes, codes[firsts]), positions = positions, n_given = n,
    table = take_rows(columns, positions, make_row_names(row_names[positions])),
    precision = group_precision(call, extras, data, env, n),
    extras = as.call(c(quote(refit), lapply(setNames(nm = names(extras)), function(name) {
      as.name(paste0(".", name))
    })))
  )
}

group_precision <- function(call, extras, data, env, n) {
  sd <- extras[["known_sd"]]
  weights <- if (is.numeric(sd)) 1 / sd^2 else extras[["weights"]]
  learn_precision(call, data, env, weights, n, known = !is.null(sd))
}

make_row_names <- function(names) {
  if (anyDuplicated(names)) make.unique(as.character(names)) else names
}
