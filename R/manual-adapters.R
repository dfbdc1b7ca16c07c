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
#' | lmtest | `coeftest()`, `coefci()`, `waldtest()` and `lrtest()`. |
#' | car | `Anova()`, `vif()`, `linearHypothesis()`, and the tests and plots of a linear model. |
#' | performance, insight | `r2()`, `rmse()`, `get_predicted()` and the like. |
#' | emmeans | `emmeans()` averages the predictions over its grid, on the link scale. |
#' | marginaleffects | `predictions()`, `slopes()`, `comparisons()` and their averages. |
#' | parsnip | `mlp()` with `set_engine("levnet")`, for regression and classification. |
#'
#' @section Tools for linear models:
#' Much of car, performance, lmtest and MASS assumes that each term of the formula has its own
#' coefficients. With `size = 0` and no penalty those functions answer as for [lm()] or [glm()].
#' Other fits are refused, as is a quadratic where the function would miss its products.
#'
#' | refused | use instead |
#' | --- | --- |
#' | `car::Anova()`, `drop1()`, `MASS::stepAIC()` | [input_importance()], [select_model()] |
#' | `lmtest::resettest()`, `lmtest::raintest()` | [lack_of_fit()] |
#' | `lmtest::bptest()`, `car::ncvTest()` | `plot()`, and the argument `noise` of [levnet()] |
#' | `lmtest::dwtest()`, `lmtest::bgtest()` | [acf()] of the residuals |
#' | `car::outlierTest()` | [suspect_rows()] |
#' | `performance::model_performance()` | [glance()][levnet-tidiers] |
#' | `MASS::dose.p()` | [inverse_predict()] |
#'
#' What levnet's own methods withhold, these withhold too: tests in a wide fit that chose its
#' columns, and comparisons between fits that filled their holes in different ways.
#'
#' For [dffits()], [covratio()] and [influence.measures()], see [levmodel-influence]. On other fits
#' than those linear ones, `performance::r2()` is the share of the deviance that is explained.
#' `sandwich::vcovCL()` defaults to `type = "HC1"` for `lm` alone, so name the type to compare them.
#' A fit keeps no data but its own variables, so inside a function give the `cluster` as a vector.
#'
#' @section emmeans:
#' emmeans has the standard errors of [predict.levmodel()] wherever those are calibrated. Unless a
#' fit is linear in its terms, all its inputs interact. So a `nuisance` factor is averaged like any
#' other, by `weights` and not by `wt.nuis`.
#'
#' With `param = "half"`, it gives that parameter of a formula for each level of its index, or for
#' each group of `by`. `pairs()` then compares them.
#'
#' @section marginaleffects:
#' marginaleffects works from the covariance of the coefficients, so it has the standard errors of
#' `method = "delta"`, which see one minimum and one level of noise. Those of a [committee()] count
#' its members' variances and their disagreement. To keep the limits of a probability between 0 and
#' 1, give `predictions()` the argument `type = "invlink(link)"`, which is its default only for
#' `glm`. That needs two classes; with more, use [predict()][levnet-families].
#' Version 1.0.0 of marginaleffects needs R 4.4, or `library(rlang)` first.
#'
#' @section parsnip:
#' `hidden_units` is `size` and `penalty` is `decay`; levnet chooses whichever is left out. The
#' units are tanh and the fit runs to a minimum, so `epochs`, `learn_rate`, `dropout` and any other
#' `activation` are ignored with a warning. Other arguments of [levnet()] go in `set_engine()`. The
#' types `"conf_int"` and `"pred_int"` give intervals.
#'
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' robust <- sandwich::vcovHC(fit)
#' predict(fit, data.frame(times = c(5, 30)), interval = "confidence", vcov = robust)
#' @name levnet-adapters
NULL
