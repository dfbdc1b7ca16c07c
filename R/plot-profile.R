#' @rdname profile.levmodel
#' @export
autoplot.levnet_profile <- function(object, levels = c(0.8, 0.95), ...) {
  warn_unused(...)
  fit <- attr(object, "original.fit")
  points <- as.data.frame(generics::tidy(object))
  if (nrow(points) == 0) {
    levnet_abort("unsupported", "There is no profile to draw: no parameter has an error.")
  }
  table <- coefficient_table(fit)
  points$straight <- abs(points$value - table[points$term, 1]) / table[points$term, 2]
  points$tau <- abs(points$tau)
  points$term <- in_order(points$term)
  marks <- vapply(levels, t_quantile, 0, df = test_df(fit))
  labels <- vapply(levels, percent, "")
  named <- ggplot2::dup_axis(name = "Confidence level", breaks = marks, labels = labels)
  figure(points, "value", "tau") +
    ggplot2::geom_hline(yintercept = marks, colour = colours$guide) +
    ggplot2::geom_line(ggplot2::aes(y = .data$straight), colour = colours$data, linetype = 2) +
    ggplot2::geom_line(colour = colours$model, linewidth = 0.9) +
    ggplot2::scale_y_continuous(sec.axis = named) +
    ggplot2::coord_cartesian(ylim = c(0, max(points$tau, marks))) +
    ggplot2::facet_wrap(~term, scales = "free_x") +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1.5, "lines")) +
    captioned(
      "Value at which the parameter is held", "Worsening of the fit, in standard errors",
      title = "How far each parameter can move",
      "An interval ends where the curve crosses its level. The dashed line is what the standard",
      "error implies."
    )
}

#' @rdname profile.levmodel
#' @export
plot.levnet_profile <- function(x, ...) draw_autoplot(x, ...)
