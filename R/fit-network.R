# From the specification of a network to its fit.

network_specification <- function(arguments) `class<-`(arguments, "levnet_network_specification")

set_up.levnet_network_specification <- function(specification, formula, data, call, na_action) {
  setup <- read_frame(formula, data, call, na_action, auxiliary_formula(specification))
  frame <- setup$model
  specification <- with_known_sd(specification, frame)
  setup <- c(setup, read_response(frame, specification$family), list(call = call))
  specification$family <- specification$family %||% setup$family
  likelihood <- likelihood_of(setup)
  specification["start"] <- list(without_thresholds(specification$start, setup))
  check_family_options(specification, frame)
  check_text_inputs(frame)
  check_parameter_count(frame, specification, likelihood$n_outputs)
  contrasts <- with_step_contrasts(specification$contrasts, frame, specification[["monotone"]])
  design <- design_matrix(frame, contrasts)
  if (!identical(specification$size, 0L) && is_scheffe_mixture(design, frame)) {
    attr(setup$terms, "intercept") <- attr(attr(setup$model, "terms"), "intercept") <- 1L
    design <- design_matrix(setup$model, contrasts)
  }
  if (!is.null(specification$noise)) {
    environment(specification$noise) <- environment(setup$terms)
  }
  setup <- c(setup, list(specification = specification, offset = frame_offset(frame)))
  setup <- with_dependence(setup)
  check_free_offsets(setup)
  if (!is.null(specification$early_stop)) {
    setup$held_out <- held_out_rows(specification$early_stop, setup)
  }
  setup <- c(setup, network_blueprint(setup, design, likelihood))
  c(setup, list(inputs = network_inputs(design, setup$columns$kept, setup$offset)))
}

# Decides which columns of the design are inputs, and how they are standardised.
network_blueprint <- function(setup, design, likelihood) {
  specification <- setup$specification
  intercept <- attr(setup$terms, "intercept") == 1
  used <- weighted_rows(setup)
  x <- keep_rows(design, used)
  response <- core_response(likelihood, setup, used, no_scaling(0))
  weights <- row_weights(setup)
  check_magnitudes(cbind(as.matrix(response$y)[, 1], weights), c(names(setup$model)[1], "weights"))
  assign <- attr(design, "assign")
  wide <- has_wide_frame(setup$model, specification)
  columns <- if (wide) wide_columns(x, assign) else learn_columns(x, weights, assign)
  columns <- with_monotone_columns(columns, setup, design, likelihood)
  shrinking <- shrinks_levels(specification) && !wide && is.null(specification[["monotone"]])
  columns$shrunk <- if (shrinking) shrunk_columns(setup$model, columns)
  x <- keep_columns(x, columns$kept)
  check_network_inputs(x, specification$size, intercept)
  if (length(aliased_columns(columns)) > 0) {
    warn_aliased(aliased_columns(columns), if (wide) Inf else nrow(x), ncol(x))
  }
  scaling <- if (specification$control$scale) {
    learn_scaling(x, weights, intercept, output_scaling(likelihood, response, intercept))
  } else {
    no_scaling(ncol(x))
  }
  curved <- 2 %in% specification$degree && !wide
  products <- if (curved) surface_terms(setup, columns, x, weights, scaling)
  only_quadratic <- identical(specification$degree, 2L)
  form <- if (only_quadratic) "quadratic" else form_of_start(specification$start, products)
  predictor <- network_predictor(
    ncol(x), 0L, specification$skip, likelihood$n_outputs, products, form
  )
  predictor <- with_signs(predictor, kept_signs(columns))
  predictor$wide <- if (wide && ncol(x) > 1) plan_wide(setup, columns)
  list(
    xlevels = frame_levels(setup$model), contrasts = attr(design, "contrasts"), columns = columns,
    scaling = scaling, predictor = predictor
  )
}

# NULL where a quadratic that was not asked for would be too large to try. One that is to be fitted
# as lm() would fit it loses its aliased terms; under a decay they share their work.
surface_terms <- function(setup, columns, x, weights, scaling) {
  specification <- setup$specification
  numeric <- which(columns$assign[columns$kept] %in% numeric_terms(setup$model))
  if (length(specification$degree) > 1 && length(numeric)^2 / 2 > policy$most_parameters) {
    return(NULL)
  }
  products <- learn_products(x, numeric, scaling)
  by_default <- identical(specification$decay, "auto") && identical(specification$size, 0L)
  if (length(specification$degree) > 1 || !(by_default || identical(specification$decay, 0))) {
    return(products)
  }
  independent <- independent_products(products, standardise_inputs(x, scaling), weights)
  if (by_default && ncol(x) + sum(independent$kept) >= nrow(x)) products else independent
}

fit_setup.levnet_network_specification <- function(setup) {
  allow_for_excess(search_in_rounds(setup, search_and_assemble), setup, search_and_assemble)
}

search_and_assemble <- function(setup) {
  specification <- setup$specification
  problem <- with_bases(new_problem(setup))
  setup$predictor <- problem$predictor
  size <- specification$size
  if (!is.null(specification$start)) {
    size <- size_of_start(specification$start, size, setup$predictor)
  }
  assemble_fit(setup, problem, search_networks(
    problem, size, specification$n_starts, specification$start,
    function(tried) choose_size(specification$select, setup, tried)
  ))
}

# Which rows of the model frame `early_stop` holds out.
held_out_rows <- function(early_stop, training) {
  usable <- which(weighted_rows(training))
  if (is_number(early_stop) && early_stop > 0 && early_stop < 1) {
    rows <- usable[sample.int(length(usable), max(1, round(early_stop * length(usable))))]
  } else if (are_counts(early_stop, 1) && max(early_stop) <= training$n_given) {
    rows <- intersect(which(training$rows %in% early_stop), usable)
  } else {
    abort_argument("early_stop", "a share between 0 and 1, or row numbers of the data", early_stop)
  }
  if (length(rows) %in% c(0, length(usable))) {
    levnet_abort("argument", "{.arg early_stop} must leave rows both to fit and to stop on.")
  }
  seq_along(training$rows) %in% rows
}
