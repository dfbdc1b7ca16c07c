#' The influence of each row
#'
#' The measures of [influence.measures()], on the model's tangent plane at the fit. They equal
#' those of [lm()] for a linear model, and follow its layout: rows with a zero weight are left out,
#' and under [na.exclude()] leverages and `dfbeta` are padded with 0 and the rest with `NA`.
#'
#' @param model A fit.
#' @param type `"predictive"` gives the leave-one-out residuals of [virtual_loo()].
#' @param do.coef Whether to compute the changes in the coefficients.
#' @param ... Unused; anything here draws a warning.
#' @return What the method for `lm` returns.
#' @examples
#' fit <- levnet(dist ~ speed, cars, size = 1)
#' head(sort(hatvalues(fit), decreasing = TRUE))
#' head(sort(cooks.distance(fit), decreasing = TRUE))
#' @name levmodel-influence
NULL

# From the rows that carry weight to the layout of lm's influence measures.
pad_influence <- function(fit, values, fill = NA) {
  used <- weighted_rows(fit)
  position <- setNames(replace(cumsum(used), !used, 0), row_labels(fit))
  position <- naresid(fit$na.action, position)
  position <- position[is.na(position) | position > 0]
  if (is.matrix(values)) {
    padded <- values[position, , drop = FALSE]
    padded[is.na(position), ] <- fill
    `rownames<-`(padded, names(position))
  } else {
    setNames(replace(values[position], is.na(position), fill), names(position))
  }
}

# What every measure follows from, unpadded.
row_influence <- function(fit) {
  if (is_multiclass(fit)) {
    return(class_influence(fit))
  }
  residuals <- scaled_residuals(fit)
  hat <- fit$tangent$leverages
  predictive <- engine_leave_one_out(residuals, hat)$residuals
  # Withdrawing a row whose leverage is 1 changes nothing for the others.
  withdrawn <- replace(predictive, is.nan(predictive), 0)
  variances <- pmax(sum(residuals^2) - residuals * withdrawn, 0) / (fit$df.residual - 1)
  list(
    residuals = residuals, hat = hat, predictive = predictive, withdrawn = withdrawn,
    sigma = if (by_deviance(fit)) {
      1 + 0 * hat
    } else if (fit$df.residual > 1) {
      sqrt(variances)
    } else {
      NaN * hat
    },
    distance = (predictive / noise_scale(fit))^2 * hat / fit$edf,
    # r / sqrt(1 - h), whose variance is that of the noise.
    equalised = predictive * sqrt(1 - hat)
  )
}

# theta - theta(-i) = A^-1 z_i r_i / (1 - h_i)
coefficient_changes <- function(fit, rows) {
  require_coefficients(fit)
  changes <- tcrossprod(scaled_jacobian(fit) %*% fit$tangent$root, fit$tangent$root) *
    rows$withdrawn
  `colnames<-`(changes, names(coef(fit, complete = FALSE)))
}

#' @rdname levmodel-influence
#' @export
hatvalues.levmodel <- function(model, ...) {
  check_call(model, ...)
  pad_influence(model, model$tangent$leverages, 0)
}

#' @rdname levmodel-influence
#' @export
rstandard.levmodel <- function(model, type = c("sd.1", "predictive"), ...) {
  check_call(model, ...)
  type <- check_choice(type, c("sd.1", "predictive"))
  rows <- row_influence(model)
  pad_influence(model, if (type == "predictive") rows$predictive else rows$equalised / sigma(model))
}

#' @rdname levmodel-influence
#' @export
rstudent.levmodel <- function(model, ...) {
  check_call(model, ...)
  rows <- row_influence(model)
  pad_influence(model, rows$equalised / rows$sigma)
}

#' @rdname levmodel-influence
#' @export
cooks.distance.levmodel <- function(model, ...) {
  check_call(model, ...)
  pad_influence(model, row_influence(model)$distance)
}

#' @rdname levmodel-influence
#' @export
dfbeta.levmodel <- function(model, ...) {
  check_call(model, ...)
  pad_influence(model, coefficient_changes(model, row_influence(model)), 0)
}

#' @rdname levmodel-influence
#' @export
dfbetas.levmodel <- function(model, ...) {
  check_call(model, ...)
  rows <- row_influence(require_one_output(model))
  scales <- outer(rows$sigma, sqrt(rowSums(covariance_root(model)^2)))
  pad_influence(model, coefficient_changes(model, rows) / scales, 0)
}

#' @rdname levmodel-influence
#' @export
influence.levmodel <- function(model, do.coef = !inherits(model, "levnet_committee"), ...) {
  check_call(model, ...)
  rows <- row_influence(require_one_output(model))
  c(
    list(hat = hatvalues(model)),
    if (check_flag(do.coef)) list(coefficients = dfbeta(model)),
    list(
      sigma = pad_influence(model, rows$sigma, sigma(model)),
      wt.res = pad_influence(model, rows$residuals)
    )
  )
}
