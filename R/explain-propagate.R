#' What scatter of the inputs does to the response
#'
#' In production the inputs miss their settings. This gives the distribution of the response that
#' follows, and each input's share of its variance, which says where a tighter tolerance would pay.
#'
#' An input in `sd` is normal about its value in `at`, and any other is held there. Inputs that `at`
#' leaves out take their typical value. Without `sd`, every input that is not in `at` is uniform
#' over its range or its levels, which shows what matters over the whole region. The inputs are
#' taken to vary independently, so the parts of a mixture are refused.
#'
#' The shares are Sobol's indices. An input's `first` is the share of the variance that would go if
#' it alone were known. Its `total` adds its interactions with the others. They come from 16,384
#' evenly spread settings for each input, so nothing is random.
#'
#' @param fit A fit from [levnet()] or [levnls()], or a [committee()].
#' @param at Named values of the inputs. A row from [optimise_inputs()] serves.
#' @param sd Named standard deviations of numeric inputs.
#' @param level The share of the responses that lies between `lower` and `upper`.
#' @param x,object The result.
#' @param ... Unused.
#' @return A list of class `levnet_propagation`, or one for each response. `mean`, `sd`, `lower` and
#'   `upper` describe the model's mean under the scatter alone. Two other errors are kept apart:
#'   `model_se` is the typical standard error of the model at these settings, which more runs would
#'   lower, and `noise` is the standard deviation of one measurement about the model. `shares` has
#'   the columns `input`, `first` and `total`. `tidy()` gives it, and `autoplot()` draws it.
#' @seealso [optimise_inputs()], whose `sd` finds the settings that do best under that scatter.
#' @examples
#' set.seed(1)
#' fit <- levnet(Volume ~ Girth + Height, trees)
#' propagate(fit, at = list(Girth = 13, Height = 76), sd = list(Girth = 0.5, Height = 2))
#' @export
propagate <- function(fit, at = NULL, sd = NULL, level = 0.95) {
  local_progress("Propagating")
  if (has_responses(fit) || inherits(fit, "levnls_system") && has_cells(fit)) {
    return(each_response(fit, propagate, at, sd, level))
  }
  fit <- require_one_output(open_fit(fit))
  tails <- (1 + c(-1, 1) * check_fraction(level)) / 2
  if (inherits(at, "levnet_optima")) {
    at <- as.list(at[1, ])[intersect(names(at), input_names(fit))]
  }
  at <- check_settings(at, fit)
  held <- held_settings(fit, at)
  quantiles <- input_quantiles(fit, at, check_scatter(sd, fit), held)
  blocks <- block_inputs(fit, c(names(at), names(quantiles)))
  d <- length(quantiles)
  u <- spread_points(2^14, 2 * d)
  columns <- lapply(0:1, function(half) {
    Map(function(quantile, j) quantile(u[, j]), quantiles, 2 * seq_len(d) - 1 + half)
  })
  means <- function(columns) mean_over_blocks(fit, settings_table(held, columns), blocks, mean_at)
  a <- means(columns[[1]])
  b <- means(columns[[2]])
  if (!all(is.finite(c(a, b)))) {
    levnet_abort("argument", c(
      "The model is not finite at some of the settings that this scatter reaches.",
      i = "Check {.arg at} and {.arg sd}."
    ))
  }
  # Saltelli's estimator of the first index, and Jansen's of the total.
  variance <- max(var(c(a, b)), .Machine$double.xmin)
  indices <- vapply(seq_len(d), FUN.VALUE = c(0, 0), function(j) {
    moves <- means(replace(columns[[1]], j, columns[[2]][j])) - a
    total <- min(mean(moves^2) / 2, variance)
    c(min(max(mean((b - mean(b)) * moves), 0), total), total) / variance
  })
  shares <- data.frame(input = names(quantiles), first = indices[1, ], total = indices[2, ])
  limits <- quantile(c(a, b), tails, names = FALSE)
  structure(class = "levnet_propagation", c(
    list(mean = mean(c(a, b)), sd = stats::sd(c(a, b)), lower = limits[1], upper = limits[2]),
    own_errors(fit, settings_table(held, lapply(columns[[1]], utils::head, 200))),
    list(
      shares = `row.names<-`(take(shares, order(-shares$total)), NULL), level = level,
      response = fit[["response"]] %||% fit_words(fit)$mean
    )
  ))
}

# A named vector of standard deviations, or NULL.
check_scatter <- function(sd, fit) {
  if (is.null(sd)) {
    return(NULL)
  }
  numbers <- setdiff(settable_inputs(fit), categorical_inputs(fit))
  usable <- length(sd) > 0 && rlang::is_dictionaryish(sd) && all(names(sd) %in% numbers) &&
    all(vapply(sd, function(one) is_number(one) && is.finite(one) && one >= 0, NA))
  if (!usable) {
    abort_argument("sd", paste("standard deviations, named among", list_some(numbers, 12)), sd)
  }
  vapply(sd, as.double, 0)
}

# For each input that varies, the function from a probability to its value.
input_quantiles <- function(fit, at, sd, held) {
  inputs <- training_inputs(fit)
  free <- setdiff(settable_inputs(fit), c(names(at), names(block_inputs(fit))))
  varying <- names(sd) %||% free
  if (length(varying) == 0) {
    levnet_abort("argument", "No input varies. Give {.arg sd}, or leave some out of {.arg at}.")
  }
  if (length(flat_rules(inputs, varying, fit)) > 0) {
    levnet_abort("unsupported", c(
      "Some of these inputs have a constant sum, so they cannot vary independently.",
      i = "Fit the model to all the parts but one, which then takes up the scatter."
    ))
  }
  if (!is.null(sd)) {
    inform_held(held[free])
  }
  lapply(setNames(nm = varying), function(name) {
    values <- inputs[[name]]
    levels <- sort(unique(values))
    if (!is.null(sd)) {
      function(p) as_like(as.numeric(held[[name]]) + sd[[name]] * qnorm(p), values)
    } else if (name %in% categorical_inputs(fit) || length(levels) <= 2) {
      function(p) levels[ceiling(p * length(levels))]
    } else {
      function(p) as_like(as.numeric(levels[1]) + p * diff(range(as.numeric(levels))), values)
    }
  })
}

# Richtmyer's points in the unit cube, which step by the roots of the primes.
spread_points <- function(n, d) {
  primes <- Filter(function(k) all(k %% seq_len(floor(sqrt(k)))[-1] != 0), 2:(12 * d + 2))
  (outer(seq_len(n), sqrt(primes[seq_len(d)])) + 0.5) %% 1
}

# At a sample of the settings.
own_errors <- function(fit, rows) {
  outside <- mean(
    !(suppressWarnings(locate_rows(fit, rows, fit_domain(fit)))$remoteness <= 1) %in% TRUE
  )
  if (outside > 0.2) {
    levnet_warn("extrapolation", c(
      "{percent(round(outside, 2))} of these settings lie outside the data, where the fit guesses.",
      i = "Give {.arg at} and {.arg sd} that keep among the runs."
    ))
  }
  level <- 2 * pt(1, max(test_df(fit), 1)) - 1
  spread <- function(interval) {
    band <- predicted_band(fit, rows, level, interval)
    mean((band$upr - band$lwr)^2) / 4
  }
  model <- spread("confidence")
  noise <- if (is.null(fit[["levels"]])) sqrt(max(spread("prediction") - model, 0)) else NA_real_
  list(model_se = sqrt(model), noise = noise)
}

# A function that repeats each of some rows under a few draws of the scatter `sd`, one draw after
# another. The draws have its mean and its covariance exactly.
scattered_rows <- function(sd) {
  z <- qnorm(spread_points(max(16, 2 * length(sd)), length(sd)))
  z <- rbind(z, -z)
  z <- z %*% solve(chol(crossprod(z) / nrow(z)))
  function(rows) {
    n <- nrow(rows)
    rows <- variable_rows(rows, rep(seq_len(n), nrow(z)))
    rows[names(sd)] <- Map(rows[names(sd)], seq_along(sd), f = function(values, j) {
      as_like(as.numeric(values) + sd[[j]] * rep(z[, j], each = n), values)
    })
    rows
  }
}

#' @rdname propagate
#' @export
print.levnet_propagation <- function(x, ...) {
  show <- function(value) format(value, digits = 3)
  ends <- format(c(x$mean, x$lower, x$upper), digits = 4, trim = TRUE)
  writeLines(c(
    sprintf("%s under the scatter of the inputs: mean %s, sd %s", x$response, ends[1], show(x$sd)),
    sprintf("  %s lies between %s and %s.", percent(x$level), ends[2], ends[3]),
    paste0(
      "Apart from that, the model's own standard error is ", show(x$model_se),
      if (!is.na(x$noise)) paste(", and the noise's sd is", show(x$noise)), "."
    ), "", "Shares of the variance:"
  ))
  print(cbind(x$shares[1], round(x$shares[-1], 3)), row.names = FALSE)
  invisible(x)
}

#' @rdname propagate
#' @export
tidy.levnet_propagation <- function(x, ...) tidy_answer(x$shares, ...)
