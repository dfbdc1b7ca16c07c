#' Families: how the response scatters
#'
#' `family` says how a response scatters about its mean. [levnet()] and [levnls()] then minimise the
#' deviance, which is the sum of squares for the Gaussian family, and the fit behaves like one from
#' [glm()]. With `size = 0` it equals that of `glm()`, `MASS::glm.nb()` or `nnet::multinom()`.
#'
#' | the response | `family` |
#' | --- | --- |
#' | A number | `gaussian()`, with `known_sd` if its errors are known, or `noise` if they vary |
#' | A number, sometimes wild | `"student"` |
#' | An amount whose error grows with it | `Gamma("log")`, `inverse.gaussian("log")` |
#' | A count | `poisson()` or, if it varies more, `"negbin"` or `quasipoisson()` |
#' | Two classes, or successes in trials | `binomial()` or, if they vary more, `quasibinomial()` |
#' | More classes | `"multinomial"`, in `levnet()` only |
#' | Grades, which are classes in an order | `"ordinal"` |
#' | A number that may lie [beyond a limit][levnet-censored] | `gaussian()` or `"student"` |
#'
#' [quasi()] and `MASS::negative.binomial()` work too, and so does every link of [make.link()] and
#' [power()]. A family or a link with code of its own is refused. The dispersion, which multiplies
#' the family's variance, is estimated where `glm()` estimates it. A response outside the family's
#' range is an error. A Poisson or binomial fit whose response varies over 1.5 times as much as the
#' family allows, beyond chance, draws a warning of class `levnet_warning_overdispersed`. A search
#' of networks then allows for that scatter, and so do its intervals, while a linear model or a
#' formula keeps the family's own, as `glm()` does. Counts with far too many zeros draw a warning
#' too.
#'
#' A network's output is the link of the mean. A [levnls()] formula gives the mean itself, so it
#' holds any link, as in `plogis(a + b * x)`. Under a formula, and under links such as the Gamma's
#' default inverse, the mean at new inputs can leave the family's range, and `predict()` then warns.
#'
#' Only the Gaussian family takes `smoothness` and `known_sd`. It and `"student"` take `noise`.
#'
#' @section Classes:
#' A binomial response is a factor, a logical, 0 and 1, a proportion with its trials as weights, or
#' `cbind(successes, failures)`. A multinomial one is a factor or a column of counts for each class;
#' its outputs are the log odds against the first class. Where the inputs separate the classes
#' perfectly, the default puts a decay on the linear model too.
#'
#' [simulate()] takes whole-number weights on a numeric binomial response as its trials, and draws
#' proportions. A factor or a logical has one trial in each row.
#'
#' @section Negative binomial counts:
#' Under `"negbin"` a count has the variance \eqn{\mu + \mu^2 / \theta}{mu + mu^2 / theta}, and the
#' link is the logarithm. The fit's `theta` is the maximum-likelihood estimate, corrected for the
#' effective parameters where there are hidden units or a decay. For counts that vary no more than
#' Poisson's, it is 100,000 times their mean, or at least 100,000.
#'
#' @section Robust fits:
#' Under `"student"` the errors follow Student's t, so a row loses its weight as its residual grows.
#' The fit estimates the scale, which [sigma()] gives, and chooses the degrees of freedom: many for
#' clean data, and few where some rows are wild. [summary()] lists the rows that lie over four
#' scales out and have lost half of their weight, and holds them as `discounted`. [residuals()] are
#' by default the response less the fit. [prediction_error()] counts the wild rows too, since new
#' data will have their like.
#'
#' With `size = 0`, or a formula, the fit resists up to about a third of wild rows, at any
#' leverage. Rows that are grossly wild, or wild and far from the other rows' inputs, then lose
#' their weight altogether. A network resists up to about a fifth. It cannot tell several wild rows
#' that agree, far from the others, from a real turn of the curve, and may fit them as well as the
#' rest.
#'
#' @section Grades:
#' `"ordinal"` takes an ordered factor, whole numbers, or a column of counts for each grade. The
#' model has one output, and a *threshold* between each two grades. The probability of a grade up to
#' the j-th is `plogis(threshold[j] - output)`, so a larger output means higher grades, and
#' `monotone` works as for a number. That takes fewer rows than `"multinomial"`, but cannot follow
#' an input that spreads the grades out without moving them. [cross_validate()] with `loss = "log"`
#' compares the two.
#'
#' As in `MASS::polr()`, which `size = 0` equals, the thresholds take the place of the intercept.
#' They come last in [coef()] and [vcov()]. `predict()` gives what it gives for classes, and its
#' `"link"` is the log odds of a grade above the lowest. A [levnls()] formula gives the output
#' itself. If it has a constant, the first threshold is 0 and is not shown. A grade with no rows is
#' left out, with a warning, and two grades make a binomial fit. `by`, profiles and sandwich
#' estimators are refused.
#'
#' @section Diagnostics:
#' Leverages come from the Jacobian weighted by the information. With several classes a row's
#' leverage is the trace of its block, and may reach the number of classes less 1. [virtual_loo()]
#' takes one step of Fisher scoring without each row.
#'
#' Three defaults differ from `glm`'s: `predict()` gives the mean and not the link, a network's
#' [confint()] is a Wald interval and not a profile, and [dfbeta.levmodel()] uses Pearson residuals.
#'
#' @section Intervals:
#' A confidence interval is built on the link scale and mapped back. For a formula, and under the
#' identity link, it is built on the logarithm of a positive mean or the log odds of a probability.
#' With several classes, each probability's is built on its own log odds.
#'
#' A prediction interval adds the family's own scatter. For counts its limits are whole numbers, so
#' it covers somewhat more than its level. A quasi family borrows the usual distribution with its
#' variance: negative binomial, beta-binomial, beta, Gamma, inverse Gaussian or Gaussian. A
#' proportion needs its trials, which come from `newdata` where it has the columns, or from
#' `weights`. A single class has no prediction interval.
#'
#' @param object,model A fit with one of these families.
#' @param newdata,se.fit,interval,level,vcov,na.action,terms,n_resamples,conditional As in
#'   [predict.levmodel()].
#' @param resample The bootstrap can draw only `"pairs"`.
#' @param weights Those of the new observations or, for proportions, their trials.
#' @param dispersion A multiple of the family's variance, in place of the fit's own.
#' @param type For `predict()`: the mean or probability, the link, the likeliest class or, with
#'   `size = 0`, each term's share of the link. For the residuals, as in [residuals.glm()] and
#'   [rstandard()]; `"predictive"` gives the leave-one-out deviance residuals.
#' @param method `"delta"`, `"minima"`, `"cv+"` or `"bootstrap"`, as in [predict.levmodel()]. The
#'   default is `"minima"` wherever networks were in the running. Unless
#'   you name one, the band on the link scale widens away from the data; and where a network's
#'   classes are nearly separated the limits follow the deviance, so that a row deep inside a class
#'   does not get 0 to 1. `se.fit` stays Wald's.
#' @param ... Unused; anything here draws a warning.
#' @return `predict()` returns the shapes of [predict.levmodel()]. With several classes it has a
#'   column for each, and with an interval it returns a list of the matrices `fit`, `lwr` and `upr`.
#' @examples
#' set.seed(1)
#' fit <- levnet(Species ~ Petal.Length + Petal.Width, iris)
#' predict(fit, iris[c(1, 71), ])
#'
#' counts <- levnet(breaks ~ wool + tension, warpbreaks, family = "negbin")
#' predict(counts, warpbreaks[1:2, ], interval = "prediction")
#'
#' summary(levnet(stack.loss ~ ., stackloss, size = 0, family = "student"))
#'
#' levnls(
#'   cbind(Menarche, Total - Menarche) ~ pnorm((Age - middle) / spread), MASS::menarche,
#'   start = list(middle = 13, spread = 1), family = binomial()
#' )
#' @name levnet-families
NULL
