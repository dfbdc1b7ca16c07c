#' Fit, select and diagnose a small neural network
#'
#' Fits networks with one hidden layer of tanh units and a linear output, from several random
#' starts, and returns the best. It chooses the size and the weight decay unless you give them.
#' The data need no scaling, and every result is in their units.
#'
#' @param formula,data,subset,weights,na.action,offset,contrasts As in [lm()].
#' @param size The number of hidden units. One number fixes it, a vector lists candidates, and
#'   `NULL` grows it from 0 until that stops paying. `0` is the linear model, and equals [lm()]
#'   unless a decay is asked for.
#' @param decay The weight decay \eqn{\nu}{nu} in the cost
#'   \eqn{RSS + \nu \sum \theta_j^2}{RSS + nu sum(theta^2)}, on standardised data. A number acts on
#'   every weight, biases included, and `0` is plain least squares. The rest tune it, and leave the
#'   output's bias free: `"evidence"` by MacKay's evidence, `"relevance"` the same with one decay
#'   for each input, and `"loo"` by virtual leave-one-out. `"auto"` lets `"evidence"` and
#'   `"relevance"` compete, and puts no decay on the linear model or on a fit that stops early.
#' @param skip Whether to add direct terms from the inputs to the output.
#' @param family [gaussian()], [binomial()], [poisson()] or `"multinomial"`: see [levnet-families].
#'   A factor, text or logical response chooses its family by itself.
#' @param n_starts Random starts for each size. `NULL` chooses from the size of the problem and,
#'   from 20,000 rows, runs the starts on a sample and finishes only the best few on all the rows.
#' @param start Coefficients to start from, laid out as [coef()] returns them. It is the only start,
#'   unless `n_starts` asks for more.
#' @param select How one minimum is chosen. `"auto"` scores each by its evidence and its
#'   leave-one-out error together, and among those that score about equally takes the one nearest to
#'   their average. `"loo"` takes the minima whose leave-one-out error is within 2% of the lowest,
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
#'   It is estimated from the leave-one-out residuals, weights the fit, and shapes the prediction
#'   intervals. It takes three searches in place of one.
#' @param control See [levnet_control()].
#'
#' @details
#' The network is
#' \deqn{f(x) = b + \sum_h v_h \tanh(b_h + w_h'x),}{f(x) = b + sum_h v_h tanh(b_h + w_h'x),}
#' where \eqn{x} is a row of the model matrix. Its coefficients are named `(Intercept)`, then for
#' the first unit `h1`, `h1:(Intercept)`, `h1:x` and so on. Direct terms follow the intercept, under
#' their own names. Constant and collinear columns are dropped, with a warning.
#'
#' [set.seed()] fixes the result, whatever the number of threads.
#'
#' @return A list of class `levnet`. It has `lm`'s fields `coefficients`, `residuals`,
#'   `fitted.values`, `weights`, `offset`, `rank`, `df.residual`, `call`, `terms`, `model`,
#'   `na.action`, `contrasts` and `xlevels`, and also `size`, `decay`, `edf` (the effective number
#'   of parameters), `converged`, `stop_reason`, `iterations` and `format_version`. `decay` has a
#'   value for each input under `"relevance"`, and is otherwise one number. After early stopping,
#'   `history` holds the training and validation RMSE at each iteration, and `held_out` marks the
#'   rows. Other fields are internal.
#' @seealso [committee()], [summary.levmodel()], [predict.levmodel()], [autoplot.levmodel()],
#'   [check_rank()] and [virtual_loo()].
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' summary(fit)
#' predict(fit, data.frame(times = 20), interval = "prediction")
#' @export
levnet <- function(formula, data, size = NULL, decay = "auto", skip = FALSE, family = gaussian(),
                   subset, weights, na.action, offset, contrasts = NULL,
                   n_starts = NULL, start = NULL, select = "auto", early_stop = NULL,
                   smoothness = 0, noise = NULL, control = levnet_control(),
                   rule = c("best", "one_se")) {
  call <- match.call()
  family <- if (!missing(family)) check_family(family)
  arguments <- list(
    size = check_size(size), decay = check_decay(decay), skip = check_flag(skip),
    contrasts = contrasts, n_starts = if (!is.null(n_starts)) check_count(n_starts, highest = 1e5),
    start = start, select = check_select(select), early_stop = early_stop,
    smoothness = check_amount(smoothness), noise = check_noise(noise), control = as_control(control)
  )
  arguments$rule <- check_rule(rule, arguments$select)
  check_combination(arguments)
  data <- if (!missing(data)) check_data(data)
  read <- read_frame(
    check_formula(if (!missing(formula)) formula, parent.frame()),
    data, call,
    if (missing(na.action)) getOption("na.action") else na.action, noise
  )
  frame <- read$frame
  response <- read_response(frame, family)
  arguments$family <- family %||% response$family$family
  check_family_options(arguments, frame)
  check_text_inputs(frame)
  check_parameter_count(frame, arguments, count_outputs(response$levels))
  design <- design_matrix(frame, contrasts)
  if (!is.null(noise)) {
    environment(arguments$noise) <- environment(attr(frame, "terms"))
  }
  fit <- new_fit(
    c(if (arguments$family != "gaussian") "levnet_glm", "levnet"), call, read, response,
    contrasts = attr(design, "contrasts"), xlevels = frame_levels(frame),
    assign = attr(design, "assign"), skip = arguments$skip, arguments = arguments
  )
  if (!is.null(early_stop)) {
    fit$held_out <- held_out_rows(early_stop, fit)
  }
  if (is_scheme(arguments$select)) {
    find_column <- function(name) data[[name]]
    fit$arguments$select <- resolve_scheme(arguments$select, risk_sample(fit, NULL), find_column)
  }
  fit <- prepare_inputs(fit, design)
  fit_network(fit, keep_columns(design, fit$network$kept))
}

# Decides which columns of the design are inputs, and how they are standardised.
prepare_inputs <- function(fit, design) {
  intercept <- attr(fit$terms, "intercept") == 1
  sample <- take_sample(fit, design)
  check_magnitudes(
    cbind(as.matrix(sample$y)[, 1], sample$weights),
    c(names(fit$model)[1], "weights")
  )
  check_magnitudes(sample$x, colnames(design))
  release_temporaries(design)
  kept <- independent_columns(sample$x, sample$weights)
  sample$x <- keep_columns(sample$x, kept)
  release_temporaries(design)
  check_network_inputs(sample$x, fit$arguments$size, intercept)
  if (!all(kept)) {
    warn_aliased(colnames(design)[!kept], nrow(sample$x), sum(kept))
  }
  limits <- vapply(seq_len(sum(kept)), function(j) range(column_of(sample$x, j)), numeric(2))
  fit$network <- list(columns = colnames(design), kept = kept, limits = limits)
  fit$settings <- c(
    fit$arguments[c("decay", "skip", "select", "smoothness", "control")],
    list(
      intercept = intercept, family = fit$family, n_outputs = count_outputs(fit$levels),
      scaling = learn_scaling(sample, intercept, fit$arguments$control$scale)
    )
  )
  if (is_scheme(fit$settings$select)) {
    fit$settings$select <- "auto"
  }
  fit
}
