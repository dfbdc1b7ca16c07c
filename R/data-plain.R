# The commonest data need nothing that model.frame() does, and it takes longer than a small fit.

is_plain_column <- function(column) {
  is.numeric(column) && is.null(attributes(column)) && is.finite(sum(column, 0))
}

# The terms, as model.frame() would leave them, of a formula that only adds up variables. NULL for
# any other.
plain_terms <- keeping_latest(function(call) {
  words <- all.names(call)
  names <- words[words != "~" & words != "+"]
  is_sum <- is.name(call[[2]]) && !anyDuplicated(names) && all(names %in% all.vars(call))
  terms <- if (is_sum && !"." %in% names) if_possible(terms(eval(call)))
  # Another name would be deparsed within backticks.
  if (!is.null(terms) && identical(attr(terms, "term.labels"), names[-1])) {
    classes <- setNames(rep("numeric", length(names)), names)
    environment(terms) <- baseenv()
    structure(terms, predvars = attr(terms, "variables"), dataClasses = classes)
  }
})

# What read_frame() would give, for such a formula and columns of finite numbers. NULL for anything
# else.
read_plain_rows <- function(formula, data, na_action) {
  usual <- identical(na_action, "na.omit") || identical(na_action, na.omit)
  terms <- if (usual && inherits(data, "data.frame")) plain_terms(`attributes<-`(formula, NULL))
  if (is.null(terms)) {
    return(NULL)
  }
  names <- names(attr(terms, "dataClasses"))
  n <- .row_names_info(data, 2L)
  columns <- .subset(data, names)
  usable <- n > 0 && sum(names(data) %in% names) == length(names)
  for (column in columns) {
    usable <- usable && is_plain_column(column)
  }
  if (!usable) {
    return(NULL)
  }
  environment(terms) <- new.env(parent = topenv(environment(formula)))
  shape <- list(names = names, class = "data.frame", row.names = .row_names_info(data, 0L))
  frame <- `attributes<-`(columns, c(shape, list(terms = terms)))
  shape$row.names <- as.character(attr(data, "row.names"))
  list(
    terms = terms, model = frame, data = `attributes<-`(columns, shape), rows = seq_len(n),
    n_given = n, na.action = NULL
  )
}
