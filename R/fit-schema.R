# A fit is plain data, under lm's names where lm has one. This is all that it may hold.

format_version <- 3L

# `stage` says what writes a field. The specification, the training set and the blueprint together
# are the setup, which every fit of one call shares. `per` says what a field has a value or a row
# for. ?levnet lists the fields that users may rely on.
fit_schema <- as.list(utils::read.table(header = TRUE, text = "
  field             stage         type      per    required
  call              specification language  -      TRUE
  specification     specification list      -      TRUE   # the checked arguments
  model             training      list      row    TRUE
  data              training      list      row    TRUE   # the variables behind the model frame
  rows              training      numeric   row    TRUE   # their positions among those given
  n_given           training      numeric   fit    TRUE
  na.action         training      numeric   -      FALSE  # for a table, see table_layout()
  table             training      list      -      FALSE  # its rows, as results show them
  y                 training      numeric   row    TRUE
  limits            training      numeric   row    FALSE  # see censored_response()
  trials            training      numeric   row    FALSE
  weights           training      numeric   row    FALSE  # with trials, filling and any noise model
  offset            training      numeric   row    FALSE
  held_out          training      logical   row    FALSE
  clusters          training      list      row    FALSE  # see data-dependence.R
  copies            training      numeric   row    FALSE  # see fit_and_look()
  times             training      numeric   row    FALSE
  trust             training      numeric   row    FALSE  # see learn_trust()
  unfilled          training      list      row    FALSE  # variables with holes, as they were given
  fill_weights      training      numeric   row    FALSE  # see weigh_filled_rows()
  pending           training      list      -      FALSE  # the inputs of rows with no response
  dropped           training      numeric   -      FALSE  # see count_fillable()
  contradicted      training      character -      FALSE  # see note_contradictions()
  imputation        blueprint     list      -      FALSE  # see read_filled_rows()
  family            blueprint     list      -      TRUE
  levels            blueprint     character -      FALSE
  terms             blueprint     language  -      TRUE
  xlevels           blueprint     list      -      FALSE
  contrasts         blueprint     list      -      FALSE
  columns           blueprint     list      -      FALSE  # see learn_columns()
  scaling           blueprint     list      -      TRUE
  predictor         blueprint     list      -      TRUE   # but for each member's size and form
  precision         blueprint     list      -      FALSE  # see learn_precision()
  noise_model       blueprint     list      -      FALSE
  pool              search        list      -      FALSE  # only for choosing other members
  overview          search        list      -      TRUE   # see search_overview()
  members           search        numeric   -      TRUE   # rows of the pool
  resampling        search        list      -      FALSE  # the risk of each size, by a scheme
  refits            search        list      -      FALSE  # see run_refits()
  at_limit          search        logical   fit    FALSE
  timed_out         search        logical   fit    FALSE
  averaged          search        logical   fit    FALSE  # the pool has what a committee needs
  by_hand           search        logical   fit    FALSE
  findings          search        list      -      FALSE  # see search_formula()
  minima            result        list      member TRUE   # see keep_minimum()
  rivals            result        list      -      TRUE   # see rival_spread()
  shares            result        numeric   member FALSE  # unequal weights of the members
  floor             result        numeric   fit    FALSE  # see learn_floor()
  restraint         result        list      -      FALSE  # see restrain()
  roots             result        list      member TRUE   # a covariance is s^2 root root'
  nuisance          result        list      member FALSE  # see joint_error()
  tangent           result        list      -      TRUE   # leverages, and the analysis of the rank
  coefficients      result        numeric   -      FALSE  # a committee has only its `minima`
  size              result        numeric   member TRUE
  layers            result        any       -      FALSE  # see member_layers()
  degree            result        numeric   member TRUE
  decay             result        numeric   -      TRUE
  rank              result        numeric   fit    FALSE
  converged         result        logical   fit    TRUE
  stop_reason       result        character fit    FALSE
  iterations        result        numeric   fit    FALSE
  history           result        list      -      FALSE
  fitted.values     result        numeric   row    TRUE
  residuals         result        numeric   row    TRUE
  linear.predictors result        numeric   row    FALSE
  prior.weights     result        numeric   row    FALSE
  working_weights   result        numeric   row    FALSE
  theta             result        numeric   fit    FALSE  # a negative binomial's, as in glm.nb()
  optimism          result        numeric   fit    FALSE  # per row, of having chosen the inputs
  variances         result        list      -      FALSE  # see learn_variances()
  found             result        list      -      FALSE  # see fit_and_look()
  grouping_columns  result        character -      FALSE  # see note_grouping_columns()
  calibration       result        list      -      FALSE  # see learn_calibration()
  domain            result        list      -      FALSE  # see with_domain()
  edf               result        numeric   fit    TRUE
  df.residual       result        numeric   fit    TRUE
  format_version    result        numeric   fit    TRUE
"))

setup_fields <- with(fit_schema, field[!stage %in% c("search", "result")])

# The only maker of fits. `kind` is "levnet", "levnet_committee" or "levnls".
new_fit <- function(fields, kind) {
  fields$format_version <- format_version
  fit <- fields[match(fit_schema$field, names(fields), 0)]
  class <- c(if (is_table(fit)) "levnet_table", likelihood_of(fit)$fit_class, kind, "levmodel")
  `class<-`(fit, class)
}

# As a schema names them.
field_types <- function(values) {
  types <- vapply(values, typeof, "", USE.NAMES = FALSE)
  replace(types, types == "double" | types == "integer", "numeric")
}

# Users and other packages edit fits.
validate_fit <- function(fit) {
  values <- .subset(fit, fit_schema$field)
  used <- which(fit_schema$required | !vapply(values, is.null, NA))
  own <- values[used]
  types <- field_types(own)
  wrong <- types != fit_schema$type[used] & fit_schema$type[used] != "any"
  counts <- c(row = NROW(values$model), member = length(values$members), fit = 1)
  counts <- counts[fit_schema$per[used]]
  # Only a table has another length than its number of rows.
  for (k in which(lengths(own) != counts | types == "list" & !is.na(counts))) {
    wrong[k] <- wrong[k] || NROW(own[[k]]) != counts[k]
  }
  damaged <- if (any(wrong)) fit_schema$field[used][wrong] else inconsistent_fields(values)
  if (length(damaged) > 0) {
    levnet_abort("damaged_fit", c(
      "The fit is damaged: {.field {damaged}} {?has/have} the wrong type or length.",
      i = "Fit the model again."
    ))
  }
  fit
}

inconsistent_fields <- function(fit) {
  n_starts <- length(fit$pool$theta)
  n_inputs <- .subset2(fit$predictor, "n_columns") %||% 0L
  n_estimated <- sum(!is.na(fit$coefficients))
  names(which(c(
    pool = any(lengths(fit$pool) != n_starts),
    members = n_starts > 0 && !all(fit$members %in% seq_len(n_starts)),
    scaling = !identical(lengths(fit$scaling, FALSE), as.integer(c(n_inputs, n_inputs, 1, 1))),
    coefficients = !is.null(fit$coefficients) && n_estimated != NROW(fit$roots[[1]])
  )))
}

require_one_group <- function(fit) {
  if (inherits(fit, "levnls_list")) {
    levnet_abort("unsupported", c(
      "This takes one group at a time.",
      i = "Take a fit as in {.code fits[[1]]}, or use {.fn lapply}."
    ))
  }
}

# The door: every function that is given a fit passes it through here, with any unused arguments.
open_fit <- function(fit, ...) {
  warn_unused(...)
  if (has_responses(fit)) {
    levnet_abort("unsupported", c(
      "This takes one response at a time.",
      i = "The fit of each is in {.code fit$responses}."
    ))
  }
  require_one_group(fit)
  refuse_dynamic(fit)
  check_class(fit, "levmodel", "a fit from levnet() or levnls()")
  if (inherits(fit, "levnls_system")) {
    class(fit) <- setdiff(class(fit), "levnls_system")
  }
  validate_fit(upgrade_fit(check_format(fit)))
}

check_format <- function(fit) {
  if (!isTRUE(fit$format_version %in% seq_len(format_version))) {
    levnet_abort("format_version", c(
      "This fit has format {fit$format_version %||% 'unknown'}, but this version of levnet reads
       formats up to {format_version}.",
      i = "Update levnet, or fit the model again."
    ))
  }
  fit
}

# The same fit as if its model frame had only those rows.
fit_rows <- function(fit, rows) {
  fields <- intersect(fit_schema$field[fit_schema$per == "row"], names(fit))
  fit[fields] <- lapply(fit[fields], take, rows)
  fit <- as_observations(fit)
  fit$na.action <- NULL
  fit
}
