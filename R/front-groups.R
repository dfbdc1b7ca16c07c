# A fit for each group of rows. The result lists the groups' numbers, and its `batch` holds all
# that it takes to assemble any group's fit when it is asked for.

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

# The groups that occur, in the order of their keys. A missing key gives NA.
group_factor <- function(keys) {
  if (length(keys) == 1) {
    return(factor(keys[[1]]))
  }
  labels <- group_labels(keys)
  factor(labels, unique(labels[do.call(order, unname(keys))]))
}

group_labels <- function(keys) {
  labels <- do.call(paste, c(unname(lapply(keys, as.character)), sep = "/"))
  replace(labels, !complete.cases(keys), NA)
}

# The `table` of all the variables, group by group, with the `positions` of its rows in the data.
# The arguments that are found like the variables become columns, which the `extras` name.
read_groups <- function(formula, by, specification, data, call) {
  env <- environment(formula)
  evaluate <- function(expr) {
    with_levnet_errors(eval(expr, data, env), "formula", "The call cannot be evaluated on `data`.")
  }
  used <- c(unlist(lapply(formula[-1], free_variables)), all.vars(specification[["noise"]]))
  variables <- find_variables(setdiff(used, specification$parameters), data, env)
  n <- if (length(formula) == 3) NROW(evaluate(formula[[2]])) else max(lengths(variables), 0)
  per_row <- vapply(variables, NROW, 0) == n
  check_unique_names(data, c(used, all.vars(by)))
  keys <- group_keys(by, data, n)
  names <- intersect(c("weights", "known_sd", "frequencies"), names(call))
  extras <- Filter(Negate(is.null), lapply(as.list(call)[names], evaluate))
  for (name in names(which(!lengths(extras) %in% c(1, n)))) {
    levnet_abort("argument", "{.arg {name}} must have a value for each of the {n} rows.")
  }
  columns <- variables[per_row]
  columns[sprintf(".%s", names(extras))] <- lapply(extras, rep_len, n)
  row_names <- if (is.data.frame(data) && nrow(data) == n) attr(data, "row.names") else seq_len(n)
  chosen <- evaluate(call$subset) %||% TRUE
  positions <- if (is.character(chosen)) match(chosen, row_names) else seq_len(n)[chosen]
  positions <- positions[complete.cases(take(keys, positions))]
  if (length(positions) == 0) {
    abort_no_rows()
  }
  groups <- group_factor(take(keys, positions))
  positions <- positions[order(groups)]
  counts <- setNames(tabulate(groups), levels(groups))
  needed <- c(all.names(formula), all.names(by))
  needed <- setdiff(needed, c(specification$parameters, names(columns)))
  environment(formula) <- environment(by) <-
    slim_environment(setdiff(needed, all.vars(by)), env, variables[!per_row])
  list(
    formula = formula, by = by, counts = counts, positions = positions, n_given = n,
    keys = `row.names<-`(take(keys, positions[cumsum(counts)]), NULL),
    table = own_copy(take_rows(columns, positions, make_row_names(row_names[positions]))),
    extras = as.call(c(quote(refit), lapply(setNames(nm = names(extras)), function(name) {
      as.name(paste0(".", name))
    })))
  )
}

make_row_names <- function(names) {
  if (anyDuplicated(names)) make.unique(as.character(names)) else names
}

# `written` is the result of split_off_groups().
fit_by_group <- function(specification, formula, written, data, call, na_action) {
  specification$parameters <-
    find_parameters(formula, specification$start, specification[["fixed"]], data)
  batch <- read_groups(formula, written$by, specification, data, call)
  if (!is.null(specification[["noise"]])) {
    environment(specification$noise) <- environment(batch$formula)
  }
  batch <- c(batch, list(
    call = call, specification = specification, na_action = na_action,
    format_version = format_version
  ))
  rows <- split(seq_along(batch$positions), rep(seq_along(batch$counts), batch$counts))
  batch <- c(batch, search_groups_at_once(batch) %||% fit_groups_in_turn(batch, rows))
  if (length(specification$start) == 0) {
    parameters <- specification$parameters
    note_constants(batch$formula, written$formula, parameters, names(batch$table), data)
  }
  warn_about_groups(names(batch$counts), batch$status)
  numbers <- setNames(as.list(seq_along(rows)), names(batch$counts))
  structure(numbers, batch = batch, class = "levnls_list")
}

# A line for each of the first few statuses, with the groups that have it.
describe_statuses <- function(names, status) {
  groups <- utils::head(split(names, sub("^failed: ", "", status)), 8)
  nouns <- ifelse(lengths(groups) == 1, "Group", "Groups")
  paste0(nouns, " ", vapply(groups, list_some, "", most = 8), ": ", names(groups))
}

warn_about_groups <- function(names, status) {
  tell <- function(cause, heading, among) {
    if (any(among)) {
      found <- describe_statuses(names[among], status[among])
      levnet_warn(cause, c(
        paste(sum(among), "of", count_of(length(names), "group"), heading),
        setNames(sprintf("{found[%d]}", seq_along(found)), rep("x", length(found))),
        i = "glance() gives the status of every group."
      ))
    }
  }
  failed <- startsWith(status, "failed")
  tell("group_failed", "could not be fitted.", failed)
  tell("group_doubtful", "cannot be trusted as they are.", !failed & status != "ok")
}

# The `batch` of a result, which may have been saved or edited.
open_groups <- function(x, ...) {
  warn_unused(...)
  batch <- attr(x, "batch")
  if (!isTRUE(batch$format_version %in% seq_len(format_version))) {
    levnet_abort("format_version", c(
      "These fits are damaged, or come from a later version of levnet.",
      i = "Update levnet, or fit the model again."
    ))
  }
  batch
}

# The fit of the k-th group of the batch, or NULL if it failed. Its warnings have been given.
group_fit <- function(batch, k) {
  if (startsWith(batch$status[k], "failed")) {
    return(NULL)
  }
  rows <- sum(batch$counts[seq_len(k - 1)]) + seq_len(batch$counts[k])
  fit <- batch[["fits"]][[k]] %||%
    suppressWarnings(assemble_group(batch, k, rows), classes = "levnet_warning")
  if (!is_table(fit)) {
    fit[c("rows", "n_given")] <- list(batch$positions[rows][fit$rows], batch$n_given)
  }
  fit$call <- group_call(batch, k)
  fit
}

# The call that would fit that group alone.
group_call <- function(batch, k) {
  call <- batch$call
  call$by <- NULL
  call$formula <- `attributes<-`(batch$formula, NULL)
  variables <- as.list(attr(terms(batch$by), "variables"))[-1]
  tests <- Map(variables, batch$keys, f = function(variable, key) {
    if (is.object(key)) {
      bquote(as.character(.(variable)) == .(as.character(key)[k]))
    } else {
      bquote(.(variable) == .(key[k]))
    }
  })
  call$subset <- if (is.null(call$subset)) {
    Reduce(function(a, b) call("&", a, b), tests)
  } else {
    batch$positions[sum(batch$counts[seq_len(k - 1)]) + seq_len(batch$counts[k])]
  }
  call
}
