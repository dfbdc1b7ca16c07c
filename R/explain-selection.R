#' The inputs worth measuring
#'
#' Finds which inputs of a network can go, and fits the model again without them. Of inputs that
#' stand in for each other, as two sensors on one pipe do, it keeps one.
#'
#' Terms enter a least-squares model one at a time: an input, its square, its cube, or its product
#' with another. So an input that acts only through an interaction is found too. An input must
#' explain more than the best of that many random inputs would, which is Stoppiglia's probe in
#' closed form. The fit's own procedure is then run on the inputs that pass, and its held-out errors
#' are searched for any that were missed. A larger set is taken only if it predicts clearly better.
#'
#' With [groups or serial errors][levnet-dependence], the rows count for what they say
#' independently, and the errors are those on a new group or a later row. All the sets are fitted to
#' the same rows. The choice sees at most 5,000 rows, or 1,000 that belong together.
#'
#' @param fit A fit from [levnet()], or a [committee()].
#' @param keep Names of inputs that are to stay in any case.
#' @param x,object The result.
#' @param ... Unused.
#' @return A list of class `levnet_inputs`.
#'
#' * `inputs` are those worth keeping, the most important first.
#' * `path` has a row for each set that was fitted: its `size`, its `inputs`, its `error` on new
#'   data with a 90% range from `lower` to `upper`, and whether it was `chosen`. `tidy()` gives it,
#'   and `autoplot()` draws it.
#' * `fit` is the fit on those inputs. Its stated error allows for the chance that some were chosen
#'   by luck. [cross_validate()] of it does not.
#' * `stand_ins` names, for each input that went, a kept one that follows it closely.
#' @examples
#' set.seed(1)
#' sensors <- as.data.frame(matrix(runif(600), 100))
#' sensors$copy <- sensors$V1 + rnorm(100, 0, 0.01)
#' sensors$y <- with(sensors, V1 + 8 * (V2 - 0.5) * (V3 - 0.5)) + rnorm(100, 0, 0.1)
#' select_inputs(levnet(y ~ ., sensors))
#' @export
select_inputs <- function(fit, keep = NULL) {
  local_progress("Selecting inputs")
  fit <- open_fit(fit)
  if (is_nls(fit)) {
    levnet_abort("unsupported", c(
      "A formula needs every input that it names.", i = "Compare formulas with {.fn select_model}."
    ))
  }
  columns <- input_columns(fit)
  names <- unique(unlist(columns$uses))
  if (!is.null(keep) && !(is.character(keep) && all(keep %in% names))) {
    abort_argument("keep", paste("among", list_some(names, 12)), keep)
  }
  if (length(names) < 2) {
    levnet_abort("unsupported", "There is nothing to choose: the model has fewer than two inputs.")
  }
  keep <- union(keep, intersect(all.vars(fit$specification[["noise"]]), names))
  trials <- try_inputs(fit, columns, keep)
  errors <- lapply(trials, function(trial) prediction_error(trial$fit))
  chosen <- choose_inputs(trials, errors)
  inputs <- trials[[chosen]]$inputs
  path <- data.frame(
    size = vapply(trials, function(trial) length(trial$inputs), 0L),
    inputs = vapply(trials, function(trial) toString(trial$inputs), ""),
    error = vapply(errors, stated_figure, 0), lower = vapply(errors, `[[`, 0, "lower"),
    upper = vapply(errors, `[[`, 0, "upper"), chosen = seq_along(trials) == chosen
  )
  pairs <- stand_ins(columns)
  pairs <- pairs[pairs$input %in% inputs & !pairs$other %in% inputs & !duplicated(pairs$other), ]
  structure(class = "levnet_inputs", list(
    inputs = inputs, path = `row.names<-`(take(path, order(path$size)), NULL),
    fit = trials[[chosen]]$fit, stand_ins = setNames(pairs$input, pairs$other)
  ))
}

# The columns `x` of the model matrix that vary, standardised, and the inputs that each `uses`. A
# column that the fit dropped as a copy is among them.
input_columns <- function(fit) {
  design <- model_inputs(fit)$design
  labels <- attr(fit$terms, "term.labels")
  indicators <- fit[["imputation"]]$indicators
  uses <- lapply(c(list(NULL), as.list(str2expression(labels))), function(term) {
    names <- all.vars(term)
    intersect(c(names, indicators[intersect(names, names(indicators))]), measured_inputs(fit))
  })[fit$columns$assign + 1]
  x <- scale(keep_rows(design, weighted_rows(fit)))
  varying <- is.finite(colSums(x)) & lengths(uses) > 0
  list(x = unname(x[, varying, drop = FALSE]), uses = uses[varying])
}

# Beyond this correlation, one input leaves a tenth of another's variance.
least_stand_in <- 0.95

# Each `input` and `other` that follow each other closely, both ways round and the closest first.
stand_ins <- function(columns) {
  owners <- vapply(columns$uses, toString, "")
  single <- which(lengths(columns$uses) == 1 & !owners %in% owners[duplicated(owners)])
  single <- utils::head(single, 500)
  rows <- evenly(seq_len(nrow(columns$x)), thresholds$sample_rows)
  r <- abs(suppressWarnings(cor(columns$x[rows, single, drop = FALSE]))) - diag(length(single))
  pairs <- which(r >= least_stand_in, arr.ind = TRUE)
  pairs <- pairs[order(-r[pairs]), , drop = FALSE]
  data.frame(input = owners[single][pairs[, 1]], other = owners[single][pairs[, 2]])
}

# A function that ranks the inputs for a response, given those that are `free` of any price. It
# gives their `order`, those that are `worth` theirs, and the `optimism` of choosing these.
input_ranker <- function(fit, columns) {
  source <- fit[["found"]] %||% fit
  most <- if (is_dependent(source)) 1000 else 5000
  rows <- evenly(seq_len(count_used(fit)), most)
  target <- selection_target(new_problem(fit))
  root <- if (is_dependent(source)) chol(row_covariance(source, rows))
  function(y = target$y, free, left_out = NULL, least = 1) {
    offered <- which(!vapply(columns$uses, function(own) any(own %in% left_out), NA))
    uses <- columns$uses[offered]
    own <- list(y = take(as.matrix(y), rows), weights = target$weights[rows], root = root)
    is_free <- which(vapply(uses, function(own) all(own %in% free), NA))
    ranking <- rank_terms(columns$x[rows, offered, drop = FALSE], NULL, own, TRUE, least, is_free)
    inputs <- function(places) unique(unlist(uses[places]))
    list(
      order = inputs(ranking$order), worth = inputs(utils::head(ranking$order, ranking$worth)),
      optimism = sum(ranking$optimism[ranking$worth], na.rm = TRUE) / length(rows)
    )
  }
}

# Each trial has its `inputs`, its `fit`, and whether it is `eligible`. The fit itself is the first.
try_inputs <- function(fit, columns, keep) {
  all <- unique(unlist(columns$uses))
  trials <- list(list(inputs = all, fit = fit, eligible = TRUE))
  attempt <- function(inputs, eligible = TRUE) {
    known <- Position(function(trial) setequal(trial$inputs, inputs), trials)
    own <- if (is.na(known)) refit_on_inputs(fit, inputs, optimism) else trials[[known]]$fit
    trials[[min(known, length(trials) + 1, na.rm = TRUE)]] <<-
      list(inputs = inputs, fit = own, eligible = eligible || !is.na(known))
    own
  }
  rank <- input_ranker(fit, columns)
  pairs <- stand_ins(columns)
  ranking <- rank(free = keep)
  inputs <- union(keep, ranking$worth)
  spare <- setdiff(
    pairs$other[match(pairs$input, inputs) < match(pairs$other, inputs)], c(keep, NA)
  )
  if (length(spare) > 0) {
    ranking <- rank(
      free = keep, left_out = setdiff(pairs$other[pairs$input %in% setdiff(inputs, spare)], keep)
    )
    inputs <- union(keep, ranking$worth)
  }
  optimism <- ranking$optimism
  latest <- attempt(inputs)
  # What a network leaves can show inputs that the polynomials' misfit hid.
  errors <- output_errors(latest)
  missed <- rank(errors, inputs, setdiff(pairs$other[pairs$input %in% inputs], inputs))
  optimism <- optimism + missed$optimism
  if (length(missed$worth) > 0) {
    inputs <- union(inputs, missed$worth)
    trials[[length(trials)]]$eligible <- length(trials) == 1
    latest <- attempt(inputs)
  }
  if (length(setdiff(inputs, keep)) > 0 && length(inputs) > 1) {
    attempt(setdiff(inputs, utils::tail(setdiff(inputs, keep), 1)), eligible = FALSE)
  }
  # Many weak inputs may matter together.
  for (size in (length(inputs) + 1) * c(1.5, 3)) {
    wanting <- is_clearly_worse(prediction_error(latest), prediction_error(fit), fit)
    if (size >= length(all) || !wanting) break
    latest <- attempt(utils::head(union(inputs, rank(free = inputs, least = size)$order), size))
  }
  trials
}

# On the scale of the outputs, with 0 for a row that has none.
output_errors <- function(fit) {
  held <- held_out_predictions(fit, error_groups(fit, model_inputs(fit)))$outputs
  errors <- loss_residuals(fit, held) / sqrt(row_weights(fit))
  if (is.matrix(held)) {
    errors <- (take(fit$y, weighted_rows(fit)) - inverse_link(likelihood_of(fit), held))[, -1]
  }
  replace(errors, !is.finite(errors), 0)
}

# By a paired test of the rows' squared errors, summed over the units that are held out together.
is_clearly_worse <- function(error, other, fit) {
  gaps <- c(na.omit(error$residuals^2 - other$residuals^2))
  units <- error_groups(fit, model_inputs(fit))
  gaps <- if (length(units) == length(gaps)) c(rowsum(gaps, units)) else gaps
  isTRUE(mean(gaps) > thresholds$usual * sd(gaps) / sqrt(length(gaps)))
}

choose_inputs <- function(trials, errors) {
  eligible <- which(vapply(trials, `[[`, NA, "eligible"))
  eligible <- eligible[order(vapply(trials[eligible], function(trial) length(trial$inputs), 0))]
  is_beaten <- function(k) {
    any(vapply(errors[eligible], is_clearly_worse, NA, error = errors[[k]], fit = trials[[1]]$fit))
  }
  Find(Negate(is_beaten), eligible) %||% 1L
}

# The fit's procedure on the same rows, with only the terms of those `inputs`.
refit_on_inputs <- function(fit, inputs, optimism) {
  data <- splittable_data(fit)
  recipe <- own_recipe(fit, names(data))
  gone <- setdiff(measured_inputs(fit), inputs)
  reduced <- function(formula) {
    labels <- attr(terms(formula), "term.labels")
    written <- attr(terms(given_formula(fit, fit_formula(fit))), "term.labels")
    kept <- !vapply(str2expression(written), function(term) any(all.vars(term) %in% gone), NA)
    variables <- as.list(attr(terms(formula), "variables"))[-1]
    parts <- c(as.list(str2expression(labels[kept])), variables[attr(terms(formula), "offset")])
    parts <- c(if (attr(fit$terms, "intercept") == 0) 0 else if (length(parts) == 0) 1, parts)
    `[[<-`(formula, 3, Reduce(function(sum, part) call("+", sum, part), parts))
  }
  recipe$formula <- reduced(recipe$formula)
  specification <- recipe$specification
  specification[c("control", "dependence")] <- lapply(
    c("control", "dependence"), function(name) fit$specification[[name]]
  )
  changes <- list(
    monotone = without_names(specification[["monotone"]], gone),
    contrasts = without_names(specification[["contrasts"]], gone)
  )
  changes <- c(
    changes[names(changes) %in% names(fit$call)], list(start = NULL),
    if (length(inputs) == 0) list(size = 0L)
  )
  recipe$specification <- replace(specification, names(changes), changes)
  sample <- list(data = data, weights = frame_weights(fit$model), positions = fit$rows)
  own <- suppressWarnings(refit_on(recipe, sample), classes = "levnet_warning")
  shared <- intersect(c("rows", "n_given", "na.action", "table", "precision"), names(fit))
  own[shared] <- unclass(fit)[shared]
  formula <- `attributes<-`(reduced(given_formula(fit, fit_formula(fit))), NULL)
  own$call <- changed_call(fit, fit$call, c(list(formula = formula), changes))
  own$optimism <- optimism
  with_domain(
    new_fit(unclass(own), setdiff(class(own), c("levnet_table", "levnet_glm", "levmodel")))
  )
}

without_names <- function(values, gone) {
  kept <- values[!vapply(
    names(values), function(name) any(c(name, if_possible(all.vars(str2lang(name)))) %in% gone), NA
  )]
  if (length(kept) > 0) kept
}

#' @rdname select_inputs
#' @export
print.levnet_inputs <- function(x, ...) {
  path <- x$path
  writeLines(strwrap(exdent = 2, c(
    sprintf(
      "Keep %d of %d inputs%s%s.", length(x$inputs), max(path$size),
      if (length(x$inputs) > 0) ": " else "", list_some(x$inputs, 20)
    ),
    if (length(x$stand_ins) > 0) {
      paste0(list_some(paste(names(x$stand_ins), "could stand in for", x$stand_ins), 8), ".")
    }, "", "Error on new data, with its 90% range:"
  )))
  path$chosen <- ifelse(path$chosen, "<-", "")
  print(path[names(path) != "inputs"], digits = 3, row.names = FALSE)
  invisible(x)
}

#' @rdname select_inputs
#' @export
tidy.levnet_inputs <- function(x, ...) tidy_answer(x$path, ...)
