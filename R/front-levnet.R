#' Fit, select and diagnose a small neural network
#'
#' Fits networks with one or two hidden layers of tanh units and a linear output, from several
#' random starts, and returns the best. It chooses the size and the weight decay unless you give
#' them, and returns a plane or a quadratic response surface where that serves better.
#' The data need no scaling, and every result is in their units.
#'
#' @param formula,data,subset,weights,na.action,offset,contrasts As in [lm()].
#'   `na.action = na_impute` keeps rows with missing inputs: see [na_impute()]. For several
#'   responses, as in `cbind(a, b) ~ .`, see [levnet_responses]. For values such as
#'   "<0.05", see [levnet-censored].
#' @param size The number of hidden units. One number fixes it, a vector lists candidates, and
#'   `NULL` grows it from 0 until that stops paying. `0` is the linear model, and equals [lm()]
#'   unless a decay is asked for. In a list each element is a candidate, and two numbers make two
#'   layers: `list(c(8, 4))` has 8 units that feed 4 more.
#' @param decay The weight decay \eqn{\nu}{nu} in the cost
#'   \eqn{RSS + \nu \sum \theta_j^2}{RSS + nu sum(theta^2)}, on standardised data. A number acts on
#'   every weight, biases included, and `0` is plain least squares. The rest tune it, and leave the
#'   output's bias free: `"evidence"` by MacKay's evidence, `"relevance"` the same with one decay
#'   for each input, and `"loo"` by virtual leave-one-out. `"auto"` lets `"evidence"` and
#'   `"relevance"` compete, and puts no decay on a fit that stops early. The linear model has one
#'   only for wide data, for classes that it separates, or in a search among several classes or
#'   with a factor of many levels.
#' @param skip Whether to add direct terms from the inputs to the output.
#' @param family Any of R's families with any of its links, such as `Gamma("log")`, or `"negbin"`,
#'   `"student"`, `"multinomial"` or `"ordinal"`: see [levnet-families]. A factor, text or logical
#'   response chooses its family by itself.
#' @param n_starts Random starts for each size. `NULL` chooses from the size of the problem, and
#'   [committee()] adds more where the best minima disagree. From 20,000 rows `NULL` also runs
#'   the starts on a sample, and finishes only the best few on all the rows.
#' @param start Coefficients to start from, laid out as [coef()] returns them. It is the only start,
#'   unless `n_starts` asks for more. Folds begin from fresh starts, since this one may have seen
#'   the rows that they hold out.
#' @param select How one minimum is chosen. `"auto"` scores each by its evidence and its
#'   leave-one-out error together, and keeps a plane unless a curved model is clearly better.
#'   `"loo"` takes the minima whose leave-one-out error is within 2% of the lowest,
#'   and among them the one whose leverages are the most even; with several inputs that tends to
#'   overfit. `"evidence"` takes the largest marginal likelihood. All these first reject degenerate
#'   minima: see [candidates()]. `"rss"` takes the lowest training error and rejects nothing. It may
#'   also be one of the [criteria()], `"aic"`, `"bic"`, `"cp"`, `"gcv"`, `"adj_r_squared"` or
#'   `"vc"`, or a resampling scheme such as `k_fold(10)`, which chooses the size and leaves the rest
#'   to `"auto"`.
#' @param rule With a scheme in `select`, `"one_se"` takes the smallest size whose risk is within a
#'   standard error of the lowest.
#' @param early_stop The share of the rows to hold out, or their row numbers in `data`. Training
#'   then goes in small steps and keeps the weights that do best on those rows, which `"auto"` also
#'   selects by. They take no other part, like rows of zero weight. The fit is not at a minimum, so
#'   its diagnostics are approximate: they treat the stop as the decay that would have the same
#'   effect.
#' @param smoothness The weight of a penalty on curvature: the sum, over the training rows and the
#'   inputs that are not dummies, of the squared second derivative, on standardised data.
#' @param noise A one-sided formula, such as `~ x`, if the noise level varies with those variables.
#'   In it, `.fitted` is the mean. The noise is estimated from the leave-one-out residuals and
#'   weights the fit, which takes three searches in place of one. The default intervals follow
#'   uneven noise without it.
#' @param known_sd The known standard deviation of each row, or one for all, found like `weights`.
#'   Standard errors and intervals then rest on it, and nothing is rescaled by the residuals.
#'   [summary()] gives chi-squared with its p-value. Only if a search of networks finds far more
#'   scatter than that does it allow for the excess, with a warning. A prediction interval takes the
#'   standard deviation of a new row from the same columns of `newdata`.
#' @param control See [levnet_control()].
#' @param degree `2` adds the squares and pairwise products of the numeric inputs as direct terms,
#'   so `size = 0, degree = 2` is the response surface that [lm()] fits. `1` adds none. `NULL` lets
#'   both compete when `size` is `NULL`, and is otherwise 1.
#' @param frequencies How many identical observations each row stands for, found like `weights`.
#'   See [levnet-tables].
#' @param groups,serial How the rows belong together: in groups, as with `~ lot`, or as a series, as
#'   with `~ time`. `NULL` looks for both, and `FALSE` does not. See [levnet-dependence].
#' @param monotone The inputs with which the output must never fall (`1`) or never rise (`-1`), as
#'   in `c(dose = 1, age = -1)`. See below.
#'
#' @details
#' The network is
#' \deqn{f(x) = b + \sum_h v_h \tanh(b_h + w_h'x),}{f(x) = b + sum_h v_h tanh(b_h + w_h'x),}
#' where \eqn{x} is a row of the model matrix. Its coefficients are named `(Intercept)`, then for
#' the first unit `h1`, `h1:(Intercept)`, `h1:x` and so on. Direct terms follow the intercept, under
#' their own names. Constant and collinear columns are dropped, with a warning. The last component
#' of a mixture, whose inputs have a constant sum, is dropped without one.
#'
#' The units of a second layer take those of the first as their inputs, and replace them in the sum.
#' Their coefficients are named `g1`, `g1:(Intercept)`, `g1:h1` and so on. The default search tries
#' a second layer on more than 500 rows, and under `monotone`. Otherwise [committee()] does.
#'
#' By default three models of degree 2 compete with the networks: the quadratic surface, hidden
#' units over that surface, and a *single peak*. The last is one unit whose inputs include the
#' squares and products, so that it makes a hill or a hollow which levels off. Their terms are named
#' as in [lm()]: `I(a^2)` and `a:b`. A competing surface has a decay, which is slight where the data
#' determine it well. A surface that is asked for has a decay only where
#' it has as many terms as rows. [summary()] says which kind of model won.
#'
#' After the search it refits such networks on inner folds, which gives [prediction_error()] and
#' calibrates the intervals. `refits` in [levnet_control()] governs that.
#'
#' Where the response is 0 in several rows and never less, what a search of networks chooses
#' predicts no less than 0.
#'
#' A value that looks like a gross mistake draws a warning, but stays in: see [suspect_rows()].
#'
#' [set.seed()] fixes the result, whatever the number of threads.
#'
#' @section Known directions:
#' `monotone` holds everywhere, and not only among the data, because it fixes the signs of the
#' weights. It holds for a [committee()] too. With few rows it makes a fit more accurate. A weight
#' that its sign holds at 0 counts for nothing in the leverages and the degrees of freedom, and has
#' no standard error. If a free fit plainly goes the other way, a warning of class
#' `levnet_warning_monotone` names the input.
#'
#' An input may be a number, a date, a logical value, a factor with two levels in their order, or
#' an ordered factor, which then gets a column for each step up.
#' It may enter through terms that plainly rise or fall with it, such as `log(dose)`, and each of
#' those is held by itself. To hold any other term of one variable, name the term. The input cannot
#' be in an interaction, but the hidden units find those. The link must be the identity, the
#' logarithm or one for probabilities, and there can be no more than two classes. Under
#' [na_impute()], the promise is for rows with no empty cell.
#'
#' @section Wide data:
#' Data are wide if they have as many inputs as rows, or at least 20 and a third as many, as spectra
#' do. Then only constant columns are dropped. Models on the leading principal components, on a few
#' columns that matter, and ridge and lasso regressions compete, and the fit says which won. Its
#' coefficients are always those of your own columns, with 0 for one that it leaves out.
#' [prediction_error()] and the default prediction intervals allow for that choice. Standard errors
#' take it as given, so confidence intervals can be too narrow where the signal is weak, and no
#' coefficient is tested.
#'
#' With a positive number for `decay`, or a `start`, the model uses all the columns, and so does
#' `size = 0` with `"evidence"` or `"loo"`: that is ridge regression. `size = 0` with no decay still
#' equals [lm()], which drops the later columns, and `degree = 2` drops them too.
#'
#' There may be 20,000 columns in a matrix, as in `y ~ X`, or 5,000 as variables. Either the rows or
#' the columns must be no more than 1,500.
#'
#' @section The data:
#' A fit keeps its own copy of the variables that it uses, and reads `integer64` as numbers. Weights
#' say how precise each row is. Counts of identical rows go in `frequencies` instead, and weights
#' that look like such counts draw a message.
#'
#' A term may look at other rows. Resampling then treats it as a column that was computed once, on
#' all the rows. What happens with new data depends on how the term behaves:
#'
#' | the term uses | example | on new data |
#' | --- | --- | --- |
#' | a summary | `I(x - mean(x))` | It keeps the summary of the fit's data. |
#' | anything else | `c(NA, diff(x))`, `rank(x)` | It is computed among them, with a warning. |
#'
#' The second kind has no effect curves, and in [levnls()] no [input_importance()].
#'
#' @return A list of class `levnet`. It has `lm`'s fields `coefficients`, `residuals`,
#'   `fitted.values`, `weights`, `offset`, `rank`, `df.residual`, `call`, `terms`, `model`,
#'   `na.action`, `contrasts` and `xlevels`, and also `layers` (the units of each hidden layer),
#'   `size` (those of the first), `degree`, `decay`, `edf` (the effective number of parameters),
#'   `converged`, `stop_reason`, `iterations` and `format_version`.
#'   `decay` has a value for each input under `"relevance"`, and is otherwise one number. After
#'   early stopping, `history` holds the training and validation RMSE at each iteration, and
#'   `held_out` marks the rows. A negative binomial fit has `theta`. Other fields are internal.
#' @seealso [committee()], [summary.levmodel()], [prediction_error()], [predict.levmodel()],
#'   [autoplot.levmodel()], [check_rank()] and [virtual_loo()].
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' summary(fit)
#' predict(fit, data.frame(times = 20), interval = "prediction")
#'
#' levnet(Volume ~ Girth + Height, trees, size = 0, degree = 2)
#' @export
levnet <- function(formula, data, size = NULL, decay = "auto", skip = FALSE, family = gaussian(),
                   subset, weights, na.action, offset, contrasts = NULL,
                   n_starts = NULL, start = NULL, select = "auto", early_stop = NULL,
                   smoothness = 0, noise = NULL, control = levnet_control(),
                   rule = c("best", "one_se"), degree = NULL, known_sd, frequencies,
                   monotone = NULL, groups = NULL, serial = NULL) {
  call <- storable_call(match.call(), quote(levnet::levnet))
  specification <- network_specification(list(
    family = if (!missing(family)) check_family(family), size = check_size(size),
    decay = check_decay(decay), skip = check_flag(skip), contrasts = contrasts,
    n_starts = if (!is.null(n_starts)) check_count(n_starts, highest = 1e5), start = start,
    select = check_select(select), early_stop = early_stop, smoothness = check_amount(smoothness),
    noise = check_noise(noise), control = as_control(control)
  ))
  specification$rule <- check_rule(rule, specification$select)
  specification$monotone <- check_monotone(monotone)
  specification$degree <- check_degree(degree, specification)
  data <- if (!missing(data)) check_data(data)
  formula <- check_formula(if (!missing(formula)) formula, parent.frame())
  if (is_unbounded(specification$family)) {
    list2env(read_limits(formula, data, may_be_classes = missing(family)), environment())
  }
  # Each group would have a series of its own.
  unordered <- is.null(as_dependence(NULL, serial))
  if (shrinks_levels(specification) && unordered && !isFALSE(as_argument(groups, "groups"))) {
    formula <- with_random_levels(formula, data, specification)
  }
  written <- split_off_random_terms(formula, as_argument(groups, "groups"))
  if (isTRUE(written$split)) {
    call[c("formula", "groups")] <- lapply(written[c("formula", "groups")], `attributes<-`, NULL)
  }
  specification$dependence <- as_dependence(written$groups, serial)
  specification$denied <- denied_dependence(groups, serial)
  check_combination(specification)
  formula <- without_dependence_columns(written$formula, specification$dependence)
  na_action <- if (missing(na.action)) getOption("na.action") else na.action
  local_progress("Fitting", specification$control$progress)
  deadline <- deadline_in(specification$control$max_seconds)
  fit_one <- function(formula, data, call, n_left = 1) {
    own <- part_deadline(deadline, 1 / n_left)
    fit <- own_rows(run_procedure(specification, formula, data, call, na_action, own))
    remark_on_data(note_grouping_columns(with_domain(note_response_lag(fit)), data))
  }
  parts <- if (is_unbounded(specification$family)) response_parts(formula, data)
  if (is.null(parts)) {
    return(note_grades(fit_one(formula, data, call), missing(family)))
  }
  fit_responses(parts, formula, data, call, fit_one)
}

note_grades <- function(fit, by_default) {
  if (by_default && is.ordered(fit$model[[1]]) && length(fit$levels) > 2) {
    levnet_inform("ordered", paste0(
      "`", response_name(fit), "` is ordered, and was fitted as classes with no order. ",
      "`family = \"ordinal\"` uses the order, and needs fewer rows."
    ))
  }
  fit
}

# Whole numbers in rising order or, if any candidate has two layers, a list with those last.
check_size <- function(size) {
  if (is.null(size)) {
    return(NULL)
  }
  is_layers <- function(layers) length(layers) <= 2 && are_counts(layers, length(layers) - 1)
  listed <- is.list(size) && length(size) > 0 && all(vapply(size, is_layers, NA))
  if (!listed && !are_counts(size, 0)) {
    expected <- "NULL, whole numbers of at least 0, or a list such as list(6, c(8, 4))"
    abort_argument("size", expected, size)
  }
  size <- unique(lapply(unname(size), as.integer))
  size <- size[order(lengths(size), vapply(size, prod, 0))]
  if (all(lengths(size) == 1)) unlist(size) else size
}

# The degrees that compete, or that the names of a `start` choose between.
check_degree <- function(degree, specification) {
  obstacles <- c(
    smoothness = if (specification$smoothness > 0) "It acts on hidden units only.",
    monotone = if (!is.null(specification[["monotone"]])) "A quadratic turns somewhere."
  )
  if (is.null(degree)) {
    open <- is.null(specification$size) || !is.null(specification$start)
    return(if (open && is.null(obstacles)) 1:2 else 1L)
  }
  degree <- check_count(degree, highest = 2)
  if (degree == 2 && !is.null(obstacles)) {
    levnet_abort("argument", c(
      "{.code degree = 2} cannot go with {.arg {names(obstacles)[1]}}.", x = "{obstacles[[1]]}",
      i = "Hidden units can bend in its place."
    ))
  }
  degree
}

check_decay <- function(decay) {
  strategies <- c("auto", "evidence", "relevance", "loo")
  if (is.character(decay)) {
    return(check_choice(decay, strategies))
  }
  if (!is_number(decay) || !is.finite(decay) || decay < 0) {
    expected <- paste("a number of at least 0, or one of", toString(dQuote(strategies, FALSE)))
    abort_argument("decay", expected, decay)
  }
  as.double(decay)
}

check_select <- function(select) {
  if (is_scheme(select)) {
    return(as_scheme(select, "select"))
  }
  check_choice(
    select, c("auto", "loo", "evidence", "rss", "aic", "bic", "cp", "gcv", "adj_r_squared", "vc")
  )
}

check_noise <- function(noise) {
  usable <- inherits(noise, "formula") && length(noise) == 2 && length(all.vars(noise)) > 0 &&
    !"." %in% all.vars(noise)
  if (!is.null(noise) && !usable) {
    abort_argument("noise", "a one-sided formula that names variables, such as ~ x", noise)
  }
  noise
}

check_combination <- function(specification) {
  stopping_early <- !is.null(specification$early_stop)
  has_evidence <- !stopping_early && specification$smoothness == 0
  if (identical(specification$select, "evidence") && !has_evidence) {
    levnet_abort("argument", c(
      "{.code select = \"evidence\"} cannot go with {.arg early_stop} or {.arg smoothness}.",
      i = "The evidence is defined for a decay only. Use {.code select = \"auto\"}."
    ))
  }
  if (specification$smoothness > 0 && is.list(specification$size)) {
    levnet_abort("argument", c(
      "{.arg smoothness} acts on one hidden layer, and {.arg size} asks for two.",
      i = "A {.arg decay} restrains both."
    ))
  }
  apart <- c(
    early_stop = stopping_early, smoothness = specification$smoothness > 0,
    `decay = "loo"` = identical(specification$decay, "loo")
  )
  if (any(apart)) {
    require_independent(
      list(specification = specification), paste0("`", names(which(apart))[1], "`"),
      "The default decay is tuned beside the variances."
    )
  }
  if (stopping_early && identical(specification$decay, "loo")) {
    levnet_abort(
      "argument", "{.code decay = \"loo\"} needs a minimum, which {.arg early_stop} avoids."
    )
  }
}

storable_call <- function(call, fitter) {
  # do.call() puts the function itself there, and a saved fit would keep that version of it.
  if (is.function(call[[1]])) {
    call[[1]] <- fitter
  }
  # A formula object in the call would bring its environment along.
  for (k in seq_along(call)) {
    if (inherits(call[[k]], "formula")) attributes(call[[k]]) <- NULL
  }
  duplicate(call)
}
