#' Plot a scheme or an estimate of risk
#'
#' | of | shows |
#' | --- | --- |
#' | a scheme | Which rows each split fits and tests. The splits are drawn afresh. |
#' | [cross_validate()], `"folds"` | Each fold's error, and what it chose. |
#' | [cross_validate()], `"predictions"` | Each row's out-of-fold prediction, or a table of them. |
#' | [select_model()] | Each model's score, with its standard error. |
#' | [criteria()] | A panel for each criterion, with its best model. |
#' | [bias_variance()], `"fit"` | The truth, and the mean and spread of the fits. |
#' | [bias_variance()], `"risk"` | The three parts of the risk. |
#'
#' @param object,x A scheme, or the result of one of those functions.
#' @param n The number of rows to split.
#' @param data The data to split, if the scheme names their columns.
#' @param type The kind of figure.
#' @param columns The criteria to show.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @examples
#' autoplot(k_fold(5), n = 30)
#' models <- lapply(1:5, function(degree) lm(dist ~ poly(speed, degree), cars))
#' autoplot(criteria(models))
#' autoplot(select_model(models, k_fold(5)))
#' @name autoplot-risk
NULL

draw_autoplot <- function(x, ...) {
  print(autoplot(x, ...))
  invisible(x)
}

#' @rdname autoplot-risk
#' @export
plot.levnet_scheme <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_cv <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_selection <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_criteria <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_bias_variance <- draw_autoplot
