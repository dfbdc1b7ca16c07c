# A fit for each group of rows. The result is a list of the separate fits, with NULL where one
# failed. Its attribute `groups` has the `call`, the `formula` and `by`, the `keys` and `status` of
# each group, and the `labels` of the rows that results show, each with its `owner` or NA.

# `written` is the result of split_off_groups().
fit_by_group <- function(specification, formula, written, data, call, na_action) {
  if ("by" %in% family_likelihood(specification$family)$refuses) {
    levnet_abort("unsupported", c(
      "The {specification$family$family} family does not take {.arg by}.",
      i = "Index the parameters, as in {.code b[lot]}."
    ))
  }
  parameters <- find_parameters(formula, specification$start, specification[["fixed"]], data)
  reading <- c(specification, list(parameters = parameters))
  batch <- read_groups(formula, written$by, reading, data, call)
  batch$call <- call
  batch$shown <- eval(specification[["written"]], environment(batch$formula)) %||% batch$formula
  if (length(parameters) > length(specification$start)) {
    specification$parameters <- parameters
  }
  rows <- split(seq_along(batch$owner), batch$owner)
  report <- progress_bar(specification$control$progress)("Fitting", length(rows))
  results <- with_messages_once(lapply(seq_along(rows), function(k) {
    if (!is.null(report)) report(k - 1)
    with_status({
      table <- group_table(batch, rows[[k]])
      fit <- run_procedure(specification, batch$formula, table, batch$extras, na_action)
      as_system(remark_on_data(place_group(own_rows(fit), batch, k, rows[[k]])))
    })
  }))
  fits <- lapply(results, `[[`, "value")
  if (all(lengths(fits) == 0)) {
    # An odd group, such as a row of units, may fail for an odd reason.
    causes <- vapply(results, function(result) class(result$error)[1], "")
    stop(results[[match(names(which.max(table(causes))), causes)]]$error)
  }
  n_rescued <- sum(unlist(lapply(fits, function(fit) fit$findings$rescue)))
  if (length(specification$start) == 0) {
    note_constants(batch$formula, written$formula, parameters, names(batch$table), data)
  } else if (n_rescued > 0) {
    note_rescue(paste(" in", count_of(n_rescued, "group")))
  }
  padded <- !imputes(na_action) && omission_kind(na_action %||% na.pass, NULL, NULL) == "exclude"
  result <- new_groups(fits, batch, vapply(results, `[[`, "", "status"), padded)
  warn_about_groups(names(result), attr(result, "groups")$status)
  result
}

# Rows with no group are shown only if they are `padded`.
new_groups <- function(fits, batch, status, padded) {
  shown <- order(batch$positions)
  shown <- shown[padded | !is.na(batch$owner[shown])]
  groups <- c(batch["call"], formula = batch$shown, batch[c("by", "keys")], list(
    status = status, labels = row.names(batch$table)[shown], owner = batch$owner[shown],
    format_version = format_version
  ))
  structure(
    fits, names = make.unique(group_labels(batch$keys)), groups = groups, class = "levnls_list"
  )
}

group_table <- function(batch, rows) {
  take_rows(batch$table, rows, attr(batch$table, "row.names")[rows])
}

# The `value` of a fit, or its `error`, and the `status` that sums up its warnings.
with_status <- function(expr) {
  first_line <- function(said) sub("\\s*\n.*", "", cli::ansi_strip(conditionMessage(said)))
  heard <- character()
  hear <- function(warning) {
    heard <<- union(heard, warning$brief %||% first_line(warning))
    invokeRestart("muffleWarning")
  }
  value <- tryCatch(withCallingHandlers(expr, levnet_warning = hear), levnet_error = identity)
  if (inherits(value, "error")) {
    return(list(error = value, status = paste("failed:", first_line(value))))
  }
  list(value = value, status = if (length(heard) > 0) paste(heard, collapse = "; ") else "ok")
}

# What one group has said, the others need not say again.
with_messages_once <- function(expr) {
  heard <- character()
  withCallingHandlers(expr, levnet_message = function(message) {
    repeated <- class(message)[1] %in% heard
    heard <<- c(heard, class(message)[1][!repeated])
    if (repeated) invokeRestart("muffleMessage")
  })
}

# The fit of the k-th group, as if a subset of the whole data had given it.
place_group <- function(fit, batch, k, rows) {
  if (!is_table(fit) && !has_cells(fit)) {
    fit[c("rows", "n_given")] <- list(batch$positions[rows][fit$rows], batch$n_given)
  }
  fit$precision <- batch$precision
  fit$call <- group_call(batch, k, rows)
  fit
}

# The call that would fit that group alone. do.call() puts whole data in a call, and each group then
# takes only its own.
group_call <- function(batch, k, rows) {
  call <- batch$call
  call$by <- NULL
  call$formula <- `attributes<-`(batch$shown, NULL)
  whole <- as.list(call)[intersect(names(call), c("data", "subset", names(batch$extras)[-1]))]
  is_written <- function(value) is.language(value) || rlang::is_scalar_atomic(value)
  if (!all(vapply(whole, is_written, NA))) {
    own <- c(list(data = group_table(batch, rows)), as.list(batch$extras)[-1])
    return(as.call(c(as.list(call)[!names(call) %in% names(whole)], own)))
  }
  variables <- as.list(attr(terms(batch$by), "variables"))[-1]
  tests <- Map(variables, batch$keys, f = function(variable, key) {
    if (is.factor(key)) {
      bquote(as.character(.(variable)) == .(as.character(key[k])))
    } else {
      bquote(.(variable) == .(key[k]))
    }
  })
  both <- function(a, b) call("&", a, b)
  call$subset <- if (is.null(call$subset)) Reduce(both, tests) else batch$positions[rows]
  call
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

# The door for groups, which may have been saved or edited.
open_groups <- function(x, ...) {
  warn_unused(...)
  x <- upgrade_groups(x)
  groups <- attr(x, "groups")
  if (!isTRUE(groups$format_version <= format_version) || length(groups$status) != length(x)) {
    levnet_abort("format_version", c(
      "These fits are damaged, or come from a later version of levnet.",
      i = "Update levnet, or fit the model again."
    ))
  }
  x
}

# Those `numbers` of the groups, with their own rows.
subset_groups <- function(x, numbers) {
  groups <- attr(x, "groups")
  own <- groups$owner %in% numbers | is.na(groups$owner) & setequal(numbers, seq_along(x))
  groups[c("keys", "status", "labels", "owner")] <- list(
    take(groups$keys, numbers), groups$status[numbers], groups$labels[own],
    match(groups$owner[own], numbers)
  )
  structure(.subset(x, numbers), groups = groups, class = class(x))
}
