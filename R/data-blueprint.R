# A blueprint says how any data become a model's inputs. It is learnt from a training set.

# lm()'s `xlevels`.
frame_levels <- function(frame) {
  terms <- attr(frame, "terms")
  inputs <- as.list(frame)[seq_len(length(attr(terms, "variables")) - 1)][-1]
  lapply(Filter(is_text, inputs), function(x) levels(as.factor(x)))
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
  mixtures <- Filter(length, lapply(which(!kept), mixture_columns, x, kept))
  list(names = colnames(x), assign = assign, kept = kept, limits = limits, mixtures = mixtures)
}

# The columns that have a constant sum with that `dropped` one, which comes last. Dummies that
# repeat a factor are no mixture, and neither is what too few rows make collinear.
mixture_columns <- function(dropped, x, kept) {
  earlier <- which(kept[seq_len(dropped)])
  if (length(earlier) >= nrow(x) || !has_three_values(column_of(x, dropped))) {
    return(NULL)
  }
  rows <- unique(round(seq(1, nrow(x), length.out = min(nrow(x), 20 * ncol(x)))))
  slopes <- qr.coef(qr(x[rows, earlier, drop = FALSE]), x[rows, dropped])
  parts <- c(earlier[which(abs(slopes + 1) < 1e-6)], dropped)
  totals <- rowSums(x[, parts, drop = FALSE])
  if (totals[1] > 0 && all(abs(totals / totals[1] - 1) < 1e-9)) unname(parts)
}

has_three_values <- function(values) any(values > min(values) & values < max(values))

# The dropped columns that the user may not know to be needless.
aliased_columns <- function(columns) {
  columns$names[setdiff(which(!as.logical(columns$kept)), unlist(columns$mixtures))]
}

# The columns that earlier ones do not explain, in lm()'s order of preference. lm()'s tolerance,
# 1e-7, would drop columns that are merely ill-conditioned; this one allows only for rounding.
independent_columns <- function(x, weights) {
  # A block at a time: the triangle of the rows so far stands for them.
  triangle <- NULL
  for (first in seq(1, nrow(x), by = 10000)) {
    rows <- first:min(first + 9999, nrow(x))
    triangle <- rbind(
      if (first > 1) qr.R(qr(triangle, tol = 0)),
      unname(x[rows, , drop = FALSE]) * sqrt(weights[rows])
    )
  }
  decomposition <- qr(triangle, tol = 1e-10)
  seq_len(ncol(x)) %in% decomposition$pivot[seq_len(decomposition$rank)]
}

warn_aliased <- function(names, n_rows, n_kept) {
  collinear <- "constant, or a linear combination of other columns"
  reason <- if (n_kept == n_rows) "{n_rows} row{?s} cannot determine more columns" else collinear
  levnet_warn("aliased", paste0("Dropped {.var {names}}: ", reason, "."))
}

# The model frame of new data.
apply_blueprint <- function(blueprint, newdata, na_action) {
  newdata <- check_new_data(newdata, input_names(blueprint), blueprint$data)
  # Spline bases refuse an empty input.
  if (is.data.frame(newdata) && nrow(newdata) == 0) {
    return(blueprint$model[0, , drop = FALSE])
  }
  if (needs_own_frame(blueprint, newdata)) {
    return(blueprint$model)
  }
  check_new_rows(blueprint, newdata)
  offset <- attr(blueprint$terms, "learnt_offset") %||% blueprint$call$offset
  new_model_frame(delete.response(blueprint$terms), newdata, blueprint$xlevels, offset, na_action)
}
