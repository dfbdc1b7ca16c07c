# Tracing the bodies of functions, and blocks of statements, onto a tape.

# The arguments are traced at once, and then the defaults in their order. A rule goes row by row, so
# it can take its columns as they are.
trace_function <- function(fun, call, caller, tape, is_rule = FALSE) {
  if (!rlang::is_closure(fun) || "..." %in% names(formals(fun))) {
    untraceable()
  }
  given <- lapply(as.list(match.call(fun, call))[-1], trace_value, caller, tape)
  scope <- new_scope(environment(fun))
  defaults <- formals(fun)[!names(formals(fun)) %in% names(given)]
  for (name in names(defaults)) {
    scope$env[[name]] <- emptyenv()
  }
  for (name in names(given)) {
    is_column <- is_rule && length(given[[name]][[1]]) > 1
    assign_traced(scope, name, if (is_column) operand(given[[name]], tape) else given[[name]])
  }
  # R would compute a default only when it is used, after any assignments.
  assigned <- if (!is_rule && length(defaults) > 0) assigned_names(body(fun))
  for (name in names(defaults)) {
    if (!rlang::is_missing(defaults[[name]]) && !any(all.vars(defaults[[name]]) %in% assigned)) {
      assign_traced(scope, name, trace_value(defaults[[name]], scope, tape))
    }
  }
  trace_statements(list(body(fun)), scope, tape, may_return = TRUE)
}

assign_traced <- function(scope, name, value) {
  if (is.null(names(value))) {
    bind_traced(scope, name, value)
  } else {
    scope$traced[[name]] <- NULL
    assign(name, value$plain, scope$env)
  }
  value
}

# The value of the last statement. Blocks, loops and conditions that hold no parameter unroll into
# the statements that R would run.
trace_statements <- function(statements, scope, tape, may_return) {
  value <- list(plain = NULL)
  for (count in seq_len(tape_limits[["instructions"]])) {
    if (length(statements) == 0) {
      return(value)
    }
    statement <- statements[[1]]
    unrolled <- unroll(statement, scope, tape)
    statements <- c(unrolled, statements[-1])
    if (rlang::is_call(statement, "return", n = 1) && may_return) {
      return(trace_value(statement[[2]], scope, tape))
    }
    value <- if (is.null(unrolled)) trace_statement(statement, scope, tape) else list(plain = NULL)
  }
  untraceable()
}

# NULL for a statement that holds no others.
unroll <- function(statement, scope, tape) {
  word <- if (is.call(statement) && is.name(statement[[1]])) as.character(statement[[1]]) else ""
  if (word == "{") {
    as.list(statement)[-1]
  } else if (word == "if" && is_plain(statement[[2]], scope)) {
    branch <- if (evaluate_plain(statement[[2]], scope, tape)) 3 else 4
    tape$rowwise <- tape$rowwise && is.name(statement[[2]])
    as.list(statement)[intersect(branch, seq_along(statement))]
  } else if (word == "for" && is_plain(statement[[3]], scope)) {
    values <- evaluate_plain(statement[[3]], scope, tape)
    if (is.object(values) || !is.atomic(values) || length(values) > tape_limits[["instructions"]]) {
      untraceable()
    }
    steps <- lapply(values, function(value) list(call("<-", statement[[2]], value), statement[[4]]))
    c(list(), unlist(steps, recursive = FALSE, use.names = FALSE))
  }
}

trace_statement <- function(statement, scope, tape) {
  if (rlang::is_call(statement, c("<-", "="), n = 2) && is.name(statement[[2]])) {
    value <- trace_value(statement[[3]], scope, tape)
    return(assign_traced(scope, as.character(statement[[2]]), value))
  }
  if (!rlang::is_call(statement, c("if", "return"))) {
    return(trace_value(statement, scope, tape))
  }
  # A condition on the parameters: both branches are traced, so neither may assign.
  if (length(statement) != 4 || any(all.names(statement) %in% c("<-", "=", "for", frame_words))) {
    untraceable()
  }
  operands <- trace_operands(as.list(statement)[-1], scope, tape)
  if (tape$by_row[operands[1]]) {
    untraceable()
  }
  emit(tape, ".choose", operands)
}
