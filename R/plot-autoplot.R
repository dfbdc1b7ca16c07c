#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

#' Plot a fit
#'
#' `autoplot()` returns a ggplot, which you can restyle. `plot()` draws one or several.
#'
#' | type | shows |
#' | --- | --- |
#' | `"fit"` | With one numeric input, the data, the curve and its bands. Otherwise `"observed"`. |
#' | `"observed"` | Each measurement against its fitted value, with the confidence interval. |
#' | `"leverage"` | The leverage of each row, with the most influential rows labelled. |
#' | `"training"` | After early stopping, the training and validation error at each iteration. |
#'
#' @param object,x A fit.
#' @param type The kind of figure. `plot()` takes several.
#' @param level The level of the intervals.
#' @param ask Whether to wait before each new page.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' autoplot(fit)
#' plot(fit, type = "leverage")
#' @export
autoplot.levmodel <- function(object, type = "fit", level = 0.95, ...) {
  check_call(object, ...)
  check_fraction(level)
  switch(check_choice(type, c("fit", "observed", "leverage", "training")),
    fit = plot_fit(object, level),
    observed = plot_observed(object, level),
    leverage = plot_leverage(object),
    training = plot_training(object)
  )
}

#' @rdname autoplot.levmodel
#' @export
plot.levmodel <- function(x, type = c("fit", "leverage"),
                          ask = length(type) > 1 && grDevices::dev.interactive(orNone = TRUE),
                          ...) {
  figures <- lapply(type, function(one) autoplot(x, type = one, ...))
  if (check_flag(ask)) {
    previous <- grDevices::devAskNewPage(TRUE)
    on.exit(grDevices::devAskNewPage(previous))
  }
  for (figure in figures) {
    print(figure)
  }
  invisible(x)
}
