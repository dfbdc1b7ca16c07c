#' A fit for each group
#'
#' With `by = ~ plate`, or a formula such as `y ~ a * exp(-k * x) | plate`, [levnls()] fits the
#' model to each group of rows by itself, as `nlme::nlsList()` does. Several variables, as in
#' `~ plate + run`, make a group of each combination. Rows with a missing group are left out.
#'
#' The groups run on several threads, and borrow starts from each other. A group that fails, or
#' whose fit is in doubt, is named in one warning, and the others go on. The groups run one after
#' another, and more slowly, if the model is not compiled or has indexed parameters, if it uses
#' a summary such as `mean(x)`, which each group takes from its own rows, or with `noise`,
#' `frequencies`, or the families `"negbin"` and `"student"`.
#'
#' No group is checked for mistyped values until you call [summary()] or [suspect_rows()] on its
#' fit. Every group has its own noise level. To share the noise or some parameters between groups,
#' make one fit with indexed parameters, such as `top[plate]`.
#'
#' @param x,object The result of [levnls()] with groups, of class `levnls_list`.
#' @param i,name Groups, by name or position.
#' @param newdata New rows. Each is predicted by the group that it names. By default, the rows that
#'   were fitted.
#' @param digits Significant digits to print.
#' @param ... Passed to the method for one fit.
#' @return
#' * `[[` and `$` give one group's [levnls()] fit, or `NULL` if it failed. `[` gives fewer groups,
#'   and `as.list()` all the fits.
#' * `coef()` gives a data frame with a row for each group.
#' * `tidy()` and `glance()` give the tables of the fits, one below the other, after the variables
#'   of the groups. `glance()` ends with each group's `status`, which is `"ok"` or says what is
#'   wrong. `summary()` is `tidy()`.
#' * `predict()` gives a vector or, with an interval, a matrix. If `newdata` lacks the variables of
#'   the groups, it gives a data frame with every row for every group.
#' * `fitted()` and `residuals()` give vectors, in the order of the data.
#' * `nobs()`, `deviance()` and `df.residual()` are sums over the groups that have a fit, and
#'   `sigma()` is their pooled noise level. `confint()` and `vcov()` give a list.
#' @examples
#' fits <- levnls(density ~ top / (1 + (half / conc)^slope), DNase, by = ~ Run)
#' fits
#' summary(fits[["3"]])
#' tidy(fits)
#' predict(fits, data.frame(conc = 2, Run = c("1", "2")), interval = "confidence")
#' autoplot(fits)
#' @name levnls_list
NULL

group_numbers <- function(x) as.integer(unlist(unclass(x), use.names = FALSE))

#' @rdname levnls_list
#' @export
`[.levnls_list` <- function(x, i) {
  numbers <- if (missing(i)) TRUE else if (is.factor(i)) as.character(i) else i
  chosen <- if_possible(.subset(x, numbers))
  if (is.null(chosen) || any(lengths(chosen) == 0)) {
    abort_argument("i", paste("among the groups", list_some(names(x))), i)
  }
  structure(chosen, batch = open_groups(x), class = class(x))
}

#' @rdname levnls_list
#' @export
`[[.levnls_list` <- function(x, i) {
  number <- group_numbers(x[i])
  if (length(number) != 1) {
    abort_argument("i", "one group", i)
  }
  group_fit(open_groups(x), number)
}

#' @rdname levnls_list
#' @export
`$.levnls_list` <- function(x, name) if (name %in% names(x)) x[[name]]

#' @rdname levnls_list
#' @export
as.list.levnls_list <- function(x, ...) {
  lapply(setNames(group_numbers(x), names(x)), group_fit, batch = open_groups(x, ...))
}

#' @export
getCall.levnls_list <- function(x, ...) open_groups(x, ...)$call

#' @export
formula.levnls_list <- function(x, ...) open_groups(x, ...)$formula

#' @rdname levnls_list
#' @export
coef.levnls_list <- function(object, ...) {
  estimates <- open_groups(object, ...)$coefficients[group_numbers(object), , drop = FALSE]
  as.data.frame(estimates, row.names = make.unique(names(object)))
}

#' @rdname levnls_list
#' @export
print.levnls_list <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  batch <- open_groups(x)
  most <- 20
  print_heading(batch$call, paste(
    "Nonlinear model", deparse1(batch$formula), "for", count_of(length(x), "group")
  ))
  cat("\nCoefficients:\n")
  print(utils::head(coef(x), most), digits = digits)
  status <- batch$status[group_numbers(x)]
  troubled <- status != "ok"
  verdict <- if (any(troubled)) paste("!", describe_statuses(names(x)[troubled], status[troubled]))
  writeLines(c(
    if (length(x) > most) sprintf("coef() has the other %d.", length(x) - most), "",
    strwrap(verdict %||% "Every fit converged.", exdent = 2), ""
  ))
  invisible(x)
}

# The table that `describe` gives for each fit, after the variables of its group. A group that has
# none gets a row of NA.
stack_groups <- function(x, describe) {
  tables <- Map(as.list(x), names(x), f = function(fit, name) {
    if (!is.null(fit)) naming_group(as.data.frame(describe(fit)), name)
  })
  blank <- Find(Negate(is.null), tables)[NA_integer_, , drop = FALSE]
  tables <- lapply(tables, `%||%`, blank)
  keys <- take(open_groups(x)$keys, rep(group_numbers(x), vapply(tables, NROW, 0)))
  columns <- lapply(setNames(nm = names(blank)), function(name) {
    do.call(c, unname(lapply(tables, `[[`, name)))
  })
  table <- list2DF(c(keys, columns))
  `names<-`(table, rev(make.unique(rev(names(table)))))
}

# A fit that can give no answer, for want of full rank say, must not cost the other groups theirs.
naming_group <- function(expr, name) {
  tell <- function(condition) {
    text <- conditionMessage(condition)
    levnet_warn(sub("^levnet_[a-z]+_", "", class(condition)[1]), "In group {name}: {text}")
    NULL
  }
  tryCatch(
    withCallingHandlers(expr, levnet_warning = function(warning) {
      tell(warning)
      invokeRestart("muffleWarning")
    }),
    levnet_error_rank_deficient = tell, levnet_error_no_residual_df = tell
  )
}

#' @rdname levnls_list
#' @export
predict.levnls_list <- function(object, newdata = NULL, ...) {
  batch <- open_groups(object)
  if (is.null(newdata)) {
    return(in_data_order(object, function(fit) predicted_columns(fit, ...)))
  }
  newdata <- as.data.frame(check_data(newdata, "newdata"), optional = TRUE)
  if (!all(all.vars(batch$by) %in% names(newdata))) {
    return(stack_groups(object, function(fit) cbind(newdata, predicted_columns(fit, newdata, ...))))
  }
  labels <- group_labels(group_keys(batch$by, newdata, nrow(newdata), "newdata"))
  unseen <- setdiff(labels, c(names(object), NA))
  if (length(unseen) > 0) {
    levnet_abort("new_level", c(
      "{.arg newdata} has {cli::qty(unseen)}{?a group/groups} with no fit: {.val {unseen}}.",
      i = "The groups are {list_some(names(object), 10)}."
    ))
  }
  rows <- split(seq_along(labels), labels)
  values <- Map(as.list(object[names(rows)]), rows, names(rows), f = function(fit, own, name) {
    if (!is.null(fit)) naming_group(predicted_columns(fit, take(newdata, own), ...), name)
  })
  merge_rows(values, rows, row.names(newdata))
}

predicted_columns <- function(fit, ...) {
  predicted <- predict(fit, ...)
  values <- if (is.list(predicted)) predicted$fit else predicted
  cbind(fit = values, se.fit = if (is.list(predicted)) predicted$se.fit)
}

# Matrices of some `rows` each, as one. A single column becomes a vector.
merge_rows <- function(values, rows, names) {
  columns <- colnames(Find(Negate(is.null), values)) %||% "fit"
  merged <- matrix(NA_real_, length(names), length(columns), dimnames = list(names, columns))
  for (k in which(lengths(values) > 0)) {
    merged[rows[[k]], ] <- values[[k]]
  }
  if (length(columns) == 1) setNames(merged[, 1], names) else merged
}

# Rows that their group's fit lacks are NA.
in_data_order <- function(x, compute) {
  batch <- open_groups(x)
  members <- which(rep(seq_along(batch$counts), batch$counts) %in% group_numbers(x))
  names <- row.names(batch$table)[members[order(batch$positions[members])]]
  values <- Map(as.list(x), names(x), f = function(fit, name) {
    if (!is.null(fit)) naming_group(cbind(compute(fit)), name)
  })
  places <- match(unlist(lapply(values, rownames)), names)
  owners <- factor(rep(seq_along(values), vapply(values, NROW, 0)), seq_along(values))
  merge_rows(values, split(places, owners), names)
}

#' @rdname levnls_list
#' @export
fitted.levnls_list <- function(object, ...) in_data_order(object, function(fit) fitted(fit, ...))

#' @rdname levnls_list
#' @export
residuals.levnls_list <- function(object, ...) {
  in_data_order(object, function(fit) residuals(fit, ...))
}

#' @rdname levnls_list
#' @export
summary.levnls_list <- function(object, ...) generics::tidy(object, ...)

over_groups <- function(x, compute, ...) {
  fits <- Filter(Negate(is.null), as.list(x))
  Map(function(fit, name) naming_group(compute(fit, ...), name), fits, names(fits))
}

#' @export
nobs.levnls_list <- function(object, ...) sum(unlist(over_groups(object, nobs, ...)))

#' @export
deviance.levnls_list <- function(object, ...) sum(unlist(over_groups(object, deviance, ...)))

#' @export
df.residual.levnls_list <- function(object, ...) sum(unlist(over_groups(object, df.residual, ...)))

#' @export
sigma.levnls_list <- function(object, ...) {
  squares <- over_groups(object, function(fit) {
    if (df.residual(fit) > 0) sigma(fit, ...)^2 * df.residual(fit)
  })
  sqrt(sum(unlist(squares)) / df.residual(object))
}

#' @export
confint.levnls_list <- function(object, parm = TRUE, level = 0.95, ...) {
  over_groups(object, confint, parm, level, ...)
}

#' @export
vcov.levnls_list <- function(object, ...) over_groups(object, vcov, ...)
