# Running a fit's whole procedure again, on other rows.

# A recipe is all that it takes but the data, so that it can travel to another process. `env` is
# the user's frame, and `columns` are the names that the data will supply.
refit_recipe <- function(fit, env, columns) UseMethod("refit_recipe")

refit_on <- function(recipe, sample) UseMethod("refit_on")

refit_recipe.levmodel <- function(fit, env, columns) own_recipe(open_fit(fit), columns)

own_recipe <- function(setup, columns) {
  specification <- setup$specification
  # A fold is asked for predictions only.
  specification$control[c("progress", "refits")] <- list(FALSE, 0L)
  if (!is.null(specification$early_stop)) {
    specification$early_stop <- mean(setup$held_out)
  }
  # A fold looks for itself.
  if (isTRUE(specification[["dependence"]]$found)) {
    specification$dependence <- NULL
  }
  specification$parameters <- names(setup$predictor$skeleton)
  # A network's start may have seen the rows that a fold holds out.
  if (!is.null(specification$start) && !is_nls(setup)) {
    layers <- size_of_start(specification$start, specification$size, setup$predictor)
    specification$size <- if (length(layers[[1]]) > 1) layers else layers[[1]]
    specification$degree <- form_degrees[[setup$predictor$form]]
    specification$start <- NULL
  }
  formula <- setup$predictor$learnt %||% given_formula(setup, fit_formula(setup))
  if ("(model)" %in% names(unmovable_terms(setup))) {
    formula <- on_all_rows(formula, setup$data, columns)
  }
  structure(class = "levnet_own_recipe", list(
    specification = specification, formula = use_computed(formula, columns),
    offset = use_computed(setup$call$offset, columns), packages = .packages(),
    options = refit_options(setup, names(specification$contrasts)),
    na_action = if (!is.null(setup[["imputation"]])) "na_impute"
  ))
}

# The blueprint is learnt again, since knots, levels, scaling and filling are part of what a fold
# tests.
refit_on.levnet_own_recipe <- function(recipe, sample) {
  if (has_passed(recipe[["deadline"]])) {
    rlang::abort("The time is up.", c("levnet_out_of_time", "TimeoutException"))
  }
  specification <- recipe$specification
  if (on_worker()) {
    specification$control$threads <- 1L
  }
  # A scheme knows its rows by their positions in the data as first given.
  if (is_scheme(specification$select)) {
    specification$select <- restrict_scheme(specification$select, sample$positions)
  }
  if (isTRUE(specification[["dependence"]]$time)) {
    sample$data[[".position"]] <- sample$positions
    specification$dependence$time <- quote(.position)
  }
  extras <- Filter(Negate(is.null), list(weights = sample$weights, offset = recipe$offset))
  call <- as.call(c(quote(refit), extras))
  rlang::local_options(!!!recipe$options)
  na_action <- recipe$na_action %||% na.omit
  run_procedure(specification, recipe$formula, sample$data, call, na_action, recipe[["deadline"]])
}

refit_recipe.default <- function(fit, env, columns) {
  formula <- use_computed(model_formula(fit), columns)
  fitter <- getCall(fit)[[1]]
  arguments <- as.list(getCall(fit))[-(1:2)]
  arguments[c("formula", "data", "subset", "weights")] <- NULL
  arguments$offset <- use_computed(arguments[["offset"]], columns)
  if (inherits(fit, "nls")) {
    check_nls_reach(fit)
  }
  if (inherits(fit, "glm") && !inherits(fit, c("gam", "negbin"))) {
    arguments$family <- fit$family
  }
  # nls() writes its settings into its call, with bounds that only "port" accepts.
  if (inherits(fit, "nls") && !identical(arguments$algorithm, "port")) {
    arguments[c("lower", "upper")] <- NULL
  }
  scope <- recipe_environment(c(fitter, formula, arguments), formula, env, columns)
  # rpart::rpart(...) may record itself under its bare name, or under that of a hidden method.
  if (is.name(fitter) && !exists(as.character(fitter), scope, mode = "function")) {
    methods <- lapply(class(fit), function(class) utils::getS3method("predict", class, TRUE))
    found <- lapply(unlist(methods), function(f) get0(as.character(fitter), environment(f)))
    scope[[as.character(fitter)]] <- Find(is.function, found)
  }
  environment(formula) <- scope
  structure(class = "levnet_call_recipe", list(
    fitter = fitter, formula = formula, arguments = arguments, packages = .packages(),
    options = refit_options(fit, names(if_possible(eval(arguments[["contrasts"]], scope))))
  ))
}

refit_on.levnet_call_recipe <- function(recipe, sample) {
  call <- as.call(c(recipe$fitter, recipe$formula, recipe$arguments, data = quote(.training_data)))
  if (!is.null(sample$weights)) {
    call$weights <- sample$weights
  }
  rlang::local_options(!!!recipe$options)
  eval(call, list(.training_data = sample$data), environment(recipe$formula))
}

# What the expressions need from where the formula was written or, failing that, from the caller.
recipe_environment <- function(expressions, formula, env, columns) {
  written <- environment(formula)
  from_caller <- as.list(slim_environment(expressions, env, columns), all.names = TRUE)
  unseen <- !vapply(names(from_caller), exists, NA, envir = written)
  slim_environment(expressions, written, columns, from_caller[unseen])
}

recipe_packages <- function(recipes) {
  unique(unlist(lapply(recipes, function(recipe) {
    c(recipe$packages, recipe_packages(recipe$recipes))
  })))
}

# R's options as they must be to fit a model again: the contrasts that were in force, read off the
# factors that had none of their own and none `given`.
refit_options <- function(fit, given) {
  coded <- Filter(is.character, fit[["contrasts"]])
  own <- names(Filter(function(column) !is.null(attr(column, "contrasts")), fit[["model"]]))
  coded <- unlist(coded[setdiff(names(coded), c(own, given))])
  ordered <- attr(fit[["terms"]], "dataClasses")[names(coded)] %in% "ordered"
  usual <- getOption("contrasts")
  list(
    contrasts = unname(c(c(coded[!ordered], usual[1])[1], c(coded[ordered], usual[2])[1])),
    na.action = "na.omit"
  )
}
