#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

#' Plot a fit
#'
#' `autoplot()` returns a ggplot, which you can restyle. `plot()` draws one or several.
#'
#' | type | shows |
#' | --- | --- |
#' | `"fit"` | The data, the curve and its bands; or `"observed"`, if there is no curve. |
#' | `"observed"` | Measured against fitted values, or the probability of each row's own class. |
#' | `"calibration"` | Stated against seen coverage, probability or count, on held-out rows. |
#' | `"roc"` | For two classes, the held-out ROC curve, with the AUC of [prediction_error()]. |
#' | `"residuals"` | Each residual, and how much it grows when its row is left out. |
#' | `"leverage"` | The leverage of each row. |
#' | `"singular_values"` | Those of the Jacobian, as in [check_rank()]. |
#' | `"selection"` | The training and leave-one-out error of every start, by size. |
#' | `"minima"` | The leave-one-out error of every start against the evenness of its leverages. |
#' | `"training"` | After early stopping, the training and held-out error at each iteration. |
#' | `"effects"` | The prediction as each input moves, with the others at typical values. |
#' | `"importance"` | [input_importance()]. |
#' | `"network"` | The units and the weights. Not for [levnls()]. |
#'
#' A model is a curve if it has one numeric input, and at most one factor of a few levels.
#' The labelled rows are those with the largest Cook's distance or, in `"leverage"`, leverage.
#' A cross marks each of the [suspect_rows()], and the first few are labelled too.
#' Beyond 2,000 rows the bars of single rows are left out. A network's effects may differ where the
#' other inputs have other values: [predict.levmodel()] on a grid shows that.
#'
#' @param object,x A fit or a [committee()].
#' @param type The kind of figure. `plot()` takes several. By default it draws `"fit"`,
#'   `"residuals"` and `"leverage"`, then `"effects"` if `"fit"` shows no curve, and `"selection"`
#'   if sizes were compared.
#' @param level The level of the intervals.
#' @param inputs The variables that `"effects"` shows. By default the 12 most important,
#'   or 4 with several classes.
#' @param ask Whether to wait before each new page.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @seealso [autoplot-risk] for schemes and estimates of risk.
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' autoplot(fit) + ggplot2::theme_minimal()
#' plot(fit, type = c("leverage", "network"))
#' @export
autoplot.levmodel <- function(object, type = "fit", level = 0.95, inputs = NULL, ...) {
  object <- open_fit(object, ...)
  check_fraction(level)
  figures <- list(
    fit = function(fit) plot_fit(fit, level), observed = function(fit) plot_observed(fit, level),
    leverage = plot_leverage, residuals = plot_residuals, singular_values = plot_singular_values,
    selection = plot_selection, minima = plot_minima, training = plot_training,
    effects = function(fit) plot_effects(fit, level, inputs),
    importance = plot_importance, network = plot_network, calibration = plot_calibration,
    roc = plot_roc
  )
  # As an abbreviation, "r" means "residuals".
  figures[[check_choice(if (identical(type, "r")) "residuals" else type, names(figures))]](object)
}

#' @rdname autoplot.levmodel
#' @export
plot.levmodel <- function(x, type = NULL,
                          ask = length(type) > 1 && grDevices::dev.interactive(orNone = TRUE),
                          ...) {
  type <- type %||% useful_figures(open_fit(x))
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

useful_figures <- function(fit) {
  c(
    "fit", "residuals", "leverage",
    if (is.null(curve_variables(fit)) && length(single_inputs(fit)) > 0) "effects",
    if (length(unique(fit$pool$size)) > 1) "selection"
  )
}
