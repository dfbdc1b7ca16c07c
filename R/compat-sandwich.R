#' Work with other packages
#'
#' None of these packages is needed to use levnet. Each knows levnet's fits as soon as both are
#' loaded.
#'
#' | package | use |
#' | --- | --- |
#' | broom | See [levnet-tidiers]. |
#' | caret | See [levnet_caret()]. |
#' | ggplot2 | `geom_smooth(method = levnet)`. |
#' | sandwich | `vcovHC()`, `vcovCL()` and the like. Pass the result to [predict.levmodel()] as `vcov`. |
#' | emmeans | `emmeans()` averages the predictions over its grid, on the link scale. |
#' | marginaleffects | `predictions()`, `slopes()`, `comparisons()` and their averages. |
#' | parsnip | `mlp()` with `set_engine("levnet")`, for regression and classification. |
#'
#' emmeans and marginaleffects use the delta method, which sees one minimum: with several inputs,
#' their intervals are narrower than those of [predict.levmodel()]. For a [committee()], emmeans
#' adds the members' disagreement, and marginaleffects gives no standard errors. Version 1.0.0 of
#' marginaleffects needs R 4.4, or `library(rlang)` first.
#'
#' In parsnip, `hidden_units` is `size` and `penalty` is `decay`; levnet chooses whichever is left
#' out. The fit runs to a minimum, so `epochs` has no effect. Other arguments of [levnet()] go in
#' `set_engine()`. The types `"conf_int"` and `"pred_int"` give intervals.
#'
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' robust <- sandwich::vcovHC(fit)
#' predict(fit, data.frame(times = c(5, 30)), interval = "confidence", vcov = robust)
#' @name levnet-adapters
NULL

# Each row's part in the gradient of the likelihood, in the absence of a noise level: w r z.
#' @exportS3Method sandwich::estfun
estfun.levmodel <- function(x, ...) {
  inputs <- model_inputs(require_coefficients(check_format(x)))
  weights <- (x$working_weights %||% x$weights %||% 1) * weighted_rows(x)
  scores <- as.matrix(x$residuals * weights)
  inputs$mix <- if (is_multiclass(x)) scores[, -1] else scores
  products <- model_jacobian(x, inputs) * if (inherits(x, "levnls")) scores[, 1] else 1
  dimnames(products) <- list(row_labels(x), names(coef(x, complete = FALSE)))
  naresid(x$na.action, products)
}

# sandwich divides by the rows of estfun(), those of no weight included.
#' @exportS3Method sandwich::bread
bread.levmodel <- function(x, ...) {
  names <- names(coef(x, complete = FALSE))
  `dimnames<-`(length(x$rows) * tcrossprod(covariance_root(x)), list(names, names))
}

# vcovHC() matches hatvalues() to the model matrix, so rows without weight must leave both.
#' @exportS3Method sandwich::vcovHC
vcovHC.levmodel <- function(x, ...) {
  used <- weighted_rows(require_one_output(x))
  fields <- c("model", "data", "rows", "y", "residuals", "weights", "working_weights", "held_out")
  for (field in intersect(fields, names(x))) {
    x[field] <- list(take(x[[field]], used))
  }
  x$na.action <- NULL
  sandwich::vcovHC.default(x, ...)
}
