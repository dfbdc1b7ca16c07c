# From the observations of a table back to its rows. Every result with a value per row passes
# through naresid() or napredict(), so a table's layout is its fit's `na.action`. Removing that, or
# giving it the class "omit" as sandwich does, leaves an ordinary fit to the observations.

# As any na.action, it numbers the rows that were dropped for missing values. Its attributes are the
# `rows` of the table that results show, their `labels`, and the `first` observation of each.
# `observed` is the row of each observation that was kept.
table_layout <- function(table, observed, variables, kind) {
  chosen <- table$chosen
  complete <- do.call(complete.cases, c(list(table$counts), unname(Filter(is.atomic, variables))))
  kept <- chosen %in% c(observed, which(table$counts == 0 & complete))
  rows <- if (kind == "exclude") chosen else chosen[kept]
  structure(
    setNames(which(!kept), table$labels[chosen[!kept]]), rows = rows, labels = table$labels[rows],
    first = match(rows, observed), class = c("levnet_layout", kind)
  )
}

is_table <- function(fit) inherits(fit$na.action, "levnet_layout")

# Whether the user has said that equal rows are separate observations, and so are no copies.
declares_repeats <- function(fit) is_table(fit) && anyDuplicated(fit$rows) > 0

# The fit whose results have a value for each observation.
as_observations <- function(fit) {
  if (is_table(fit)) {
    fit[c("na.action", "table")] <- NULL
  }
  `class<-`(fit, setdiff(class(fit), "levnet_table"))
}

#' @export
naresid.levnet_layout <- function(omit, x, ...) {
  if (is.null(x)) {
    return(NULL)
  }
  values <- take(x, attr(omit, "first"))
  labels <- attr(omit, "labels")
  values <- if (is.matrix(x)) `rownames<-`(values, labels) else setNames(values, labels)
  structure(values, constant = attr(x, "constant"))
}

#' @export
napredict.levnet_layout <- function(omit, x, ...) naresid.levnet_layout(omit, x)

#' @export
naprint.levnet_layout <- function(x, ...) {
  paste(count_of(length(x), "row"), "of the table dropped for missing values")
}

# For each row that results show, its first observation among those that are `used`.
first_used <- function(fit, used) {
  layout <- fit$na.action
  setNames(match(attr(layout, "rows"), fit$rows[used]), attr(layout, "labels"))
}

# The name of each observation's row.
table_row_labels <- function(fit) {
  attr(fit$na.action, "labels")[match(fit$rows, attr(fit$na.action, "rows"))]
}

# A row for each observation, with the table's other columns too if `env` can find the table.
observed_data <- function(fit, env) {
  table <- if_possible(eval(fit$call$data, env))
  others <- if (is.data.frame(table) && nrow(table) == fit$n_given) {
    .subset(table, setdiff(names(table), names(fit$data)))
  }
  take_rows(c(fit$data, lapply(others, take, fit$rows)), seq_along(fit$rows), row.names(fit$data))
}
