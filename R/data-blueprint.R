# A blueprint says how any data become a model's inputs. It is learnt from a training set.

# lm()'s `xlevels`.
frame_levels <- function(frame) {
  inputs <- .subset(frame, seq_len(length(attr(attr(frame, "terms"), "variables")) - 1)[-1])
  lapply(inputs[vapply(inputs, is_text, NA)], function(x) levels(as.factor(x)))
}

# What becomes of the columns of a model matrix: the term that each is `assign`ed to, which are
# `kept` as inputs, the `limits` of those, and any `mixtures`. `x` is the matrix on the rows that
# carry weight.
learn_columns <- function(x, weights, assign) {
  check_magnitudes(x, colnames(x))
  release_temporaries(x)
  kept <- independent_columns(x, weights)
  release_temporaries(x)
  limits <- vapply(which(kept), function(j) range(column_of(x, j)), numeric(2))
  mixtures <- find_mixtures(x, kept)
  list(names = colnames(x), assign = assign, kept = kept, limits = limits, mixtures = mixtures)
}

# For each dropped column that has a constant sum with earlier ones: those, and then itself. Dummies
# that repeat a factor are no mixture, and neither is what too few rows make collinear. No mixture
# has hundreds of components, whose QR would be slow.
find_mixtures <- function(x, kept) {
  dropped <- Filter(
    function(j) has_three_values(column_of(x, j)), which(!kept & cumsum(kept) < nrow(x))
  )
  if (length(dropped) == 0 || sum(kept) > 300) {
    return(list())
  }
  rows <- evenly(seq_len(nrow(x)), thresholds$sample_rows)
  normals <- column_relations(x[rows, , drop = FALSE], kept, dropped)
  Filter(length, lapply(asplit(normals, 2), mixture_parts, x, 1e-8))
}

# Scheffe's formula leaves out the intercept only because the mixture's components add up to it.
is_scheffe_mixture <- function(design, frame) {
  if (attr(attr(frame, "terms"), "intercept") == 1 || !all(is.finite(design))) {
    return(FALSE)
  }
  x <- cbind(1, design)
  length(learn_columns(x, rep(1, nrow(x)), NULL)$mixtures) > 0
}

has_three_values <- function(values) any(values > min(values) & values < max(values))

# The dropped columns that the user may not know to be needless.
aliased_columns <- function(columns) {
  columns$names[setdiff(which(!as.logical(columns$kept)), unlist(columns$mixtures))]
}

warn_aliased <- function(names, n_rows, n_kept) {
  collinear <- "constant, or a linear combination of other columns"
  reason <- if (n_kept == n_rows) "{n_rows} row{?s} cannot determine more columns" else collinear
  levnet_warn("aliased", paste0("Dropped {.var {names}}: ", reason, "."))
}

# The model frame of new data.
apply_blueprint <- function(blueprint, newdata, na_action) {
  blueprint <- unclass(blueprint)
  if (imputes(na_action)) {
    require_imputation(blueprint)
    na_action <- na.pass
  }
  newdata <- fill_new_data(blueprint, newdata)
  names <- input_names(blueprint)
  newdata <- check_new_data(newdata, names, blueprint$data)
  warn_renamed_columns(newdata, .subset(blueprint$data, names))
  # Spline bases refuse an empty input.
  if (is.data.frame(newdata) && nrow(newdata) == 0) {
    return(blueprint$model[0, , drop = FALSE])
  }
  if (needs_own_frame(blueprint, newdata)) {
    return(blueprint$model)
  }
  check_new_rows(blueprint, newdata)
  offset <- attr(blueprint$terms, "learnt_offset") %||% blueprint$call$offset
  shrunk <- names(blueprint[["columns"]][["shrunk"]])
  factors <- names(blueprint$xlevels)
  idle <- factors %in% if (length(factors) > 0) c(idle_variables(blueprint), shrunk)
  terms <- delete.response(blueprint$terms)
  frame <- new_model_frame(terms, newdata, blueprint$xlevels[!idle], offset, na_action)
  with_idle_levels(frame, blueprint$xlevels[idle], shrunk)
}

# The variables of a model frame that have no part in any column that was kept.
idle_variables <- function(blueprint) {
  factors <- attr(blueprint$terms, "factors")
  columns <- blueprint[["columns"]]
  if (length(factors) > 0 && !is.null(columns)) {
    used <- factors[, unique(columns$assign[columns$kept]), drop = FALSE]
    names(blueprint$model)[which(rowSums(used) == 0)]
  }
}

# A factor that the fit dropped moves no prediction, so a known level can stand for a new one. One
# that it `shrunk` has the rows of its new levels in the attribute `averaged`.
with_idle_levels <- function(frame, xlevels, shrunk) {
  for (name in names(xlevels)) {
    values <- as.character(frame[[name]])
    unseen <- !values %in% c(xlevels[[name]], NA)
    if (any(unseen)) {
      levnet_warn("new_level", c(
        "{.var {name}} has a level that the fit never saw in
         {name_rows(row.names(frame)[unseen])}.",
        i = if (name %in% shrunk) {
          "It gets the average of the known levels."
        } else {
          "The fit dropped {.var {name}}, so the predictions take it to have no effect."
        }
      ))
      if (name %in% shrunk) {
        attr(frame, "averaged") <- c(attr(frame, "averaged"), setNames(list(which(unseen)), name))
      }
      frame[[name]] <- replace(values, unseen, xlevels[[name]][1])
    }
  }
  frame
}
