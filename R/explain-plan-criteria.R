# What makes one plan better than another. A criterion has
#   features   from settings to a row of numbers each
#   exchange   from those of some candidates and a design among them, to a better design
#   value      from a design to the logarithm of its efficiency, up to a constant
#   least      the fewest runs
#   radii      the steps, as shares of the ranges, by which runs are moved off the candidates
#   kicks      whether to try other starts, and the values of the lattice
#   notes      from a design to what the user should know of it

plan_criterion <- function(model, start, space, candidates, block) {
  if (!is.null(start) && !inherits(model, "formula")) {
    levnet_abort("argument", "{.arg start} needs a formula as {.arg model}.")
  }
  if (inherits(model, "formula")) {
    terms <- if (is.null(start)) formula_terms else gradient_terms
    return(
      determinant_criterion(terms(model, start, space, candidates), space, candidates, block, TRUE)
    )
  }
  model <- check_choice(model, c("linear", "quadratic", "space"))
  if (model == "space") {
    return(filling_criterion(space, candidates, length(block)))
  }
  criterion <- determinant_criterion(
    polynomial_terms(space, model), space, candidates, block, FALSE
  )
  notes <- criterion$notes
  criterion$notes <- function(x) {
    c(notes(x), if (model == "linear") "A plan for a plane does not estimate curvature.")
  }
  criterion
}

# Each of these gives a function from settings to the columns of the model.
polynomial_terms <- function(space, model) {
  numbers <- c(names(space$lower), names(Filter(is.numeric, space$levels)))
  pairs <- which(
    upper.tri(diag(length(numbers)), diag = TRUE) & model == "quadratic", arr.ind = TRUE
  )
  labels <- ifelse(
    pairs[, 1] == pairs[, 2], paste0(numbers[pairs[, 1]], "^2"),
    paste0(numbers[pairs[, 1]], ":", numbers[pairs[, 2]])
  )
  check_plan_size(length(numbers) + nrow(pairs))
  function(x) {
    z <- unit_settings(space, x)
    dummies <- lapply(setdiff(colnames(z), numbers), function(name) {
      levels <- seq_along(space$levels[[name]])[-1]
      `colnames<-`(outer(z[, name], levels, `==`), paste0(name, space$levels[[name]][levels]))
    })
    z <- 2 * z[, numbers, drop = FALSE] - 1
    products <- `colnames<-`(z[, pairs[, 1], drop = FALSE] * z[, pairs[, 2], drop = FALSE], labels)
    do.call(cbind, c(list(`(Intercept)` = 1, z), dummies, list(products)))
  }
}

check_plan_size <- function(count) {
  if (count > 300) {
    levnet_abort("too_large", "The model has over {count - 1} parameters, and a plan may have 300.")
  }
}

# With allowed numbers as shares of their range too.
unit_settings <- function(space, x) {
  colnames(x) <- c(names(space$lower), names(space$levels))
  for (name in names(Filter(is.numeric, space$levels))) {
    values <- space$levels[[name]]
    x[, name] <- (values[x[, name]] - values[1]) / diff(range(values))
  }
  x
}

on_inputs <- function(expr) {
  suppressWarnings(with_levnet_errors(expr, "formula", "`model` cannot be evaluated on `inputs`."))
}

formula_terms <- function(model, start, space, candidates) {
  rows <- space_rows(space, candidates)
  model <- rlang::new_formula(NULL, rlang::f_rhs(model), environment(model))
  unknown <- Filter(
    function(name) is.function(get0(name, environment(model), ifnotfound = c)), all.vars(model)
  )
  unknown <- setdiff(unknown, c(".", names(rows)))
  if (length(unknown) > 0) {
    levnet_abort("formula", c(
      "{.arg model} has {.var {unknown}}, which {?is/are} not among the {.arg inputs}.",
      i = "Give guesses of any parameters in {.arg start}."
    ))
  }
  terms <- on_inputs(attr(model.frame(model, rows, na.action = na.pass), "terms"))
  function(x) {
    on_inputs(model.matrix(terms, model.frame(terms, space_rows(space, x), na.action = na.pass)))
  }
}

# The Jacobian at the guesses, by central differences.
gradient_terms <- function(model, start, space, candidates) {
  start <- as_start_list(start)
  idle <- c(setdiff(names(start), all.vars(model)), intersect(names(start), names(space$held)))
  if (length(idle) > 0) {
    levnet_abort(
      "start",
      "{.arg start} names {.var {idle}}, which {?is no parameter/are no parameters} of the model."
    )
  }
  indices <- parameter_indices(rlang::f_rhs(model), names(start))
  start <- parameter_skeleton(names(start), indices, start, model, space_rows(space, candidates))
  theta <- unlist(start)
  steps <- 1e-5 * (abs(theta) + (theta == 0))
  function(x) {
    rows <- space_rows(space, x)
    at <- function(j, sign) {
      moved <- utils::relist(replace(theta, j, theta[j] + sign * steps[j]), start)
      on_inputs(
        rep_len(as.double(eval(rlang::f_rhs(model), c(moved, rows), environment(model))), nrow(x))
      )
    }
    slopes <- lapply(seq_along(theta), function(j) (at(j, 1) - at(j, -1)) / (2 * steps[j]))
    `colnames<-`(bind_columns(slopes, nrow(x)), names(theta))
  }
}

# D-optimality. The features are the estimable terms, made orthonormal over the candidates, which
# changes no design's rank among the others.
determinant_criterion <- function(terms, space, candidates, block, fine) {
  sample <- terms(candidates)
  check_plan_size(ncol(sample))
  finite <- is.finite(rowSums(sample))
  sample <- sample[finite, , drop = FALSE]
  decomposition <- qr(sample)
  kept <- decomposition$pivot[seq_len(decomposition$rank)]
  if (length(kept) == 0) {
    levnet_abort(
      "formula", "The model is not finite, or has no slope, anywhere within {.arg inputs}."
    )
  }
  inverse <- backsolve(qr.R(decomposition), diag(length(kept)), length(kept)) * sqrt(nrow(sample))
  least <- length(kept) + max(block) - 1
  mixture <- length(equalities(space)) > 0
  features <- function(x) terms(x)[, kept, drop = FALSE] %*% inverse
  list(
    features = features, least = least,
    value = function(x) {
      rows <- features(x)
      if (!all(is.finite(rows))) {
        return(-Inf)
      }
      exchange_determinant(rows, seq_along(block), block, integer(), 0)$value
    },
    # Three levels to an input are easier to run, so a polynomial's runs move only for a real gain.
    exchange = function(features, design, free) {
      exchange_determinant(features, design, block, free, if (fine) 1e-7 else 1e-3)
    },
    radii = 2^-(if (fine || length(space$rules) > 0) 2:20 else 2:4), kicks = TRUE,
    notes = function(x) {
      c(
        if (!all(finite)) {
          "The model is not finite at some settings, and runs may crowd there. Check the ranges."
        },
        if (length(kept) < ncol(sample)) {
          paste0(
            "No design can tell ", list_some(colnames(sample)[-kept], 8), " from the other terms",
            if (mixture) ", since the constraint ties the inputs together", "."
          )
        },
        if (nrow(x) == least) {
          "The model will meet every run, so nothing will show the size of the noise."
        } else if (max(number_settings(round(cbind(x, block), 4))) <= least) {
          "No run is left to test the model: `checks` sets some aside."
        }
      )
    }
  )
}

# Fedorov's exchange, a run at a time. `design` has the row of `features` that each run takes, and
# the `free` runs may change theirs. Its `value` is log det(F'F) for each parameter. Putting x in
# the place of y multiplies the determinant by (1 + d(x, x)) (1 - d(y, y)) + d(x, y)^2.
exchange_determinant <- function(features, design, block, free, least_gain) {
  dummies <- diag(max(block))[, -1, drop = FALSE]
  own <- seq_len(ncol(features))
  row_of <- function(run, choice = design[run]) c(features[choice, ], dummies[block[run], ])
  information <- function() {
    rows <- cbind(features[design, , drop = FALSE], dummies[block, , drop = FALSE])
    crossprod(rows) + diag(1e-6, ncol(rows))
  }
  # d(x, a) for every candidate x, were it in that block.
  across <- function(pull, k) drop(features %*% pull[own]) + sum(dummies[k, ] * pull[-own])
  for (pass in seq_len(policy$most_rounds)) {
    before <- design
    for (k in unique(block[free])) {
      inverse <- chol2inv(chol(information()))
      rows <- cbind(features, dummies[rep(k, nrow(features)), , drop = FALSE])
      variances <- rowSums((rows %*% inverse) * rows)
      for (run in free[block[free] == k]) {
        shared <- across(drop(inverse %*% row_of(run)), k)
        gains <- (1 + variances) * (1 - variances[design[run]]) + shared^2
        best <- which.max(gains)
        if (gains[best] < 1 + least_gain) next
        for (change in list(list(row_of(run, best), 1), list(row_of(run), -1))) {
          pull <- drop(inverse %*% change[[1]])
          weight <- change[[2]] / (1 + change[[2]] * sum(pull * change[[1]]))
          variances <- variances - weight * across(pull, k)^2
          inverse <- inverse - weight * tcrossprod(pull)
        }
        design[run] <- best
      }
    }
    if (identical(design, before)) break
  }
  list(design = design, value = c(determinant(information())$modulus) / length(row_of(1)))
}

filling_rules <- list(
  rate = 3, # at which the likeness of two runs falls along a range
  pull = 0.8 # at 1 the runs are uniform; less moves them outwards, where a model errs most
)

# Hickernell's discrepancy: the runs are to be unlike each other, and like the region as a whole.
# Likeness is a product over the inputs, with a constant in each factor, so every few of the inputs
# are filled evenly too.
filling_criterion <- function(space, candidates, n) {
  ranges <- seq_along(space$lower)
  counts <- c(1 + 0 * ranges, lengths(space$levels))
  nominal <- c(logical(length(ranges)), !vapply(space$levels, is.numeric, NA))
  likeness <- function(features, point) {
    product <- 1
    for (j in seq_along(point)) {
      gaps <- abs(column_of(features, j) - point[j])
      product <- product * (1 + exp(-filling_rules$rate * if (nominal[j]) pmin(gaps, 1) else gaps))
    }
    product
  }
  region <- t(t(spread_points(4000, length(counts))) * counts)
  region[, counts > 1] <- ceiling(region[, counts > 1])
  inside <- take(region, keeps_rules(space, space_rows(space, region)))
  region <- if (nrow(inside) >= 100) inside else inner_points(space, candidates, 1000)
  # Rules may leave only a part of a range, so gaps are shares of an even spread with the same sd.
  widths <- rep(1, length(counts))
  if (length(space$rules) > 0) {
    widths[ranges] <- pmax(sqrt(12) * apply(region[, ranges, drop = FALSE], 2, sd), 1e-9)
  }
  features <- function(x) t(t(unit_settings(space, x)) / widths)
  region <- asplit(features(utils::head(region, min(max(4 * n, 500), 1000))), 1)
  exchange <- function(features, design, free) {
    pull <- (n - 1) * filling_rules$pull * mean_over(region, function(point) {
      likeness(features, point)
    })
    near <- bind_columns(
      lapply(design, function(row) likeness(features, features[row, ])), nrow(features)
    )
    total <- rowSums(near) - pull
    for (run in c(free, free)) {
      total <- total - near[, run]
      design[run] <- which.min(total)
      near[, run] <- likeness(features, features[design[run], ])
      total <- total + near[, run]
    }
    list(design = design, value = 0)
  }
  list(
    features = features, exchange = exchange, least = 2,
    value = function(x) 0, radii = rep(2^-(1:3), 3), kicks = FALSE, notes = function(x) NULL
  )
}
