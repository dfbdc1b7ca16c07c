#' The average of the best minima
#'
#' Networks that fit the data equally well differ between the rows, and their errors partly cancel.
#' On real data with several inputs, their average is usually the best predictor that a search
#' offers. Under a link, the average is on the link scale.
#'
#' [levnet()] searches for what one network needs. If it chose its own sizes, `committee()` takes
#' that search on, with networks of two layers and with further starts where the best minima
#' disagree. It then measures its own [prediction_error()]. All that takes about as long again
#' as the fit did. The result is the same each time, and your random numbers are left as they were.
#'
#' For Gaussian noise of unknown size, two rules guard the average. By default a member's weight
#' falls with the rank of its score, and with its high leverages; with `n`, the weights are equal.
#' And where the members' mean gap to their average exceeds the response's standard deviation, which
#' is rare except far from the data, the prediction is pulled towards the response's mean by the
#' excess.
#'
#' A committee's leverages are the mean of its members', which is how much each fitted value follows
#' its own measurement. Its intervals add half the members' disagreement to their mean variance. It
#' has no single set of coefficients, so [coef()], [vcov()], [check_rank()] and what depends on them
#' do not apply.
#'
#' For a fit from [levdyn()], the members are the minima of the best few recipes of its search. They
#' have equal weights, as [predict.levdyn()] describes, and the result is again of class `levdyn`.
#'
#' @param fit A fit from [levnet()] or [levdyn()].
#' @param n The number of distinct minima to average. By default, those among the best 32 starts
#'   that fit about as well as the best.
#' @return A list of class `levnet_committee`, with the methods of a fit. `members` holds their row
#'   numbers in [candidates()], and `size` their sizes. `tidy()` shows their weights.
#' @examples
#' set.seed(1)
#' fit <- levnet(Ozone ~ Solar.R + Wind + Temp, airquality)
#' together <- committee(fit)
#' together
#' predict(together, airquality[1:3, ], interval = "prediction")
#' @export
committee <- function(fit, n = NULL) {
  local_progress("Forming the committee")
  if (has_responses(fit)) {
    fits <- each_response(fit, committee_of_one, n, 1 / length(fit$responses))
    return(new_responses(fits, fit$call, fit$formula))
  }
  if (is_dynamic(fit)) {
    count <- min(if (!is.null(n)) check_count(n), length(open_dynamic(fit)$minima))
    return(assemble_dynamic(fit, as.integer(count)))
  }
  committee_of_one(fit, n, 1)
}

# It has that `share` of the time.
committee_of_one <- function(fit, n, share) {
  fit <- open_fit(check_class(fit, c("levnet", "levnet_committee"), "a fit from levnet()"))
  together <- average_members(require_pool(fit), if (!is.null(n)) check_count(n), share)
  together$domain <- fit[["domain"]]
  together$grouping_columns <- fit[["grouping_columns"]]
  together
}
