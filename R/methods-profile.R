#' Profile the parameters of a formula
#'
#' Holds each parameter in turn at values around its estimate, and fits the others again. The
#' statistic tau is the signed root of how much worse the fit gets, in units of the noise's
#' variance. For a model that is linear in its parameters, tau is a straight line: the distance from
#' the estimate in standard errors. Where it bends, the standard error misleads, and
#' [confint()] is the better guide. Where it levels off, the data do not bound the parameter.
#'
#' @param fitted A fit from [levnls()].
#' @param which The parameters, by name or position. By default, all that are not fixed.
#' @param maxpts The most points on each side of an estimate.
#' @param alphamax The profile runs to the confidence level `1 - alphamax`.
#' @param delta.t The step in tau. By default there are about eight on each side.
#' @param x,object A profile.
#' @param parm,level As in [confint.levmodel()].
#' @param levels The confidence levels that the plot marks.
#' @param ... Unused.
#' @return As for [profile.nls()], a list with a data frame for each parameter, which has `tau` and
#'   the matrix `par.vals`. Its class is `levnet_profile`. `tidy()` gives `term`, `value` and `tau`.
#' @examples
#' fit <- levnls(demand ~ top * (1 - exp(-rate * Time)), BOD)
#' profiles <- profile(fit)
#' profiles
#' autoplot(profiles)
#' @export
profile.levmodel <- function(fitted, which = NULL, maxpts = 100, alphamax = 0.01, delta.t = NULL,
                             ...) {
  local_progress("Profiling")
  fit <- require_one_output(open_fit(fitted, ...))
  if (!is_nls(fit)) {
    levnet_abort("unsupported", c(
      "Only a fit from {.fn levnls} has profiles.",
      i = "A network's weights mean nothing one at a time. For a linear model, use {.fn confint}."
    ))
  }
  estimates <- coef(fit)
  require_independent(fit, "A profile", "{.fn confint} gives Wald's intervals.")
  errors <- sqrt(diag(vcov(fit)))
  chosen <- setNames(seq_along(estimates), names(estimates))[which %||% TRUE]
  if (anyNA(chosen)) {
    abort_argument("which", paste("among", list_some(names(estimates))), which)
  }
  limit <- t_quantile(1 - check_fraction(alphamax), test_df(fit))
  if (!is.null(delta.t) && !(is_number(delta.t) && delta.t > 0)) {
    abort_argument("delta.t", "a positive number", delta.t)
  }
  problem <- new_problem(fit)
  profiles <- lapply(chosen[errors[chosen] > 0], function(j) {
    sides <- lapply(c(-1, 1) * errors[[j]], function(step) {
      profile_side(fit, problem, j, step, limit, delta.t %||% (limit / 8), check_count(maxpts))
    })
    points <- rbind(sides[[1]], c(0, estimates), sides[[2]])
    points <- unname(points[order(points[, j + 1]), , drop = FALSE])
    table <- data.frame(tau = points[, 1])
    table$par.vals <- `colnames<-`(points[, -1, drop = FALSE], names(estimates))
    structure(table, parameters = list(par = j, std.err = errors[[j]]))
  })
  structure(profiles, original.fit = fit, class = c("levnet_profile", "profile"))
}

#' @rdname profile.levmodel
#' @export
confint.levnet_profile <- function(object, parm = names(object), level = 0.95, ...) {
  confint(attr(object, "original.fit"), parm, level, ..., method = "profile")
}

#' @rdname profile.levmodel
#' @export
print.levnet_profile <- function(x, ...) {
  fit <- attr(x, "original.fit")
  limits <- suppressWarnings(confint(x), classes = "levnet_warning_profile")
  writeLines(paste0("Profiles of ", deparse1(written_formula(fit)), ", with their 95% limits:"))
  table <- coefficient_table(fit)[names(x), 1:2, drop = FALSE]
  print(cbind(table, limits), digits = max(3, getOption("digits") - 3))
  if (anyNA(limits)) {
    writeLines("Where a limit is NA, the data do not bound the parameter.")
  }
  invisible(x)
}

#' @rdname profile.levmodel
#' @export
tidy.levnet_profile <- function(x, ...) {
  warn_unused(...)
  as_tidy(data.frame(
    term = rep(names(x), vapply(x, nrow, 0)),
    value = as.double(unlist(Map(function(table, name) table$par.vals[, name], x, names(x)))),
    tau = as.double(unlist(lapply(x, `[[`, "tau")))
  ))
}
