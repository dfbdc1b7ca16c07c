#' Test whether a model misses structure
#'
#' Asks whether the residuals hold more than noise. A small p-value says that the model's shape is
#' wrong. A large one says only that these data do not show it.
#'
#' @section With replicates:
#' Rows with the same value of every variable in the formula, and of any offset, differ by pure
#' error alone. The F test compares the misfit of their means with that error, on the fit's
#' effective degrees of freedom. For a linear model it is [anova()] against a mean for each setting.
#' It assumes that the noise is even once weighted, and that each replicate is a fresh run: repeated
#' readings of one run understate the noise. Rows that are plainly copies of others count once.
#'
#' [summary()] reports this test if its p-value is under 0.01 and the misfit adds at least 2% to the
#' residual standard deviation.
#'
#' For counts and two classes, the deviance of those means is compared with the chi-squared
#' distribution, if the expected counts are large enough. Overdispersion fails this test too.
#'
#' @section Without replicates:
#' Small networks are fitted to the residuals: on each input, on pairs of inputs, and on the model's
#' own prediction. The statistic is the logarithm of the evidence for the best of them, over that
#' for noise alone. Its p-value comes from giving the residuals random signs 1,999 times, so it
#' allows for outliers and uneven noise, and is never below 0.0005. Under 20 rows, Gaussian noise
#' is drawn instead. [set.seed()] fixes the result. Of more than 20,000 rows, that many are drawn.
#'
#' The result names the input in which the structure lies: `a:b` is an interaction, and
#' `(prediction)` suggests a transformation of the response. Inputs that move together may be named
#' for each other. Errors that drift along an input look like structure in it. A network that
#' [levnet()] chose has already taken what it could find, and seldom fails.
#'
#' @inheritParams candidates
#' @param method `"auto"` uses pure error if there are replicates, unless they are a few chance
#'   ties among many scattered rows or the counts are too small. `"pure_error"` and `"network"`
#'   ask for one test.
#' @param x The result of `lack_of_fit()`.
#' @param ... Passed from `print()` to the method for any test, and otherwise unused.
#' @return An `htest`, with `statistic`, `p.value` and `method`. A test against pure error has its
#'   degrees of freedom in `parameter`. A test against a network has the likeliest `input`, and a
#'   data frame `inputs` with each one's `gain` in log evidence and its `p.value`, which allows for
#'   having tried them all. `tidy()` gives one row.
#' @examples
#' lack_of_fit(levnls(rate ~ SSmicmen(conc, top, half), Puromycin, subset = state == "treated"))
#'
#' set.seed(1)
#' decay <- data.frame(time = seq(0, 10, length.out = 30))
#' decay$y <- 5 * exp(-1.5 * decay$time) + 3 * exp(-0.2 * decay$time) + rnorm(30, 0, 0.1)
#' lack_of_fit(levnls(y ~ a * exp(-k * time), decay, start = list(a = 8, k = 0.5)))
#' @export
lack_of_fit <- function(fit, method = c("auto", "pure_error", "network")) {
  local_progress("Testing the fit")
  fit <- open_fit(fit)
  method <- check_choice(method, c("auto", "pure_error", "network"))
  require_testable(fit)
  replicates <- find_replicates(fit)
  loss <- split_loss(fit, replicates)
  obstacle <- pure_error_obstacle(fit, loss)
  if (!is.null(obstacle) && (method == "pure_error" || loss$misfit_df < 0.5)) {
    levnet_abort("untestable", c("{obstacle}", i = if (loss$misfit_df < 0.5) {
      "There is no lack of fit to test. Measure at more settings, or simplify the model."
    } else {
      "Use {.code method = \"network\"}."
    }))
  }
  replicated <- is.null(obstacle) && loss$pure_df > 0 && !are_chance_ties(replicates)
  by_pure_error <- method == "pure_error" || (method == "auto" && replicated)
  test <- if (by_pure_error) pure_error_test(fit, loss) else network_test(fit, replicates)
  n_copies <- sum(!replicates$original)
  test$notes <- c(
    test$notes, if (is_exact(fit)) "The fit is exact, but for rounding.",
    if (n_copies > 0) paste0("Left out as copies of others: ", count_of(n_copies, "row"), "."),
    if (method == "auto" && !replicated && loss$pure_df > 0) {
      obstacle %||% "Too few rows are replicates to test against pure error."
    }
  )
  test$data.name <- deparse1(written_formula(fit))
  structure(test, class = c("levnet_lack_of_fit", "htest"))
}

require_testable <- function(fit) {
  require_uncensored(fit, "A test of lack of fit")
  if (NCOL(fit$y) > 1) {
    levnet_abort("unsupported", c(
      "The tests of lack of fit need one output, and this fit has several.",
      i = "Fit one class against the rest, and test that."
    ))
  }
  if (is_serial(fit)) {
    levnet_abort("unsupported", c(
      "Errors that follow each other look like a misfit, so a fit with {.arg serial} has no test.",
      i = "Compare it with a richer model by {.fn select_model}."
    ))
  }
  if (length(fit_formula(fit)) < 3) {
    levnet_abort("unsupported", c(
      "A one-sided formula does not say which variable is the response.",
      i = "Write it as {.code response ~ model}."
    ))
  }
  if (identical(fit$stop_reason, "separation")) {
    levnet_abort("untestable", c(
      "The inputs predict some rows exactly, so the fit has no minimum to test.",
      i = "Leave {.arg decay} at its default, which keeps the weights finite."
    ))
  }
}

#' @rdname lack_of_fit
#' @export
print.levnet_lack_of_fit <- function(x, ...) {
  NextMethod()
  found <- x$inputs[x$inputs$p.value <= 0.05, ]
  verdict <- if (x$p.value > 0.05) {
    "At the 5% level, there is no sign that the model misses structure."
  } else if (names(x$statistic) == "deviance") {
    "The model misses the means of the replicates, or they vary more than the family allows."
  } else if (is.null(found)) {
    "The model misses the means of the replicates by more than their scatter explains."
  } else {
    places <- replace(found$input, found$input == "(prediction)", "the scale of its prediction")
    places <- sprintf("%s (p = %.2g)", places, found$p.value)
    paste0(
      "The model misses structure in ", places[1],
      if (length(places) > 1) paste(", and perhaps in", list_some(places[-1], 3)), "."
    )
  }
  writeLines(strwrap(c(verdict, x$notes)))
  invisible(x)
}

#' @rdname lack_of_fit
#' @export
tidy.levnet_lack_of_fit <- function(x, ...) {
  df <- c(unname(x$parameter), NA_real_, NA_real_)
  as_tidy(data.frame(
    statistic = unname(x$statistic), p.value = x$p.value, num.df = df[1], den.df = df[2],
    input = x[["input"]] %||% NA_character_, method = x$method
  ))
}

# A sentence if the F test fails clearly, and by enough to matter: with thousands of rows, it also
# rejects a misfit under a fifth of the noise, which adds less than 2% to the error.
doubt_pure_error <- function(fit) {
  testable <- likelihood_of(fit)$plain && !is_serial(fit)
  if (!testable || !anyDuplicated(signif(unname(fitted_outputs(fit)), 8))) {
    return(NULL)
  }
  replicates <- find_replicates(fit)
  if (!anyDuplicated(replicates$settings) || are_chance_ties(replicates)) {
    return(NULL)
  }
  loss <- split_loss(fit, replicates)
  if (!is.null(pure_error_obstacle(fit, loss))) {
    return(NULL)
  }
  test <- pure_error_test(fit, loss)
  scatter <- sqrt((loss$misfit + loss$pure) / (loss$misfit_df + loss$pure_df))
  fails <- test$p.value < 0.01 && scatter > 1.02 * test$estimate
  if (fails && !may_be_near_copies(fit, replicates)) {
    p_value <- if (test$p.value < 1e-4) "p < 0.0001" else sprintf("p = %.2g", test$p.value)
    paste0(
      "The model shows lack of fit: its residuals have an sd of ", signif(scatter, 3),
      ", but the pure error of the replicates is only ", signif(test$estimate, 3), " (F = ",
      signif(test$statistic, 3), " on ", round(loss$misfit_df, 1), " and ", loss$pure_df, " df, ",
      p_value, ")."
    )
  }
}

# Among scattered rows, equal inputs are often one specimen read twice, and then the right model
# fails the F test too. That is ruled out if one row from each setting gives odds of 20 to 1 for a
# network. This draws no random numbers, and looks at no more rows than a summary can afford.
may_be_near_copies <- function(fit, replicates) {
  if (!is_scattered(replicates) || is_grouped(fit)) {
    return(FALSE)
  }
  rows <- evenly(which(!duplicated(replicates$settings)), thresholds$sample_rows)
  trial <- network_trial(fit, replicates, rows)
  observed <- list(
    along = function(directions) crossprod(directions, trial$residuals),
    totals = sum(trial$residuals^2)
  )
  !isTRUE(max(term_gains(trial, observed)) > log(20))
}
