# From an R expression to the few operations that every language has.

inexpressible <- function(what) rlang::signal("", "levnet_inexpressible", what = what)

# `variables` are the data's columns. Functions in `env` that hide R's own are not R's.
lower <- function(expr, variables, env) {
  if (!any(all.vars(expr) %in% names(variables))) {
    return(lower_constant(suppressWarnings(eval(expr, own_operations, env))))
  }
  if (is.name(expr)) {
    values <- variables[[as.character(expr)]]
    if (!(is.numeric(values) || is.logical(values)) || is.matrix(values)) {
      inexpressible(paste(as.character(expr), "as a number, which it is not"))
    }
    return(expr)
  }
  name <- function_name(expr, env)
  special <- lower_special(name, expr, variables, env)
  if (!is.null(special)) {
    return(special)
  }
  if (name %in% unlist(lowered_operations[length(expr) - 1])) {
    simplify(as.call(c(as.name(name), unname(lapply(as.list(expr)[-1], lower, variables, env)))))
  } else {
    lower(rewrite(name, expr), variables, env)
  }
}

lower_constant <- function(value) {
  if (!(is.numeric(value) || is.logical(value)) || length(value) != 1) {
    inexpressible("a constant that is not one number")
  }
  as.double(value)
}

function_name <- function(expr, env) {
  name <- sub("^(base|stats)::", "", deparse1(expr[[1]], backtick = FALSE))
  own <- get0(name, asNamespace("stats"), "function")
  hidden <- !identical(get0(name, env, "function") %||% own, own)
  if (hidden || identical(environment(own %||% c), globalenv())) {
    inexpressible(paste0("your own ", name, "()"))
  }
  name
}

# Whatever involves text, dates or matrices. NULL for anything else.
lower_special <- function(name, expr, variables, env) {
  first <- expr[[2]]
  column <- if (is.name(first)) variables[[as.character(first)]]
  is_constant <- function(part) !any(all.vars(part) %in% names(variables))
  key <- function() if (is_text(column)) first else lower(first, variables, env)
  switch(name,
    .lookup = simplify(call(".lookup", key(), lower_keys(expr[[3]]), as.double(expr[[4]]))),
    as.numeric = ,
    as.double = if (is_time(column)) first else lower(first, variables, env),
    as.integer = if (is_test(key())) key(),
    is.na = if (is_text(column)) inexpressible("NA as a category"),
    `if` = if (is_constant(first) && length(expr) == 4) {
      lower(expr[[if (eval(first, env)) 3 else 4]], variables, env)
    },
    `==` = ,
    `!=` = if (is_constant(first) && is.character(eval(first, env))) {
      lower(expr[c(1, 3, 2)], variables, env)
    } else if (is_text(column) && is_constant(expr[[3]]) && length(eval(expr[[3]], env)) == 1) {
      test <- lower(call("%in%", first, expr[[3]]), variables, env)
      if (name == "!=") call("-", 1, test) else test
    },
    `%in%` = if (is_constant(expr[[3]])) {
      keys <- as.vector(eval(expr[[3]], env), if (is_text(column)) "character" else "double")
      tests <- lapply(unique(lower_keys(keys)), function(value) call(".is", key(), value))
      Reduce(function(a, b) call("+", a, b), tests) %||% 0
    },
    `[` = if (length(expr) == 4 && identical(expr[[3]], rlang::missing_arg())) {
      lower_matrix_column(first, eval(expr[[4]], env), variables, env)
    }
  )
}

lower_keys <- function(keys) {
  if (anyNA(keys)) {
    inexpressible("NA as a category")
  }
  if (is.character(keys)) enc2utf8(keys) else as.double(keys)
}

lower_matrix_column <- function(expr, j, variables, env) {
  if (is.name(expr)) {
    column <- if (is.character(j)) match(j, colnames(variables[[as.character(expr)]])) else j
    return(call(".element", expr, column))
  }
  name <- function_name(expr, env)
  if (!name %in% c("scale", "poly")) {
    inexpressible(paste0(name, "()"))
  }
  given <- as.list(match.call(get(name, asNamespace("stats")), expr))[-1]
  settings <- given[names(given) != "x"]
  if (any(unlist(lapply(settings, all.vars)) %in% names(variables))) {
    inexpressible(paste0(name, "() of several variables"))
  }
  settings <- lapply(settings, eval, env)
  x <- lower(given$x, variables, env)
  if (name == "scale" && is.numeric(settings$center %||% settings$scale)) {
    divisor <- if (is.numeric(settings$scale)) as.double(settings$scale) else 1
    call("/", call("-", x, as.double(settings$center)), divisor)
  } else if (isTRUE(settings$raw)) {
    if (j == 1) x else call("^", x, j)
  } else if (!is.null(settings$coefs)) {
    orthogonal_polynomial(x, j, settings$coefs)
  } else {
    inexpressible(paste0(name, "() inside another function"))
  }
}

# poly()'s column is a product over its roots, the eigenvalues of its recurrence's Jacobi matrix.
# Unlike a sum of powers, that loses no digits.
orthogonal_polynomial <- function(x, degree, coefs) {
  jacobi <- diag(coefs$alpha[seq_len(degree)], degree)
  below <- seq_len(degree - 1)
  jacobi[cbind(below + 1, below)] <- sqrt(coefs$norm2[below + 2] / coefs$norm2[below + 1])
  roots <- eigen(jacobi, symmetric = TRUE, only.values = TRUE)$values
  factors <- lapply(roots, function(root) weighted_sum(c(1, -root), list(x, 1)))
  call("/", Reduce(function(a, b) call("*", a, b), factors), sqrt(coefs$norm2[degree + 2]))
}
