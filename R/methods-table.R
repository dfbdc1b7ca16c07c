# What a fit to a table adds: predictions for its empty rows, those of frequency 0. They took no
# part in the fit, so they are new data.

#' @export
fitted.levnet_table <- function(object, ...) {
  fill_empty_rows(NextMethod(), object, function(rows) {
    suppressWarnings(predict(object, take(object$table$data, rows)))
  })
}

#' @export
predict.levnet_table <- function(object, newdata = NULL, ...) {
  if (!is.null(newdata) || !is_table(object)) {
    return(NextMethod())
  }
  object <- open_fit(object)
  shown <- attr(object$na.action, "rows")
  arguments <- list(...)
  predict_rows <- function(newdata, rows, own = NULL) {
    plain <- `class<-`(object, setdiff(class(object), "levnet_table"))
    theirs <- arguments_of_rows(arguments, rows, length(shown))
    rlang::exec(predict, plain, newdata, !!!theirs, !!!own)
  }
  fill_empty_rows(predict_rows(NULL, match(object$rows, shown)), object, function(rows) {
    given <- object$table$arguments
    weights <- if (is.null(given$known_sd)) given$weights[rows] else 1 / given$known_sd[rows]^2
    own <- if (!"weights" %in% names(arguments)) list(weights = weights)
    # Not every family's method takes weights, and any other unused argument has had its warning.
    suppressWarnings(
      predict_rows(take(object$table$data, rows), rows, own),
      classes = "levnet_warning_unused_argument"
    )
  })
}

#' @export
simulate.levnet_table <- function(object, nsim = 1, seed = NULL, ...) {
  simulate(as_observations(open_fit(object)), nsim, seed, ...)
}

# `compute` gives the like of `values` for some of their rows. It is not asked about a level that
# no observation has, nor where a term looks at other rows.
fill_empty_rows <- function(values, fit, compute) {
  rows <- if (is_table(fit) && length(unmovable_terms(fit)) == 0) which(fit$table$frequencies == 0)
  filling <- if (length(rows) > 0) {
    unless_refused({
      rows <- rows[has_known_levels(fit, take(fit$table$data, rows))]
      if (length(rows) > 0) compute(rows)
    })
  }
  if (is.null(filling)) values else replace_rows(values, rows, filling)
}

has_known_levels <- function(fit, data) {
  data <- fill_new_data(fit, data)
  frame <- suppressWarnings(new_model_frame(delete.response(fit$terms), data, NULL, NULL, na.pass))
  known <- Map(`%in%`, frame[names(fit$xlevels)], fit$xlevels)
  Reduce(`&`, known, complete.cases(frame, seq_len(nrow(data))))
}

replace_rows <- function(values, rows, filling) {
  if (is.list(values)) {
    parts <- setdiff(names(values), c("df", "residual.scale"))
    values[parts] <- Map(replace_rows, values[parts], list(rows), filling[parts])
  } else if (is.matrix(values)) {
    values[rows, ] <- filling
  } else {
    values[rows] <- filling
  }
  values
}

describe_table <- function(fit) {
  if (is_table(fit)) {
    used <- fit$rows[weighted_rows(fit)]
    paste(count_of(length(used), "observation"), "in", count_of(length(unique(used)), "row"))
  }
}
