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
#'   every weight, biases included, and `0` is plain least squares. `"evidence"` tunes one decay by
#'   MacKay's evidence, and leaves the output's bias free. `"auto"` does so for a network, and puts
#'   no decay on the linear model.
#' @param skip Whether to add direct terms from the inputs to the output.
#' @param family Only [gaussian()] is supported.
#' @param n_starts Random starts for each size. `NULL` chooses from the size of the problem.
#' @param start Coefficients to start from, laid out as [coef()] returns them. It is the only start,
#'   unless `n_starts` asks for more.
#' @param select How one minimum is chosen. `"loo"` takes the minima whose leave-one-out error is
#'   within 2% of the lowest, and among them the one whose leverages are the most even.
#'   `"evidence"` takes the largest marginal likelihood. Both first reject degenerate minima: see
#'   [candidates()]. `"rss"` takes the lowest training error and rejects nothing. `"auto"` is
#'   `"loo"` for a numeric `decay`, and `"evidence"` otherwise.
#' @param early_stop,smoothness,noise Not supported.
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
#'   of parameters), `converged`, `stop_reason`, `iterations` and `format_version`. Other fields are
#'   internal.
#' @seealso [summary.levmodel()], [predict.levmodel()], [autoplot.levmodel()], [check_rank()] and
#'   [virtual_loo()].
#' @examples
#' set.seed(1)
#' fit <- levnet(accel ~ times, MASS::mcycle)
#' summary(fit)
#' predict(fit, data.frame(times = 20), interval = "prediction")
#' @export
levnet <- function(formula, data, size = NULL, decay = "auto", skip = FALSE, family = gaussian(),
                   subset, weights, na.action, offset, contrasts = NULL,
                   n_starts = NULL, start = NULL, select = "auto", early_stop = NULL,
                   smoothness = 0, noise = NULL, control = levnet_control()) {
  call <- match.call()
  size <- check_size(size)
  settings <- list(
    decay = check_decay(decay), skip = check_flag(skip), select = check_select(select),
    control = as_control(control)
  )
  if (!is.null(n_starts)) {
    n_starts <- check_count(n_starts, highest = 1e5)
  }
  check_supported(family, early_stop, smoothness, noise)
  read <- read_frame(
    check_formula(if (!missing(formula)) formula, parent.frame()),
    if (!missing(data)) check_data(data), call,
    if (missing(na.action)) getOption("na.action") else na.action
  )
  frame <- read$frame
  frame_response(frame)
  check_text_inputs(frame)
  settings$intercept <- attr(attr(frame, "terms"), "intercept") == 1
  check_parameter_count(frame, size, settings)

  design <- design_matrix(frame, contrasts)
  sample <- weighted_sample(design, frame)
  check_magnitudes(cbind(sample$y, sample$weights), c(names(frame)[1], "weights"))
  check_magnitudes(sample$x, colnames(design))
  kept <- independent_columns(sample$x, sample$weights)
  sample$x <- keep_columns(sample$x, kept)
  check_network_inputs(sample$x, size, settings$intercept)
  if (!all(kept)) {
    warn_aliased(colnames(design)[!kept], nrow(sample$x), sum(kept))
  }
  settings$scaling <- learn_scaling(sample, settings$intercept, settings$control$scale)
  problem <- new_problem(sample, settings)
  problem$n_isolated <- settings$n_isolated <- count_isolated_rows(problem)
  if (!is.null(start)) {
    size <- size_of_start(start, size, problem)
  }

  fit <- new_fit(
    "levnet", call, read,
    contrasts = attr(design, "contrasts"), xlevels = .getXlevels(attr(frame, "terms"), frame),
    assign = attr(design, "assign"), skip = settings$skip, settings = settings,
    network = list(columns = colnames(design), kept = kept)
  )
  fit <- settle_network(fit, problem, search_networks(problem, size, n_starts, start))
  if (!any(candidates(fit)$status == "ok")) {
    warn_all_rejected(candidates(fit), nobs(fit), length(fit$coefficients))
  }
  fit
}

# Makes row `search$row` of the pool the fit.
settle_network <- function(fit, problem, search) {
  pool <- search$pool
  row <- search$row
  shape <- problem_shape(problem, pool$size[row])
  scaling <- problem$scaling
  tangent <- engine_tangent(problem, shape, pool$theta[[row]], pool$decays[[row]])
  tangent$root <- rescale_parameters(tangent$root, shape, scaling) / scaling$y_scale
  tangent$free_constant <- problem$intercept && pool$decays[[row]][1] == 0
  coefficients <- to_data_units(pool$theta[[row]], shape, scaling)
  if (shape$size == 0 && all(pool$decays[[row]] == 0)) {
    coefficients <- engine_refine_linear(problem$original, tangent$root, coefficients)
  }
  kept <- fit$network$kept
  if (shape$size == 0) {
    fit$coefficients <- setNames(
      replace(rep(NA_real_, length(kept)), kept, coefficients),
      fit$network$columns
    )
  } else {
    fit$coefficients <- setNames(coefficients, parameter_names(shape, fit$network$columns[kept]))
  }
  fit$aliased <- is.na(fit$coefficients)
  fit$network$shape <- shape
  fit$size <- shape$size
  fit$search <- tabulate_search(search, problem)
  fit$decay <- fit$search$table$decay[row]
  settle_fit(fit, tangent)
}
