#' Fit a table of counts
#'
#' The argument `frequencies` of [levnet()] and [levnls()] says how many identical observations each
#' row stands for. The fit is that of `data[rep(seq_len(nrow(data)), frequencies), ]`, with the same
#' knots, coefficients, `nobs()`, likelihood, covariance and folds. Leaving one out leaves one
#' observation out, and not a whole row.
#'
#' @section The frequencies:
#' They are whole numbers of at least 0, and a missing one drops its row. `y ~ .` leaves their
#' column out. The table is expanded in memory, so they may add up to 3 million at most. Beyond
#' that, give two classes as `cbind(successes, failures)`.
#'
#' `subset` and `weights` are computed on the table as you gave it. Row numbers, in `early_stop`, in
#' [suspect_rows()] and in a list of splits, are the table's, and `strata` and `groups` have a value
#' for each of its rows. The formula's terms and the offset are computed on the observations, so a
#' term that uses no variable, such as `gl(2, 12)`, has to be made a column first.
#'
#' @section Results for each row:
#' `fitted()`, `residuals()`, `predict()`, `weights()`, the [influence measures][levmodel-influence]
#' and `augment()` have one entry for each row of the table, under its name. So have the residuals
#' of [virtual_loo()] and [prediction_error()]. Each is that of one observation of the row, whereas
#' the predictions of [cross_validate()] average over them. As for [lm()], rows outside `subset` are
#' left out, and so are rows with missing values unless `na.action` is [na.exclude()].
#'
#' A row of frequency 0 has no residual and no influence. It has a fitted value and predictions,
#' unless no observation has its level of a factor, or a term looks at other rows.
#'
#' @section Results for each observation:
#' `model.frame()`, `model.matrix()`, `simulate()`, the fields of the fit, and what other packages
#' read have a row for each observation. The second of row `"7"` is named `"7 <#2>"`. So
#' `sandwich::vcovCL()` needs a cluster for each observation, such as `rep(data$site, data$n)`.
#'
#' @section Where a table differs from its expansion:
#' Equal rows in ordinary data may be copies made by mistake, but frequencies declare them to be
#' separate observations. So [summary()] and [virtual_loo()] do not complain of duplicates,
#' [lack_of_fit()] keeps them all, and [prediction_error()] and the calibrated intervals never hold
#' them out together. For the error at a setting that the fit has not seen, give [k_fold()] the
#' settings as `groups`.
#' @examples
#' people <- as.data.frame(Titanic)
#' fit <- levnet(Survived ~ ., people, size = 0, frequencies = Freq)
#' nobs(fit)
#' people$p <- fitted(fit)
#' @name levnet-tables
NULL
