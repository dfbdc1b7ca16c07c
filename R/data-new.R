# New data, checked against the training data.

check_new_data <- function(newdata, needed, training) {
  newdata <- check_data(newdata, "newdata")
  absent <- needed[!needed %in% names(newdata)]
  if (length(absent) > 0) {
    levnet_abort("new_data", "{.arg newdata} has no column {.var {absent}}.")
  }
  check_unique_names(newdata, needed)
  if (!is.data.frame(newdata)) {
    newdata <- as.list(newdata)
  }
  for (name in needed) {
    column <- .subset2(newdata, name)
    model <- .subset2(training, name)
    if (!is_like(column, model)) {
      newdata[[name]] <- match_type(read_integer64(column), model, name)
    }
  }
  newdata
}

is_like <- function(column, model) {
  typeof(column) == typeof(model) && identical(attributes(column), attributes(model))
}

# The variables that the model needs, checked and filled, as a data frame.
new_variables <- function(fit, newdata) {
  newdata <- check_new_data(fill_new_data(fit, newdata), input_names(fit), fit$data)
  as_variables(newdata, input_names(fit))
}

as_variables <- function(newdata, names) {
  columns <- .subset(newdata, names)
  counts <- vapply(columns, NROW, 0L)
  n <- if (is.data.frame(newdata)) nrow(newdata) else max(counts, 0L)
  uneven <- names[counts != n]
  uneven <- uneven[vapply(columns[uneven], is.atomic, NA)]
  if (length(uneven) > 0) {
    levnet_abort("new_data", "{.var {uneven}} in {.arg newdata} must have {n} value{?s}.")
  }
  `attributes<-`(columns, list(names = names, class = "data.frame", row.names = .set_row_names(n)))
}

variable_rows <- function(variables, rows) take_rows(variables, rows, .set_row_names(length(rows)))

variable_kind <- function(column) {
  if (is_text(column)) {
    "text or a factor"
  } else if (inherits(column, "POSIXt")) {
    "a date-time"
  } else if (is.numeric(column)) {
    "numeric"
  } else {
    paste("of class", class(column)[1])
  }
}

match_type <- function(column, model, name) {
  if (is.atomic(column) && is.atomic(model) && all(is.na(column))) {
    return(take(model, rep(NA_integer_, NROW(column))))
  }
  if (variable_kind(column) != variable_kind(model)) {
    example <- as.character(utils::head(column[!is.na(column)], 1))
    levnet_abort("new_data", c(
      "{.var {name}} was {variable_kind(model)} in the fit, but in {.arg newdata} it is
       {variable_kind(column)}: {.val {misread_number(column) %||% example}}.",
      i = if (is.numeric(column) && variable_kind(model) == "text or a factor") {
        "Give a category as text, in quotes."
      } else {
        "Convert it, or read the data again with {.arg dec} or {.arg na.strings}."
      }
    ))
  }
  if (inherits(model, "difftime")) {
    units(column) <- units(model)
  }
  # The codes must be the fit's, for a term such as as.numeric(g).
  if (is.factor(model) && all(column %in% c(levels(model), NA))) {
    column <- factor(column, levels(model), ordered = is.ordered(model), exclude = NULL)
  }
  if (is.matrix(model) || is.matrix(column)) match_columns(column, model, name) else column
}

# A matrix's columns go by their names, where both have them.
match_columns <- function(column, model, name) {
  places <- match(colnames(model), colnames(column))
  named <- !is.null(colnames(column)) && rlang::is_dictionaryish(setNames(nm = colnames(model)))
  if (named && length(places) > 0 && !anyNA(places)) {
    in_order <- identical(colnames(column), colnames(model))
    return(if (in_order) column else column[, places, drop = FALSE])
  }
  if (NCOL(column) != NCOL(model) || named && any(places != seq_along(places), na.rm = TRUE)) {
    lacking <- if (named) colnames(model)[is.na(places)]
    levnet_abort("new_data", c(
      "{.var {name}} in {.arg newdata} must have the fit's columns.",
      x = if (length(lacking) > 0) "It has none named {list_some(lacking)}.",
      x = if (NCOL(column) != NCOL(model)) "It has {NCOL(column)}, and the fit had {NCOL(model)}."
    ))
  }
  column
}

warn_renamed_columns <- function(newdata, training) {
  for (name in names(training)[vapply(training, is.matrix, NA)]) {
    names <- list(new = colnames(newdata[[name]]), old = colnames(training[[name]]))
    if (all(lengths(names) > 0) && !identical(names$new, names$old)) {
      levnet_warn("new_names", c(
        "The columns of {.var {name}} have other names than in the fit, and are taken in their
         order.",
        i = "The fit's are {list_some(names$old)}."
      ))
    }
  }
}

# `offset` is the unevaluated argument of the fit.
new_model_frame <- function(terms, newdata, xlevels, offset, na_action) {
  frame_call <- as.call(c(
    list(quote(stats::model.frame), terms, data = quote(newdata), na.action = na_action),
    offset = offset
  ))
  frame <- with_levnet_errors(
    eval(frame_call), "new_data", "The formula cannot be evaluated on `newdata`."
  )
  for (name in names(xlevels)) {
    known <- xlevels[[name]]
    values <- as.character(.subset2(frame, name))
    if (!all(values %in% c(known, NA))) {
      unseen <- setdiff(values, c(known, NA))
      levnet_abort("new_level", c(
        "{.var {name}} has {cli::qty(unseen)}{?a level/levels} that the fit never saw: {.val
         {unseen}}.",
        i = "The known levels are {.val {known}}."
      ))
    }
  }
  read_integer64(frame)
}
