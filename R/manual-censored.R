#' Responses beyond a limit
#'
#' A *censored* value is known only to lie below a limit, above one, or between two. A concentration
#' of "<0.05" is one, and so is the life of a specimen that had not failed when its test ended. To
#' drop such rows, or to enter the limit as the value, biases the fit. [levnet()] and [levnls()]
#' count each by the probability that the model gives to its range.
#'
#' | the response | how to give it |
#' | --- | --- |
#' | Text, such as `"0.31"`, `"<0.05"` or `"> 200"` | As it is: `y ~`, or `log(y) ~` |
#' | Above the value where `failed` is `FALSE` | `survival::Surv(y, failed) ~` |
#' | Below it where `seen` is `FALSE` | `Surv(y, seen, type = "left") ~` |
#' | Between two columns, with `NA` for no limit | `Surv(from, to, type = "interval2") ~` |
#'
#' `log(y)` inside `Surv()` gives a lognormal model. A mark with no number, such as `"ND"`, must be
#' replaced by its limit. With no `family`, `levnet()` takes a few whole numbers that recur, such as
#' `"1"`, `"2"` and `">2"`, for classes. Some values must be exact, or lie between two limits.
#'
#' The noise is Gaussian or, with `family = "student"`, Student's t. `noise` lets it vary. As
#' everywhere in levnet, `weights` are precisions, and counts of equal rows are `frequencies`.
#'
#' @section What the results mean:
#' [predict()][levnet-families] is for the uncensored value. So is the error on new data: a censored
#' row counts with the squared error that is to be expected within its limits. Where most rows are
#' censored, that figure rests on the model more than on the data, and its range is wide.
#'
#' A model with no hidden unit or decay has the estimates of maximum likelihood. For Gaussian noise,
#' [coef()], [vcov()], [sigma()] and [logLik()] are then those of `survival::survreg()`. That scale
#' is too small where rows are few, so intervals and tests are widened to make up for it.
#'
#' A figure draws a censored row as an open mark, which points to where the value lies, or as a bar
#' between its limits.
#'
#' `known_sd`, `serial`, several responses, [lack_of_fit()], [risk_bound()], CV+ and sandwich
#' estimators are refused.
#'
#' @examples
#' decay <- data.frame(
#'   hours = 1:8, conc = c("1.6", "0.83", "0.39", "0.21", "0.11", "0.06", "<0.05", "<0.05")
#' )
#' fit <- levnls(conc ~ start * exp(-k * hours), decay)
#' summary(fit)
#' autoplot(fit)
#' @name levnet-censored
NULL
