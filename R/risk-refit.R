# Running a fit's whole procedure again, on other rows.

# What it takes: a call that lacks only its data and weights, and where to evaluate it.
refit_recipe <- function(fit) UseMethod("refit_recipe")

# Our fits keep their arguments' values, so they refit wherever they were made.
#' @export
refit_recipe.levmodel <- function(fit) {
  arguments <- fit$arguments
  if (!is.null(arguments$early_stop)) {
    arguments$early_stop <- mean(fit$held_out)
  }
  fitter <- if (inherits(fit, "levnls")) quote(levnet::levnls) else quote(levnet::levnet)
  list(
    call = as.call(c(fitter, formula = formula(fit), arguments, offset = fit$call$offset)),
    env = baseenv(),
    finish = if (is_committee(fit)) as_committee_of(fit[["n"]])
  )
}

as_committee_of <- function(n) {
  force(n)
  function(fit) committee(fit, n)
}

refit_on <- function(recipe, data, weights) {
  call <- recipe$call
  call$data <- quote(.training_data)
  if (!is.null(weights) || "weights" %in% names(call)) {
    call$weights <- weights
  }
  if (on_worker() && inherits(call$control, "levnet_control")) {
    call$control$threads <- 1L
  }
  fit <- eval(call, list(.training_data = data), recipe$env)
  if (is.null(recipe$finish)) fit else recipe$finish(fit)
}
