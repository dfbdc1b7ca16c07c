#' Rows that belong together
#'
#' Measurements often come in lots, on subjects, as repeated scans, or one after another. Such rows
#' err alike. A model that takes them as independent learns each lot by heart, and states too small
#' an error. The arguments `groups`, `random` and `serial` of [levnet()] and [levnls()] say how the
#' rows belong together, and by default levnet also looks for itself.
#'
#' @section Groups:
#' With `groups = ~ lot`, the rows of each lot share a *random offset*: an unknown amount that is
#' drawn afresh for each lot, from a normal distribution whose variance the fit estimates.
#' `~ block / plot` nests plots in blocks, and `~ lot + operator` crosses two groupings. In
#' [levnet()] a term `(1 | lot)` means the same. Any family may be used, and the offset is on the
#' scale of its link. `y ~ .` leaves these columns out, and a row that lacks one is dropped.
#'
#' In [levnls()] each parameter varies by group, with a variance of its own, which goes to 0 where
#' the data do not support it. `random = ka + cl ~ 1 | Subject` names those that may vary. They vary
#' independently of each other, as under `nlme::pdDiag()`, and the elements of an indexed parameter
#' move together.
#'
#' [coef()] gives the *population's* values, which are those of a group with no effect of its own.
#' [variance_components()] gives the variances, and `nlme::ranef()` the effects. [fitted()] and
#' [predict()] add the effect of a known group. A new group, or new data without the column, get the
#' population's prediction. Their confidence interval is for the population's mean, and their
#' prediction interval also allows for the unknown effect. The effect curves, the best settings and
#' [inverse_predict()] are the population's too. [simulate()] keeps each group's own effect.
#'
#' Each coefficient has its own degrees of freedom, by Satterthwaite's method. So an input that is
#' constant within groups is tested against the scatter between them, as in a split plot. At
#' `size = 0` the estimates are those of `nlme::lme()` by REML. For counts and classes they are
#' those of penalised quasi-likelihood, whose variances are too low where groups have few binary
#' rows.
#'
#' Of two crossed groupings, only one may have more than 500 groups. With `groups` or `serial`, a
#' network's parameters times its rows may be at most 20 million.
#'
#' @section Errors that follow each other:
#' With `serial = ~ time`, the correlation of two errors falls exponentially with the time between
#' them. Part of each error may be *white*, which is independent from row to row. The times may be
#' uneven, repeated, or dates. `serial = TRUE` takes the order of the rows as the time. With
#' `groups`, each group is a series of its own. The noise must be Gaussian, of unknown size, and a
#' negative correlation is estimated as 0.
#'
#' At `size = 0` the estimates are those of `nlme::gls()` with `corCAR1()` or, where a test at the
#' 5% level asks for a white part, with `corExp(nugget = TRUE)`. The residuals hold the serial
#' noise. A row of new data that comes after the last of its series is predicted with the help of
#' the last residuals, which count for less as it lies farther ahead.
#'
#' @section The error on new data:
#' [prediction_error()] says which question it answers: a new group, a later row, or a new row among
#' the known groups and times. To find the first it holds out whole groups of the first grouping,
#' and for the second stretches of time, with a twentieth of the series as a gap on each side. So do
#' [k_fold()] in [cross_validate()], [virtual_loo()] and CV+, and the bootstrap draws the same
#' units. CV+ and the bootstrap always predict for the population.
#'
#' @section What levnet finds by itself:
#' With 30 rows or more and nothing declared, levnet looks for rows that share the values of some
#' inputs, for near-copies, and for correlation in the order of the rows. Sorted rows and the grid
#' of a factorial are no evidence. `groups = FALSE` and `serial = FALSE` say not to look.
#'
#' * Where the evidence is strong, a search of networks adopts what it found, as if you had declared
#'   it. [print()] says so.
#' * `size = 0` and [levnls()] keep the estimates, [vcov()] and tests of [lm()] and [nls()]. Under
#'   Gaussian noise their stated error and their default intervals allow for what was found.
#' * Near-copies that have the same response, as repeated scans of one sample do, are held out
#'   together.
#' * [summary()] names a column of `data` that the model does not use, if it plainly groups the
#'   residuals. It also says when the residuals follow each other along a sorted input.
#'
#' Looking is no substitute for declaring: lots that no input gives away cannot be found. Nor does
#' levnet look under `frequencies`, or for a network with a `start` or a named rule in `select`.
#'
#' @section Factors of many levels:
#' The default search of [levnet()] shrinks the effects of a factor with more than ten levels
#' towards their average, unless it is in an interaction. A new level gets that average and a wider
#' interval, with a warning. A column of `data` with more than 100 levels becomes one of the
#' `groups`, and so has no coefficients and no part in the effect curves or the export.
#'
#' @section What is refused:
#' `early_stop`, `smoothness`, `decay = "loo"`, [profile()], [dfbeta()], sandwich estimators and the
#' methods that need an [lm()] assume independent rows. So does [lack_of_fit()] under `serial`. With
#' `groups` it tests the model within the groups.
#'
#' @examples
#' # A split plot: each variety has a plot in each block.
#' oats <- levnet(Y ~ V + N, MASS::oats, size = 0, groups = ~ B / V)
#' anova(oats)
#'
#' # Each tree has its own size.
#' trees <- levnls(circumference ~ SSlogis(age, top, mid, width), Orange, groups = ~Tree)
#' variance_components(trees)
#' predict(trees, data.frame(age = 1000, Tree = c("1", "new")), interval = "prediction")
#'
#' weather <- levnet(Temp ~ Wind, airquality, size = 0, serial = TRUE)
#' prediction_error(weather)
#' @name levnet-dependence
NULL
