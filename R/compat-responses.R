# The tables of a fit with several responses.

stack_responses <- function(fit, describe, ...) {
  tables <- lapply(each_response(fit, describe, ...), as.data.frame)
  columns <- Reduce(intersect, lapply(tables, names))
  response <- rep(names(tables), vapply(tables, nrow, 0))
  as_tidy(cbind(response, do.call(rbind, unname(lapply(tables, `[`, columns)))))
}

#' @export
tidy.levnet_responses <- function(x, ...) stack_responses(x, tidy, ...)

#' @export
glance.levnet_responses <- function(x, ...) stack_responses(x, glance, ...)

#' @export
augment.levnet_responses <- function(x, ...) {
  tables <- each_response(x, function(fit) as.list(augment(fit, ...)))
  is_added <- function(table) startsWith(names(table), ".") & names(table) != ".rownames"
  given <- do.call(c, unname(lapply(tables, function(table) table[!is_added(table)])))
  added <- Map(tables, names(tables), f = function(table, name) {
    setNames(table, paste0(names(table), ".", name))[is_added(table)]
  })
  columns <- c(given[!duplicated(names(given))], do.call(c, unname(added)))
  as_tidy(structure(columns, class = "data.frame", row.names = seq_len(NROW(columns[[1]]))))
}

# New rows come once for each response.
#' @export
augment.levnls_system <- function(x, ..., newdata = NULL) {
  fit <- open_fit(x)
  if (is.null(newdata)) {
    return(augment(fit, ...))
  }
  given <- with_coming_runs(fit, newdata)
  tables <- lapply(response_fits(given$fit), function(view) {
    as.data.frame(augment(given$fit, ..., newdata = fill_new_data(view, given$newdata)))
  })
  as_tidy(do.call(rbind, unname(tables)))
}
