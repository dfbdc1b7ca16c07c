# The equation of a fit that fills its inputs is that of a complete row. The filling solves a system
# for each pattern of holes and looks at the training rows, so it is no equation.

# The `model` with every indicator at 0, and marked as being for `complete` rows.
for_complete_rows <- function(model, fit) {
  model$complete <- !is.null(fit[["imputation"]])
  indicators <- names(fit[["imputation"]]$indicators)
  if (length(indicators) == 0) {
    return(model)
  }
  model$variables[indicators] <- NULL
  zeros <- lapply(setNames(nm = indicators), function(name) 0)
  model$terms <- lapply(model$terms, function(term) {
    if (!any(all.vars(term) %in% indicators)) {
      return(term)
    }
    term <- do.call(substitute, list(term, zeros))
    constant <- !any(all.vars(term) %in% names(model$variables))
    if (constant) as.double(eval(term, own_operations, model$env)) else term
  })
  vanished <- lapply(which(vapply(model$terms, identical, NA, 0)), function(k) call(".term", k))
  prune <- function(expr) {
    replace_calls(expr, function(part) {
      if (rlang::is_call(part, ".sum")) {
        parts <- as.list(part)[-(1:2)]
        weighted_sum(part[[2]] * !parts %in% vanished, parts)
      }
    })
  }
  for (kind in intersect(c("units", "blend", "outputs"), names(model))) {
    model[[kind]] <- lapply(model[[kind]], prune)
  }
  model
}

note_complete_rows <- function(fit) {
  if (!is.null(fit[["imputation"]])) {
    marked <- fit$imputation$indicators
    levnet_inform("complete_rows", paste0(
      "The equation needs a value for every input, and fills no empty cell. ",
      "na_impute(newdata, fit) fills them as the fit does",
      if (length(marked) > 0) {
        paste0(
          ", but a row that lacks ", list_some(marked), " needs predict(), since the fit also ",
          "allows for that being missing"
        )
      }, "."
    ))
  }
}
