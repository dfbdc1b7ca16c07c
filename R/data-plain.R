# The commonest data need nothing that model.frame() does, and it takes longer than a small fit.

is_plain_column <- function(column) {
  is.numeric(column) && is.null(attributes(column)) && is.finite(sum(column, 0))
}

# What read_frame() would give, for a formula that only adds up columns of finite numbers. NULL for
# anything else.
read_plain_rows <- function(formula, data, na_action) {
  usual <- identical(na_action, "na.omit") || identical(na_action, na.omit)
  if (!usual || !is.data.frame(data) || !is.name(formula[[2]]) || anyDuplicated.default(names(data))) {
    return(NULL)
  }
  words <- all.names(formula)
  names <- words[words != "~" & words != "+"]
  n <- .row_names_info(data, 2L)
  columns <- .subset(data, names)
  if (n == 0 || anyDuplicated.default(names) || !all(vapply(columns, is_plain_column, NA))) {
    return(NULL)
  }
  terms <- terms.formula(formula)
  # Another name would be deparsed within backticks.
  if (!identical(attr(terms, "term.labels"), names[-1])) {
    return(NULL)
  }
  environment(terms) <- new.env(parent = topenv(environment(formula)))
  attr(terms, "predvars") <- attr(terms, "variables")
  attr(terms, "dataClasses") <- `names<-`(rep("numeric", length(names)), names)
  shape <- list(names = names, class = "data.frame", row.names = .row_names_info(data, 0L))
  list(
    terms = terms, model = `attributes<-`(columns, c(shape, list(terms = terms))),
    data = `attributes<-`(columns, replace(shape, "row.names", list(row.names.data.frame(data)))),
    rows = seq_len(n), n_given = n, na.action = NULL
  )
}
