#' The influence of each row
#'
#' The measures of [influence.measures()], on the model's tangent plane at the fit. They equal
#' those of [lm()] for a linear model, and follow its layout: rows with a zero weight are left out,
#' and under [na.exclude()] leverages and `dfbeta` are padded with 0 and the rest with `NA`.
#'
#' For the other [families][levnet-families], `dfbeta()`, `dfbetas()` and `influence()` take one
#' step of Fisher scoring without the row, which uses its Pearson residual, and any known
#' dispersion. In R 4.2 those for [glm()] use the deviance residual and an estimated dispersion, so
#' the two differ a little.
#'
#' [dffits()], [covratio()], [influence.measures()] and [lm.influence()] are not generic, and fail
#' on a fit. Use the columns `.dffits`, `.covratio`, `.cooksd` and `.hat` of
#' [augment()][levnet-tidiers], with `dfbetas()`. For `MASS::stdres()` and `MASS::studres()`, use
#' `rstandard()` and `rstudent()`.
#'
#' @param model A fit.
#' @param type `"predictive"` gives the leave-one-out residuals of [virtual_loo()].
#' @param do.coef Whether to compute the changes in the coefficients. By default, if the fit has
#'   them.
#' @param sd The standard deviation of the noise, in place of the fit's own.
#' @param ... Unused; anything here draws a warning.
#' @return What the method for `lm` returns.
#' @examples
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' head(sort(hatvalues(fit), decreasing = TRUE))
#' head(sort(cooks.distance(fit), decreasing = TRUE))
#' @name levmodel-influence
NULL

#' @rdname levmodel-influence
#' @export
hatvalues.levmodel <- function(model, ...) {
  model <- open_fit(model, ...)
  pad_influence(model, model$tangent$leverages, 0)
}

#' @rdname levmodel-influence
#' @export
rstandard.levmodel <- function(model, type = c("sd.1", "predictive"), ..., sd = NULL) {
  model <- open_fit(model, ...)
  type <- check_choice(type, c("sd.1", "predictive"))
  rows <- row_influence(model)
  sd <- if (is.null(sd)) residual_scale(model) else check_amount(sd)
  pad_influence(model, if (type == "predictive") rows$predictive else rows$equalised / sd)
}

#' @rdname levmodel-influence
#' @export
rstudent.levmodel <- function(model, ...) {
  model <- open_fit(model, ...)
  rows <- row_influence(model)
  pad_influence(model, rows$equalised / rows$sigma)
}

#' @rdname levmodel-influence
#' @export
cooks.distance.levmodel <- function(model, ..., sd = NULL) {
  model <- open_fit(model, ...)
  ratio <- if (is.null(sd)) 1 else residual_scale(model) / check_amount(sd)
  pad_influence(model, row_influence(model)$distance * ratio^2)
}

#' @rdname levmodel-influence
#' @export
dfbeta.levmodel <- function(model, ...) {
  model <- open_fit(model, ...)
  pad_influence(model, coefficient_changes(model, row_influence(model)), 0)
}

#' @rdname levmodel-influence
#' @export
dfbetas.levmodel <- function(model, ...) {
  model <- open_fit(model, ...)
  rows <- row_influence(require_one_output(model))
  scales <- outer(rows$sigma, sqrt(rowSums(covariance_root(model)^2)))
  pad_influence(model, coefficient_changes(model, rows) / scales, 0)
}

#' @rdname levmodel-influence
#' @export
influence.levmodel <- function(model, do.coef = NULL, ...) {
  model <- open_fit(model, ...)
  rows <- row_influence(require_one_output(model))
  do.coef <- do.coef %||% (!is.null(model$coefficients) && !is_dependent(model))
  changes <- if (check_flag(do.coef)) list(coefficients = dfbeta(model))
  c(list(hat = hatvalues(model)), changes, list(
    sigma = pad_influence(model, rows$sigma, sigma(model)),
    wt.res = pad_influence(model, rows$residuals)
  ))
}

# theta - theta(-i) = A^-1 z_i r_i / (1 - h_i)
coefficient_changes <- function(fit, rows) {
  require_independent(fit, "A row's effect on the coefficients", "{.fn cooks.distance} does not.")
  root <- require_coefficients(fit)$roots[[1]]
  changes <- tcrossprod(scaled_jacobian(fit) %*% root, root) * rows$withdrawn
  `colnames<-`(changes, names(estimated_coefficients(fit)))
}
