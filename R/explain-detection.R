#' How low a method can measure
#'
#' Finds the limits of a calibration curve. A *blank* is a sample with none of the input in it.
#'
#' * `decision` is the *critical value* of ISO 11843. A sample whose estimate lies above it is
#'   declared to hold some of the input. A blank is so declared with a probability of `1 - level`.
#' * `detection` is the *least detectable value*. A sample that truly holds this much is declared
#'   with a probability of `level`.
#' * `lower` and `upper` are the *limits of quantification*. Between them, a value from
#'   [inverse_predict()] has a coefficient of variation (a standard deviation over the value) of
#'   `cv` or less. They stay within the range of the standards, and end where the curve turns back.
#'
#' All four count both the noise of a reading and the error of the curve. For a straight line with
#' even noise, the first two are those of ISO 11843-2. They rest on the noise near the blank, so
#' include blanks among the standards and, if the noise grows with the reading, give the fit a
#' `noise`. A limit that does not exist is `NA`, with a warning.
#'
#' @inheritParams inverse_predict
#' @param cv The largest coefficient of variation that counts as a measurement.
#' @param level The probability of being right, both for a blank and at the detection limit.
#' @param replicates How many measurements a sample's reading will be the mean of.
#' @param weights The weight of one such measurement, as in [inverse_predict()].
#' @param blank The value of the input in a blank.
#' @return A data frame of class `levnet_detection`, with one row, in the units of the input.
#'   `autoplot()` draws the *precision profile*, which is the coefficient of variation along the
#'   input, and so does `autoplot(fit, "precision")`. With `by`, it is a plain data frame with a row
#'   for each group.
#' @examples
#' assay <- levnls(
#'   density ~ bottom + (top - bottom) / (1 + (half / conc)^slope), subset(DNase, Run == 1)
#' )
#' detection_limits(assay)
#' autoplot(assay, "precision")
#' @export
detection_limits <- function(fit, cv = 0.2, level = 0.95, replicates = 1, solve_for = NULL,
                             at = NULL, weights = NULL, blank = 0) {
  local_progress("Finding the limits")
  if (!is_number(cv) || !is.finite(cv) || cv <= 0) {
    abort_argument("cv", "a number above 0, such as 0.2", cv)
  }
  if (check_fraction(level) <= 0.5) {
    abort_argument("level", "above 0.5", level)
  }
  if (!is_number(blank) || !is.finite(blank)) {
    abort_argument("blank", "one finite number", blank)
  }
  request <- list(
    cv = cv, level = level, replicates = check_count(replicates), weights = weights, blank = blank
  )
  answer <- function(one) detection_table(input_line(open_fit(one), solve_for, at), request)
  if (inherits(fit, "levnls_list")) stack_groups(fit, answer) else answer(fit)
}

detection_table <- function(line, request) {
  fit <- line$fit
  if (!is.null(fit[["levels"]])) {
    levnet_abort("unsupported", c(
      "Detection limits need a response that is a reading, and this one is a class or a share.",
      i = "{.code inverse_predict(fit, 0.95)} gives the input at which 95% respond."
    ))
  }
  if (!is.numeric(training_inputs(fit)[[line$name]]) || max(line$values) <= request$blank) {
    levnet_abort("argument", "{.var {line$name}} must be a number that rises above {.arg blank}.")
  }
  band <- function(x, interval) {
    asked <- list(interval = interval, level = 2 * request$level - 1, weights = request$weights)
    line_band(line, asked)(x, rep(request$replicates, length(x)))
  }
  profile <- precision_profile(line, request, band)
  table <- data.frame(t(c(blank_limits(line, request, band), working_range(profile, request))))
  structure(
    table, profile = data.frame(input = profile$grid, cv = profile$at(profile$grid)), line = line,
    request = request, class = c("levnet_detection", "data.frame")
  )
}

# A blank's reading passes the critical one, t s0 away, with the probability 1 - level. A sample's
# does so with the probability `level` if its mean is farther by (delta - t) s, where delta is the
# non-centrality of ISO 11843-2. Both s0 and s hold the error of the curve at the blank.
blank_limits <- function(line, request, band) {
  grid <- range_grid(c(0, line$values[line$values > request$blank] - request$blank)) + request$blank
  curve <- function(x) mean_at(line$fit, line$rows(x))
  blank <- suppressWarnings(curve(request$blank))
  sign <- sign(curve(max(grid)) - blank)
  reach <- function(x, interval, side) {
    limits <- band(x, interval)
    abs(limits[[if (side > 0) "upr" else "lwr"]] - limits$fit)
  }
  rows <- line$rows(request$blank)
  weight <- suppressWarnings(
    observation_weights(line$fit, rows, model_inputs(line$fit, rows), request$weights)
  )
  critical <- if (is.finite(blank + weight)) reach(request$blank, "prediction", sign)
  if (!isTRUE(is.finite(critical))) {
    levnet_warn("no_blank", c(
      "The model gives no reading, or no noise, at {line$name} = {request$blank}, so the decision
       and detection limits are NA.",
      i = "They need a curve and weights that hold at the blank."
    ))
    return(c(decision = NA_real_, detection = NA_real_))
  }
  unsure <- reach(request$blank, "confidence", sign)
  share <- detection_share(request$level, test_df(line$fit))
  power <- function(x) {
    noise <- pmax(reach(x, "prediction", -sign)^2 - reach(x, "confidence", -sign)^2, 0)
    sign * (curve(x) - blank) - share * sqrt(noise + unsure^2)
  }
  # The limits of a count move in steps, so `f` may pass the critical value without meeting it.
  first <- function(f) {
    beyond <- which(f(grid) >= critical)[1]
    if (is.na(beyond)) {
      return(NA_real_)
    }
    close_in(function(x, k) critical - f(x), grid[max(beyond - 1, 1)], grid[beyond])$at
  }
  limits <- c(decision = first(function(x) sign * (curve(x) - blank)), detection = first(power))
  if (anyNA(limits)) {
    levnet_warn("undetectable", "Even the highest standard cannot be told reliably from a blank.")
  }
  limits
}

# The share by which ISO 11843-2's noncentrality, delta, exceeds the quantile t.
detection_share <- function(level, df) {
  t <- qt(level, df)
  missed <- function(delta) suppressWarnings(pt(t, df, ncp = delta)) - (1 - level)
  uniroot(missed, c(t, 2 * t), extendInt = "downX", tol = 1e-12)$root / t - 1
}

# The coefficient of variation `at` any input, which is the standard deviation of a reading over
# the curve's slope there and over the value, and a `grid` of the standards' range. Where the curve
# turns back, as an assay's hook does, a reading would be taken for a smaller value.
precision_profile <- function(line, request, band) {
  grid <- range_grid(line$values - request$blank) + request$blank
  grid <- grid[grid > request$blank]
  direction <- sign(diff(mean_at(line$fit, line$rows(range(grid)))))
  list(grid = grid, at = function(x) {
    ends <- lapply(c(-1e-4, 1e-4), function(move) {
      mean_at(line$fit, line$rows(x + move * (x - request$blank)))
    })
    limits <- band(x, "prediction")
    # abs() keeps a slope of -0 from giving -Inf.
    slope <- abs(pmax(direction * (ends[[2]] - ends[[1]]) / 2e-4, 0))
    (limits$upr - limits$lwr) / (2 * qt(request$level, test_df(line$fit))) / slope
  })
}

# The ends of the stretch around the most precise value in which the profile is low enough.
working_range <- function(profile, request) {
  grid <- profile$grid
  values <- profile$at(grid)
  poor <- which(!(values <= request$cv) %in% TRUE)
  if (length(poor) == length(grid)) {
    levnet_warn("imprecise", c(
      "No value is measured with a coefficient of variation of {request$cv} or less.",
      i = "The best is {signif(min(values, Inf, na.rm = TRUE), 2)}. {.arg replicates} lower it."
    ))
    return(c(lower = NA_real_, upper = NA_real_))
  }
  best <- which.min(values)
  inner <- c(max(poor[poor < best], 0) + 1, min(poor[poor > best], length(grid) + 1) - 1)
  outer <- pmin(pmax(inner + c(-1, 1), 1), length(grid))
  ends <- close_in(function(x, k) request$cv - profile$at(x), grid[inner], grid[outer])$at
  setNames(ifelse(inner == outer, grid[inner], ends), c("lower", "upper"))
}

#' @rdname detection_limits
#' @export
tidy.levnet_detection <- function(x, ...) tidy_answer(x, ...)
