# A linear fit with no penalty is a model of lm() or glm(), which is its twin. What holds only for
# such a model is asked of the twin.

# Why a fit has no twin, or NULL if it has one.
twin_obstacle <- function(fit) {
  if (!is_linear(fit)) {
    "the terms of this fit have no coefficients of their own"
  } else if (is_dependent(fit)) {
    "they would take this fit's rows for independent ones"
  } else if (length(fit[["levels"]]) > 2) {
    "this fit has more than two classes"
  } else if (is_censored(fit)) {
    "they would take this fit's limits for measurements"
  } else if (is_penalised(fit) || !is.null(fit$held_out)) {
    "this fit has a penalty or was stopped early"
  } else if (!is.null(fit$noise_model %||% likelihood_of(fit)$nuisance) || has_excess(fit)) {
    "this fit has a model of its noise"
  } else if (is_monotone(fit$predictor)) {
    "they would not hold the signs that `monotone` asks for"
  } else if (fit$degree == 2 && any(vapply(fit$model[-1], is_time, NA))) {
    "they cannot square a date or a time"
  } else if (any(fit$fitted.values == fit[["floor"]])) {
    "they would not hold this fit's predictions at 0 or above"
  } else if (any(filled_rows(fit))) {
    "they would take this fit's filled inputs for measured ones"
  } else if (isTRUE(fit$family[["known"]])) {
    "they would estimate the noise that this fit knows"
  }
}

has_twin <- function(fit) is.null(twin_obstacle(fit))

# Whether the coefficients are those of the formula's terms, and no others.
has_plain_terms <- function(fit) {
  is_linear(fit) && all(fit$degree == 1) && length(fit[["levels"]]) <= 2
}

# `what` names the function that asks. The twin's call finds the user's data from `env`.
stats_twin <- function(fit, what, env = globalenv()) {
  fit <- open_fit(fit)
  if (!has_twin(fit)) {
    levnet_abort("unsupported", c(
      "{.code {what}} needs a model that {.fn lm} or {.fn glm} could fit, but
       {twin_obstacle(fit)}.",
      i = "For any fit, use {.fn input_importance}, {.fn select_model}, {.fn lack_of_fit},
           {.fn glance} or {.fn augment}."
    ))
  }
  frame <- twin_frame(fit, env)
  terms <- attr(frame, "terms")
  # The frame's columns stand for the variables, so that none is computed again.
  columns <- lapply(names(frame)[seq_len(length(attr(terms, "variables")) - 1)], as.name)
  arguments <- list(
    formula = structure(terms, predvars = as.call(c(quote(list), columns))), data = frame,
    weights = frame[["(weights)"]], offset = frame[["(offset)"]], contrasts = fit$contrasts
  )
  given <- as.list(fit$call)[intersect(names(fit$call), c(names(arguments), "subset", "na.action"))]
  given$formula <- formula(terms)
  if (is_table(fit)) {
    given <- c(given["formula"], observed_arguments(fit, env))
  }
  if (is.null(likelihood_of(fit)$fit_class)) {
    twin <- do.call(lm, arguments)
    twin$call <- as.call(c(quote(stats::lm), given))
  } else {
    precise <- list(epsilon = 1e-12, maxit = 100)
    family <- list(family = stats_family(fit$family))
    # glm() cannot find a start under every link.
    general <- inherits(likelihood_of(fit), "levnet_general")
    start <- if (general) list(etastart = unname(fit$linear.predictors))
    twin <- do.call(glm, c(arguments, family, start, precise))
    given$family <- fit$call$family %||% fit$family$family
    twin$call <- as.call(c(quote(stats::glm), given))
    twin$formula <- given$formula
  }
  twin$terms <- attr(twin$model, "terms") <- terms
  twin$na.action <- as_observations(fit)$na.action
  twin
}

# lm() and glm() take no frequencies, so a twin that is fitted again must find the observations.
observed_arguments <- function(fit, env) {
  observations <- function() observed_data(fit, env)
  extras <- list(weights = fit$model[["(weights)"]], offset = fit$model[["(offset)"]])
  if (any(all.vars(fit$call$offset) %in% names(fit$data))) {
    extras$offset <- fit$call$offset
  }
  c(list(data = as.call(list(observations))), Filter(Negate(is.null), extras))
}

# The model frame, with a quadratic's products written into its formula.
twin_frame <- function(fit, env) {
  frame <- fit$model
  terms <- attr(frame, "terms")
  # step() and stepAIC() stand between the user and the generic.
  if (environmentName(topenv(env)) %in% c("stats", "MASS")) {
    env <- do.call(parent.frame, list(), envir = env)
  }
  kept <- as.list(environment(fit$terms), all.names = TRUE)
  environment(terms) <- list2env(kept, parent = env)
  if (!has_plain_terms(fit)) {
    products <- fit_predictor(fit)$products
    add <- function(sum, term) call("+", sum, str2lang(term))
    formula <- formula(terms)
    formula[[3]] <- Reduce(add, products$names[products$kept], formula[[3]])
    old <- variable_labels(terms)
    extended <- terms(formula)
    new <- setdiff(variable_labels(extended), old)
    recipes <- setNames(as.list(attr(terms, "predvars"))[-1], old)
    recipes[new] <- lapply(new, str2lang)
    frame[new] <- lapply(recipes[new], function(recipe) {
      eval(replace_variables(recipe, old), setNames(frame[seq_along(old)], old), baseenv())
    })
    frame <- frame[order(names(frame) %in% c("(weights)", "(offset)"))]
    terms <- structure(
      extended, predvars = as.call(c(quote(list), unname(recipes))),
      dataClasses = vapply(frame, .MFclass, "")
    )
  }
  structure(frame, terms = terms)
}

variable_labels <- function(terms) vapply(as.list(attr(terms, "variables"))[-1], deparse1, "")

# In I(log(x)^2), log(x) becomes the name of its column.
replace_variables <- function(expr, labels) {
  if (deparse1(expr) %in% labels) {
    as.name(deparse1(expr))
  } else if (is.call(expr)) {
    as.call(c(expr[[1]], lapply(as.list(expr)[-1], replace_variables, labels)))
  } else {
    expr
  }
}

# Some functions are not generic, and take any fit for a linear model of its formula: lmtest's fit
# that model again, and dose.p() reads two coefficients as a line. The accessor that they call first
# is the only place to stop them.
linear_readers <- list(
  lmtest = c(
    "bgtest", "bptest", "dwtest", "gqtest", "harvtest", "hmctest", "raintest", "reset", "resettest"
  ),
  MASS = "dose.p"
)

refuse_linear_readers <- function(fit, caller) {
  package <- environmentName(topenv(caller))
  for (name in linear_readers[[package]]) {
    reading <- identical(rlang::frame_fn(caller), getExportedValue(package, name))
    if (reading && !(has_plain_terms(fit) && (package == "MASS" || has_twin(fit)))) {
      levnet_abort("unsupported", c(
        "{.code {package}::{name}()} would take this fit for the linear model of its formula.",
        i = "See {.code ?`levnet-adapters`} for what to use instead."
      ))
    }
  }
  fit
}
