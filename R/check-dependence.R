# Signs that the rows are less independent than the fit takes them to be.

# The argument that would declare a dependence which was found.
declaration <- function(dependence) {
  if (isTRUE(dependence$time)) {
    "serial = TRUE"
  } else if (identical(names(dependence$terms), ".sample")) {
    "groups"
  } else {
    paste("groups = ~", deparse1(Reduce(function(a, b) call(":", a, b), dependence$variables)))
  }
}

as_written <- function(name) deparse1(as.name(name), backtick = TRUE)

# What was found, as the start of a sentence.
describe_finding <- function(dependence) {
  if (isTRUE(dependence$time)) {
    "The errors follow each other in the order of the rows"
  } else if (identical(names(dependence$terms), ".sample")) {
    "Rows with nearly the same inputs err alike, as a group"
  } else {
    paste("Rows with the same", list_some(names(dependence$variables), 8), "err alike, as a group")
  }
}

check_found <- function(fit, ...) {
  dependence <- dependence_of(fit[["found"]])
  if (!is.null(dependence)) {
    doubt(
      paste0(
        describe_finding(dependence), ". The stated error and the default intervals allow for ",
        "that, but the estimates, their standard errors and the tests do not."
      ),
      sprintf(
        "Give `%s` to fit it, or `%s = FALSE` to deny it.", declaration(dependence),
        dependence_arguments(fit$found)
      )
    )
  }
}

check_grouping_columns <- function(fit, ...) {
  names <- fit[["grouping_columns"]]
  if (!is.null(names)) {
    doubt(
      paste0(
        "Rows with the same value of ", list_some(paste0("`", names, "`")), " err alike, though ",
        "the model does not use it. The stated error and the intervals may be too small."
      ),
      sprintf("Give `groups = ~ %s`, or make it an input.", as_written(names[1]))
    )
  }
}

# Along an input, a series cannot be told from a misfit.
check_order <- function(fit, ...) {
  open <- !is_dependent(fit[["found"]] %||% fit) && looks_for(fit, "serial") &&
    likelihood_of(fit)$plain && count_used(fit) >= structure_rules$least_rows && !is_exact(fit)
  sorted <- if (open && follows_order(fit)) sorting_columns(sortable_columns(fit))
  along <- intersect(sorted, setdiff(input_names(fit), categorical_inputs(fit)))
  if (length(along) > 0) {
    name <- as_written(along[1])
    doubt(
      paste0(
        "The residuals follow each other along ", name, ". Either the model misses the shape of ",
        "the data, or the errors are serial, and the intervals are then too narrow."
      ),
      sprintf("Revise the model or, if that is time, give `serial = ~ %s`.", name)
    )
  }
}
