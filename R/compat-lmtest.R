# Where the dispersion is known the tests are on the normal distribution, as for glm(). What
# summary() withholds is withheld here too.
#' @exportS3Method lmtest::coeftest
coeftest.levmodel <- function(x, vcov. = NULL, df = NULL, ...) {
  x <- open_fit(x)
  table <- lmtest::coeftest.default(x, vcov., df %||% test_df(x), ...)
  own <- coefficient_table(x)
  for (column in 2:4) {
    table[rownames(table) %in% rownames(own)[is.na(own[, min(column, 3)])], column] <- NA
  }
  table
}

#' @exportS3Method lmtest::coefci
coefci.levmodel <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  x <- open_fit(x)
  limits <- lmtest::coefci.default(x, parm, level, vcov., df %||% test_df(x), ...)
  unknown <- is_fixed(x) & is_monotone(x$predictor) | left_out_coefficients(x)
  rows <- intersect(rownames(limits), names(estimated_coefficients(x))[unknown])
  if (length(rows) > 0) {
    limits[rows, ] <- confint(x, rows, level)
  }
  limits
}

#' @exportS3Method lmtest::coeftest
coeftest.levnet_responses <- function(x, vcov. = NULL, df = NULL, ...) {
  tables <- response_tables(x, vcov., function(fit, own) lmtest::coeftest(fit, own, df, ...))
  structure(do.call(rbind, tables), class = "coeftest", method = attr(tables[[1]], "method"))
}

#' @exportS3Method lmtest::coefci
coefci.levnet_responses <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  tables <- response_tables(x, vcov., function(fit, own) {
    lmtest::coefci(fit, NULL, level, own, df, ...)
  })
  do.call(rbind, tables)[parm %||% TRUE, , drop = FALSE]
}

# A table for each response, with rows named as by vcov(). Each gets its block of a matrix `vcov`.
response_tables <- function(x, vcov, compute) {
  fits <- response_fits(x)
  unname(Map(fits, names(fits), f = function(fit, name) {
    terms <- names(estimated_coefficients(fit))
    labels <- paste0(name, ":", terms)
    if (is.matrix(vcov) && !all(labels %in% rownames(vcov))) {
      abort_argument("vcov.", "a function, or a matrix with the names that vcov() gives", vcov)
    }
    own <- if (is.matrix(vcov)) {
      matrix(vcov[labels, labels], length(terms), dimnames = list(terms, terms))
    }
    table <- compute(fit, own %||% vcov)
    `rownames<-`(table, paste0(name, ":", rownames(table)))
  }))
}

#' @exportS3Method lmtest::waldtest
waldtest.levmodel <- function(object, ..., test = c("F", "Chisq")) {
  testable_fits(object, ...)
  lmtest::waldtest.default(object, ..., test = check_choice(test, c("F", "Chisq")))
}

#' @exportS3Method lmtest::lrtest
lrtest.levmodel <- function(object, ...) {
  fits <- testable_fits(object, ...)
  check_same_filling(fits)
  if (attr(fits, "refitted") && any(filled_rows(fits[[1]]))) {
    abort_other_filling()
  }
  NextMethod()
}

# The fits among the arguments. Any other may be a change to the formula, and the model is then
# `refitted`, after which its size must be the same.
testable_fits <- function(object, ...) {
  object <- open_fit(object)
  others <- list(...)[!rlang::names2(list(...)) %in% c("vcov", "name")]
  fits <- c(list(object), Filter(function(x) inherits(x, c("levmodel", "lm", "nls")), others))
  check_same_family(fits)
  require_given_inputs(fits)
  refitted <- length(fits) <= max(length(others), 1)
  searched <- has_hidden_units(object) && length(object$specification$size) != 1
  if (!have_one_size(fits) || refitted && searched) {
    levnet_abort("not_comparable", c(
      "The test does not hold for a committee, or between numbers of hidden units.",
      i = "Give every fit the same {.arg size}, or use {.fn select_model}."
    ))
  }
  structure(fits, refitted = refitted)
}
