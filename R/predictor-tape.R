# Compiling a formula into a tape: a list of the `lowered_operations`, each after its operands, that
# the core runs. The formula is traced as R would evaluate it. Whatever holds no parameter is
# evaluated here, once, and enters the tape as a constant or a column.
#
# A `scope` has the `env` of its plain values, and the `traced` values of its other names. A traced
# value is the number of an instruction or, for a whole parameter, a list of its positions.

tape_limits <- c(instructions = 8000, depth = 50)

# Calls that look at the frame in which they run, or leave it.
frame_words <- c(
  "return", "break", "next", "<<-", "UseMethod", "NextMethod", "standardGeneric", "missing",
  "nargs", "sys.call", "sys.function", "match.call", "parent.frame", "environment", "on.exit",
  "substitute", "Recall", "hasArg", "..."
)

# What only a tape needs rewritten, since other languages have it.
tape_rewrites <- alist(
  .log_base = function(x, base) log(x) / log(base),
  .z_score = function(gap, sd) gap / .positive(sd),
  .log_dnorm = function(x, mean, sd) -((x - mean) / .positive(sd))^2 / 2 - log(sd * sqrt(2 * pi))
)

# For each name that a tape knows: the function that it must stand for, the numbers of arguments
# with which it is an operation, and any rule that rewrites it.
tape_words <- local({
  rules <- c(rewrites, tape_rewrites)
  own <- list2env(own_operations, parent = asNamespace("stats"))
  own$.plogis <- eval(rules$.plogis, own)
  own$.pnorm <- eval(rules$.pnorm, own)
  own$.log_base <- log
  special <- c("pmin", "pmax", "min", "max", "&&", "||", "if", "{", "[", "[[", "as.numeric")
  names <- unique(c(unlist(lowered_operations), names(rules), special, "as.double"))
  list2env(lapply(setNames(nm = setdiff(names, ".round_to")), function(name) {
    is_operation <- vapply(lowered_operations, function(names) name %in% names, NA)
    list(
      meaning = get(name, own), counts = if (!name %in% names(tape_rewrites)) which(is_operation),
      rule = if (name %in% names(rules)) eval(rules[[name]], own)
    )
  }))
})

# Those that give each row a value from that row alone.
rowwise_words <- setdiff(names(tape_words), c("min", "max", "[", "[[", "if", "&&", "||"))

rowwise_functions <- lapply(mget(setdiff(rowwise_words, "{"), tape_words), `[[`, "meaning")

# Whether those names stand for such functions, and not for the user's own.
are_known_functions <- function(names, env) {
  identical(mget(names, env, "function", list(NULL), inherits = TRUE), rowwise_functions[names])
}

# The `tape` and its `columns`, or NULL if the formula needs R. It is `rowwise` if each row's value
# plainly depends on that row alone. A list of expressions gives a result for each. The `moving`
# names follow the parameters, and have a value for each row unless the tape runs on `one_row`.
compile_tape <- function(rhs, skeleton, data_env, n, moving = NULL, one_row = FALSE) {
  # Tracing runs the user's code.
  if_possible({
    tape <- list2env(list(n = n, names = character(), by_row = logical(), depth = 0))
    tape$rowwise <- TRUE
    tape$one_row <- one_row
    scope <- new_scope(data_env)
    positions <- parameter_positions(skeleton)
    for (name in names(skeleton)) {
      bind_traced(scope, name, list(replace(skeleton[[name]], TRUE, positions[[name]])))
    }
    for (k in seq_along(moving)) {
      position <- sum(lengths(skeleton)) + k
      bind_traced(scope, moving[k], emit(tape, "parameter", value = position, by_row = TRUE))
    }
    result <- suppressWarnings(trace_operands(c(rhs), scope, tape))
    # The last instructions are the results.
    steps <- matrix(unlist(c(tape$steps, tape$steps[result])), 4)
    list(
      tape = list(
        operations = c(tape$names, tape$names[result]), operands = steps[1:3, ],
        values = steps[4, ], n_results = length(result)
      ),
      rowwise = tape$rowwise, columns = bind_columns(tape$columns, n), n = n
    )
  })
}

# Whether a `compiled` formula gives R's `values` at theta, wherever those are finite. Tracing can
# miss what a function learns from its own call, as with hasArg() or a lazy default.
tape_agrees <- function(compiled, theta, values) {
  rows <- which(is.finite(values))
  gaps <- abs(engine_formula_values(compiled, cbind(as.double(theta)))[rows] - values[rows])
  isTRUE(all(gaps <= 1e-6 * max(abs(values[rows]), 0)))
}

untraceable <- function() stop("The formula needs R.", call. = FALSE)

new_scope <- function(parent) {
  scope <- new.env(parent = emptyenv())
  scope$env <- new.env(parent = parent)
  scope$traced <- list()
  scope
}

# R must not find another value under a traced name, so the name gets one that nothing computes on.
bind_traced <- function(scope, name, traced) {
  scope$traced[[name]] <- traced
  scope$env[[name]] <- emptyenv()
}

emit <- function(tape, name, operands = NULL, value = 0, by_row = any(tape$by_row[operands])) {
  count <- length(tape$names) + 1L
  if (count > tape_limits[["instructions"]]) {
    untraceable()
  }
  tape$by_row[count] <- by_row && !tape$one_row
  tape$names[count] <- name
  tape$steps[count] <- list(c(c(operands, 0, 0, 0)[1:3], value))
  count
}

emit_column <- function(tape, name, values) {
  if (length(values) != tape$n) {
    untraceable()
  }
  values <- as.double(values)
  position <- Position(function(column) identical(column, values), tape$columns)
  if (is.na(position)) {
    position <- length(tape$columns) + 1
    tape$columns <- c(tape$columns, list(values))
  }
  emit(tape, name, value = position, by_row = TRUE)
}

# The number of the instruction that gives a traced value, or a plain one.
operand <- function(traced, tape) {
  if (is.integer(traced)) {
    return(traced)
  }
  plain <- !is.null(names(traced))
  value <- traced[[1]]
  if (!is_bare_number(value)) {
    untraceable()
  }
  if (length(value) == 1 && (plain || !is.na(value))) {
    emit(tape, if (plain) "constant" else "parameter", value = as.double(value), by_row = FALSE)
  } else if (plain) {
    emit_column(tape, "column", value)
  } else {
    # The core counts these positions from 0.
    emit_column(tape, "element", value - 1)
  }
}
