#' Fit a dynamic model to a log
#'
#' Models a response from its own past and from the past and present of its inputs, to simulate a
#' process or to forecast it. The model is a linear part plus any hidden units on those lagged
#' values, which is known as NARX. The lags, the delay, the size and the way of fitting are chosen
#' by the error at `horizon` on stretches of time that were held out.
#'
#' A *step* is the time from one row to the next. The *horizon* is the number of steps between the
#' last measured response that a prediction uses and the row that it predicts. In a *free run* the
#' horizon is infinite: the model starts from the first rows, and is then fed its own outputs.
#'
#' @section The search:
#' Up to three sets of lags compete, with linear models and networks of 2, 4 and 8 units. Each is
#' fitted one step ahead, on runs of 16 steps and on the whole run, as far as `horizon` goes. A log
#' of over 4,000 rows is searched on five stretches of it, and the chosen model is then fitted to
#' all. [candidates()] lists what was tried.
#'
#' A model is not chosen if its linear part is unstable, or if a run goes far outside the responses,
#' on the training inputs or on those inputs played backwards and faster. A network for long runs
#' must also come back from a start that is far away. These limits are eased for a process that
#' itself grows or integrates. `print()` and `summary()` name such a process, with the horizon that
#' can be trusted.
#'
#' @section Logs:
#' | the log has | what happens |
#' | --- | --- |
#' | Rows out of order | `time` puts them in order. Results are in the order of the data. |
#' | A gap, or a new record | No lag crosses it, so the next rows only set the state. |
#' | A missing response | The model's own value stands in. |
#' | A missing input | The rows that have it as a lag are left out, and a new run starts. |
#' | A row that was logged twice | It counts once. |
#' | An empty row | With `time` or `groups` it is passed over, and otherwise it is a step. |
#' | One time with different values, or a step that is too short | An error names the rows. |
#'
#' The step is the median time between rows, and may vary by a quarter, as months do. A longer one
#' is a gap. Date-times are instants, so a change of the clocks does no harm if their time zone is
#' right. Without `time`, the rows are taken to be even and in order, as those of a `ts` are.
#'
#' A model may have 400 lagged columns. A million rows take about a minute, and a gigabyte.
#'
#' @section What a fit answers:
#' [predict()][predict.levdyn], [forecast()][predict.levdyn], [simulate()][predict.levdyn],
#' [summary()][summary.levdyn], [autoplot()][autoplot.levdyn], [prediction_error()], [committee()],
#' [candidates()], [in_domain()], [export_equation()], `tidy()`, `glance()`, `coef()`, `vcov()`,
#' `confint()`, `fitted()`, `residuals()`, `hatvalues()`, `sigma()`, `nobs()` and `update()`. The
#' package's other functions need rows that stand alone, and refuse it.
#'
#' @param formula The response and the inputs, with no lags written out. `y ~ 1` has no input.
#' @param data A data frame, a list or a `ts`. A `ts` of one series is taken as the response.
#' @param lags A list of whole numbers, named by variable, such as `list(y = 1:2, u = 0:3)`. The
#'   response's start from 1, and `integer()` gives it none. Those of a variable that is not named
#'   are chosen.
#' @param time A one-sided formula, such as `~ stamp`, for numbers, dates or date-times.
#' @param groups A one-sided formula, such as `~ record`, that separates experiments.
#' @param horizon How many steps ahead the model will be used. The default is `Inf` with inputs, and
#'   1 without.
#' @param size The numbers of hidden units that compete, where 0 is the linear model. With `size =
#'   0`, `horizon = 1` and all the `lags` given, the fit is that of [lm()] on the lagged columns.
#' @param decay `"auto"`, `"evidence"`, `"relevance"` or a number, as in [levnet()].
#' @param control See [levnet_control()]. `threads`, `max_iterations`, `tolerance`, `progress` and
#'   `max_seconds` apply.
#' @return An object of class `levdyn`. You may rely on its `call`, `lags`, `horizon`, `size`,
#'   `coefficients` and `steps`, the length of the runs that were fitted. A committee has a `size`
#'   and `steps` for each member, and no `coefficients`.
#' @seealso `vignette("dynamic")`
#' @examples
#' set.seed(1)
#' sales <- data.frame(change = diff(BJsales), lead = diff(BJsales.lead))
#' fit <- levdyn(change ~ lead, sales[1:120, ])
#' summary(fit)
#' tail(predict(fit, sales, horizon = Inf, interval = "prediction"))
#'
#' forecast(levdyn(log(lynx) ~ 1), h = 5)
#' @export
levdyn <- function(formula, data, lags = NULL, time = NULL, groups = NULL, horizon = NULL,
                   size = NULL, decay = "auto", control = levnet_control()) {
  call <- storable_call(match.call(), quote(levnet::levdyn))
  formula <- check_formula(if (!missing(formula)) formula, parent.frame())
  data <- if (!missing(data)) check_data(as_log_data(data, formula))
  dependence <- c(
    read_groupings(side_of(as_argument(groups, "groups"), "groups", "~ record")),
    list(time = side_of(as_argument(time, "time"), "time", "~ stamp"))
  )
  check_no_lag_terms(formula)
  setup <- learn_log(without_dependence_columns(formula, dependence), data, dependence)
  lags <- check_lags(lags, setup)
  setup$call <- call
  setup$specification <- list(
    lags = lags, horizon = check_horizon(horizon %||% if (length(lags) > 1) Inf else 1),
    size = check_run_size(size), decay = check_run_decay(decay), control = as_control(control)
  )
  check_run_width(setup)
  fit <- fit_dynamic(setup)
  fit$domain <- learn_run_domain(fit, read_log(fit))
  warn_of(fit, dynamic_checks("fit"))
}

check_no_lag_terms <- function(formula) {
  repeated <- intersect(all.vars(formula[[2]]), all.vars(formula[[3]]))
  if (any(c("lag", "shift") %in% called_names(formula[[3]])) || length(repeated) > 0) {
    levnet_abort("formula", c(
      "The right side of the formula has a lag or the response, and must have only the inputs.",
      i = "{.fn levdyn} makes the lags. To set them, give {.code lags = list(y = 1:2, u = 0:3)}."
    ))
  }
}

# A list for the response and each term, with NULL where the lags are to be chosen. A term goes by
# its label, or else by its variable.
check_lags <- function(lags, setup) {
  labels <- c(deparse1(setup$terms[[2]], backtick = TRUE), input_terms(setup))
  if (!is.null(lags) && (!is.list(lags) || length(lags) > 0 && !rlang::is_dictionaryish(lags))) {
    abort_argument("lags", "a list that is named by variable, such as list(y = 1:2, u = 0:3)", lags)
  }
  aliases <- lapply(labels, function(label) c(label, all.vars(str2lang(label))))
  unknown <- setdiff(names(lags), c(unlist(aliases), all.vars(setup$terms)))
  if (length(unknown) > 0) {
    levnet_abort("argument", c(
      "{.arg lags} names {.var {unknown}}, which the formula does not have.",
      i = "Its variables are {.var {all.vars(setup$terms)}}."
    ))
  }
  checked <- Map(aliases, seq_along(aliases) == 1, f = function(own, is_response) {
    name <- own[own %in% names(lags)][1]
    given <- if (!is.na(name)) lags[[name]]
    none <- is_response && is.numeric(given) && length(given) == 0
    valid <- are_counts(given, is_response) && all(given < nrow(setup$data))
    if (!is.null(given) && !none && !valid) {
      expected <- paste("whole numbers from", 1 * is_response, "that are fewer than the rows")
      abort_argument(paste0("lags$", name), expected, given)
    }
    if (!is.null(given)) sort(unique(as.integer(given)))
  })
  if (identical(checked, list(integer()))) {
    levnet_abort("argument", "A model with no input needs a lag of its response.")
  }
  setNames(checked, gsub("^`|`$", "", labels))
}

check_run_size <- function(size) {
  if (!is.null(size) && !are_counts(size, 0)) {
    abort_argument("size", "NULL or whole numbers of at least 0, for one hidden layer", size)
  }
  if (!is.null(size)) unique(as.integer(size))
}

check_run_decay <- function(decay) {
  strategies <- c("auto", "evidence", "relevance")
  if (is.character(decay)) check_choice(decay, strategies) else check_amount(decay)
}

# Lags that are to be chosen count as one each.
check_run_width <- function(setup) {
  specification <- setup$specification
  counts <- c(1, table(setup$columns$assign[setup$columns$kept])[-1])
  width <- sum(counts * pmax(lengths(specification$lags), 1))
  count <- count_parameters(network_predictor(width + 1, max(specification$size, 0), TRUE))
  if (width > policy$most_parameters || count > specification$control$max_parameters) {
    levnet_abort("too_large", c(
      "The model would have {width} lagged columns and {count} parameters, and the limits are
       {policy$most_parameters} and {specification$control$max_parameters}.",
      i = "Use fewer inputs, fewer {.arg lags} or a smaller {.arg size}."
    ))
  }
}

# A static model of the response's own past is fitted and judged one step ahead only.
note_response_lag <- function(fit) {
  inputs <- as.list(attr(fit$terms, "variables"))[-(1:2)]
  own <- Filter(function(term) any(all.vars(term) %in% all.vars(fit$terms[[2]])), inputs)
  shifts <- c("lag", "shift", "head", "embed", "diff", "[")
  built <- vapply(fit$model[-1], is_lag_of, NA, fit$model[[1]])
  if (any(built) || any(shifts %in% called_names(as.expression(own)))) {
    levnet_inform("response_lag", paste(
      "The formula has a lag of the response. This fit and its intervals hold only one step ahead.",
      "levdyn() makes the lags, and can simulate and forecast."
    ))
  }
  fit
}

# Whether a column was built by shifting `y`. Any two straight lines of one slope would pass.
is_lag_of <- function(x, y) {
  if (!is.numeric(x) || !is.numeric(y) || is.matrix(x) || is.matrix(y)) {
    return(FALSE)
  }
  n <- length(y)
  lags <- seq_len(max(min(lag_rules$longest, n - thresholds$least_rows), 0))
  matches <- function(lag) isTRUE(all(x[-seq_len(lag)] == y[seq_len(n - lag)]))
  any(vapply(lags[which(y[n - lags] == x[n])], matches, NA)) && has_three_values(diff(y))
}
