#' An upper bound on the risk
#'
#' A value that the error on new data stays below, with a stated probability. Printing it shows what
#' it assumes, and says so when it is vacuous.
#'
#' For \eqn{n} test rows and a loss capped at \eqn{M}, Hoeffding's bound is the mean capped loss
#' plus
#' \eqn{M \sqrt{\log(1 / \delta) / 2n}}{M sqrt(log(1 / delta) / 2n)}, where `level` is
#' \eqn{1 - \delta}{1 - delta}. For cross-validation it bounds the mean risk of the folds'
#' models, and
#' \eqn{n} is the size of one fold, because the folds share their training rows. So a [holdout()]
#' gives the tightest bound, and leave-one-out none at all.
#'
#' A fit with no test rows gets Vapnik's bound from its training error and degrees of freedom. That
#' is a heuristic, not a guarantee.
#'
#' @param x The result of [cross_validate()], a vector of losses on independent test rows, or a fit.
#' @param level The probability with which the bound holds.
#' @param cap The largest loss that counts; larger ones count as this. It must be chosen without
#'   looking at the test rows. It is 1 for misclassification; other losses have no bound
#'   without one.
#' @param newdata For a fit, test rows that played no part in it.
#' @param loss With `newdata`, as in [cross_validate()].
#' @return A list of class `levnet_bound`: the `bound`, the `estimate` that it is built on, `level`,
#'   `n`, `method`, `assumptions`, and whether it is `vacuous`.
#' @examples
#' set.seed(1)
#' fit <- glm(type ~ glu + bmi, binomial, MASS::Pima.tr)
#' risk_bound(fit, newdata = MASS::Pima.te)
#' risk_bound(cross_validate(fit, leave_one_out()))
#' @export
risk_bound <- function(x, level = 0.95, cap = NULL, newdata = NULL, loss = NULL) {
  check_fraction(level)
  if (!is.null(cap) && (!is_number(cap) || cap <= 0)) {
    abort_argument("cap", "a positive number", cap)
  }
  is_fit <- !is.numeric(x) && !inherits(x, "levnet_cv")
  if (!is.null(newdata %||% loss) && (!is_fit || is.null(newdata))) {
    levnet_abort("argument", "{.arg newdata} goes with a fit, and {.arg loss} with {.arg newdata}.")
  }
  if (is_fit && is.null(newdata)) {
    return(training_bound(x, level, cap))
  }
  tested <- if (is.numeric(x)) {
    list(pointwise = data.frame(fold = rep(1, length(x)), loss = x, weight = rep(1, length(x))))
  } else if (is_fit) {
    test_losses(x, newdata, loss, parent.frame())
  } else {
    x
  }
  hoeffding_bound(
    tested$pointwise, level, cap %||% if (identical(tested$loss, "misclassification")) 1 else Inf
  )
}

test_losses <- function(fit, newdata, loss, env) {
  model <- chosen_fit(fit)
  formula <- model_formula(model)
  response <- with_levnet_errors(
    eval(formula[[2]], check_data(newdata, "newdata"), environment(formula)), "new_data",
    "`newdata` needs the response."
  )
  outcome <- read_outcome(model, response)
  require_uncensored(c(outcome, if (inherits(model, "levmodel")) model), "A bound")
  loss <- as_loss(loss, outcome)
  losses <- compute_loss(loss, outcome$observed, risk_predictions(fit, newdata, outcome$levels))
  list(pointwise = data.frame(fold = 1, loss = losses, weight = outcome$trials), loss = loss$name)
}

new_bound <- function(bound, estimate, level, n, method, assumptions, why_vacuous) {
  structure(class = "levnet_bound", list(
    bound = bound, estimate = estimate, level = level, n = n, method = method,
    assumptions = assumptions,
    vacuous = !is.null(why_vacuous), reason = why_vacuous %||% NA_character_
  ))
}

hoeffding_bound <- function(pointwise, level, cap) {
  if (nrow(pointwise) == 0 || any(pointwise$loss < 0, na.rm = TRUE)) {
    abort_argument("x", "losses of at least 0", pointwise$loss)
  }
  # A row that could not be predicted counts as the worst.
  capped <- pmin(pointwise$loss, cap, na.rm = TRUE)
  totals <- rowsum(pointwise$weight * cbind(1, capped, pointwise$weight), pointwise$fold)
  estimate <- mean(totals[, 2] / totals[, 1])
  n <- min(totals[, 1]^2 / totals[, 3])
  bound <- estimate + cap * sqrt(-log1p(-level) / (2 * n))
  new_bound(
    bound, estimate, level, n, "Hoeffding",
    assumptions = c(
      "The test rows are independent, and come from the same source as future ones.",
      "They played no part in any choice.",
      if (is.finite(cap)) {
        paste0("The loss is capped at ", format(cap), ", a value fixed beforehand.")
      },
      if (nrow(totals) > 1) {
        "The bound is on the mean risk of the folds' models, and n is the smallest fold."
      }
    ),
    why_vacuous = if (is.infinite(cap)) {
      "The loss has no largest value. Give one in `cap`."
    } else if (bound >= cap) {
      "It is no lower than the largest possible loss. More test rows in a fold would tighten it."
    }
  )
}

training_bound <- function(fit, level, cap) {
  if (!is.null(cap)) {
    levnet_abort(
      "argument", "{.arg cap} needs test rows: give {.arg newdata}, or a cross-validation."
    )
  }
  facts <- fit_facts(fit)
  n <- length(facts$observed)
  bound <- vc_bound(facts$deviance / n, facts$df, n, 1 - level)
  new_bound(
    bound, facts$deviance / n, level, n, "Vapnik-Chervonenkis",
    assumptions = c(
      "The rows are independent, and come from the same source as future ones.",
      "The errors have light tails.",
      "The degrees of freedom stand for the VC dimension. This is a heuristic, not a guarantee."
    ),
    why_vacuous = if (is.infinite(bound)) {
      "There are too few rows for so many degrees of freedom."
    } else if (bound >= facts$null_variance) {
      "It is no lower than the error of predicting the mean."
    }
  )
}

#' @export
print.levnet_bound <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  show <- function(value) format(value, digits = digits)
  claim <- paste0("with probability ", percent(x$level), ", the risk is at most ", show(x$bound))
  writeLines(c(
    paste(x$method, "bound:", claim),
    paste0("Observed: ", show(x$estimate), ", with n = ", show(x$n)),
    if (x$vacuous) strwrap(paste("This bound is vacuous.", x$reason), exdent = 2),
    "Assumptions:",
    strwrap(paste("*", x$assumptions), exdent = 2)
  ))
  invisible(x)
}
