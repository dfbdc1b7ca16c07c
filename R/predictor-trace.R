# Tracing an expression onto a tape, call by call.

is_plain <- function(expr, scope) !any(all.vars(expr) %in% names(scope$traced))

# A traced value or, named `plain`, one of R's own.
trace_value <- function(expr, scope, tape) {
  if (!is.language(expr)) {
    return(list(plain = expr))
  }
  if (is_plain(expr, scope)) {
    return(list(plain = evaluate_plain(expr, scope, tape)))
  }
  if (is.name(expr)) {
    return(scope$traced[[as.character(expr)]])
  }
  tape$depth <- tape$depth + 1
  if (tape$depth > tape_limits[["depth"]]) {
    untraceable()
  }
  result <- trace_call(expr, scope, tape)
  tape$depth <- tape$depth - 1
  result
}

evaluate_plain <- function(expr, scope, tape) {
  if (any(all.names(expr) %in% frame_words)) {
    untraceable()
  }
  for (name in if (is.call(expr)) called_names(expr)) {
    is_rowwise <- name %in% rowwise_words &&
      identical(get0(name, scope$env, "function"), tape_words[[name]]$meaning)
    tape$rowwise <- tape$rowwise && is_rowwise
  }
  eval(expr, scope$env)
}

trace_call <- function(expr, scope, tape) {
  head <- expr[[1]]
  fun <- if (is.name(head)) {
    get0(as.character(head), scope$env, "function")
  } else {
    trace_value(head, scope, tape)[["plain"]]
  }
  name <- as.character(if (rlang::is_call(head, "::")) head[[3]] else head)[1]
  word <- tape_words[[name]]
  if (is.null(word) || !identical(fun, word$meaning)) {
    return(trace_function(fun, expr, scope, tape))
  }
  if (name == "(") {
    return(trace_value(expr[[2]], scope, tape))
  }
  if (is_sum(expr)) {
    return(trace_sum(expr, scope, tape))
  }
  arguments <- as.vector(expr, "list")[-1]
  if (any(word$counts == length(arguments)) && all(names(arguments) %in% c("", "x"))) {
    return(trace_operation(name, trace_operands(arguments, scope, tape), tape))
  }
  if (!is.null(word$rule)) {
    return(trace_function(word$rule, expr, scope, tape, is_rule = TRUE))
  }
  switch(name,
    `{` = ,
    `if` = trace_statements(list(expr), scope, tape, may_return = FALSE),
    `[` = ,
    `[[` = trace_index(fun, arguments, scope, tape),
    as.numeric = ,
    as.double = trace_operands(arguments[1], scope, tape),
    trace_reduction(name, arguments, scope, tape)
  )
}

is_sum <- function(expr) {
  length(expr) == 3 && (identical(expr[[1]], quote(`+`)) || identical(expr[[1]], quote(`-`)))
}

# A long sum nests to the left. It is traced in a loop, so its length is no depth.
trace_sum <- function(expr, scope, tape) {
  sums <- list()
  while (is.call(expr) && is_sum(expr) && !is_plain(expr, scope)) {
    sums <- c(list(expr), sums)
    expr <- expr[[2]]
  }
  if (length(sums) > 1 && !are_known_functions(c("+", "-"), scope$env)) {
    untraceable()
  }
  total <- operand(trace_value(expr, scope, tape), tape)
  for (sum in sums) {
    term <- operand(trace_value(sum[[3]], scope, tape), tape)
    total <- emit(tape, as.character(sum[[1]]), c(total, term))
  }
  total
}

trace_operands <- function(arguments, scope, tape) {
  operands <- integer(length(arguments))
  for (k in seq_along(arguments)) {
    operands[k] <- operand(trace_value(arguments[[k]], scope, tape), tape)
  }
  operands
}

# ifelse() gives as many values as its test has.
trace_operation <- function(name, operands, tape) {
  if (length(operands) == 1 && name %in% c("+", "-")) {
    sign <- operand(list(plain = if (name == "+") 1 else -1), tape)
    return(emit(tape, "*", c(sign, operands)))
  }
  if (name == ".choose" && !tape$by_row[operands[1]] && any(tape$by_row[operands])) {
    untraceable()
  }
  emit(tape, name, operands)
}

# Only pmin() and pmax() go row by row. The others do the same for single numbers.
trace_reduction <- function(name, arguments, scope, tape) {
  operation <- c(pmin = ".min", pmax = ".max", min = ".min", max = ".max", `&&` = "&", `||` = "|")
  operands <- trace_operands(arguments, scope, tape)
  if (!is.null(names(arguments)) || !startsWith(name, "p") && any(tape$by_row[operands])) {
    untraceable()
  }
  Reduce(function(a, b) emit(tape, operation[[name]], c(a, b)), operands)
}

# Indexing the positions of a parameter as R would index its values.
trace_index <- function(fun, arguments, scope, tape) {
  positions <- trace_value(arguments[[1]], scope, tape)
  indices <- lapply(arguments[-1], trace_value, scope, tape)
  is_parameter <- is.list(positions) && is.null(names(positions))
  if (!is_parameter || any(lengths(lapply(indices, names)) == 0)) {
    untraceable()
  }
  list(do.call(fun, c(positions, lapply(indices, `[[`, "plain"))))
}
