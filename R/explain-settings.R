# Values at which inputs are held, and tables of them to predict on.

# Values for some inputs, as a list of columns of the data's types.
check_settings <- function(at, fit, name = "at") {
  if (length(at) == 0) {
    return(list())
  }
  inputs <- input_names(fit)
  if (!(is.list(at) || is.atomic(at)) || !rlang::is_dictionaryish(at)) {
    abort_argument(name, paste("named, with names among", list_some(inputs, 12)), at)
  }
  unknown <- setdiff(names(at), inputs)
  if (length(unknown) > 0) {
    levnet_abort("argument", c(
      "{.arg {name}} names {.var {unknown}}, which the model does not have as an input.",
      i = "Its inputs are {list_some(inputs, 12)}."
    ))
  }
  settings <- as.list(at)
  for (input in names(settings)) {
    check_setting(settings[[input]], fit, input, name)
  }
  check_new_data(settings, names(settings), fit$data)
}

check_setting <- function(value, fit, input, name) {
  column <- training_inputs(fit)[[input]]
  name <- paste0(name, "$", input)
  if (!is.atomic(value) || length(value) != 1 || is.na(value) || is.infinite(value)) {
    abort_argument(name, "one value, neither missing nor infinite", value)
  }
  if (NCOL(column) > 1) {
    levnet_abort("argument", "{.arg {name}} cannot be set, since {.var {input}} is a matrix.")
  }
  if (variable_kind(value) != variable_kind(column)) {
    abort_argument(name, paste0(variable_kind(column), ", as in the data"), value)
  }
  if (is_text(column) && !all(value %in% column)) {
    known <- list_some(as.character(sort(unique(column))), 12)
    abort_argument(name, paste("among", known), as.character(value))
  }
}

# One value for each input: that in `at`, or a typical one.
held_settings <- function(fit, at) {
  inputs <- training_inputs(fit)[measured_inputs(fit)]
  typical <- Map(typical_value, inputs, names(inputs) %in% categorical_inputs(fit))
  typical$.response <- if (!is.null(typical[[".response"]])) sort(inputs$.response)[1]
  replace(typical, names(at), at)
}

inform_held <- function(typical) {
  if (length(typical) > 0) {
    settings <- paste(names(typical), "=", vapply(typical, format, "", digits = 4))
    levnet_inform("held", paste0("Holding ", list_some(settings, 8), ". `at` sets other values."))
  }
}

# `n` rows of the `held` settings, with those columns in their place.
settings_table <- function(held, columns, n = length(columns[[1]])) {
  rows <- lapply(held, take, rep(1, n))
  variable_rows(replace(rows, names(columns), columns), seq_len(n))
}

# Numbers as dates or durations, if the `model` column is one.
as_like <- function(numbers, model) `attributes<-`(numbers, attributes(unname(model[1])))
