# A fit's terms as R expressions in the data's variables. Two calls are our own: .lookup(key, keys,
# values) codes a category, and .sum(weights, ...) is a weighted sum.

weighted_sum <- function(weights, exprs) {
  used <- weights != 0 | is.na(weights)
  if (any(used)) as.call(c(quote(.sum), list(unname(weights[used])), exprs[used])) else 0
}

# Constants from the formula's surroundings become their values, and functions from other packages
# say which.
self_contained <- function(expr, columns, env) {
  replace_calls(expr, function(part) {
    if (is.name(part)) {
      name <- as.character(part)
      value <- if (nzchar(name) && !name %in% columns) get0(name, env)
      return(if (!is.function(value)) value)
    }
    if (rlang::is_call(part, "function")) {
      own <- c(columns, names(part[[2]]))
      defaults <- lapply(part[[2]], self_contained, own, env)
      return(call("function", as.pairlist(defaults), self_contained(part[[3]], own, env)))
    }
    if (rlang::is_call(part, "{")) {
      return(self_contained_block(part, columns, env))
    }
    # The names inside these are not variables.
    if (rlang::is_call(part, c("$", "@", "::"))) {
      is_constant <- rlang::is_call(part, c("$", "@")) && !any(all.vars(part[[2]]) %in% columns)
      return(if (is_constant) eval(part, env) else part)
    }
    home <- if (is.name(part[[1]])) {
      environment(get0(as.character(part[[1]]), env, "function") %||% c)
    }
    foreign <- isNamespace(home) && !isBaseNamespace(home) && !identical(home, asNamespace("stats"))
    if (foreign && as.character(part[[1]]) %in% getNamespaceExports(home)) {
      part[[1]] <- call("::", as.name(getNamespaceName(home)), part[[1]])
      self_contained(part, columns, env)
    }
  })
}

frame_expressions <- function(fit) {
  lapply(
    as.list(attr(fit$terms, "predvars"))[-1], self_contained, names(fit$data),
    environment(fit$terms)
  )
}

# The offsets' `terms`. One that was given as a number for each row is no function of the data, so
# it becomes one of the equation's `variables`, named "offset".
offset_expressions <- function(fit) {
  env <- environment(fit$terms)
  positions <- attr(fit$terms, "offset")
  terms <- lapply(frame_expressions(fit)[positions], `[[`, 2)
  values <- as.list(fit$model)[positions]
  offset <- attr(fit$terms, "learnt_offset") %||% fit$call$offset
  if (!is.null(offset)) {
    terms <- c(terms, list(self_contained(offset, names(fit$data), env)))
    values <- c(values, list(fit$model[["(offset)"]]))
  }
  variables <- list()
  for (k in seq_along(terms)) {
    if (!any(all.vars(terms[[k]]) %in% names(fit$data))) {
      name <- free_name("offset", c(names(fit$data), names(variables)))
      variables[[name]] <- as.double(values[[k]])
      terms[[k]] <- as.name(name)
    }
  }
  list(terms = setNames(terms, vapply(terms, deparse1, "")), variables = variables)
}

# A model matrix multiplies doubles, where R's integers would overflow.
column_product <- function(a, b) {
  doubles <- c(".lookup", "as.numeric", "/", "^", "log", "sqrt", "exp")
  in_doubles <- function(x) {
    rlang::is_call(x, doubles) || rlang::is_call(x, "*") && in_doubles(x[[2]])
  }
  call("*", if (in_doubles(a) || in_doubles(b)) a else call("as.numeric", a), b)
}

# A named expression for each column of the model matrix, built as model.matrix() builds them.
design_expressions <- function(fit) {
  variables <- frame_expressions(fit)
  frame <- code_constant_factors(fit$model)
  # 1 means coded by contrasts, and 2 by all the levels.
  codes <- attr(fit$terms, "factors")
  intercept <- attr(fit$terms, "intercept") == 1
  if (!intercept && length(codes) > 0) {
    categorical <- vapply(frame[seq_len(nrow(codes))], is_categorical, NA)
    codes[utils::head(which(codes > 0 & categorical), 1)] <- 2
  }
  by_term <- lapply(seq_along(attr(fit$terms, "term.labels")), function(term) {
    parts <- lapply(which(codes[, term] > 0), function(k) {
      if (is_categorical(frame[[k]])) {
        coding <- if (codes[k, term] == 1) fit$contrasts[[names(frame)[k]]] %||% "contr.treatment"
        category_columns(variables[[k]], frame[[k]], coding, fit)
      } else {
        numeric_columns(variables[[k]], frame[[k]])
      }
    })
    Reduce(x = parts, function(left, right) {
      unlist(lapply(right, function(b) lapply(left, function(a) column_product(a, b))))
    })
  })
  setNames(
    c(if (intercept) list(1), unlist(unname(by_term))),
    c("(Intercept)", attr(fit$terms, "term.labels"))[fit$columns$assign + 1]
  )
}

# The products that a quadratic keeps of those `columns`.
product_expressions <- function(columns, products) {
  measured <- function(x, from) if (from == 0) x else call("-", x, unname(from))
  factors <- Map(measured, columns, products$origin)
  exprs <- Map(f = function(j, k) {
    if (j == k) call("^", factors[[j]], 2) else column_product(factors[[j]], factors[[k]])
  }, products$pairs[, 1], products$pairs[, 2])
  setNames(exprs, products$names)[products$kept]
}

numeric_columns <- function(expr, values) {
  if (rlang::is_call(expr, "I", n = 1)) {
    expr <- expr[[2]]
  }
  if (is.matrix(values)) {
    lapply(seq_len(ncol(values)), function(j) bquote(.(expr)[, .(as.double(j))]))
  } else {
    list(if (is.numeric(values)) expr else call("as.numeric", expr))
  }
}

# `contrast` is a matrix, a function's name, or NULL for a column per level.
category_columns <- function(expr, values, contrast, fit) {
  values <- if (is.logical(values)) factor(values, c(FALSE, TRUE)) else values
  coding <- if (is.null(contrast) || nlevels(values) == 1) {
    diag(nlevels(values))
  } else if (is.character(contrast)) {
    get(contrast, environment(fit$terms), mode = "function")(levels(values))
  } else {
    as.matrix(contrast)
  }
  # These only name the values of their argument, so the training rows show which is which.
  namers <- c("factor", "as.factor", "ordered", "as.ordered", "relevel", "C", "I")
  while (rlang::is_call(expr, namers)) {
    expr <- expr[[2]]
  }
  lapply(seq_len(ncol(coding)), function(j) lookup(expr, coding[as.integer(values), j], fit))
}

# The function of `key` that has those values on the training rows.
lookup <- function(key, values, fit) {
  keys <- as.vector(eval(key, fit$data, environment(fit$terms)))
  first <- which(!duplicated(keys))
  first <- first[order(keys[first], method = "radix")]
  call(".lookup", key, keys[first], unname(values[first]))
}

# The right side of a levnls() formula, at the fitted parameters.
formula_expression <- function(fit, own = NULL) {
  theta <- unname(fit$coefficients)
  predictor <- fit$predictor
  parameters <- with_values(predictor$skeleton, theta)
  env <- list2env(parameters, parent = environment(predictor$formula))
  expr <- replace_calls(rlang::f_rhs(predictor$learnt %||% predictor$formula), function(part) {
    if (is_indexed_parameter(part, names(parameters))) {
      values <- unname(eval(part, fit$data, env))
      key <- if (rlang::is_call(part[[3]], "factor")) part[[c(3, 2)]] else part[[3]]
      if (any(all.vars(part) %in% names(fit$data))) lookup(key, values, fit) else values
    }
  })
  self_contained(unmark_own(expr), c(names(fit$data), own), env)
}

# A name that a block assigns to is its own. If it had a value outside, the block sets out from
# that.
self_contained_block <- function(block, columns, env) {
  assigned <- setdiff(assigned_names(block), columns)
  inherited <- find_variables(intersect(assigned, free_variables(block)), NULL, env)
  first <- Map(function(name, value) call("<-", as.name(name), value), names(inherited), inherited)
  statements <- lapply(as.list(block)[-1], self_contained, c(columns, assigned), env)
  as.call(c(quote(`{`), unname(first), statements))
}
