# Where the dispersion is known the tests are on the normal distribution, as for glm().
#' @exportS3Method lmtest::coeftest
coeftest.levmodel <- function(x, vcov. = NULL, df = NULL, ...) {
  lmtest::coeftest.default(x, vcov., df %||% test_df(open_fit(x)), ...)
}

#' @exportS3Method lmtest::coefci
coefci.levmodel <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  lmtest::coefci.default(x, parm, level, vcov., df %||% test_df(open_fit(x)), ...)
}

#' @exportS3Method lmtest::waldtest
waldtest.levmodel <- function(object, ..., test = c("F", "Chisq")) {
  require_one_size(object, ...)
  lmtest::waldtest.default(object, ..., test = check_choice(test, c("F", "Chisq")))
}

#' @exportS3Method lmtest::lrtest
lrtest.levmodel <- function(object, ...) {
  require_one_size(object, ...)
  NextMethod()
}

# Any other argument may be a change to the formula, after which the size must be the same.
require_one_size <- function(object, ...) {
  object <- open_fit(object)
  others <- list(...)[!rlang::names2(list(...)) %in% c("vcov", "name")]
  fits <- Filter(function(other) inherits(other, c("levmodel", "lm", "nls")), others)
  check_same_family(c(list(object), fits))
  refitted <- length(fits) < max(length(others), 1)
  searched <- has_hidden_units(object) && length(object$specification$size) != 1
  if (!have_one_size(c(list(object), fits)) || refitted && searched) {
    levnet_abort("not_comparable", c(
      "The test does not hold for a committee, or between numbers of hidden units.",
      i = "Give every fit the same {.arg size}, or use {.fn select_model}."
    ))
  }
}
