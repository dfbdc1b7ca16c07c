#' Resampling schemes
#'
#' A scheme says how to split the rows, and draws its splits when it is used. An rsample `rset`, or
#' a list of vectors of test rows, serves as one too; its numbers are rows of the data as given. A
#' split of an `rset` that tests on its own training rows, such as the apparent one, is left out.
#' With `frequencies` a scheme splits the observations: see [levnet-tables].
#'
#' @param k The number of folds.
#' @param repeats How many independent partitions to draw.
#' @param strata What each fold should be balanced on: a column's name, a vector with a value per
#'   row, or `TRUE` for the response. Numbers are balanced across their range.
#' @param groups Likewise, what ties rows together. No group is split between folds.
#' @param q The rows left out at a time.
#' @param n_splits How many sets of `q` rows to draw. By default all, up to 100,000.
#' @param test The share of the rows to hold out.
#' @return An object of class `levnet_scheme`.
#' @seealso [cross_validate()], [select_model()]
#' @examples
#' k_fold(5, repeats = 2, strata = "cyl")
#' cross_validate(lm(mpg ~ wt, mtcars), leave_q_out(2))
#' @name schemes
NULL

max_splits <- 1e5

new_scheme <- function(.kind, ...) structure(list(kind = .kind, ...), class = "levnet_scheme")

#' @rdname schemes
#' @export
k_fold <- function(k = 10, repeats = 1, strata = NULL, groups = NULL) {
  new_scheme(
    "k_fold", k = check_count(k, 2), repeats = check_count(repeats, highest = 1000),
    strata = column_or_values(substitute(strata), strata),
    groups = column_or_values(substitute(groups), groups)
  )
}

#' @rdname schemes
#' @export
leave_one_out <- function() new_scheme("leave_q_out", q = 1L)

#' @rdname schemes
#' @export
leave_q_out <- function(q, n_splits = NULL) {
  new_scheme(
    "leave_q_out", q = check_count(q),
    n_splits = if (!is.null(n_splits)) check_count(n_splits, highest = max_splits)
  )
}

#' @rdname schemes
#' @export
holdout <- function(test = 1 / 3, strata = NULL) {
  new_scheme(
    "holdout", test = check_fraction(test), strata = column_or_values(substitute(strata), strata)
  )
}

# A bare name that is no vector in the caller's frame, or a formula such as ~ site, is a column.
column_or_values <- function(expr, value) {
  if (is.name(expr)) {
    value <- if_possible(value, as.character(expr))
  }
  named <- if (inherits(value, "formula")) all.vars(value) else value
  if (is.function(value)) deparse1(expr) else named
}

is_scheme <- function(x) inherits(x, c("levnet_scheme", "rset")) || (is.list(x) && !is.object(x))

as_scheme <- function(scheme, name = "scheme") {
  if (inherits(scheme, "levnet_scheme")) {
    return(scheme)
  }
  if (inherits(scheme, "rset")) {
    rlang::check_installed("rsample")
    test <- lapply(scheme$splits, rsample::complement)
    train <- lapply(scheme$splits, `[[`, "in_id")
    # The "Apparent" split tests on its own training rows.
    apart <- lengths(Map(intersect, test, train)) == 0
    if (!any(apart)) {
      levnet_abort("argument", "Every split of {.arg {name}} tests on rows that it trains on.")
    }
    return(new_scheme(
      "listed", test = test[apart], train = train[apart], n_given = nrow(scheme$splits[[1]]$data)
    ))
  }
  if (!is_scheme(scheme) || length(scheme) == 0 || !all(vapply(scheme, are_counts, NA, 1))) {
    abort_argument(name, "a scheme such as k_fold(), an rset, or a list of row numbers", scheme)
  }
  new_scheme("listed", test = unname(scheme))
}

describe_scheme <- function(scheme) {
  paste0(
    switch(scheme$kind,
      k_fold = paste0(scheme$k, "-fold cross-validation"),
      leave_q_out = paste0("Leave-", if (scheme$q == 1) "one" else scheme$q, "-out"),
      holdout = paste("Hold-out of", percent(round(scheme$test, 3))),
      listed = count_of(length(scheme$test), "given split")
    ),
    if (isTRUE(scheme$repeats > 1)) paste(", repeated", scheme$repeats, "times"),
    if (!is.null(scheme$n_splits)) paste(",", count_of(scheme$n_splits, "random split")),
    if (!is.null(scheme$strata)) ", stratified",
    if (!is.null(scheme$groups)) ", grouped"
  )
}

#' @export
print.levnet_scheme <- function(x, ...) {
  writeLines(describe_scheme(x))
  invisible(x)
}
