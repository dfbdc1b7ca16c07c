# What a setup or a fit does with its imputation, if it has one.

# New data with their holes filled, and with the indicators. One that they already have is kept.
fill_new_data <- function(fit, newdata) {
  # See response_views().
  if (!is.null(fit[["response"]])) {
    newdata <- as.data.frame(check_data(newdata, "newdata"), optional = TRUE)
    newdata$.response <- factor(rep(fit$response, nrow(newdata)), levels(fit$data$.response))
  }
  imputation <- fit[["imputation"]]
  if (is.null(imputation$filler)) {
    return(newdata)
  }
  variables <- filler_variables(fit, newdata)
  marks <- mark_holes(variables, imputation$indicators)
  newdata <- check_data(newdata, "newdata")
  for (name in intersect(names(marks), names(newdata))) {
    marks[[name]] <- pmax(marks[[name]], newdata[[name]], na.rm = TRUE)
  }
  holed <- vapply(variables, anyNA, NA)
  filled <- if (any(holed)) .subset(fill_variables(imputation$filler, variables), holed)
  with_columns(newdata, c(list(), filled, marks))
}

# What the filler needs of new data, checked.
filler_variables <- function(fit, newdata) {
  names <- fillable_names(fit)
  as_variables(check_new_data(newdata, names, fit$data), names)
}

# The fit's variables as they were given.
given_variables <- function(fit, data = fit$data) {
  if (is.null(fit[["unfilled"]])) {
    return(data)
  }
  data <- with_columns(data, as.list(fit$unfilled))
  data[!names(data) %in% names(fit$imputation$indicators)]
}

# Whether each row of the model frame had a hole.
filled_rows <- function(fit) {
  if (is.null(fit[["unfilled"]])) logical(length(fit$rows)) else !complete.cases(fit$unfilled)
}

# The variables that the user has, and can set.
measured_inputs <- function(fit) setdiff(input_names(fit), names(fit[["imputation"]]$indicators))

fillable_names <- function(fit) fit[["imputation"]]$filler$codes$names

# A fit's `formula` without the indicators, which a refit has to choose again.
given_formula <- function(fit, formula) {
  if (!is.null(fit[["imputation"]]$indicators)) {
    formula[[3]] <- fit$imputation$written
  }
  formula
}

require_imputation <- function(fit) {
  if (is.null(fit[["imputation"]])) {
    levnet_abort("unsupported", c(
      "This fit has not learnt how to fill its inputs.",
      i = "Fit it again with {.code na.action = na_impute}."
    ))
  }
}
