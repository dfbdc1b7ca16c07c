# emmeans(param = ) compares a parameter of a formula between groups, as it does for nlme's fits.
# Its grid has the variables that index the parameter, or those of `by`.

parameter_data <- function(rows) {
  terms <- delete.response(terms(frame_formula(quote(.parameter), names(rows), baseenv())))
  emmeans::recover_data(call("levnls", formula(terms)), terms, NULL, data = rows, frame = rows)
}

as_grid_factors <- function(columns) list2DF(lapply(columns, factor))

check_parameter <- function(param, names) {
  if (!rlang::is_string(param) || !param %in% names) {
    abort_argument(
      "param", paste("a parameter that differs between groups:", toString(names)), param
    )
  }
  param
}

indexed_parameter <- function(fit, param) {
  levels <- parameter_levels(fit)
  own <- levels[[check_parameter(param, names(levels))]]
  c(own, list(variables = fit$data[intersect(all.vars(own$index), names(fit$data))]))
}

# For each row of the `grid`, the first of the `rows` that has its values, or NA.
matching_rows <- function(grid, rows) {
  key <- function(table) do.call(paste, c(lapply(table[names(rows)], as.character), sep = "\r"))
  match(key(grid), key(rows))
}

# A row of the grid that no group has is not estimable.
picking_basis <- function(positions, estimates, covariance, df) {
  list(
    X = outer(positions, seq_along(estimates), `==`) + 0, bhat = unname(estimates), V = covariance,
    nbasis = estimability::all.estble, misc = list(), dfargs = list(df = df),
    dffun = function(k, dfargs) dfargs$df(k)
  )
}

parameter_basis <- function(fit, param, grid) {
  own <- indexed_parameter(fit, param)
  positions <- level_positions(fit)[[param]]
  elements <- eval(own$index, fit$data, environment(fit$predictor$formula))
  positions <- positions[elements][matching_rows(grid, own$variables)]
  root <- residual_scale(fit) * scale_shortfall(fit) * covariance_root(fit)
  picking_basis(positions, fit$coefficients, tcrossprod(root), function(k) {
    contrast_df(fit, rbind(k))
  })
}

fitted_keys <- function(fits) take(attr(fits, "groups")$keys, lengths(unclass(fits)) > 0)

#' @exportS3Method emmeans::recover_data
recover_data.levnls_list <- function(object, param = NULL, ...) {
  object <- open_groups(object)
  check_parameter(param, names(joined_groups(object)$positions))
  parameter_data(as_grid_factors(fitted_keys(object)))
}

#' @exportS3Method emmeans::emm_basis
emm_basis.levnls_list <- function(object, trms, xlev, grid, param, ...) {
  object <- open_groups(object)
  joined <- joined_groups(object)
  own <- joined$positions[[param]]
  errors <- unlist(lapply(joined$fits, function(fit) {
    coefficient_errors(fit) * scale_shortfall(fit)
  }))
  df <- function(k) joined_errors(joined, rbind(replace(0 * joined$owns, own, k)), 0.95)$df
  picking_basis(
    matching_rows(grid, fitted_keys(object)), joined$estimates[own],
    diag(errors[own]^2, length(own)), df
  )
}
