# The arguments `groups`, `serial` and `random`, and terms such as (1 | lot).

# A specification's `dependence`, or NULL.
as_dependence <- function(groups, serial, random = NULL) {
  groups <- as_argument(groups, "groups")
  serial <- as_argument(serial, "serial")
  random <- read_random(random)
  if (!is.null(random$groups) && !is.null(groups)) {
    levnet_abort("argument", "Name the groups in {.arg groups} or in {.arg random}, not in both.")
  }
  grouping <- random$groups %||% side_of(groups, "groups", "~ lot")
  if (!is.null(random) && is.null(grouping)) {
    levnet_abort("argument", "{.arg random} needs groups, as in {.code a + b ~ 1 | subject}.")
  }
  dependence <- Filter(length, c(read_groupings(grouping), list(
    time = if (isTRUE(serial)) TRUE else read_time(side_of(serial, "serial", "~ time")),
    random = random$parameters
  )))
  if (length(dependence) > 0) dependence
}

# The arguments that say not to look, or NULL.
denied_dependence <- function(groups, serial) {
  c(if (isFALSE(groups)) "groups", if (isFALSE(serial)) "serial")
}

# A column's bare name is not found, as it would be in `weights`.
as_argument <- function(value, name) {
  with_levnet_errors(value, "argument", paste0("`", name, "` takes a formula, as in ~ column."))
}

# The right side of a one-sided formula, for which a column's name may stand.
side_of <- function(value, name, example) {
  if (is.null(value) || isFALSE(value)) {
    return(NULL)
  }
  side <- if (rlang::is_string(value) && nzchar(value)) {
    as.name(value)
  } else if (rlang::is_formula(value, lhs = FALSE)) {
    value[[2]]
  }
  if (length(all.vars(side)) == 0 || "." %in% all.vars(side)) {
    abort_argument(name, paste("a formula that names columns, such as", example), value)
  }
  side
}

read_groupings <- function(side) {
  if (is.null(side)) {
    return(NULL)
  }
  terms <- with_levnet_errors(
    terms(rlang::new_formula(NULL, behind_bar(side)), keep.order = TRUE), "argument",
    "The groups are not a valid formula."
  )
  factors <- attr(terms, "factors")
  if (length(factors) == 0) {
    abort_argument("groups", "a formula that names columns, such as ~ lot", side)
  }
  variables <- as.list(attr(terms, "variables"))[-1]
  names(variables) <- vapply(variables, deparse1, "")
  members <- lapply(unname(asplit(factors > 0, 2)), function(used) names(variables)[used])
  list(
    variables = variables[rowSums(factors) > 0],
    terms = setNames(members, vapply(members, paste, "", collapse = ":"))
  )
}

read_time <- function(side) {
  if (rlang::is_call(side, "|") || length(all.vars(side)) > 1 && rlang::is_call(side, "+")) {
    levnet_abort("argument", c(
      "{.arg serial} takes one time, as in {.code ~ time}.",
      i = "Each of the {.arg groups} has a series of its own."
    ))
  }
  side
}

is_bar <- function(expr) rlang::is_call(expr, c("|", "||"))

# The groups of `1 | groups`, or the expression itself.
behind_bar <- function(expr) {
  if (!is_bar(expr)) {
    return(expr)
  }
  if (!identical(expr[[2]], 1)) {
    levnet_abort("unsupported", c(
      "{.code {deparse1(expr)}} asks for a random slope, and a group can have only a random offset,
       as in {.code 1 | {deparse1(expr[[3]])}}.",
      i = "In {.fn levnls}, any parameter can vary by group."
    ))
  }
  expr[[3]]
}

# The `parameters` and any `groups` of a + b ~ 1 | groups.
read_random <- function(random) {
  if (is.null(random)) {
    return(NULL)
  }
  side <- if (rlang::is_formula(random, lhs = TRUE)) random[[3]]
  if (!is_bar(side) && !identical(side, 1)) {
    abort_argument("random", "a formula such as a + b ~ 1 | subject", random)
  }
  list(parameters = all.vars(random[[2]]), groups = if (is_bar(side)) behind_bar(side))
}

# The `formula` without its terms (1 | lot), and the `groups` with them.
split_off_random_terms <- function(formula, groups) {
  parts <- random_terms(formula[[3]])
  if (length(parts$groups) == 0) {
    return(list(formula = formula, groups = groups))
  }
  if (isFALSE(groups)) {
    levnet_abort("argument", "The formula has a random term, but {.code groups = FALSE}.")
  }
  formula[[3]] <- parts$rest %||% 1
  all <- c(side_of(groups, "groups", "~ lot"), parts$groups)
  list(formula = formula, groups = sum_formula(all), split = TRUE)
}

# The `groups` of the random terms in a sum, and the `rest` of it.
random_terms <- function(side) {
  inner <- if (rlang::is_call(side, "(")) side[[2]]
  if (is_bar(inner)) {
    return(list(groups = list(behind_bar(inner))))
  }
  if (!rlang::is_call(side, c("+", "-"), n = 2) || !any(c("|", "||") %in% all.names(side))) {
    return(list(rest = side))
  }
  parts <- lapply(as.list(side)[-1], random_terms)
  rest <- lapply(parts, `[[`, "rest")
  list(
    groups = c(parts[[1]]$groups, parts[[2]]$groups),
    rest = if (is.null(rest[[2]])) rest[[1]] else as.call(c(side[[1]], rest[lengths(rest) > 0]))
  )
}

# `y ~ .` takes no column of the dependence, unless the formula names it too.
without_dependence_columns <- function(formula, dependence) {
  columns <- all.vars(as.expression(dependence_expressions(dependence)))
  for (name in if ("." %in% all.vars(formula)) setdiff(columns, all.vars(formula))) {
    formula[[3]] <- call("-", formula[[3]], as.name(name))
  }
  formula
}

# The formula with a random term for each factor that has too many levels for dummies.
with_random_levels <- function(formula, data, specification) {
  plain <- is.null(specification$early_stop) && specification$smoothness == 0 &&
    !"|" %in% all.names(formula)
  for (name in lapply(if (plain) crowded_factors(formula, data), as.name)) {
    formula[[3]] <- bquote(.(formula[[3]]) - .(name) + (1 | .(name)))
  }
  formula
}
