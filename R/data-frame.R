# From a formula and data to a checked model frame.

check_formula <- function(formula, env, one_sided = FALSE) {
  if (is.character(formula) && rlang::is_string(formula)) {
    formula <- with_levnet_errors(as.formula(formula, env), "formula", "`formula` is no formula.")
  }
  if (!inherits(formula, "formula") || (length(formula) != 3 && !one_sided)) {
    abort_argument("formula", "a formula with a response, such as y ~ x", formula)
  }
  environment(formula) <- environment(formula) %||% env
  formula
}

check_data <- function(data, name = "data") {
  if (is.matrix(data) && !is.null(colnames(data))) {
    data <- as.data.frame(data)
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    abort_argument(name, "a data frame", data)
  }
  read_integer64(data, used = FALSE)
}

# The arguments that are found like the formula's variables, and go to model.frame().
frame_arguments <- c("subset", "weights", "offset", "known_sd")

# The training set, but for its response. `call` has those arguments and `frequencies`, unevaluated.
read_frame <- function(formula, data, call, na_action, noise = NULL) {
  formula <- drop_unused_variables(formula, without_frequencies(data, call$frequencies, formula))
  extras <- as.vector(call, "list")[frame_arguments[frame_arguments %in% names(call)]]
  extras$known_sd <- for_each_row(extras$known_sd, formula)
  read <- withCallingHandlers(
    read_table(formula, data, extras, call$frequencies, na_action, noise) %||%
      read_rows(formula, data, extras, na_action, noise),
    levnet_error = function(error) {
      check_weights_kind(if_possible(eval(call$weights, data, environment(formula))))
    }
  )
  read$precision <- learn_precision(
    call, data, environment(formula), read$model[["(weights)"]], read$n_given,
    known = !is.null(attr(read$model, "known_sd"))
  )
  read
}

# `wanted` names further variables to keep.
read_rows <- function(formula, data, extras, na_action, noise, wanted = NULL) {
  if (imputes(na_action)) {
    return(read_filled_rows(formula, data, extras, na_action, noise, wanted))
  }
  inputs <- if (!is.null(noise)) as.list(attr(terms(noise), "variables"))[-1]
  inputs <- lapply(inputs, function(input) do.call(substitute, list(input, list(.fitted = 1))))
  inputs <- inputs[lengths(lapply(inputs, all.vars)) > 0]
  if (length(inputs) > 0) {
    # NA where a variable of `noise` is missing, so that the row is dropped.
    complete <- as.call(c(quote(stats::complete.cases), inputs))
    extras$noise <- bquote(base::ifelse(.(complete), 0, NA))
  }
  wanted <- c(unlist(lapply(c(formula, extras[names(extras) != "subset"]), all.vars)), wanted)
  variables <- find_variables(unique(wanted), data, environment(formula))
  check_unique_names(data, wanted)

  checked <- checked_na_action(na_action)
  dropped <- NULL
  drop_rows <- function(given) {
    kept <- checked(given)
    dropped <<- count_fillable(given, kept, variables)
    kept
  }
  frame_call <- as.call(c(
    list(quote(stats::model.frame), formula, data = quote(data), drop.unused.levels = TRUE),
    extras,
    na.action = drop_rows,
    # Numbering the rows shows which of them `subset` and `na.action` keep.
    position = substitute(base::seq_len(base::NROW(y)), list(y = formula[[2]]))
  ))
  frame <- withCallingHandlers(
    with_levnet_errors(
      eval(frame_call), "formula", describe_formula_failure(formula, variables, data)
    ),
    levnet_error_formula = function(error) check_numbers_as_text(variables)
  )
  rows <- .subset2(frame, "(position)")
  frame[["(position)"]] <- frame[["(noise)"]] <- NULL
  frame <- with_known_weights(read_integer64(frame))
  response <- suppressWarnings(eval(formula[[2]], data, environment(formula)))
  n_given <- NROW(response)
  # The model frame has dropped the levels that have no row.
  attr(frame, "grades") <- if (is.ordered(response)) levels(response)

  terms <- attr(frame, "terms")
  classes <- attr(terms, "dataClasses")
  names(classes)[names(classes) == "(known_sd)"] <- "(weights)"
  terms <- structure(terms, dataClasses = classes[names(classes) %in% names(frame)])
  per_row <- vapply(variables, NROW, numeric(1)) == n_given
  environment(terms) <- slim_environment(
    list(attr(terms, "predvars"), extras$offset, noise), environment(formula),
    names(variables)[per_row], variables[!per_row]
  )
  given <- take_rows(variables[per_row], seq_len(n_given), .set_row_names(n_given))
  terms <- learn_reach(terms, extras$offset, given)
  attr(frame, "terms") <- terms
  read <- list(
    terms = terms, model = frame, data = take_rows(variables[per_row], rows, row.names(frame)),
    rows = rows, n_given = n_given, na.action = attr(frame, "na.action")
  )
  read$dropped <- dropped
  read$pending <- pending_rows(given, response, all.vars(formula[[3]]))
  read
}

# The inputs of the latest rows that have them all, but no response: runs that failed, or are still
# to be made.
pending_rows <- function(given, response, inputs) {
  inputs <- intersect(inputs, names(Filter(is.atomic, given)))
  if (anyNA(response) && length(inputs) > 0) {
    rows <- which(!complete.cases(response) & complete.cases(given[inputs]))
    if (length(rows) > 0) variable_rows(given[inputs], utils::tail(rows, 1000))
  }
}

# terms() makes a table of every variable against every term, and a fit keeps it.
check_variable_count <- function(formula, data, most = 5000) {
  if (length(data) > most + 1 && "." %in% all.vars(formula)) {
    levnet_abort("too_large", c(
      "{.code .} stands for about {length(data) - 1} variables, and a formula may have {most}.",
      i = "Put them in one matrix column, as in {.code data$X <- as.matrix(...)}, and use
           {.code y ~ X}."
    ))
  }
}

# After `y ~ . - id`, lm() still wants `id` in new data, and refuses its new levels.
drop_unused_variables <- function(formula, data) {
  check_variable_count(formula, data)
  terms <- with_levnet_errors(terms(formula, data = data), "formula", "The formula is not valid.")
  factors <- attr(terms, "factors")
  variables <- as.list(attr(terms, "variables"))[-1]
  used <- c(1, attr(terms, "offset"), if (length(factors) > 0) which(rowSums(factors) > 0))
  if (length(factors) > 0 && any(factors[1, ] > 0)) {
    levnet_abort("formula", "The response {.var {deparse1(variables[[1]])}} is also an input.")
  }
  if (length(used) == length(variables)) {
    terms
  } else {
    terms(formula, data = data, simplify = TRUE) |> formula()
  }
}

describe_formula_failure <- function(formula, variables, data, what = "The formula") {
  lacking <- setdiff(all.vars(formula), names(variables))
  if (!is.list(data) || length(lacking) == 0) {
    return(paste(what, "cannot be evaluated."))
  }
  columns <- paste0(count_of(length(data), "column"), " (", list_some(names(data), 8), ")")
  paste0(what, " cannot be evaluated on data with ", columns, ".", misread_hint(lacking, data))
}

# Why some names may be `lacking`. Data read with the wrong separator have one long column.
misread_hint <- function(lacking, data) {
  if (any(tolower(lacking) %in% tolower(printable(as.character(names(data)))))) {
    " Names are case-sensitive."
  } else if (length(data) == 1) {
    " If they come from a file, check `sep`."
  } else if (any(grepl("^(X|[XV][.]?[0-9]+)$", names(data)))) {
    " If they come from a file, check `header`, and `skip` any lines above it."
  } else {
    ""
  }
}

find_variables <- function(names, data, env) {
  found <- `names<-`(list(), character())
  for (name in names[nzchar(names)]) {
    value <- if (name %in% names(data)) .subset2(data, name) else get0(name, env)
    if (!is.null(value) && !is.function(value)) {
      found[[name]] <- value
    }
  }
  found
}

# The `formula` and the `data` that were `given`, with those `variables` in place of their own.
with_variables <- function(variables, given) {
  if (length(variables) > 0) {
    environment(given$formula) <- list2env(variables, parent = environment(given$formula))
    if (is.environment(given$data)) {
      given$data <- rlang::env_clone(given$data)
    }
    own <- variables[names(variables) %in% names(given$data)]
    given["data"] <- list(if (length(own) > 0) with_columns(given$data, own) else given$data)
  }
  given
}

check_unique_names <- function(data, wanted) {
  names <- names(data)[names(data) %in% wanted]
  if (anyDuplicated(names) > 0) {
    repeated <- unique(names[duplicated(names)])
    levnet_abort("data", c(
      "The data have more than one column named {.var {repeated}}.",
      i = "Give each column its own name."
    ))
  }
}

abort_no_rows <- function() {
  levnet_abort("no_rows", c("The data have no rows.", i = "Check {.arg data} and {.arg subset}."))
}

# The rows with those `labels` that the value of `subset` chooses. NULL chooses them all.
subset_positions <- function(chosen, labels) {
  chosen <- chosen %||% TRUE
  positions <- if (is.character(chosen)) match(chosen, labels) else seq_along(labels)[chosen]
  positions[!is.na(positions)]
}

take_rows <- function(columns, rows, row_names) {
  taken <- lapply(columns, function(column) {
    if (identical(rows, seq_len(NROW(column)))) column else take(column, rows)
  })
  `attributes<-`(taken, list(names = names(taken), class = "data.frame", row.names = row_names))
}

# The na.action, with checks that need to see the frame before and after it.
checked_na_action <- function(na_action) {
  na_action <- with_levnet_errors(
    match.fun(na_action %||% na.pass), "argument", "`na.action` must be a function."
  )
  function(frame) {
    if (nrow(frame) == 0) {
      abort_no_rows()
    }
    incomplete <- names(frame)[vapply(unclass(frame), anyNA, NA)]
    if (length(incomplete) > 0) {
      check_not_empty(frame)
      context <- paste0("There are missing values in ", list_some(incomplete), ".")
      given <- frame
      frame <- with_levnet_errors(na_action(frame), "missing_values", context)
      check_dropped_text(given, frame)
    } else if (!identical(na_action, na.omit) && !identical(na_action, na.exclude)) {
      # Those two would copy every column to drop nothing.
      frame <- na_action(frame)
    }
    if (nrow(frame) == 0) {
      levnet_abort("no_rows", c(
        "No row is complete: there are missing values in {.var {incomplete}}.",
        i = "{.code na.action = na_impute} keeps rows that lack only inputs."
      ))
    }
    check_finite(read_integer64(frame))
    frame
  }
}

check_not_empty <- function(frame) {
  empty <- names(Filter(function(column) anyNA(column) && all(is.na(column)), frame))
  if (length(empty) > 0) {
    levnet_abort("missing_values", c(
      "Every value of {.var {empty}} is missing.",
      i = "Leave {cli::qty(empty)}{?it/them} out of the formula."
    ))
  }
}

check_finite <- function(frame) {
  for (name in names(frame)) {
    column <- unclass(.subset2(frame, name))
    if (is.complex(column)) {
      levnet_abort("data", "{.var {name}} is complex. Use its real and imaginary parts.")
    }
    if (is.numeric(column) && is.finite(min(column)) && is.finite(max(column))) {
      next
    }
    bad <- if (is.numeric(column)) !is.finite(column) else is.na(column)
    if (any(bad)) {
      rows <- row.names(frame)[rowSums(as.matrix(bad)) > 0]
      levnet_abort("not_finite", c(
        "{.var {name}} is {format(column[bad][1])} in {name_rows(rows)}.",
        i = "Correct the data, or leave out such rows."
      ))
    }
  }
}

frame_weights <- function(frame) {
  weights <- model.weights(frame)
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(weights) || NCOL(weights) != 1) {
    abort_argument("weights", "a numeric vector", weights)
  }
  if (any(weights < 0)) {
    levnet_abort(
      "weights", "{.arg weights} is negative in {name_rows(row.names(frame)[weights < 0])}."
    )
  }
  if (all(weights == 0)) {
    levnet_abort("weights", "{.arg weights} is zero in every row.")
  }
  as.double(weights)
}

frame_offset <- function(frame) {
  offset <- with_levnet_errors(model.offset(frame), "argument", "The offset must be numeric.")
  if (NCOL(offset) > 1) {
    abort_argument("offset", "a numeric vector", offset)
  }
  if (!is.null(offset)) as.double(offset)
}
