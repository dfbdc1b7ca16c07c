# Running a fit's whole procedure again, on other rows.

# What it takes: a call that starts with its formula and lacks only its data and weights, and all
# that the call needs, so that it can travel to another process. `env` is the user's frame, and
# `columns` are the names that the data will supply.
refit_recipe <- function(fit, env, columns) UseMethod("refit_recipe")

# Our fits keep their arguments' values, so they refit wherever they were made.
#' @export
refit_recipe.levmodel <- function(fit, env, columns) {
  arguments <- fit$arguments
  if (!is.null(arguments$early_stop)) {
    arguments$early_stop <- mean(fit$held_out)
  }
  fitter <- if (inherits(fit, "levnls")) quote(levnet::levnls) else quote(levnet::levnet)
  list(
    call = as.call(c(fitter, formula(fit), arguments, offset = fit$call$offset)), env = baseenv(),
    packages = .packages(), committee = if (is_committee(fit)) list(n = fit[["n"]])
  )
}

#' @export
refit_recipe.default <- function(fit, env, columns) {
  formula <- model_formula(fit)
  arguments <- as.list(getCall(fit))
  fitter <- arguments[[1]]
  arguments <- arguments[-1]
  arguments[c(names(arguments)[1], "formula", "data", "subset", "weights")] <- NULL
  if (inherits(fit, "glm") && !inherits(fit, c("gam", "negbin"))) {
    arguments$family <- fit$family
  }
  # nls() writes its settings into its call, with bounds that only "port" accepts.
  if (inherits(fit, "nls") && !identical(arguments$algorithm, "port")) {
    arguments[c("lower", "upper")] <- NULL
  }
  scope <- recipe_environment(c(fitter, formula, arguments), formula, env, columns)
  # rpart::rpart(...) may record itself under its bare name.
  if (is.name(fitter) && !exists(as.character(fitter), scope, mode = "function")) {
    method <- utils::getS3method("predict", class(fit)[1], optional = TRUE)
    scope[[as.character(fitter)]] <- get0(as.character(fitter), environment(method) %||% emptyenv())
  }
  environment(formula) <- scope
  list(call = as.call(c(fitter, formula, arguments)), env = scope, packages = .packages())
}

# What the expressions need from where the formula was written or, failing that, from the caller.
recipe_environment <- function(expressions, formula, env, columns) {
  names <- setdiff(
    unlist(lapply(expressions, function(expr) if (is.language(expr)) all.names(expr))),
    columns
  )
  unseen <- names[!vapply(names, exists, NA, envir = environment(formula))]
  slim_environment(
    names,
    environment(formula),
    as.list(slim_environment(unseen, env), all.names = TRUE)
  )
}

recipe_packages <- function(recipes) {
  unique(unlist(lapply(recipes, function(recipe) {
    c(recipe$packages, recipe_packages(recipe$recipes))
  })))
}

refit_on <- function(recipe, sample) {
  if (!is.null(recipe$recipes)) {
    return(reselect(recipe, sample))
  }
  call <- recipe$call
  call$data <- quote(.training_data)
  if (!is.null(sample$weights)) {
    call$weights <- sample$weights
  }
  if (inherits(call$control, "levnet_control")) {
    call$control$progress <- FALSE
    call$control$threads <- if (on_worker()) 1L else call$control$threads
  }
  # A scheme inside the call knows its rows by their positions in the data as first given.
  if (inherits(call[["select"]], "levnet_scheme")) {
    call$select <- restrict_scheme(call$select, sample$positions)
  }
  fit <- eval(call, list(.training_data = sample$data), recipe$env)
  if (is.null(recipe$committee)) fit else committee(fit, recipe$committee$n)
}
