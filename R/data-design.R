# From a model frame to the matrix of inputs.

# model.matrix() refuses a factor with one level. This codes it as a column of zeros, which is
# then dropped like any other constant.
code_constant_factors <- function(frame) {
  for (name in names(frame)) {
    column <- .subset2(frame, name)
    if (is.character(column) || length(attr(column, "levels")) == 1) {
      column <- as.factor(column)
      if (nlevels(column) == 1) {
        attr(column, "contrasts") <- matrix(0, 1, 1, dimnames = list(levels(column), ""))
      }
      frame[[name]] <- column
    }
  }
  frame
}

design_matrix <- function(frame, contrasts, xlevels = NULL) {
  for (name in names(xlevels)) {
    if (!identical(attr(.subset2(frame, name), "levels"), xlevels[[name]])) {
      frame[[name]] <- factor(frame[[name]], xlevels[[name]], exclude = NULL)
    }
  }
  frame <- code_constant_factors(frame)
  x <- with_levnet_errors(
    model.matrix(attr(frame, "terms"), frame, contrasts), "formula",
    "The formula gives no model matrix."
  )
  constant <- names(frame)[lengths(lapply(unclass(frame), attr, "levels")) == 1]
  coded <- attr(x, "contrasts")
  if (length(constant) > 0) {
    varying <- coded[setdiff(names(coded), constant)]
    attr(x, "contrasts") <- if (length(varying) > 0) varying
  }
  x
}

# For a coding that the user never sees, and that no option should change.
internal_design <- function(frame, xlevels = NULL) {
  rlang::local_options(contrasts = c("contr.treatment", "contr.poly"))
  design_matrix(frame, NULL, xlevels)
}

# The number of columns that each term will take, without building them.
term_widths <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  if (length(factors) == 0) {
    return(numeric())
  }
  columns <- as.list(frame)[seq_len(nrow(factors))]
  categorical <- vapply(columns, is_categorical, NA)
  full <- vapply(columns, function(x) if (is_categorical(x)) length(unique(x)) else NCOL(x), 0)
  # In `factors`, 1 means coded by contrasts and 2 by all the levels.
  used <- which(factors > 0, arr.ind = TRUE)
  widths <- pmax(full[used[, 1]] - (categorical[used[, 1]] & factors[used] == 1), 1)
  setNames(vapply(split(widths, used[, 2]), prod, 0), colnames(factors))
}
