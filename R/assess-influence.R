# The influence of each row that carries weight.

# From the rows that carry weight to the layout of lm's influence measures. A table keeps all its
# rows.
pad_influence <- function(fit, values, fill = NA) {
  used <- weighted_rows(fit)
  position <- if (is_table(fit)) {
    first_used(fit, used)
  } else {
    naresid(fit$na.action, setNames(replace(cumsum(used), !used, 0), row_labels(fit)))
  }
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
row_influence <- function(fit) UseMethod("row_influence")

row_influence.default <- function(fit) {
  residuals <- scaled_residuals(fit)
  hat <- fit$tangent$leverages
  predictive <- engine_leave_one_out(residuals, hat)$residuals
  # Withdrawing a row whose leverage is 1 changes nothing for the others.
  withdrawn <- replace(predictive, is.nan(predictive), 0)
  variances <- pmax(sum(residuals^2) - residuals * withdrawn, 0) /
    if (fit$df.residual > 1) fit$df.residual - 1 else NaN
  list(
    residuals = residuals, hat = hat, predictive = predictive, withdrawn = withdrawn,
    sigma = sqrt(likelihood_of(fit)$dispersion %||% variances) + 0 * hat,
    distance = (predictive / residual_scale(fit))^2 * hat / fit$edf,
    # r / sqrt(1 - h), whose variance is that of the noise.
    equalised = predictive * sqrt(1 - hat)
  )
}

# By Cook's distance, after any row whose leverage is so near 1 that it has none.
influential_rows <- function(fit, n = 3) {
  rows <- row_influence(fit)
  distance <- rows$distance
  labels <- row_labels(fit)[weighted_rows(fit)]
  top <- order(-distance, -rows$hat, na.last = FALSE)
  top <- utils::head(top[!duplicated(fit$rows[weighted_rows(fit)][top] %||% top)], n)
  data.frame(
    leverage = rows$hat[top], residual = rows$residuals[top], loo_residual = rows$predictive[top],
    cooks_distance = distance[top], row.names = labels[top]
  )
}
