#' Several responses
#'
#' With a formula such as `cbind(strength, slump) ~ .`, [levnet()] fits each response by itself, so
#' that each gets the model that suits it. As in [lm()], a row that lacks one response is left out
#' for all. The fit of each is in `fit$responses`, and any function of this package takes those.
#'
#' @param object,x,model,formula The result of [levnet()] with several responses, of class
#'   `levnet_responses`.
#' @param newdata New rows. By default, those that were fitted.
#' @param digits Significant digits to print.
#' @param ... Passed to the method for one response.
#' @return
#' * `predict()`, `fitted()`, `residuals()`, `rstandard()`, `rstudent()`, `hatvalues()` and
#'   `cooks.distance()` give a matrix with a column for each response. With an `interval`,
#'   `predict()` gives a list with a matrix for each.
#' * `coef()` gives a matrix if the models have the same coefficients, and otherwise a list.
#' * `vcov()` and `confint()` cover all the coefficients, named as in `slump:water`. The covariances
#'   between responses come from those of their residuals.
#' * `sigma()`, `deviance()` and `df.residual()` give a number for each response.
#' * `anova()`, `effects()` and `SSD()` are those of [lm()], and need `size = 0`.
#' * `tidy()` and `glance()` give one table, with the `response` first. `augment()` gives columns
#'   such as `.fitted.slump`.
#' * `summary()`, `simulate()`, `influence()`, `dfbeta()`, `autoplot()`, [prediction_error()],
#'   [cross_validate()], [virtual_loo()] and [input_importance()] give a list with an element for
#'   each response.
#' * [committee()], [in_domain()], [optimise_inputs()] and [suggest_points()] take them all at once.
#' @examples
#' set.seed(1)
#' fit <- levnet(cbind(mpg, qsec) ~ wt + hp, mtcars)
#' predict(fit, data.frame(wt = 3, hp = 150))
#' optimise_inputs(fit, list(mpg = c(20, Inf), qsec = "min"))
#' @name levnet_responses
NULL

# Vectors with the same names as a matrix, and anything else as it is.
join_responses <- function(values) {
  plain <- vapply(values, function(one) is.atomic(one) && is.null(dim(one)), NA)
  same <- all(plain) && length(unique(lapply(values, names))) == 1
  if (same) do.call(cbind, values) else values
}

first_response <- function(fit) response_fits(fit)[[1]]

#' @rdname levnet_responses
#' @export
predict.levnet_responses <- function(object, newdata = NULL, ...) {
  join_responses(each_response(object, predict, newdata, ...))
}

#' @rdname levnet_responses
#' @export
coef.levnet_responses <- function(object, ...) join_responses(each_response(object, coef, ...))

#' @export
fitted.levnet_responses <- function(object, ...) join_responses(each_response(object, fitted, ...))

#' @export
residuals.levnet_responses <- function(object, ...) {
  join_responses(each_response(object, residuals, ...))
}

#' @rdname levnet_responses
#' @export
rstandard.levnet_responses <- function(model, ...) {
  join_responses(each_response(model, rstandard, ...))
}

#' @export
rstudent.levnet_responses <- function(model, ...) {
  join_responses(each_response(model, rstudent, ...))
}

#' @export
hatvalues.levnet_responses <- function(model, ...) {
  join_responses(each_response(model, hatvalues, ...))
}

#' @export
cooks.distance.levnet_responses <- function(model, ...) {
  join_responses(each_response(model, cooks.distance, ...))
}

#' @export
sigma.levnet_responses <- function(object, ...) unlist(each_response(object, sigma, ...))

#' @export
deviance.levnet_responses <- function(object, ...) unlist(each_response(object, deviance, ...))

#' @export
df.residual.levnet_responses <- function(object, ...) {
  unlist(each_response(object, df.residual, ...))
}

#' @export
nobs.levnet_responses <- function(object, ...) nobs(first_response(object), ...)

#' @export
weights.levnet_responses <- function(object, ...) weights(first_response(object), ...)

#' @export
family.levnet_responses <- function(object, ...) family(first_response(object), ...)

#' @export
labels.levnet_responses <- function(object, ...) labels(first_response(object), ...)

#' @export
case.names.levnet_responses <- function(object, ...) case.names(first_response(object), ...)

#' @export
variable.names.levnet_responses <- function(object, ...) {
  unique(unlist(each_response(object, variable.names, ...), use.names = FALSE))
}

#' @export
effects.levnet_responses <- function(object, ...) effects(joint_twin(object, "effects()"), ...)

#' @export
influence.levnet_responses <- function(model, ...) each_response(model, influence, ...)

#' @export
dfbeta.levnet_responses <- function(model, ...) each_response(model, dfbeta, ...)

#' @export
dfbetas.levnet_responses <- function(model, ...) each_response(model, dfbetas, ...)

#' @export
formula.levnet_responses <- function(x, ...) x$formula

#' @export
terms.levnet_responses <- function(x, ...) {
  refuse_linear_readers(x, parent.frame())
  terms(x$formula, ...)
}

#' @rdname levnet_responses
#' @export
model.frame.levnet_responses <- function(formula, ...) {
  frames <- each_response(formula, model.frame, ...)
  frame <- frames[[1]]
  frame[[1]] <- do.call(cbind, lapply(frames, `[[`, 1))
  names(frame)[1] <- deparse1(formula$formula[[2]])
  `attr<-`(frame, "terms", terms(formula))
}

#' @export
model.matrix.levnet_responses <- function(object, ...) model.matrix(first_response(object), ...)

#' @export
summary.levnet_responses <- function(object, ...) {
  summaries <- each_response(object, summary, ...)
  structure(summaries, names = paste("Response", names(summaries)), class = "listof")
}

#' @export
simulate.levnet_responses <- function(object, nsim = 1, seed = NULL, ...) {
  # One stream, or every response would get the same noise.
  with_simulation_seed(seed, each_response(object, simulate, nsim, ...))
}

#' @rdname levnet_responses
#' @export
print.levnet_responses <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print_heading(x$call, paste("A model for each of", length(response_fits(x)), "responses"))
  lines <- each_response(x, function(fit) {
    c(
      describe_model(fit), stated_headline(prediction_error(fit), max(digits - 1, 1)),
      if (!fit$converged) describe_convergence(fit)
    )
  })
  for (name in names(lines)) {
    writeLines(c("", name, strwrap(lines[[name]], indent = 2, exdent = 4)))
  }
  cat("\n")
  invisible(x)
}

#' @export
update.levnet_responses <- function(object, formula., ..., evaluate = TRUE) {
  call <- object$call
  if (!missing(formula.)) {
    new <- check_formula(formula., parent.frame(), one_sided = TRUE)
    call$formula <- `attributes<-`(update(object$formula, new), NULL)
  }
  call <- changed_call(first_response(object), call, match.call(expand.dots = FALSE)$...)
  if (check_flag(evaluate)) eval(call, parent.frame()) else call
}

# The covariance of two responses' coefficients is that of their noise, carried through the map from
# each response to its coefficients.
#' @export
vcov.levnet_responses <- function(object, ...) {
  own <- each_response(object, vcov, ...)
  maps <- each_response(object, function(fit) {
    jacobian <- take(model_jacobian(fit, model_inputs(fit)), weighted_rows(fit))
    map <- matrix(NA_real_, length(fit$coefficients), nrow(jacobian))
    map[!is.na(fit$coefficients), ] <-
      tcrossprod(tcrossprod(covariance_root(fit)), root_weights(fit) * jacobian)
    # The noise of dependent rows has no one covariance between the responses.
    if (is_dependent(fit)) NA * map else map
  })
  noise <- crossprod(do.call(cbind, each_response(object, function(fit) {
    scaled_residuals(fit) / sqrt(fit$df.residual)
  })))
  owners <- rep(seq_along(maps), vapply(maps, nrow, 0))
  covariance <- tcrossprod(do.call(rbind, maps)) * noise[owners, owners]
  labels <- paste0(names(maps)[owners], ":", unlist(lapply(each_response(object, coef), names)))
  dimnames(covariance) <- list(labels, labels)
  for (name in names(own)) {
    block <- paste0(name, ":", rownames(own[[name]]))
    covariance[block, block] <- own[[name]]
  }
  kept <- unlist(Map(paste0, names(own), ":", lapply(own, rownames)), use.names = FALSE)
  covariance[kept, kept]
}

#' @export
confint.levnet_responses <- function(object, parm, level = 0.95, ...) {
  tables <- each_response(object, confint, level = level, ...)
  limits <- do.call(rbind, tables)
  rownames(limits) <- paste0(rep(names(tables), vapply(tables, nrow, 0)), ":", rownames(limits))
  chosen <- if (missing(parm)) limits else if_possible(limits[parm, , drop = FALSE])
  chosen %||% abort_argument("parm", paste("among", list_some(rownames(limits))), parm)
}

# The multivariate twin is the twins of the responses, side by side.
joint_twin <- function(fit, what) {
  twins <- lapply(response_fits(fit), stats_twin, what)
  twin <- twins[[1]]
  if (length(unique(lapply(twins, function(one) names(one$coefficients)))) > 1) {
    levnet_abort("unsupported", "{.code {what}} needs the same terms for every response.")
  }
  for (field in c("coefficients", "residuals", "effects", "fitted.values")) {
    twin[[field]] <- do.call(cbind, lapply(twins, function(one) unclass(one[[field]])))
  }
  twin$terms[[2]] <- twin$call$formula[[2]] <- fit$formula[[2]]
  # stats has no weighted tests of several responses, but the effects and the QR are weighted
  # already.
  twin$residuals <- twin$residuals * sqrt(twin$weights %||% 1)
  twin$weights <- NULL
  `class<-`(twin, c("mlm", "lm"))
}

#' @export
anova.levnet_responses <- function(object, ...) {
  as_twin <- function(x) if (has_responses(x)) joint_twin(x, "anova()") else x
  do.call(anova, lapply(list(object, ...), as_twin))
}

#' @importFrom stats SSD
#' @export
SSD.levnet_responses <- function(object, ...) SSD(joint_twin(object, "SSD()"), ...)

#' @importFrom stats estVar
#' @export
estVar.levnet_responses <- function(object, ...) estVar(SSD(object, ...))

#' @export
logLik.levnet_responses <- function(object, ...) open_fit(object)

#' @export
profile.levnet_responses <- function(fitted, ...) open_fit(fitted)

risk_sample.levnet_responses <- function(fit, data, env) open_fit(fit)
