# Figures of bias and variance.

#' @rdname autoplot-risk
#' @export
autoplot.levnet_bias_variance <- function(object, type = c("fit", "risk"), ...) {
  warn_unused(...)
  rows <- object$pointwise
  parts <- c(noise = "Noise", variance = "Variance", bias2 = "Squared bias")
  inputs <- intersect(object$inputs, names(rows))
  curved <- length(inputs) == 1 && is_continuous(rows[[inputs]])
  rows <- data.frame(
    input = rows[[if (curved) inputs else "truth"]], rows[c("truth", "mean", names(parts))]
  )
  axis <- if (curved) inputs else paste("True mean of", object$response)
  draw <- if (curved) ggplot2::geom_line else ggplot2::geom_point
  if (check_choice(type, c("fit", "risk")) == "risk") {
    errors <- data.frame(
      input = rows$input, error = unlist(rows[names(parts)], use.names = FALSE),
      part = factor(rep(parts, each = nrow(rows)), rev(parts))
    )
    return(
      figure(errors, "input", "error") +
        draw(ggplot2::aes(colour = .data$part)) +
        group_colours(NULL, 3) +
        captioned(
          axis, paste("Squared error of", object$response),
          title = "Where the error of a prediction comes from",
          "The expected error is their sum. Bias: the average fit misses the truth.",
          "Variance: fits differ from sample to sample. Noise: no model can predict it."
        )
    )
  }
  rows[c("lwr", "upr")] <- rows$mean + outer(sqrt(rows$variance), c(-2, 2))
  figure(rows, "input", "mean") +
    (if (curved) {
      ggplot2::geom_ribbon(band_mapping(), fill = colours$model, alpha = 0.25)
    } else {
      ggplot2::geom_linerange(band_mapping(), colour = colours$model, alpha = 0.25)
    }) +
    draw(colour = colours$model) +
    ggplot2::geom_line(ggplot2::aes(y = .data$truth), linetype = 2) +
    captioned(
      axis, object$response, title = "Fits to simulated samples, against the truth",
      "Dashed: the truth. Blue: the mean of the fits, and two standard deviations."
    )
}
