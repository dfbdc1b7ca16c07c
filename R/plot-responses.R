#' @export
autoplot.levnet_responses <- function(object, ...) each_response(object, autoplot, ...)

#' @export
plot.levnet_responses <- function(x, ...) {
  each_response(x, plot, ...)
  invisible(x)
}
