# From a scheme to its splits of a risk sample.

# Gives `strata` and `groups` a value for each row of the data as given, so that the scheme can
# split any part of the sample, as a nested selection needs. `find_column` looks a name up.
resolve_scheme <- function(scheme, sample, find_column) {
  for (name in c("strata", "groups")) {
    value <- scheme[[name]]
    as_given <- function(own) own[match(seq_len(sample$n_given), sample$positions)]
    if (isTRUE(value)) {
      value <- as_given(sample$observed)
    } else if (rlang::is_string(value)) {
      value <- as_given(sample$data[[value]]) %||% find_column(value) %||%
        levnet_abort("argument", c(
          "{.arg {name}} names {.var {value}}, which cannot be found.",
          i = "Pass the data frame that holds it as {.arg data}, or give its values."
        ))
    }
    if (!is.null(value)) {
      # Labels need all their digits.
      value <- if (name == "groups" && has_integer64(value)) label_integer64(value) else value
      scheme[[name]] <- own_copy(by_position(value, sample, name))
    }
  }
  highest <- if (scheme$kind == "listed") max(unlist(scheme$test), 0) else 0
  if (highest > sample$n_given || isTRUE(scheme$n_given != sample$n_given)) {
    levnet_abort("argument", "The splits are for other data: these have {sample$n_given} rows.")
  }
  scheme
}

by_position <- function(values, sample, name) {
  if (is.atomic(values) && length(values) %in% setdiff(length(sample$positions), sample$n_given)) {
    given <- values[match(seq_len(sample$n_given), sample$positions)]
    # The observations of one row of a table share a value.
    if (is.null(sample$labels) || isTRUE(all(given[sample$positions] == values))) {
      values <- given
    }
  }
  if (!is.atomic(values) || length(values) != sample$n_given || anyNA(values[sample$positions])) {
    abort_argument(name, "a column's name, or a value for each row with none missing", values)
  }
  values
}

# A list of splits. Each has its `test` rows and, unless they are all the others, its `train` rows.
draw_splits <- function(scheme, sample) {
  if (isTRUE(sample[["cells"]])) {
    rows <- part_of_sample(replace(sample, "cells", FALSE), !duplicated(sample$positions))
    cells_of <- function(own) if (!is.null(own)) which(sample$positions %in% rows$positions[own])
    return(lapply(draw_splits(scheme, rows), lapply, cells_of))
  }
  n <- length(sample$positions)
  strata <- scheme$strata[sample$positions]
  if (scheme$kind == "listed") {
    return(listed_splits(scheme, sample$positions))
  }
  if (scheme$kind == "k_fold" && is.null(scheme$groups) && belongs_together(sample)) {
    return(dependent_splits(sample, scheme$k, strata, scheme$repeats))
  }
  tests <- switch(scheme$kind,
    k_fold = unlist(recursive = FALSE, replicate(scheme$repeats, simplify = FALSE, {
      split(seq_len(n), assign_folds(n, scheme$k, strata, scheme$groups[sample$positions]))
    })),
    leave_q_out = subsets_of(n, scheme$q, scheme$n_splits),
    holdout = list(holdout_rows(n, scheme$test, strata))
  )
  lapply(unname(tests), function(test) list(test = test))
}

belongs_together <- function(sample) is_dependent(sample) || !is.null(sample[["copies"]])

# Folds of whole groups, or stretches of time with a gap on each side.
dependent_splits <- function(sample, k, strata = NULL, repeats = 1) {
  held <- if (is_dependent(sample)) held_out_units(sample, k, rows = TRUE)
  held$units <- held$units %||% sample$copies
  k <- min(k, length(unique(held$units)))
  unlist(recursive = FALSE, replicate(repeats, simplify = FALSE, {
    folds <- assign_folds(length(held$units), k, strata, held$units)
    lapply(seq_len(k), function(own) {
      list(test = which(folds == own), train = rows_apart(folds == own, held$clock))
    })
  }))
}

holdout_rows <- function(n, share, strata) {
  n_test <- min(max(round(share * n), 1), n - 1)
  sort(stratified_order(n, strata)[ceiling((seq_len(n_test) - runif(1)) * n / n_test)])
}

subsets_of <- function(n, q, n_splits) {
  if (q >= n) {
    levnet_abort("argument", "{.arg q} is {q}, which leaves none of the {n} rows to fit.")
  }
  total <- choose(n, q)
  if (is.null(n_splits) && total > max_splits) {
    levnet_abort("too_many_splits", c(
      "Leaving out {q} of {n} rows makes {format(total, big.mark = ',')} splits; the limit is
       100,000.",
      i = "Draw some of them with {.code leave_q_out({q}, n_splits = 1000)}, or use {.fn k_fold}."
    ))
  }
  if (total > max_splits) {
    return(replicate(n_splits, sort(sample.int(n, q)), simplify = FALSE))
  }
  all <- utils::combn(n, q, simplify = FALSE)
  if (isTRUE(n_splits < total)) all[sort(sample.int(total, n_splits))] else all
}

# Rows that the fit dropped take no part, and a row of a table brings all its observations.
listed_splits <- function(scheme, positions) {
  locate <- function(rows) observations_of(rows[rows %in% positions], positions)
  splits <- lapply(seq_along(scheme$test), function(k) {
    list(
      test = locate(scheme$test[[k]]), train = if (!is.null(scheme$train)) locate(scheme$train[[k]])
    )
  })
  splits <- Filter(function(split) length(split$test) > 0, splits)
  if (length(splits) == 0) {
    levnet_abort("argument", "No test row of the scheme is a row that the fit uses.")
  }
  splits
}

# The same scheme, for data that hold only the rows at `positions`.
restrict_scheme <- function(scheme, positions) {
  if (scheme$kind == "listed") {
    splits <- listed_splits(scheme, positions)
    train <- if (!is.null(scheme$train)) lapply(splits, `[[`, "train")
    return(new_scheme("listed", test = lapply(splits, `[[`, "test"), train = train))
  }
  scheme$strata <- scheme$strata[positions]
  scheme$groups <- scheme$groups[positions]
  scheme
}

label_integer64 <- function(value) {
  rlang::check_installed("bit64", "to read integer64 values.")
  as.character(value)
}
