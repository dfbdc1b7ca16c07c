# A model written as an R expression in parameters and variables. `skeleton` is a named list with
# the shape of each parameter, and theta is its unlisted form.

parameter_positions <- function(skeleton) {
  counts <- lengths(skeleton)
  Map(seq.int, cumsum(counts) - counts + 1L, cumsum(counts))
}

is_indexed_parameter <- function(expr, parameters) {
  rlang::is_call(expr, c("[", "[["), n = 2) &&
    is.name(expr[[2]]) && as.character(expr[[2]]) %in% parameters &&
    !any(all.vars(expr[[3]]) %in% parameters)
}

# Rewrites an expression so that deriv() can take it. Each part that is free of parameters, and
# each element such as a[g], becomes a symbol. `parts` holds what the symbols stand for.
isolate_parameters <- function(expr, parameters) {
  parts <- list()
  rewrite <- function(expr) {
    if (!is.call(expr)) {
      return(expr)
    }
    if (is_indexed_parameter(expr, parameters) || !any(all.vars(expr) %in% parameters)) {
      symbol <- paste0(".part", length(parts) + 1)
      parts[[symbol]] <<- expr
      return(as.name(symbol))
    }
    # deriv() would ignore a mean and a standard deviation, and give a wrong answer.
    if (length(expr) > 2 && deparse1(expr[[1]]) %in% c("pnorm", "dnorm")) {
      stop("deriv() knows only the standard normal distribution.")
    }
    as.call(c(expr[[1]], lapply(as.list(expr)[-1], rewrite)))
  }
  list(expr = rewrite(expr), parts = parts)
}

# A model of these alone needs no rewriting.
plain_functions <- c("+", "-", "*", "/", "^", "(", "exp", "sqrt", "sin", "cos", "atan", "tanh")

# deriv()'s code, cut down to the derivatives: filling in its named array costs more than they do.
gradient_expression <- function(expr, names) {
  steps <- as.list(deriv(expr, names)[[1]])[-1]
  targets <- vapply(steps, function(step) all.names(step, max.names = 2)[2], "")
  partials <- lapply(steps[which(targets == "[")], `[[`, 3)
  shared <- steps[which(startsWith(targets, ".expr"))]
  as.call(c(quote(`{`), shared, as.call(c(cbind, partials, deparse.level = 0))))
}

# NULL if deriv() cannot do it. Otherwise the isolated expression, its `gradient`, and for each of
# its unknowns the position in theta that it stands for: one, or one for each row.
differentiate <- function(rhs, skeleton, positions, data_env) {
  parameters <- names(skeleton)
  if_possible({
    plain <- all(all.names(rhs) %in% c(plain_functions, all.vars(rhs)))
    isolated <- if (plain) list(expr = rhs, parts = list()) else isolate_parameters(rhs, parameters)
    indexed <- vapply(isolated$parts, is_indexed_parameter, NA, parameters)
    whole <- positions[intersect(parameters, all.vars(isolated$expr))]
    stopifnot(lengths(whole) == 1)
    unknowns <- c(whole, lapply(isolated$parts[indexed], function(element) {
      eval(element, Map(replace, skeleton, TRUE, positions), data_env)
    }))
    list(
      expr = isolated$expr, gradient = gradient_expression(isolated$expr, names(unknowns)),
      unknowns = unknowns, direct = !any(indexed) && length(unknowns) == sum(lengths(skeleton)),
      env = list2env(lapply(isolated$parts[!indexed], eval, data_env), parent = data_env)
    )
  })
}

symbolic_jacobian <- function(symbolic, theta, n) {
  unknowns <- symbolic$unknowns
  elements <- function(position) theta[position]
  values <- if (symbolic$direct) replace(unknowns, TRUE, theta) else lapply(unknowns, elements)
  partials <- eval(symbolic$gradient, values, symbolic$env)
  if (symbolic$direct && length(partials) == n * length(theta)) {
    dimnames(partials) <- NULL
    return(partials)
  }
  jacobian <- matrix(0, n, length(theta))
  for (k in seq_along(unknowns)) {
    cells <- seq_len(n) + n * (unknowns[[k]] - 1)
    known <- !is.na(cells)
    jacobian[cells[known]] <- jacobian[cells[known]] + rep_len(partials[, k], n)[known]
  }
  jacobian
}

# The parameters in which the model is linear, all together.
linear_parameters <- function(symbolic) {
  linear <- character()
  owners <- lapply(symbolic$unknowns, unique)
  for (name in names(symbolic$unknowns)) {
    twins <- names(owners)[vapply(owners, function(owned) any(owned %in% owners[[name]]), NA)]
    used <- unlist(lapply(twins, function(twin) all.vars(D(symbolic$expr, twin))))
    if (!any(used %in% c(linear, twins))) {
      linear <- c(linear, name)
    }
  }
  sort(unique(unlist(owners[linear])))
}

# The model's values and Jacobian on the rows of `data`, as functions of theta.
formula_functions <- function(formula, skeleton, data) {
  n <- nrow(data)
  rhs <- formula[[length(formula)]]
  data_env <- list2env(data, parent = environment(formula))
  positions <- parameter_positions(skeleton)
  symbolic <- suppressWarnings(differentiate(rhs, skeleton, positions, data_env))

  scalars <- all(lengths(skeleton) == 1) && is.null(unlist(lapply(skeleton, attributes)))
  values <- function(theta) {
    if (n == 0) {
      return(numeric())
    }
    if (scalars) {
      skeleton[] <- theta
    } else {
      for (k in seq_along(positions)) {
        skeleton[[k]][] <- theta[positions[[k]]]
      }
    }
    result <- eval(rhs, skeleton, data_env)
    if (!(is.numeric(result) || is.logical(result)) || !length(result) %in% c(1, n)) {
      stop("It gives ", length(result), " values of type ", typeof(result), " for ", n, " rows.")
    }
    rep_len(as.double(result), n)
  }
  jacobian <- function(theta) {
    result <- if (!is.null(symbolic)) symbolic_jacobian(symbolic, theta, n)
    result <- result %||% matrix(NaN, n, length(theta))
    # A symbolic derivative can be 0 * Inf where the true one is finite, as for x^b at x = 0.
    if (!all(is.finite(result))) {
      for (j in which(colSums(!is.finite(result)) > 0)) {
        missing <- !is.finite(result[, j])
        result[missing, j] <- numerical_derivative(values, theta, j)[missing]
      }
    }
    result
  }
  list(values = values, jacobian = jacobian, symbolic = symbolic)
}
