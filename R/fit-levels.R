# The elements of an indexed parameter, such as `half[state]`, stand for the levels of its index.

# For each indexed parameter of a formula, by name, its `index` and the `levels` of its elements.
parameter_levels <- function(fit) {
  skeleton <- fit$predictor[["skeleton"]]
  formula <- fit$predictor[["learnt"]] %||% fit$predictor[["formula"]]
  indices <- if (!is.null(skeleton)) parameter_indices(rlang::f_rhs(formula), names(skeleton))
  found <- Map(names(indices), indices, f = function(name, index) {
    values <- if_possible(eval(index, fit$data, environment(formula)))
    count <- length(skeleton[[name]])
    levels <- if (is.character(values)) names(skeleton[[name]]) else levels(values)
    if (length(values) == nrow(fit$data) && count > 1) {
      list(index = index, levels = c(levels, seq_len(count)[seq_len(count) > length(levels)]))
    }
  })
  found <- Filter(length, found)
  found[!duplicated(names(found))]
}

# The positions of each parameter among the coefficients, named by any levels.
level_positions <- function(fit) {
  skeleton <- fit$predictor[["skeleton"]]
  positions <- if (!is.null(skeleton)) parameter_positions(skeleton)
  levels <- parameter_levels(fit)
  for (name in names(levels)) {
    names(positions[[name]]) <- levels[[name]]$levels
  }
  positions
}

# For each reported coefficient its level, or NA. NULL if none has one.
coefficient_levels <- function(fit) {
  levels <- unlist(lapply(level_positions(fit), function(own) names(own) %||% rep(NA, length(own))))
  if (!all(is.na(levels))) as.character(levels)[seq_along(reported_coefficients(fit))]
}

# The names of the coefficients with their levels, for print.
level_labels <- function(names, levels) {
  if (is.null(levels)) names else ifelse(is.na(levels), names, paste0(names, " (", levels, ")"))
}

# The positions of the coefficients that `parm` asks for: by position, by name, all those of a
# parameter, or one as in half["treated"].
chosen_coefficients <- function(fit, parm) {
  names <- names(reported_coefficients(fit, fit$coefficients))
  all <- setNames(seq_along(names), names)
  if (is.character(parm)) {
    positions <- level_positions(fit)
    by_level <- unlist(unname(Map(names(positions), positions, f = function(name, own) {
      if (!is.null(names(own))) setNames(own, paste0(name, "[", names(own), "]"))
    })))
    keys <- c(as.list(all), positions, as.list(by_level))
    bare <- sub("[[]([\"'])(.*)\\1]$", "[\\2]", parm)
    found <- lapply(keys[ifelse(parm %in% names, parm, bare)], `%||%`, NA_integer_)
    chosen <- all[as.integer(unlist(found))]
  } else {
    chosen <- all[parm]
  }
  if (anyNA(chosen)) {
    abort_argument(
      "parm", paste("among", list_some(level_labels(names, coefficient_levels(fit)))), parm
    )
  }
  chosen
}
