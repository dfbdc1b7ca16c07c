# marginaleffects moves `$coefficients` and predicts again. It finds the data and the variables
# through insight.

register_with_marginaleffects <- function() {
  classes <- getOption("marginaleffects_model_classes")
  options(marginaleffects_model_classes = union(classes, "levmodel"))
}

#' @exportS3Method marginaleffects::get_coef
get_coef.levmodel <- function(model, ...) reported_coefficients(open_fit(model))

#' @exportS3Method marginaleffects::set_coef
set_coef.levmodel <- function(model, coefs, ...) with_reported(model, coefs)

#' @exportS3Method marginaleffects::get_vcov
get_vcov.levmodel <- function(model, vcov = NULL, ...) {
  if (isFALSE(vcov)) {
    NULL
  } else if (is.null(vcov) || isTRUE(vcov)) {
    stats::vcov(model, complete = FALSE)
  } else if (rlang::is_string(vcov) && startsWith(vcov, "HC")) {
    sandwich::vcovHC(model, type = vcov)
  } else if (inherits(vcov, "formula")) {
    if (is_table(model)) {
      vcov <- model.frame(vcov, observed_data(model, environment(vcov)), na.action = na.pass)
    }
    sandwich::vcovCL(model, cluster = vcov)
  } else {
    NextMethod()
  }
}

# A committee has no coefficients. In their place stand independent errors of variance 1, one for
# each column of the root of its covariance. They are centred on 1, for the size of the step.

#' @exportS3Method marginaleffects::get_coef
get_coef.levnet_committee <- function(model, ...) {
  model <- open_fit(model)
  roots <- c(model$roots, lapply(model[["nuisance"]], `[[`, "moves"))
  n <- sum(vapply(roots, ncol, 0L)) + length(model$rivals$minima)
  setNames(rep(1, n), paste0("error", seq_len(n)))
}

#' @exportS3Method marginaleffects::set_coef
set_coef.levnet_committee <- function(model, coefs, ...) structure(model, errors = coefs - 1)

#' @exportS3Method marginaleffects::get_vcov
get_vcov.levnet_committee <- function(model, vcov = NULL, ...) {
  if (isFALSE(vcov) || !has_full_rank(open_fit(model))) {
    return(NULL)
  }
  if (!isTRUE(vcov %||% TRUE)) {
    require_coefficients(model)
  }
  names <- names(get_coef.levnet_committee(model))
  `dimnames<-`(diag(length(names)), list(names, names))
}

#' @exportS3Method marginaleffects::get_predict
get_predict.levnet_committee <- function(model, newdata = model$data, type = "response", ...) {
  table <- NextMethod()
  errors <- attr(model, "errors")
  if (any(errors != 0)) {
    model <- open_fit(model)
    newdata <- as.data.frame(newdata)
    root <- joint_estimates(
      model, newdata, model_inputs(model, newdata), "bayesian", !identical(type, "link"),
      calibrated = FALSE
    )$root
    table$estimate <- table$estimate + drop(root %*% errors)
  }
  table
}
