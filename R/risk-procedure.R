# The whole procedure, from a checked specification to a fit. It is in this room because a scheme in
# `select` runs it again on each fold.

run_procedure <- function(specification, formula, data, call, na_action) {
  specification <- `oldClass<-`(own_copy(unclass(specification)), oldClass(specification))
  setup <- plain_setup(specification, formula, data, call, na_action) %||%
    set_up_given(specification, formula, data, call, na_action)
  by_scheme <- is_scheme(specification$select)
  if (by_scheme) {
    setup$specification$select <- resolve_scheme(
      specification$select, own_sample(setup), function(name) data[[name]]
    )
  }
  fit <- warn_of(fit_setup(setup, if (by_scheme) resample_sizes), fit_checks("search"))
  if (is.null(specification$committee)) fit else average_members(fit, specification$committee$n)
}

set_up_given <- function(specification, formula, data, call, na_action) {
  extras <- as.vector(call, "list")[names(call) %in% c(frame_arguments, "frequencies")]
  used <- all.vars(as.expression(c(formula, extras, specification$noise)))
  given <- read_integer64_variables(c(used, if ("." %in% used) names(data)), formula, data)
  set_up(specification, given$formula, given$data, call, na_action)
}

# What the user hears of the data once, and not again from each fold.
remark_on_data <- function(fit) {
  fit <- note_frame_counts(remark_on_holes(fit))
  warn_of(note_contradictions(fit), fit_checks("data"))
}

# The risk of each choice of layers, by the scheme in `select`.
resample_sizes <- function(setup, tried) {
  sample <- own_sample(setup)
  sizes <- vapply(tried, `[`, 0L, 1)
  seconds <- vapply(tried, sum, 0L) - sizes
  selection <- list(
    by = setup$specification$select, loss = as_loss(NULL, sample), df = sizes * (1L + seconds)
  )
  names(tried) <- paste("size", vapply(tried, describe_layers, ""))
  recipes <- lapply(tried, function(layers) {
    size <- if (length(layers) > 1) list(layers) else layers
    changes <- list(size = size, select = "auto", rule = "best", committee = NULL)
    setup$specification[names(changes)] <- changes
    # On wide data a size of 0 would otherwise ask for lm().
    setup$specification$as_candidate <- is_wide(setup$predictor)
    own_recipe(setup, names(sample$data))
  })
  table <- risk_table(recipes, sample, selection)
  table <- data.frame(
    size = sizes, table[c("risk", "se", "rmse")],
    chosen = seq_along(sizes) == chosen_model(table, setup$specification$rule), row.names = NULL
  )
  if (any(seconds > 0)) cbind(table, second = seconds) else table
}
