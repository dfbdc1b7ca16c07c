# Factors of many levels, whose effects the default search shrinks towards their average. A
# blueprint's `columns` list the kept columns of each as `shrunk`.

# Beyond this many levels a factor has random offsets in place of dummies, at a cost that grows only
# as fast as the levels do.
most_dummy_levels <- 100

shrinks_levels <- function(specification) {
  is.null(specification$size %||% specification$start) && identical(specification$decay, "auto")
}

# The variables that are a term by themselves, and have no part in any other.
main_effects <- function(terms) {
  factors <- attr(terms, "factors")
  variables <- as.list(attr(terms, "variables"))[-1]
  alone <- if (length(factors) > 0) {
    which(rowSums(factors > 0) == 1 & rownames(factors) %in% colnames(factors))
  }
  setNames(variables[alone], names(alone))
}

shrunk_columns <- function(frame, columns) {
  terms <- attr(frame, "terms")
  labels <- names(main_effects(terms))
  places <- match(labels, rownames(attr(terms, "factors")))
  shrunk <- lapply(setNames(match(labels, labels(terms)), names(frame)[places]), function(term) {
    which(columns$assign[columns$kept] == term)
  })
  shrunk <- shrunk[vapply(.subset(frame, places), is_text, NA) & lengths(shrunk) >= few_levels]
  if (length(shrunk) > 0 && attr(terms, "intercept") == 1) shrunk
}

# The names of the main effects that are columns of `data` with too many levels for dummies.
crowded_factors <- function(formula, data) {
  is_crowded <- function(x) {
    is_text(x) && is.null(misread_number(x)) && may_be_groups(x, most_dummy_levels + 1)
  }
  crowded <- names(Filter(is_crowded, if (is.list(data)) data))
  if (length(crowded) > 0) {
    intersect(crowded, as.character(Filter(is.name, main_effects(terms(formula, data = data)))))
  }
}

# The inputs `x` with the mean dummies in the `rows` whose level of each shrunk factor is new.
with_average_levels <- function(x, rows, blueprint) {
  for (name in names(rows)) {
    columns <- blueprint$columns$shrunk[[name]]
    means <- colMeans(training_columns(blueprint, columns))
    x[rows[[name]], columns] <- rep(means, each = length(rows[[name]]))
  }
  x
}

training_columns <- function(blueprint, columns) {
  design <- design_matrix(blueprint$model, blueprint$contrasts, blueprint$xlevels)
  design[weighted_rows(blueprint), which(blueprint$columns$kept)[columns], drop = FALSE]
}
