#' Keep rows with missing inputs
#'
#' With `na.action = na_impute`, [levnet()] and [levnls()] keep a row that lacks some of its inputs,
#' and fill each hole from the row's other inputs. The fit fills new data in the same way, and
#' widens the intervals of the rows that it filled. A row with no response, weight or offset is
#' dropped, as by [na.omit()].
#'
#' @section How a hole is filled:
#' The variables are filled before any term is computed, so `log(x)`, `poly(x, 2)` and `a:b` all
#' follow one value of each. A number, a date or a cell of a matrix takes the value that a
#' regression on the other inputs expects, corrected by that regression's errors in similar rows.
#' It stays within the range of the data, unless an exact relation such as a mixture's sum
#' fixes it. A factor, text or a logical takes its likeliest level. The response plays no part, and
#' nor do the order of the columns or their units. [cross_validate()], [select_model()] and CV+
#' learn the filling again in each fold.
#'
#' A variable of an offset is never filled, and nor is one whose holes the formula sees to itself,
#' as `addNA(g)` does. A column with no value at all is an error. [read.csv()] leaves an empty cell
#' of text as `""`, which is a category, unless it is given `na.strings = c("NA", "")`.
#'
#' @section When being missing tells something:
#' If the rows that lack `x` differ in their response, beyond what the inputs explain, [levnet()]
#' adds the input `x_missing`, which is 1 in those rows. New data do not need that column. To insist
#' on it, write `is.na(x)` in the formula. A formula of [levnls()] gets no such term.
#'
#' @section Errors and intervals:
#' The uncertainty of a row's holes is carried through the model, and added to its standard error
#' and to its intervals, by every method. In the fit such a row counts for less, by the share of its
#' error that the filling causes. [weights()] includes that, and [sigma()] is the noise of a
#' complete row. Finding those weights takes a short search before the main one. Poisson, negative
#' binomial and binomial responses, and classes, keep their weights.
#'
#' [prediction_error()] is for new rows with as many holes as these. [summary()] also gives it for
#' complete and for filled rows, and lists what was filled in its `filled`.
#'
#' The standard errors of coefficients do not allow for the filling's having been estimated.
#' [anova()] tests no fit against another that fills differently, and [drop1()] and [step()] are
#' refused: use [select_model()].
#' No filling can recover values that are missing because of their own size, such as those below a
#' limit of detection, though an indicator then takes up much of their effect.
#'
#' @section Outside a fit:
#' `na_impute(newdata, fit)` shows the values that a fit fills in. [export_equation()] needs them,
#' since the equation itself takes complete rows only.
#'
#' Without a `fit`, every column of `object` is filled from the others, so leave the response out.
#' As the `na.action` of [lm()] or another model, it fills the inputs of the model frame and warns
#' that the model will take them for measured values.
#'
#' @param object A data frame, or a matrix with named columns.
#' @param fit A fit that was made with `na.action = na_impute`, or `NULL`.
#' @param ... Unused; anything here draws a warning.
#' @return `object` as a data frame with its holes filled, and with any indicators of the `fit`.
#' @examples
#' set.seed(1)
#' fit <- levnet(Temp ~ Ozone + Solar.R + Wind, airquality, na.action = na_impute)
#' summary(fit)$filled
#'
#' new <- data.frame(Ozone = c(40, NA), Solar.R = 200, Wind = 10)
#' predict(fit, new, interval = "prediction")
#' na_impute(new, fit)
#' @export
na_impute <- structure(fills_inputs = TRUE, function(object, fit = NULL, ...) {
  warn_unused(...)
  object <- check_data(object, "object")
  check_class(object, "data.frame", "a data frame")
  if (!is.null(fit)) {
    return(fill_like_fit(object, fit))
  }
  terms <- attr(object, "terms")
  outcomes <- c(attr(terms, "response"), attr(terms, "offset"), grep("^[(].*[)]$", names(object)))
  if (is.null(terms)) fill_columns(object, names(object)) else fill_frame(object, outcomes)
})

fill_like_fit <- function(data, fit) {
  filled <- data
  for (one in response_fits(fit)) {
    require_imputation(one)
    changed <- c(fillable_names(one), names(one$imputation$indicators))
    filled[changed] <- .subset(fill_new_data(one, data), changed)
  }
  filled
}

fill_columns <- function(data, names) {
  check_unique_names(data, names)
  variables <- as_variables(data, names(Filter(is_codable, .subset(data, names))))
  holed <- names(Filter(anyNA, variables))
  if (length(holed) > 0) {
    check_not_empty(variables)
    data[holed] <- .subset(fill_variables(learn_filler_for(variables, list()), variables), holed)
  }
  data
}

# The model frame of some other model. Its `outcomes` are the columns that are no inputs.
fill_frame <- function(frame, outcomes) {
  inputs <- names(frame)[setdiff(seq_along(frame), outcomes)]
  usable <- if (any(outcomes > 0)) complete.cases(frame[outcomes]) else !logical(nrow(frame))
  if (is_expanding_fit()) {
    return(frame[usable, , drop = FALSE])
  }
  holed <- names(Filter(anyNA, frame[usable, inputs, drop = FALSE]))
  if (length(holed) > 0) {
    frame[usable, inputs] <- fill_columns(frame[usable, inputs, drop = FALSE], inputs)
    levnet_warn("filled", c(
      "The holes in {.var {holed}} were filled, and this model will take those values for measured
       ones.",
      i = "Only {.fn levnet} and {.fn levnls} allow for the filling, and repeat it on new data."
    ))
  }
  na.omit(frame)
}

# sandwich finds a fit's clusters through expand.model.frame(), which runs the fit's na.action
# again. It needs only the same rows, and a cluster must not be filled.
is_expanding_fit <- function() {
  any(vapply(seq_len(sys.nframe()), FUN.VALUE = NA, function(k) {
    identical(sys.function(k), stats::expand.model.frame) &&
      inherits(sys.frame(k)$model, "levmodel")
  }))
}
