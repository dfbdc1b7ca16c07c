# A table is data with `frequencies`. It is expanded before any term is computed, so that all else
# sees ordinary rows, one for each observation. data-table-layout.R leads back to the table's rows.

most_observations <- 3e6

# `y ~ .` does not take the column of frequencies for an input.
without_frequencies <- function(data, frequencies, formula) {
  column <- if (rlang::is_call(frequencies, "$")) frequencies[[3]] else frequencies
  if (is.name(column) && is.list(data)) {
    data[setdiff(intersect(as.character(column), names(data)), all.vars(formula))] <- NULL
  }
  data
}

# As read_rows(), or NULL if there are no `frequencies`.
read_table <- function(formula, data, extras, frequencies, na_action, noise) {
  evaluate <- function(expr, context) {
    read_integer64(with_levnet_errors(eval(expr, data, environment(formula)), "formula", context))
  }
  env <- if (is.environment(data)) data else environment(formula)
  frequencies <- evaluate(frequencies, describe_formula_failure(
    frequencies, find_variables(all.vars(frequencies), data, env), data, "`frequencies`"
  ))
  if (is.null(frequencies)) {
    return(NULL)
  }
  per_row <- extras[names(extras) != "subset"]
  wanted <- unique(unlist(lapply(c(formula, per_row, noise), all.vars)))
  check_unique_names(data, wanted)
  variables <- find_variables(wanted, data, env)
  failure <- describe_formula_failure(formula, variables, data)
  if (!all(all.vars(formula) %in% names(variables))) {
    # A misspelt name is reported among the columns as given.
    suppressWarnings(evaluate(attr(terms(formula), "variables"), failure))
  }
  labels <- table_labels(data, suppressWarnings(evaluate(formula[[2]], failure)))
  values <- Map(evaluate, extras, sprintf("`%s` cannot be evaluated.", names(extras)))
  table <- plan_table(frequencies, values[["subset"]], labels)

  columns <- Filter(function(value) is_column(value, length(labels)), variables)
  written <- c(as.list(attr(terms(formula), "variables"))[-1], extras[["offset"]], noise[[2]])
  constants <- Filter(
    function(name) is_constant(name, written, columns, env), setdiff(names(columns), names(data))
  )
  others <- lapply(variables[setdiff(names(variables), names(columns))], expand_within, table)
  others <- c(others, columns[constants])
  columns[constants] <- NULL
  expanded <- c(names(columns), names(Filter(is.list, others)))
  environment(formula) <- list2env(others, parent = env)
  formula <- expand_formula(formula, expanded, table)
  values <- Filter(Negate(is.null), values[names(per_row)])
  repeated <- Map(expand_argument, values, names(values), list(table))
  # An offset is part of the model, and is computed like a term wherever it can be.
  if (any(all.vars(extras[["offset"]]) %in% expanded)) {
    repeated$offset <- extras[["offset"]]
  }
  repeated$subset <- table$subset
  read <- read_rows(formula, expand_rows(columns, table), repeated, na_action, noise, wanted)

  read$rows <- table$index[read$rows]
  read$n_given <- length(labels)
  kind <- if (imputes(na_action)) "omit" else omission_kind(na_action, read$na.action, table)
  needed <- columns[setdiff(names(columns), fillable_names(read))]
  read$na.action <- table_layout(table, read$rows, c(needed, values), kind)
  shown <- attr(read$na.action, "rows")
  c(read, list(table = own_copy(list(
    data = take_rows(columns, shown, labels[shown]), frequencies = table$counts[shown],
    arguments = lapply(values, take, shown)
  ))))
}

# The names that model.frame() would give the rows.
table_labels <- function(data, response) {
  if (is.data.frame(data) && nrow(data) == NROW(response)) {
    return(row.names(data))
  }
  make.unique(as.character(rownames(response) %||% names(response) %||% seq_len(NROW(response))))
}

# The table's `labels` and `counts`, and the rows `chosen` by the subset. `index` is the row of each
# observation, and `subset` lists the observations that are chosen.
plan_table <- function(frequencies, subset, labels) {
  n <- length(labels)
  check_numbers_as_text(list(frequencies = frequencies))
  # An empty column is read as logical.
  numbers <- is.numeric(frequencies) || identical(frequencies, logical())
  if (!numbers || NCOL(frequencies) != 1 || length(frequencies) != n) {
    abort_argument("frequencies", paste("a count for each of the", count_of(n, "row")), frequencies)
  }
  counts <- as.double(frequencies)
  if (is.logical(subset) && anyNA(subset)) {
    counts[rep_len(is.na(subset), n)] <- NA
    subset[is.na(subset)] <- TRUE
  }
  chosen <- with_levnet_errors(
    setNames(seq_len(n), labels)[subset %||% TRUE], "argument", "`subset` does not select rows."
  )
  chosen <- unname(chosen[!is.na(chosen)])
  counts <- check_frequencies(counts, chosen, labels)
  index <- rep(seq_len(n), replace(counts, is.na(counts), 0))
  list(
    labels = labels, counts = counts, chosen = unique(chosen), index = index,
    subset = if (!is.null(subset)) observations_of(chosen, index)
  )
}

# The counts as whole numbers. A faulty one outside the subset stands for nothing.
check_frequencies <- function(counts, chosen, labels) {
  faults <- list(
    infinite = is.infinite(counts), negative = counts < 0,
    fractional = abs(counts - round(counts)) > 1e-7
  )
  for (fault in names(faults)) {
    rows <- intersect(which(faults[[fault]]), chosen)
    if (length(rows) > 0) {
      levnet_abort("frequencies", c(
        "{.arg frequencies} is {fault} in {name_rows(labels[rows])}: {counts[rows[1]]}.",
        i = "Frequencies are whole numbers of at least 0. For precisions, use {.arg weights}."
      ))
    }
    counts[which(faults[[fault]])] <- 0
  }
  counts <- round(counts)
  if (length(chosen) == 0) {
    abort_no_rows()
  }
  if (!any(counts[chosen] > 0, na.rm = TRUE)) {
    levnet_abort("frequencies", c(
      "{.arg frequencies} is zero or missing in every row ({list_some(labels[chosen])}).",
      i = "There is nothing to fit. Check {.arg frequencies} and {.arg subset}."
    ))
  }
  totals <- c(max(sum(counts, na.rm = TRUE), sum(counts[chosen], na.rm = TRUE)), most_observations)
  if (totals[1] > totals[2]) {
    totals <- format(totals, big.mark = ",", scientific = FALSE, trim = TRUE)
    levnet_abort("too_large", c(
      "{.arg frequencies} add up to {totals[1]} observations, and the limit is {totals[2]}.",
      i = "For two classes, give the response as {.code cbind(successes, failures)}. Otherwise give
           the counts as {.arg weights}, under which each row is one observation."
    ))
  }
  counts
}

# Every place where `positions` holds one of `rows`, in the order of `rows` and as often.
observations_of <- function(rows, positions) {
  sizes <- tabulate(positions, max(positions, rows))
  order(positions)[sequence(sizes[rows], cumsum(sizes)[rows] - sizes[rows] + 1L)]
}

# A model, or any other object that is made of a list, has no rows however long it is.
is_column <- function(value, n) {
  (is.atomic(value) || inherits(value, c("data.frame", "POSIXlt", "AsIs"))) && NROW(value) == n
}

# The breaks in cut(x, breaks) may by chance be as many as the rows. Such a variable can stay where
# it is while the other `columns` move by a row, and the terms that use it move with them.
is_constant <- function(name, written, columns, env) {
  users <- Filter(function(expr) name %in% all.vars(expr), written)
  turn <- c(seq_len(NROW(columns[[name]]))[-1], 1)
  turned <- replace(lapply(columns, take, turn), name, columns[name])
  follows <- function(expr) {
    values <- evaluate_quietly(expr, columns, env)
    moved <- take(values, turn)
    !all(agreement(values, moved)) && all(agreement(evaluate_quietly(expr, turned, env), moved))
  }
  length(users) > 0 && NROW(unique(columns[[name]])) > 1 &&
    all(vapply(users, function(expr) isTRUE(if_possible(follows(expr))), NA))
}

expand_rows <- function(columns, table) {
  copies <- sequence(replace(table$counts, is.na(table$counts), 0))
  take_rows(columns, table$index, observation_labels(table$labels[table$index], copies))
}

# A plain list may hold columns, as in `l$x`.
expand_within <- function(value, table) {
  if (is_column(value, length(table$labels))) {
    take(value, table$index)
  } else if (is.list(value) && !is.object(value)) {
    lapply(value, expand_within, table)
  } else {
    value
  }
}

expand_argument <- function(values, name, table) {
  n <- length(table$labels)
  if (!is_column(values, n)) {
    abort_argument(name, paste("a value for each of the", count_of(n, "row")), values)
  }
  take(values, table$index)
}

# Every term must follow the variables that were `expanded`. The zeros that stand for the response
# of a one-sided formula only need their new length.
expand_formula <- function(formula, expanded, table) {
  variables <- as.list(attr(terms(formula), "variables"))[-1]
  if (rlang::is_call(formula[[2]], "numeric")) {
    formula <- formula(formula)
    formula[[2]] <- call("numeric", length(table$index))
    variables <- variables[-1]
  }
  for (expr in Filter(function(expr) !any(all.vars(expr) %in% expanded), variables)) {
    if (is_column(if_possible(eval(expr, environment(formula))), length(table$labels))) {
      levnet_abort("frequencies", c(
        "{.var {deparse1(expr)}} is not computed from the table's variables, so it cannot be
         repeated with them.",
        i = "Make it a column of the data."
      ))
    }
  }
  formula
}

# Whether rows with missing values are left out of results, "omit", or padded, "exclude".
omission_kind <- function(na_action, omitted, table) {
  probe <- function() attr(match.fun(na_action)(data.frame(count = c(1, NA))), "na.action")
  omitted <- omitted %||% if_possible(probe())
  unknown <- intersect(table$chosen, which(is.na(table$counts)))
  if (is.null(omitted) && length(unknown) > 0) {
    levnet_abort("missing_values", c(
      "{.arg frequencies} or {.arg subset} is missing in {name_rows(table$labels[unknown])}.",
      i = "Correct the data, or drop such rows with {.code na.action = na.omit}."
    ))
  }
  if (inherits(omitted, "exclude")) "exclude" else "omit"
}
