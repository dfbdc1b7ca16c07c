#' Work with other packages
#'
#' None of these packages is needed to use levnet. Each knows levnet's fits as soon as both are
#' loaded.
#'
#' | package | use |
#' | --- | --- |
#' | broom | See [levnet-tidiers]. |
#' | caret | See [levnet_caret()]. |
#' | ggplot2 | `geom_smooth(method = levnet)`. |
#' | sandwich | `vcovHC()` and the like. [predict.levmodel()] takes the result as `vcov`. |
#' | emmeans | `emmeans()` averages the predictions over its grid, on the link scale. |
#' | marginaleffects | `predictions()`, `slopes()`, `comparisons()` and their averages. |
#' | parsnip | `mlp()` with `set_engine("levnet")`, for regression and classification. |
#'
#' emmeans has the standard errors of [predict.levmodel()] wherever those are calibrated.
#' marginaleffects works from the covariance of the coefficients, so it has those of
#' `method = "delta"`, which see one minimum and one level of noise; for a [committee()] it has
#' none. Version 1.0.0 of marginaleffects needs R 4.4, or `library(rlang)` first.
#'
#' In parsnip, `hidden_units` is `size` and `penalty` is `decay`; levnet chooses whichever is left
#' out. The fit runs to a minimum, so `epochs` has no effect. Other arguments of [levnet()] go in
#' `set_engine()`. The types `"conf_int"` and `"pred_int"` give intervals.
#'
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' robust <- sandwich::vcovHC(fit)
#' predict(fit, data.frame(times = c(5, 30)), interval = "confidence", vcov = robust)
#' @name levnet-adapters
NULL
