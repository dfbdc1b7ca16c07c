# The size of a network, chosen by a resampling scheme in `select`.

settle_rule.levnet_scheme <- function(rule, setup, data) {
  resolve_scheme(rule, own_sample(setup), function(name) data[[name]])
}

choose_size.levnet_scheme <- function(rule, setup, tried) {
  deadline <- part_deadline(setup[["deadline"]], 1 - policy$polishing_time)
  sample <- own_sample(setup)
  sizes <- vapply(tried, `[`, 0L, 1)
  seconds <- vapply(tried, sum, 0L) - sizes
  selection <- list(
    by = rule, loss = as_loss(NULL, sample), df = sizes * (1L + seconds)
  )
  names(tried) <- paste("size", vapply(tried, describe_layers, ""))
  recipes <- lapply(tried, function(layers) {
    size <- if (length(layers) > 1) list(layers) else layers
    changes <- list(size = size, select = "auto", rule = "best", committee = NULL)
    setup$specification[names(changes)] <- changes
    # On wide data a size of 0 would otherwise ask for lm().
    setup$specification$as_candidate <- is_wide(setup$predictor)
    replace(own_recipe(setup, names(sample$data)), "deadline", list(deadline))
  })
  table <- tryCatch(risk_table(recipes, sample, selection), levnet_out_of_time = function(e) NULL)
  if (is.null(table) || has_passed(deadline)) {
    return(NULL)
  }
  table <- data.frame(
    size = sizes, table[c("risk", "se", "rmse")],
    chosen = seq_along(sizes) == chosen_model(table, setup$specification$rule), row.names = NULL
  )
  if (any(seconds > 0)) cbind(table, second = seconds) else table
}
