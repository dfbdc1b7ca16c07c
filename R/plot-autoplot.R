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
#' | `"precision"` | How precisely an input is read off the curve: see [detection_limits()]. |
#' | `"residuals"` | Each residual, and how much it grows when its row is left out. |
#' | `"order"` | The residuals in time or in the order of the rows, and their autocorrelation. |
#' | `"groups"` | With `groups`, each group's rows and curve. It is the `"fit"` of [levnls()]. |
#' | `"leverage"` | The leverage of each row. |
#' | `"singular_values"` | Those of the Jacobian, as in [check_rank()]. |
#' | `"selection"` | The training and leave-one-out error of every start, by size. |
#' | `"minima"` | The leave-one-out error of every start against the evenness of its leverages. |
#' | `"training"` | After early stopping, the training and held-out error at each iteration. |
#' | `"effects"` | The prediction as each input moves, with the others held. |
#' | `"surface"` | Contours of the prediction over two inputs, with the data on them. |
#' | `"importance"` | [input_importance()]. |
#' | `"network"` | The units and the weights. Not for [levnls()]. |
#'
#' A model is a curve if it has one numeric input, and at most one factor of a few levels.
#' The labelled rows are those with the largest Cook's distance or, in `"leverage"`, leverage.
#' A cross marks each of the [suspect_rows()], and the first few are labelled too.
#' Beyond 2,000 rows the bars of single rows are left out, and `"surface"` draws 2,000 of the rows.
#'
#' # Effects and surfaces
#'
#' The inputs that do not move are held at the values in `at`, or else at their median or commonest
#' value, and the caption gives these values. The picture may differ at other values. Settings that
#' are not [in_domain()] are grey. If `at` gives a value to an input that moves, a dashed line marks
#' it, so a value for every input draws the curves through that one setting.
#'
#' Where wide data come as a matrix, `"effects"` shows the mean slope along each of its columns,
#' unless `inputs` or `at` is given.
#'
#' The points on a surface take the colour of their observed response. With two classes the surface
#' is the probability of the second, and with more each class has a panel.
#'
#' Inputs with a constant sum are the parts of a mixture, and one cannot move alone. The parts that
#' neither move nor are in `at` make up the sum, in the ratios of their means. If there are no such
#' parts, those in `at` make it up, in the ratios given. Blends that exceed the sum are left blank.
#'
#' # Logarithmic axes
#'
#' `log` chooses them for a curve. By default an input has a logarithmic axis if the formula takes
#' its logarithm or, unless it is a time, if its positive values span a factor of 30 and are spread
#' far more evenly on such an axis. A value of 0, such as the dose of a control, is drawn a little
#' to the left of the smallest positive one.
#'
#' A positive response that falls in time to under a fifth of its peak, as a drug's concentration
#' does, has a logarithmic axis by default. A response of 0 is not seen on it. A time is
#' a duration, the time of [differential()] equations, or a name such as `t`, `time` or `hours`.
#'
#' @param object,x A fit or a [committee()].
#' @param type The kind of figure. `plot()` takes several. By default it draws `"fit"`,
#'   `"residuals"` and `"leverage"`, then `"effects"` if `"fit"` shows no curve, and `"selection"`
#'   if sizes were compared.
#' @param level The level of the intervals.
#' @param inputs The variables that `"effects"` shows. By default the 12 most important,
#'   or 4 with several classes. For `"surface"`, the two numbers or dates on the horizontal and the
#'   vertical axis, by default the most important that are not in `at`. For `"precision"`, the
#'   input to solve for.
#' @param at The values at which `"effects"` and `"surface"` hold the inputs: a named list, a named
#'   vector or a data frame of one row.
#' @param log The logarithmic axes of a curve: `"x"`, `"y"`, `"xy"`, or `""` for none.
#' @param cv For `"precision"`, as in [detection_limits()].
#' @param ask Whether to wait before each new page.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @seealso [autoplot-risk] for schemes and estimates of risk.
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' autoplot(fit) + ggplot2::theme_minimal()
#' plot(fit, type = c("leverage", "network"))
#'
#' economy <- levnet(mpg ~ wt + hp + qsec, mtcars)
#' autoplot(economy, "surface", inputs = c("wt", "hp"), at = list(qsec = 18))
#' autoplot(economy, "effects", at = list(wt = 2.5, hp = 110))
#' @export
autoplot.levmodel <- function(object, type = "fit", level = 0.95, inputs = NULL, ...,
                              at = NULL, log = NULL, cv = 0.2) {
  local_progress("Drawing")
  object <- with_axes(open_fit(object, ...), log)
  check_fraction(level)
  figures <- list(
    fit = function(fit) plot_fit(fit, level), observed = function(fit) plot_observed(fit, level),
    leverage = plot_leverage, residuals = plot_residuals, singular_values = plot_singular_values,
    selection = plot_selection, minima = plot_minima, training = plot_training,
    effects = function(fit) plot_effects(fit, level, inputs, at),
    importance = plot_importance, network = plot_network, calibration = plot_calibration,
    roc = plot_roc, surface = function(fit) plot_surface(fit, inputs, at),
    order = plot_order, groups = plot_each_group,
    precision = function(fit) {
      autoplot(detection_limits(fit, cv, level, solve_for = inputs, at = at))
    }
  )
  # Two abbreviations would otherwise be ambiguous.
  type <- switch(if (rlang::is_string(type)) type else "", r = "residuals", o = "observed", type)
  figures[[check_choice(type, names(figures))]](object)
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
  drawn_whole <- is_system(fit) || !is.null(curve_variables(fit))
  c(
    "fit", "residuals", "leverage",
    if (is_serial(fit)) "order",
    if (is_grouped(fit) && !is_nls(fit) && NCOL(fit$fitted.values) == 1) "groups",
    if (!drawn_whole && length(single_inputs(fit)) > 0) "effects",
    if (NROW(fit$overview$sizes) > 1 && !is.null(fit[["pool"]])) "selection"
  )
}
