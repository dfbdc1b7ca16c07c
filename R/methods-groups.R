#' A fit for each group
#'
#' With `by = ~ plate`, or a formula such as `y ~ a * exp(-k * x) | plate`, [levnls()] fits the
#' model to each group of rows by itself, as `nlme::nlsList()` does. Several variables, as in
#' `~ plate + run`, make a group of each combination. Rows with a missing group are left out.
#'
#' Each group gets the fit, and the checks, that a separate call would give it. A summary such as
#' `mean(x)` in the formula is that of the group's own rows. A group that fails, or that would draw
#' a warning, is named in one warning for all, and the others go on. Where parameters can change
#' places, all the groups choose alike.
#'
#' Every group has its own noise level. To share the noise or some parameters between groups, make
#' one fit with indexed parameters, such as `top[plate]`.
#'
#' @param x,object,model The result of [levnls()] with groups, of class `levnls_list`.
#' @param i,name Groups, by name or position.
#' @param newdata New rows. Each is predicted by the group that it names. By default, the rows that
#'   were fitted.
#' @param digits Significant digits to print.
#' @param ... Passed to the method for one fit. `weights` in `predict()` may have a value for each
#'   row.
#' @return
#' The result is a list of [levnls()] fits, with `NULL` for a group that failed, so `for` and
#' `lapply()` go through the fits. Functions that are not listed here take one fit at a time.
#' * `[[` and `$` give one group's fit. `[` gives fewer groups, and `as.list()` a plain list.
#' * `coef()` gives a data frame with a row for each group.
#' * `tidy()` and `glance()` give the tables of the fits, one below the other, after the variables
#'   of the groups. `glance()` ends with each group's `status`, which is `"ok"` or says what is
#'   wrong. `summary()` is `tidy()`.
#' * `predict()` gives a vector or, with an interval, a matrix. If `newdata` lacks the variables of
#'   the groups, it gives a data frame with every row for every group.
#' * `fitted()`, `residuals()`, `weights()`, `hatvalues()`, `rstandard()`, `rstudent()` and
#'   `cooks.distance()` give vectors, in the order of the data.
#' * [anova()][anova.levmodel] tests them against one curve for all. [derived()] and
#'   `emmeans(param = )` compare a parameter between groups.
#' * `nobs()`, `deviance()`, `df.residual()` and `logLik()` are sums over the groups that have a
#'   fit. `sigma()` is their pooled noise level. `confint()` and `vcov()` give a list.
#' @examples
#' fits <- levnls(density ~ top / (1 + (half / conc)^slope), DNase, by = ~ Run)
#' fits
#' summary(fits[["3"]])
#' tidy(fits)
#' predict(fits, data.frame(conc = 2, Run = c("1", "2")), interval = "confidence")
#' autoplot(fits)
#' @name levnls_list
NULL

#' @rdname levnls_list
#' @export
`[.levnls_list` <- function(x, i) {
  x <- open_groups(x)
  wanted <- if (missing(i)) TRUE else if (is.factor(i)) as.character(i) else i
  numbers <- if_possible(setNames(seq_along(x), names(x))[wanted], NA)
  if (anyNA(numbers)) {
    abort_argument("i", paste("among the groups", list_some(names(x))), i)
  }
  subset_groups(x, unname(numbers))
}

#' @rdname levnls_list
#' @export
`[[.levnls_list` <- function(x, i) {
  chosen <- x[i]
  if (length(chosen) != 1) {
    abort_argument("i", "one group", i)
  }
  .subset2(chosen, 1)
}

#' @rdname levnls_list
#' @export
`$.levnls_list` <- function(x, name) if (name %in% names(x)) x[[name]]

#' @rdname levnls_list
#' @export
as.list.levnls_list <- function(x, ...) c(unclass(open_groups(x, ...)))

#' @export
getCall.levnls_list <- function(x, ...) attr(open_groups(x, ...), "groups")$call

#' @export
formula.levnls_list <- function(x, ...) attr(open_groups(x, ...), "groups")$formula

#' @rdname levnls_list
#' @export
coef.levnls_list <- function(object, ...) {
  estimates <- lapply(as.list(object, ...), function(fit) if (!is.null(fit)) coef(fit))
  names <- unique(unlist(lapply(estimates, names)))
  values <- unlist(lapply(estimates, function(own) c(own, NA_real_)[names]), use.names = FALSE)
  values <- matrix(as.double(values), length(estimates), byrow = TRUE, dimnames = list(NULL, names))
  as.data.frame(values, row.names = make.unique(names(object)))
}

#' @rdname levnls_list
#' @export
print.levnls_list <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fits <- open_groups(x)
  groups <- attr(fits, "groups")
  most <- 20
  print_heading(groups$call, paste(
    "Nonlinear model", deparse1(groups$formula), "for", count_of(length(x), "group")
  ))
  cat("\nCoefficients:\n")
  print(utils::head(coef(fits), most), digits = digits)
  status <- groups$status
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
  x <- open_groups(x)
  tables <- each_group(x, function(fit, k) as.data.frame(describe(fit)))
  blank <- Find(Negate(is.null), tables)[NA_integer_, , drop = FALSE]
  tables <- lapply(tables, `%||%`, blank)
  keys <- take(attr(x, "groups")$keys, rep(seq_along(x), vapply(tables, NROW, 0)))
  columns <- lapply(setNames(nm = names(blank)), function(name) {
    do.call(c, unname(lapply(tables, `[[`, name)))
  })
  table <- list2DF(c(keys, columns))
  `names<-`(table, rev(make.unique(rev(names(table)))))
}

# A named list of what `compute` gives for each fit and its number, and NULL for a group that has no
# answer. That must not cost the others theirs, so its error becomes a warning. If no group has an
# answer, the question is at fault.
each_group <- function(x, compute) {
  fits <- as.list(x)
  tell <- function(condition, k) {
    cause <- sub("^levnet_[a-z]+_", "", class(condition)[1])
    levnet_warn(cause, "In group {names(fits)[k]}: {conditionMessage(condition)}")
  }
  answers <- with_messages_once(Map(fits, seq_along(fits), f = function(fit, k) {
    tryCatch(levnet_error = identity, withCallingHandlers(
      if (!is.null(fit)) compute(fit, k),
      levnet_warning = function(warning) {
        tell(warning, k)
        invokeRestart("muffleWarning")
      }
    ))
  }))
  failed <- vapply(answers, inherits, NA, "levnet_error")
  causes <- c("levnet_error_rank_deficient", "levnet_error_no_residual_df")
  of_data <- vapply(answers, inherits, NA, causes)
  if (all(failed | lengths(answers) == 0) && any(failed & !of_data)) {
    stop(answers[[which(failed & !of_data)[1]]])
  }
  Map(tell, answers[failed], which(failed))
  replace(answers, failed, list(NULL))
}

#' @rdname levnls_list
#' @export
predict.levnls_list <- function(object, newdata = NULL, ...) {
  object <- open_groups(object)
  groups <- attr(object, "groups")
  arguments <- list(...)
  predict_rows <- function(fit, newdata, rows, n) {
    rlang::exec(predicted_columns, fit, newdata, !!!arguments_of_rows(arguments, rows, n))
  }
  if (is.null(newdata)) {
    return(apart_by_response(object, in_data_order(object, function(fit) {
      predict_rows(fit, NULL, match(result_labels(fit), groups$labels), length(groups$labels))
    })))
  }
  newdata <- as.data.frame(check_data(newdata, "newdata"), optional = TRUE)
  if (!all(all.vars(groups$by) %in% names(newdata))) {
    return(stack_groups(object, function(fit) {
      predicted <- predicted_columns(fit, newdata, ...)
      cbind(take(newdata, rownames(predicted)), predicted)
    }))
  }
  rows <- split(seq_len(nrow(newdata)), factor(new_owners(object, newdata), seq_along(object)))
  apart_by_response(object, merge_rows(row.names(newdata), each_group(object, function(fit, k) {
    own <- rows[[k]]
    if (length(own) > 0) predict_rows(fit, take(newdata, own), own, nrow(newdata))
  })))
}

# The limits of several responses, which predicted_columns() puts side by side, as a matrix for
# each.
apart_by_response <- function(x, values) {
  responses <- Find(length, unclass(x))$specification[["cells"]]$responses
  if (length(responses) == 0 || NCOL(values) <= length(responses)) {
    return(values)
  }
  owners <- gl(length(responses), ncol(values) / length(responses), labels = responses)
  colnames(values) <- substring(colnames(values), nchar(as.character(owners)) + 2)
  lapply(split(seq_along(owners), owners), function(own) values[, own, drop = FALSE])
}

# The number of each new row's group, or NA where a key is missing.
new_owners <- function(x, newdata) {
  groups <- attr(x, "groups")
  keys <- group_keys(groups$by, newdata, nrow(newdata), "newdata")
  codes <- group_codes(keys, groups$keys)
  owners <- match(codes, group_codes(groups$keys))
  unseen <- unique(group_labels(keys)[is.na(owners) & !is.na(codes)])
  if (length(unseen) > 0) {
    levnet_abort("new_level", c(
      "{.arg newdata} has {cli::qty(unseen)}{?a group/groups} with no fit: {.val {unseen}}.",
      i = "The groups are {list_some(names(x), 10)}."
    ))
  }
  owners
}

predicted_columns <- function(fit, ...) {
  predicted <- predict(fit, ...)
  if (is.list(predicted) && has_cells(fit)) {
    columns <- lapply(predicted, function(own) if (is.list(own)) do.call(cbind, own[1:2]) else own)
    return(as.matrix(do.call(data.frame, c(columns, check.names = FALSE))))
  }
  values <- if (is.list(predicted)) predicted$fit else predicted
  cbind(fit = values, se.fit = if (is.list(predicted)) predicted$se.fit)
}

# Matrices of some named rows each, as one with those `names`. A single column becomes a vector.
merge_rows <- function(names, values) {
  stacked <- do.call(rbind, unname(values)) %||% cbind(fit = numeric())
  merged <- stacked[match(names, rownames(stacked)), , drop = FALSE]
  if (ncol(merged) == 1) setNames(merged[, 1], names) else `rownames<-`(merged, names)
}

# Rows that their group's fit lacks are NA.
in_data_order <- function(x, compute) {
  x <- open_groups(x)
  merge_rows(attr(x, "groups")$labels, each_group(x, function(fit, k) cbind(compute(fit))))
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
  x <- open_groups(x)
  each_group(x, function(fit, k) compute(fit, ...))[lengths(unclass(x)) > 0]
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

#' @rdname levnls_list
#' @export
hatvalues.levnls_list <- function(model, ...) {
  in_data_order(model, function(fit) hatvalues(fit, ...))
}

#' @rdname levnls_list
#' @export
rstandard.levnls_list <- function(model, ...) {
  in_data_order(model, function(fit) rstandard(fit, ...))
}

#' @rdname levnls_list
#' @export
rstudent.levnls_list <- function(model, ...) {
  in_data_order(model, function(fit) rstudent(fit, ...))
}

#' @rdname levnls_list
#' @export
cooks.distance.levnls_list <- function(model, ...) {
  in_data_order(model, function(fit) cooks.distance(fit, ...))
}

#' @rdname levnls_list
#' @export
weights.levnls_list <- function(object, ...) {
  weighted <- !all(vapply(over_groups(object, weights, ...), is.null, NA))
  if (weighted) in_data_order(object, function(fit) 0 * fitted(fit) + weights(fit, ...))
}

#' @rdname levnls_list
#' @export
logLik.levnls_list <- function(object, ...) {
  values <- over_groups(object, logLik, ...)
  total <- function(name) sum(vapply(values, attr, 0, name))
  structure(sum(unlist(values)), df = total("df"), nobs = total("nobs"), class = "logLik")
}

#' @rawNamespace S3method(augment, levnls_list, refuse_groups)
#' @rawNamespace S3method(dfbeta, levnls_list, refuse_groups)
#' @rawNamespace S3method(dfbetas, levnls_list, refuse_groups)
#' @rawNamespace S3method(influence, levnls_list, refuse_groups)
#' @rawNamespace S3method(model.frame, levnls_list, refuse_groups)
#' @rawNamespace S3method(model.matrix, levnls_list, refuse_groups)
#' @rawNamespace S3method(profile, levnls_list, refuse_groups)
#' @rawNamespace S3method(simulate, levnls_list, refuse_groups)
NULL

refuse_groups <- function(...) open_fit(..1)
