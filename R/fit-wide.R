# Which data are wide, and what is done with their columns.

wide_rules <- list(
  least_inputs = 20, # with fewer, a decay for each input does as well as any basis,
  least_share = 1 / 3, # and so it does with three rows to an input
  least_rows = 5, # fewer cannot tell one basis from another
  dummy_share = 1 / 4, # of the rows: more dummies than this go into the components
  most_columns = 20000, # a network's covariance root has a row for each weight on each column
  most_rank = 1500 # the components cost the cube of the rows or the columns, whichever are fewer
)

# Whether the columns are many for the rows, and the specification leaves a way to keep them all.
# A factor or a spline is one input, and an interaction counts only towards outnumbering the rows.
has_wide_frame <- function(frame, specification) {
  widths <- term_widths(frame)
  n <- sum((frame_weights(frame) %||% rep(1, nrow(frame))) > 0)
  if (sum(widths) < min(n, wide_rules$least_inputs) || asks_for_lm(specification)) {
    return(FALSE)
  }
  is_one <- function(column) is_categorical(column) || inherits(column, c("basis", "poly"))
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  single <- vapply(frame[seq_len(nrow(factors))], is_one, NA)
  inputs <- replace(widths, colSums(factors[single, , drop = FALSE]) > 0, 1)
  nearly <- max(wide_rules$least_inputs, wide_rules$least_share * n)
  many <- sum(inputs) >= n || sum(inputs[attr(terms, "order") == 1]) >= nearly
  many && n >= wide_rules$least_rows
}

# A quadratic surface that is asked for has its own way with spare terms.
asks_for_lm <- function(specification) {
  linear <- identical(specification$size, 0L) && !isTRUE(specification[["as_candidate"]])
  (linear && specification$decay %in% c("auto", 0)) || identical(specification$degree, 2L)
}

# As learn_columns(), but only the columns that never vary are dropped.
wide_columns <- function(x, assign) {
  check_magnitudes(x, colnames(x))
  limits <- vapply(seq_len(ncol(x)), function(j) range(column_of(x, j)), numeric(2))
  varies <- limits[2, ] - limits[1, ] > 1e-10 * pmax(abs(limits[1, ]), abs(limits[2, ]))
  constants <- which(!varies & limits[1, ] != 0)
  kept <- replace(varies, utils::head(constants, 1), TRUE)
  list(
    names = colnames(x), assign = assign, kept = kept, limits = limits[, kept, drop = FALSE],
    mixtures = list()
  )
}

# A predictor's `wide`. It is `exact` where the cost to minimise is given: then the only basis is
# the whole one. `own` lists the columns that every basis must keep as they are, and `dummies` those
# of factors, which stay beside the components.
plan_wide <- function(setup, columns) {
  factors <- attr(setup$terms, "factors")
  categorical <- vapply(setup$model[seq_len(nrow(factors))], is_categorical, NA)
  of_factors <- which(colSums(factors[!categorical, , drop = FALSE] != 0) == 0)
  dummies <- which(columns$assign[columns$kept] %in% of_factors)
  few <- length(dummies) <= wide_rules$dummy_share * count_used(setup)
  list(
    exact = gives_cost(setup$specification), own = which(kept_signs(columns) != 0),
    dummies = if (few) dummies
  )
}

# A number for the decay, a plain ridge regression, or a start in the columns.
gives_cost <- function(specification) {
  decay <- specification$decay
  ridge <- identical(specification$size, 0L) && decay %in% c("evidence", "loo")
  ridge || (is.numeric(decay) && decay > 0) || !is.null(specification$start)
}

check_wide_size <- function(n_rows, n_columns) {
  if (n_columns > wide_rules$most_columns || min(n_rows, n_columns) > wide_rules$most_rank) {
    levnet_abort("too_large", c(
      "The data have {n_rows} rows and {n_columns} columns.",
      x = "Wide data may have {wide_rules$most_columns} columns, and their rows or their columns
           must be no more than {wide_rules$most_rank}.",
      i = "Leave columns out, or average neighbouring ones."
    ))
  }
}

# The columns that the solver may have to fit at once.
count_solver_columns <- function(frame, specification) {
  count <- sum(term_widths(frame))
  if (!has_wide_frame(frame, specification)) {
    return(count + 1)
  }
  check_wide_size(nrow(frame), count)
  min(count, if (gives_cost(specification)) nrow(frame) else max(policy$component_ladder)) + 1
}

member_bases <- function(fit) {
  lapply(fit$minima, function(minimum) numbered_basis(minimum[["basis"]], fit$predictor))
}

# Whether the response helped to choose the inputs.
has_chosen_inputs <- function(fit) any(vapply(member_bases(fit), sees_response, NA))
