# Under na_impute the variables are filled before any term is computed, so that all else sees
# complete rows. A setup then holds its `imputation`, and as `unfilled` the variables that had
# holes, as they were given.

imputes <- function(na_action) {
  if (is.character(na_action)) {
    identical(c(na_action), "na_impute")
  } else {
    isTRUE(attr(na_action, "fills_inputs"))
  }
}

# A nonlinear `model` has a form of its own, which takes no indicator. Its `indices` are categories.
for_nonlinear_model <- function(na_action, model, indices) {
  if (!imputes(na_action)) {
    return(na_action)
  }
  structure("na_impute", model = list(model), indices = all.vars(as.expression(indices)))
}

# As read_rows(). The imputation has the `filler`, the variable behind each of the `indicators`, and
# the right side of the formula as it was `written`, without them.
read_filled_rows <- function(formula, data, extras, na_action, noise, wanted) {
  env <- environment(formula)
  terms <- terms(formula)
  written <- as.list(attr(terms, "variables"))[-1]
  offsets <- written[attr(terms, "offset")]
  model <- attr(na_action, "model")
  inputs <- model %||% written[-c(1, attr(terms, "offset"))]
  usable <- usable_rows(formula, offsets, data, extras)
  given <- find_variables(all.vars(formula), data, env)
  given <- fillable_variables(given, usable$n_given, inputs, env, model)
  outcomes <- all.vars(as.expression(c(formula[[2]], offsets, extras[["offset"]])))
  given <- given[!names(given) %in% outcomes]
  training <- variable_rows(given, usable$rows)
  check_not_empty(training)
  imputation <- list(
    written = formula[[3]],
    filler = if (length(given) > 0) learn_filler_for(training, inputs, attr(na_action, "indices"))
  )
  wanted <- c(wanted, unlist(lapply(extras[names(extras) != "subset"], all.vars)))
  holed <- names(given)[vapply(given, anyNA, NA)]
  if (length(holed) > 0) {
    filled <- fill_variables(imputation$filler, given)
    if (is.null(model)) {
      z <- encode_variables(imputation$filler$codes, variable_rows(filled, usable$rows))
      telling <- telling_holes(training, z, usable$model)
      marked <- union(intersect(arguments_of(inputs, "is.na"), holed), telling)
      imputation$indicators <- name_indicators(marked, c(names(data), all.vars(formula)))
      formula <- with_indicators(formula, imputation$indicators, telling)
    }
    # These choose and weigh the rows as they were given.
    reading <- vapply(extras, function(extra) any(all.vars(extra) %in% holed), NA)
    extras[reading] <- lapply(extras[reading], eval, data, env)
    data <- with_columns(data, c(.subset(filled, holed), mark_holes(given, imputation$indicators)))
  }
  read <- read_rows(formula, data, extras, na.omit, noise, wanted)
  unfilled <- Filter(anyNA, take_rows(.subset(given, holed), read$rows, row.names(read$data)))
  read$dropped <- NULL
  c(read, list(imputation = imputation, unfilled = if (length(unfilled) > 0) duplicate(unfilled)))
}

# The `rows` that have a response, an offset and some weight, with the `model` frame of those.
usable_rows <- function(formula, offsets, data, extras) {
  rhs <- Reduce(function(sum, offset) call("+", sum, offset), offsets, 1)
  bare <- rlang::new_formula(formula[[2]], rhs, environment(formula))
  read <- suppressWarnings(read_rows(bare, data, extras, na.omit, NULL))
  weighted <- (frame_weights(read$model) %||% rep(1, length(read$rows))) > 0
  list(rows = read$rows[weighted], model = take(read$model, weighted), n_given = read$n_given)
}

# Those of the `variables` that are to be filled, as a table of `n` rows. A formula may see to a
# variable's holes itself, as addNA(g) does. A nonlinear `model` is taken to if it asks is.na().
fillable_variables <- function(variables, n, inputs, env, model) {
  scope <- variables
  variables <- Filter(function(values) NROW(values) == n, variables)
  tables <- names(Filter(function(values) is.data.frame(values) && anyNA(values), variables))
  if (length(tables) > 0) {
    levnet_abort("formula", c(
      "{.fn na_impute} cannot fill the columns that the formula takes from {.var {tables}}.",
      i = "Give the table as {.arg data}, and name its columns alone."
    ))
  }
  variables <- Filter(is_codable, variables)
  bare <- as.character(Filter(is.name, inputs))
  is_handled <- function(name) {
    holes <- !complete.cases(variables[[name]])
    has_values <- function(input) {
      values <- if_possible(evaluate_quietly(input, scope, env))
      is.atomic(values) && NROW(values) == n && !anyNA(take(values, holes))
    }
    using <- Filter(function(input) name %in% all.vars(input), inputs)
    any(holes) && all(vapply(using, has_values, NA))
  }
  handled <- if (is.null(model)) {
    Filter(is_handled, setdiff(names(variables), bare))
  } else {
    arguments_of(model, "is.na")
  }
  variable_rows(variables[setdiff(names(variables), handled)], seq_len(n))
}

# A number that the model takes as a category is filled with a level, and one that it takes the
# logarithm of is filled on that scale.
learn_filler_for <- function(variables, inputs, indices = NULL) {
  namers <- c("factor", "as.factor", "ordered", "as.ordered", "as.character", "interaction")
  vectors <- Filter(Negate(is.matrix), variables)
  categories <- union(
    names(Filter(is_categorical, vectors)),
    intersect(c(arguments_of(inputs, namers), indices), names(vectors))
  )
  logged <- setdiff(arguments_of(inputs, c("log", "log2", "log10")), categories)
  learn_filler(variables, categories, logged)
}

# The variables that the `exprs` hand as they are to any of those `functions`.
arguments_of <- function(exprs, functions) {
  unique(unlist(lapply(Filter(is.call, exprs), function(expr) {
    arguments <- as.list(expr)[-1]
    own <- if (rlang::is_call(expr, functions)) as.character(Filter(is.name, arguments))
    c(own, arguments_of(arguments, functions))
  })))
}

# Any kind of `data`, with those columns, and without the methods of its class.
with_columns <- function(data, columns) {
  if (is.environment(data)) {
    return(list2env(columns, rlang::env_clone(data)))
  }
  class <- if (is.data.frame(data)) "data.frame"
  data <- unclass(data) %||% list()
  data[names(columns)] <- columns
  `oldClass<-`(data, class)
}
